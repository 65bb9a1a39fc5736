"""What is wrong with a machine, and since when we can be sure of it."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import NamedTuple

from ..._common.clock import parse_time
from ..._karpenter import keys
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._kubernetes import conditions, objects
from ..._kubernetes.objects import Object
from ..._ledger.ledger import Section
from ..ready_condition import NODE_LOST
from .options import Options

# A kubelet, and the node problem detector, repeat each condition every five minutes.
_HEARTBEAT_IS_OVERDUE_AFTER = timedelta(minutes=6)


class Fault(NamedTuple):
    reason: str
    description: str
    since: datetime
    ttl: timedelta

    @property
    def due(self) -> datetime:
        return self.since + self.ttl


class Sighting(NamedTuple):
    # The time as the Node wrote it, and the earliest that it can have been by the server's clock.
    claimed: datetime
    since: datetime


# For the conditions whose own time cannot be trusted, by the Node's uid and the type.
SIGHTINGS = Section("sightings", Sighting)


class Faults:
    def __init__(self, fleet: Fleet, options: Options) -> None:
        self._fleet = fleet
        self._options = options
        self._known: dict[str, Fault | None] = {}

    def of(self, claim: Object) -> Fault | None:
        """What the claim is to be deleted for, sooner or later."""
        if objects.uid(claim) not in self._known:
            self._known[objects.uid(claim)] = self._of(claim)
        return self._known[objects.uid(claim)]

    def is_unhealthy(self, claim: Object) -> bool:
        nodes = self._fleet.nodes_of(claim)
        if not nodes:
            # A machine that leaves in good order loses its Node a moment before its claim.
            was_unwell = conditions.find(claim, keys.NODE_READY) and not conditions.is_true(claim, keys.NODE_READY)
            return not objects.is_deleting(claim) or bool(was_unwell)
        # A pool that has gone dark is in trouble even if no rule speaks of Ready.
        return bool(self.of(claim)) or not any(conditions.is_true(node, keys.READY) for node in nodes)

    def forget_the_recovered(self) -> None:
        for key, sighting in self._fleet.ledger[SIGHTINGS].items():
            uid, _space, type_ = key.partition(" ")
            machine = self._fleet.machine_of(uid)
            entry = conditions.find(machine.node or {}, type_) if machine else None
            is_replaced = self._fleet.ledger.edited(SIGHTINGS)[key] != sighting
            if not is_replaced and (entry is None or conditions.transition_time(entry) != sighting.claimed):
                self._fleet.ledger.drop(SIGHTINGS, key)

    def _of(self, claim: Object) -> Fault | None:
        if nodes := self._fleet.nodes_of(claim):
            faults = [self._of_node(node, claim) for node in nodes]
            # Of several Nodes, one that is well shows that the machine is.
            return max(filter(None, faults), key=lambda fault: fault.due) if all(faults) else None
        ttl = self._options.missing_node_ttl
        if ttl is None or conditions.read(claim, keys.NODE_READY).reason != NODE_LOST.reason:
            return None
        return Fault(NODE_LOST.reason, "Its Node has been gone", conditions.since(claim, keys.NODE_READY), ttl)

    def _of_node(self, node: Object, claim: Object) -> Fault | None:
        faults = []
        for entry in conditions.listed(node):
            for symptom in self._options.symptoms:
                is_shown = entry["status"] == symptom.status and entry["type"].lower() == symptom.type
                if is_shown and (claimed := conditions.transition_time(entry)):
                    description = f"Node {objects.name(node)} has had {entry['type']}={entry['status']}"
                    since = max(self._trusted(node, claim, entry, claimed), objects.created(claim))
                    faults.append(Fault("NodeUnhealthy", description, since, symptom.ttl))
        return min(faults, key=lambda fault: fault.due, default=None)

    def _trusted(self, node: Object, claim: Object, entry: Object, claimed: datetime) -> datetime:
        """The control plane writes Ready=Unknown. Any other time is from the node's own clock, which may be slow."""
        now, is_ready = self._fleet.now, entry["type"] == keys.READY
        if is_ready and entry["status"] == conditions.UNKNOWN:
            return claimed
        key = f"{objects.uid(node)} {entry['type']}"
        seen = self._fleet.ledger[SIGHTINGS].get(key)
        if seen and seen.claimed == claimed:
            return seen.since
        heartbeat = parse_time(entry.get("lastHeartbeatTime") or "") or now
        if is_ready and conditions.is_true(claim, keys.NODE_READY):
            since = now
        elif now - heartbeat > _HEARTBEAT_IS_OVERDUE_AFTER:
            since = now - max(timedelta(0), heartbeat - claimed)
        else:
            return (Machine(node, claim).not_ready_since if is_ready else None) or claimed
        self._fleet.ledger.put(SIGHTINGS, key, Sighting(claimed, since))
        return since
