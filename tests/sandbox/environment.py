"""An environment in which Ansible finds this checkout, and can reach nothing but a sandbox."""

import os
import sys
from pathlib import Path

from .binaries import BUILD, ROOT

COLLECTIONS = ROOT / "collections"
_FOREIGN_PREFIXES = ("K8S_AUTH_", "KUBERNETES_SERVICE_", "AWS_", "ANSIBLE_")


def link_collection():
    """Link the parts one by one: a link to the whole checkout would contain itself."""
    target = COLLECTIONS / "ansible_collections" / "nodeops" / "karpenter"
    target.mkdir(parents=True, exist_ok=True)
    for part in ("galaxy.yml", "meta", "playbooks", "plugins", "roles"):
        if not (target / part).is_symlink():
            (target / part).symlink_to(Path("../../../..") / part)


def is_foreign(variable):
    return variable.startswith(_FOREIGN_PREFIXES) or variable.lower().endswith("_proxy")


def settings(kubeconfig):
    return {
        "KUBECONFIG": str(kubeconfig),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "ANSIBLE_COLLECTIONS_PATH": str(COLLECTIONS),
        "ANSIBLE_CONFIG": str(Path(__file__).with_name("ansible.cfg")),
        "ANSIBLE_HOME": str(BUILD / "ansible-home"),
        # ansible-core imports a cipher that recent releases of cryptography complain about.
        "PYTHONWARNINGS": "ignore:DSA is deprecated",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }


def isolated(kubeconfig):
    return {name: value for name, value in os.environ.items() if not is_foreign(name)} | settings(kubeconfig)


if __name__ == "__main__":
    link_collection()
