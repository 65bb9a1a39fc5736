"""The pools that scaling keeps at their size. Retirement asks here whether a node will be replaced."""

from __future__ import annotations

from typing import NamedTuple

from .._karpenter.fleet import Fleet
from .._karpenter.machine import Machine
from .._ledger.ledger import Section
from .flights import FLIGHTS, SURGE


class Kept(NamedTuple):
    # The uid of the NodePool whose size was last seen to be meant.
    pool_uid: str
    # How many names have been given out. A claim's name is reserved before the claim is created, so that passes
    # which overlap create the same one.
    named: int = 0
    coming: tuple[str, ...] = ()


# By the pool's name.
KEPT = Section("scaled_pools", Kept)


def staying(fleet: Fleet, pool_name: str) -> list[Machine]:
    """One machine for each of the pool's claims that is not leaving."""
    machines = {
        machine.uid: machine for machine in fleet.by_pool.get(pool_name, []) if machine.managed and not machine.leaving
    }
    return list(machines.values())


def surges(fleet: Fleet, pool_name: str) -> int:
    present = {machine.uid for machine in staying(fleet, pool_name)}
    flights = fleet.ledger[FLIGHTS].items()
    return len([uid for uid, flight in flights if flight.method == SURGE and not flight.called_off and uid in present])
