"""Rules as people write them."""

import json
import textwrap
from datetime import date, datetime, timedelta, timezone

import pytest
import yaml

from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import InvalidOption
from ansible_collections.nodeops.karpenter.plugins.module_utils._steps.retirement import rules

from ..steps import prepare
from .world import NOW

TEXT = """\
- name: monthly
  node_pools: [web, batch]
  older_than: 30d
  window: {schedule: "0 2 * * sat", duration: 4h, time_zone: Europe/Paris}
  max_in_flight: 2
- name: kernel-fix
  created_before: 2026-02-20T09:00:00Z
  min_nodes: 0
- name: on-request
  label_selectors: [example.com/retire=true]
"""
AS_JSON = json.dumps(yaml.safe_load(TEXT), default=datetime.isoformat)


def meaning(value):
    return [
        rule._replace(window=rule.window and rule.window.spans(NOW, NOW + timedelta(days=7)))
        for rule in rules.parse("rules", value)
    ]


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=timezone.utc)


def test_every_key_means_what_it_says():
    monthly, kernel_fix, on_request = meaning(TEXT)
    assert (monthly.name, monthly.selection.node_pools) == ("monthly", {"web", "batch"})
    assert (monthly.older_than, monthly.max_in_flight.of(50)) == (timedelta(days=30), 2)
    assert monthly.window == [(utc("2026-03-07 01:00"), utc("2026-03-07 05:00"))]
    assert (kernel_fix.created_before, kernel_fix.min_nodes) == (utc("2026-02-20 09:00"), 0)
    assert on_request.selection.label_selector == (("example.com/retire", "In", {"true"}),)
    assert (on_request.max_in_flight.of(50), on_request.min_nodes, on_request.reason) == (1, None, "Drifted")


FORMS = {
    "a YAML list": yaml.safe_load(TEXT),
    "a JSON list": json.loads(AS_JSON),
    "JSON text": AS_JSON,
    "JSON text with tabs": json.dumps(json.loads(AS_JSON), indent="\t"),
    "JSON text with no spaces": json.dumps(json.loads(AS_JSON), separators=(",", ":")),
    "Python's spelling": str(json.loads(AS_JSON)),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "indented": textwrap.indent(TEXT, "    "),
    "indented with tabs": TEXT.replace("\n  ", "\n\t"),
    "indented with no-break spaces, from a web page": TEXT.replace("\n  ", "\n\u00a0\u00a0"),
    "with comments and a document marker": f"---\n# Ours\n\n{TEXT}\n\n",
    "with the variable's name": "retirement_rules:\r\n" + textwrap.indent(TEXT, "  ").replace("\n", "\r\n"),
    "with the option's name": f"rules:\n{TEXT}",
    "in capitals": TEXT.replace("older_than: 30d", "Older_Than: 30D").replace("sat", "SAT").replace("web", "Web"),
    "a zone in lower case": TEXT.replace("Europe/Paris", "europe/paris"),
    "lists as text": TEXT.replace("[web, batch]", "web, batch").replace(
        "[example.com/retire=true]", "example.com/retire=true"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_means_the_same(form):
    assert meaning(FORMS[form]) == meaning(TEXT)


@pytest.mark.parametrize(
    "value", [{"older_than": "30d"}, "older_than: 30d", "{older_than: 30d}", "[{older_than: 720h}]"]
)
def test_one_rule_needs_no_list_and_no_name(value):
    [rule] = meaning(value)
    assert (rule.name, rule.older_than) == ("rule-1", timedelta(days=30))


@pytest.mark.parametrize("value", [[], "[]", "", " \r\n", "# None yet", "retirement_rules:", "null"])
def test_nothing_is_no_rule(value):
    assert meaning(value) == []


@pytest.mark.parametrize(
    "value",
    [
        date(2026, 2, 20),
        utc("2026-02-20 00:00"),
        "2026-02-20",
        "2026-02-20T00:00:00.000Z",
        "2026-02-20 01:00:00+01:00",
        "2026-02-19t19:00-05:00",
        "2026-02-20 00:00 UTC",
    ],
)
def test_a_date_is_midnight_utc_and_a_time_has_its_zone(value):
    assert meaning({"created_before": value})[0].created_before == utc("2026-02-20 00:00")


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"older_then": "1d"}, r": there is no key 'older_then'"),
        ({"node_pool": "web"}, r": there is no key 'node_pool'"),
        ({"Older_than": "1d"}, r": the key older_than is given twice"),
        ({"older_than": 30}, r"\.older_than: '30' is not a positive duration"),
        ({"older_than": "1M"}, r"\.older_than: '1M' could mean months"),
        ({"older_than": "0d"}, r"\.older_than: "),
        ({"older_than": "-1h"}, r"\.older_than: "),
        ({"node_pools": None}, r"\.node_pools: it has no value"),
        ({"node_pools": ""}, r"\.node_pools: it has no value"),
        ({"names": [["a"]]}, r"\.names: it must be a list of texts"),
        ({"label_selectors": {"a": "b"}}, r"\.label_selectors: it must be a list of texts"),
        ({"label_selectors": ["a=b", ""]}, r"\.label_selectors: it must be a list of texts"),
        ({"created_before": "01/02/2026"}, r"\.created_before: '01/02/2026' is neither"),
        ({"created_before": "2026-02-30"}, r"\.created_before: "),
        ({"created_before": "2026-02-20 09:00"}, r"\.created_before: .* a time with its zone"),
        ({"max_in_flight": -1}, r"\.max_in_flight: "),
        ({"max_in_flight": "120%"}, r"\.max_in_flight: "),
        ({"max_in_flight": True}, r"\.max_in_flight: "),
        ({"min_nodes": "50%"}, r"\.min_nodes: "),
        ({"reason": "Expired"}, r"\.reason: 'Expired' is none of"),
        ({"window": "0 2 * * sat"}, r"\.window: .* is not a mapping"),
        ({"window": {}}, r"\.window: it needs the key schedule"),
        ({"window": {"schedule": "@daily"}}, r"\.window: it needs the key duration"),
        ({"window": {"schedule": "@daily", "duration": "1h", "tz": "UTC"}}, r"\.window: there is no key 'tz'"),
        ({"window": {"schedule": "@daily", "duration": "1h", "time_zone": "CEST"}}, r"\.window\.time_zone: "),
        ({"window": {"schedule": "@daily", "duration": 4}}, r"\.window\.duration: "),
        ({"window": {"schedule": "0 2 * *", "duration": "1h"}}, r"\.window\.schedule: .* five fields"),
        ({"window": {"schedule": "0 25 * * *", "duration": "1h"}}, r"\.window\.schedule: .* hours run from 0 to 23"),
        ({"window": {"schedule": "0 2 * * sat-sun", "duration": "1h"}}, r"\.window\.schedule: .* cannot wrap"),
        ({"window": {"schedule": "0 2 30 2 *", "duration": "1h"}}, r"\.window\.schedule: .* never comes"),
    ],
)
@pytest.mark.parametrize("written", [list, json.dumps])
def test_a_bad_rule_is_refused_by_its_name_and_key_before_any_request(keys, complaint, written):
    given = [{"older_than": "30d"}, {"name": "bad", "older_than": "1d", **keys}]
    with pytest.raises(InvalidOption, match=rf"rules\[bad\]{complaint}"):
        prepare("retirement", rules=written(given))


