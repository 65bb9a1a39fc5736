"""What Karpenter will do with a node that is in service. It counts as Karpenter does."""

from __future__ import annotations

from datetime import datetime

from ..._common.clock import LATEST, spoken_time
from ..._common.prose import some
from ..._karpenter import blockers, deadlines, holders, keys
from ..._karpenter.blockers import Blocker
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._karpenter.residents import Residents
from ..._kubernetes import conditions
from ..._kubernetes.objects import field
from ..._outage import sizes
from ..._outage.census import Census
from .verdict import Verdict

ELIGIBLE = "Eligible"


class Disruption:
    def __init__(self, fleet: Fleet, residents: Residents) -> None:
        self._fleet = fleet
        self._residents = residents
        self._census = Census(fleet, as_karpenter=True)
        self._sizes: dict[str, int] = {}
        self._limits: dict[str, tuple[str | None, str | None]] = {}

    def by_karpenter(self, machine: Machine) -> Verdict:
        if machine.is_taken_by_karpenter:
            message = "It is on its way out: Karpenter has tainted it, and may be waiting for a replacement"
            return Verdict(ELIGIBLE, "on the way out, tainted by Karpenter", message)
        found = self._above_replicas(machine) or self._blocked(machine, for_karpenter=True) or self._unwanted(machine)
        return found or self._in_its_turn(machine)

    def with_no_controller(self, machine: Machine) -> Verdict:
        if blocked := self._blocked(machine, for_karpenter=False):
            return blocked
        if machine.node_pool in self._fleet.ledger[sizes.KEPT] and (surplus := self._above_replicas(machine)):
            return surplus
        message = "No controller looks after it, so it stays until a rule, a repair or someone deletes its claim"
        return Verdict("InUse", "in use, with no controller", message)

    def _above_replicas(self, machine: Machine) -> Verdict | None:
        pool = self._fleet.pool_state(machine.node_pool)
        if pool.replicas is None:
            return None
        if pool.name not in self._sizes:
            # While Karpenter replaces a node, the pool has one more.
            staying = [one for one in sizes.staying(self._fleet, pool.name) if not one.is_taken_by_karpenter]
            self._sizes[pool.name] = len(staying) - sizes.surges(self._fleet, pool.name)
        surplus = self._sizes[pool.name] - pool.replicas
        if surplus <= 0:
            return None
        message = (
            f"Pool {pool.name} has replicas: {pool.replicas}, so {surplus} of its {self._sizes[pool.name]} nodes "
            f"{'is on its' if surplus == 1 else 'are on their'} way out. This may be one of them"
        )
        return Verdict(
            ELIGIBLE, f"in pool {pool.name}, which is shrinking by {surplus}", message, [f"NodePool/{pool.name}"]
        )

    def _blocked(self, machine: Machine, *, for_karpenter: bool) -> Verdict | None:
        found = list(blockers.of_node(machine, for_karpenter=for_karpenter))
        if machine.node_pool and self._fleet.pool_state(machine.node_pool).is_missing:
            found.append(Blocker("NodePoolNotFound", f"NodePool/{machine.node_pool}", "its NodePool does not exist"))
        # With a grace period, Karpenter starts on a drifted node whatever its pods say.
        has_deadline = deadlines.grace_period(machine.claim or {}) is not None
        if not (for_karpenter and has_deadline and machine.claim_has(keys.DRIFTED)):
            found += blockers.of_pods(machine, self._residents, self._fleet.now, for_karpenter=for_karpenter)
        if not found:
            return None
        first = found[0]
        culprit = first.object if first.reason in ("PodDisruptionBudget", "NodePoolNotFound") else first.reason
        if first.reason == "NodeDoNotDisrupt" and holders.of(machine.node or {}) == {holders.PAUSE}:
            culprit = "the pause"
        message = some([blocker.message for blocker in found], 3, separator="; ")
        ends = [blocker.until for blocker in found if blocker.until]
        until = max(ends) if len(ends) == len(found) else None
        named = dict.fromkeys([*(blocker.object for blocker in found), *(pod for one in found for pod in one.pods)])
        return Verdict("Blocked", f"blocked by {culprit}", message[0].upper() + message[1:], list(named), until=until)

    def _unwanted(self, machine: Machine) -> Verdict | None:
        """Why Karpenter has no reason to take it."""
        if machine.claim_has(keys.DRIFTED):
            return None
        if setting := self._against_consolidation(machine):
            cause = f"kept, as pool {machine.node_pool} has {setting}"
            message = f"It is not drifted, and pool {machine.node_pool} has {setting}"
            return Verdict("ConsolidationDisabled", cause, message, [f"NodePool/{machine.node_pool}"])
        if not machine.claim_has(keys.CONSOLIDATABLE):
            return Verdict("InUse", "in use", "It is neither drifted nor consolidatable")
        return None

    def _against_consolidation(self, machine: Machine) -> str | None:
        spec = (self._fleet.pool(machine.node_pool) or {}).get("spec") or {}
        if spec.get("replicas") is not None:
            return f"replicas: {spec['replicas']}, which makes it static"
        if field(spec, "disruption", "consolidateAfter") == "Never":
            return "consolidateAfter: Never"
        if field(spec, "disruption", "consolidationPolicy") == "WhenEmpty" and not self._is_empty(machine):
            return "consolidationPolicy: WhenEmpty"
        return None

    def _in_its_turn(self, machine: Machine) -> Verdict:
        """It goes for the first of its reasons that nothing holds."""
        verdicts = [self._for(machine, reason, since) for reason, since in self._reasons(machine)]
        eligible = [verdict for verdict in verdicts if verdict.reason == ELIGIBLE]
        return min(eligible or verdicts, key=lambda verdict: verdict.until or LATEST)

    def _reasons(self, machine: Machine) -> list[tuple[str, datetime]]:
        claim, reasons = machine.claim or {}, []
        if machine.claim_has(keys.DRIFTED):
            reasons.append((keys.DRIFTED, conditions.since(claim, keys.DRIFTED)))
        may_consolidate = machine.claim_has(keys.CONSOLIDATABLE) and not self._against_consolidation(machine)
        if may_consolidate and not any(blockers.of_pods(machine, self._residents, self._fleet.now, for_karpenter=True)):
            reasons.append(
                ("Empty" if self._is_empty(machine) else "Underutilized", conditions.since(claim, keys.CONSOLIDATABLE))
            )
        return reasons

    def _for(self, machine: Machine, reason: str, since: datetime) -> Verdict:
        pool = self._fleet.pool_state(machine.node_pool)
        named = [f"NodePool/{pool.name}"]
        if self._census.allowed(pool.name, reason) == 0:
            out = self._census.out(pool.name)
            until = pool.opens(reason, out)
            end = f" until {spoken_time(until, self._fleet.now)}" if until else ""
            message = (
                f"Pool {pool.name} allows no disruption for {reason}: "
                f"{pool.explain(reason, out, 'not Ready or leaving')}"
            )
            return Verdict("HeldByBudget", f"held by the budget of pool {pool.name}{end}", message, named, since, until)
        needs_room = pool.replicas is not None or not self._is_empty(machine)
        if pool.name not in self._limits:
            self._limits[pool.name] = pool.limit_against_replacing(), pool.reached_limit()
        limit, reached = self._limits[pool.name] if reason == keys.DRIFTED and needs_room else (None, None)
        if limit:
            message = f"Pool {pool.name} has no room for a replacement: {limit}"
            if pool.replicas is None:
                message += ". It can go only if its pods fit on other nodes, or in another pool"
            return Verdict(
                "NoRoomForReplacement", f"with no room for a replacement in pool {pool.name}", message, named, since
            )
        message = f"Nothing that we can see holds it. It may go as {reason}"
        if reached:
            message = f"It may go as {reason}, if a replacement of its own size will do: in pool {pool.name}, {reached}"
        return Verdict(ELIGIBLE, f"eligible as {reason}", message, since=since)

    def _is_empty(self, machine: Machine) -> bool:
        return not any(pod.reschedulable for pod in self._residents.pods(machine))
