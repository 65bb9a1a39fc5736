"""Finds etcd, kubectl and the Kubernetes servers, or fetches them from conda-forge."""

import asyncio
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
PACKAGES = {"etcd": "etcd", "kube-apiserver": "kubernetes-server", "kubectl": "kubernetes-client"}
COME_WITH_THE_APISERVER = ("kube-controller-manager", "kube-scheduler")


def find(program):
    if assets := os.environ.get("KUBEBUILDER_ASSETS"):
        path = Path(assets).resolve() / program
        if not path.exists():
            sys.exit(f"KUBEBUILDER_ASSETS is set, but there is no {path}.")
        return path
    if program in COME_WITH_THE_APISERVER:
        return find("kube-apiserver").with_name(program)
    version = "3" if program == "etcd" else os.environ.get("KUBERNETES_VERSION", "1.34")
    prefix = BUILD / "bin" / f"{program}-{version}"
    fetched = prefix / "fetched"
    if not fetched.exists():
        print(f"Downloading {program} {version} from conda-forge (once, 25 to 65 MB)...", flush=True)
        try:
            fetch(f"{PACKAGES[program]} {version}.*", prefix)
        except Exception as error:  # rattler's errors share no base class
            sys.exit(
                f"Cannot download {program}: {error}\n"
                "Check the network, or set KUBEBUILDER_ASSETS to a folder with etcd, kube-apiserver and kubectl."
            )
        fetched.touch()
    return prefix / "bin" / program


def fetch(spec, prefix):
    from rattler import VirtualPackage, install, solve

    records = asyncio.run(solve(["conda-forge"], [spec], virtual_packages=VirtualPackage.detect()))
    # The server's package depends on the kubelet's, which we never run.
    asyncio.run(install([r for r in records if r.name.normalized != "kubernetes-node"], prefix, show_progress=False))


if __name__ == "__main__":
    for name in PACKAGES:
        find(name)
    # rattler's threads can crash an interpreter that shuts down just after a download.
    os._exit(0)
