"""How far the replacement of a node has come."""

from __future__ import annotations

from collections import Counter

from ..._common.clock import parse_time
from ..._common.prose import shortened
from ..._karpenter import blockers, sources
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._outage import sizes
from ..._outage.flights import Flight

_LONGEST_QUOTE = 300


class Replacements:
    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self._spent: Counter[str] = Counter()

    def take_surge(self, flight: Flight) -> bool:
        """Whether the pool keeps its size without this machine. Each spare claim answers for one."""
        pool = self._fleet.pool_state(flight.node_pool)
        staying = sizes.staying(self._fleet, pool.name)
        arrived = [one for one in staying if one.initialized and (one.ready or one.created < flight.started)]
        if len(arrived) - self._spent[pool.name] <= (pool.replicas or 0):
            return False
        self._spent[pool.name] += 1
        return True

    def of_surge(self, flight: Flight) -> str:
        for machine in sizes.staying(self._fleet, flight.node_pool):
            if not machine.initialized and (stage := blockers.unfinished_stage(machine)):
                cause = f" ({stage.reason}: {shortened(stage.message, _LONGEST_QUOTE)})" if stage.message else ""
                offer = ". If no server is free, use replacement: after" if not machine.provider_id else ""
                return f"Its replacement {machine.claim_name} is not {stage.type} yet{cause}{offer}"
        return "It waits for a pass of reconcile to add a claim"

    def of_karpenter(self, machine: Machine, flight: Flight, *, quote: bool) -> str:
        if machine.is_taken_by_karpenter:
            text = "Karpenter has tainted it, and waits for the replacement"
        else:
            text = "It waits for Karpenter to replace it"
            if limit := self._fleet.pool_state(flight.node_pool).reached_limit():
                text += f". Pool {flight.node_pool} may have no room: {limit}"
        return f"{text}. {self._latest_event(flight)}" if quote else text

    def _latest_event(self, flight: Flight) -> str:
        if self._fleet.snapshot.refusal(sources.EVENTS):
            return "This account may not list Karpenter's Events"
        about = {("Node", flight.node), ("NodeClaim", flight.claim), ("NodePool", flight.node_pool)}
        events = [
            event for event in self._fleet.snapshot.read(sources.EVENTS) if (event["kind"], event["name"]) in about
        ]
        recent = [event for event in events if (parse_time(event["time"]) or flight.started) >= flight.started]
        # Karpenter repeats an Event only now and then, so an older one may still say why.
        latest = max(recent or events, key=lambda event: (event["kind"] != "NodePool", event["time"]), default=None)
        if latest is None:
            return "Karpenter has left no Event about it"
        return f"Karpenter's latest Event is {latest['reason']}: {shortened(latest['message'], _LONGEST_QUOTE)}"
