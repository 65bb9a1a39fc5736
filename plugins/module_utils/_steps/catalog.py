"""The one list of steps, each of which is a module."""

from __future__ import annotations

from typing import Any

from .._engine.step import Step
from . import adoption, capacity_type, initialization, launch, liveness, pause, ready_condition, registration, upkeep
from .disruption_taint import step as disruption_taint
from .doctor import step as doctor
from .maintenance import step as maintenance
from .node_info import step as node_info
from .repair import step as repair
from .retirement import step as retirement
from .scaling import step as scaling
from .termination import step as termination

# In the order in which a pass runs them.
OF_A_PASS: tuple[Step[Any], ...] = (
    upkeep.STEP,
    registration.STEP,
    initialization.STEP,
    liveness.STEP,
    ready_condition.STEP,
    capacity_type.STEP,
    disruption_taint.STEP,
    repair.STEP,
    retirement.STEP,
    scaling.STEP,
    termination.STEP,
    launch.STEP,
)
_BY_HAND: tuple[Step[Any], ...] = (pause.STEP, adoption.STEP, maintenance.STEP, node_info.STEP, doctor.STEP)
STEPS = {step.name: step for step in OF_A_PASS + _BY_HAND}
