"""Short ways to look at an object in an assertion."""

import json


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


def ledger_section(config_map, section):
    return json.loads((config_map or {}).get("data", {}).get(section, "{}"))


def history_lines(config_map):
    return [json.loads(line) for line in (config_map or {}).get("data", {}).get("history", "").splitlines()]
