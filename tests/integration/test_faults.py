"""The network, the server, the process and the clock let us down."""

import json
import os
import subprocess
import sys
import threading
from collections import Counter
from contextlib import closing
from itertools import count, cycle

import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster import api, read
from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster.api import Api
from ansible_collections.nodeops.karpenter.plugins.module_utils._common.clock import EARLIEST
from ansible_collections.nodeops.karpenter.plugins.module_utils._karpenter import sources
from ansible_collections.nodeops.karpenter.plugins.module_utils._kubernetes.sources import NODES

from ..looks import conditions, verdict
from ..sandbox import builders as b
from ..sandbox.environment import COLLECTIONS
from ..sandbox.proxy import Reply, refusal
from ..sandbox.waiting import eventually
from ..steps import MODULES
from .scenarios import every_writer
from .state import by_name, end_state, events, tainted

MANY = "abcdefghijklmnopqrstuvwx"


def calm_run(cluster, engine, scenario, names):
    """Runs the scenario undisturbed, and leaves it set up afresh."""
    cluster.create(scenario.objects(names))
    result = engine(scenario.step, **scenario.options)
    found = result, end_state(cluster), events(cluster)
    cluster.clear()
    cluster.create(scenario.objects(names))
    return found


def start_module(step, options, tmp_path, prelude=""):
    """The module as a process of its own."""
    (tmp_path / "args.json").write_text(json.dumps({"ANSIBLE_MODULE_ARGS": options}))
    code = f"{prelude}\nimport runpy\nrunpy.run_module('{MODULES}.{step}', run_name='__main__')"
    variables = os.environ | {"PYTHONPATH": str(COLLECTIONS)}
    return subprocess.Popen([sys.executable, "-c", code, tmp_path / "args.json"], env=variables, stdout=subprocess.PIPE)


@every_writer
def test_one_request_in_ten_fails_and_the_pass_ends_the_same(scenario, cluster, proxy, engine, monkeypatch):
    monkeypatch.setattr(read, "PAGE_SIZE", 1)
    calm, state, left = calm_run(cluster, engine, scenario, MANY)
    numbers, faults, met, lock = count(1), cycle([429, 500, 503, "dropped", "reply lost"]), set(), threading.Lock()

    def handle(call):
        with lock:
            fault = next(faults) if next(numbers) % 10 == 0 else None
        met.add(fault)
        if isinstance(fault, int):
            return refusal(fault)
        reply = None if fault == "dropped" else proxy.forward(call)
        return None if fault else reply

    proxy.handle = handle
    result = engine(scenario.step, **scenario.options)
    assert len(met) == 6
    assert (result["changes"], end_state(cluster), events(cluster)) == (calm["changes"], state, left)


@every_writer
def test_a_write_whose_reply_is_lost_is_reported_once(scenario, cluster, proxy, engine):
    calm, state, left = calm_run(cluster, engine, scenario, "a")
    seen = set()

    def lose_each_first_reply(call):
        reply, first = proxy.forward(call), (call.target, call.body) not in seen
        seen.add((call.target, call.body))
        return None if call.is_write and first else reply

    proxy.handle = lose_each_first_reply
    result = engine(scenario.step, **scenario.options)
    assert (result["changes"], end_state(cluster), events(cluster)) == (calm["changes"], state, left)


def test_honours_retry_after(cluster, proxy, engine, monkeypatch):
    slept, replies = [], [refusal(429, Retry_After=7)]
    proxy.handle = lambda call: replies.pop() if replies else proxy.forward(call)
    monkeypatch.setattr(api.time, "sleep", slept.append)
    assert not engine("liveness")["failed"]
    assert 7 in slept


