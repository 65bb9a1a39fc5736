"""What a node is held against before it is tainted."""

from __future__ import annotations

from typing import NamedTuple

from ..._karpenter import blockers
from ..._karpenter.blockers import Blocker
from ..._karpenter.fleet import Fleet
from ..._karpenter.machine import Machine
from ..._karpenter.residents import Residents
from ..._outage.census import Census


class Budgets(NamedTuple):
    fleet: Fleet
    residents: Residents
    census: Census
    reason: str

    def objections(self, machine: Machine) -> list[Blocker]:
        spent = self.census.over_budget(machine, self.reason)
        return [spent] if spent else []

    def obstacles(self, machine: Machine) -> list[Blocker]:
        return blockers.find(machine, self.residents, self.fleet.now)

    def take(self, machine: Machine) -> None:
        self.census.take(machine)
