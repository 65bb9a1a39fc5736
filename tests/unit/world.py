"""Plain objects in memory, and steps run on them by the real engine."""

import copy
from datetime import datetime, timedelta, timezone

from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster.client import Client
from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Forbidden
from ansible_collections.nodeops.karpenter.plugins.module_utils._report import diff, result
from ansible_collections.nodeops.karpenter.plugins.module_utils._report.account import Account
from ansible_collections.nodeops.karpenter.plugins.module_utils._steps.catalog import STEPS

from .. import looks
from ..looks import taint_keys
from ..sandbox.builders import DISRUPTED
from ..steps import prepare
from .memory import MemoryApi

# A Wednesday.
NOW = datetime(2026, 3, 4, 12, 0, tzinfo=timezone.utc)
_NO_WRITES = ("events", "selfsubjectreviews", "selfsubjectaccessreviews")


class Killed(BaseException):
    """Raised ahead of a request, it ends a run as a kill would."""


class World(MemoryApi):
    def __init__(self, *items, has_pool_crd=True):
        super().__init__(NOW, has_pool_crd=has_pool_crd)
        self.add(*items)

    def add(self, *items):
        for item in items:
            for obj in [item] if isinstance(item, dict) else item:
                self.objects[obj["kind"], obj["metadata"]["name"]] = copy.deepcopy(obj)

    def remove(self, kind, *names):
        for name in names:
            del self.objects[kind, name]

    def claim(self, name):
        return self.objects.get(("NodeClaim", name))

    def node(self, of):
        return self.objects.get(("Node", f"node-{of}"))

    def pool(self, name="default"):
        return self.objects["NodePool", name]

    def ledger(self, section):
        return looks.ledger_section(self.objects.get(("ConfigMap", "nodeops-karpenter")), section)

    def history(self):
        return looks.history_lines(self.objects.get(("ConfigMap", "nodeops-karpenter-history")))

    def tainted(self, key=DISRUPTED):
        return [node["metadata"]["name"].removeprefix("node-") for node in self.all("Node") if key in taint_keys(node)]

    def deleting(self, kind="NodeClaim"):
        return [obj["metadata"]["name"] for obj in self.all(kind) if "deletionTimestamp" in obj["metadata"]]

    @property
    def reads(self):
        """Of the fleet. Every step reads the ledger first."""
        listing = [request for request in self.requests if request.verb == "list"]
        return [_describe(request) for request in listing if request.plural != "configmaps"]

    @property
    def writes(self):
        return [request for request in self.requests if request.method != "GET" and request.plural not in _NO_WRITES]

    @property
    def fleet_writes(self):
        """Less those to the ledger and the history."""
        return [request for request in self.writes if request.plural != "configmaps"]

    def pass_time(self, **length):
        self.now += timedelta(**length)

    def seconds_passed(self):
        return (self.now - NOW).total_seconds()

    def refuse(self, matches):
        """From now on a policy refuses these requests."""

        def before(request):
            if matches(request):
                raise Forbidden("denied by policy", 403)

        self.before = before

    def once_before(self, matches, act):
        def before(request):
            if matches(request):
                self.before = lambda request: None
                act()

        self.before = before

    def kill_after(self, writes):
        """End the next run just ahead of the write that follows so many."""
        last = len(self.writes) + writes

        def kill():
            self.before = kill_again
            raise Killed

        def kill_again(request):
            raise Killed

        self.once_before(lambda request: request.method != "GET" and len(self.writes) == last, kill)

    def outcome(self, step, *, check=False, **options):
        client = Client(self)
        client.wait = lambda seconds: self.pass_time(seconds=seconds)
        return prepare(step, **options).run(client, check_mode=check)

    def result(self, step, *, check=False, **options):
        """As its module returns it."""
        outcome = self.outcome(step, check=check, **options)
        account = Account.of(outcome, check_mode=check)
        if STEPS[step].read_only:
            return result.of_reading(account)
        return result.of_writing(account) | {"diff": diff.render(outcome.operations, result.MOST_ENTRIES)}

    def survive(self, step, **options):
        """Run a step that may be killed. Returns whether it was."""
        try:
            self.run(step, **options)
        except Killed:
            return True
        finally:
            self.before = lambda request: None
        return False

    def plan(self, step, **options):
        """The last plan of a check run, with all that the run would change."""
        outcome = self.outcome(step, check=True, **options)
        outcome.last_plan.changes = list(outcome.changes.values())
        return _last_plan(outcome)

    def run(self, step, **options):
        """A whole run that must go well. Returns its last plan."""
        return _last_plan(self.outcome(step, **options))


def _last_plan(outcome):
    if outcome.failure:
        raise outcome.failure
    assert not outcome.errors
    outcome.last_plan.warnings = {text: list(names) for text, names in outcome.warnings.items()}
    return outcome.last_plan


def _describe(request):
    narrowing = "metadata" if request.metadata_only else request.query.get("labelSelector", "")
    on_node = request.query.get("fieldSelector", "") if request.plural == "pods" else ""
    return f"{request.plural} {narrowing or on_node}".strip()


def actions(plan):
    return {change.subject.name: change.action.name for change in plan.changes}


def done(outcome):
    return {name: change.action.name for (_kind, name), change in outcome.changes.items()}


def waiting(plan):
    return {entry.subject.name: entry.reason for entry in plan.waiting}


def warned(plan):
    return [name for names in plan.warnings.values() for name in names]
