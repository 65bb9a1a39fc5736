"""The status page in headless Chromium."""

import json
import re
from contextlib import closing
from datetime import datetime, timezone

import pytest
from playwright.sync_api import expect

from ansible_collections.nodeops.karpenter.plugins.module_utils._ansible.arguments import specification
from ansible_collections.nodeops.karpenter.plugins.module_utils._ansible.execution import execute
from ansible_collections.nodeops.karpenter.plugins.module_utils._steps.roll import STEP as ROLL

from ..sandbox import builders as b
from ..sandbox import drifter
from ..status import fleets
from ..status.browser import CHROMIUM, MISSING, chromium
from ..unit.world import NOW

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason=MISSING)

# For each element that holds text, its colour and the nearest background behind it.
COLOURS = """() => [...document.querySelectorAll("body *")]
  .filter((element) => element.checkVisibility() && [...element.childNodes].some((child) => child.data?.trim()))
  .map((element) => {
    let behind = element;
    while (getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
    const style = getComputedStyle(element);
    return [element instanceof SVGElement ? style.fill : style.color, getComputedStyle(behind).backgroundColor];
  })"""


@pytest.fixture(autouse=True)
def _fixed_clock(monkeypatch):
    monkeypatch.setattr(b, "now", lambda: NOW)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the page of a fleet. Afterwards it must have logged nothing, and asked for nothing but itself."""
    path, pages, messages, requests = tmp_path / "status.html", [], [], []

    def open_page(fleet=None, **options):
        fleet = fleet or fleets.read(*fleets.showcase(), retirement_rules=fleets.RULES)
        path.write_text(fleets.page_of(fleet, fleets.RULES), encoding="utf-8")
        page = browser.new_page(**options)
        pages.append(page)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda message: messages.append(str(message)))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert messages == []
    assert set(requests) == {path.as_uri()}


def names(page):
    return page.locator(".node .name").all_inner_texts()


def luminance(colour):
    parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    red, green, blue = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(*colours):
    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


def test_the_overview_is_in_words_and_needs_no_script(visit):
    page = visit(java_script_enabled=False)
    for part, expected in (
        ("header", fleets.SERVER),
        ("header", fleets.CONTEXT),
        ("header", "PAUSED: pool gpu, until 2026-03-04 18:00 UTC"),
        ("#verdicts", "12 drifted (AMIDrift) for 2d18h, held by the budget of pool web until 20:00 UTC"),
        ("#by-pool", "web 30 nodes 12 HeldByBudget 18 InUse"),
        ("#by-age", "Over 30 days 3"),
        ("#windows", "Rule monthly may retire nodes Next from 7 March, 02:00 UTC"),
        ("#windows", "Pool web: budget of 0 for Drifted Now, until 20:00 UTC"),
    ):
        assert expected in " ".join(page.inner_text(part).split())


def test_nodes_are_found_by_what_holds_them_and_filters_combine(visit):
    page = visit()
    page.get_by_label("Search").fill("  POSTGRES ")
    assert names(page) == ["node-db-0", "node-db-1", "node-db-2"]
    page.get_by_role("link", name="Eligible").click()
    assert names(page) == [f"node-batch-{n}" for n in range(14, 18)]
    page.select_option("[name=pool]", "gpu")
    assert page.inner_text("#count") == "Nodes that match: 0 of 60. They are eligible as Underutilized."
    page.get_by_role("button", name="Clear").click()
    assert len(names(page)) == 60
    page.select_option("[name=state]", "NoNode")
    assert names(page) == ["gpu-5"]


def test_a_column_sorts_up_then_down_then_back_to_trouble_first(visit):
    page = visit()
    troubled_first, firsts = names(page), []
    for _ in range(3):
        page.click("[data-sort=age]")
        firsts.append((page.get_attribute("thead .age", "aria-sort"), names(page)[:2]))
    assert firsts == [
        ("ascending", ["gpu-5", "node-batch-00"]),
        ("descending", ["node-db-2", "node-db-1"]),
        (None, troubled_first[:2]),
    ]


def test_a_node_is_found_opened_and_closed_by_keyboard_alone(visit):
    page = visit()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    page.keyboard.type("db-0\n")
    # Past three filters, Clear and seven headings.
    for key in ["Tab"] * 12 + ["Enter"]:
        page.keyboard.press(key)
    assert page.get_attribute(":focus", "aria-expanded") == "true"
    for expected in ("PodDisruptionBudget/default/postgres", "due under rule monthly", "Pdb prevents pod evictions"):
        assert expected in page.inner_text(".details")
    page.keyboard.press("Space")
    assert page.locator(".details").count() == 0


def test_text_from_the_cluster_stays_text(visit):
    page = visit(fleets.read(*fleets.hostile(), cluster=fleets.HOSTILE))
    page.get_by_role("button", name="node-old").click()
    for part in ("h1", ".pause", "#verdicts", ".details"):
        assert "</script><img src=x onerror=alert(1)> {{ 6 * 7 }}" in page.inner_text(part)
    assert page.locator("img").count() == 0


def test_the_policy_forbids_every_request(visit):
    policy = visit().get_attribute("meta[http-equiv=Content-Security-Policy]", "content")
    directives = {name: sources for name, *sources in map(str.split, policy.split(";"))}
    assert directives["default-src"] == ["'none'"]
    assert all(re.fullmatch(r"'(none|sha256-.+)'", source) for sources in directives.values() for source in sources)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(visit, scheme):
    page = visit(color_scheme=scheme)
    page.get_by_role("button", name="node-db-0").click()
    pairs = set(map(tuple, page.evaluate(COLOURS)))
    assert min(contrast(*pair) for pair in pairs) >= 4.5
    assert {luminance(behind) < 0.5 for _text, behind in pairs} == {scheme == "dark"}


def test_long_names_make_nothing_scroll_sideways_at_any_width(visit):
    long = "x" * 63
    page = visit(fleets.read(*fleets.showcase(), b.running(long, pool=long), cluster=long))
    page.get_by_role("button", name=long).click()
    for width in (320, 375, 768, 1060, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("() => document.documentElement.scrollWidth") <= width


def test_an_empty_cluster_has_a_page_too(visit):
    assert visit(fleets.read()).inner_text("#count") == "Nodes that match: 0 of 0."


@pytest.mark.parametrize("pods", [1, 12])
def test_5000_blocked_nodes_fit_in_5_mb_and_a_search_finds_the_last_pod_of_the_last(visit, tmp_path, pods):
    name = "ip-10-120-133-SERIAL.eu-west-1.compute.internal"
    protected = [b.pod(f"checkout-7d9f8b6c5d-SERIAL-{slot}", name, protected="true") for slot in range(pods)]
    one = fleets.read(b.pool(), b.running(name), protected)
    pattern = json.dumps(one["nodes"][0])
    page = visit(one | {"nodes": [json.loads(pattern.replace("SERIAL", str(serial))) for serial in range(5000)]})
    assert (tmp_path / "status.html").stat().st_size < 5_000_000
    expect(page.locator("#count")).to_have_text(
        "Nodes that match: 5000 of 5000. The first 100 are shown.", timeout=60_000
    )
    page.click("#more")
    assert len(names(page)) == 200
    assert page.inner_text(":focus") == names(page)[100]
    page.get_by_label("Search").fill(f"checkout-7d9f8b6c5d-4999-{pods - 1}")
    assert names(page) == ["node-ip-10-120-133-4999.eu-west-1.compute.internal"]


def test_a_groups_link_shows_those_nodes_alone_and_the_address_keeps_the_filters(visit):
    frozen = [[b.pool(pool, "0"), *b.running(pool, fleets.drifted(), pool=pool)] for pool in ("web", "db")]
    page = visit(fleets.read(b.karpenter_lease(), *frozen))
    page.locator("#verdicts li, #verdicts tr", has_text="pool web").get_by_role("link").click()
    assert names(page) == ["node-web"]
    page.reload()
    assert names(page) == ["node-web"]
    page.go_back()
    expect(page.locator(".node .name")).to_have_count(2)


def test_a_narrowed_page_states_its_selection(visit):
    assert "node-db-0" in visit(fleets.read(*fleets.showcase(), names=["node-db-0"])).inner_text("header")


def test_the_playbooks_page_has_the_roll_and_a_history_to_search_in_the_readers_zone(
    browser, cluster, engine, playbook, monkeypatch, tmp_path
):
    monkeypatch.setattr(b, "now", lambda: datetime.now(timezone.utc))
    cluster.create(b.karpenter_lease(), b.pool("web", annotations=b.HASHED), drifter.machine("a"), drifter.machine("b"))
    cluster.create(b.overdue("late"), b.overdue("slow"))
    engine("liveness", ttl="1m")
    roll = {name: spec.get("default") for name, spec in specification(ROLL).items()} | {"pools": ["web"]}
    execute(ROLL, roll, check_mode=False, diff_mode=False)
    playbook("status", status_html_path="page.html", status_time_zone="Asia/Tokyo")
    with closing(browser.new_page()) as page:
        page.goto((tmp_path / "page.html").as_uri())
        for expected in ("0 of 2", "node-a", "It waits for Karpenter to replace it", "JST"):
            assert expected in page.inner_text("#in-flight")
        page.fill("[name=history]", "SLOW")
        assert page.inner_text("#history-count") == "Lines that match: 1 of 2."
