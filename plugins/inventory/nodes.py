# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
name: nodes
short_description: Karpenter's nodes as inventory hosts
description:
  - Makes a host of each entry that M(nodeops.karpenter.node_info) returns, named by its C(name), with the other
    fields as host variables. C(ansible_host) is the Node's internal IP address, if it has one.
  - Hosts are in the groups C(nodepool_<name>) and C(capacity_type_<type>), with C(_) for any character that a group
    name cannot hold. If O(fields) has C(verdict), they are also in C(verdict_<reason>), such as C(verdict_Blocked).
  - A claim that has no Node is a host too, but has no address. It is in the group C(without_node), and every other
    host is in C(with_node). Aim a play at C(with_node), or at a pattern such as C(nodepool_web:&with_node).
  - The C(karpenter_*) variables that are given with C(-e) apply, and the file's own options win over them.
  - The file's name must end in C(.karpenter.yml) or C(.karpenter.yaml).
version_added: 1.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
options:
  plugin:
    description: Marks the file as one for this plugin.
    type: str
    required: true
    choices: [nodeops.karpenter.nodes]
extends_documentation_fragment:
  - nodeops.karpenter._cluster
  - nodeops.karpenter._cluster.selection
  - nodeops.karpenter._cluster.classes
  - nodeops.karpenter._cluster.control
  - nodeops.karpenter._cluster.ttl
  - nodeops.karpenter._cluster.fields
  - ansible.builtin.constructed
  - ansible.builtin.inventory_cache
"""

EXAMPLES = r"""
# fleet.karpenter.yml, for a play with "hosts: with_node:&verdict_HeldByBudget" or the like
plugin: nodeops.karpenter.nodes
fields: [labels, ready, disruptable, held_by_budget, verdict]
strict: true
groups:
  blocked: ready and not disruptable
keyed_groups:
  - key: labels['topology.kubernetes.io/zone'] | default('unknown')
    prefix: zone
compose:
  ansible_user: "'ec2-user'"
"""

import re
from contextlib import closing
from hashlib import sha256
from itertools import chain
from typing import Any

from ansible.errors import AnsibleParserError
from ansible.plugins.inventory import BaseInventoryPlugin, Cacheable, Constructable
from ansible.template import Templar
from ansible.utils.unsafe_proxy import wrap_var
from ansible.utils.vars import load_extra_vars

from ..module_utils._ansible import arguments
from ..module_utils._ansible.libraries import CLUSTER_LIBRARIES, require
from ..module_utils._cluster import connect
from ..module_utils._cluster.api import Api
from ..module_utils._cluster.client import Client
from ..module_utils._common.errors import Failure
from ..module_utils._common.prose import some
from ..module_utils._kubernetes.objects import Object
from ..module_utils._report.account import Account
from ..module_utils._steps.node_info.step import STEP
from ..module_utils._steps.run import Task
from ..plugin_utils._pass import mistakes
from ..plugin_utils._pass.settings import Settings
from ..plugin_utils._pass.variables import Variables

_OPTIONS = [option for option in STEP.arguments if option != "limit"]
_GROUPS = {"nodepool": "node_pool", "capacity_type": "capacity_type"}


class InventoryModule(BaseInventoryPlugin, Constructable, Cacheable):  # type: ignore[misc]
    NAME = "nodeops.karpenter.nodes"

    def verify_file(self, path: str) -> bool:
        return bool(super().verify_file(path)) and path.endswith((".karpenter.yml", ".karpenter.yaml"))

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path, cache)
        given = self._read_config_data(path)
        try:
            self._refuse_unknown_options(given)
            nodes = self._nodes(path, self._params(given), may_be_cached=cache)
        except Failure as failure:
            raise AnsibleParserError(str(failure)) from None
        # They exist even when empty, so that a pattern which names them never gets a warning.
        for group in ("with_node", "without_node"):
            self.inventory.add_group(group)
        for node in nodes:
            self._add(node)

    def _refuse_unknown_options(self, given: Object) -> None:
        """Ansible ignores them, so a misspelt node_pools would aim a play at every node."""
        known = {*self.option_definitions, *chain.from_iterable(connect.ALIASES.values())}
        if unknown := sorted(map(str, given.keys() - known)):
            raise Failure(f"There is no option called {some(unknown)}. See ansible-doc -t inventory {self.NAME}.")

    def _params(self, given: Object) -> Object:
        """Only the variables of -e exist while an inventory is read. The file's own options win over them."""
        for name in arguments.BOUNDS & given.keys():
            arguments.refuse_empty_text(name, given[name])
        extra = {name: value for name, value in load_extra_vars(self.loader).items() if name != "karpenter_clusters"}
        variables = Variables(Templar(self.loader, extra), extra)
        if slips := mistakes.find(variables, mistakes.OF_A_MODULE, is_our_play=False):
            raise Failure(" ".join(slips))
        values = {option: self.get_option(option) for option in (*connect.OPTIONS, *_OPTIONS)}
        own = {
            option: values[option] for name in given if (option := arguments.OPTION_OF_ALIAS.get(name, name)) in values
        }
        return values | Settings(variables).around(STEP.name, own)

    def _nodes(self, path: str, params: Object, *, may_be_cached: bool) -> list[Object]:
        require(CLUSTER_LIBRARIES)
        if params["fields"] is not None:
            params["fields"] = [*params["fields"], "node", "addresses", *_GROUPS.values()]
        task = Task(STEP, params)
        with closing(Api(params)) as api:
            if not self.get_option("cache"):
                return self._fetch(api, task)
            # Ansible's key is only the file's path, which outlives an edit or a change of context.
            question = repr([api.server, api.context, *(params[option] for option in _OPTIONS)])
            key = f"{self.get_cache_key(path)}_{sha256(question.encode()).hexdigest()[:12]}"
            nodes: list[Object] | None = self._cache.get(key) if may_be_cached else None
            if nodes is None:
                nodes = self._cache[key] = self._fetch(api, task)
            return nodes

    def _fetch(self, api: Api, task: Task) -> list[Object]:
        outcome = task.run(Client(api), check_mode=False)
        if outcome.failure:
            raise outcome.failure
        for warning in Account.of(outcome, check_mode=False).warnings:
            self.display.warning(warning)
        nodes: list[Object] = outcome.last_plan.returned["nodes"]
        return nodes

    def _add(self, node: Object) -> None:
        host = self.inventory.add_host(node["name"])
        # Before ansible-core 2.19, an annotation that looks like a template would be run as one.
        variables = wrap_var(node)
        for name, value in variables.items():
            # Ansible reserves "name", and has it as inventory_hostname.
            if name != "name":
                self.inventory.set_variable(host, name, value)
        internal = [entry["address"] for entry in variables["addresses"] if entry["type"] == "InternalIP"]
        if internal:
            self.inventory.set_variable(host, "ansible_host", internal[0])
        for prefix, field in _GROUPS.items():
            if node[field]:
                self.inventory.add_child(self.inventory.add_group(re.sub(r"\W", "_", f"{prefix}_{node[field]}")), host)
        self.inventory.add_child("with_node" if node["node"] else "without_node", host)
        if "verdict" in node:
            self.inventory.add_child(self.inventory.add_group(f"verdict_{node['verdict']['reason']}"), host)

        strict = self.get_option("strict")
        self._set_composite_vars(self.get_option("compose"), variables, host, strict=strict)
        self._add_host_to_composed_groups(self.get_option("groups"), variables, host, strict=strict)
        self._add_host_to_keyed_groups(self.get_option("keyed_groups"), variables, host, strict=strict)
