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
    ("Patches are locked", "_cluster/patches.py", "[lock, *", "[*", f"{RACES} -k survives_and_ours"),
    (
        "Deletes have preconditions",
        "_cluster/write.py",
        '"preconditions": preconditions',
        '"preconditions": {}',
        f"{RACES} -k planned_before",
    ),
    ("A 422 can be a lost race", "_cluster/write.py", "(404, 409, 422)", "(404, 409)", f"{RACES} -k removes"),
    ("A vanished object is no error", "_cluster/write.py", "(404, 409, 422)", "(409, 422)", f"{RACES} -k vanishes"),
    (
        "A lost reply is recognized",
        "_cluster/write.py",
        "error.may_have_landed and",
        "False and",
        f"{FAULTS} -k reply_is_lost",
    ),
    (
        "Nodes are listed again before deletes",
        "_steps/liveness.py",
        ", verify=sources.NODES",
        "",
        f"{RACES} -k joins_after",
    ),
    (
        "Lists are read to the end",
        "_cluster/read.py",
        'if not query["continue"]:',
        "if True:",
        f"{FAULTS} -k part_of_a_list",
    ),
    ("An outage stops the batch", "_cluster/apply.py", "self.outage = error", "pass", f"{FAULTS} -k stays_down"),
    (
        "The pool is written before the claim",
        "_cluster/apply.py",
        "not self._pools[change.subject.key].lost_race and ",
        "",
        f"{RACES} -k alone_loses",
    ),
    (
        "The marking write comes last",
        "_model/plan.py",
        "for write in writes if",
        "for write in writes[::-1] if",
        f"{FAULTS} -k killed",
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
        "_cluster/reconcile.py",
        "if check_mode:",
        "if False:",
        "tests/integration/test_modules.py -k predicts",
    ),
    ("Empty provider IDs never join", "_model/snapshot.py", "if not key:", "if False:", UNIT),
    (
        "A message alone is no change",
        "_model/conditions.py",
        "if _holds(obj, condition):",
        "if read(obj, condition.type) == condition:",
        UNIT,
    ),
    (
        "An empty selection selects nothing",
        "_steps/selection.py",
        "part is not None and not part for",
        "False for",
        UNIT,
    ),
    ("Deleting claims are left alone", "_steps/selection.py", "if not objects.is_deleting(claim)", "if True", UNIT),
    (
        "A registered claim is never deleted",
        "_model/deadlines.py",
        "if conditions.is_true(claim, keys.REGISTERED):",
        "if False:",
        f"{UNIT} -k no_registered_claim",
    ),
    ("A claim whose Node has joined is spared", "_steps/liveness.py", "if spared is None:", "if True:", UNIT),
    ("max_deletions holds over a run", "_steps/liveness.py", ' - len(snapshot.progress.done["deleted"])', "", UNIT),
    ("Karpenter is deferred to", "_steps/leader.py", "    plan.changes = []\n", "", UNIT),
    (
        "Foreign labels survive",
        "_steps/registration.py",
        "labels={**objects.labels(node), ",
        "labels={",
        f"{UNIT} -k foreign_is_changed",
    ),
    (
        "Foreign taints survive",
        "_steps/registration.py",
        "merged(taints.of(node), ",
        "merged([], ",
        f"{UNIT} -k foreign_is_changed",
    ),
    (
        "Foreign finalizers survive",
        "_steps/registration.py",
        "[*finalizers, keys.",
        "[keys.",
        f"{UNIT} -k foreign_is_changed",
    ),
    (
        "Foreign conditions survive",
        "_model/conditions.py",
        "return listed(obj) + [",
        "return [e for e in listed(obj) if e['type'] in (keys.READY, *dependents)] + [",
        f"{UNIT} -k foreign_is_changed",
    ),
    (
        "Unmanaged Nodes are never tainted",
        "_model/fleet.py",
        "if not state.managed:",
        "if False:",
        f"{UNIT} -k foreign_is_changed",
    ),
    ("Capacity is never promoted", "_steps/capacity_type.py", " != keys.RESERVED:", " is None:", UNIT),
    (
        "A foreign taint is never ours",
        "_model/ownership.py",
        ' and taint.get("timeAdded") == self.time_added',
        "",
        UNIT,
    ),
    (
        "exclusive keeps to its owner",
        "_steps/taint_options.py",
        " and mark.owner.lower() == self.owner.lower()",
        "",
        UNIT,
    ),
    (
        "Blockers block",
        "_steps/guard.py",
        "blockers = self._fleet.blockers(state)\n",
        "blockers = []\n",
        f"{UNIT} -k blocked_node",
    ),
    (
        "Budgets count earlier taints",
        "_steps/guard.py",
        "tainted = state.disrupted or state.has_taint(self._key)",
        "tainted = False",
        f"{UNIT} -k test_guard",
    ),
    ("An unreadable budget blocks", "_model/budgets.py", "active=True, limit=0", "active=False, limit=0", UNIT),
    (
        "A taint is rechecked on a fresh read",
        "_steps/disruption_taint.py",
        "Plan(recheck=True, ",
        "Plan(",
        f"{RACES} -k protected_pod",
    ),
    ("The recheck lists the pods again", "_steps/guard.py", "if pending:", "if False:", f"{RACES} -k protected_pod"),
    (
        "Overlapping passes never overspend",
        "_steps/guard.py",
        "racing = not ours.isdisjoint(fresh)",
        "racing = False",
        UNIT,
    ),
]


def is_caught(file, old, new, tests):
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for part in ("plugins", "tests", "meta", "roles", "playbooks", "deploy"):
            shutil.copytree(ROOT / part, copy / part, ignore=shutil.ignore_patterns("__pycache__"))
        for part in ("galaxy.yml", "pyproject.toml"):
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
