"""The other files that a mesh file needs: its materials and their textures."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from multiorder.errors import InputError


def companions(mesh: Path) -> list[Path]:
    """Those that exist. An OBJ whose material file is missing is refused, since Blender would say nothing."""
    data = mesh.read_bytes()
    if mesh.suffix.lower() == ".glb":
        header = data[20 : 20 + int.from_bytes(data[12:16], "little")].decode(errors="replace")
        named = (mesh.parent / unquote(uri) for uri in re.findall(r'"uri"\s*:\s*"(?!data:)([^"]{1,250})"', header))
        return [path for path in named if path.is_file()]
    found = []
    for name in _arguments(data, b"mtllib"):
        if not (library := mesh.parent / name.strip('"')).is_file():
            raise InputError(f"{mesh} names the material file {name}, which is not there")
        found += [library, *_textures(library)]
    return found


def _arguments(data: bytes, keyword: bytes) -> list[str]:
    lines = re.findall(rb"^[ \t]*" + keyword + rb"[ \t]+(.+?)\s*$", data, re.MULTILINE | re.IGNORECASE)
    return [line.decode(errors="replace").replace("\\", "/") for line in lines]


def _textures(library: Path) -> Iterator[Path]:
    """A file's name, which may hold spaces, follows any options. Blender also looks beside the library."""
    for line in _arguments(library.read_bytes(), rb"map_\w+"):
        endings = (" ".join(line.split(" ")[start:]).strip('"') for start in range(line.count(" ") + 1))
        places = (place for name in endings for place in (library.parent / name, library.parent / Path(name).name))
        yield from islice(filter(Path.is_file, places), 1)
