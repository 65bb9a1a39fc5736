"""The end of every flight: its workloads become whole, and stay so."""

from __future__ import annotations

from datetime import datetime

from .._common.clock import format_age, spoken_time
from .._common.prose import some
from .._karpenter.fleet import Fleet
from .._karpenter.residents import Residents
from . import flights
from .flights import Flight, Status
from .workloads import Health, Workloads


class Recovery:
    def __init__(self, fleet: Fleet, residents: Residents) -> None:
        self._now = fleet.now
        self._workloads = Workloads(fleet, residents)
        self._current = Workloads(fleet, residents, current=True)

    def while_out(self, flight: Flight, stage: str, message: str) -> Status:
        """A drain that a PDB holds for want of a Ready replacement is stalled too."""
        short = _short(self._workloads.health(flight.workloads))
        if stalled := self._with_an_unready_pod(flight, short):
            return stalled
        return Status(flight, stage, f"{message}, and {_listed(short)}" if short else message)

    def after_landing(self, flight: Flight) -> Status:
        """The flight in the status is the one to store."""
        landed = flight.landed or self._now
        flight = flight._replace(landed=landed, since=flight.since or landed)
        status = self._judge(flight, landed, self._workloads)
        # The cache can keep a flight going, and can never end one.
        return self._judge(flight, landed, self._current) if status.stage == flights.DONE else status

    def _judge(self, flight: Flight, landed: datetime, workloads: Workloads) -> Status:
        health = workloads.health(flight.workloads)
        short, since = _short(health), flight.since or landed
        unsteady = [one for one in health if flight.is_whole and not one.was_whole_since(since)]
        if flight.is_whole == bool(short) or (unsteady and not short):
            since = self._now
        flight = flight._replace(is_whole=not short, since=since)
        if not short and self._now >= since + flight.soak:
            return Status(flight, flights.DONE, "Its workloads are whole")
        if short and self._now >= since + flight.timeout:
            return self._with_an_unready_pod(flight, short) or self._stalled(flight, _listed(short), since)
        # Otherwise a workload that keeps crashing would start the soak again for ever, in silence.
        if self._now >= landed + flight.timeout + 2 * flight.soak and (short or unsteady):
            named = some([str(one.controller) for one in short or unsteady], 3)
            return self._stalled(flight, f"{named} has not stayed whole for {format_age(flight.soak)}", landed)
        if short:
            return self._with_an_unready_pod(flight, short) or Status(flight, flights.RECOVERING, _listed(short))
        end = since + flight.soak
        return Status(
            flight, flights.SOAKING, f"Its workloads are whole, and soak until {spoken_time(end, self._now)}", end
        )

    def _with_an_unready_pod(self, flight: Flight, short: list[Health]) -> Status | None:
        for health in short:
            for pod in health.unready:
                if pod.created >= flight.started and self._now - pod.readiness_since >= flight.timeout:
                    state = "not Ready" if pod.node else "not scheduled"
                    return self._stalled(flight, f"{health}, and its pod {pod.name} is {state}", pod.readiness_since)
        return None

    def _stalled(self, flight: Flight, cause: str, since: datetime) -> Status:
        cure = f"Mend the workload, or go on with karpenter_accept={flight.name}"
        return Status(flight, flights.STALLED, f"{cause}, since {spoken_time(since, self._now)}. {cure}")


def _short(health: list[Health]) -> list[Health]:
    return [one for one in health if not one.is_whole]


def _listed(short: list[Health]) -> str:
    return some(list(map(str, short)), 3, separator="; ")
