"""The manual and the reference of the Python interface, as pages of the site."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import jinja2
import markdown2

CHECKOUT = Path(__file__).parents[1]
PUBLIC_MODULES = (
    "generators.dataset", "generators.generate", "generators.colour", "generators.scenes.assets",
    "generators.scenes.settings", "generators.stimuli.painter", "multiorder.media.display", "multiorder.media.video",
    "model", "model.inference.flow_model", "model.inference.v1mt_model", "model.inference.observer",
    "model.segmentation.segmenter", "model.training.recipe", "model.training.run",
    "generators.windows", "benchmark.scoring", "benchmark.results",
)  # fmt: skip


def write_manual(folder: Path, template: jinja2.Template, **context: object) -> bool:
    """Write the checkout's Markdown pages into ``folder``, and say whether there were any: a wheel has none."""
    if not (CHECKOUT / "docs").is_dir():
        return False
    shutil.copytree(CHECKOUT / "docs/images", folder / "docs/images")
    for page in (*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")):
        text = re.sub(r"(\]\([^):]+)\.md([#)])", r"\1.html\2", page.read_text(encoding="utf-8"))
        text = re.sub(r"^```\w.*$", "```", text, flags=re.MULTILINE)
        body = markdown2.markdown(text, extras=["fenced-code-blocks", "tables", "header-ids", "code-friendly"])
        target = page.relative_to(CHECKOUT).with_suffix(".html")
        title, root = text.partition("\n")[0].lstrip("# "), "../" * len(target.parts)
        (folder / target).write_text(template.render(body=body, title=title, root=root, **context), encoding="utf-8")
    return True


def write_reference(folder: Path) -> None:
    """Have pdoc write the reference of the modules that the manual names. It imports them, so it runs apart."""
    modules = ["model", r"!model\.", *(name for name in PUBLIC_MODULES if name != "model")]
    options = ["--docformat", "google", "--no-show-source", "--no-search", "--favicon", "data:,"]
    options += ["--template-directory", str(Path(__file__).with_name("templates")), "--output-directory", str(folder)]
    subprocess.run([sys.executable, "-P", "-W", "ignore", "-m", "pdoc", *modules, *options], check=True)
