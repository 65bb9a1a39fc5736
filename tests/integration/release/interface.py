"""A collection's public interface as ansible-doc shows it: a flat mapping from each part to what callers rely on."""

import json
import os
import subprocess

import yaml

COLLECTION = "nodeops.karpenter"
KINDS = ("module", "filter", "lookup", "inventory", "role")
PROPERTIES = ("type", "elements", "default", "required", "aliases", "choices")
# Ansible's own fragments define these inventory options, and describe them differently from version to version.
ANSIBLES_OWN = ("cache", "compose", "groups", "keyed_groups", "leading_separator", "strict", "use_extra_vars")


def describe(collections):
    """The interface of the collection that is installed in the folder `collections`."""
    parts = {}
    for kind in KINDS:
        names = _ansible_doc(collections, kind, "--list", COLLECTION)
        for name, page in _ansible_doc(collections, kind, *names).items():
            parts |= _plugin(kind, name.removeprefix(f"{COLLECTION}."), page)
    runtime = collections / "ansible_collections/nodeops/karpenter/meta/runtime.yml"
    groups = yaml.safe_load(runtime.read_text())["action_groups"]
    return parts | {f"group {group} has {module}": {} for group in groups for module in _members(groups, group)}


def breaks(released, today):
    """Each way in which `today` would fail a caller of `released`. Additions that are optional are not among them."""
    found = [f"{part} is gone" for part in released if part not in today]
    for part, now in today.items():
        if part in released:
            found += [
                f"{part}: {name} was {released[part].get(name)!r}, and is {now.get(name)!r}"
                for name in (*PROPERTIES, "positional")
                if not _is_kept(name, released[part].get(name), now.get(name))
            ]
        elif now.get("required") and part.rpartition(" ")[0].removesuffix(" option") in released:
            found.append(f"{part} is new, and required")
    return found


def _is_kept(name, was, now):
    if name == "required":
        return was or not now
    if name == "aliases":
        return set(was or []) <= set(now or [])
    if name == "choices":
        return now is None or (was is not None and set(was) <= set(now))
    if name == "positional":
        return was is None or (now or [])[: len(was)] == was
    return was == now


def _ansible_doc(collections, kind, *arguments):
    done = subprocess.run(
        ["ansible-doc", "--json", "--type", kind, *arguments],
        env=os.environ | {"ANSIBLE_COLLECTIONS_PATH": str(collections)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        check=True,
    )
    return json.loads(done.stdout)


def _plugin(kind, name, page):
    doc = page["entry_points"]["main"] if kind == "role" else page["doc"]
    path = f"{kind} {name}"
    parts = {path: {"positional": doc["positional"].replace(",", " ").split()} if "positional" in doc else {}}
    for option, spec in (doc.get("options") or {}).items():
        if kind == "inventory" and option.startswith(ANSIBLES_OWN):
            parts[f"{path} option {option}"] = {}
        else:
            parts |= _nested(f"{path} option {option}", spec)
    for value, spec in (page.get("return") or {}).items():
        parts |= _nested(f"{path} returns {value}", spec)
    return parts


def _nested(path, spec):
    properties = {name: spec[name] for name in PROPERTIES if spec.get(name) is not None}
    if "choices" in properties:
        # Choices may be a mapping to their descriptions.
        properties["choices"] = list(properties["choices"])
    parts = {path: properties}
    for key in ("suboptions", "options", "contains"):
        for name, inner in spec.get(key, {}).items():
            parts |= _nested(f"{path} {name}", inner)
    return parts


def _members(groups, group):
    for entry in groups[group]:
        if isinstance(entry, str):
            yield entry.removeprefix(f"{COLLECTION}.")
        else:
            for extended in entry["metadata"]["extend_group"]:
                yield from _members(groups, extended.removeprefix(f"{COLLECTION}."))
