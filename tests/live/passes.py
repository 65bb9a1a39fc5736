"""Default passes, one after another, while Karpenter works."""

import time

STEPS = {
    "upkeep": {},
    "registration": {},
    "initialization": {},
    "liveness": {},
    "ready_condition": {},
    "disruption_taint": {"names": [], "exclusive": True, "owner": "reconcile"},
}


class Passes:
    """`changes` gathers (step, object's name, reason) from every pass. A step that fails, fails the test."""

    def __init__(self, engine, steps=STEPS):
        self._engine = engine
        self._steps = steps
        self.changes = []

    def run(self):
        for step, options in self._steps.items():
            result = self._engine(step, **options)
            assert not result["failed"], (step, result["msg"], result["errors"])
            self.changes += [(step, change["name"], change["reason"]) for change in result["changes"]]

    def run_until(self, is_done, timeout=180):
        """The last pass starts after is_done() has come true."""
        deadline = time.monotonic() + timeout
        while not is_done():
            assert time.monotonic() < deadline, f"Not done after {timeout} s. The passes changed: {self.changes}"
            self.run()
            time.sleep(1)
        self.run()

    def run_for(self, seconds):
        end = time.monotonic() + seconds
        self.run_until(lambda: time.monotonic() > end, timeout=seconds + 60)
