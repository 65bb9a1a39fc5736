from ..sandbox import builders as b
from .world import World, warned

STEP = "node_info"


def describe(*objects, **options):
    return {node["name"]: node for node in World(*objects).plan(STEP, **options).returned["nodes"]}


def pick(node, *fields):
    return tuple(node[field] for field in fields)


def test_gives_the_claims_view_until_the_node_registers():
    claim = b.overdue("a", 5, labels={"from": "claim"}, annotations={"from": "claim"}, taints=[b.taint("claim")])
    node = describe(claim, b.node("a", labels={"from": "node"}, taints=[b.taint("node")]))["a"]
    assert pick(node, "node", "node_claim", "hostname", "state", "registered", "ttl_left") == (
        "node-a",
        "a",
        "a",
        "Registering",
        False,
        600,
    )
    assert (node["labels"]["from"], node["annotations"], node["taints"]) == (
        "claim",
        {"from": "claim"},
        [b.taint("claim")],
    )


def test_hides_startup_and_ephemeral_taints_and_fills_in_capacity_until_it_initializes():
    taints = [b.taint("agent"), b.taint("node.kubernetes.io/not-ready"), b.taint("kept")]
    promised = {"cpu": "8", "nvidia.com/gpu": 2, "pods": "50"}
    claim, node = b.registered(
        "a", taints=taints, startupTaints=[b.taint("agent")], status={"capacity": promised, "allocatable": promised}
    )
    node["status"] |= dict.fromkeys(["capacity", "allocatable"], {"cpu": "4", "nvidia.com/gpu": "0"})  # noqa: RUF024
    filled = {"cpu": "4", "nvidia.com/gpu": "2", "pods": "50"}
    fields = ("taints", "capacity", "allocatable", "ttl_left")
    assert pick(describe(claim, node)["node-a"], *fields) == ([b.taint("kept")], filled, filled, None)
    node["metadata"]["labels"][b.INITIALIZED] = "true"
    assert pick(describe(claim, node)["node-a"], *fields) == (taints, *[node["status"]["capacity"]] * 2, None)


def test_covers_unmanaged_nodes_and_claims_with_no_node():
    bare = b.node(None, name="bare", labels={"kubernetes.io/hostname": "host"})
    del bare["status"]
    nodes = describe(bare, b.claim("a", status={"allocatable": {"cpu": "2"}}), b.claim("b", launched=False, pool=None))
    fields = ("managed", "registered", "initialized", "ready", "provider_id", "hostname", "node_pool", "available")
    assert pick(nodes["bare"], *fields) == (False, True, True, False, None, "host", None, {})
    assert pick(nodes["a"], *fields) == (True, False, False, False, b.provider_id("a"), "a", "default", {"cpu": "2"})
    assert pick(nodes["b"], *fields) == (True, False, False, False, None, "b", None, {})


def test_deleting_is_karpenters_answer_and_the_state_looks_at_the_node_too():
    nodes = describe(
        b.running("claim", claim_deleting=True),
        b.running("instance", b.condition("InstanceTerminating")),
        b.running("managed", deleting=True),
        b.node("unmanaged", deleting=True),
    )
    assert [pick(node, "deleting", "state") for node in nodes.values()] == [
        (flag, "Deleting") for flag in (True, True, False, True)
    ]


def test_sums_the_pods_that_hold_resources_and_lists_those_that_would_move():
    def pod(name, **fields):
        return b.pod(
            name,
            "a",
            containers=[b.container("c", {"cpu": "1100m", "example.com/x": "1"}, {"memory": "1Gi"})],
            **fields,
        )

    pods = [
        pod("app"),
        pod("daemon", owned_by="DaemonSet"),
        pod("done", phase="Succeeded"),
        pod("going", deleting=True),
    ]
    pods += [pod("mirror", owned_by="Node"), pod("stateful", owned_by="StatefulSet", deleting=True)]
    node = describe(b.running("a"), pods)["node-a"]
    assert node["pod_requests"] == {"cpu": "5500m", "example.com/x": "5", "pods": "5"}
    assert node["pod_limits"] == {"memory": "5Gi", "pods": "5"}
    assert node["daemonset_requests"] == {"cpu": "1100m", "example.com/x": "1", "pods": "1"}
    assert node["daemonset_limits"] == {"memory": "1Gi", "pods": "1"}
    assert node["available"] == {"cpu": "-1500m", "memory": "16Gi", "pods": "105"}
    assert (len(node["pods"]), node["reschedulable_pods"]) == (6, ["default/app", "default/stateful"])


