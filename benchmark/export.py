"""``python -m benchmark.export``"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from multiorder import command


def main(
    out: Annotated[Path, Option(help="A new folder.")],
    suite: Annotated[str, Option(help="A suite, a dataset's folder, or a folder of your clips.")] = "second-order",
    whole_frame: Annotated[bool, Option("--whole-frame", help="Second-order clips at 1024×1024.")] = False,
) -> None:
    """Export a suite's clips as PNG files, with an empty predictions file for them."""
    from benchmark.suites.frame_folders import export, probed_suite

    export(probed_suite(suite, whole_frame), out)
    table = shlex.quote(str(out / "predictions.csv"))
    print(f"Fill in u and v, then run: python -m benchmark.score --suite {shlex.quote(suite)} --predictions {table}")


if __name__ == "__main__":
    command.run(main)
