"""Running any step: what is checked and read for all of them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from .._engine.cluster import Cluster
from .._engine.loop import Outcome, reconcile
from .._engine.plan import Plan
from .._engine.snapshot import Snapshot
from .._engine.step import Step
from .._karpenter import sources
from .._karpenter.fleet import Fleet
from .._ledger import history
from .control import ControlOptions


class Task:
    """A step with its options. Making one refuses bad options, before any connection is opened."""

    def __init__(self, step: Step[Any], params: Mapping[str, Any]) -> None:
        self._step = step
        self._options = step.parse(params)
        self._control = ControlOptions.parse(params)

    def plan(self, snapshot: Snapshot) -> Plan:
        self._control.check(Fleet(snapshot))
        return self._step.plan(snapshot, self._options)

    def run(self, cluster: Cluster, *, check_mode: bool) -> Outcome:
        # The pools carry the pauses, which every result reports.
        outcome = reconcile(cluster, (sources.NODE_POOLS, *self._step.reads), self.plan, check_mode=check_mode)
        if outcome.records and not check_mode:
            _write_history(cluster, outcome)
        return outcome


def _write_history(cluster: Cluster, outcome: Outcome) -> None:
    written = reconcile(cluster, (), partial(history.plan, records=outcome.records), check_mode=False)
    problems = [str(written.failure)] if written.failure else [message for _reason, message in written.errors.values()]
    if problems:
        outcome.warn(f"What this run did is missing from the history. {problems[0]}")
