"""Running a step from its options to its result, in a module or on the controller."""

from __future__ import annotations

import gc
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._cluster.api import Api
from .._cluster.client import Client, Contact
from .._common.errors import Failure
from .._engine.focus import Focus
from .._engine.loop import Observer, Outcome
from .._engine.step import Step
from .._kubernetes.objects import Object
from .._report import diff, result
from .._report.account import Account
from .._steps.run import Memory, Task
from .libraries import CLUSTER_LIBRARIES, require

# A fleet is millions of objects with almost no cycles. Scanning them as often as usual is a fifth of an idle run.
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


@dataclass
class Circumstances:
    """What a step can be given beside its options. On its own, it gets none of it."""

    memory: Memory = field(default_factory=Memory)
    contact: Contact | None = None
    # The only claims and Nodes that it need see, by kind.
    focus: Mapping[str, Sequence[str]] | None = None
    observer: Observer | None = None


class Execution(NamedTuple):
    result: Object
    account: Account
    # Neither is there if the options were refused, or if the step ran in a process of its own.
    outcome: Outcome | None = None
    contact: Contact | None = None


def execute(
    step: Step[Any], params: Object, *, check_mode: bool, diff_mode: bool, given: Circumstances | None = None
) -> Execution:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    given = given or Circumstances()
    try:
        require(CLUSTER_LIBRARIES)
        task = Task(step, params)
        api = Api(params)
    except Failure as failure:
        return refused(failure)
    with closing(api):
        client = Client(api, given.contact)
        cluster = client if given.focus is None else Focus(client, given.focus)
        # A step that only reads has nothing to keep to itself, and would only lose time in a preview.
        is_preview = check_mode and not step.read_only
        outcome = task.run(cluster, check_mode=is_preview, memory=given.memory, observer=given.observer)
    account = Account.of(outcome, check_mode=check_mode)
    returned = result.of_reading(account) if step.read_only else result.of_writing(account)
    if diff_mode and not step.read_only:
        returned["diff"] = diff.render(outcome.operations, result.MOST_ENTRIES)
    return Execution({"server": api.server, "context": api.context, **returned}, account, outcome, client.contact)


def refused(failure: Failure) -> Execution:
    return Execution({"server": "", "context": "", **failed(failure)}, Account(failure=str(failure)))


def failed(failure: Failure) -> Object:
    return {"changed": False, "failed": True, "msg": str(failure)}
