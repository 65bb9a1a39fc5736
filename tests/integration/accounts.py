"""Tokens that hold exactly the permissions that deploy/kubernetes grants."""

from itertools import product

import yaml

from ..sandbox.binaries import ROOT

KUBERNETES = ROOT / "deploy/kubernetes"
WRITER = "karpenter-reconciler"
READER = "karpenter-reconciler-read-only"


def token_with(cluster, *overlays, like=WRITER):
    """A token with the base's rules for the account `like`, and those of the overlays, such as "termination".

    Each combination has a service account and roles of its own, so one test's overlay never reaches another test.
    """
    account = ".".join(["like", like, *sorted(overlays)])
    subject = {"kind": "ServiceAccount", "name": account, "namespace": "default"}
    objects = [{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": account, "namespace": "default"}}]
    grants = [
        grant for folder in ("rbac", *overlays) for grant in _grants(rendered(cluster, KUBERNETES / folder), like)
    ]
    for role, binding in grants:
        name = f"{account}:{role['metadata']['name']}"
        objects.append(_renamed(role, name))
        objects.append(
            _renamed(binding, name) | {"roleRef": binding["roleRef"] | {"name": name}, "subjects": [subject]}
        )
    manifest = cluster.folder / f"{account}.yaml"
    manifest.write_text(yaml.safe_dump_all(objects))
    cluster.kubectl("apply", "-f", manifest)

    token = cluster.token_of(account)
    for role, binding in grants:
        _wait_for_rules(cluster, token, role["rules"], binding["metadata"].get("namespace", ""))
    return token


def rendered(cluster, folder):
    return list(yaml.safe_load_all(cluster.kubectl("kustomize", folder).stdout))


def _grants(objects, account):
    """Each role that is bound to the account, with its binding."""
    by_name = {(obj["kind"], obj["metadata"]["name"]): obj for obj in objects}
    for binding in objects:
        if {"kind": "ServiceAccount", "name": account, "namespace": WRITER} in binding.get("subjects", []):
            yield by_name[binding["roleRef"]["kind"], binding["roleRef"]["name"]], binding


def _renamed(obj, name):
    return obj | {"metadata": obj["metadata"] | {"name": name}}


def _wait_for_rules(cluster, token, rules, namespace):
    for rule in rules:
        name = rule.get("resourceNames", [""])[0]
        for verb, resource, group in product(rule["verbs"], rule["resources"], rule["apiGroups"]):
            cluster.wait_until_allowed(token, verb, resource, group, namespace, name)
