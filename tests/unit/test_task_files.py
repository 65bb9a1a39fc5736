"""A task file is refused before the pass if, and only if, Ansible would not load it."""

import pytest
from ansible.errors import AnsibleFilterError
from ansible.parsing.dataloader import DataLoader
from ansible.parsing.vault import VaultLib, VaultSecret

from ansible_collections.nodeops.karpenter.plugins.plugin_utils._task_files import check_actions, task_file

PASSWORD = VaultSecret(b"test")
SECRET = "hunter2"


@pytest.fixture
def check(tmp_path):
    def run(text):
        (tmp_path / "tasks.yml").write_text(text)
        loader = DataLoader()
        loader.set_vault_secrets([("default", PASSWORD)])
        path = task_file("tasks.yml", str(tmp_path))
        check_actions(path, loader)
        return path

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
    with pytest.raises(AnsibleFilterError, match=complaint) as refusal:
        check(text)
    assert SECRET not in str(refusal.value)
