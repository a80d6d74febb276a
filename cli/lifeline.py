"""How a process that `up` started ends with it, even when `up` is killed outright."""

import os
import signal
import threading
import time

VARIABLE = "EVARIUM_LIFELINE"  # a pipe's descriptor, whose other end only the launcher holds
GRACE_SECONDS = 3.0


def hold_lifeline() -> None:
    if descriptor := os.environ.pop(VARIABLE, None):
        threading.Thread(target=_end_with_launcher, args=(int(descriptor),), daemon=True).start()


def _end_with_launcher(descriptor: int) -> None:
    os.read(descriptor, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os._exit(1)
