"""The pass that a task belongs to: one run, on one cluster."""

from __future__ import annotations

import time
import uuid
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from ...module_utils._ansible import arguments
from ...module_utils._ansible.execution import Circumstances, Execution
from ...module_utils._common import parsing
from ...module_utils._common.clock import EARLIEST, parse_time
from ...module_utils._common.errors import Failure, InvalidOption
from ...module_utils._common.prose import some
from ...module_utils._engine.journal import Journal
from ...module_utils._engine.step import Step
from ...module_utils._kubernetes.objects import Object
from ...module_utils._report import result, saved_plan
from ...module_utils._report.account import Account
from ...module_utils._report.files import own_path
from ...module_utils._steps.catalog import STEPS
from ...module_utils._steps.run import Memory
from . import inventories, mistakes, schema, task_files
from .record import Readings, Shelf
from .runner import Runner, validated
from .settings import Settings
from .variables import Variables, as_list

_COLLECTION = Path(__file__).resolve().parents[3]
_PLAN_MAX_AGE = timedelta(days=7)
TASK_FILES = {"launch": "machines_launch_tasks", "termination": "machines_terminate_tasks"}


class Beginning(NamedTuple):
    run: str
    time: float
    warnings: list[str]


class Pass:
    def __init__(self, action: Any, task_vars: Object, *, always_here: bool = False) -> None:
        self.variables = Variables(action._templar, task_vars)
        self.settings = Settings(self.variables)
        self.runner = Runner(action, task_vars, always_here=always_here)
        # The host of a machine's task file stands in for the cluster's.
        self.host = str(task_vars.get("_karpenter_cluster") or task_vars["inventory_hostname"])
        self.shelf = Shelf.of_run().under(self.host)
        self.check_mode = bool(action._task.check_mode)
        self._loader = action._loader
        self._task = action._task
        self._file = Path((action._task.get_path() or "/").rpartition(":")[0]).resolve()

    @property
    def is_our_task(self) -> bool:
        """Whether a role or a playbook of ours holds the task, and not a file of the user's."""
        return any(self._file.is_relative_to(_COLLECTION / folder) for folder in ("roles", "playbooks"))

    @property
    def is_in_playbook(self) -> bool:
        return "_karpenter_playbook" in self.variables.raw

    @property
    def has_an_end(self) -> bool:
        """Whether a later task will fail the play for this one. Only a role of one step is all in its main.yml."""
        is_ended = self.is_in_playbook or self._file.name != "main.yml"
        return is_ended and "always" not in self.variables.raw.get("ansible_skip_tags", ())

    @property
    def cluster_name(self) -> str:
        if self.variables["karpenter_clusters"] is not None:
            return str(self.variables["report_cluster"] or self.host)
        return str(self.variables["report_cluster"] or self.variables["karpenter_context"] or "default")

    @property
    def beginning(self) -> Beginning:
        found: Beginning | None = self.shelf.get("beginning")
        if found is None:
            found = Beginning(uuid.uuid4().hex[:12], time.time(), [])
            self.shelf.put("beginning", found)
        return found

    def slips(self, prefixes: tuple[str, ...], *, is_our_play: bool) -> list[str]:
        found = mistakes.find(self.variables, prefixes, is_our_play=is_our_play)
        return [*inventories.unparsed(self.variables, self._task), *found]

    def check(
        self, modules: list[str], prefixes: tuple[str, ...] = mistakes.OF_A_PASS, *, only_warns: bool = False
    ) -> list[str]:
        """Refuse what these modules would, before the first of them has written. Returns the warnings."""
        slips = self.slips(prefixes, is_our_play=self.is_in_playbook)
        problems = [] if only_warns else slips
        self.settings.connection()
        for module in modules:
            try:
                self._check_options(module)
            except Failure as failure:
                problems = [*problems, self.settings.in_our_words(module, str(failure))]
        if problems:
            raise Failure(" ".join(dict.fromkeys(problems)))
        return slips

    def begin(self, modules: list[str], *, only_warns: bool = False) -> list[str]:
        self.shelf.clear()
        warnings = self.check(modules, only_warns=only_warns)
        if only_warns:
            warnings += [str(lack)] if (lack := self.lack_of_servers()) else []
        elif self.approved_uids() and self.shelf.get("plan has rules") and not self._has_rules:
            warnings.append(
                "The plan has nodes that rules find due, and this run has no retirement_rules to take them."
            )
        self.shelf.put("beginning", self.beginning._replace(warnings=warnings))
        self.shelf.put("checked", True)
        return warnings

    @property
    def _has_rules(self) -> bool:
        return bool(self.variables["retirement_rules"] or self.variables["roll_node_pools"])

    def ensure_checked(self, module: str) -> None:
        """Every step of a role comes through here, so no choice of tags gets past the check."""
        if not (self.is_in_playbook and self.shelf.get("checked")):
            role = schema.ROLE_OF[module]
            self.check([other for other, of in schema.ROLE_OF.items() if self.is_in_playbook or of == role])
        self.approved_uids()

    def options(self, module: str) -> Object | None:
        """All that a role gives this module. None if its step is off."""
        options = self.settings.for_role(module)
        if options is None or module == "ec2_capacity_info":
            return options
        takes = schema.options_of(module)
        if "approved_uids" in takes and (uids := self.approved_uids()) is not None:
            options["approved_uids"] = uids
        if "list_due" in takes and self.check_mode and (module == "roll" or self.variables["report_plan_path"]):
            options["list_due"] = True
        if "hosts" in takes and (servers := self.servers()) is not None:
            options["hosts"] = servers
        if "run" in takes:
            options["run"] = self.beginning.run
        return options | self.settings.connection()

    def run(self, step: Step[Any], options: Object, *, afresh: bool = False, **circumstances: Any) -> Execution:
        """With what the pass has read, which a step that has nothing to do need not read again."""
        shelf = self._of_connection(options)
        journals = self.shelf.under("journals", [options.get(option) for option in schema.CONNECTION])
        memory = Memory(journal=journals.get("journal", Journal()))
        if self.is_our_task and self.has_an_end and not afresh:
            memory.readings = Readings(shelf.under("readings", self.check_mode), expires=not self.check_mode)
        elif not self.check_mode:
            shelf.under("readings", False).clear()
        contact = shelf.get("contact") if self.is_our_task and self.has_an_end else None
        execution = self.runner.run(step, options, Circumstances(memory, contact, **circumstances))
        if execution.contact and contact is None:
            shelf.put("contact", execution.contact)
        if self.check_mode and execution.account.has_written:
            journals.put("journal", memory.journal)
        if warnings := execution.result.get("warnings"):
            execution.result["warnings"] = [self.settings.in_our_words(step.name, str(text)) for text in warnings]
        if execution.result.get("failed"):
            execution.result["msg"] = self.settings.in_our_words(step.name, execution.result["msg"])
            execution.account.failure = self.settings.in_our_words(step.name, execution.account.failure)
        return execution

    def note(self, module: str, execution: Execution) -> None:
        """The first call of a step, which replaces what an earlier use of its role left."""
        self.shelf.under("calls", module).clear()
        self.shelf.put(
            ("result", module),
            {key: value for key, value in execution.result.items() if key not in ("invocation", "diff")},
        )
        self.shelf.put(("account", module), execution.account)
        if execution.outcome and self.check_mode and self.variables["report_plan_path"]:
            self.shelf.put(("changes", module), list(saved_plan.changes_of(module, execution.outcome)))
        self.note_failure(module, has_failed=bool(execution.result.get("failed")))

    def note_call(self, module: str, account: Account, *, is_whole: bool = False) -> None:
        """A later call, as for one machine."""
        self.shelf.under("calls", module).put(uuid.uuid4().hex, (account, is_whole))
        self.note_failure(module, has_failed=bool(account.failure or account.errors))

    def note_failure(self, module: str, *, has_failed: bool) -> None:
        """A step that fails stops no later one. The task that ends the pass fails the play for it."""
        if has_failed and self.has_an_end:
            self.shelf.under("failures").put(module, module)
            self._task.ignore_errors = True

    def results(self) -> dict[str, Object]:
        found = {module: self.shelf.get(("result", module)) for module in schema.ROLE_OF}
        for module, first in found.items():
            if calls := self.shelf.under("calls", module).values():
                account = self.shelf.get(("account", module), Account())
                for later, is_whole in calls:
                    account.add(later, is_whole=is_whole)
                found[module] = (first or {}) | result.of_writing(account)
        return {module: one for module, one in found.items() if one}

    def end(self) -> list[str]:
        """Returns the steps that have failed. A role that is used again starts with a fresh read."""
        failed = set(self.shelf.under("failures").values())
        for part in ("failures", "connections read"):
            self.shelf.under(part).clear()
        self.shelf.remove("servers")
        return [module for module in (*schema.ROLE_OF, "report") if module in failed]

    def approved_uids(self, connection: Object | None = None) -> list[str] | None:
        """None if no plan bounds the run. A plan that does not fit it is refused."""
        given = self.variables["karpenter_approved_plan"]
        if given is None:
            return None
        path = own_path(given, self.cluster_name) if self.variables["karpenter_clusters"] else Path(given)
        max_age = parsing.optional_duration("karpenter_plan_max_age", self.variables["karpenter_plan_max_age"])
        connection = self.settings.connection() if connection is None else connection
        uids: list[str] | None = self._of_connection(connection).get(("approved", path))
        if uids is not None:
            return uids
        try:
            plan = saved_plan.Approved.parse(path.read_bytes())
            look = self.run(STEPS["node_info"], {**connection, "fields": [], "limit": 0}).result
            if look.get("failed"):
                raise Failure(look["msg"])
            plan.check(look["server"], parse_time(look["time"]) or EARLIEST, max_age or _PLAN_MAX_AGE)
        except OSError as error:
            raise InvalidOption("karpenter_approved_plan", f"{path} cannot be read: {error.strerror}.") from None
        except ValueError as error:
            raise InvalidOption(
                "karpenter_approved_plan", f"{path} is refused, since {error}. Make a new plan."
            ) from None
        if self.is_our_task and self.has_an_end:
            self._of_connection(connection).put(("approved", path), plan.uids)
            self.shelf.put("plan has rules", plan.has_rules)
        return plan.uids

    def servers(self) -> dict[str, list[str] | None] | None:
        """The hosts of machines_hosts, each with its pools. A group that does not exist has none."""
        group = self.variables["machines_hosts"]
        if group is None:
            return None
        servers: dict[str, list[str] | None] | None = self.shelf.get("servers")
        if servers is None:
            hostvars = self.variables.raw["hostvars"]
            hosts = self.variables.raw["groups"].get(group, ())
            servers = {
                str(host): _pools_of(self.variables, host, hostvars[host].get("machine_node_pools")) for host in hosts
            }
            self.shelf.put("servers", servers)
        return servers

    def lack_of_servers(self) -> InvalidOption | None:
        if self.servers() != {}:
            return None
        group, groups = self.variables["machines_hosts"], self.variables.raw["groups"]
        others = sorted(name for name in groups if name not in ("all", "ungrouped") and not name.startswith("_"))
        cure = f"The groups are {some(others, 10)}" if others else "Give the inventory with -i"
        problem = "is empty" if group in groups else f"does not exist. {cure}"
        return InvalidOption("machines_hosts", f"the inventory group {group} {problem}.")

    def _of_connection(self, options: Object) -> Shelf:
        """A play can use a role again with other variables. Only their hash names the folder."""
        return self.shelf.under("connections read").under([options.get(option) for option in schema.CONNECTION])

    def _check_options(self, module: str) -> None:
        options = self.settings.for_role(module)
        if options is None or module not in STEPS:
            return
        if module == "capacity_type":
            options.setdefault("instances", {})
        if module in TASK_FILES:
            self._check_task_file(TASK_FILES[module])
        try:
            STEPS[module].parse(validated(STEPS[module], options)[0])
        except ImportError:
            # The step runs in another interpreter, which will judge its options.
            return

    def _check_task_file(self, name: str) -> None:
        skipped = set(self.variables.raw.get("ansible_skip_tags", ()))
        if self.variables[name] is not None and not skipped.isdisjoint(("always", "tagged")):
            raise InvalidOption(name, "--skip-tags always would keep it from running. Leave that tag out.")
        own_step = next(step for step, variable in TASK_FILES.items() if variable == name)
        is_skipped_whole = not skipped.isdisjoint((own_step, "machines"))
        task_files.check(self.variables, name, self._loader, () if is_skipped_whole else skipped)


def _pools_of(variables: Variables, host: str, value: Any) -> list[str] | None:
    name = f"machine_node_pools of {host}"
    value = variables.worked_out(name, value)
    arguments.refuse_empty_text(name, value)
    return None if value is None else as_list(name, value)
