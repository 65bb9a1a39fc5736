"""Short ways to look at an object in an assertion."""


def conditions(obj):
    return {entry["type"]: entry for entry in obj.get("status", {}).get("conditions", [])}


def verdict(obj, type_):
    entry = conditions(obj).get(type_)
    return entry and (entry["status"], entry["reason"])


def taint_keys(node):
    return [taint["key"] for taint in node["spec"].get("taints", [])]


def labels(obj):
    return obj["metadata"].get("labels", {})


def annotations(obj):
    return obj["metadata"].get("annotations", {})
