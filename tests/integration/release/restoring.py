"""Putting a cluster back as a release left it."""

import yaml

from . import FOLDER


def restore(cluster, name):
    """The server gives each object a new uid, so the owner references follow."""
    uids = {}
    for obj in yaml.safe_load((FOLDER / name).read_text()):
        for owner in obj["metadata"].get("ownerReferences", []):
            owner["uid"] = uids[owner["uid"]]
        for created in cluster.create(obj):
            uids[obj["metadata"]["uid"]] = created["metadata"]["uid"]
