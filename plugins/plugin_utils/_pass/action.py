"""What the action plugins have in common."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ...module_utils._ansible.execution import failed
from ...module_utils._ansible.libraries import missing_library
from ...module_utils._common.errors import Failure
from ...module_utils._common.prose import shortened
from ...module_utils._kubernetes.objects import Object
from .current import Pass

_WIDEST = 600


class PassAction(ActionBase):  # type: ignore[misc]
    # Whether its steps run on the controller, whatever the task's host and settings are.
    always_here = False

    def run(self, tmp: Any = None, task_vars: Object | None = None) -> Object:
        super().run(tmp, task_vars)
        try:
            return self.act(Pass(self, task_vars or {}, always_here=self.always_here))
        except Failure as failure:
            return failed(failure)
        except ImportError as error:
            return failed(Failure(missing_library(str(error.name))))

    def act(self, current: Pass) -> Object:
        raise NotImplementedError


def say(line: str) -> None:
    """At once, and not with the task's result."""
    Display().display(shortened(line, _WIDEST))
