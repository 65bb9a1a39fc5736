"""One play's maintenance: which hosts go together, and what became of each."""

from __future__ import annotations

import uuid
from dataclasses import dataclass, field
from typing import Any

from ...module_utils._ansible.execution import Circumstances, Execution
from ...module_utils._common.errors import Failure
from ...module_utils._common.prose import counted, some
from ...module_utils._engine.plan import Plan
from ...module_utils._engine.step import Step
from ...module_utils._kubernetes.objects import Object
from ...module_utils._steps.maintenance import states
from ...module_utils._steps.maintenance.options import DRAINED, RETURNED
from ...module_utils._steps.maintenance.places import GENERAL_REASONS
from ...module_utils._steps.maintenance.step import STEP, SURVEY
from .action import say
from .current import Pass
from .record import Shelf

_NOT_FINISHED = "Its tasks did not run to their end, as happens when the host cannot be reached"


@dataclass
class State:
    # Each host of the play, with its Node and its task file.
    nodes: dict[str, str]
    files: dict[str, str]
    owner: str = field(default_factory=lambda: f"run {uuid.uuid4().hex[:8]}")
    # The hosts whose Nodes this run has out, and has yet to return.
    out: list[str] = field(default_factory=list)
    done: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    # Those that are waited for even if something of their own holds them.
    awaited: list[str] = field(default_factory=list)
    tried: list[str] = field(default_factory=list)
    # Why no further host starts.
    halt: str = ""

    def is_open(self, host: str) -> bool:
        return host not in self.done and host not in self.failed


