"""Prometheus gauges for the last pass. Each pass is a new process, so there are no counters."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from .._kubernetes import conditions
from .._kubernetes.objects import Object

_PREFIX = "karpenter_reconcile_"
_LAST_SUCCESS = "last_success_timestamp_seconds"
_JOB = "karpenter_reconcile"
# The gauges that count one action of one step, by pool.
_COUNTED_ACTIONS = {
    "machines_launched": ("launch", "launched", "Machines that the last pass launched."),
    "launches_failed": ("launch", "launch_failed", "Launches that failed in the last pass."),
    "pods_evicted": ("termination", "evicted", "Pods that the last pass evicted."),
    "pods_deleted": ("termination", "pod_deleted", "Pods that the last pass deleted at a drain's deadline."),
    "machines_released": ("termination", "released", "Machines that the last pass released."),
    "nodes_retired": ("retirement", "retired", "Nodes that began to leave under a retirement rule."),
    "nodeclaims_created": ("scaling", "created", "Claims that the last pass created to keep a pool at its size."),
    "nodes_repaired": ("repair", "repaired", "Broken nodes whose claims the last pass deleted."),
}

Samples = Iterable[tuple[tuple[str, ...], float]]


class _Gauges:
    def __init__(self, cluster: str) -> None:
        from prometheus_client import CollectorRegistry

        self.registry = CollectorRegistry()
        self._cluster = cluster

    def add(self, name: str, help_text: str, labels: tuple[str, ...], samples: Samples) -> None:
        from prometheus_client import Gauge

        gauge = Gauge(_PREFIX + name, help_text, ("cluster", *labels), registry=self.registry)
        for values, amount in samples:
            gauge.labels(self._cluster, *values).inc(amount)

    def add_last_success(self, moment: float) -> None:
        self.add(_LAST_SUCCESS, "When a pass last ended with no error.", (), [((), moment)])


def write_textfile(path: Path, summary: Object, now: float) -> None:
    from prometheus_client import write_to_textfile

    gauges = _of_pass(summary, now)
    last_success = _previous_success(path) if summary["failed"] else now
    if last_success is not None:
        gauges.add_last_success(last_success)
    write_to_textfile(str(path), gauges.registry)


def push(url: str, summary: Object, now: float) -> None:
    from prometheus_client import exposition

    parts = urlsplit(url if "://" in url else f"http://{url}")
    gateway = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
    login: Object = (
        {"username": unquote(parts.username), "password": unquote(parts.password or "")} if parts.username else {}
    )
    handler: Any = partial(exposition.basic_auth_handler, **login)
    group = {"cluster": summary["cluster"]}
    exposition.push_to_gateway(gateway, _JOB, _of_pass(summary, now).registry, group, timeout=10, handler=handler)
    # A push replaces its whole group. The last success has a job of its own, which a failed pass leaves alone.
    if not summary["failed"]:
        success = _Gauges(summary["cluster"])
        success.add_last_success(now)
        exposition.push_to_gateway(gateway, f"{_JOB}_success", success.registry, group, timeout=10, handler=handler)


def _of_pass(summary: Object, now: float) -> _Gauges:
    steps, health = summary["steps"], summary["pool_health"]
    totals = [total for step in steps.values() for total in step["totals"]]
    registered = Counter(dict.fromkeys(health, 0))
    for total in totals:
        if total["action"] == "registered":
            registered[total["node_pool"]] += total["count"]

    gauges = _Gauges(summary["cluster"])
    gauges.add(
        "nodes_registered",
        "Nodes that the last pass registered.",
        ("nodepool",),
        (((pool,), count) for pool, count in registered.items()),
    )
    gauges.add(
        "nodeclaims_deleted",
        "NodeClaims that the last pass deleted.",
        ("reason", "nodepool", "capacity_type"),
        (
            ((_snake_case(t["reason"]), t["node_pool"], t["capacity_type"]), t["count"])
            for t in totals
            if t["action"] == "deleted"
        ),
    )
    gauges.add(
        "nodeclaims_waiting",
        "NodeClaims, or their Nodes, that a step of the last pass left waiting.",
        ("step", "reason", "nodepool"),
        (
            ((name, t["reason"], t["node_pool"]), t["count"])
            for name, step in steps.items()
            for t in step["waiting_totals"]
        ),
    )
    gauges.add(
        "nodepool_healthy",
        "1 if NodeRegistrationHealthy is True, 0 if it is False, and absent while it is undecided.",
        ("nodepool",),
        (((pool,), status == conditions.TRUE) for pool, status in health.items() if status != conditions.UNKNOWN),
    )
    _add_machines(gauges, steps)
    _add_flights(gauges, steps.get("retirement", {}).get("in_flight", ()))
    _add_racks(gauges, steps)
    _add_pauses(gauges, summary.get("paused", ()))
    errors = (((name,), step["counts"]["errors"]) for name, step in steps.items())
    gauges.add("errors", "Errors in each step of the last pass.", ("step",), errors)
    if summary["duration"] is not None:
        gauges.add("duration_seconds", "How long the last pass took.", (), [((), summary["duration"])])
    gauges.add("last_pass_timestamp_seconds", "When the last pass ended, well or not.", (), [((), now)])
    return gauges


def _add_machines(gauges: _Gauges, steps: Object) -> None:
    for name, (step, action, help_text) in _COUNTED_ACTIONS.items():
        totals = [total for total in steps.get(step, {}).get("totals", ()) if total["action"] == action]
        gauges.add(name, help_text, ("nodepool",), (((total["node_pool"],), total["count"]) for total in totals))
    leaving = steps.get("termination", {}).get("leaving", ())
    gauges.add(
        "machines_leaving",
        "Machines that are being drained or terminated.",
        ("nodepool",),
        (((pool["node_pool"],), pool["count"]) for pool in leaving),
    )
    gauges.add(
        "machine_leaving_seconds",
        "How long the machine that began to leave first has been leaving.",
        ("nodepool",),
        (((pool["node_pool"],), pool["seconds"]) for pool in leaving),
    )
    rules = steps.get("retirement", {}).get("rules", ())
    due = (((rule["name"],), rule["due"]) for rule in rules)
    gauges.add("nodes_due", "Nodes that a retirement rule finds due.", ("rule",), due)


def _add_flights(gauges: _Gauges, flights: Sequence[Object]) -> None:
    gauges.add(
        "nodes_in_flight",
        "Nodes that are out, or whose workloads are not whole again yet.",
        ("nodepool", "cause", "stage"),
        (((flight["node_pool"] or "", flight["cause"], flight["stage"]), 1) for flight in flights),
    )
    stalled = (((flight["node_pool"] or "",), 1) for flight in flights if flight["stage"] == "stalled")
    gauges.add("roll_stalled", "Nodes in flight whose workloads have not come back in time.", ("nodepool",), stalled)


def _add_racks(gauges: _Gauges, steps: Object) -> None:
    pools = steps.get("scaling", {}).get("node_pools", ())
    for name, key, help_text in (
        ("nodepool_replicas", "replicas", "The size that a pool which we scale is to have."),
        ("nodepool_ready_nodes", "ready", "The Ready nodes of a pool that we scale."),
    ):
        gauges.add(name, help_text, ("nodepool",), (((pool["name"],), pool[key]) for pool in pools))
    hosts = (((host,), 1) for host in steps.get("launch", {}).get("hosts_out_of_use", ()))
    gauges.add("host_out_of_use", "1 for a server that has failed twice in a row.", ("host",), hosts)


def _add_pauses(gauges: _Gauges, pauses: Sequence[Object]) -> None:
    gauges.add("paused", "1 while the cluster or any pool is paused, and otherwise 0.", (), [((), 1 if pauses else 0)])
    own = (((pause["node_pool"],), 1) for pause in pauses if not pause["cluster"])
    gauges.add("nodepool_paused", "1 for a pool that has a pause of its own.", ("nodepool",), own)


def _previous_success(path: Path) -> float | None:
    from prometheus_client.parser import text_string_to_metric_families

    try:
        families = list(text_string_to_metric_families(path.read_text(encoding="utf-8")))
    except (FileNotFoundError, ValueError):
        return None
    return next(
        (sample.value for f in families for sample in f.samples if sample.name == _PREFIX + _LAST_SUCCESS), None
    )


def _snake_case(reason: str) -> str:
    """Karpenter's own counter spells its reasons this way."""
    return re.sub(r"(?<!^)(?=[A-Z])", "_", reason).lower()
