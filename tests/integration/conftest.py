import os
import subprocess
import sys

import pytest

from ..sandbox.proxy import proxy_to
from ..sandbox.server import OWN_CRDS, running_cluster

CRDS = os.environ.get("KARPENTER_CRDS") or OWN_CRDS


@pytest.fixture(scope="session")
def server():
    with running_cluster(CRDS) as running:
        yield running


@pytest.fixture
def cluster(server, monkeypatch):
    """An empty cluster, which KUBECONFIG points at."""
    server.clear()
    monkeypatch.setenv("KUBECONFIG", str(server.kubeconfig))
    return server


@pytest.fixture(scope="session")
def controlled_server():
    with running_cluster(CRDS, controllers=True) as running:
        yield running


@pytest.fixture
def controlled(controlled_server, monkeypatch):
    """An empty cluster with controllers, a scheduler and `kubelets`, which KUBECONFIG points at."""
    monkeypatch.setenv("KUBECONFIG", str(controlled_server.kubeconfig))
    yield controlled_server
    # Afterwards, so that the controllers are idle while other tests run.
    controlled_server.clear()
    controlled_server.kubelets.reset()


@pytest.fixture
def proxy(request, monkeypatch):
    """Whatever the test runs now goes through this proxy, to `controlled` if the test uses it, or else to `cluster`."""
    cluster = request.getfixturevalue("controlled" if "controlled" in request.fixturenames else "cluster")
    with proxy_to(cluster) as running:
        monkeypatch.setenv("K8S_AUTH_HOST", running.url)
        monkeypatch.setenv("K8S_AUTH_API_KEY", cluster.token)
        yield running


@pytest.fixture
def module(localhost, monkeypatch):
    """Runs a module through pytest-ansible, and returns its result."""
    monkeypatch.setenv("ANSIBLE_PYTHON_INTERPRETER", sys.executable)

    def call(name, **options):
        return getattr(localhost, f"nodeops.karpenter.{name}")(**options)["localhost"]

    return call


@pytest.fixture
def engine(monkeypatch):
    """engine.run, with short pauses between retries."""
    # pytest-ansible makes the collection importable only after this file is loaded.
    from .engine import run

    monkeypatch.setattr("ansible_collections.nodeops.karpenter.plugins.module_utils._cluster.api._FIRST_DELAY", 0.002)
    return run


@pytest.fixture
def command(tmp_path):
    """Runs a program in an empty folder, checks its exit status and returns what it printed."""

    def run(*words, status=0, **variables):
        done = subprocess.run(
            list(map(str, words)),
            cwd=tmp_path,
            env=os.environ | {name: str(value) for name, value in variables.items()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
            check=False,
        )
        assert done.returncode == status, done.stdout
        assert "Traceback" not in done.stdout
        return done.stdout

    return run


@pytest.fixture
def playbook(command):
    """Runs one of the collection's playbooks. Each variable is given as -e name=value gives it: as a string."""

    def run(name, *flags, status=0, **variables):
        extra = [word for key, value in variables.items() for word in ("-e", f"{key}='{value}'")]
        return command("ansible-playbook", f"nodeops.karpenter.{name}", *flags, *extra, status=status)

    return run
