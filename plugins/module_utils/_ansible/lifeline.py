"""Ending a process once the run that started it has ended, so that no write follows the operator's stop.

Nothing is lost by ending at once: every step is finished by the next pass, whichever write was its last.
"""

from __future__ import annotations

import os
import select
import signal
import socket
import sys
import threading
import time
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
    """For Ansible's worker, which outlives an ansible-playbook that is killed or hung up on.

    On Ctrl-C it is sent two signals at once. On a busy machine another thread can take both, and Python then runs
    their handler only when the main thread next wakes. So this thread watches for signals too, and wakes it.
    """
    signals, wakeup = socket.socketpair()
    wakeup.setblocking(False)

    def watch() -> None:
        while os.getppid() == parent:
            if not select.select([signals], [], [], _CHECK_SECONDS)[0]:
                continue
            number = signals.recv(1)
            if not number:
                return
            if number[0] in (signal.SIGINT, signal.SIGTERM):
                signal.pthread_kill(threading.main_thread().ident or 0, number[0])
                time.sleep(_CHECK_SECONDS)
                break
        os._exit(1)

    watcher = threading.Thread(target=watch, daemon=True)
    earlier = signal.set_wakeup_fd(wakeup.fileno())
    watcher.start()
    try:
        yield
    finally:
        signal.set_wakeup_fd(earlier)
        wakeup.close()
        watcher.join()
        signals.close()
