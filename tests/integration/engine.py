"""A step run in this process, for tests that need many runs or their own timing."""

from contextlib import closing

from ansible_collections.nodeops.karpenter.plugins.module_utils import _result
from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster.api import Api
from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster.reconcile import reconcile

from ..steps import prepare


def run(name, *, check=False, **options):
    planner, params = prepare(name, **options)
    with closing(Api(params)) as api:
        outcome = reconcile(api, planner, check_mode=check)
    return _result.build(outcome, check_mode=check, diff_mode=True) | {"warnings": _result.warnings(outcome)}
