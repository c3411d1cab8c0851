"""The harness's own time on a suite, against the time that RAFT needs for the same clips.

The harness's is the whole command's, with a model that costs next to nothing.
RAFT's is timed on a few clips, since it is the same on all.
"""

from functools import partial

import numpy as np

from benchmark.suites import open_suite
from multiorder import command
from speed.timing import command_cost, cpu_seconds, raft


def main(suite: list[str] = ["second-order", "second-order-hard"], clips: int = 3) -> None:
    """Print both in CPU seconds."""
    peer = raft()
    for name in suite:
        opened = open_suite(name)
        own, megabytes = command_cost("benchmark.score", "--model", "change-centroid", "--suite", name)
        each = [cpu_seconds(partial(peer, opened.frames(clip))) for clip in opened.clips[:clips]]
        theirs = float(np.median(each)) * len(opened.clips)
        print(f"{name}: the harness {own:.1f} s in {megabytes:.0f} MB, RAFT {theirs:.0f} s: {own / theirs:.3f}")


if __name__ == "__main__":
    command.run(main)
