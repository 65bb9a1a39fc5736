"""Plain objects to plan on, and to fold a plan's patches into."""

import copy
from datetime import datetime, timezone

import jsonpatch

from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster.patches import locked_patch
from ansible_collections.nodeops.karpenter.plugins.module_utils._model.snapshot import Snapshot

from ..looks import taint_keys
from ..sandbox.builders import DISRUPTED
from ..steps import prepare

# A Wednesday.
NOW = datetime(2026, 3, 4, 12, 0, tzinfo=timezone.utc)


class World:
    def __init__(self, *items, has_pool_crd=True):
        self.objects = {}
        self.has_pool_crd = has_pool_crd
        self.reads = []
        self.add(*items)

    def add(self, *items):
        for item in items:
            for obj in [item] if isinstance(item, dict) else item:
                self.objects[obj["kind"], obj["metadata"]["name"]] = copy.deepcopy(obj)

    def claim(self, name):
        return self.objects.get(("NodeClaim", name))

    def node(self, of):
        return self.objects["Node", f"node-{of}"]

    def pool(self, name="default"):
        return self.objects["NodePool", name]

    def all(self, kind):
        return [obj for key, obj in sorted(self.objects.items()) if key[0] == kind]

    def tainted(self, key=DISRUPTED):
        return [node["metadata"]["name"].removeprefix("node-") for node in self.all("Node") if key in taint_keys(node)]

    def snapshot(self):
        def fetch(source):
            assert not source.label_selector, "only the real server evaluates selectors"
            self.reads.append(source.plural + (" metadata" if source.metadata_only else ""))
            return [source.trim(copy.deepcopy(obj)) for obj in self.all(source.kind)]

        return Snapshot(fetch, has_pool_crd=self.has_pool_crd)

    def plan(self, step, snapshot=None, **options):
        planner, _ = prepare(step, **options)
        return planner(snapshot or self.snapshot(), NOW)

    def run(self, step, **options):
        """Plan and apply until nothing is left, and return the last plan."""
        planner, _ = prepare(step, **options)
        snapshot = self.snapshot()
        for _round in range(12):
            plan = planner(snapshot, NOW)
            if not plan.changes:
                return plan
            for change in plan.changes[: plan.batch]:
                snapshot.progress.attempted[change.action].add(change.subject.key)
                if self.apply(change):
                    snapshot.progress.done[change.action].add(change.subject.key)
            snapshot.expire()
        raise AssertionError(f"{step} never settles")

    def apply(self, change):
        if change.pool_change:
            self.apply(change.pool_change)
        return all(map(self._write, change.writes))

    def _write(self, write):
        key = write.source.kind, write.before["metadata"]["name"]
        version = self.objects[key]["metadata"]["resourceVersion"]
        if version != write.before["metadata"]["resourceVersion"]:
            return False
        if write.after is None:
            del self.objects[key]
            return True
        self.objects[key] = copy.deepcopy(
            jsonpatch.apply_patch(self.objects[key], locked_patch(write.before, write.after))
        )
        assert write.source.trim(self.objects[key]) == write.after
        self.objects[key]["metadata"]["resourceVersion"] = str(int(version) + 1)
        return True


def actions(plan):
    return {change.subject.name: change.action for change in plan.changes}


def waiting(plan):
    return {entry.subject.name: entry.reason for entry in plan.waiting}


def warned(plan):
    return [name for names in plan.warnings.values() for name in names]
