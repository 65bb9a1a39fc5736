import csv
import io
import json
import re
from datetime import timedelta
from types import SimpleNamespace

import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Failure
from ansible_collections.nodeops.karpenter.plugins.module_utils._report.fleet import (
    charts,
    markdown,
    spreadsheet,
    views,
)
from ansible_collections.nodeops.karpenter.plugins.module_utils._steps.node_info.verdict import REASONS
from ansible_collections.nodeops.karpenter.plugins.module_utils._steps.retirement import rules
from ansible_collections.nodeops.karpenter.plugins.plugin_utils import _fleet_files
from ansible_collections.nodeops.karpenter.plugins.plugin_utils._pass.variables import Variables

from ..sandbox import builders as b
from ..sandbox.binaries import ROOT
from ..status import fleets
from .world import NOW


def rows_of(fleet):
    return list(csv.DictReader(io.StringIO(spreadsheet.render(fleet))))


def destinations(cluster="", **variables):
    return _fleet_files.destinations(Variables(SimpleNamespace(template=lambda value: value), variables), cluster)


def timeline_of(**budget):
    [timeline] = charts.windows(fleets.read(b.pool("web", {"nodes": "0", **budget})), (), NOW)
    return timeline


def test_the_csv_has_a_row_for_each_node_with_its_verdict_and_whereabouts():
    rows = {row["name"]: row for row in rows_of(fleets.read(*fleets.showcase(), retirement_rules=fleets.RULES))}
    assert len(rows) == 60
    expected = {
        "node_pool": "db",
        "capacity_type": "spot",
        "cordoned": "false",
        "verdict": "Blocked",
        "objects": "PodDisruptionBudget/default/postgres Pod/default/app-db-0",
        "retirement_rule": "monthly",
        "paused": "",
        "server": fleets.SERVER,
        "context": fleets.CONTEXT,
    }
    assert {column: rows["node-db-0"][column] for column in expected} == expected
    assert rows["node-gpu-0"]["paused"] == "Training run for the spring release"


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        *((f"{sign}1", f"'{sign}1") for sign in "=+-@\N{FULLWIDTH EQUALS SIGN}"),
        ("\t\r\n =1", "'=1"),
        ("a;=1", "a;'=1"),
        ('a; "=1"', 'a;\' "=1"'),
        ('eu-west, "a=b"; fine', 'eu-west, "a=b"; fine'),
    ],
)
def test_no_cell_can_become_a_formula(text, cell):
    [row] = rows_of(fleets.read(b.pool(annotations=fleets.paused(text)), b.running("a"), cluster=text))
    assert (row["paused"], row["cluster"]) == (cell, cell)


def test_the_markdown_leads_with_the_server_and_the_pause_and_keeps_to_the_limit():
    lines = markdown.render(fleets.read(*fleets.showcase(), cluster="prod"), 3).splitlines()
    assert lines[0] == f"## Karpenter nodes of `prod`. Server `{fleets.SERVER}`, context `{fleets.CONTEXT}`."
    assert lines[2].startswith("**PAUSED: pool `gpu`")
    assert lines[-3].startswith("| `node-db-0` | `db` | `Ready` | `34d` | `Blocked` |")
    assert lines[-1] == "Not shown: 57 more nodes."


def test_text_from_the_cluster_stays_text_in_the_markdown():
    text = markdown.render(fleets.read(*fleets.hostile(), cluster=fleets.HOSTILE), 200)
    assert "onerror" in text
    assert not set("[<@`\x1b") & set(re.sub(r"`[^`\n]*`", "", text))
    assert {line.count("|") for line in text.split("| Node |")[1].splitlines()[1:]} == {7}


def test_the_markdown_of_a_large_fleet_fits_a_github_comment():
    text = markdown.render(fleets.read(b.pool(), b.fleet(1000)), 1000)
    assert 60_000 < len(text) < 65_536
    assert text.endswith(f"Not shown: {1000 - text.count('| `node-')} more nodes.\n")


def test_the_result_of_200_draining_nodes_fits_what_awx_keeps():
    names = [f"ip-10-120-133-{n}.eu-west-1.compute.internal" for n in range(200)]
    objects = [b.running(name, claim_deleting=True) for name in names]
    objects += [b.pod(f"checkout-{n}-{name}", name) for name in names for n in range(30)]
    objects += [b.event("Node", f"node-{name}", f"Reason{n}", "x" * 500) for name in names for n in range(3)]
    fleet = fleets.read(b.pool(), *objects)
    assert len(json.dumps(views.as_result(fleet))) < 700_000 < len(json.dumps(fleet))


