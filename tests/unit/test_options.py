import os
from datetime import timedelta
from types import SimpleNamespace

import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._common import parsing
from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Failure
from ansible_collections.nodeops.karpenter.plugins.plugin_utils._pass.schema import VARIABLES
from ansible_collections.nodeops.karpenter.plugins.plugin_utils._pass.settings import Settings
from ansible_collections.nodeops.karpenter.plugins.plugin_utils._pass.variables import Variables

from ..steps import prepare

OF_KIND = {
    "text": "report_cluster",
    "flag": "lifecycle_roll_up",
    "list": "karpenter_accept",
    "lines": "lifecycle_label_selectors",
    "mapping": "capacity_instances",
    "path": "report_json_path",
}


def variables(**given):
    return Variables(SimpleNamespace(template=lambda value: value), given)


def setting(kind, value):
    return variables(**{OF_KIND[kind]: value})[OF_KIND[kind]]


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("90s", 90),
        (" 15m\n", 900),
        ("1h30m", 5400),
        ("1.5h", 5400),
        ("1H30M", 5400),
        ("500ms", 0.5),
        ("30d", 2592000),
        ("1D12h", 129600),
    ],
)
def test_reads_go_durations(text, seconds):
    assert parsing.duration("ttl", text) == timedelta(seconds=seconds)


@pytest.mark.parametrize("option", ["ttl", "launch_ttl", "initialization_ttl"])
@pytest.mark.parametrize(
    "text",
    ["15", 15, "0", "0s", "-5m", "15m later", "d", "1d1d", "1d-1h", "1w", "m", "1h 30m", "15M", "9" * 400 + "h", True],
)
def test_refuses_other_durations_with_the_options_name_and_an_example(option, text):
    with pytest.raises(Failure, match=f"Invalid {option}: .*15m"):
        prepare("liveness", **{option: text})


@pytest.mark.parametrize(
    ("step", "options", "message"),
    [
        ("liveness", {"pool_ttls": {"gpu": 30}}, r"pool_ttls\[gpu\]"),
        ("liveness", {"pool_ttls": {"gpu": "1m", "GPU": "2m"}}, "twice"),
        ("liveness", {"max_deletions": -1}, "max_deletions"),
        ("liveness", {"label_selectors": ["a" * 5000]}, "at most 4096"),
        ("capacity_type", {"instances": {"i-1": "preemptible"}}, "'preemptible', given for 'i-1'"),
        ("capacity_type", {"instances": {"i-1": None}}, "'None', given for 'i-1'"),
        ("disruption_taint", {}, "no selection"),
        ("disruption_taint", {"within_pools": ["a"], "exclusive": True}, "no selection"),
        ("disruption_taint", {"names": [], "key": "a:NoSchedule"}, "Invalid key"),
        ("disruption_taint", {"names": [], "key": "a" * 64}, "Invalid key"),
        ("disruption_taint", {"names": [], "key": "node.kubernetes.io/out-of-service"}, "Kubernetes' own"),
        ("disruption_taint", {"names": [], "owner": " "}, "Invalid owner"),
        ("disruption_taint", {"names": [], "state": "absent", "exclusive": True}, "Invalid exclusive"),
        ("node_info", {"fields": ["blokers"]}, "'blokers' is none of name, node"),
        ("node_info", {"limit": -1}, "Invalid limit"),
    ],
)
def test_refuses_bad_options_by_name(step, options, message):
    with pytest.raises(Failure, match=message):
        prepare(step, **options)


def test_selectors_are_joined_whichever_way_they_were_split():
    assert parsing.selector("s", ["env in (a", " b)", "", "gpu\r\n\r\n!spot"]) == "env in (a,b),gpu,!spot"


@pytest.mark.parametrize(
    ("kind", "value", "expected"),
    [
        *((kind, blank, None) for kind in ("text", "flag", "list", "mapping") for blank in ("", " \n", None)),
        ("text", " 10m\r\n", "10m"),
        ("text", 0, "0"),
        ("flag", "False ", False),
        ("flag", "YES", True),
        *(
            ("list", text, ["a", "b"])
            for text in ("a, b", "a\r\n\r\nb\n", '["a", "b"]', "[a, b]", "- a\n- b", ["a,b"], ["a", None, "", "b"])
        ),
        ("list", "[]", []),
        ("list", "[010, no]", ["010", "no"]),
        ("list", 7, ["7"]),
        ("lines", "env in (a, B)\n\ngpu", ["env in (a, B)", "gpu"]),
        *(
            ("mapping", text, {"a": "1m", "b": "2m"})
            for text in ("a=1m, b = 2m", "a: 1m\r\n\r\nb:2m", '{"a": "1m", "b": "2m"}', "{a: 1m, b: 2m}")
        ),
        (
            "mapping",
            "aws:///z/i-1=spot\naws:///z/i-2: on-demand",
            {"aws:///z/i-1": "spot", "aws:///z/i-2": "on-demand"},
        ),
        ("path", "out.json", os.path.abspath("out.json")),
    ],
)
def test_reads_variables_as_surveys_deliver_them(kind, value, expected):
    assert setting(kind, value) == expected


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("flag", "maybe"),
        ("list", "[a"),
        ("list", {"a": 1}),
        ("mapping", "gpu"),
        ("mapping", "aws:///z/i-1"),
        ("mapping", "a=1m b=2m"),
        ("mapping", "a=1m,a=2m"),
    ],
)
def test_refuses_variables_that_are_ambiguous(kind, value):
    with pytest.raises(Failure, match=f"Invalid {OF_KIND[kind]}"):
        setting(kind, value)


@pytest.mark.parametrize(
    ("own", "of_the_pass", "pools"), [(None, None, None), (None, "a", ["a"]), ("a, b", "B, c", ["b"]), ("a", "c", [])]
)
def test_a_roles_pools_stay_within_those_of_the_pass(own, of_the_pass, pools):
    settings = Settings(variables(lifecycle_node_pools=own, karpenter_node_pools=of_the_pass))
    assert settings.for_role("liveness").get("node_pools") == pools


NARROWING = [name for name in VARIABLES if name.endswith(("_names", "_node_pools", "_selectors", "_node_classes"))]
LIMITS = ["lifecycle_max_deletions", "repair_max_unhealthy", "roll_min_nodes", "maintenance_max_in_flight"]
NAMING = ["karpenter_context", "karpenter_kubeconfig", "karpenter_host", "karpenter_approved_plan"]


@pytest.mark.parametrize("name", [*NARROWING, *LIMITS, *NAMING])
def test_a_blank_variable_that_bounds_a_run_is_an_error_and_null_is_unset(name):
    assert variables(**{name: None})[name] is None
    with pytest.raises(Failure, match=f"Invalid {name}: .*empty"):
        variables(**{name: " "})[name]


def test_a_module_takes_the_variables_of_the_run_and_its_own_options_win():
    settings = Settings(variables(karpenter_context="staging", karpenter_node_pools="web"))
    assert settings.around("retirement", {}) == {"context": "staging", "node_pools": ["web"]}
    assert settings.around("retirement", {"node_pools": ["db"]})["node_pools"] == ["db"]
    assert settings.around("pause", {}) == {"context": "staging"}
