"""A step runs in Ansible's worker where that is safe, and as a module everywhere else."""

import base64
import json
import os
import queue
import signal
import subprocess
import sys
import threading
from operator import methodcaller
from pathlib import Path

import pytest

from ..sandbox import builders as b
from ..sandbox.proxy import refusal, serving

READ = {"nodeops.karpenter.node_info": {"fields": []}}
SECRET = "s3cr3tPa55"


@pytest.fixture
def play(tmp_path):
    def write(*tasks):
        (tmp_path / "play.yml").write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
        return "ansible-playbook", tmp_path / "play.yml"

    return write


@pytest.fixture
def stand_in(tmp_path):
    """A program that leaves a file <name>.ran, and then runs a line of shell."""

    def write(name, line):
        path = tmp_path / name
        path.write_text(f"#!/bin/sh\ntouch {path}.ran\n{line}\n")
        path.chmod(0o755)
        return str(path)

    return write


def finds_one(task):
    return task | {"register": "found", "failed_when": "found.total | default(0) != 1"}


def test_a_plain_local_task_starts_no_module(cluster, play, command):
    cluster.create(b.claim("a"))
    assert "AnsiballZ" not in command(*play(finds_one(READ)), "-vvv")


def test_another_interpreter_become_a_remote_host_and_async_all_run_the_module(
    cluster, play, stand_in, command, tmp_path
):
    cluster.create(b.claim("a"))
    last_word = 'for last; do :; done; exec sh -c "$last"'
    remote = {
        "ansible_connection": "ssh",
        "ansible_ssh_executable": stand_in("ssh", last_word),
        "ansible_python_interpreter": sys.executable,
        "ansible_pipelining": True,
    }
    become = {"become": True, "become_user": "nobody", "become_exe": stand_in("sudo", last_word)}
    command(
        *play(
            finds_one(
                READ | {"vars": {"ansible_python_interpreter": stand_in("python", f'exec {sys.executable} "$@"')}}
            ),
            finds_one(READ | become | {"vars": {"ansible_pipelining": True}}),
            finds_one(READ | {"delegate_to": "elsewhere.invalid", "vars": remote}),
            READ | {"async": 60, "poll": 0, "register": "job"},
            finds_one(
                {
                    "async_status": {"jid": "{{ job.ansible_job_id }}"},
                    "until": "found.finished",
                    "delay": 1,
                    "retries": 60,
                }
            ),
        ),
        ANSIBLE_ASYNC_DIR=tmp_path / "async",
    )
    assert sorted(path.name for path in tmp_path.glob("*.ran")) == ["python.ran", "ssh.ran", "sudo.ran"]


def test_one_tasks_connection_never_reaches_the_next_task_or_loop_item(cluster, play, command):
    cluster.create(b.claim("a"))
    with serving(lambda call: refusal(401)) as other:
        refused = {"register": "found", "failed_when": f"found.server != '{other.url}'"}
        by_item = {
            "nodeops.karpenter.node_info": {
                "host": "{{ item.host | default(omit) }}",
                "api_key": "{{ item.key | default(omit) }}",
            }
        }
        command(
            *play(
                READ | refused | {"environment": {"K8S_AUTH_HOST": other.url, "K8S_AUTH_API_KEY": "first"}},
                finds_one(READ),
                by_item
                | {
                    "loop": [{"host": other.url, "key": "second"}, {}, {"host": other.url}],
                    "register": "found",
                    "failed_when": "(found.total is defined) == (item.host is defined)",
                },
            )
        )
    assert [call.headers.get("Authorization") for call in other.calls] == ["Bearer first", "Bearer second", None]


@pytest.mark.parametrize("where", [{}, {"environment": {"UNRELATED": "1"}}], ids=["worker", "module"])
def test_no_credential_shows_at_any_verbosity(where, cluster, play, command):
    content = json.dumps(cluster.kubeconfig_for())
    encoded = base64.b64encode(content.encode()).decode()
    options = [
        {"kubeconfig": encoded},
        {"kubeconfig": content, "typo": 1},
        {"host": cluster.url.replace("//", f"//user:{SECRET}@"), "api_key": cluster.token, "validate_certs": False},
        {"key_file": f"-----BEGIN PRIVATE KEY-----\n{SECRET}", "concurrency": "many"},
    ]
    # Ansible quotes the source of a task that fails, so the secrets come from a variable, as they would from a vault.
    tasks = [{"nodeops.karpenter.liveness": f"{{{{ given[{n}] }}}}", "ignore_errors": True, **where} for n in range(4)]
    words = play(*tasks)
    words[1].with_name("host_vars").mkdir()
    words[1].with_name("host_vars").joinpath("localhost.json").write_text(json.dumps({"given": options}))
    output = command(*words, "-vvvvv")
    assert "ignored=3" in output
    for secret in (encoded[:60], cluster.token, SECRET):
        assert secret not in output


def to_a_side_thread_of_the_worker(run):
    """Where Ctrl-C ends up on a busy machine. Linux gives a signal to the thread whose ID it was sent to."""
    [worker] = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
    os.kill(min(int(thread) for thread in os.listdir(f"/proc/{worker}/task") if thread != worker), signal.SIGTERM)


STOPS = {
    **{stop.name: methodcaller("send_signal", stop) for stop in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)},
    "SIGKILL": methodcaller("kill"),
    **({"side thread": to_a_side_thread_of_the_worker} if sys.platform == "linux" else {}),
}


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize("where", [{}, {"environment": {"UNRELATED": "1"}}], ids=["worker", "module"])
def test_writes_stop_when_the_operator_stops_the_run(stop, where, cluster, proxy, play):
    cluster.create(b.overdue("a"), b.overdue("b"))
    # The first delete gets no reply. A run that outlives the stop is still there, waiting for one.
    deletes, release = queue.Queue(), threading.Event()
    proxy.before(lambda call: call.method == "DELETE", lambda: (deletes.put(proxy.calls[-1]), release.wait(120)))
    words = play({"nodeops.karpenter.liveness": {"concurrency": 1, "request_timeout": "2m"}, **where})
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(words, env=os.environ, start_new_session=True, preexec_fn=_heed_signals, **streams) as run:  # noqa: PLW1509
        try:
            delete = deletes.get(timeout=120)
            STOPS[stop](run)
            assert delete.caller_hangs_up(timeout=20)
        finally:
            release.set()
    assert cluster.get("NodeClaim", "b")


def _heed_signals():
    """A test runner that was started in the background passes on that these are to be ignored."""
    for number in (signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)
