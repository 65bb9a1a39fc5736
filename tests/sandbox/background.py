"""Something that happens again and again beside a test, such as a schedule's pass."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def repeating(work, seconds=0.3):
    """Whatever `work` raises ends the repeats, and is raised on the way out."""
    ending = threading.Event()

    def repeat():
        work()
        while not ending.wait(seconds):
            work()

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(repeat)
        try:
            yield
        finally:
            ending.set()
            running.result()
