"""``python -m generators.preview``"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from multiorder import atomic, command


def main(
    dataset: Annotated[Path, Argument(help="A dataset's folder.")],
    out: Annotated[
        Path | None, Option(help="Where preview.png and preview.mp4 go; by default, the dataset's folder.")
    ] = None,
    scenes: Annotated[int, Option(min=1, max=200, help="Show this many.")] = 8,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier preview.")] = False,
) -> None:
    """Turn a dataset into a contact sheet and a video: variants side by side, and flow in colour."""
    from generators.dataset import Dataset
    from generators.storage.contact_sheet import ContactSheet

    sheet = ContactSheet(Dataset(dataset), scenes)
    picture, video = ((out or sheet.dataset.root) / f"preview.{suffix}" for suffix in ("png", "mp4"))
    with atomic.reserved([picture, video], overwrite):
        sheet.write_picture(picture)
        sheet.write_video(video)
    print(picture, video, sep="\n")


if __name__ == "__main__":
    command.run(main)
