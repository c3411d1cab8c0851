"""The ``multiorder`` console script.

Unlike ``python -m``, it leaves the working folder off the path, so a ``model.py`` or a
``benchmark/`` of the user's cannot hide ours.
"""

import runpy
import sys

COMMANDS = {
    "generate": "generators",
    "preview": "generators.preview",
    "train": "model.train",
    "predict": "model.predict",
    "segment": "model.segment",
    "fetch": "benchmark.fetch",
    "score": "benchmark.score",
    "export": "benchmark.export",
    "leak": "benchmark.leak",
    "materials": "benchmark.materials",
    "physiology": "benchmark.physiology",
    "psychophysics": "benchmark.psychophysics",
    "sweep": "benchmark.sweep",
    "experiment": "benchmark.experiment",
    "leaderboard": "leaderboard",
}


def main() -> None:
    """Run ``multiorder NAME ...`` as ``python -m <its module> ...``."""
    name = sys.argv[1] if len(sys.argv) > 1 else "--help"
    usage = f"Usage: multiorder COMMAND [--help]\n\nCommands: {', '.join(COMMANDS)}"
    if name in ("--help", "-h"):
        print(usage)
        sys.exit(0)
    if name in COMMANDS:
        del sys.argv[1]
        runpy.run_module(COMMANDS[name], run_name="__main__", alter_sys=True)
    else:
        print(f"error: unknown command {name!r}\n{usage}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
