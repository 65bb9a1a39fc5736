import json

import yaml

from ..sandbox import builders as b
from ..sandbox.proxy import refusal
from .documents import plugin_text

TEMPLATE = "{{ 6 * 7 }}"
STRICT = {"ANSIBLE_INVENTORY_UNPARSED_FAILED": "true"}


def test_the_example_groups_hosts_by_pool_capacity_type_and_expression(cluster, command, tmp_path):
    labels = {b.CAPACITY_TYPE: "on-demand", "topology.kubernetes.io/zone": "a"}
    addresses = {"addresses": [{"type": "InternalIP", "address": "127.0.0.9"}]}
    cluster.create(
        b.pool("gpu-big"),
        b.running("a", pool="gpu-big", labels=labels, status=addresses),
        b.running("b"),
        b.claim("new"),
        b.node("unmanaged"),
    )
    (tmp_path / "fleet.karpenter.yml").write_text(plugin_text("inventory/nodes", "EXAMPLES"))
    output = command("ansible-inventory", "-i", "fleet.karpenter.yml", "--list", **STRICT)
    inventory = json.loads(output, object_hook=lambda found: found.get("__ansible_unsafe", found))
    assert {name: group["hosts"] for name, group in inventory.items() if "hosts" in group} == {
        "nodepool_gpu_big": ["node-a"],
        "nodepool_default": ["new", "node-b"],
        "capacity_type_on_demand": ["node-a"],
        "capacity_type_spot": ["new", "node-b"],
        "blocked": ["node-unmanaged"],
        "with_node": ["node-a", "node-b", "node-unmanaged"],
        "without_node": ["new"],
        "verdict_InUse": ["node-a"],
        "verdict_Blocked": ["node-b"],
        "verdict_Starting": ["new"],
        "verdict_NotManaged": ["node-unmanaged"],
        "zone_a": ["node-a"],
        "zone_unknown": ["new", "node-b", "node-unmanaged"],
    }
    variables = inventory["_meta"]["hostvars"]["node-a"]
    assert (variables["ansible_host"], variables["ansible_user"]) == ("127.0.0.9", "ec2-user")


def test_cluster_text_stays_text_fresh_or_cached(cluster, proxy, command, tmp_path):
    cluster.create(b.running("a", annotations={"note": TEMPLATE}))
    cache = {"cache": True, "cache_plugin": "ansible.builtin.jsonfile", "cache_connection": str(tmp_path / "cache")}
    config = {
        "plugin": "nodeops.karpenter.nodes",
        "compose": {"copied": "annotations.note"},
        "node_pools": "default",
        **cache,
    }
    (tmp_path / "fleet.karpenter.yml").write_text(yaml.safe_dump(config))
    show = (
        "ansible",
        "-i",
        "fleet.karpenter.yml",
        "nodepool_default",
        "-m",
        "debug",
        "-a",
        "msg='{{ annotations.note }} {{ copied }}'",
    )
    assert f"{TEMPLATE} {TEMPLATE}" in command(*show, **STRICT)
    proxy.answer(lambda call: True, refusal(401))
    assert f"{TEMPLATE} {TEMPLATE}" in command(*show, **STRICT)
    for edit in ({"cache": False}, {"node_pools": "gpu"}):
        (tmp_path / "fleet.karpenter.yml").write_text(yaml.safe_dump(config | edit))
        assert "did not accept the credentials" in " ".join(command(*show, status=1, **STRICT).split())


def test_a_misspelt_option_is_refused_and_an_alias_is_not(cluster, command, tmp_path):
    (tmp_path / "fleet.karpenter.yml").write_text("plugin: nodeops.karpenter.nodes\nverify_ssl: true\nnode_pool: gpu\n")
    output = command("ansible-inventory", "-i", "fleet.karpenter.yml", "--list", status=1, **STRICT)
    assert "no option called node_pool. See" in " ".join(output.split())
