"""Runs the manual's examples, page by page."""

import re
import shlex
from contextlib import chdir
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.slow
@pytest.mark.download
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, cli, tmp_path):
    for kind, file, text in re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        if file:
            (tmp_path / file).write_text(text)
        elif kind == "python":
            with chdir(tmp_path):
                exec(text, {})
        for line in text.splitlines() if kind == "sh" else ():
            words = shlex.split(re.sub("^multiorder", "python -m multiorder", line), comments=True)
            ran = cli(*words[2:])
            assert ran.status == 0, (line, ran.err)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_options_and_links_exist(page, cli):
    text = page.read_text()
    for command, rest in re.findall(
        r"python -m ((?:generators|model|benchmark|leaderboard)[.\w]*(?: [a-z]+)?)([^`\n]*)", text
    ):
        usage = cli(f"{command} --help").out
        assert usage and all(option in usage for option in re.findall(r"--[a-z-]+", rest)), command
    for link, anchor in re.findall(r"\]\(([^)#:]+)#?([^)]*)\)", text):
        assert (page.parent / link).exists(), link
        target = (page.parent / link).read_text().lower().replace("-", " ") if anchor else ""
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target, anchor