@pytest.mark.parametrize(
    ("value", "complaint"),
    [
        ("- node_pools: [web]", r"rules\[rule-1\]: it needs one of names, label_selectors, older_than, created_before"),
        ("- {name: a, older_than: 1d}\n- {name: a, older_than: 2d}", r"rules\[a\].name: another rule has the same"),
        ("- name: a\n  older_than: 1d\n  name: b\n  names: [x]", "comes again in line 3. Is a dash missing"),
        ("- name: a\n- older_than: 1d", r"rules\[a\]: it needs one of"),
        ("- older_than: 1d\n  label_selectors: [!gpu ]", "Put quotes around"),
        ("- older_than: 1d\n  window: {schedule: */5 * * * *}", "line 2 .* Put quotes around"),
        ("- older_than: 1d\n  node_pools: ~", r"node_pools: it has no value"),
        ("- older_than: 1d\n node_pools: [web]", "line 2 is not valid YAML"),
        ("- older_than: 1d\n---\n- older_than: 2d", "line 2 is not valid YAML"),
        ("- {[a]: b}", "there is no key"),
        ("[{older_than:", "line 1 is not valid YAML"),
        (str([{"created_before": date(2026, 2, 20)}]), "Put quotes around the date"),
        ("30d", "is not a list of mappings"),
        (["30d"], r"rules\[rule-1\]: '30d' is not a mapping"),
        ("- " * 2000, "not valid YAML or JSON"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_text_that_is_no_list_of_rules_is_refused_with_the_cause(value, complaint):
    with pytest.raises(InvalidOption, match=complaint):
        prepare("retirement", rules=value)


@pytest.mark.parametrize(
    ("zone", "schedule", "day", "opens"),
    [
        ("Europe/Paris", "0 4 * * *", "2026-03-28", "03:00"),
        ("Europe/Paris", "0 4 * * *", "2026-03-29", "02:00"),
        ("Europe/Paris", "0 4 * * *", "2026-10-24", "02:00"),
        ("Europe/Paris", "0 4 * * *", "2026-10-25", "03:00"),
        pytest.param(
            "Europe/Paris", "30 1 * * sun", "2026-03-29", "00:30", id="the clocks go forward while it is open"
        ),
        pytest.param("Europe/Paris", "30 2 * * sun", "2026-03-29", "01:00", id="a skipped time opens it after the gap"),
        pytest.param("Europe/Paris", "30 2 * * sun", "2026-10-25", "00:30", id="a repeated time opens it once"),
        ("America/New_York", "0 2 * * sun", "2026-03-08", "07:00"),
        ("America/New_York", "0 1 * * sun", "2026-11-01", "05:00"),
        ("America/New_York", "0 2 * * sun", "2026-11-01", "07:00"),
        ("Australia/Sydney", "0 12 * * sun", "2026-04-05", "02:00"),
    ],
)
@pytest.mark.parametrize("minutes", [20, 120])
def test_a_window_keeps_to_its_zone_and_its_length_when_the_clocks_change(zone, schedule, day, opens, minutes):
    window = {"schedule": schedule, "duration": f"{minutes}m", "time_zone": zone}
    [rule] = rules.parse("rules", {"older_than": "1d", "window": window})
    opening = utc(f"{day} {opens}")
    for offset in range(-240, 300, 5):
        now = opening + timedelta(minutes=offset)
        assert rule.window.is_open(now) == (0 <= offset < minutes), now
        if offset < 0:
            assert rule.window.next_opening(now) == opening
