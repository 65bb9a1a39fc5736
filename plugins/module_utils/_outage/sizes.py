"""The pools that scaling keeps at their size. Retirement asks here whether a node will be replaced."""

from __future__ import annotations

from typing import NamedTuple

from .._karpenter.blockers import Blocker
from .._karpenter.fleet import Fleet
from .._karpenter.machine import Machine
from .._kubernetes import objects
from .._ledger.ledger import Section
from .flights import FLIGHTS, SURGE


class Kept(NamedTuple):
    # The uid of the NodePool whose size was last seen to be meant.
    pool_uid: str
    # How many names have been given out. A claim's name is reserved before the claim is created, so that passes
    # which overlap create the same one.
    named: int = 0
    coming: tuple[str, ...] = ()
    # The size with which the pool was created again, for as long as nobody has chosen another.
    doubted: int | None = None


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


def recreated(fleet: Fleet, pool_name: str) -> Blocker | None:
    """A pool that Git has made again may have a stale size, which must not take machines away."""
    kept, pool = fleet.ledger.edited(KEPT).get(pool_name), fleet.pool(pool_name)
    if kept is None or pool is None or kept.pool_uid == objects.uid(pool):
        return None
    message = f"Pool {pool_name} was created again. If its smaller size is meant, give it another for one pass"
    return Blocker("PoolRecreated", f"NodePool/{pool_name}", message)
