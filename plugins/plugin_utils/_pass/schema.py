"""Every variable that users set: its kind, and the options that it feeds."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from ...module_utils._ansible import arguments
from ...module_utils._kubernetes.objects import Object
from ...module_utils._steps import roll
from ...module_utils._steps.catalog import OF_A_PASS, STEPS


class Kind(Enum):
    TEXT = auto()
    FLAG = auto()
    NUMBER = auto()
    PATH = auto()
    # Split at commas and line breaks.
    LIST = auto()
    # Split at line breaks alone, since a selector can hold commas.
    LINES = auto()
    MAPPING = auto()
    # Rules and the like, which the step parses.
    DATA = auto()


class Variable(NamedTuple):
    kind: Kind
    # Whether it names the cluster, narrows a step or sets a limit, so that an empty one is an error.
    is_bound: bool = False


def _named(prefix: str, *options: str) -> dict[str, str]:
    return {option: f"{prefix}_{option}" for option in options}


_SELECTION = ("names", "node_pools", "label_selectors")
_LIFECYCLE = _named("lifecycle", *_SELECTION)
_DEFERRING = _LIFECYCLE | _named("lifecycle", "defer_to_karpenter")
_MACHINES = _named("machines", *_SELECTION, "launch_timeout")
_OWNER = {"owner": "disruption_owner"}
_TTLS = _named("lifecycle", "ttl", "pool_ttls")

CONNECTION = _named("karpenter", *arguments.CONNECTION)
# Every module that has these options takes them from here, in a role or not.
SHARED = _named("karpenter", "node_pools", "node_classes", "controlled_node_classes", "accept")
# For each module that a role or a playbook calls: its options, each with its variable.
BINDINGS = {
    "upkeep": {},
    "registration": _DEFERRING | _named("lifecycle", "missing_taint", "sync_startup_taints"),
    "initialization": _DEFERRING,
    "liveness": _DEFERRING
    | _TTLS
    | _named("lifecycle", "launch_ttl", "initialization_ttl", "pool_initialization_ttls", "max_deletions"),
    "ready_condition": _LIFECYCLE | _named("lifecycle", "roll_up"),
    "ec2_capacity_info": _named("capacity_ec2", "cluster_name", "region", "profile"),
    "capacity_type": _named("capacity", "instances"),
    "disruption_taint": _named("disruption", *_SELECTION, "owner", "reason", "key", "force", "defer_to_karpenter"),
    "repair": _OWNER
    | _named("repair", *_SELECTION, "conditions", "missing_node_ttl", "max_unhealthy", "drain_timeout"),
    "retirement": _OWNER | _named("retirement", "rules"),
    "scaling": _OWNER | {"node_pools": "machines_node_pools", "enabled": "machines_scaling"},
    "termination": _MACHINES | _named("machines", "wait"),
    "launch": _MACHINES | _named("machines", "retry_hosts"),
    "roll": {"pools": "roll_node_pools", "rules": "retirement_rules"} | _named("roll", *roll.RULE_KEYS),
    "maintenance": _named("maintenance", "reason", "max_in_flight", "window", "timeout", "force"),
    "node_info": _OWNER | _TTLS | _named("status", "names", "time_zone") | {"retirement_rules": "retirement_rules"},
    "doctor": {"retirement_rules": "retirement_rules"},
}
_KINDS = {
    "bool": Kind.FLAG,
    "int": Kind.NUMBER,
    "path": Kind.PATH,
    "list": Kind.LIST,
    "dict": Kind.MAPPING,
    "raw": Kind.DATA,
}


def options_of(module: str) -> dict[str, Object]:
    """The types of its own options."""
    step = roll.STEP if module == roll.STEP.name else STEPS.get(module)
    return dict(step.arguments) if step else {option: {"type": "str"} for option in BINDINGS[module]}


def _fed(bindings: dict[str, str], specs: dict[str, Object]) -> dict[str, Variable]:
    def kind(option: str) -> Kind:
        return Kind.LINES if option == "label_selectors" else _KINDS.get(specs[option]["type"], Kind.TEXT)

    return {name: Variable(kind(option), option in arguments.BOUNDS) for option, name in bindings.items()}


VARIABLES = {
    **_fed(CONNECTION, arguments.CONNECTION),
    **_fed(SHARED, options_of("retirement")),
    **{name: one for module, bindings in BINDINGS.items() for name, one in _fed(bindings, options_of(module)).items()},
    "karpenter_clusters": Variable(Kind.TEXT, is_bound=True),
    "karpenter_strict": Variable(Kind.FLAG),
    "karpenter_own_variables": Variable(Kind.LIST),
    "karpenter_approved_plan": Variable(Kind.PATH, is_bound=True),
    "karpenter_plan_max_age": Variable(Kind.TEXT, is_bound=True),
    "machines_hosts": Variable(Kind.TEXT, is_bound=True),
    "maintenance_node": Variable(Kind.TEXT, is_bound=True),
    **dict.fromkeys(("machines_launch_tasks", "machines_terminate_tasks", "maintenance_tasks"), Variable(Kind.TEXT)),
    **dict.fromkeys(("report_cluster", "report_pushgateway_url"), Variable(Kind.TEXT)),
    **{f"report_{form}_path": Variable(Kind.PATH) for form in ("json", "markdown", "metrics", "plan")},
    "report_fail_on_drift": Variable(Kind.FLAG),
    "status_limit": Variable(Kind.NUMBER),
    **{f"status_{form}_path": Variable(Kind.PATH) for form in ("html", "csv", "markdown", "json")},
    "doctor_json_path": Variable(Kind.PATH),
}

# The role of each module of a pass, in the order of the report.
ROLE_OF = {
    **dict.fromkeys(("upkeep", "registration", "initialization", "liveness", "ready_condition"), "lifecycle"),
    **dict.fromkeys(("ec2_capacity_info", "capacity_type"), "capacity"),
    "disruption_taint": "disruption",
    "repair": "repair",
    "retirement": "retirement",
    **dict.fromkeys(("scaling", "termination", "launch"), "machines"),
}
TAGS = {*ROLE_OF.values(), *(step.name for step in OF_A_PASS), "report"}
