import os
from datetime import timedelta

import pytest
from ansible.errors import AnsibleFilterError

from ansible_collections.nodeops.karpenter.plugins.module_utils._common import parsing
from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Failure
from ansible_collections.nodeops.karpenter.plugins.plugin_utils._settings import is_routine, selection, setting

from ..steps import prepare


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
        *((kind, blank, "unset") for kind in ("text", "flag", "list", "mapping") for blank in ("", " \n", None)),
        ("text", " 10m\r\n", "10m"),
        ("text", 0, 0),
        ("flag", "False ", False),
        ("flag", "YES", True),
        *(
            ("list", text, ["a", "b"])
            for text in ("a, b", "A\r\n\r\nb\n", '["a", "b"]', "[a, b]", "- a\n- b", ["a,b"], ["a", None, "", "b"])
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
    assert setting(value, "unset", kind) == expected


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
    with pytest.raises(AnsibleFilterError):
        setting(value, None, kind)


def test_a_roles_pools_stay_within_those_of_the_pass():
    assert selection("", "", "", "") == {}
    assert selection("", within="a") == {"node_pools": ["a"]}
    assert selection("a, b", within="B, c", names=[]) == {"node_pools": ["b"], "names": []}
    assert selection("a", within="c") == {"node_pools": []}


@pytest.mark.parametrize(
    ("options", "routine"),
    [
        ({"ttl": "", "pool_ttls": {}, "max_deletions": None}, True),
        ({"ttl": "15m", "launch_ttl": "1h", "initialization_ttl": "1h", "max_deletions": " 5"}, True),
        ({"ttl": "16m"}, False),
        ({"launch_ttl": 5}, False),
        ({"pool_ttls": "gpu=5m"}, False),
        ({"max_deletions": "-1"}, False),
    ],
)
def test_liveness_options_are_routine_only_if_the_module_would_not_object(options, routine):
    assert is_routine(options) is routine
