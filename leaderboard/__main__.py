"""``python -m leaderboard``"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from multiorder import command

ENTRIES = Path("leaderboard/entries")
Entries = Annotated[Path, Option(help="The folder of entries.")]


class Answer(StrEnum):
    """To a question that has no default."""

    yes = "yes"
    no = "no"


def submit(
    result: Annotated[Path, Argument(help="A file from benchmark.score --out.")],
    training_data: Annotated[str, Option(help="All that the model was trained on.")],
    saw_second_order: Annotated[Answer, Option(case_sensitive=False, help="Whether that held second-order stimuli.")],
    name: Annotated[str | None, Option(help="The name to show; by default, the model's in the result.")] = None,
    model: Annotated[str | None, Option(help="Which of the file's models, if it has several.")] = None,
    suite: Annotated[list[str], Option(help="Which of the file's suites; by default all.", show_default=False)] = [],
    description: Annotated[str | None, Option(help="A sentence on what the model is.")] = None,
    code: Annotated[str | None, Option(help="A link to the model's code.")] = None,
    frames: Annotated[int | None, Option(help="How many frames the model uses.")] = None,
    parameters: Annotated[int | None, Option(help="How many parameters it has.")] = None,
    entries: Entries = ENTRIES,
) -> None:
    """Make an entry for each suite in a result, ready for a pull request."""
    from benchmark.results import read_results
    from leaderboard import submission

    stated = {"training_data": training_data, "saw_second_order": saw_second_order is Answer.yes}
    stated |= {"description": description, "code": code, "frames": frames, "parameters": parameters}
    results = submission.of_one_model(read_results(result), model, suite)
    print(*submission.submit([submission.as_entry(one, name, **stated) for one in results], entries), sep="\n")


def check(entries: Entries = ENTRIES) -> None:
    """Recompute every entry's scores from its vectors."""
    from leaderboard.checks import check_folder

    print(f"{len(check_folder(entries))} entries are sound")


def build(
    out: Annotated[Path, Option(help="A new folder, or an earlier build, which is replaced.")],
    entries: Entries = ENTRIES,
    repository: Annotated[str | None, Option(help="The repository's web address; by default git's origin.")] = None,
    manual: Annotated[bool, Option(help="Add the manual, and the reference of the Python interface.")] = True,
) -> None:
    """Check the entries, and write the site."""
    from leaderboard import site

    print(f"{out / 'index.html'}: {site.build(entries, out, repository, manual)} entries")


def rerun(entry: Path, model: Annotated[str, Option(help="As for benchmark.score.")]) -> None:
    """For maintainers: run an entry's model, and mark the entry if the vectors agree."""
    from leaderboard import reruns

    print(f"{entry} is reproduced, within {reruns.rerun(entry, model):.4f} px")


def populate(
    online: Annotated[bool, Option("--online", help="Add official RAFT and GMFlow, and the original clips.")] = False,
    materials: Annotated[Path, Option(help="The folder of benchmark.materials.")] = Path("runs/materials"),
    entries: Entries = ENTRIES,
) -> None:
    """For maintainers: make whichever of the project's own entries are missing."""
    from leaderboard import own_entries

    for path in own_entries.populate(entries, materials, online):
        print(path, flush=True)


app = command.application(submit, check, build, rerun, populate, help="Submit and check entries, and build the site.")

if __name__ == "__main__":
    command.run(app)
