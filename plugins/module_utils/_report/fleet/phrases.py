"""What every view of the fleet says about a node or a pool."""

from __future__ import annotations

from datetime import datetime

from ..._common.clock import EARLIEST, for_reader, format_age, parse_time, spoken_time
from ..._common.prose import some
from ..._karpenter import budgets
from ..._kubernetes import quantities
from ..._kubernetes.objects import Object

# A node's state and its verdict already say these, and the verdict knows more of the cause.
EVIDENT_BLOCKERS = ("NotManaged", "NoNode", "NotInitialized", "Deleting")
_HEALTH = {"True": "healthy", "False": "UNHEALTHY", "Unknown": "unknown"}
_KARPENTER = {
    "running": "Karpenter is running.",
    "down": "Karpenter is DOWN: its Lease has lapsed.",
    "absent": "No Karpenter holds a Lease here.",
    "unknown": "Whether Karpenter is running is not known.",
}
_UNITS = {"cpu": (1, ""), "memory": (2**30, "Gi")}


def moment(text: str) -> datetime:
    return parse_time(text) or EARLIEST


def stamp(text: str) -> str:
    return f"{for_reader(moment(text)):%Y-%m-%d %H:%M %Z}"


def standing(fleet: Object) -> list[str]:
    """What a reader must know before the nodes: what is left out, and whether Karpenter runs."""
    parts = [
        f"{key.replace('_', ' ')} {some(list(values), 20) or '(none)'}"
        for key, values in fleet.get("selection", {}).items()
    ]
    lines = [f"Only a part of the cluster is shown: {'; '.join(parts)}."] if parts else []
    return [*lines, _KARPENTER[fleet["karpenter"]]]


def pauses(fleet: Object) -> list[Object]:
    return [pause | {"until": pause["until"] and stamp(pause["until"])} for pause in fleet["paused"]]


def roll(entry: Object) -> str:
    return f"{entry['owner'].capitalize()}: {entry['done']} of {entry['total']} done, since {stamp(entry['began'])}"


def about(line: Object) -> str:
    """Of a line of the history."""
    names = dict.fromkeys(filter(None, (line["node"], line["node_claim"])))
    return " / ".join(names) or (f"pool {line['node_pool']}" if line["node_pool"] else "the cluster")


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
    if case := node.get("repair"):
        wait = f", and waits ({case['reason']})" if case["reason"] else ""
        parts["Repair"] = [f"It is to be repaired for {case['fault']}{wait}. {case['message']}"]
    if pause := node.get("paused"):
        end = f"Until {at(pause['until'])}" if pause["until"] else "With no end"
        parts["Paused"] = [f"{end}: {pause['reason']}"]
    if drift := node.get("drifted"):
        parts["Drifted"] = [f"{drift['reason']}, since {at(drift['since'])}"]
    if node.get("expires"):
        parts["Expires"] = [at(node["expires"])]
    parts["Events"] = [f"{at(one['time'])} {one['reason']}: {one['message']}" for one in node.get("events", ())]
    return {heading: texts for heading, texts in parts.items() if texts}


def allowed_now(pool: Object) -> str:
    return f"{allowance(pool)} ({pool['message']})"


def first(texts: list[str], most: int) -> list[str]:
    return texts[:most] + ([f"and {len(texts) - most} more"] if len(texts) > most > 0 else [])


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
