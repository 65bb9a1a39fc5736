# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

from ansible.vars.reserved import get_reserved_names

from ..module_utils._kubernetes.objects import Object
from ..plugin_utils._pass import task_files
from ..plugin_utils._pass.action import PassAction
from ..plugin_utils._pass.current import Pass
from ..plugin_utils._pass.jobs import Jobs

_ON_THE_CONTROLLER = ("ansible_connection", "ansible_python_interpreter", "ansible_pipelining")
# Ansible gives every host these for itself.
_MAGIC = ("groups", "group_names", "hostvars", "omit", "play_hosts", "playbook_dir", "vars")


class ActionModule(PassAction):
    _VALID_ARGS = frozenset(["stage", "job"])

    def act(self, current: Pass) -> Object:
        stage, job, jobs = self._task.args["stage"], self._task.args.get("job"), Jobs(current)
        raw = current.variables.raw
        if stage == "queue":
            # Ansible would leave a new host out under --limit.
            return {"changed": False} if raw.get("ansible_limit") else self._add_host(_host_for(current, job))
        if stage == "close":
            jobs.close()
            return {"changed": False}
        step, uid = str(job["step"]), str(job["uid"])
        if stage == "begin":
            return {"changed": False, **jobs.begin(step, uid)}
        if stage == "succeed":
            return {"changed": False, "again": jobs.succeed(step, uid, current.variables.value("machine_provider_id"))}
        return {"changed": False, "again": jobs.fail(step, uid, task_files.why_it_failed(raw))}

    def _add_host(self, arguments: Object) -> Object:
        """As a task of its own, add_host would run for only one cluster, and the free strategy refuses it."""
        task = self._task.copy()
        task.args = arguments
        action = self._shared_loader_obj.action_loader.get(
            "ansible.builtin.add_host",
            task=task,
            connection=self._connection,
            play_context=self._play_context,
            loader=self._loader,
            templar=self._templar,
            shared_loader_obj=self._shared_loader_obj,
        )
        return dict(action.run(task_vars={}))


def _host_for(current: Pass, job: Object) -> Object:
    """A host of its own, with the cluster's variables."""
    raw = current.variables.raw
    reserved = {*get_reserved_names(), *_MAGIC}
    inherited = {
        name: value
        for name, value in raw["hostvars"].raw_get(current.host).items()
        if name not in reserved
        and not name.startswith("inventory_")
        and not _is_ansibles(name)
        and not _is_our_result(name)
    }
    own = {name: current.variables.value(name) for name in _ON_THE_CONTROLLER}
    own |= {
        "_karpenter_cluster": current.host,
        "_karpenter_group_names": list(raw["group_names"]),
        "_karpenter_jobs": [job],
    }
    name = f"{job['step']}_{job['name']}" + (f"_of_{current.host}" if current.variables["karpenter_clusters"] else "")
    return inherited | own | {"name": name, "groupname": ["_karpenter_machines"]}


def _is_ansibles(name: str) -> bool:
    return name.startswith("ansible_") and not name.startswith(("ansible_become", "ansible_ssh", "ansible_user"))


def _is_our_result(name: str) -> bool:
    return name.endswith("_result") and name.startswith(
        ("lifecycle_", "machines_", "capacity_", "disruption_", "repair_", "retirement_")
    )
