"""What a removal writes on a machine before its claim is deleted, and how that is taken back.

The annotation on the claim is the lock. Every act is a write to the claim that is locked on a version that has it. So a
pass that takes the annotation off also stops any other pass that was about to act.
"""

from __future__ import annotations

import json
from datetime import datetime

from .._common.clock import format_time
from .._engine.operations import Operation, Patch, differing
from .._karpenter import keys, ownership, sources
from .._karpenter.machine import Machine
from .._kubernetes import conditions, objects
from .._kubernetes.objects import Object
from .._kubernetes.sources import NODES
from .flights import DELETE, Flight

# No user's disruption_taint is likely to have this owner, and so to release our taint as its own.
OWNER = "nodeops.karpenter/retirement"
# Our hash holds the version and the value that it replaces, so that it can be restored even if the ledger is lost.
_OUR_HASH = "nodeops-retiring"
_STATIC_DRIFT = "NodePoolDrifted"


def is_announced(machine: Machine, flight: Flight) -> bool:
    needs_taint = flight.method == DELETE and machine.node is not None
    return machine.is_announced and (machine.is_tainted_by_us or not needs_taint)


def has_any(machine: Machine) -> bool:
    mark = ownership.read(machine.node) if machine.node else None
    return machine.retiring or has_our_hash(machine) or (mark is not None and mark.key == keys.RETIRING_TAINT)


def announcing(machine: Machine, flight: Flight, now: datetime) -> tuple[Operation, ...]:
    patches = []
    if flight.method == DELETE and machine.node and not machine.is_tainted_by_us:
        patches.append(
            Patch(NODES, machine.node, ownership.with_our_taint(machine.node, OWNER, keys.RETIRING_TAINT, now))
        )
    claim, note = machine.claim or {}, json.dumps({"rule": flight.rule, "time": format_time(now)})
    patches.append(Patch(sources.NODE_CLAIMS, claim, objects.with_annotation(claim, keys.RETIRING_ANNOTATION, note)))
    return differing(*patches)


def drifting(machine: Machine) -> tuple[Operation, ...]:
    claim = machine.claim or {}
    ours = "/".join((_OUR_HASH, *_hash(claim)))
    return (Patch(sources.NODE_CLAIMS, claim, objects.with_annotation(claim, keys.NODE_POOL_HASH_ANNOTATION, ours)),)


def withdrawing(machine: Machine, pool: Object | None) -> tuple[Operation, ...]:
    patches = []
    if claim := machine.claim:
        restored = objects.without_annotation(claim, keys.RETIRING_ANNOTATION)
        if has_our_hash(machine):
            restored = objects.with_annotation(restored, keys.NODE_POOL_HASH_ANNOTATION, _own_hash(claim, pool)[1])
        patches.append(Patch(sources.NODE_CLAIMS, claim, restored))
    if node := machine.node:
        mark = ownership.read(node)
        unowned = ownership.without_our_taint(node) if mark and mark.key == keys.RETIRING_TAINT else node
        patches.append(Patch(NODES, node, ownership.without_taint(unowned, keys.RETIRING_TAINT)))
    return differing(*patches)


def has_our_hash(machine: Machine) -> bool:
    return machine.claim is not None and _is_ours(_hash(machine.claim)[1])


def can_drift(machine: Machine, pool: Object | None) -> bool:
    """Karpenter compares two hashes only if they are of one version."""
    own, of_pool = _hash(machine.claim or {}), _hash(pool)
    return all(own) and all(of_pool) and own[0] == of_pool[0]


def has_drifted(machine: Machine, pool: Object | None) -> bool:
    """By itself. The condition can be from our hash, and can outlast it, so the hashes are asked where they tell."""
    drifted = conditions.read(machine.claim or {}, keys.DRIFTED)
    if not can_drift(machine, pool):
        return drifted.status == conditions.TRUE and not has_our_hash(machine)
    for_another_reason = drifted.status == conditions.TRUE and drifted.reason != _STATIC_DRIFT
    return for_another_reason or _own_hash(machine.claim or {}, pool) != _hash(pool)


def _hash(obj: Object | None) -> tuple[str, str]:
    notes = objects.annotations_of(obj) if obj else {}
    return notes.get(keys.HASH_VERSION_ANNOTATION, ""), notes.get(keys.NODE_POOL_HASH_ANNOTATION, "")


def _is_ours(value: str) -> bool:
    return value.startswith(f"{_OUR_HASH}/") and value.count("/") >= 2


def _own_hash(claim: Object, pool: Object | None) -> tuple[str, str]:
    version, value = _hash(claim)
    if not _is_ours(value):
        return version, value
    _ours, old_version, old_value = value.split("/", 2)
    # A Karpenter that changes the version gives its claims the pool's new hash, but passes over those that are drifted.
    return version, old_value if old_version == version else _hash(pool)[1] or old_value
