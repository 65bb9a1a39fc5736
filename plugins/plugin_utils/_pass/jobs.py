"""A job is one run of a task file, for one machine."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from ...module_utils._ansible.execution import Execution
from ...module_utils._common.errors import InvalidOption
from ...module_utils._engine.plan import Subject
from ...module_utils._karpenter import claims, launches, sources
from ...module_utils._kubernetes import objects
from ...module_utils._kubernetes.objects import Object
from ...module_utils._kubernetes.sources import NODES
from ...module_utils._report.account import Account, Entry
from ...module_utils._steps import hosts
from ...module_utils._steps.catalog import STEPS
from ...module_utils._steps.launch import parse_provider_id
from . import task_files
from .current import TASK_FILES, Pass

LAUNCH, TERMINATION = "launch", "termination"
_HANDED_OUT = {LAUNCH: "to_launch", TERMINATION: "to_terminate"}
# Beyond this, the fleet is listed again to learn which objects share a server.
_NEIGHBOURS_KNOWN_FOR_SECONDS = 60
_NOT_FINISHED = "Its task file did not run to its end. The log names the host that could not be reached"

Neighbours = dict[str, set[tuple[str, str]]]


class Job(NamedTuple):
    step: str
    machine: Object
    # Whether its launch has ended, and the machine is now to be terminated, since its claim went meanwhile.
    is_orphan: bool = False
    is_running: bool = False

    @property
    def name(self) -> str:
        return str(self.machine["node_claim"] or self.machine.get("node") or self.machine["host"])

    @property
    def subject(self) -> Subject:
        kind = "NodeClaim" if self.machine["node_claim"] else "Node" if self.machine.get("node") else "Host"
        return Subject(kind, self.name, self.machine["node_pool"] or "")


class Jobs:
    def __init__(self, current: Pass) -> None:
        self._pass = current
        self._shelf = current.shelf.under("jobs")

    def hand_out(self, step: str, execution: Execution) -> Object:
        """What to add to the step's result."""
        machines = execution.result.get(_HANDED_OUT[step], ()) if self._pass.variables[TASK_FILES[step]] else ()
        jobs = [Job(step, machine) for machine in machines]
        if self._pass.check_mode:
            return {"jobs": [], "would_attempt": [job.name for job in jobs]}
        for job in jobs:
            self._shelf.put((step, job.machine["uid"]), job)
        if jobs:
            self._note_neighbours(execution)
        return {"jobs": [{"step": step, "uid": job.machine["uid"], "name": job.name} for job in jobs]}

    def begin(self, step: str, uid: str) -> Object:
        """The file and its variable, if the machine still needs it."""
        job: Job = self._shelf.get((step, uid))
        if not job.is_orphan:
            machines = self._call(job).result.get(_HANDED_OUT[step], ())
            machine = next((machine for machine in machines if machine["uid"] == uid), None)
            if machine is None:
                self._shelf.remove((step, uid))
                return {}
            job = job._replace(machine=machine)
        self._shelf.put((step, uid), job._replace(is_running=True))
        path = task_files.path_of(self._pass.variables, TASK_FILES[TERMINATION if job.is_orphan else step])
        return {"file": path, "machine": job.machine}

    def succeed(self, step: str, uid: str, provider_id: object) -> bool:
        """Returns whether there is another file to run for the machine."""
        job: Job = self._shelf.get((step, uid))
        if job.is_orphan or step == TERMINATION:
            self._shelf.remove((step, uid))
            if not job.is_orphan:
                self._call(job, terminated=[uid])
            return False
        if provider_id in ("", None) and not job.machine["host"]:
            return self.fail(step, uid, "The launch file ended without setting the fact machine_provider_id")
        try:
            named = parse_provider_id(uid, provider_id or hosts.provider_id(job.machine["host"]))
        except InvalidOption:
            return self.fail(
                step, uid, "The fact machine_provider_id must be one word, such as metal://rack-1/server-7"
            )
        self._pass.shelf.under("launched", named.lower()).put(uid, ("NodeClaim", job.name))
        return self._record_launch(job, named, launched={uid: named})

    def fail(self, step: str, uid: str, message: str) -> bool:
        job: Job | None = self._shelf.get((step, uid))
        if job is None:
            return False
        if job.is_orphan:
            self._note_left_over(job, message)
        else:
            self._note_error(job, "LaunchFailed" if step == LAUNCH else "TerminationFailed", message)
        if step == LAUNCH and not job.is_orphan:
            return self._record_launch(job, "", launch_errors={uid: message})
        self._shelf.remove((step, uid))
        return False

    def close(self) -> None:
        """No rescue catches an unreachable host, so such a job is known by never having reported."""
        for job in self._shelf.values():
            uid = job.machine["uid"]
            if job.is_running and self.fail(job.step, uid, _NOT_FINISHED):
                self.fail(job.step, uid, _NOT_FINISHED)
        self._shelf.clear()
        options = self._pass.options(TERMINATION)
        if options and self._pass.shelf.get(("result", TERMINATION)):
            execution = self._pass.run(STEPS[TERMINATION], options | {"wait": "0", "run_has_ended": True}, afresh=True)
            self._pass.note_call(TERMINATION, execution.account, is_whole=True)

    def _record_launch(self, job: Job, provider_id: str, **report: Object) -> bool:
        uid = job.machine["uid"]
        orphans = self._call(job, provider_id, **report).result.get("to_terminate")
        self._shelf.remove((LAUNCH, uid))
        if not orphans:
            return False
        # No later pass can find this machine, so not even a pause holds it back. It has never served.
        known = {key: job.machine[key] for key in ("node_claim", "uid", "node_pool", "host")}
        machine = {
            **known,
            "node": None,
            "addresses": [],
            "provider_id": orphans[0]["provider_id"],
            "reason": hosts.CLAIM_GONE,
        }
        if self._pass.variables[TASK_FILES[TERMINATION]] is None:
            self._note_left_over(job, "machines_terminate_tasks is not set")
            return False
        self._shelf.put((LAUNCH, uid), Job(LAUNCH, machine, is_orphan=True))
        return True

    def _note_left_over(self, job: Job, cause: str) -> None:
        message = (
            "Its claim went while it was launched. Terminate the server that carries the "
            f"uid {job.machine['uid']} yourself: {cause}"
        )
        self._note_error(job, "MachineLeftOver", message)

    def _note_error(self, job: Job, reason: str, message: str) -> None:
        subject = job.subject if reason != "MachineLeftOver" else job.subject._replace(kind="Machine")
        self._pass.note_call(job.step, Account(errors={subject.key: Entry(subject, reason, message)}))

    def _call(self, job: Job, provider_id: str = "", **report: object) -> Execution:
        """By name, since the claim's labels may have changed while its file ran."""
        machine = job.machine
        names = [name for name in (machine["node_claim"], machine.get("node")) if name]
        own = {"uids": [machine["uid"]], "names": names, "node_pools": None, "label_selectors": None, **report}
        options = {**(self._pass.options(job.step) or {}), **own}
        options.pop("wait", None)
        focus = self._focus(job, provider_id or machine.get("provider_id") or "")
        execution = self._pass.run(STEPS[job.step], options, afresh=True, focus=focus)
        if focus is None:
            self._note_neighbours(execution)
        self._pass.note_call(job.step, execution.account)
        return execution

    def _focus(self, job: Job, provider_id: str) -> dict[str, list[str]] | None:
        """The machine, and whatever else has its server. Each is read afresh."""
        shelf = self._pass.shelf
        if shelf.age("neighbours") > _NEIGHBOURS_KNOWN_FOR_SECONDS or job.subject.kind == "Host":
            return None
        neighbours: Neighbours = shelf.get("neighbours")
        found = {("NodeClaim", job.machine["node_claim"]), ("Node", job.machine.get("node"))}
        found |= {*neighbours.get(provider_id.lower(), ()), *neighbours.get(job.machine["uid"], ())}
        found |= set(shelf.under("launched", provider_id.lower()).values())
        return {kind: [name for of, name in found if of == kind and name] for kind in ("NodeClaim", "Node")}

    def _note_neighbours(self, execution: Execution) -> None:
        snapshot = execution.outcome.last_snapshot if execution.outcome else None
        if (
            snapshot is None
            or not (snapshot.has(sources.NODE_CLAIMS) and snapshot.has(NODES))
            or execution.account.failure
        ):
            return
        neighbours: Neighbours = defaultdict(set)
        for node in snapshot.read(NODES):
            for key in (claims.node_provider_id(node).lower(), *claims.owner_uids(node)):
                neighbours[key].add(("Node", objects.name(node)))
        for claim in snapshot.read(sources.NODE_CLAIMS):
            neighbours[claims.provider_id(claim).lower()].add(("NodeClaim", objects.name(claim)))
        neighbours.pop("", None)
        for claim in snapshot.read(sources.NODE_CLAIMS):
            neighbours[objects.uid(claim)] |= neighbours.get(launches.contested_id(claim).lower(), set())
        self._pass.shelf.put("neighbours", {key: found for key, found in neighbours.items() if found})
