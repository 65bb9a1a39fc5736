"""What the steps that take machines away call the things that they do."""

from __future__ import annotations

from ..._engine.plan import Action

STARTED = Action("started", "took a place for {}", "would take a place for {}")
TAINTED = Action("tainted", "tainted the Node of {}", "would taint the Node of {}")
ANNOUNCED = Action("marked", "marked {} for replacement", "would mark {} for replacement")
# The same to an operator. To the engine they are two writes, of which each may be needed once.
DRIFTED = Action("marked", "asked Karpenter to replace {}", "would ask Karpenter to replace {}")
RETIRED = Action("retired", "retired {}", "would retire {}")
SCALED_DOWN = Action("scaled_down", "removed {} to scale down", "would remove {} to scale down")
WITHDRAWN = Action("rolled_back", "called off the removal of {}", "would call off the removal of {}")
TIMED_OUT = Action("rolled_back", "gave up on a replacement for {}", "would give up on a replacement for {}")
FINISHED = Action("finished", "freed the place of {}", "would free the place of {}")

FORWARD = (TAINTED, ANNOUNCED, DRIFTED, RETIRED, SCALED_DOWN)
