"""An object that cannot be written uses up no limit, and starves no other."""

import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import ServerTrouble
from ansible_collections.nodeops.karpenter.plugins.module_utils._kubernetes import selectors
from ansible_collections.nodeops.karpenter.plugins.module_utils._kubernetes.pdbs import PdbIndex
from ansible_collections.nodeops.karpenter.plugins.module_utils._kubernetes.pods import Pod

from ..sandbox import builders as b
from .world import World, done, waiting

ALL = {"node_pools": ["default"]}


def errors(outcome):
    return sorted(subject.name for subject in outcome.errors)


def left(world):
    return [claim["metadata"]["name"] for claim in world.all("NodeClaim")]


def fail_with(world, status, matches):
    def before(request):
        if matches(request):
            raise ServerTrouble(f"it answered {status}", status, may_have_landed=True)

    world.before = before


def test_refused_deletes_use_up_no_limit():
    world = World(*(b.overdue(name, minutes) for name, minutes in zip("abcde", range(50, 20, -5), strict=False)))
    world.refuse(lambda request: request.verb == "delete" and request.name in "ab")
    outcome = world.outcome("liveness", max_deletions=2)
    assert (left(world), errors(outcome)) == (["a", "b", "e"], ["a", "b"])
    assert (waiting(outcome.last_plan), list(outcome.warnings.values())) == (
        {"e": "MaxDeletionsReached"},
        [{"e": None}],
    )


def test_a_pool_whose_deletes_are_all_refused_does_not_starve_another():
    world = World([b.overdue(f"a{number}", 40, pool="a") for number in range(150)], b.overdue("z", pool="z"))
    world.refuse(lambda request: request.verb == "delete" and request.name != "z")
    outcome = world.outcome("liveness", max_deletions=1)
    assert done(outcome) == {"z": "deleted"}


def test_a_run_in_which_every_delete_is_refused_ends_after_a_hundred_rounds():
    world = World([b.overdue(f"a{number}") for number in range(110)])
    world.refuse(lambda request: request.verb == "delete")
    outcome = world.outcome("liveness", max_deletions=1)
    assert (len(outcome.errors), "Stopped early" in str(outcome.failure)) == (100, True)


def test_a_delete_that_may_yet_land_keeps_its_place_in_the_limit():
    world = World(b.overdue("a", 40), b.overdue("b"))
    fail_with(world, 504, lambda request: request.verb == "delete" and request.name == "a")
    assert waiting(world.outcome("liveness", max_deletions=1).last_plan) == {"b": "MaxDeletionsReached"}


@pytest.mark.parametrize("refused", ["node-n0", "n0"], ids=["the taint", "its confirmation"])
def test_a_node_that_cannot_be_tainted_gives_its_budget_to_the_next(refused):
    world = World(b.pool("default", "1"), b.fleet(3))
    world.refuse(lambda request: request.verb == "patch" and request.name == refused)
    outcome = world.outcome("disruption_taint", **ALL)
    assert (world.tainted(), errors(outcome)) == (["n1"], ["node-n0"])
    assert waiting(outcome.last_plan) == {"node-n2": "DisruptionBudget"}


def test_a_pool_whose_writes_all_use_up_their_tries_is_given_up_alone():
    world = World(*(b.joined(f"a{number:02}", pool="a") for number in range(30)), b.joined("z", pool="z"))
    fail_with(world, 500, lambda request: request.verb == "patch" and request.name.startswith("node-a"))
    outcome = world.outcome("registration")
    assert (done(outcome), len(outcome.errors)) == ({"z": "registered"}, 30)
    assert "Stopped early in the pool a" in str(outcome.failure)


def test_a_check_run_of_the_taint_says_what_would_happen():
    world = World(b.pool("default", "2"), b.fleet(3))
    returned = world.result("disruption_taint", check=True, **ALL)
    assert returned["changes"][0]["message"] == "karpenter.sh/disrupted:NoSchedule for manual"
    assert returned["waiting"][0]["message"].endswith("2 tainted, not Ready, deleting or in flight")


def test_the_taint_reads_the_pods_of_few_nodes_however_many_are_selected():
    world = World(b.pool("default", "1"), b.fleet(300), b.pod("p", "n0", protected="true"))
    world.run("disruption_taint", **ALL)
    assert world.tainted() == ["n1"]
    assert "pods" not in world.reads
    assert len({read for read in world.reads if read.startswith("pods ")}) < 15


def test_many_blocked_nodes_cost_few_rounds_of_reading():
    world = World(b.pool("default", "1"), b.fleet(300), [b.pod(f"p{n}", f"n{n}", protected="true") for n in range(300)])
    assert set(waiting(world.run("disruption_taint", **ALL)).values()) == {"PodDoNotDisrupt"}
    assert len(world.reads) < 110


def test_a_pod_is_compared_with_few_of_a_thousand_pdbs_that_ask_for_a_label_to_exist(monkeypatch):
    comparisons, matches = [], selectors.matches
    monkeypatch.setattr(selectors, "matches", lambda *given: comparisons.append(given) or matches(*given))
    exists = [{"matchExpressions": [{"key": f"app-{number}", "operator": "Exists"}]} for number in range(1000)]
    index = PdbIndex(b.pdb(f"pdb-{number}", selector) for number, selector in enumerate(exists))
    for number in range(5000):
        pod = Pod.parse(b.pod("p", "a", labels={f"app-{number % 1000}": str(number)}))
        assert index.objections(pod) == [(f"default/pdb-{number % 1000}", "allows no disruption")]
    assert len(comparisons) == 5000
