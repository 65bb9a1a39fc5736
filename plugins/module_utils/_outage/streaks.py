"""Noticing that a pool's replacements are no better than what they replaced."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from .._karpenter.blockers import Blocker
from .._karpenter.fleet import Fleet
from .._karpenter.machine import Machine
from .._ledger.ledger import Section

FIRST_HOUR = timedelta(hours=1)
_IN_A_ROW = 2
_FORGOTTEN_AFTER = timedelta(days=30)


class Streak(NamedTuple):
    """All three lists hold the uids of claims."""

    changed: datetime
    # The latest that were taken, as long as each was due within its first hour.
    taken: tuple[str, ...] = ()
    # Those that were due within their first hour, and are still here.
    early: tuple[str, ...] = ()
    stopped: tuple[str, ...] = ()


# By what takes the machines, and the pool.
STREAKS = Section("streaks", Streak)


class Streaks:
    def __init__(self, fleet: Fleet, accept: frozenset[str]) -> None:
        self._fleet = fleet
        self._accept = accept

    def objection(self, taker: str, machine: Machine, due_since: datetime) -> Blocker | None:
        streak, uid = self._of(taker, machine), machine.uid
        if uid not in streak.early and due_since - machine.created > FIRST_HOUR:
            return None
        is_third = uid not in streak.taken and len(streak.taken) >= _IN_A_ROW
        is_stopped = (is_third or uid in streak.stopped) and self._accept.isdisjoint(
            (machine.node_name, machine.claim_name)
        )
        noted = streak._replace(
            early=_with(streak.early, uid), stopped=_with(streak.stopped, uid) if is_stopped else streak.stopped
        )
        self._put(taker, machine, noted)
        if not is_stopped:
            return None
        message = (
            f"It was due within its first hour, as were the last two machines that {taker} took from its pool. "
            f"Look for the cause, and let it go with karpenter_accept={machine.claim_name}"
        )
        return Blocker("ReplacementsKeepFailing", f"NodePool/{machine.node_pool}", message)

    def take(self, taker: str, machine: Machine) -> None:
        streak, uid = self._of(taker, machine), machine.uid
        taken = _with(streak.taken, uid)[-_IN_A_ROW:] if uid in streak.early else ()
        self._put(taker, machine, streak._replace(taken=taken, stopped=_without(streak.stopped, uid)))

    def give_back(self, taker: str, machine: Machine) -> None:
        streak = self._of(taker, machine)
        self._put(taker, machine, streak._replace(taken=_without(streak.taken, machine.uid)))

    def tidy(self) -> None:
        ledger = self._fleet.ledger
        for key, old in list(ledger.edited(STREAKS).items()):
            streak = old._replace(early=self._present(old.early), stopped=self._present(old.stopped))
            if streak.early or (streak.taken and self._fleet.now - streak.changed < _FORGOTTEN_AFTER):
                ledger.put(STREAKS, key, streak)
            else:
                ledger.drop(STREAKS, key)

    def _present(self, uids: Iterable[str]) -> tuple[str, ...]:
        return tuple(uid for uid in uids if self._fleet.claim_by_uid(uid))

    def _of(self, taker: str, machine: Machine) -> Streak:
        return self._fleet.ledger.edited(STREAKS).get(_key(taker, machine), Streak(self._fleet.now))

    def _put(self, taker: str, machine: Machine, streak: Streak) -> None:
        key, ledger = _key(taker, machine), self._fleet.ledger
        stored = ledger[STREAKS].get(key, Streak(self._fleet.now))
        if streak[1:] != self._of(taker, machine)[1:]:
            ledger.put(STREAKS, key, stored if streak[1:] == stored[1:] else streak._replace(changed=self._fleet.now))


def _key(taker: str, machine: Machine) -> str:
    return f"{taker} in {machine.node_pool}"


def _with(uids: tuple[str, ...], uid: str) -> tuple[str, ...]:
    return uids if uid in uids else (*uids, uid)


def _without(uids: tuple[str, ...], uid: str) -> tuple[str, ...]:
    return tuple(other for other in uids if other != uid)
