# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

from typing import Any

from ..module_utils._common.errors import Failure, InvalidOption
from ..module_utils._common.grouping import grouped
from ..module_utils._common.prose import some
from ..module_utils._kubernetes.objects import Object
from ..plugin_utils._pass import mistakes, task_files
from ..plugin_utils._pass.action import PassAction, say
from ..plugin_utils._pass.current import Pass
from ..plugin_utils._pass.record import Shelf
from ..plugin_utils._pass.rounds import Rounds, State
from ..plugin_utils._pass.runner import import_libraries
from ..plugin_utils._pass.settings import Settings
from ..plugin_utils._pass.variables import Variables

# Ansible loads this plugin in its main process, before it forks the worker of any later task.
import_libraries()

_TASKS = "maintenance_tasks"
_LOCKSTEP = ("linear", "debug", "mitogen_linear")


class ActionModule(PassAction):
    _VALID_ARGS = frozenset(["stage", "hosts"])
    _requires_connection = False
    always_here = True

    def act(self, current: Pass) -> Object:
        raw, stage = current.variables.raw, self._task.args["stage"]
        shelf, batch = Shelf.of_run().under("maintenance"), list(map(str, raw["ansible_play_batch"]))
        state: State | None = shelf.get("state")
        # The last batch of a play removes the state. One that is left has been cut short, or is of a play that goes on.
        if stage == "begin" and (
            state is None or not all(host in state.nodes and state.is_open(host) for host in batch) or state.halt
        ):
            state = self._first_look(current)
        if state is None:
            raise Failure("Only the role maintenance can use this action.")
        rounds = Rounds(current, state)
        result: Object = {}
        if stage in ("succeeded", "failed"):
            rounds.note(current.host, "" if stage == "succeeded" else task_files.why_it_failed(raw))
            return {"changed": False}
        if stage == "plan" and current.check_mode:
            rounds.preview(batch)
            result = {"rounds": []}
        elif stage == "plan":
            result = {"rounds": rounds.plan(batch)}
        elif stage == "take":
            drained = rounds.take(list(map(str, self._task.args["hosts"])))
            result = {"files": {host: state.files[host] for host in drained}}
        elif stage == "return":
            rounds.give_back()
        shelf.put("state", state)
        is_last = set(raw["ansible_play_hosts"][-1:]) <= set(batch)
        if stage == "end" and (is_last or state.halt):
            shelf.clear()
            return {"changed": False} if current.check_mode else _ending(rounds, state, batch)
        return {"changed": rounds.changed, **result}

    def _first_look(self, current: Pass) -> State:
        """Every host of the play is checked, whatever its batch, before the first write."""
        play = self._task.get_play()
        if str(current.variables.worked_out("strategy", play.strategy)).rpartition(".")[2] not in _LOCKSTEP:
            raise Failure(
                "The role maintenance takes the hosts in rounds, and so needs the "
                "strategy linear, which is the default."
            )
        current.check([], mistakes.OF_A_MAINTENANCE)
        connection = current.settings.connection()
        nodes: dict[str, str] = {}
        files: dict[str, str] = {}
        for host in map(str, current.variables.raw["ansible_play_hosts"]):
            variables = self._variables_of(play, host)
            if slips := mistakes.of_names(variables, mistakes.OF_A_MAINTENANCE):
                raise Failure(f"On {host}: {' '.join(slips)}")
            if Settings(variables).connection() != connection:
                raise Failure(
                    f"{host} and {current.host} have different karpenter_* connection "
                    "variables. Use one play for each cluster."
                )
            from_inventory = variables.raw.get("node") if "node_claim" in variables.raw else None
            nodes[host] = str(variables["maintenance_node"] or from_inventory or host).lower()
            path = task_files.path_of(variables, _TASKS)
            if path is None:
                raise InvalidOption(_TASKS, "give the file of tasks that is to run on each host once it is drained.")
            if path not in files.values():
                task_files.check(variables, _TASKS, self._loader)
            files[host] = path
        for node, hosts in grouped(nodes, nodes.__getitem__).items():
            if len(hosts) > 1:
                raise InvalidOption("maintenance_node", f"the hosts {some(hosts)} all name the Node {node}.")
        state = State(nodes, files)
        Rounds(current, state).survey(list(nodes), is_first=True)
        return state

    def _variables_of(self, play: Any, host: str) -> Variables:
        manager = self._task.get_variable_manager()
        raw = manager.get_vars(play=play, host=manager._inventory.get_host(host), task=self._task)
        return Variables(self._templar.copy_with_new_env(available_variables=raw), raw)


def _ending(rounds: Rounds, state: State, batch: list[str]) -> Object:
    lines, has_failed = rounds.summary(), bool(state.failed or state.halt)
    for line in lines:
        say(line)
    unreached = list(filter(state.is_open, state.nodes))
    result = {"done": state.done, "failed_hosts": list(state.failed), "not_reached": unreached}
    # With serial, a host that failed can be in an earlier batch. One of this batch must then fail the run for it.
    blamed = ([host for host in batch if host not in state.done] or batch[:1]) if has_failed else []
    return {"changed": False, "blamed": blamed, "msg": " ".join(lines), **result}
