"""Creating the claims that a pool lacks."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterator

from ..._engine.operations import Create
from ..._engine.plan import Action, Change, Plan, Subject, Waiting
from ..._karpenter import claims, keys, sources, templates
from ..._karpenter.fleet import Fleet
from ..._karpenter.pools import PoolState
from ..._kubernetes import conditions, objects, quantities
from ..._kubernetes.objects import Object, field
from ..._ledger import ledger
from ..._outage import sizes
from ..._outage.sizes import KEPT, Kept

CREATED = Action("created", "created {}", "would create {}")

_AT_A_TIME = 100
_LONGEST_PREFIX = 57


def grow(result: Plan, fleet: Fleet, state: PoolState, pool: Object, kept: Kept, lacking: int) -> None:
    """One round reserves names in the ledger, and the next creates the claims."""
    taken = set(map(objects.name, fleet.claims))
    room, cause = _room(fleet, state, pool)
    wanted = max(0, min(lacking, room, _AT_A_TIME))
    if cause and lacking > room:
        result.waiting.append(cause)
    coming = [name for name in kept.coming if name not in taken][:wanted]
    for name in coming:
        message = f"Pool {state.name} has replicas: {state.replicas}"
        operations = (Create(sources.NODE_CLAIMS, templates.claim(pool, name)),)
        result.add(Change(Subject("NodeClaim", name, state.name), CREATED, "BelowReplicas", message, operations))
    named = kept.named
    while len(coming) < wanted:
        named += 1
        if (name := _name(pool, named)) not in taken:
            coming.append(name)
    updated = kept._replace(named=named, coming=tuple(coming))
    if named == kept.named:
        fleet.ledger.put(KEPT, state.name, updated)
    elif not fleet.ledger.start(KEPT, state.name, updated):
        result.waiting.append(Waiting(claims.pool_subject(pool), *ledger.FULL, warning=ledger.FULL[1]))


def _room(fleet: Fleet, state: PoolState, pool: Object) -> tuple[int, Waiting | None]:
    return min(_bounds(fleet, state, pool), key=lambda bound: bound[0], default=(_AT_A_TIME, None))


def _bounds(fleet: Fleet, state: PoolState, pool: Object) -> Iterator[tuple[int, Waiting | None]]:
    subject, limit = claims.pool_subject(pool), field(pool, "spec", "limits", "nodes")
    if limit is not None:
        most = quantities.parse(limit) // quantities.ONE
        message = (
            f"Pool {state.name} has replicas: {state.replicas} and "
            f"{state.claim_count} claims, and limits.nodes is {limit}"
        )
        warning = "replicas is above limits.nodes, so these pools stay below it" if (state.replicas or 0) > most else ""
        yield most - state.claim_count, Waiting(subject, "LimitReached", message, warning=warning)
    if conditions.read(pool, keys.NODE_REGISTRATION_HEALTHY).status == conditions.FALSE:
        is_trying = not all(machine.claim_has(keys.REGISTERED) for machine in sizes.staying(fleet, state.name))
        yield (
            0 if is_trying else 1,
            Waiting(
                subject, "NodePoolUnhealthy", "Its nodes have failed to register, so it gets one new claim at a time"
            ),
        )


def _name(pool: Object, number: int) -> str:
    """It follows from the ledger alone, so that a check run names the claims that a real one makes."""
    digest = hashlib.sha256(f"{objects.uid(pool)} {number}".encode()).digest()
    return f"{objects.name(pool)[:_LONGEST_PREFIX].rstrip('.-')}-{base64.b32encode(digest).decode().lower()[:5]}"
