"""The one list of steps, in the order in which a pass runs them."""

from __future__ import annotations

from typing import Any

from .._engine.step import Step
from . import capacity_type, initialization, launch, liveness, pause, ready_condition, registration
from .disruption_taint import step as disruption_taint
from .node_info import step as node_info
from .repair import step as repair
from .retirement import step as retirement
from .termination import step as termination

_LISTED: tuple[Step[Any], ...] = (
    registration.STEP,
    initialization.STEP,
    liveness.STEP,
    ready_condition.STEP,
    capacity_type.STEP,
    disruption_taint.STEP,
    repair.STEP,
    retirement.STEP,
    launch.STEP,
    termination.STEP,
    pause.STEP,
    node_info.STEP,
)
STEPS = {step.name: step for step in _LISTED}