def test_a_relative_path_starts_in_the_current_folder_and_a_blank_one_is_unset(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = destinations(status_csv_path=" out/fleet.csv\r\n", status_html_path=" ")
    assert paths == {"status_csv_path": tmp_path / "out/fleet.csv"}


def test_each_cluster_has_its_own_file(tmp_path):
    paths = [destinations(name, status_csv_path=f"{tmp_path}/f.csv") for name in ("a/b", "a_b", "../a")]
    assert [path["status_csv_path"] for path in paths] == [
        tmp_path / name for name in ("f-a%2Fb.csv", "f-a_b.csv", "f-..%2Fa.csv")
    ]


@pytest.mark.parametrize("cluster", ["", "prod"])
@pytest.mark.parametrize(
    ("path", "problem"),
    [
        (".", "is a folder"),
        ("new/", "is a folder"),
        ("file/below/fleet.csv", "file is not a folder"),
        ("./out/../out/page", "status_html_path names the same file"),
        (True, "is not the path of a file"),
        ("a\0b", "is not the path of a file"),
    ],
)
def test_a_bad_path_is_refused_by_its_variable_before_anything_is_made(tmp_path, monkeypatch, cluster, path, problem):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(Failure, match=f"Invalid status_csv_path: .*{problem}"):
        destinations(cluster, status_html_path="out/page", status_csv_path=path)
    assert [made.name for made in tmp_path.iterdir()] == ["file"]


def test_a_write_that_fails_names_the_variable_and_the_cause(tmp_path):
    paths = destinations(status_json_path=f"{tmp_path}/{'x' * 300}.json")
    with pytest.raises(Failure, match=r"Cannot write status_json_path to .*: File name too long"):
        _fleet_files.write(paths, fleets.read(), (), 200)


def test_the_charts_count_every_node_once_however_many_pools_there_are():
    nodes = fleets.read(*(b.running(f"n{n}", pool=f"p{n % 15}", age=n * fleets.DAY) for n in range(45)))["nodes"]
    by_pool = charts.verdicts_by_pool(nodes)
    assert [bar.nodes for bar in by_pool] == [3] * 9 + [18]
    assert by_pool[-1].label == "6 other pools"
    assert [bar.nodes for bar in charts.ages(nodes, NOW)] == [1, 0, 6, 7, 16, 15]


def test_a_budget_is_drawn_where_it_is_in_force():
    timeline = timeline_of(schedule="0 8 * * mon-fri", duration="12h")
    assert timeline.note == "Now, until 20:00 UTC, and again from 5 March, 08:00 UTC"
    assert [segment.label for segment in timeline.segments] == [
        "Wed 12:00 to Wed 20:00 UTC",
        *(f"{day} 08:00 to {day} 20:00 UTC" for day in ("Thu", "Fri", "Mon", "Tue")),
        "Wed 08:00 to Wed 12:00 UTC",
    ]
    assert timeline.segments[1][:2] == pytest.approx((100 * 20 / 168, 100 * 12 / 168))


@pytest.mark.parametrize(
    ("schedule", "note", "share"),
    [
        ("* * * * *", "At any time", 100),
        ("*/10 * * * *", "Now, until 12:05 UTC", 50),
        ("0 0 30 2 *", "Always, since its schedule cannot be read or never comes", 100),
        ("0 0 1 1 *", "Next from 1 January 2027", 0),
        ("0 0 * * sat-sun", "Always, since its schedule cannot be read", 100),
    ],
)
def test_an_unusual_schedule_is_drawn_as_karpenter_reads_it(schedule, note, share):
    timeline = timeline_of(schedule=schedule, duration="5m")
    assert timeline.note.startswith(note)
    assert sum(segment.length for segment in timeline.segments) == pytest.approx(share)


def test_the_window_of_a_rule_is_drawn_in_the_readers_zone_and_told_in_its_own():
    window = {"schedule": "0 2 * * sat", "duration": "4h", "time_zone": "Asia/Tokyo"}
    [timeline] = charts.windows(fleets.read(), rules.parse("rules", [{"older_than": "1d", "window": window}]), NOW)
    assert [segment.label for segment in timeline.segments] == ["Fri 17:00 to Fri 21:00 UTC"]
    assert "02:00" in timeline.note
    assert "Asia/Tokyo" in timeline.note


@pytest.mark.parametrize("hours", [0, 5, 12])
def test_the_days_fill_the_week(hours):
    assert sum(day.length for day in charts.days(NOW + timedelta(hours=hours))) == pytest.approx(100)


def test_each_verdict_has_a_colour_and_the_guide_has_each_verdict_and_column():
    style = (ROOT / "plugins/plugin_utils/fleet_page/page.css").read_text()
    guide = (ROOT / "docs/status.md").read_text()
    assert [reason for reason in REASONS if f"\n.{reason}" not in style] == []
    assert tuple(re.findall(r"(?m)^\| `([A-Z][a-z]\w+)` \|", guide)) == REASONS
    columns = spreadsheet.render(fleets.read()).strip().split(",")
    assert [column for column in columns if f"`{column}`" not in guide] == []


def test_a_rule_of_a_paused_cluster_shows_as_paused():
    fleet = fleets.read(b.pool(), b.ledger(pauses={"1": {"reason": "INC-42"}}))
    [timeline] = charts.windows(fleet, rules.parse("rules", [{"name": "monthly", "older_than": "1d"}]), NOW)
    assert (timeline.label, timeline.note, timeline.segments) == ("Rule monthly is paused", "Paused, with no end", [])
