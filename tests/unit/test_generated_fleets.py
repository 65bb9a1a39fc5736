"""Invariants that hold for any fleet. World.run also fails a step that never settles."""

from hypothesis import given, settings
from hypothesis import strategies as st

from ..looks import annotations, conditions, labels, taint_keys, verdict
from ..sandbox import builders as b
from .world import World

NAMES = ("a", "b", "c", "d", "e")
STATUS = st.sampled_from(["True", "True", "False", "Unknown"])
RARELY = st.sampled_from([False, False, False, False, True])
OURS = {"Ready", "Launched", "Registered", "Initialized", "NodeReady", "DisruptionReason", "NodeRegistrationHealthy"}


def some_of(*items):
    return st.lists(st.sampled_from(range(len(items))), unique=True).map(lambda picks: [items[i] for i in picks])


@st.composite
def unsettled(draw, name):
    types = draw(some_of("Registered", "Initialized", "Ready", "NodeReady", "DisruptionReason", "Foreign"))
    stamp = st.sampled_from([{}, {"observedGeneration": 0}, {"observedGeneration": 1}])
    held = [
        b.condition(type_, draw(STATUS), "Why", draw(st.sampled_from([1, 20, 90])), **draw(stamp)) for type_ in types
    ]
    capacity = {b.CAPACITY_TYPE: draw(st.sampled_from(["spot", "reserved"]))}
    claim = b.claim(
        name,
        *held,
        pool=draw(st.sampled_from(["default", "default", "gone", None])),
        launched=not draw(RARELY),
        labels=capacity,
        deleting=draw(RARELY),
        taints=draw(some_of(b.taint("dedicated"))),
        startupTaints=draw(some_of(b.taint("agent"))),
    )
    nodes = [
        b.node(
            name,
            name=f"node-{name}{'-twin' * number}",
            taints=draw(some_of(b.UNREGISTERED, b.taint("foreign"), b.taint("agent"), b.taint(b.DISRUPTED))),
            labels=dict(
                draw(
                    some_of(
                        (b.REGISTERED, "true"),
                        (b.INITIALIZED, "true"),
                        (b.POOL, "default"),
                        ("foreign", "true"),
                        *capacity.items(),
                    )
                )
            ),
            annotations=dict(draw(some_of(("foreign", "true")))),
            finalizers=draw(some_of("example.com/foreign")),
            ready=draw(STATUS),
            deleting=draw(RARELY),
        )
        for number in range(draw(st.sampled_from([0, 1, 1, 1, 2])))
    ]
    return nodes if draw(RARELY) else [claim, *nodes]


@st.composite
def worlds(draw):
    world = World(
        b.pool("default", draw(st.sampled_from(["0", "1", "2", "50%", "100%"])), conditions=[b.condition("Foreign")])
    )
    for name in NAMES:
        shape = draw(st.sampled_from(["unsettled", "unsettled", "running", "tainted"]))
        if shape == "unsettled":
            world.add(draw(unsettled(name)))
        elif shape == "running":
            world.add(b.running(name, ready=draw(STATUS)))
        else:
            world.add(b.tainted(name, confirmed=draw(st.booleans()), minutes=draw(st.integers(1, 3))))
        if draw(RARELY):
            world.add(b.pod(name, name, protected="true"))
    return world


@st.composite
def passes(draw):
    """The steps of one pass, with their options. None forces, and none sets initialization_ttl."""
    taint = draw(st.sampled_from([{}, {"exclusive": True}, {"state": "absent"}, {"key": "example.com/drain"}]))
    return {
        "registration": {"missing_taint": draw(st.sampled_from(["register", "reject"]))},
        "initialization": {},
        "liveness": {"launch_ttl": draw(st.sampled_from([None, "5m"]))},
        "ready_condition": {"roll_up": draw(st.booleans())},
        "capacity_type": {"instances": {b.provider_id(name): "on-demand" for name in NAMES}},
        "disruption_taint": {"names": [f"node-{name}" for name in draw(some_of(*NAMES))], **taint},
    }


def run(world, steps):
    before = World(list(world.objects.values()))
    for step, options in steps.items():
        world.run(step, **options)
    return before


@settings(max_examples=200)
@given(worlds(), passes())
def test_planning_again_after_a_pass_gives_nothing(world, steps):
    run(world, steps)
    assert {step: world.plan(step, **options).changes for step, options in steps.items()} == {
        step: [] for step in steps
    }


@given(worlds(), passes())
def test_no_registered_claim_is_deleted(world, steps):
    for claim in run(world, steps).all("NodeClaim"):
        if conditions(claim).get("Registered", {}).get("status") == "True":
            assert world.claim(claim["metadata"]["name"])


@given(worlds())
def test_initialization_ttl_deletes_no_initialized_claim(world):
    for claim in run(world, {"liveness": {"initialization_ttl": "1s"}}).all("NodeClaim"):
        if all((verdict(claim, type_) or [""])[0] == "True" for type_ in ("Registered", "Initialized")):
            assert world.claim(claim["metadata"]["name"])


@settings(max_examples=200)
@given(worlds(), passes())
def test_nothing_unmanaged_or_foreign_is_changed(world, steps):
    def foreign(obj):
        return (
            labels(obj).get("foreign"),
            annotations(obj).get("foreign"),
            "example.com/foreign" in obj["metadata"].get("finalizers", []),
            [
                t
                for t in obj["spec"].get("taints", [])
                if t["key"] == "foreign" or (t["key"] == b.DISRUPTED and "timeAdded" not in t)
            ],
            {type_: entry for type_, entry in conditions(obj).items() if type_ not in OURS or obj["kind"] == "Node"},
        )

    before = run(world, steps)
    claimed = {claim.get("status", {}).get("providerID") for claim in before.all("NodeClaim")}
    for key, obj in world.objects.items():
        if obj["kind"] == "ConfigMap":
            continue
        assert foreign(obj) == foreign(before.objects[key])
        unmanaged = obj["kind"] == "Node" and obj["spec"]["providerID"] not in claimed
        if unmanaged or (obj["kind"] == "NodeClaim" and "deletionTimestamp" in obj["metadata"]):
            assert obj == before.objects[key]


@given(
    st.integers(0, 100),
    st.lists(st.tuples(st.booleans(), RARELY), min_size=1, max_size=12),
    st.lists(st.sets(st.integers(0, 11)), max_size=4),
)
def test_no_sequence_of_passes_creeps_past_a_budget(percent, nodes, selections):
    world = World(b.pool("default", f"{percent}%"))
    for number, (blocked, down) in enumerate(nodes):
        world.add(
            b.running(f"n{number}", ready=str(not down)),
            [b.pod(f"p{number}", f"n{number}", protected="true")] * blocked,
        )
    for selection in selections:
        world.run("disruption_taint", names=[f"n{number}" for number in selection])
    tainted = [b.DISRUPTED in taint_keys(world.node(f"n{number}")) for number in range(len(nodes))]
    out = sum(taint or down for taint, (_, down) in zip(tainted, nodes, strict=True))
    assert not any(tainted) or out <= -(-percent * len(nodes) // 100)
    assert not any(taint and blocked for taint, (blocked, _) in zip(tainted, nodes, strict=True))
