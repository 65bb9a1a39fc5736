import shutil
import subprocess

import pytest

from ...sandbox.binaries import ROOT
from ..accounts import KUBERNETES, READER, WRITER
from .shipped import DEPLOY


@pytest.fixture(scope="session")
def tokens(server):
    """Applies the base, and returns the tokens of its two accounts."""
    applied = server.kubectl("apply", "-k", KUBERNETES)
    # The namespace has the server warn of a workload that breaks the restricted Pod Security Standard.
    assert applied.stderr == ""
    writer, reader = server.token_of(WRITER, WRITER), server.token_of(READER, WRITER)
    server.wait_until_allowed(writer, "create", "events", "", "default")
    for token in (writer, reader):
        server.wait_until_allowed(token, "list", "nodes")
        server.wait_until_allowed(token, "list", "configmaps", "", "kube-system", "nodeops-karpenter")
    return writer, reader


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A copy of deploy/, with the collection's tarball where the docs put it."""
    copy = shutil.copytree(DEPLOY, tmp_path_factory.mktemp("built") / "deploy")
    build = ["ansible-galaxy", "collection", "build", "--force", "--output-path", copy / "awx/collections", ROOT]
    subprocess.run(build, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return copy