def test_host_ports_are_those_of_the_main_containers():
    ports = [{"containerPort": 1}, {"hostPort": 80}, {"hostPort": 53, "hostIP": "::1", "protocol": "UDP"}]
    pod = b.pod(
        "p", "a", containers=[b.container(ports=ports)], initContainers=[b.container("i", ports=[{"hostPort": 9}])]
    )
    assert describe(b.running("a"), pod)["node-a"]["host_ports"] == [
        {"ip": "0.0.0.0", "port": 80, "protocol": "TCP", "pod": "default/p"},
        {"ip": "::1", "port": 53, "protocol": "UDP", "pod": "default/p"},
    ]


def test_counts_distinct_volumes_by_driver_against_the_limits():
    bound = ("csi", "in-tree", "nfs", "lost")
    volumes = [
        {"name": name, "persistentVolumeClaim": {"claimName": name}}
        for name in (*bound, "unbound", "classless", "absent")
    ]
    world = World(
        b.running("a"),
        b.pod("p", "a", volumes=[*volumes, {"name": "tmp", "ephemeral": {}}, {"name": "dir", "emptyDir": {}}]),
        b.pod("q", "a", volumes=volumes[:1]),
        [b.volume_claim(name, volumeName=name) for name in bound],
        [
            b.volume_claim(name, storageClassName=cls)
            for name, cls in (("unbound", "gp2"), ("p-tmp", "fast"), ("classless", "gone"))
        ],
        [
            b.volume("csi", csi={"driver": "fast.csi"}),
            b.volume("in-tree", awsElasticBlockStore={"volumeID": "v"}),
            b.volume("nfs", nfs={}),
        ],
        [b.storage_class("gp2", "kubernetes.io/aws-ebs"), b.storage_class("fast", "fast.csi")],
        b.csi_node("a", {"ebs.csi.aws.com": {"count": 25}, "fast.csi": None, "none.csi": {}}),
    )
    plan = world.plan(STEP)
    assert plan.returned["nodes"][0]["volumes"] == {
        "ebs.csi.aws.com": {"used": 2, "limit": 25},
        "fast.csi": {"used": 2, "limit": None},
        "none.csi": {"used": 0, "limit": 0},
    }
    assert warned(plan) == ["default/lost"]


def test_fields_narrow_the_entries_and_the_reads():
    world = World(b.running("a"), b.pod("p", "a"))
    assert world.plan(STEP, fields=["Ready"]).returned["nodes"] == [{"name": "node-a", "ready": True}]
    assert world.reads == ["nodepools", "nodeclaims", "nodes"]


def test_limit_keeps_the_troubled_ones():
    objects = (
        b.fleet(3),
        b.node("a-unmanaged"),
        b.tainted("t"),
        b.pod("p", "n2", protected="true"),
        b.running("z", ready="False"),
        b.claim("y"),
    )
    assert list(describe(*objects, limit=5)) == ["node-z", "y", "node-n2", "node-t", "node-n0"]


def test_pools_say_what_each_budget_allows_now():
    night = {"nodes": "0", "schedule": "0 22 * * *", "duration": "8h"}
    pool = b.pool(
        "default",
        "50%",
        {"nodes": "1", "reasons": ["Drifted"]},
        night,
        conditions=[b.condition("NodeRegistrationHealthy")],
    )
    info = World(pool, b.fleet(4), b.tainted("t"), b.claim("new"), b.running("lost", pool="gone")).plan(STEP).returned
    default, gone = info["node_pools"]
    assert pick(default, "health", "nodes", "ready", "initialized", "disrupting") == ("True", 6, 5, 5, 1)
    assert default["allowed"] == {"Requested": 0, "Drifted": 0, "Empty": 2, "Underutilized": 2}
    assert [pick(budget, "active", "allowed") for budget in default["budgets"]] == [(True, 2), (True, 0), (False, None)]
    assert (gone["exists"], gone["allowed"]["Empty"]) == (False, 0)
    assert [node["name"] for node in info["nodes"] if not node["held_by_budget"]] == ["new", "node-t"]
