"""The ledger and the history on the real server."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster.api import Api
from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster.client import Client
from ansible_collections.nodeops.karpenter.plugins.module_utils._engine.plan import (
    Action,
    Change,
    Plan,
    Record,
    Subject,
)
from ansible_collections.nodeops.karpenter.plugins.module_utils._engine.step import Step
from ansible_collections.nodeops.karpenter.plugins.module_utils._ledger.ledger import LEDGER, Ledger, Section
from ansible_collections.nodeops.karpenter.plugins.module_utils._steps.run import Task

from ..sandbox import builders as b
from ..steps import parameters


class Seat(NamedTuple):
    row: int


SEATS = Section("seats", Seat)
SEATED = Action("seated", "seated {}", "would seat {}")


def take_a_seat(name, seats=2):
    def plan(snapshot, _options):
        ledger, result = Ledger(snapshot), Plan()
        if len(ledger[SEATS]) < seats:
            ledger.put(SEATS, name, Seat(1))
        seated = Change(Subject("Guest", name, ""), SEATED, "Free", "", (), record=Record("seated", "Free", claim=name))
        ledger.note(seated)
        result.add(ledger.change())
        return result

    options = parameters("ready_condition")
    with closing(Api(options)) as api:
        return Task(Step("seating", {}, dict, (LEDGER,), plan), options).run(Client(api), check_mode=False)


def test_of_runs_that_all_find_no_ledger_only_so_many_get_a_place(cluster):
    with ThreadPoolExecutor(6) as threads:
        outcomes = list(threads.map(take_a_seat, "abcdef"))

    seated = sorted(name for outcome in outcomes for _kind, name in outcome.changes)
    assert [(outcome.failure, outcome.errors, outcome.warnings) for outcome in outcomes] == [(None, {}, {})] * 6
    assert len(seated) == 2
    assert sorted(cluster.ledger("seats")) == seated
    assert sorted((line["claim"], line["user"]) for line in cluster.history()) == [(name, "admin") for name in seated]


def test_a_write_keeps_the_sections_that_it_does_not_know(cluster):
    cluster.create(b.ledger(tables={"round": {"legs": 3}}))

    take_a_seat("a")

    assert cluster.ledger("seats") == {"a": {"row": 1}}
    assert cluster.ledger("tables") == {"round": {"legs": 3}}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"version": "2"}, "upgrade the collection"),
        ({"version": "one"}, "its version is 'one'"),
        ({"seats": '{"a": {"row": 1},}'}, "seats is not valid JSON"),
        ({"seats": "[]"}, "seats is not a mapping"),
        ({"seats": {"a": {"row": "1"}}}, "seats['a'].row cannot be '1'"),
        ({"seats": {"a": {"row": 1, "rwo": 1}}}, "unknown key 'rwo'"),
        ({"seats": {"a": {}}}, "lacks the key row"),
    ],
)
def test_a_ledger_that_is_newer_or_damaged_is_left_as_it_is(cluster, fields, words):
    (before,) = cluster.create(b.ledger(**fields))

    outcome = take_a_seat("b")

    assert words in str(outcome.failure)
    assert cluster.get("ConfigMap", b.LEDGER, "kube-system") == before


def test_the_history_keeps_the_latest_thousand_lines(cluster):
    history = b.ledger(history="\n".join(f'{{"claim": "old-{index}"}}' for index in range(1000)))
    history["metadata"]["name"] += "-history"
    cluster.create(history)

    take_a_seat("a")

    assert [line["claim"] for line in cluster.history()] == [*(f"old-{index}" for index in range(1, 1000)), "a"]


def test_a_history_that_cannot_be_written_is_only_a_warning(cluster):
    history = b.ledger(version="2")
    history["metadata"]["name"] += "-history"
    cluster.create(history)

    outcome = take_a_seat("a")

    assert (outcome.failure, list(cluster.ledger("seats"))) == (None, ["a"])
    assert "missing from the history" in next(iter(outcome.warnings))
