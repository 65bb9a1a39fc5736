"""A module's planner with its real option parser and defaults, without Ansible around it."""

from importlib import import_module
from unittest import mock

from ansible_collections.nodeops.karpenter.plugins.module_utils import _runner

MODULES = "ansible_collections.nodeops.karpenter.plugins.modules"


def prepare(name, **given):
    """Returns the planner, as a function of a snapshot and a time, and the complete parameters."""
    module = import_module(f"{MODULES}.{name}")
    with mock.patch.object(module, "run_step") as run_step:
        module.main()
    parse, plan, own_spec = run_step.call_args.args
    spec = _runner.CLUSTER_SPEC | own_spec
    assert given.keys() <= spec.keys()
    params = {option: rules.get("default") for option, rules in spec.items()} | given
    options = parse(params)
    return lambda snapshot, now: plan(snapshot, options, now), params