@every_writer
@pytest.mark.parametrize("outage", ["everything", "writes only"])
def test_a_server_that_stays_down_is_not_tried_for_every_object(scenario, outage, cluster, proxy, engine):
    cluster.create(scenario._replace(budget="100%").objects(MANY))
    if outage == "everything":
        proxy.answer(lambda call: proxy.writes, None)
    else:
        proxy.answer(lambda call: call.is_write, refusal(503))
    result = engine(scenario.step, concurrency=2, **scenario.options)
    tries = Counter(call.path for call in proxy.writes)
    assert result["failed"]
    assert "Stopped early" in result["msg"]
    assert max(tries.values()) == 6
    assert len(tries) <= (2 if outage == "everything" else 17)


def test_a_failed_write_cancels_only_that_claims_later_writes(cluster, proxy, module):
    cluster.create(b.pool(), b.joined("a"), b.joined("b"))
    proxy.answer(
        lambda call: call.writes_to("nodes/node-a") or call.writes_to("nodepools"), refusal(400, "denied by policy")
    )
    result = module("registration")
    assert result["failed"]
    assert "Registered 1 NodeClaim. Failed on NodeClaim/a, NodePool/default." in result["msg"]
    assert "denied by policy" in result["errors"][0]["message"]
    assert [verdict(claim, "Registered") for claim in cluster.list("NodeClaim")] == [None, ("True", "Registered")]


def test_an_event_that_cannot_be_written_is_a_warning(cluster, proxy, engine):
    cluster.create(b.overdue("a"), b.overdue("b"))
    proxy.answer(lambda call: call.writes_to("events"), refusal(403))
    result = engine("liveness")
    assert (result["failed"], result["counts"]["changed"], len(result["warnings"])) == (False, 2, 1)


def test_leases_that_may_not_be_read_are_an_error(cluster, proxy, engine):
    cluster.create(b.joined("a"))
    proxy.answer(lambda call: call.lists("leases"), refusal(403))
    result = engine("registration")
    assert (result["failed"], proxy.writes) == (True, [])
    assert "whether Karpenter is running" in result["msg"]


@every_writer
@pytest.mark.parametrize("fault", ["cut short", "not a list", "token expired"])
def test_nothing_is_decided_on_part_of_a_list(scenario, fault, cluster, proxy, engine, monkeypatch):
    monkeypatch.setattr(read, "PAGE_SIZE", 1)
    cluster.create(scenario.objects("ab"), b.overdue("x"), b.node("x"), b.overdue("y"), b.node("y"))

    def handle(call):
        reply = proxy.forward(call)
        if not (call.lists("nodes") and "continue" in call.query):
            return reply
        half = Reply(200, reply.body[:100], reply.headers, missing=len(reply.body) - 100)
        return {"cut short": half, "not a list": Reply(200, b"{}", reply.headers), "token expired": refusal(410)}[fault]

    proxy.handle = handle
    assert engine(scenario.step, **scenario.options)["failed"]
    assert proxy.writes == []


def test_a_list_whose_token_expires_starts_again(cluster, proxy, engine, monkeypatch):
    monkeypatch.setattr(read, "PAGE_SIZE", 1)
    cluster.create(b.joined("a"), b.joined("b"))
    expiries = [refusal(410)]
    proxy.handle = lambda call: (
        expiries.pop() if expiries and call.lists("nodes") and "continue" in call.query else proxy.forward(call)
    )
    assert by_name(engine("registration")["changes"], "action") == {"a": "registered", "b": "registered"}
    assert not expiries


def test_the_nodes_are_listed_again_after_a_list_of_claims_that_started_again(cluster, proxy, engine, monkeypatch):
    monkeypatch.setattr(read, "PAGE_SIZE", 1)
    cluster.create(b.running("a"), b.running("b"))
    expired = []

    def handle(call):
        if expired or not (call.lists("nodeclaims") and "continue" in call.query):
            return proxy.forward(call)
        eventually(lambda: any(earlier.lists("nodes") for earlier in proxy.calls))
        expired.append(cluster.create(b.running("late")))
        return refusal(410)

    proxy.handle = handle
    assert not engine("ready_condition").get("failed")
    assert conditions(cluster.get("NodeClaim", "late"))["NodeReady"]["status"] == "True"


