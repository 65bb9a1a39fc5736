"""The circuit breakers: one for the cluster, and one for each pool. Everything counts, whatever is selected."""

from __future__ import annotations

from datetime import datetime
from typing import NamedTuple

from ..._common.grouping import grouped
from ..._common.parsing import Share
from ..._karpenter import claims, keys, maintenance
from ..._karpenter.fleet import Fleet
from ..._kubernetes import conditions
from ..._kubernetes.objects import Object
from ..._ledger.ledger import Section
from .faults import Faults

_CLUSTER = "the cluster"


class Trip(NamedTuple):
    # The limit that it tripped at. A pass with a higher one goes past it, and does not reset it.
    amount: int
    is_percentage: bool
    reset: datetime | None = None


TRIPS = Section("breakers", Trip)


def has_served(claim: Object) -> bool:
    return conditions.is_true(claim, keys.INITIALIZED)


class Breakers:
    def __init__(self, fleet: Fleet, faults: Faults, limit: Share) -> None:
        self._fleet = fleet
        self._faults = faults
        self._limit = limit
        self._tripped: dict[str, str] = {}
        counted = [
            claim
            for claim in fleet.claims
            if has_served(claim) and not any(map(maintenance.read, fleet.nodes_of(claim)))
        ]
        scopes = {_CLUSTER: counted, **grouped(counted, _pool_scope)}
        for scope in scopes.keys() | fleet.ledger[TRIPS].keys():
            self._test(scope, scopes.get(scope, []))

    def why_tripped(self, claim: Object) -> str | None:
        return self._tripped.get(_pool_scope(claim)) or self._tripped.get(_CLUSTER)

    def reset_time(self, claim: Object) -> datetime | None:
        """The last nodes to recover from an outage are not broken, and get their whole time from then."""
        trips = (self._fleet.ledger.edited(TRIPS).get(scope) for scope in (_CLUSTER, _pool_scope(claim)))
        return max((trip.reset for trip in trips if trip and trip.reset), default=None)

    def _test(self, scope: str, members: list[Object]) -> None:
        ledger, limit = self._fleet.ledger, self._limit
        unhealthy = list(filter(self._faults.is_unhealthy, members))
        trip, most = ledger[TRIPS].get(scope), limit.of(len(members))
        if len(unhealthy) > most:
            self._tripped[scope] = (
                f"{len(unhealthy)} of the {len(members)} nodes of {scope} are unhealthy, "
                f"and max_unhealthy ({limit}) allows {most}"
            )
            if trip is None or trip.reset:
                ledger.put(TRIPS, scope, Trip(*limit))
        elif trip and not unhealthy:
            ledger.drop(TRIPS, scope)
        elif trip and trip.reset is None and len(unhealthy) <= Share(trip.amount, trip.is_percentage).of(len(members)):
            ledger.put(TRIPS, scope, trip._replace(reset=self._fleet.now))


def _pool_scope(claim: Object) -> str:
    return f"pool {claims.pool_name(claim) or '(none)'}"
