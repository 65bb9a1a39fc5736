"""A check run lists exactly the changes that the real pass then makes."""

from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster.client import Client
from ansible_collections.nodeops.karpenter.plugins.module_utils._report.account import Account
from ansible_collections.nodeops.karpenter.plugins.module_utils._steps.catalog import OF_A_PASS
from ansible_collections.nodeops.karpenter.plugins.module_utils._steps.run import Memory

from ..sandbox import builders as b
from ..sandbox import servers
from ..steps import prepare
from .retiring import ailing, hashed, served
from .test_generated_fleets import RARELY, passes, some_of, worlds

METAL = {"node_pools": ["metal"]}
HOSTS = {"hosts": dict.fromkeys(["s1", "s2", "node-m0", "node-m1", "node-m2"])}


@st.composite
def whole_passes(draw):
    world, steps = draw(worlds()), draw(passes())
    world.add(servers.pool(draw(st.integers(0, 5))), b.pool("cloud", annotations=b.HASHED), hashed("c", pool="cloud"))
    for name in ("m0", "m1", "m2"):
        shape = draw(st.sampled_from([served, served, ailing]))
        world.add(shape(name, pool="metal", claim_deleting=draw(RARELY)), b.replica("shop", name, name))
    world.add(b.deployment("shop", 3), b.pdb("shop", {"app": "shop"}, allowed=draw(st.integers(0, 2))))
    if draw(RARELY):
        world.add(b.ledger(pauses={"1": {"reason": "INC", "node_pools": draw(some_of("metal", "cloud"))}}))
    rule = {"older_than": "30d", "max_in_flight": 2, "replacement": draw(st.sampled_from(["before", "after"]))}
    steps |= {
        "upkeep": {},
        "repair": {"conditions": [{"type": "Ready", "status": "Unknown", "ttl": "15m"}], "max_unhealthy": "60%"},
        "retirement": {"rules": [rule], "scaled_pools": ["metal"]},
        "scaling": METAL,
        "termination": METAL | HOSTS,
        "launch": METAL | HOSTS,
    }
    return world, {step.name: steps[step.name] for step in OF_A_PASS}


def told(world, steps, *, check):
    memory, found = Memory(), {}
    for name, options in steps.items():
        client = Client(world)
        client.wait = lambda seconds: world.pass_time(seconds=seconds)
        account = Account.of(prepare(name, **options).run(client, check_mode=check, memory=memory), check_mode=check)
        found[name] = (
            {key: (entry.action.name, entry.reason) for key, entry in account.changes.items()},
            sorted((entry.subject.key, entry.reason) for entry in account.waiting),
            account.errors.keys(),
            account.failure,
        )
    return found


@settings(max_examples=100)
@given(whole_passes())
def test_a_check_run_with_every_step_on_lists_what_the_real_pass_then_does(case):
    world, steps = case
    preview = told(world, steps, check=True)
    assert world.writes == []
    assert any(changes for changes, *_rest in preview.values())
    assert told(world, steps, check=False) == preview
