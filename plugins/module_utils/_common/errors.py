"""The failures that end a task with a message for the operator."""

from __future__ import annotations


class Failure(Exception):
    """Its text names the cause and the remedy, and holds no credential."""


class InvalidOption(Failure):
    def __init__(self, option: str, problem: str) -> None:
        super().__init__(f"Invalid {option}: {problem}")
        self.option = option
        self.problem = problem


class RequestFailed(Failure):
    """One request failed. Others may still succeed."""

    def __init__(self, message: str, status: int, *, may_have_landed: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.may_have_landed = may_have_landed


class Forbidden(RequestFailed):
    pass


class Declined(RequestFailed):
    """A pod's removal that the server will not allow now, and may allow later."""


class ServerTrouble(RequestFailed):
    """A request used up its tries. If the next ones do too, the fault is not their objects'."""


class ClusterUnavailable(Failure):
    """No further request is worth sending."""