class Rounds:
    def __init__(self, current: Pass, state: State) -> None:
        self._pass = current
        self._state = state
        self._outcomes = Shelf.of_run().under("maintenance", state.owner)
        self._said: dict[str, str] = {}
        self.changed = False

    def survey(self, hosts: list[str], *, is_first: bool = False) -> Object:
        result = self._run(SURVEY, hosts, DRAINED, may_have_gone=not is_first).result
        if result.get("failed"):
            raise Failure(
                result["msg"].replace("Invalid names:", "A host of the play has no Node (see maintenance_node):")
            )
        place = {self._state.nodes[host]: number for number, host in enumerate(hosts)}
        result["rounds"].sort(key=lambda nodes: min(place.get(node, 0) for node in nodes))
        return result

    def plan(self, batch: list[str]) -> list[list[str]]:
        """The hosts that are to go together, as things stand. Those that cannot go now are left for a later plan."""
        state = self._state
        self.give_back()
        hosts = [host for host in batch if state.is_open(host)]
        if state.halt or not hosts:
            return []
        survey, host_of = self.survey(hosts), {state.nodes[host]: host for host in hosts}
        abandoned = self._abandoned(survey)
        if first := [host_of[place["node"]] for place in abandoned if place["node"] in host_of]:
            state.awaited = first
            return [first]
        if abandoned:
            state.halt = self._why_not_yet(abandoned)
            return []
        rounds = [[host_of[node] for node in nodes if host_of[node] not in state.tried] for nodes in survey["rounds"]]
        state.awaited = [] if any(rounds) else hosts
        return list(filter(None, rounds)) or [hosts]

    def preview(self, batch: list[str]) -> None:
        survey = self.survey(batch)
        abandoned = self._abandoned(survey)
        first = [place["node"] for place in abandoned if place["node"] in survey["holds"]]
        if len(first) < len(abandoned):
            say(f"{self._why_not_yet(abandoned)}.")
        later = [[node for node in nodes if node not in first] for nodes in survey["rounds"]]
        for number, nodes in enumerate(filter(None, [first, *later]), start=1):
            say(f"Round {number} would take {', '.join(nodes)}.")
        for node, holds in survey["holds"].items():
            for hold in holds:
                if node not in first and not (first and hold["reason"] == "MaxInFlight"):
                    say(f"{node} would wait ({hold['reason']}): {hold['message']}.")

    def take(self, hosts: list[str]) -> list[str]:
        """Returns those whose Nodes are drained."""
        state = self._state
        self.give_back()
        if state.halt:
            return []
        execution = self._run(STEP, hosts, DRAINED, is_round=True, is_patient=hosts[0] in state.awaited)
        if "nodes" not in execution.result or execution.account.failure or _has_failed_writes(execution):
            state.halt = execution.result["msg"]
            self._give_up(hosts)
            return []
        drained = []
        for host, node in self._by_host(hosts, execution).items():
            if node["state"] == DRAINED:
                drained.append(host)
            elif node["state"] == states.WAITING:
                state.tried.append(host)
            elif node["reason"] in GENERAL_REASONS:
                state.halt = node["message"]
            else:
                state.failed[host] = node["message"]
                state.out += [host] if node["state"] == states.GIVEN_BACK else []
                state.halt = state.halt or (
                    "" if node["reason"] != "NotDrained" or node["state"] == states.GIVEN_BACK else node["message"]
                )
        state.out += drained
        if drained:
            state.tried = []
        return drained

    def note(self, host: str, failure: str) -> None:
        self._outcomes.put(host, failure)

    def give_back(self) -> None:
        """Return what is out. A host that has said nothing of its tasks could not be reached."""
        state = self._state
        hosts, state.out = state.out, []
        if not hosts:
            return
        outcomes = {host: "" if host in state.failed else self._outcomes.get(host, _NOT_FINISHED) for host in hosts}
        failures = {state.nodes[host]: failure for host, failure in outcomes.items() if failure}
        execution = self._run(STEP, hosts, RETURNED, failures=failures)
        nodes, kept = self._by_host(hosts, execution), []
        for host in hosts:
            if host in nodes and nodes[host]["state"] == RETURNED:
                state.done += [] if host in state.failed else [host]
                continue
            state.failed[host] = nodes[host]["message"] if host in nodes else execution.result["msg"]
            kept.append(host)
        if kept and not state.halt:
            state.halt = f"Mend what has failed, and run again with --limit {','.join(kept)}"
        say(f"{len(state.done)} of {counted(len(state.nodes), 'host')} done.")

    def summary(self) -> list[str]:
        state = self._state
        lines = [f"Done: {some(state.done, 50) or 'none'}."]
        lines += (f"Failed: {host}: {why.rstrip('.')}." for host, why in state.failed.items())
        if unreached := list(filter(state.is_open, state.nodes)):
            lines.append(f"Not reached: {some(unreached, 50)}.")
        return lines + ([f"No further host starts. {state.halt.rstrip('.')}."] if state.halt else [])

    @property
    def _force(self) -> bool:
        return bool(self._pass.variables["maintenance_force"])

    def _give_up(self, hosts: list[str]) -> None:
        """The server has refused something. Whatever has a place says so, so that the next run may take it over."""
        self._run(
            STEP, hosts, RETURNED, failures={self._state.nodes[host]: self._state.halt for host in hosts}, force=False
        )

    def _abandoned(self, survey: Object) -> list[Object]:
        """The places of other runs that this one may take over."""
        others = (place for place in survey["places"] if place["owner"] != self._state.owner)
        return [place for place in others if place["failure"] or self._force]

    def _why_not_yet(self, places: list[Object]) -> str:
        host_of = {node: host for host, node in self._state.nodes.items()}
        hosts = ",".join(host_of.get(place["node"]) or place["node"] for place in places)
        cause = f" ({places[0]['failure']})" if places[0]["failure"] else ""
        nodes = some([place["node"] for place in places])
        return f"An earlier run has left {nodes} out{cause}, which goes first. Run again with --limit {hosts}"

    def _by_host(self, hosts: list[str], execution: Execution) -> dict[str, Object]:
        if "nodes" not in execution.result or execution.account.failure:
            return {}
        listed = {node["name"]: node for node in execution.result["nodes"]}
        gone = {"state": states.FAILED, "reason": "NodeNotFound", "message": "Its Node has gone"}
        return {host: listed.get(self._state.nodes[host], gone) for host in hosts}

    def _run(self, step: Step[Any], hosts: list[str], wanted: str, **private: Any) -> Execution:
        current, state = self._pass, self._state
        options = {
            "reason": str(current.variables.raw.get("ansible_play_name", "")),
            **(current.options("maintenance") or {}),
            "names": [state.nodes[host] for host in hosts],
            "state": wanted,
            "owner": state.owner,
        }
        execution = current.runner.run(
            step, options, Circumstances(observer=self._tell), **{"is_round": True, "may_have_gone": True, **private}
        )
        self.changed = self.changed or execution.account.has_written
        if execution.outcome:
            self._tell(execution.outcome.last_plan)
        if execution.result.get("failed"):
            execution.result["msg"] = current.settings.in_our_words("maintenance", execution.result["msg"])
        return execution

    def _tell(self, plan: Plan) -> None:
        for node in plan.returned.get("nodes", ()):
            line = f"{node['name']}: {node['message'] or node['state']}"
            if self._said.get(node["name"]) != line:
                self._said[node["name"]] = line
                say(line)


def _has_failed_writes(execution: Execution) -> bool:
    return any(error.reason in ("Forbidden", "WriteFailed") for error in execution.account.errors.values())
