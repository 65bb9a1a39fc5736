"""Hold a Node, drain it in place, or return it. It works on any Node, with or without a claim."""

from __future__ import annotations

from ..._common.errors import InvalidOption
from ..._common.prose import counted, some
from ..._engine.plan import Plan, Then
from ..._engine.snapshot import Snapshot
from ..._engine.step import Step
from ..._karpenter import sources
from ..._karpenter.blockers import Blocker
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._kubernetes.objects import Object
from ..._kubernetes.sources import NODES
from ..._outage import flights
from ..._outage.flights import FLIGHTS
from .. import upkeep
from ..control import Control, ControlOptions
from ..removals.pending import Authority
from ..removals.queue import Queue
from . import states
from .options import ARGUMENTS, DRAINED, HELD, Options
from .places import Places
from .returning import Returning
from .taking import Taking


def plan(snapshot: Snapshot, options: Options) -> Plan:
    result, fleet = Plan(then=Then.READ_AGAIN), Fleet(snapshot)
    machines = _selected(fleet, result, options)
    result.examined = {machine.key for machine in machines}
    queue = _queue(fleet, result, options)
    if options.state == HELD:
        _hold(result, fleet, machines, options)
    elif options.state == DRAINED:
        most = options.max_in_flight.of(len(fleet.nodes))
        if len(machines) > most and not options.is_round:
            problem = f"it allows {most}, and {counted(len(machines), 'Node')} would be drained at once."
            raise InvalidOption("max_in_flight", f"{problem} Raise it, or use the role, which takes them in turn.")
        Taking(fleet, result, queue, options).take(machines)
    else:
        returning = Returning(fleet, result, queue, options)
        for machine in machines:
            returning.give_back(machine)
    upkeep.end_holds(result, fleet, sparing=result.examined)
    result.add(fleet.ledger.change())
    # What the server has refused for good would only be waited for until the timeout.
    if snapshot.progress.failed:
        result.then = Then.READ_AGAIN
    return result


def survey(snapshot: Snapshot, options: Options) -> Plan:
    """For the role: the rounds that these Nodes would go in, and what holds each. It plans no write."""
    result, fleet = Plan(), Fleet(snapshot)
    machines = _selected(fleet, result, options)
    queue = _queue(fleet, Plan(), options)
    queue.residents.need(machines)
    places = Places(fleet, queue, options)
    obstacles = {machine.node_name: places.obstacles(machine) for machine in machines}
    free = [machine for machine in machines if not obstacles[machine.node_name]]
    result.returned = {
        "rounds": [[machine.node_name for machine in together] for together in places.rounds(free)],
        "holds": {
            one.node_name: [_told(cause) for cause in places.objections(one) + obstacles[one.node_name]]
            for one in machines
        },
        "places": [
            {"node": status.flight.node, "owner": status.flight.owner, "failure": status.flight.failure}
            for status in queue.statuses
            if status.stage != flights.DONE
        ],
    }
    return result


def _told(cause: Blocker) -> Object:
    return {"reason": cause.reason, "message": cause.message}


def _queue(fleet: Fleet, result: Plan, options: Options) -> Queue:
    queue = Queue(
        fleet, result, Control(fleet, result, ControlOptions()), Authority((), accept=options.accept), prefer_cache=True
    )
    queue.follow([flights.MAINTENANCE])
    return queue


def _selected(fleet: Fleet, result: Plan, options: Options) -> list[Machine]:
    machines = [machine for machine in options.selection.machines(fleet, Plan()) if machine.node]
    missing = (options.selection.names or frozenset()) - {
        name for one in machines for name in (one.node_name, one.claim_name)
    }
    if outside := [name for name in sorted(missing) if fleet.node_called(name)]:
        raise InvalidOption("names", f"Node {some(outside)} is outside the pools, classes or selectors that are given.")
    if missing and not options.may_have_gone:
        raise InvalidOption("names", f"no Node is called {some(sorted(missing))}.")
    if not (machines or missing):
        result.warn("No Node is selected.")
    return machines


def _hold(result: Plan, fleet: Fleet, machines: list[Machine], options: Options) -> None:
    outlook, started = states.Outlook(result), fleet.snapshot.progress.started
    until = (started + options.duration).replace(microsecond=0) if options.duration else None
    for machine in machines:
        if machine.leaving:
            outlook.fails(machine, "Deleting", "It is being deleted, and no hold can stop that")
            continue
        # A Node that has a place is held already, and for as long as its run needs it.
        if machine.node_uid not in fleet.ledger[FLIGHTS] or machine.hold is None:
            result.add(states.holding(machine, options.reason, fleet.now, until))
        if machine.is_taken_by_karpenter:
            outlook.fails(machine, "LeftToKarpenter", "Karpenter has tainted it already, and may still replace it")
        else:
            outlook.reached(machine, HELD)


_READS = (sources.NODE_CLAIMS, NODES)
STEP = Step(name="maintenance", arguments=ARGUMENTS, parse=Options.parse, reads=_READS, plan=plan, needs_claims=False)
SURVEY = Step("maintenance", ARGUMENTS, Options.parse, _READS, survey, read_only=True, needs_claims=False)
