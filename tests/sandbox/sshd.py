"""An sshd of the test's own, on loopback, which lets this user in with a key that was made for it."""

import getpass
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager

from . import processes
from .waiting import eventually

SSHD = shutil.which("sshd") or shutil.which("/usr/sbin/sshd")
MISSING = "sshd is not installed. On Debian, install the package openssh-server."


@contextmanager
def running_sshd(folder):
    """Yields the variables with which Ansible reaches it."""
    key, (port,) = folder / "key", processes.reserved_ports(1)
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    settings = [f"ListenAddress=127.0.0.1:{port}", f"HostKey={key}", f"AuthorizedKeysFile={key}.pub"]
    settings += ["StrictModes=no", "PidFile=none", "PasswordAuthentication=no"]
    with subprocess.Popen([SSHD, "-D", "-f", "/dev/null", *(f"-o{setting}" for setting in settings)]) as server:
        try:
            eventually(lambda: _is_listening(port), timeout=10)
            yield {
                "ansible_host": "127.0.0.1",
                "ansible_port": port,
                "ansible_user": getpass.getuser(),
                "ansible_ssh_private_key_file": str(key),
                "ansible_ssh_args": "-F /dev/null -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null",
                "ansible_pipelining": True,
                "ansible_python_interpreter": sys.executable,
            }
        finally:
            server.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
