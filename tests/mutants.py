"""make mutants: breaks each safety rule in a copy of the project, and expects a test to fail."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .sandbox.binaries import BUILD, ROOT

UNIT = "tests/unit"
RACES = "tests/integration/test_races.py"
FAULTS = "tests/integration/test_faults.py"

# The rule, the file under module_utils, the text to replace, its replacement, and the tests that must notice.
MUTANTS = [
    ("Patches are locked", "_cluster/patches.py", ", **lock}", "}", f"{RACES} -k survives_and_ours"),
    (
        "Deletes have preconditions",
        "_cluster/write.py",
        '"preconditions": preconditions',
        '"preconditions": {}',
        f"{RACES} -k planned_before",
    ),
    ("A vanished object is no error", "_cluster/write.py", "(404, 409)", "(409,)", f"{RACES} -k vanishes"),
    (
        "A lost reply is recognized",
        "_cluster/write.py",
        "error.may_have_landed and",
        "False and",
        f"{FAULTS} -k reply_is_lost",
    ),
    (
        "An undone write is an error",
        "_cluster/write.py",
        "    if not _has_landed(operation, latest):\n        title",
        "    if False:\n        title",
        "tests/integration/test_admission.py -k undoes",
    ),
    (
        "The cluster is read again between batches of deletes",
        "_steps/deletions.py",
        "deletions[:BATCH]",
        "deletions",
        f"{RACES} -k earlier_batch",
    ),
    (
        "Lists are read to the end",
        "_cluster/read.py",
        "if not token:",
        "if True:",
        f"{FAULTS} -k part_of_a_list",
    ),
    (
        "An outage stops the batch",
        "_engine/batch.py",
        "if not self._cluster.answers():",
        "if False:",
        f"{FAULTS} -k stays_down",
    ),
    (
        "The pool is written before the claim",
        "_engine/batch.py",
        "self._pool_attempts[key].fate is not Fate.LOST_RACE and ",
        "",
        f"{RACES} -k alone_loses",
    ),
    (
        "The marking write comes last",
        "_engine/operations.py",
        "for patch in patches if",
        "for patch in patches[::-1] if",
        f"{UNIT}/test_registration.py",
    ),
    (
        "The clock is the server's",
        "_cluster/api.py",
        "parsedate_to_datetime(self._date)",
        "datetime.now().astimezone()",
        f"{FAULTS} -k clock",
    ),
    (
        "Check mode writes nothing",
        "_steps/run.py",
        "        if check_mode:",
        "        if False:",
        f"{UNIT}/test_preview.py",
    ),
    (
        "Writes stop with the run",
        "_ansible/lifeline.py",
        "while os.getppid() == parent:",
        "while True:",
        "tests/integration/test_execution.py -k worker-SIGKILL",
    ),
    (
        "A module ends with its reader",
        "_ansible/module.py",
        "    lifeline.end_with_reader()\n",
        "",
        "tests/integration/test_execution.py -k module-SIGKILL",
    ),
    (
        "Empty provider IDs never join",
        "_karpenter/fleet.py",
        "self._nodes_by_id.get(provider_id, []) if provider_id else []",
        "self._nodes_by_id.get(provider_id, [])",
        f"{UNIT}/test_registration.py",
    ),
    (
        "A message alone is no change",
        "_karpenter/status.py",
        "    if _holds(obj, condition):\n",
        "    if False:\n",
        f"{UNIT}/test_conditions.py",
    ),
    (
        "An empty selection selects nothing",
        "_steps/selection.py",
        "part is not None and not part for",
        "False for",
        f"{UNIT}/test_registration.py",
    ),
    (
        "Deleting claims are left alone",
        "_steps/selection.py",
        "if not objects.is_deleting(claim)",
        "if True",
        f"{UNIT}/test_liveness.py",
    ),
    (
        "A registered claim is never deleted",
        "_karpenter/deadlines.py",
        "if conditions.is_true(claim, keys.REGISTERED):",
        "if False:",
        f"{UNIT}/test_liveness.py",
    ),
    (
        "No TTL starts before creation",
        "_kubernetes/conditions.py",
        "max(changed, created(obj))",
        "changed",
        f"{UNIT}/test_liveness.py",
    ),
    (
        "A claim whose Node has joined is spared",
        "_steps/liveness.py",
        'has joined") if nodes else None',
        'has joined") if False else None',
        f"{UNIT}/test_liveness.py",
    ),
    (
        "max_deletions holds over a run",
        "_steps/liveness.py",
        " - len(progress.done[DELETED])",
        "",
        f"{UNIT}/test_liveness.py",
    ),
    (
        "A refused delete uses up no limit",
        "_steps/liveness.py",
        ".key not in failed),",
        ".key),",
        f"{UNIT}/test_fairness.py",
    ),
    (
        "Karpenter is deferred to",
        "_steps/control.py",
        "if change.subject not in deferred]",
        "]",
        f"{UNIT}/test_registration.py",
    ),
    (
        "A Node is never given to a second claim",
        "_steps/registration.py",
        "return None if owner is claim else f",
        "return None if True else f",
        f"{UNIT}/test_belonging.py",
    ),
    (
        "A deleted Node never passes to a later claim",
        "_karpenter/fleet.py",
        "if _may_be_of(node, claim, sharing)",
        "",
        f"{UNIT}/test_belonging.py",
    ),
    ("Foreign labels survive", "_steps/registration.py", "**objects.labels(node),", "", f"{UNIT}/test_registration.py"),
    (
        "Foreign taints survive",
        "_steps/registration.py",
        "merged(taints.of(node), ",
        "merged([], ",
        f"{UNIT}/test_registration.py",
    ),
    (
        "Foreign finalizers survive",
        "_kubernetes/objects.py",
        "[*finalizers(obj), finalizer]",
        "[finalizer]",
        f"{UNIT}/test_registration.py",
    ),
    (
        "Foreign conditions survive",
        "_karpenter/status.py",
        "return listed(obj) + [",
        "return [e for e in listed(obj) if e['type'] in (keys.READY, *dependents)] + [",
        f"{UNIT}/test_generated_fleets.py -k foreign_is_changed",
    ),
    (
        "Unmanaged Nodes are never tainted",
        "_karpenter/blockers.py",
        "if not machine.managed:",
        "if False:",
        f"{UNIT}/test_disruption_taint.py",
    ),
    (
        "Capacity is never promoted",
        "_steps/capacity_type.py",
        " != keys.RESERVED:",
        " is None:",
        f"{UNIT}/test_capacity_type.py",
    ),
    (
        "A foreign taint is never ours",
        "_karpenter/ownership.py",
        ' and taint.get("timeAdded", "") == self.time_added',
        "",
        f"{UNIT}/test_disruption_taint.py",
    ),
    (
        "exclusive keeps to its owner",
        "_steps/disruption_taint/options.py",
        " and mark.owner.lower() == self.owner.lower()",
        "",
        f"{UNIT}/test_disruption_taint.py",
    ),
    (
        "Blockers block",
        "_outage/guard.py",
        "Refusal(machine, limits.obstacles(machine), ",
        "Refusal(machine, [], ",
        f"{UNIT}/test_guard.py",
    ),
    (
        "Budgets count earlier taints",
        "_outage/census.py",
        "is_tainted = machine.disrupted or machine.has_taint(self._taint_key)",
        "is_tainted = False",
        f"{UNIT}/test_guard.py",
    ),
    (
        "An unreadable budget blocks",
        "_karpenter/budgets.py",
        "active=True, limit=0",
        "active=False, limit=0",
        f"{UNIT}/test_guard.py",
    ),
    (
        "A taint is rechecked on a fresh read",
        "_steps/disruption_taint/step.py",
        "then=Then.READ_AGAIN, ",
        "",
        f"{UNIT}/test_guard.py",
    ),
    (
        "The recheck reads the pods",
        "_steps/disruption_taint/step.py",
        "        self._residents.need(pending)\n",
        "",
        f"{UNIT}/test_guard.py",
    ),
    (
        "Overlapping taints never overspend",
        "_steps/disruption_taint/recheck.py",
        "not ours.isdisjoint(progress.attempted[TAINTED])",
        "False",
        f"{UNIT}/test_guard.py",
    ),
    (
        "A pause holds",
        "_karpenter/pauses.py",
        "if pause.covers(pool_name)), None)",
        "if False), None)",
        f"{UNIT} -k pause",
    ),
    (
        "Retirement keeps to its window",
        "_steps/retirement/assessment.py",
        "windows.closed(rule.window, ",
        "windows.closed(None, ",
        f"{UNIT} -k window",
    ),
    (
        "Retirement keeps to max_in_flight",
        "_steps/retirement/assessment.py",
        "if len(flying) + taken < most:",
        "if taken < most:",
        f"{UNIT} -k retire",
    ),
    (
        "Retirement keeps to min_nodes",
        "_outage/census.py",
        "if left + coming >= min_nodes:",
        "if left + coming + 1 >= min_nodes:",
        f"{UNIT} -k retire",
    ),
    (
        "Repair has a circuit breaker",
        "_steps/repair/breakers.py",
        "if len(unhealthy) > most:",
        "if False:",
        f"{UNIT} -k repair",
    ),
    (
        "A lapsed Lease keeps launch and termination off",
        "_steps/control.py",
        "if not self._options.classes and self._lease:",
        "if not self._options.classes and self._lease and self._is_live(self._lease):",
        f"{UNIT} -k lease",
    ),
    (
        "Critical pods go last",
        "_karpenter/pod_rules.py",
        "return pod.critical, pod.daemon",
        "return False, False",
        f"{UNIT}/test_termination.py",
    ),
    (
        "A pod always gets some grace",
        "_drain/removals.py",
        "int((max(deadline, now + _LEAST_GRACE) - ",
        "int((max(deadline, now) - ",
        f"{UNIT}/test_termination.py",
    ),
    (
        "A reused server is never handed over",
        "_steps/termination/departures.py",
        "if not is_leaving(fleet, claim):",
        "if False:",
        f"{UNIT} -k termination",
    ),
    (
        "A provider ID is never overwritten",
        "_steps/launch.py",
        'if recorded not in ("", provider_id):',
        "if False:",
        f"{UNIT} -k launch",
    ),
    (
        "What a list shows is judged by when it was read",
        "_engine/snapshot.py",
        "return self.lists[source].read_at",
        "return self.now",
        f"{UNIT}/test_slow_lists.py",
    ),
    (
        "A drain leaves a new Node of the same name alone",
        "_steps/termination/step.py",
        "if not standing.remains.removals or self._has",
        "if True or self._has",
        f"{UNIT}/test_slow_lists.py",
    ),
    (
        "A flight lasts until its workloads are whole",
        "_outage/workloads.py",
        "return len(self.ready) >= self.needed",
        "return True",
        f"{UNIT}/test_overlapping_rolls.py",
    ),
    (
        "A hash is restored",
        "_outage/marks.py",
        "        if has_our_hash(machine):\n            restored",
        "        if False:\n            restored",
        f"{UNIT}/test_overlapping_rolls.py",
    ),
    (
        "Separate limits do not take both replicas",
        "_outage/holds.py",
        "if other.limit != limit:",
        "if False:",
        f"{UNIT}/test_flights.py",
    ),
    (
        "A soak is waited out",
        "_outage/recovery.py",
        "self._now >= since + flight.soak:",
        "True:",
        f"{UNIT}/test_flights.py",
    ),
    (
        "A newer ledger is not written to",
        "_ledger/store.py",
        "if not self.data or version == str(FORMAT):",
        "if True:",
        f"{UNIT}/test_flights.py",
    ),
    (
        "A plan bounds what is taken",
        "_steps/deletions.py",
        "if self.uids is None or objects",
        "if True or objects",
        "tests/integration/test_saved_plan.py",
    ),
    (
        "No host is given twice",
        "_steps/hosts.py",
        "return not (self[host].uid or ",
        "return not (",
        f"{UNIT}/test_scaling.py",
    ),
    (
        "Maintenance keeps to its limit",
        "_steps/maintenance/places.py",
        "if len(others) + len(self._taken) < self.most:",
        "if True:",
        f"{UNIT}/test_maintenance.py",
    ),
    (
        "A node is back only once its kubelet has spoken",
        "_steps/maintenance/returning.py",
        "if sign == first else None",
        "if False else None",
        f"{UNIT}/test_maintenance.py",
    ),
]


def is_caught(file, old, new, tests):
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for part in ("plugins", "tests", "meta", "roles", "playbooks", "deploy", "docs"):
            shutil.copytree(ROOT / part, copy / part, ignore=shutil.ignore_patterns("__pycache__"))
        for part in ("galaxy.yml", "pyproject.toml", "CONTRIBUTING.md"):
            shutil.copy(ROOT / part, copy)
        (copy / "build").symlink_to(BUILD)
        target = copy / "plugins/module_utils" / file
        source = target.read_text()
        if source.count(old) != 1:
            sys.exit(f"{file} must hold {old!r} exactly once.")
        target.write_text(source.replace(old, new))
        done = subprocess.run(
            [sys.executable, "-m", "pytest", "-qx", *tests.split()],
            cwd=copy,
            capture_output=True,
            text=True,
            check=False,
        )
    return done.returncode == 1 and next((line for line in done.stdout.splitlines() if line.startswith("FAILED")), None)


if __name__ == "__main__":
    survivors = 0
    for rule, *mutation in MUTANTS:
        failure = is_caught(*mutation)
        survivors += not failure
        print(f"{rule}: {failure.partition('::')[2][:80] if failure else 'NO TEST FAILED'}", flush=True)
    print(f"{len(MUTANTS) - survivors} of {len(MUTANTS)} were caught.")
    sys.exit(bool(survivors))
