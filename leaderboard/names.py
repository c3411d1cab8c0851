"""Keeps an entry from passing for another model, or for a reference row."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from benchmark.adapters.classical import CLASSICAL
from benchmark.reporting.glossary import REFERENCES
from leaderboard.entry import Entry
from model.weights import names as weights

LOOKALIKES = str.maketrans("авекмнорстухѕіјԁһαβεζηικμνορτυχ01l", "abekmhopctyxsijdhabezhikmvoptyxoii")
"""Cyrillic and Greek letters, and digits, that pass for Latin letters in one case or the other."""


def skeleton(name: str) -> str:
    """What a name looks like: without case, accents, spacing or the alphabet of its letters."""
    letters = (c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    return re.sub(r"[\s_().\-‐-―]", "", "".join(letters)).translate(LOOKALIKES)


def project_names() -> list[str]:
    """The models that come with the package."""
    return [*weights.shipped(), weights.OBSERVER, *CLASSICAL]


def faults(entries: Sequence[Entry], confirmed: Collection[str]) -> list[str]:
    """What is wrong with these names, given the file names of the entries that a maintainer has ``confirmed``."""
    references, own = set(map(skeleton, REFERENCES)), project_names()
    spellings = {skeleton(name): name for name in own}
    vouched = {entry.name for entry in entries if entry.file_name in confirmed}
    found = []
    for entry in sorted(entries, key=lambda entry: entry.name not in vouched):
        if (look := skeleton(entry.name)) in references:
            found.append(f"{entry.name!r} is the name of a reference row; give another --name")
        elif (first := spellings.setdefault(look, entry.name)) != entry.name:
            found.append(f"{entry.name!r} would pass for {first!r}, which is there already; give another --name")
        elif entry.name in own and entry.name in vouched and entry.file_name not in confirmed:
            found.append(
                f"{entry.name!r} is the project's own model, whose entries a maintainer makes; give another --name"
            )
    return found
