"""What every view of the fleet says about a node or a pool."""

from __future__ import annotations

from datetime import datetime

from ..._common.clock import EARLIEST, format_age, parse_time, spoken_time
from ..._karpenter import budgets
from ..._kubernetes import quantities
from ..._kubernetes.objects import Object

# A node's state and its verdict already say these, and the verdict knows more of the cause.
EVIDENT_BLOCKERS = ("NotManaged", "NoNode", "NotInitialized", "Deleting")
_HEALTH = {"True": "healthy", "False": "UNHEALTHY", "Unknown": "unknown"}
_UNITS = {"cpu": (1, ""), "memory": (2**30, "Gi")}


def moment(text: str) -> datetime:
    return parse_time(text) or EARLIEST


def age(node: Object, now: datetime) -> str:
    return format_age(now - moment(node["created"]))


def title(node: Object) -> str:
    # Until they register, several Nodes can go by one claim's name.
    return str(node["name"]) + (f" ({node['node']})" if node["node"] not in (None, node["name"]) else "")


def state(node: Object) -> str:
    if not node.get("cordoned"):
        return str(node["state"])
    return "Cordoned" if node["state"] == "Ready" else f"{node['state']},Cordoned"


def states(fleet: Object) -> str:
    commonest_first = sorted(fleet["states"].items(), key=lambda pair: -pair[1])
    counts = ", ".join(f"{count} {name}" for name, count in commonest_first)
    return counts + (f"; {fleet['cordoned']} of them cordoned" if fleet.get("cordoned") else "")


def usage(node: Object, resource: str) -> str:
    """What the pods request, of what is allocatable."""
    if resource not in node["allocatable"]:
        return ""
    unit, suffix = _UNITS[resource]
    amounts = (quantities.parse(node[side].get(resource, 0)) for side in ("pod_requests", "allocatable"))
    return "/".join(f"{round(amount / unit / quantities.ONE, 1):g}" for amount in amounts) + suffix


def explanation(node: Object, now: datetime) -> dict[str, list[str]]:
    """What there is to add to the message of a node's verdict, by heading."""

    def at(text: str) -> str:
        return spoken_time(moment(text), now)

    verdict = node["verdict"]
    period = "".join(f", {bound} {at(verdict[bound])}" for bound in ("since", "until") if verdict[bound])
    parts = {"Verdict": [verdict["reason"] + period], "Objects": list(verdict["objects"])}
    parts["Blockers"] = [
        f"{blocker['reason']}: {blocker['message']}"
        for blocker in node["blockers"]
        if blocker["reason"] not in EVIDENT_BLOCKERS
    ]
    if due := node.get("retirement"):
        end = f" until {at(due['until'])}" if due["until"] else ""
        wait = f", and waits{end} ({due['reason']})" if due["reason"] else ""
        parts["Retirement"] = [f"It is due under rule {due['rule']}{wait}. {due['message']}"]
    if pause := node.get("paused"):
        end = f"Until {at(pause['until'])}" if pause["until"] else "With no end"
        parts["Paused"] = [f"{end}: {pause['reason']}"]
    if drift := node.get("drifted"):
        parts["Drifted"] = [f"{drift['reason']}, since {at(drift['since'])}"]
    if node.get("expires"):
        parts["Expires"] = [at(node["expires"])]
    parts["Events"] = [f"{at(one['time'])} {one['reason']}: {one['message']}" for one in node.get("events", ())]
    return {heading: texts for heading, texts in parts.items() if texts}


def health(pool: Object) -> str:
    if not pool["exists"]:
        return "no NodePool"
    return _HEALTH[pool["health"]] + (f" ({pool['health_reason']})" if pool["health"] == "False" else "")


def allowance(pool: Object) -> str:
    """How many more nodes the budgets let go. A budget for one reason says nothing about the others."""
    reasons = sorted(reason for reason in budgets.REASONS if reason != budgets.REQUESTED)
    counts = {reason: "any" if pool["allowed"][reason] is None else pool["allowed"][reason] for reason in reasons}
    if len(set(counts.values())) > 1:
        return ", ".join(f"{count} {reason}" for reason, count in counts.items())
    return str(counts[reasons[0]])
