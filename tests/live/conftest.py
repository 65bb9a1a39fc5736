"""These tests run when KARPENTER_BINARY names Karpenter with its kwok provider.

The sandbox's own CRDs are enough for it. Set KARPENTER_CRDS to have Karpenter's defaults and validation too.
As released, that program opens its metrics and health ports on every interface, and has no flag for the address.
"""

import os
from pathlib import Path

import pytest

from ..integration.conftest import command, controlled, controlled_server, engine, module, playbook, proxy  # noqa: F401
from ..sandbox.server import install_crds
from .karpenter import running_karpenter


@pytest.fixture(scope="session", autouse=True)
def karpenter_program():
    if not os.environ.get("KARPENTER_BINARY"):
        pytest.skip("Set KARPENTER_BINARY to Karpenter's program, built with its kwok provider.")
    program = Path(os.environ["KARPENTER_BINARY"]).resolve()
    if not (program.is_file() and os.access(program, os.X_OK)):
        pytest.fail(f"KARPENTER_BINARY is set, but {program} is not a program.", pytrace=False)
    return program


@pytest.fixture(scope="session")
def _kwok_crds(controlled_server):  # noqa: F811
    install_crds(controlled_server, Path(__file__).with_name("crds"))


@pytest.fixture
def karpenter(karpenter_program, _kwok_crds, controlled):  # noqa: F811
    """A Karpenter in `controlled`. Each test gets a new process, which remembers nothing of the test before."""
    with running_karpenter(karpenter_program, controlled) as running:
        yield running
