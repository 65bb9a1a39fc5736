import yaml

from ansible_collections.nodeops.karpenter.plugins.module_utils._steps.catalog import STEPS

from ..sandbox.binaries import ROOT


def test_every_step_has_its_module_its_action_group_and_its_route():
    runtime = yaml.safe_load((ROOT / "meta/runtime.yml").read_text())
    modules = [path.stem for path in (ROOT / "plugins/modules").glob("*.py") if "run_step(STEP)" in path.read_text()]
    assert (
        sorted(STEPS)
        == sorted(modules)
        == runtime["action_groups"]["k8s"]
        == list(runtime["plugin_routing"]["modules"])
    )
