"""Waiting for what controllers do in their own time."""

import time


def eventually(check, timeout=60):
    """Call check() until it returns something true, and return that. A failed assertion in it counts as not yet."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            if result := check():
                return result
            failure = AssertionError(f"After {timeout} s, {check.__qualname__} still returns {result!r}.")
        except AssertionError as error:
            failure = error
        if time.monotonic() > deadline:
            raise failure
        time.sleep(0.2)
