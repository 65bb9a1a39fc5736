"""Ending a process once the run that started it has ended, so that no write follows the operator's stop.

Nothing is lost by ending at once: every step is finished by the next pass, whichever write was its last.
"""

from __future__ import annotations

import os
import select
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_CHECK_SECONDS = 0.2


def end_with_reader() -> None:
    """For a module. Whoever started it reads its output, and an async job's wrapper goes on doing so."""

    def watch() -> None:
        output = select.poll()
        output.register(sys.stdout.fileno(), select.POLLERR | select.POLLHUP)
        if any(events & (select.POLLERR | select.POLLHUP) for _descriptor, events in output.poll()):
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def ending_with(parent: int) -> Iterator[None]:
    """For Ansible's worker, which outlives an ansible-playbook that is killed or hung up on."""
    finished = threading.Event()

    def watch() -> None:
        while os.getppid() == parent:
            if finished.wait(_CHECK_SECONDS):
                return
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
