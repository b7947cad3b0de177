"""Editors respond asynchronously, so tests poll for a condition and never sleep for a fixed time."""

import time

TIMEOUT_SECONDS = 60
POLL_INTERVAL_SECONDS = 0.02


def wait_until(condition):
    """Call `condition` until its result is true, and return that result."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"the condition was still false after {TIMEOUT_SECONDS} seconds"
        time.sleep(POLL_INTERVAL_SECONDS)
    return result
