"""The one drain: Nodes and a policy in, and out come the evictions and what holds the rest.

termination, maintenance and the verdicts all ask here.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from .._common.clock import spoken_time
from .._common.prose import counted, some
from .._engine.plan import Change
from .._karpenter import deadlines, keys, pauses, pod_rules
from .._karpenter.fleet import Fleet
from .._karpenter.machine import Machine
from .._karpenter.residents import Residents
from .._karpenter.storage import Attachment, Storage
from .._kubernetes.pods import Pod
from . import holds, removals

DRAINING = "Draining"
AWAITING_VOLUMES = "AwaitingVolumeDetachment"
_DEAD_AFTER = timedelta(minutes=5)


class Policy(NamedTuple):
    # Whether the Node is to come back. Then DaemonSets' pods stay, and every other pod is waited for to the end.
    in_place: bool = False
    # From then on, PDBs and do-not-disrupt are not honoured.
    deadline: datetime | None = None
    # Whether a refused eviction is tried again in this run.
    retry: bool = False
    # Karpenter waits for a dead Node's pods and volumes as for any other's.
    gives_up_on_the_dead: bool = False


class Remains(NamedTuple):
    """What a drain still waits for."""

    reason: str
    message: str
    objects: list[str]
    # Whether something will stay until something else changes.
    is_stuck: bool = False
    removals: list[Change] = []


def leaving_policy(fleet: Fleet, machine: Machine, *, is_ours: bool, retry: bool = False) -> Policy:
    deadline = deadlines.drain_deadline(machine.claim) if machine.claim else None
    if deadline and is_ours and machine.leaving_since:
        stored = [*fleet.ledger[pauses.PAUSES].values(), *fleet.ledger[pauses.SEEN_PAUSES].values()]
        over_it = [pause for pause in stored if pause.covers(machine.node_pool)]
        deadline = pauses.postponed(deadline, machine.leaving_since, over_it, fleet.now)
    return Policy(deadline=deadline, retry=retry, gives_up_on_the_dead=is_ours)


def is_dead(machine: Machine, now: datetime) -> bool:
    return machine.not_ready_since is not None and now - machine.not_ready_since >= _DEAD_AFTER


class Drain:
    def __init__(self, fleet: Fleet, residents: Residents) -> None:
        self._snapshot = fleet.snapshot
        self._now = fleet.now
        self._residents = residents
        self._storage = Storage(fleet.snapshot)
        self._refusals = {
            name: refusal.explanation for (_kind, name), refusal in fleet.snapshot.progress.declined.items()
        }

    def awaited(self, machine: Machine, policy: Policy) -> list[Pod]:
        pods = [pod for pod in self._residents.pods(machine) if not pod.terminal and self._goes(pod, machine, policy)]
        return [pod for pod in pods if not pod.terminating] if self._gives_up(machine, policy) else pods

    def left_running(self, machine: Machine, policy: Policy) -> list[Pod]:
        """The pods that go down with the machine, other than those that every node has."""
        staying = (pod for pod in self._residents.pods(machine) if not self._goes(pod, machine, policy))
        return [pod for pod in staying if not (pod.terminal or pod.daemon or pod.mirror)]

    def of_pods(self, machines: Sequence[Machine], policy: Policy) -> Remains | None:
        pods = [pod for machine in machines for pod in self.awaited(machine, policy)]
        if not pods:
            return None
        found = holds.find(pods, self._residents, self._now, self._refusals)
        message = f"{counted(len(pods), 'pod')} left: {holds.explain(found)}"
        if policy.deadline:
            message += f". The deadline is {spoken_time(policy.deadline, self._now)}"
        changes = removals.removals(self._snapshot, pods, machines[0].node_pool, policy.deadline, retry=policy.retry)
        return Remains(DRAINING, message, holds.named_objects(found), found[0].is_stuck, changes)

    def of_stragglers(self, machine: Machine) -> Remains | None:
        """The terminating pods that a drain no longer waits for."""
        pods = [pod for pod in self._residents.pods(machine) if pod.terminating and not pod.mirror]
        found = holds.find(pods, self._residents, self._now, {})
        message = f"{counted(len(pods), 'pod')} left, and no longer waited for: {holds.explain(found)}"
        return Remains(DRAINING, message, holds.named_objects(found), found[0].is_stuck) if pods else None

    def of_volumes(self, machines: Sequence[Machine], policy: Policy) -> Remains | None:
        """Whatever the deadline says."""
        attachments = []
        for machine in machines:
            if machine.node and not self._gives_up(machine, policy):
                staying = (pod for pod in self._residents.pods(machine) if not self._goes(pod, machine, policy))
                attachments += self._storage.attachments(machine.node_name, staying)
        return self._awaiting(attachments)

    def of_any_volume(self, machines: Sequence[Machine]) -> Remains | None:
        """On a Node that is out of service, the control plane removes the terminating pods too."""
        attachments = []
        for machine in machines:
            staying = (pod for pod in self._residents.pods(machine) if pod.active)
            attachments += self._storage.attachments(machine.node_name, staying)
        return self._awaiting(attachments)

    def _awaiting(self, attachments: list[Attachment]) -> Remains | None:
        if not attachments:
            return None
        message = f"It is drained, and waits for {some(list(map(str, attachments)), 3)} to detach"
        return Remains(AWAITING_VOLUMES, message, [name for attachment in attachments for name in attachment.objects])

    def _gives_up(self, machine: Machine, policy: Policy) -> bool:
        return policy.gives_up_on_the_dead and is_dead(machine, self._now)

    def _goes(self, pod: Pod, machine: Machine, policy: Policy) -> bool:
        if not policy.in_place:
            return pod_rules.is_drainable(pod, self._now)
        # A pod that tolerates the cordon is evicted once. If the scheduler sends its successor back, that one stays.
        has_come_back = (
            machine.hold is not None and pod.created >= machine.hold.since and pod.tolerates(keys.UNSCHEDULABLE_TAINT)
        )
        return not (pod.daemon or pod.mirror or has_come_back)
