"""The servers of an inventory, and which claim has each of them."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from .._common import parsing
from .._common.errors import InvalidOption
from .._karpenter import claims
from .._karpenter.fleet import Fleet
from .._kubernetes import objects
from .._kubernetes.objects import Object
from .._ledger.ledger import Section

ARGUMENTS: dict[str, Object] = {
    "hosts": {"type": "dict"},
    "launch_timeout": {"type": "str", "default": "30m"},
}
CLAIM_GONE = "ClaimGone"
_SCHEME = "ansible://"
_MOST_FAILURES = 2


class Attempt(NamedTuple):
    """A run that was given the host to switch off, and has not reported back."""

    run: str
    since: datetime


class Host(NamedTuple):
    # The uid and the pool of the claim that it is reserved for, if any.
    uid: str = ""
    pool: str = ""
    # Why that claim leaves, once it has been handed over.
    reason: str = ""
    # When a pass first saw that the claim had gone without that.
    orphaned: datetime | None = None
    attempts: tuple[Attempt, ...] = ()
    # Whether the terminate file has succeeded. The host is freed once its claim has gone.
    is_off: bool = False
    # How many of its machines in a row have failed.
    failures: int = 0


HOSTS = Section("hosts", Host)
# Each host, with the pools that it is limited to, or None.
Servers = Mapping[str, "frozenset[str] | None"]


def parse(value: Mapping[Any, Any] | None) -> Servers | None:
    if value is None:
        return None
    if spaced := [host for host in value if len(str(host).split()) != 1]:
        raise InvalidOption("hosts", f"{parsing.shown(spaced[0])} cannot be part of a provider ID.")
    return {
        str(host): None if pools is None else parsing.names(pools if isinstance(pools, list) else [pools])
        for host, pools in value.items()
    }


def provider_id(host: str) -> str:
    return f"{_SCHEME}{host}"


class Rack:
    def __init__(self, fleet: Fleet, servers: Servers, file_timeout: timedelta) -> None:
        self.servers = servers
        self._fleet = fleet
        self._file_timeout = file_timeout

    def __getitem__(self, host: str) -> Host:
        return self._fleet.ledger.edited(HOSTS).get(host, Host())

    def __setitem__(self, host: str, record: Host) -> None:
        if record == Host():
            self._fleet.ledger.drop(HOSTS, host)
        else:
            self._fleet.ledger.put(HOSTS, host, record)

    def reserved_for(self, uid: str) -> str | None:
        """As the ledger was read."""
        return self._by_uid.get(uid)

    def named(self, machine_id: str, node_name: str) -> str | None:
        """The host of a machine that was running before it had a claim."""
        names = [machine_id.removeprefix(_SCHEME)] if machine_id.startswith(_SCHEME) else [node_name]
        return next((host for host in self.servers if host.lower() in map(str.lower, names)), None)

    def free_for(self, pool: str) -> str | None:
        """One whose last machine failed is used last, and one that few pools can use goes first."""
        return next((host for host in self._by_preference if self._may_serve(host, pool) and self.is_free(host)), None)

    def is_free(self, host: str) -> bool:
        return not (self[host].uid or self.open_attempts(host) or self.is_out_of_use(host) or self.is_stood_for(host))

    def is_out_of_use(self, host: str) -> bool:
        return self[host].failures >= _MOST_FAILURES

    def is_stood_for(self, host: str) -> bool:
        """By a Node or a claim. An inventory and a kubelet often differ on whether a name has its domain."""
        name = host.lower()
        return name in self._names_in_use or name.partition(".")[0] in self._whole_names_in_use

    def open_attempts(self, host: str) -> tuple[Attempt, ...]:
        return tuple(one for one in self[host].attempts if self._fleet.now - one.since < self._file_timeout)

    def why_none_is_free(self, pool: str) -> str:
        suited = [host for host in self.servers if self._may_serve(host, pool)]
        out_of_use = len(list(filter(self.is_out_of_use, suited)))
        busy = len([host for host in suited if self.open_attempts(host) and not self[host].uid])
        parts = [f"{len(suited) - out_of_use - busy} are in use"]
        parts += [f"{out_of_use} have failed twice"] if out_of_use else []
        parts += [f"{busy} may still be being switched off by a pass that has not reported back"] if busy else []
        return f"Of the {len(suited)} hosts for pool {pool or '(none)'}, {' and '.join(parts)}"

    def _may_serve(self, host: str, pool: str) -> bool:
        pools = self.servers[host]
        return pools is None or pool.lower() in pools

    @cached_property
    def _by_preference(self) -> list[str]:
        free = filter(self.is_free, self.servers)
        return sorted(free, key=lambda host: (self[host].failures, self.servers[host] is None))

    @cached_property
    def _by_uid(self) -> dict[str, str]:
        return {record.uid: host for host, record in self._fleet.ledger[HOSTS].items() if record.uid}

    @cached_property
    def _whole_names_in_use(self) -> set[str]:
        fleet = self._fleet
        machine_ids = [*map(claims.provider_id, fleet.claims), *map(claims.node_provider_id, fleet.nodes)]
        return {*map(objects.name, fleet.nodes), *(one.rpartition("/")[2].lower() for one in machine_ids)}

    @cached_property
    def _names_in_use(self) -> set[str]:
        return self._whole_names_in_use | {name.partition(".")[0] for name in self._whole_names_in_use}


def node_on_reserved_host(fleet: Fleet, claim: Object) -> Object | None:
    """A server can come up, and join, although its launch file has failed."""
    if claims.provider_id(claim):
        return None
    for host, record in fleet.ledger[HOSTS].items():
        if record.uid == objects.uid(claim):
            return next(iter(fleet.nodes_with(provider_id(host))), None) or fleet.node_called(host.lower())
    return None
