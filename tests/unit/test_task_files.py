"""A task file is refused before the pass if, and only if, Ansible would not load it."""

from types import SimpleNamespace

import pytest
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import VaultLib, VaultSecret

from ansible_collections.nodeops.karpenter.plugins.module_utils._common.errors import Failure
from ansible_collections.nodeops.karpenter.plugins.plugin_utils._pass import task_files
from ansible_collections.nodeops.karpenter.plugins.plugin_utils._pass.variables import Variables

PASSWORD = VaultSecret(b"test")
SECRET = "hunter2"


@pytest.fixture
def check(tmp_path):
    def run(text, *skipped_tags):
        (tmp_path / "tasks.yml").write_text(text)
        loader = DataLoader()
        loader.set_vault_secrets([("default", PASSWORD)])
        given = {"machines_launch_tasks": "tasks.yml", "playbook_dir": str(tmp_path)}
        variables = Variables(SimpleNamespace(template=lambda value: value), given)
        task_files.check(variables, "machines_launch_tasks", loader, skipped_tags)
        return task_files.path_of(variables, "machines_launch_tasks")

    return run


def vaulted(text):
    return VaultLib().encrypt(text, PASSWORD).decode()


@pytest.mark.parametrize(
    "text",
    [
        "- {block: [{local_action: debug, with_items: [1]}], rescue: [], always: [{import_tasks: a.yml}], when: true}",
        "- debug:\n-\n",
        "- {ping: , collections: [ansible.legacy]}",
        vaulted("- debug:"),
    ],
    ids=["blocks", "an empty entry", "collections", "vaulted"],
)
def test_accepts_what_ansible_loads(text, check, tmp_path):
    (tmp_path / "a.yml").write_text("- include_tasks: tasks.yml")
    assert check(text) == str(tmp_path / "tasks.yml")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("- {block: [{debug: }], rescue: }", "Each block, rescue and always in .* must hold a list"),
        ("- {block: [], always: true}", "Each block, rescue and always in .* must hold a list"),
        ("- {block: [{debug: }], whenn: true}", "has the key whenn"),
        ("- {block: [null]}", "must hold a list of tasks"),
        ("- {debug: , on: localhost}", "Task 1 of .* cannot be loaded"),
        ("- debug:\n- local_action: ''", "Task 2 of .* cannot be loaded"),
        ("- action: {module: }", "Task 1 of .* cannot be loaded"),
        (f"- shell: ipmitool -P {SECRET} -H '{{{{ host }}}} power off", "its arguments cannot be read"),
        (vaulted("- comand:"), "couldn't resolve module/action 'comand'"),
        (vaulted("debug:"), "must hold a list of tasks"),
    ],
    ids=range(10),
)
def test_refuses_the_rest_without_quoting_it(text, complaint, check):
    with pytest.raises(Failure, match=complaint) as refusal:
        check(text)
    assert SECRET not in str(refusal.value)


@pytest.mark.parametrize("include", ["include_tasks: a.yml", "ansible.builtin.import_tasks: {file: a.yml}"])
def test_a_file_that_is_included_by_name_is_checked_too(include, check, tmp_path):
    with pytest.raises(Failure, match=r"There is no task file at .*a\.yml"):
        check(f"- {include}")
    (tmp_path / "a.yml").write_text("- comand:")
    with pytest.raises(Failure, match=r"Task 1 of .*a\.yml cannot be loaded"):
        check(f"- {include}")


@pytest.mark.parametrize("text", ["- {debug: , tags: 'a, power'}", "- {block: [{debug: }], tags: [power]}"])
def test_a_tag_that_would_skip_a_part_of_the_file_is_refused(text, check):
    assert check(text, "other")
    with pytest.raises(Failure, match="--skip-tags power would skip a task"):
        check(text, "power")