def test_a_taint_that_could_not_be_rechecked_is_rechecked_by_the_next_pass(cluster, proxy, engine):
    cluster.create(b.pool(), b.running("a"))
    proxy.answer(lambda call: call.lists("pods") and proxy.writes, refusal(500))
    result = engine("disruption_taint", names=["a"])
    assert (result["failed"], result["changed"], result["tainted"], tainted(cluster)) == (True, True, [], ["a"])
    proxy.handle = proxy.forward
    cluster.create(b.pod("late", "a", protected="true"))
    assert by_name(engine("disruption_taint", names=["a"])["changes"], "action") == {"node-a": "rolled_back"}


@every_writer
def test_the_next_pass_finishes_one_that_was_killed_after_any_write(scenario, cluster, proxy, engine, tmp_path):
    _, state, _ = calm_run(cluster, engine, scenario, "ab")
    for last in range(1, len(proxy.writes) + 1):
        proxy.calls.clear()

        def kill_after_the_last(call, last=last):
            reply = proxy.forward(call)
            if call.is_write and len(proxy.writes) == last:
                process.kill()
            return reply

        proxy.handle = kill_after_the_last
        with start_module(scenario.step, {"concurrency": 1, **scenario.options}, tmp_path) as process:
            assert process.wait(120) == -9
        proxy.handle = proxy.forward
        engine(scenario.step, **scenario.options)
        assert end_state(cluster) == state, f"killed after write {last}"
        cluster.clear()
        cluster.create(scenario.objects("ab"))


@pytest.mark.parametrize("hours", [-1, 1])
def test_no_decision_changes_when_the_runners_clock_is_an_hour_off(hours, cluster, engine, tmp_path):
    protected = b.pod("p", "n0", protected="30m", status={"startTime": b.ago(10)})
    expired = b.pod("q", "n1", protected="30m", status={"startTime": b.ago(40)})
    now = b.now()
    window = {"nodes": "1", "schedule": f"{now.minute} {now.hour} * * *", "duration": "30m"}
    cluster.create(
        b.pool("default", window),
        b.fleet(3),
        protected,
        expired,
        b.overdue("old"),
        b.overdue("young", 5),
        b.joined("new"),
    )
    prelude = f"import time, time_machine\ntime_machine.travel(time.time() + {hours * 3600}).start()"

    def decide(step, **options):
        with start_module(step, options, tmp_path, prelude) as process:
            return json.loads(process.stdout.read())

    assert decide("disruption_taint", names=["n0", "n1", "n2"])["tainted"] == ["node-n1"]
    assert b.ago(5) < cluster.get("Node", "node-n1")["spec"]["taints"][0]["timeAdded"] <= b.ago(0)
    assert decide("liveness")["changed"]
    assert {"old", "young"} & set(cluster.names("NodeClaim")) == {"young"}
    cluster.create(b.karpenter_lease(minutes_ago=20 if hours < 0 else 0))
    assert decide("node_info")["karpenter"] == ("down" if hours < 0 else "running")


@pytest.mark.parametrize("source", [sources.NODE_CLAIMS, NODES], ids=lambda source: source.plural)
def test_the_next_page_is_on_its_way_while_one_is_used_and_none_is_asked_for_twice(source, cluster, proxy, monkeypatch):
    monkeypatch.setattr(read, "PAGE_SIZE", 1)
    cluster.create(*map(b.running, "abcd"))

    def name_of(obj):
        name = obj["metadata"]["name"][-1]
        if name == "b":
            eventually(lambda: len(proxy.calls) == 3)
        return name

    source = source._replace(trim=name_of)
    with closing(Api({})) as api:
        assert read.list_each(api, [source], EARLIEST)[source].items == list("abcd")
    assert len(proxy.calls) == 4
