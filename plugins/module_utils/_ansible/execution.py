"""Running a step from its options to its result, in a module or on the controller."""

from __future__ import annotations

import gc
from contextlib import closing
from typing import Any

from .._cluster.api import Api
from .._cluster.client import Client
from .._common.errors import Failure
from .._engine.step import Step
from .._kubernetes.objects import Object
from .._report import result
from .._steps.run import Task
from .libraries import CLUSTER_LIBRARIES, require

# A fleet is millions of objects with almost no cycles. Scanning them as often as usual is a fifth of an idle run.
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


def execute(step: Step[Any], params: Object, *, check_mode: bool, diff_mode: bool) -> Object:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        require(CLUSTER_LIBRARIES)
        task = Task(step, params)
        api = Api(params)
    except Failure as failure:
        return {"server": "", "context": "", **failed(failure)}
    with closing(api):
        outcome = task.run(Client(api), check_mode=check_mode)
    if step.read_only:
        returned = result.of_reading(outcome)
    else:
        returned = result.of_writing(outcome, check_mode=check_mode, diff_mode=diff_mode)
    return {"server": api.server, "context": api.context, **returned, "warnings": result.warnings(outcome)}


def failed(failure: Failure) -> Object:
    return {"changed": False, "failed": True, "msg": str(failure)}
