"""The names of our variables."""

from __future__ import annotations

from pathlib import Path

from ansible.module_utils.common.yaml import yaml_load

from ..module_utils._cluster import connect
from ..module_utils._steps.catalog import STEPS

_ROLES = Path(__file__).parents[2] / "roles"
_SPECS = [
    yaml_load(path.read_text(encoding="utf-8"))["argument_specs"]["main"]
    for path in _ROLES.glob("*/meta/argument_specs.yml")
]

# Where each task of the roles registers its result, in the order of the report.
RESULTS = {
    "registration": "lifecycle_registration_result",
    "initialization": "lifecycle_initialization_result",
    "liveness": "lifecycle_liveness_result",
    "ready_condition": "lifecycle_ready_condition_result",
    "ec2_capacity_info": "capacity_ec2_result",
    "capacity_type": "capacity_result",
    "disruption_taint": "disruption_result",
    "repair": "repair_result",
    "retirement": "retirement_result",
    "launch": "machines_launch_result",
    "termination": "machines_termination_result",
    "pool_health": "report_pools_result",
}
ROLES = [path.name for path in _ROLES.iterdir()]
PREFIXES = ("karpenter_", "status_", *(f"{role}_" for role in ROLES))
TAGS = {*ROLES, *(RESULTS.keys() & STEPS.keys())}

_NEW_CONNECTION_OPTIONS = ("impersonate_user", "impersonate_groups")
# A near miss of one of these has always stopped the playbooks.
SETTINGS_OF_1_0 = {
    *(
        name
        for spec in _SPECS
        for name, option in spec["options"].items()
        if option.get("version_added", spec["version_added"]) == "1.0.0"
    ),
    *(f"karpenter_{option}" for option in connect.OPTIONS if option not in _NEW_CONNECTION_OPTIONS),
    "karpenter_clusters",
    "status_names",
    "status_limit",
}
# What users set.
SETTINGS = {
    *SETTINGS_OF_1_0,
    *(name for spec in _SPECS for name in spec["options"]),
    *(f"karpenter_{option}" for option in _NEW_CONNECTION_OPTIONS),
    *(f"status_{form}_path" for form in ("html", "csv", "markdown", "json")),
}
# What the roles and playbooks set. The rest of theirs start with an underscore.
OUTPUTS = {
    *RESULTS.values(),
    *yaml_load((_ROLES / "report/vars/main.yml").read_text(encoding="utf-8")),
    "karpenter_pass_started",
    "status_fleet",
}
