"""The programs that a sandbox runs, each with its log in the sandbox's folder."""

import subprocess
import time
from contextlib import contextmanager, suppress

import ephemeral_port_reserve
import urllib3


def reserved_ports(count):
    """The system gives these to nobody else for a while, so they are still free when a program asks for them."""
    return [ephemeral_port_reserve.reserve() for _ in range(count)]


def log_of(program, folder):
    return folder / f"{program.name}.log"


@contextmanager
def running(program, flags, folder, variables=None):
    with log_of(program, folder).open("wb") as log:
        command = [program, *(f"--{flag}={value}" for flag, value in flags.items())]
        process = subprocess.Popen(command, env=variables, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            yield process
        finally:
            # Nothing in it is worth a graceful shutdown.
            process.kill()
            process.wait()


def wait_until(is_up, processes, folder):
    """Gives up, with the end of every log, as soon as one of the processes exits."""
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline and all(process.poll() is None for process in processes):
        with suppress(urllib3.exceptions.HTTPError):
            if is_up():
                return
        time.sleep(0.1)
    logs = "\n".join(f"{log.name}:\n{log.read_text()[-2000:]}" for log in folder.glob("*.log"))
    raise RuntimeError(f"The sandbox did not start.\n{logs}")
