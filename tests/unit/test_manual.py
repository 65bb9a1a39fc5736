"""The manual keeps up with the code."""

import ast
import re

import pytest

from ansible_collections.nodeops.karpenter.plugins.plugin_utils._pass.schema import VARIABLES

from .. import reference
from ..mutants import MUTANTS
from ..sandbox.binaries import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
# Any other word in CamelCase that a planner holds is taken for a reason, so a new one cannot be missed.
NOT_REASONS = {
    *("Event", "Lease", "Node", "NodeClaim", "NodePool", "Pod"),
    *("Consolidatable", "DisruptionReason", "Drained", "InstanceTerminating", "LastLaunchTimedOut", "VolumesDetached"),
    *("Initializing", "Registering", "Rejected", "Tainted", "Unmanaged"),
    *("Never", "WhenEmpty", "NoExecute", "NoSchedule", "Normal", "Warning", "No", "Options"),
    *("Cluster", "ConfigMap", "Entry", "History", "Host", "Job", "Ledger", "Machine", "TakenOver"),
    *("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"),
}


def first_cells(page):
    rows = re.findall(r"^\| (.*?) \|", (ROOT / page).read_text(), re.MULTILINE)
    return [name for cell in rows for name in re.findall(r"`(\w+)`", cell)]


def reasons_in_the_code():
    found = set()
    layers = ("_engine", "_karpenter", "_ledger", "_outage", "_drain", "_steps")
    for folder in (*(f"module_utils/{layer}" for layer in layers), "plugin_utils/_pass"):
        for path in (ROOT / "plugins" / folder).rglob("*.py"):
            texts = (node.value for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Constant))
            found.update(
                text for text in texts if isinstance(text, str) and re.fullmatch(r"(PDB)?[A-Z][a-z][A-Za-z]*", text)
            )
    return found - NOT_REASONS


def test_the_manual_has_one_entry_for_each_reason_and_no_other():
    verdicts = [name for name in first_cells("docs/status.md") if name[0].isupper()]
    listed = [*first_cells("docs/troubleshooting.md"), *verdicts, *first_cells("docs/doctor.md")]
    assert sorted(listed) == sorted(reasons_in_the_code())


def test_what_make_reference_writes_is_up_to_date():
    assert [path.name for path, text in reference.files().items() if path.read_text() != text] == []


def test_the_reference_has_one_row_for_each_variable():
    assert sorted(first_cells("docs/variables.md")) == sorted(VARIABLES)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_mutant_still_finds_its_place():
    sources = {file: (ROOT / "plugins/module_utils" / file).read_text() for _rule, file, *_rest in MUTANTS}
    assert [rule for rule, file, old, *_rest in MUTANTS if sources[file].count(old) != 1] == []
