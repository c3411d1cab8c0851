"""An entry: one model's vectors on one suite, with what its author says of it."""

import hashlib
import json
import re
import unicodedata
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from benchmark.results import Number, Provenance, explain
from multiorder.errors import InputError

MAX_BYTES = 2**20


def _printable(text: str) -> str:
    if not text.isprintable():
        raise ValueError("it holds a line break, or a character that cannot be seen")
    return text


def _text(longest: int) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, min_length=1, max_length=longest)


class Entry(BaseModel):
    """What a file in the entries folder holds."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal[1] = 1
    name: Annotated[str, _text(100), AfterValidator(_printable)]
    suite: str
    training_data: Annotated[str, _text(1000)]
    saw_second_order: bool
    description: Annotated[str, _text(300)] | None = None
    """A sentence on what the model is."""
    code: Annotated[str, Field(pattern=r"^https?://\S+$", max_length=500)] | None = None
    frames: Annotated[int, Field(ge=1, le=10_000)] | None = None
    parameters: Annotated[int, Field(ge=0, le=10**15)] | None = None
    provenance: Provenance
    summary: dict[str, Number | None]
    published: str | None = None
    """Names predictions of the paper's authors. Those are theirs, so they stay in the data folder."""
    predictions: list[dict[str, str | Number]] = []

    @property
    def slug(self) -> str:
        """A safe file name, which names share only if they differ in nothing but case or spacing."""
        folded = " ".join(unicodedata.normalize("NFKC", self.name).casefold().split())
        readable = "-".join(re.findall(r"[a-z0-9]+", folded))[:40] or "model"
        return f"{readable}-{hashlib.sha256(folded.encode()).hexdigest()[:8]}"

    @property
    def file_name(self) -> str:
        """What ``submit`` calls the entry's file."""
        return f"{self.slug}.{self.suite}.json"

    @property
    def fingerprint(self) -> str:
        """Stands for all that the entry says, however its file is laid out."""
        return hashlib.sha256(json.dumps(self.model_dump(exclude_none=True), sort_keys=True).encode()).hexdigest()

    @property
    def vectors_fingerprint(self) -> str:
        """Stands for the name, the suite and the vectors alone. Lists of reruns from version 0.1 hold these."""
        content = json.dumps([self.slug, self.suite, self.predictions], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()

    def text(self) -> str:
        """JSON with a line for each vector, so that a pull request is easy to read."""
        head = self.model_dump_json(indent=1, exclude={"predictions"}).removesuffix("\n}")
        rows = ",".join(f"\n  {json.dumps(row)}" for row in self.predictions)
        return f'{head},\n "predictions": [{rows}\n ]\n}}\n'


def make_entry(**fields: Any) -> Entry:
    """An entry, or the reason why these fields make none."""
    try:
        return Entry(**fields)
    except ValidationError as error:
        raise InputError(f"cannot make an entry: {explain(error)}") from error


def read_entry(path: Path) -> Entry:
    """Load an entry's file."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MB, the limit for an entry")
    try:
        return Entry.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
    except ValidationError as error:
        raise InputError(f"{path} is not an entry ({explain(error)})") from error
