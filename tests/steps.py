"""A step with its real option parser and defaults, without Ansible around it."""

from ansible_collections.nodeops.karpenter.plugins.module_utils._ansible.arguments import specification
from ansible_collections.nodeops.karpenter.plugins.module_utils._steps.catalog import STEPS
from ansible_collections.nodeops.karpenter.plugins.module_utils._steps.run import Task

MODULES = "ansible_collections.nodeops.karpenter.plugins.modules"


def parameters(name, **given):
    spec = specification(STEPS[name])
    assert given.keys() <= spec.keys()
    return {option: rules.get("default") for option, rules in spec.items()} | given


def prepare(name, **given):
    return Task(STEPS[name], parameters(name, **given))
