"""Each module's options, from the variables of a run."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any

from ...module_utils._ansible.arguments import OPTION_OF_ALIAS
from ...module_utils._cluster import connect, option_sources
from ...module_utils._common import parsing
from ...module_utils._common.errors import Failure, InvalidOption
from ...module_utils._karpenter import permissions
from ...module_utils._kubernetes.objects import Object
from . import schema
from .schema import BINDINGS, CONNECTION, SHARED
from .variables import Variables

NAMING_OPTIONS = ("kubeconfig", "context", "host")
_SELECTION = ("names", "node_pools", "label_selectors")
# These act only on what they are given, so karpenter_node_pools alone must not count as their selection.
_NEED_A_SELECTION = ("launch", "termination", "scaling")
_SCHEDULES_OWNER = "reconcile"


class Settings:
    def __init__(self, variables: Variables) -> None:
        self.variables = variables

    def connection(self) -> Object:
        found = self._bound(CONNECTION)
        if self.variables["karpenter_clusters"] is not None and found.keys().isdisjoint(NAMING_OPTIONS):
            raise Failure(
                f"{self.variables.raw['inventory_hostname']} names no cluster. Give "
                "each host in karpenter_clusters its "
                "own karpenter_context, karpenter_kubeconfig or karpenter_host."
            )
        if "kubeconfig" in found and not connect.is_inline(found["kubeconfig"]):
            found["kubeconfig"] = os.pathsep.join(connect.absolute_paths(found["kubeconfig"]))
        return found

    def around(self, module: str, given: Mapping[str, Any]) -> Object:
        """For a module that a user's own task calls. The task's options win."""
        own = {option: value for option, value in given.items() if value is not None}
        named = {OPTION_OF_ALIAS.get(option, option): value for option, value in own.items()}
        variables = self._bound(CONNECTION) if named.keys() & NAMING_OPTIONS else self.connection()
        found = option_sources.inherited(named, variables, CONNECTION.__getitem__)
        found |= {option: variables[option] for option in ("request_timeout", "concurrency") if option in variables}
        shared = self._shared(module)
        if module == "pause" or (module in _NEED_A_SELECTION and own.keys().isdisjoint(_SELECTION)):
            shared.pop("node_pools", None)
        if module == "pause":
            shared.pop("node_classes", None)
        if module == "disruption_taint" and "node_pools" in shared:
            pools = shared.pop("node_pools")
            shared |= {} if "node_pools" in own else {"within_pools": pools}
        return {option: value for option, value in (found | shared).items() if option not in named} | own

    def for_role(self, module: str) -> Object | None:
        """Less the connection. None for a step that is off."""
        own, shared = self._bound(BINDINGS[module]), self._shared(module)
        if not self._is_on(module, own):
            return None
        if "owner" in BINDINGS[module]:
            own.setdefault("owner", _SCHEDULES_OWNER)
        if module == "disruption_taint":
            # Here the pools of the pass bound the releases too. With no selection, all is released.
            shared["within_pools"] = shared.pop("node_pools", None)
            own = {"exclusive": True, **({} if own.keys() & _SELECTION else {"names": []}), **own}
        elif "node_pools" in own and "node_pools" in shared:
            own["node_pools"] = sorted(
                (parsing.names(own["node_pools"]) or set()) & (parsing.names(shared["node_pools"]) or set())
            )
        options = shared | own | self._of_other_roles(module)
        return {option: value for option, value in options.items() if value is not None}

    def in_our_words(self, module: str, message: str) -> str:
        """A step complains of its option, and the user has set a variable."""
        names = CONNECTION | SHARED | {"within_pools": SHARED["node_pools"]}
        names |= {
            option: name
            for option, name in BINDINGS.get(module, {}).items()
            if option not in SHARED or self.variables.raw.get(name) is not None
        }
        return re.sub(r"(?<=^Invalid )\w+|^\w+(?=: )", lambda found: names.get(found[0], found[0]), message)

    def _bound(self, bindings: Mapping[str, str]) -> Object:
        values = {option: self.variables[name] for option, name in bindings.items()}
        return {option: value for option, value in values.items() if value is not None}

    def _shared(self, module: str) -> Object:
        options = schema.options_of(module)
        return self._bound({option: name for option, name in SHARED.items() if option in options})

    def _is_on(self, module: str, own: Object) -> bool:
        variables = self.variables
        has_ec2 = variables["capacity_ec2_cluster_name"] is not None
        if module in ("ec2_capacity_info", "capacity_type"):
            if has_ec2 and variables["capacity_instances"] is not None:
                raise InvalidOption("capacity_instances", "set it or capacity_ec2_cluster_name, and not both.")
            return has_ec2 or (module == "capacity_type" and "instances" in own)
        if module == "repair":
            return bool(own.keys() & {"conditions", "missing_node_ttl"})
        if module == "scaling":
            if own.get("enabled") and "node_pools" not in own:
                raise InvalidOption(
                    "machines_scaling", "it keeps whole pools at their size. Name them in machines_node_pools."
                )
            return "node_pools" in own
        if module in ("launch", "termination"):
            has_file = module == "termination" or variables["machines_launch_tasks"] is not None
            return has_file and bool(own.keys() & _SELECTION)
        return True

    def _of_other_roles(self, module: str) -> Object:
        """What a step must know of the rest of the pass."""
        variables = self.variables
        if module == "liveness" and (launch := self.for_role("launch")):
            return {"machines": {option: launch[option] for option in _SELECTION if option in launch}}
        if module == "scaling":
            return {"enabled": bool(variables["machines_scaling"])}
        if module in ("retirement", "roll") and variables["machines_scaling"]:
            return {"scaled_pools": (self.for_role("scaling") or {}).get("node_pools")}
        if module == "node_info":
            return {"repair": self.for_role("repair")}
        if module == "doctor":
            jobs = {
                permissions.PASS: not variables.raw.get("ansible_check_mode"),
                permissions.TERMINATION: self.for_role("termination") is not None,
                permissions.SCALING: variables["machines_scaling"],
                permissions.MAINTENANCE: variables["maintenance_tasks"] is not None,
            }
            return {"jobs": [job for job, is_on in jobs.items() if is_on and jobs[permissions.PASS]]}
        return {}
