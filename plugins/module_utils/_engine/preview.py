"""A cluster that reads from a real one, and keeps its writes in a journal. A check run is the real loop on this.

It answers as the API server would. Nobody else acts in it: no kubelet ends a pod, and no controller makes one.
"""

from __future__ import annotations

import uuid
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from .._common.clock import LATEST, format_time
from .._kubernetes import objects
from .._kubernetes.objects import Object, edited, field
from .._kubernetes.pdbs import PdbIndex
from .._kubernetes.pods import Pod
from .._kubernetes.sources import PDBS, Source
from .cluster import Cluster
from .journal import Identity, Journal, identity
from .loop import Readings
from .operations import Create, Delete, Evict, Fate, Operation, Patch, Receipt
from .plan import Event
from .snapshot import Reading

# Only the clock moves during a wait, so each skips this share of the time waited so far, and a long one is few rounds.
_SKIPPED_SHARE = 0.1


class Preview:
    # One write at a time, so that the same cluster always gives the same preview.
    concurrency = 1

    def __init__(self, cluster: Cluster, journal: Journal, readings: Readings) -> None:
        """The steps of a pass share the journal and the readings, and so see one cluster."""
        self._cluster = cluster
        self._journal = journal
        self._readings = readings
        self._pods: dict[str, Pod] = {}
        self._waited = timedelta(0)

    @property
    def now(self) -> datetime:
        return self._cluster.now + self._waited

    def discover(self) -> frozenset[str]:
        return self._cluster.discover()

    def fetch(self, wanted: list[Source]) -> dict[Source, Reading]:
        self._read(wanted)
        return {source: self._view(source) for source in wanted}

    def send(self, operation: Operation) -> Receipt:
        if isinstance(operation, Create):
            return self._create(operation)
        if operation.source.kind == "Pod":
            return self._end_pod(operation)
        current = self._journal.latest(operation.source, operation.before)
        if current is None or objects.version(current) != objects.version(operation.before):
            return Receipt(Fate.LOST_RACE, current)
        if isinstance(operation, Patch):
            after = objects.at_version(operation.after, objects.version(current))
            stored = self._store(operation.source, current, _merged(current, operation.before, after))
            return Receipt(Fate.LANDED, stored, is_own_version=True)
        deleted = edited(current, "metadata", deletionTimestamp=format_time(objects.deleted(current) or self.now))
        stored = self._store(operation.source, current, deleted)
        return Receipt(Fate.LANDED, stored if objects.finalizers(stored) else None)

    def leave_event(self, operation: Operation, event: Event) -> None:
        """No plan depends on our Events."""

    def answers(self) -> bool:
        return True

    def wait(self, seconds: float) -> None:
        self._waited += timedelta(seconds=max(seconds, int(self._waited.total_seconds() * _SKIPPED_SHARE)))

    def _read(self, wanted: list[Source]) -> None:
        if unread := [source for source in wanted if source not in self._readings]:
            self._readings.update(self._cluster.fetch(unread))

    def _view(self, source: Source) -> Reading:
        items, read_at = self._readings[source]
        # Whoever holds a Lease would have renewed it while we waited.
        if source.kind != "Lease":
            read_at += self._waited
        if isinstance(items, list) and self._journal.of_kind(source.kind):
            latest = (self._journal.latest(source, item) for item in self._members(source, items))
            items = [item for item in latest if item is not None]
        return Reading(items, read_at)

    def _members(self, source: Source, listed: list[Any]) -> list[Any]:
        """The server's answer, with what we would have created. Only pods are listed by labels, and we make none."""
        members = {identity(item): item for item in listed}
        for key, story in self._journal.of_kind(source.kind).items():
            if story.created is not None and _has_fields(story.created, source):
                members[key] = story.created
        return [members[key] for key in sorted(members)]

    def _listed(self, source: Source) -> list[Any]:
        """As the server has it. A list that the account may not read is empty."""
        self._read([source])
        items = self._readings[source].items
        return items if isinstance(items, list) else []

    def _store(self, source: Source, current: Object, wanted: Object) -> Object:
        if wanted == current:
            return current
        stored = objects.at_version(wanted, f"{objects.version(current)}+")
        is_new_generation = wanted.get("spec") != current.get("spec") or objects.deleted(wanted) != objects.deleted(
            current
        )
        if is_new_generation and "generation" in current["metadata"]:
            stored = edited(stored, "metadata", generation=current["metadata"]["generation"] + 1)
        if objects.is_deleting(stored) and not objects.finalizers(stored):
            self._journal.remove(source.kind, current)
        else:
            self._journal.edit(source.kind, current, stored)
        return stored

    def _create(self, operation: Create) -> Receipt:
        source, key = operation.source, identity(operation.before)
        story = self._journal.of_kind(source.kind).get(key)
        if story and not story.is_gone:
            return Receipt(Fate.LOST_RACE, self._journal.latest(source, story.created) if story.created else None)
        uid = str(uuid.uuid5(uuid.NAMESPACE_URL, "/".join((source.kind, *key))))
        stored = edited(
            operation.before, "metadata", uid=uid, resourceVersion="+", creationTimestamp=format_time(self.now)
        )
        if "spec" in stored:
            stored = edited(stored, "metadata", generation=1)
        self._journal.create(source.kind, stored)
        return Receipt(Fate.LANDED, source.trim(stored), is_own_version=True)

    def _end_pod(self, operation: Operation) -> Receipt:
        pod = self._journal.latest(operation.source, self._pod(objects.uid(operation.before)))
        if pod is None:
            return Receipt(Fate.LOST_RACE)
        if isinstance(operation, Evict) and pod.active and (refusal := self._ask_pdbs(pod)):
            return Receipt(Fate.DECLINED, explanation=refusal)
        asked = operation.grace_seconds if isinstance(operation, Delete) else None
        grace = 0 if pod.terminal else pod.grace_seconds if asked is None else asked
        start = self.now
        if pod.deletion_time is not None:
            # A second delete can only shorten the grace, which still counts from the first.
            given = pod.deletion_grace_seconds or 0
            start, grace = pod.deletion_time - timedelta(seconds=given), min(grace, given)
        if grace == 0 and not pod.finalizers:
            self._journal.remove("Pod", pod.reference)
            return Receipt(Fate.LANDED)
        end = max(self.now, start + timedelta(seconds=min(grace, (LATEST - start).total_seconds())))
        ended = edited(pod.reference, "metadata", deletionTimestamp=format_time(end), deletionGracePeriodSeconds=grace)
        self._journal.edit("Pod", pod.reference, ended)
        return Receipt(Fate.LANDED)

    def _pod(self, uid: str) -> Pod:
        """An operation has only a pod's reference. The plan that made it has read the pod."""
        if uid not in self._pods:
            read = [source for source in self._readings if source.kind == "Pod"]
            self._pods = {pod.uid: pod for source in read for pod in self._listed(source)}
        return self._pods[uid]

    def _ask_pdbs(self, pod: Pod) -> str:
        """Why the eviction would be refused. One that is allowed uses up a disruption, and no new pod gives it back."""
        covering = [pdb for pdb in self._pdb_index.over(pod) if not pdb.problem]
        if len(covering) > 1:
            return "more than one PDB selects it"
        if not covering or (covering[0].always_allows_unready and pod.unready):
            return ""
        namespace, _slash, name = covering[0].key.partition("/")
        pdb = self._journal.latest(PDBS, self._pdbs[namespace, name])
        allowed = field(pdb, "status", "disruptionsAllowed") or 0
        if allowed <= 0:
            return f"PDB {covering[0].key} would allow no disruption"
        self._journal.edit(PDBS.kind, pdb, edited(pdb, "status", disruptionsAllowed=allowed - 1))
        return ""

    @cached_property
    def _pdbs(self) -> dict[Identity, Object]:
        return {identity(pdb): pdb for pdb in self._listed(PDBS)}

    @cached_property
    def _pdb_index(self) -> PdbIndex:
        return PdbIndex(self._pdbs.values())


def _merged(current: Any, before: Any, after: Any) -> Any:
    """What the server makes of the merge patch from `before` to `after`."""
    if not isinstance(after, dict):
        return after
    merged, before = dict(current or {}), before or {}
    for key in {**before, **after}:
        if after.get(key) is None:
            merged.pop(key, None)
        elif after[key] != before.get(key):
            merged[key] = _merged(merged.get(key), before.get(key), after[key])
    return merged


def _has_fields(obj: Object, source: Source) -> bool:
    """Whether it is in the list's namespace, and meets its field selector."""
    terms = (term.partition("=") for term in source.field_selector.split(",") if term)
    is_selected = all((field(obj, *path.split(".")) or "") == value for path, _equals, value in terms)
    return is_selected and source.namespace in ("", identity(obj)[0])
