"""Passes that run side by side on one world, a request at a time, in the order that a test gives."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster.client import Client

from ..steps import prepare
from .world import Killed


@dataclass
class Pass:
    step: str
    options: dict
    # It is killed ahead of the write that follows so many.
    most_writes: float = float("inf")
    writes: int = 0
    is_about_to_write: bool = False
    has_ended: bool = False
    turn: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(0))


class _Line:
    """One pass's connection. Each request waits for the pass's turn."""

    def __init__(self, world, one_pass, resting):
        self._world = world
        self._pass = one_pass
        self._resting = resting

    def __getattr__(self, name):
        return getattr(self._world, name)

    def send(self, request, tries=None):
        self._pass.is_about_to_write = request.method != "GET"
        self._resting.release()
        self._pass.turn.acquire()
        if self._pass.is_about_to_write:
            if self._pass.writes >= self._pass.most_writes:
                raise Killed
            self._pass.writes += 1
        return self._world.send(request)

    def run(self):
        client = Client(self)
        client.wait = lambda seconds: None
        try:
            return prepare(self._pass.step, **self._pass.options).run(client, check_mode=False)
        except Killed:
            return None
        finally:
            self._pass.has_ended = True
            self._resting.release()


def some_passes(chance, make):
    """Two or three, of which about half are killed."""
    passes = [make() for _ in range(chance.randint(2, 3))]
    for one_pass in passes:
        if chance.random() < 0.5:
            one_pass.most_writes = chance.randint(0, 6)
    return passes


def at_random(chance):
    def order(passes):
        while running := [one_pass for one_pass in passes if not one_pass.has_ended]:
            # Long turns let one pass overtake another that is about to write.
            yield from [chance.choice(running)] * chance.choice([1, 1, 2, 8, 25])

    return order


def overtaking(*writes):
    """All plan on the same state. Each in turn then makes so many writes, and rests ahead of its next."""

    def order(passes):
        for counts in ([0] * len(passes), writes, [float("inf")] * len(passes)):
            for one_pass, count in zip(passes, counts, strict=True):
                while not one_pass.has_ended and (one_pass.writes < count or not one_pass.is_about_to_write):
                    yield one_pass

    return order


def interleave(world, passes, order, between, expected_errors=()):
    """Runs the passes to their ends, and calls between() after each request, while all of them rest."""
    resting = threading.Semaphore(0)
    with ThreadPoolExecutor(len(passes)) as threads:
        runs = []
        for one_pass in passes:
            runs.append(threads.submit(_Line(world, one_pass, resting).run))
            resting.acquire()
        try:
            for chosen in order(passes):
                if not chosen.has_ended:
                    chosen.turn.release()
                    resting.acquire()
                    between()
        finally:
            for one_pass in passes:
                one_pass.turn.release(10**5)
    for outcome in filter(None, (run.result() for run in runs)):
        assert outcome.failure is None
        assert {reason for reason, _message in outcome.errors.values()} <= set(expected_errors)
