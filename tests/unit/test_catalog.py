import yaml

from ansible_collections.nodeops.karpenter.plugins.module_utils._steps import catalog
from ansible_collections.nodeops.karpenter.plugins.module_utils._steps.catalog import STEPS

from ..integration.documents import code_blocks
from ..sandbox import builders as b
from ..sandbox.binaries import ROOT
from .world import World, done


def test_every_step_has_its_module_its_action_group_and_its_route():
    runtime = yaml.safe_load((ROOT / "meta/runtime.yml").read_text())
    modules = [path.stem for path in (ROOT / "plugins/modules").glob("*.py") if "run_step(STEP)" in path.read_text()]
    assert (
        sorted(STEPS)
        == sorted(modules)
        == sorted(set(runtime["action_groups"]["k8s"]) - {"fleet_report"})
        == sorted(runtime["plugin_routing"]["modules"].keys() - {"ec2_capacity_info"})
    )


def test_the_step_in_the_contributors_guide_works(monkeypatch):
    module = {"__package__": catalog.__package__, "__name__": f"{catalog.__package__}.greeting"}
    exec(code_blocks("CONTRIBUTING.md", "Adding a step")[0], module)
    monkeypatch.setitem(STEPS, "greeting", module["STEP"])
    world = World(b.claim("a"), b.claim("b"))
    assert done(world.outcome("greeting", names=["a"])) == {"a": "greeted"}
    assert done(world.outcome("greeting")) == {"b": "greeted"}
