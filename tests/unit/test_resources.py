import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.nodeops.karpenter.plugins.module_utils._kubernetes import pod_resources
from ansible_collections.nodeops.karpenter.plugins.module_utils._kubernetes import quantities as q

from ..sandbox import builders as b

NANO = {
    "n": 1,
    "u": 10**3,
    "m": 10**6,
    "": 10**9,
    "k": 10**12,
    "M": 10**15,
    "G": 10**18,
    "e3": 10**12,
    "Ki": 2**10 * 10**9,
    "Gi": 2**30 * 10**9,
}


@given(st.lists(st.tuples(st.integers(0, 10**9), st.sampled_from(sorted(NANO))), min_size=1))
def test_sums_are_exact(parts):
    total = q.total(q.parse_all({"memory": f"{count}{suffix}"}) for count, suffix in parts)
    assert total == {"memory": sum(count * NANO[suffix] for count, suffix in parts)}


@given(st.sampled_from(["cpu", "memory"]), st.integers(-(10**9), 10**9), st.sampled_from(sorted(NANO.values())))
def test_rendering_loses_nothing(resource, count, unit):
    assert q.parse(q.render(resource, count * unit)) == count * unit


@pytest.mark.parametrize(
    ("resource", "given", "rendered"),
    [
        ("cpu", "1.5", "1500m"),
        ("cpu", "2000", "2000"),
        ("cpu", 0, "0"),
        ("memory", "0", "0"),
        ("memory", "1.5Gi", "1536Mi"),
        ("memory", "128M", "128M"),
        ("cpu", "0.1n", "1n"),
    ],
)
def test_renders_as_people_write(resource, given, rendered):
    assert q.render(resource, q.parse(given)) == rendered


def test_absurd_quantities_are_capped_or_count_as_nothing():
    assert (q.parse("1e999999999"), q.parse("1e1.5")) == ((2**63 - 1) * 10**9, 0)


def cpu(name, amount, **fields):
    return b.container(name, {"cpu": amount}, {"cpu": amount}, **fields)


def totals(**spec):
    pod = b.pod("p", "a", **spec)
    return q.render_all(pod_resources.requests(pod)), q.render_all(pod_resources.limits(pod))


@pytest.mark.parametrize(
    ("init", "expected"),
    [
        ([], "3"),
        ([cpu("i", "4")], "4"),
        ([cpu("s", "2", restartPolicy="Always")], "5"),
        ([cpu("s", "2", restartPolicy="Always"), cpu("i", "4")], "6"),
        ([cpu("i", "4"), cpu("s", "2", restartPolicy="Always")], "5"),
    ],
)
def test_init_containers_count_with_the_sidecars_before_them(init, expected):
    assert (
        totals(containers=[cpu("a", "1"), cpu("b", "2")], initContainers=init) == ({"cpu": expected, "pods": "1"},) * 2
    )


def test_pod_level_resources_replace_and_overhead_makes_no_limit():
    requests, limits = totals(
        containers=[b.container("a", {"cpu": "1", "nvidia.com/gpu": "1"})],
        resources={"requests": {"cpu": "3", "nvidia.com/gpu": "9"}, "limits": {"cpu": "4"}},
        overhead={"cpu": "100m", "memory": "1Mi"},
    )
    assert requests == {"cpu": "3100m", "memory": "1Mi", "nvidia.com/gpu": "1", "pods": "1"}
    assert limits == {"cpu": "4100m", "pods": "1"}


@pytest.mark.parametrize(
    ("spec", "reason", "expected"), [("1", "Deferred", "3"), ("8", "Deferred", "8"), ("8", "Infeasible", "3")]
)
def test_a_resize_holds_the_larger_request(spec, reason, expected):
    status = {
        "containerStatuses": [
            {"name": "a", "resources": {"requests": {"cpu": "2"}}, "allocatedResources": {"cpu": "3"}}
        ],
        "conditions": [b.condition("PodResizePending", reason=reason)],
    }
    requests, limits = totals(containers=[cpu("a", spec)], status=status)
    assert (requests["cpu"], limits["cpu"]) == (expected, spec)
