"""A claim from its pool's template, and whether it has drifted from that. The hash is stored in clusters."""

from __future__ import annotations

import hashlib
import json
import re
from typing import Any

from .._kubernetes import objects
from .._kubernetes.conditions import TRUE, Condition
from .._kubernetes.objects import Object, field
from .._kubernetes.selectors import Requirement
from . import keys

_COPIED = ("taints", "startupTaints", "requirements", "nodeClassRef", "expireAfter", "terminationGracePeriod")
# A provider or a kubelet sets these labels. Any other that a requirement names is the claim's to carry.
_WELL_KNOWN = re.compile(r"([\w.-]+\.)?(kubernetes\.io|k8s\.io|karpenter\.sh)/")


def claim(pool: Object, name: str) -> Object:
    """It has no owner, since a pool that Git prunes must not switch off a rack."""
    spec = _spec(pool)
    annotations = {**_metadata(pool, "annotations"), keys.TEMPLATE_HASH_ANNOTATION: ".".join(_hashes(pool))}
    metadata = {
        "name": name,
        "labels": labels(pool),
        "annotations": annotations,
        "finalizers": [keys.TERMINATION_FINALIZER],
    }
    return {"metadata": metadata, "spec": {"requirements": [], **{key: spec[key] for key in _COPIED if spec.get(key)}}}


def labels(pool: Object) -> dict[str, str]:
    reference = _spec(pool).get("nodeClassRef") or {}
    required = {
        needed.key: min(needed.values)
        for needed in _requirements(pool)
        if needed.operator == "In" and needed.values and not _WELL_KNOWN.match(needed.key)
    }
    of_class = (
        {f"{reference['group']}/{reference['kind'].lower()}": reference["name"]} if reference.get("group") else {}
    )
    return {**required, **_metadata(pool, "labels"), **of_class, keys.NODE_POOL_LABEL: objects.name(pool)}


def has_hash(claim: Object) -> bool:
    return keys.TEMPLATE_HASH_ANNOTATION in objects.annotations_of(claim)


def drift(pool: Object, claim: Object, machine_labels: dict[str, str]) -> Condition | None:
    """Requirements count only once they have changed, or a server that never met them would be replaced for ever."""
    own, _dot, own_requirements = objects.annotations_of(claim)[keys.TEMPLATE_HASH_ANNOTATION].partition(".")
    template, requirements = _hashes(pool)
    if own != template:
        return Condition(keys.DRIFTED, TRUE, "NodePoolDrifted", "Its pool's template has changed")
    known = [
        needed for needed in _requirements(pool) if needed.key in machine_labels or not _WELL_KNOWN.match(needed.key)
    ]
    if own_requirements != requirements and not all(needed.is_met(machine_labels) for needed in known):
        return Condition(keys.DRIFTED, TRUE, "RequirementsDrifted", "It no longer meets its pool's requirements")
    return None


def _spec(pool: Object) -> Object:
    return field(pool, "spec", "template", "spec") or {}


def _metadata(pool: Object, name: str) -> dict[str, str]:
    return field(pool, "spec", "template", "metadata", name) or {}


def _requirements(pool: Object) -> list[Requirement]:
    listed = _spec(pool).get("requirements") or ()
    known = [one for one in listed if one["operator"] in ("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")]
    return [Requirement(one["key"], one["operator"], frozenset(one.get("values") or ())) for one in known]


def _hashes(pool: Object) -> tuple[str, str]:
    spec = {key: _spec(pool).get(key) for key in _COPIED if key != "requirements"}
    template = {"labels": _metadata(pool, "labels"), "annotations": _metadata(pool, "annotations"), **spec}
    return _digest(template), _digest(_spec(pool).get("requirements") or [])


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(_canonical(value), sort_keys=True).encode()).hexdigest()[:16]


def _canonical(value: Any) -> Any:
    """The order of a list is no change, and nor is an empty field."""
    if isinstance(value, dict):
        return {key: _canonical(item) for key, item in value.items() if item not in (None, [], {})}
    if isinstance(value, list):
        return sorted(json.dumps(_canonical(item), sort_keys=True) for item in value)
    return value
