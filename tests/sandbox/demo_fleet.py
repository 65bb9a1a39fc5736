"""A small fleet in which each step has something to do."""

from . import builders as b

RESERVED = {b.CAPACITY_TYPE: "reserved", "karpenter.k8s.aws/capacity-reservation-id": "cr-0a1b2c"}
RETIRING = {"example.com/retire": "true"}

VARIABLES = {
    "capacity_instances": f"{b.provider_id('db-1')}=on-demand",
    "disruption_label_selectors": "example.com/retire=true",
}


def objects():
    def workload(name, on, cpu, memory, **fields):
        return b.pod(name, on, containers=[b.container(requests={"cpu": cpu, "memory": memory})], **fields)

    return [
        b.pool("web", "50%"),
        b.pool("db", "1"),
        b.pool("gpu", "10%"),
        *b.running("web-1", pool="web", labels=RETIRING),
        *b.running("web-2", pool="web"),
        *b.joined("web-3", pool="web"),
        *b.running("db-1", pool="db", labels=RESERVED | RETIRING),
        b.overdue("gpu-1", minutes=25, pool="gpu"),
        b.overdue("gpu-2", minutes=4, pool="gpu"),
        workload("shop-1", "web-1", "500m", "1Gi"),
        workload("shop-2", "web-2", "1500m", "3Gi"),
        workload("postgres-0", "db-1", "2", "12Gi", labels={"app": "postgres"}, owned_by="StatefulSet"),
        b.pdb("postgres", {"app": "postgres"}),
    ]
