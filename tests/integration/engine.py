"""A step run in this process, for tests that need many runs or their own timing."""

from ansible_collections.nodeops.karpenter.plugins.module_utils._ansible.execution import execute
from ansible_collections.nodeops.karpenter.plugins.module_utils._steps.catalog import STEPS

from ..steps import parameters


def run(name, *, check=False, **options):
    return {"failed": False} | execute(
        STEPS[name], parameters(name, **options), check_mode=check, diff_mode=True
    ).result
