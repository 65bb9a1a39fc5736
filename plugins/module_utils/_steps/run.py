"""Running any step: what is checked and read for all of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from .._common.errors import Failure
from .._engine.cluster import Cluster
from .._engine.journal import Journal
from .._engine.loop import Observer, Outcome, Readings, reconcile
from .._engine.plan import Plan
from .._engine.preview import Preview
from .._engine.snapshot import Snapshot
from .._engine.step import Step
from .._karpenter import sources
from .._karpenter.fleet import Fleet
from .._ledger import history
from .._ledger.ledger import LEDGER
from .control import ControlOptions

# They hold the pauses, which every result reports. The ledger comes first, so that no list is older than its entries.
_READ_BY_ALL = (LEDGER, sources.NODE_POOLS)


@dataclass
class Memory:
    """What the steps of a pass share. A step on its own starts with none."""

    readings: Readings = field(default_factory=dict)
    # The writes that a check run has kept to itself.
    journal: Journal = field(default_factory=Journal)


class Task:
    """A step with its options. Making one refuses bad options, before any connection is opened."""

    def __init__(self, step: Step[Any], params: Mapping[str, Any]) -> None:
        self._step = step
        self._options = step.parse(params)
        self._control = ControlOptions.parse(params)
        # A call about some uids follows up an earlier one, which has checked the names in its options.
        self._is_follow_up = params.get("uids") is not None

    def plan(self, snapshot: Snapshot) -> Plan:
        if self._step.needs_claims and sources.NODE_CLAIMS.kind in snapshot.missing_kinds:
            raise Failure(
                "This cluster has no NodeClaim CRD (nodeclaims.karpenter.sh, version v1). "
                "Check that it is the right one, or install the CRDs of Karpenter 1.0 or later."
            )
        if not self._is_follow_up:
            self._control.check(Fleet(snapshot))
        return self._step.plan(snapshot, self._options)

    def run(
        self, cluster: Cluster, *, check_mode: bool, memory: Memory | None = None, observer: Observer | None = None
    ) -> Outcome:
        memory = memory or Memory()
        reads = (*_READ_BY_ALL, *self._step.reads)
        if check_mode:
            return reconcile(Preview(cluster, memory.journal, memory.readings), reads, self.plan)
        outcome = reconcile(cluster, reads, self.plan, memory.readings, observer)
        if outcome.records:
            _write_history(cluster, outcome)
        return outcome


def _write_history(cluster: Cluster, outcome: Outcome) -> None:
    written = reconcile(cluster, (), partial(history.plan, records=outcome.records))
    problems = [str(written.failure)] if written.failure else [message for _reason, message in written.errors.values()]
    if problems:
        outcome.warn(f"What this run did is missing from the history. {problems[0]}")
