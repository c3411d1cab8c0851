"""Users' meshes, through Blender's own importers, so that they look as they do in Blender."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from generators.scenes.companions import companions
from generators.scenes.meshes import Mesh
from multiorder.errors import InputError


@lru_cache(maxsize=32)
def load_mesh(name: str, path: Path, z_up: bool) -> Mesh:
    """A mesh file's shape, for physics. Kubric empties Blender before it renders, so the file is imported twice."""
    data = import_mesh(path, z_up)
    mesh = Mesh(name, *_arrays(data), file=path, z_up=z_up)
    bpy.data.batch_remove([data])
    bpy.data.orphans_purge(do_recursive=True)
    return mesh


def import_mesh(path: Path, z_up: bool) -> Any:
    """One Blender mesh of all the file's parts, with their materials: centred, one unit across, and facing outward."""
    companions(path)
    before = set(bpy.data.objects)
    try:
        if path.suffix.lower() == ".glb":
            bpy.ops.import_scene.gltf(filepath=str(path), loglevel=50, disable_bone_shape=True)
        else:
            bpy.ops.wm.obj_import(filepath=str(path), **({"forward_axis": "Y", "up_axis": "Z"} if z_up else {}))
    except RuntimeError as error:
        raise InputError(f"{path} is not a readable mesh: {str(error).strip().splitlines()[-1]}") from error
    added = [body for body in bpy.data.objects if body not in before]
    parts = [body for body in added if body.type == "MESH" and len(body.data.polygons)]
    if not parts:
        raise InputError(f"{path} is not a usable mesh: it has no faces")
    data = _joined(parts)
    bpy.data.batch_remove([body for body in bpy.data.objects if body not in before])
    _normalise(data, path)
    _face_outward(data)
    for image in (image for material in data.materials for image in _images(base_colour(material))):
        if not image or 0 in image.size:
            raise InputError(
                f"{path} has a texture that is missing or damaged: {image.filepath if image else 'unnamed'}"
            )
    return data


def base_colour(material: Any) -> Any:
    """The socket that an imported material's colour goes into, or ``None``."""
    nodes = material.node_tree.nodes if material and material.node_tree else []
    sockets = (node.inputs[0] for kind in ("BSDF_PRINCIPLED", "EMISSION") for node in nodes if node.type == kind)
    return next(sockets, None)


def _images(socket: Any) -> Iterator[Any]:
    for link in socket.links if socket else ():
        if link.from_node.type == "TEX_IMAGE":
            yield link.from_node.image
        for earlier in link.from_node.inputs:
            yield from _images(earlier)


def _joined(parts: list[Any]) -> Any:
    bpy.context.view_layer.update()
    for part in parts:
        part.data = part.data.copy()  # Parts may share one mesh.
    with bpy.context.temp_override(active_object=parts[0], selected_editable_objects=parts):
        if len(parts) > 1:
            bpy.ops.object.join()
    if parts[0].data.shape_keys:
        parts[0].shape_key_clear()
    parts[0].data.transform(parts[0].matrix_world)
    return parts[0].data


def _arrays(data: Any) -> tuple[np.ndarray, np.ndarray]:
    """Vertices, and triangles."""
    vertices, faces = np.empty((len(data.vertices), 3), np.float32), np.empty((len(data.loop_triangles), 3), np.int32)
    data.vertices.foreach_get("co", vertices.ravel())
    data.loop_triangles.foreach_get("vertices", faces.ravel())
    return vertices.astype(float), faces


def _normalise(data: Any, path: Path) -> None:
    vertices, faces = _arrays(data)
    if not np.isfinite(vertices).all():
        raise InputError(f"{path} is not a usable mesh: a vertex is not a finite number")
    corners = vertices[faces]
    if not np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).any():
        raise InputError(f"{path} is not a usable mesh: its faces span no surface")
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    data.vertices.foreach_set("co", ((vertices - (low + high) / 2) / (high - low).max()).astype(np.float32).ravel())
    data.update()


def _face_outward(data: Any) -> None:
    """Glass needs each face once, and to know its inside. Files that are only ever seen matte often get both wrong."""
    import bmesh  # It exists only once bpy has been imported.

    if normals := data.attributes.get("custom_normal"):
        data.attributes.remove(normals)
    body = bmesh.new()
    body.from_mesh(data)
    bmesh.ops.remove_doubles(body, verts=body.verts, dist=1e-6)
    body.verts.index_update()
    faces = list(body.faces)
    corners = [frozenset(vertex.index for vertex in face.verts) for face in faces]
    first = {key: number for number, key in reversed(list(enumerate(corners)))}
    bmesh.ops.delete(body, geom=[faces[n] for n, key in enumerate(corners) if first[key] != n], context="FACES")
    bmesh.ops.delete(body, geom=[vertex for vertex in body.verts if not vertex.link_faces], context="VERTS")
    bmesh.ops.triangulate(body, faces=body.faces)
    bmesh.ops.recalc_face_normals(body, faces=body.faces)
    body.to_mesh(data)
    bmesh.ops.reverse_faces(
        body, faces=[face for face, inner in zip(body.faces, _cavities(*_arrays(data)), strict=True) if inner]
    )
    body.to_mesh(data)
    body.free()
    data.shade_smooth()


def _cavities(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Which faces belong to a shell that lies within an odd number of others, and so bounds a hollow."""
    links = coo_array(
        (np.ones(faces.size), (faces.ravel(), np.roll(faces, 1, axis=1).ravel())), shape=(len(vertices),) * 2
    )
    count, labels = connected_components(links, directed=False)
    owners = labels[faces[:, 0]]
    shells = np.split(
        vertices[faces[np.argsort(owners, kind="stable")]], np.cumsum(np.bincount(owners, minlength=count))[:-1]
    )
    low, high = (np.array([extreme(shell, axis=(0, 1)) for shell in shells]) for extreme in (np.min, np.max))
    depths = np.zeros(count, int)
    for number, shell in enumerate(shells):
        for outer in np.flatnonzero(((low < low[number]) & (high > high[number])).all(axis=1))[:16]:
            depths[number] += all(_winding(shells[outer], point) > 0.9 for point in shell[:: -(-len(shell) // 8), 0])
    return np.asarray(depths[owners] % 2 == 1)


def _winding(triangles: np.ndarray, point: np.ndarray) -> float:
    """1 for a point inside a closed surface, and 0 outside: the solid angle that it fills, over a whole sphere's."""
    rays = triangles - point
    a, b, c = (rays / np.maximum(np.linalg.norm(rays, axis=2, keepdims=True), 1e-12)).transpose(1, 0, 2)
    angles = np.arctan2((a * np.cross(b, c)).sum(axis=1), 1 + (a * b + b * c + c * a).sum(axis=1))
    return float(angles.sum() / (2 * np.pi))
