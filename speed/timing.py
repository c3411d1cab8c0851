"""What the benchmarks share: a clock, the RAFT to beat, and a whole command's cost."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from model.inference.flow_model import FlowModel
from model.network.ptlflow_model import PtlflowModel


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of all this process's threads, so that another job on the machine hardly counts."""
    started = time.process_time()
    work()
    return time.process_time() - started


def raft() -> FlowModel:
    """The large RAFT at 12 iterations. It is untrained, which its speed does not depend on."""
    return FlowModel(PtlflowModel("raft", iters=12), "", {})


def command_cost(*words: object) -> tuple[float, float]:
    """CPU seconds and peak megabytes of ``python -m WORDS``, its child processes included."""
    before, peak, ended = os.times(), 0, threading.Event()
    process = psutil.Popen([sys.executable, "-m", *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)

    def watch() -> None:
        nonlocal peak
        while not ended.wait(0.1):
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))

    threading.Thread(target=watch).start()
    _, errors = process.communicate()
    ended.set()
    if process.returncode:
        raise RuntimeError(errors.decode())
    return sum(os.times()[2:4]) - sum(before[2:4]), peak / 1e6
