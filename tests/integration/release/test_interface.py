"""Whatever a user of the last release could call is still there, and means the same."""

import json
import re

import pytest
import yaml

from ...sandbox import builders as b
from ...sandbox.environment import COLLECTIONS
from . import FOLDER
from .interface import breaks, describe

RELEASED = yaml.safe_load((FOLDER / "interface.yml").read_text())
DOCUMENTED = yaml.safe_load((FOLDER / "documented.yml").read_text())
BROKEN_ON_PURPOSE = (
    *(f"filter {name}" for name in ("setting", "selection", "is_routine", "task_file")),
    *(f"lookup {name}" for name in ("results", "role_options", "mistakes")),
    "group in_roles",
    "module ready_condition option cached",
    "module registration returns unfinished",
    "module begin_pass ",
    *(f"{plugin} option ttl: default" for plugin in ("module liveness", "module node_info", "inventory nodes")),
    # These two still have their defaults, which the settings now supply in place of the role.
    "role disruption option disruption_owner: default",
    "role report option report_fail_on_drift: default",
)
STATE = "module disruption_taint option state"
KEY = "module liveness option ca_cert"


def test_nothing_is_gone_or_changed_but_what_the_changelog_names():
    found = breaks(RELEASED, describe(COLLECTIONS))
    assert [one for one in found if not one.startswith(BROKEN_ON_PURPOSE)] == []


def test_every_tag_is_still_there(playbook):
    listed = re.search(r"TASK TAGS: \[(.*)\]", playbook("reconcile", "--list-tags"))[1]
    assert set(DOCUMENTED["tags"]) - set(listed.split(", ")) == set()


@pytest.mark.parametrize("name", DOCUMENTED["playbooks"])
def test_every_playbook_runs_and_knows_every_variable(cluster, playbook, name):
    cluster.create(b.pool(), b.running("a"))
    of_roles = [part.split()[-1] for part in RELEASED if re.match(r"role \w+ option", part)]
    unset = dict.fromkeys([*of_roles, *DOCUMENTED["variables"]])
    assert re.search(r"localhost +: ok=[1-9].* failed=0", playbook(name, "-e", json.dumps(unset)))


@pytest.mark.parametrize(
    ("part", "change"),
    [
        (STATE, {"default": "absent"}),
        (STATE, {"type": "bool"}),
        (STATE, {"choices": ["present"]}),
        (STATE, {"required": True}),
        (KEY, {"aliases": []}),
        (KEY, {"choices": ["ca.crt"]}),
        ("filter setting", {"positional": ["kind"]}),
        ("module node_info returns nodes name", {"type": "list"}),
        ("module liveness option brand_new", {"required": True}),
    ],
)
def test_the_comparison_notices_a_change(part, change):
    (found,) = breaks(RELEASED, RELEASED | {part: RELEASED.get(part, {}) | change})
    assert found.startswith(part)


def test_the_comparison_notices_a_removal_and_allows_additions():
    today = RELEASED | {
        STATE: RELEASED[STATE] | {"choices": ["present", "absent", "other"], "aliases": ["mode"]},
        "module liveness option brand_new": {"type": "str"},
        "module brand_new": {},
        "module brand_new option name": {"required": True},
    }
    del today[KEY]
    assert breaks(RELEASED, today) == [f"{KEY} is gone"]
