"""Writes meshes, a skin and clips as binary glTF 2.0."""

import json
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import rig
from clip import Clip
from palette import Material
from shapes import Solid, Vertex, triangulate
from spatial import Array, quaternion

Json = dict[str, Any]

FLOAT, UNSIGNED_SHORT, UNSIGNED_BYTE = "<f4", "<u2", "u1"
COMPONENT_TYPES = {FLOAT: 5126, UNSIGNED_SHORT: 5123, UNSIGNED_BYTE: 5121}
ELEMENT_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER = 34962, 34963
WEIGHTS_PER_VERTEX = 4
# Joints are the first nodes, so one index serves for both the skin and the channels.
JOINT_INDEX = {name: index for index, name in enumerate(rig.JOINTS)}


def _rounded(values: ArrayLike) -> Array:
    """Drops the last bits, and the sign of zero, which differ between maths libraries."""
    return np.asarray(values, dtype=np.float64).round(7) + 0.0


class Document:
    def __init__(self) -> None:
        self._binary = bytearray()
        self._materials: list[Material] = []
        self._scene_nodes: list[int] = []
        self._json: Json = {
            "asset": {"version": "2.0", "generator": "Throng soldier generator"},
            "scene": 0,
            "scenes": [{"nodes": self._scene_nodes}],
        }

    def _add(self, kind: str, item: Json) -> int:
        self._json.setdefault(kind, []).append(item)
        return len(self._json[kind]) - 1

    def _accessor(self, values: ArrayLike, dtype: str = FLOAT, target: int | None = None) -> int:
        data = _rounded(values).astype(dtype)
        data = data.reshape(len(data), -1)
        view = {"buffer": 0, "byteOffset": len(self._binary), "byteLength": data.nbytes}
        if target:
            view["target"] = target
        self._binary += data.tobytes() + bytes(-data.nbytes % 4)
        accessor = {
            "bufferView": self._add("bufferViews", view),
            "componentType": COMPONENT_TYPES[dtype],
            "count": len(data),
            "type": ELEMENT_TYPES[data.shape[1]],
            "min": data.min(axis=0).tolist(),
            "max": data.max(axis=0).tolist(),
        }
        return self._add("accessors", accessor)

    def _material(self, material: Material) -> int:
        if material not in self._materials:
            self._materials.append(material)
            factors = {
                "baseColorFactor": [*material.color_linear, 1.0],
                "metallicFactor": material.metallic,
                "roughnessFactor": material.roughness,
            }
            extras: Json = {"extras": {"team_color": 1.0}} if material.takes_team_color else {}
            if material.emissive_linear:
                extras["emissiveFactor"] = list(material.emissive_linear)
            self._add(
                "materials", {"name": material.name, "pbrMetallicRoughness": factors, **extras}
            )
        return self._materials.index(material)

    def _primitive(self, material: Material, corners: list[Vertex]) -> Json:
        vertices = {vertex: index for index, vertex in enumerate(dict.fromkeys(corners))}
        attributes = {
            "POSITION": self._accessor([v.position_m for v in vertices], FLOAT, ARRAY_BUFFER),
            "NORMAL": self._accessor([v.normal for v in vertices], FLOAT, ARRAY_BUFFER),
            "COLOR_0": self._accessor([v.color_linear for v in vertices], FLOAT, ARRAY_BUFFER),
        }
        if corners[0].weights:
            joints, weights = np.zeros((2, len(vertices), WEIGHTS_PER_VERTEX))
            for vertex, row in vertices.items():
                for slot, (joint, weight) in enumerate(sorted(vertex.weights, key=lambda w: -w[1])):
                    joints[row, slot], weights[row, slot] = JOINT_INDEX[joint], weight
            attributes["JOINTS_0"] = self._accessor(joints, UNSIGNED_BYTE, ARRAY_BUFFER)
            attributes["WEIGHTS_0"] = self._accessor(weights, FLOAT, ARRAY_BUFFER)
        indices = [vertices[vertex] for vertex in corners]
        return {
            "attributes": attributes,
            "indices": self._accessor(indices, UNSIGNED_SHORT, ELEMENT_ARRAY_BUFFER),
            "material": self._material(material),
        }

    def _child(self, parent: str | None, node: Json) -> None:
        index = self._add("nodes", node)
        if parent:
            self._json["nodes"][JOINT_INDEX[parent]].setdefault("children", []).append(index)
        else:
            self._scene_nodes.append(index)

    def add_skeleton(self) -> None:
        """Must come before any mesh."""
        inverse_binds = np.tile(np.eye(4), (len(rig.JOINTS), 1, 1))
        for columns, (name, joint) in zip(inverse_binds, rig.JOINTS.items()):
            columns[3, :3] = -joint.position_m
            translation = _rounded(rig.rest_offset_m(name)).tolist()
            self._child(joint.parent, {"name": name, "translation": translation})
        for name, socket in rig.SOCKETS.items():
            node = {
                "name": name,
                "translation": _rounded(socket.offset_m).tolist(),
                "rotation": _rounded(quaternion(socket.rotation)).tolist(),
            }
            self._child(socket.joint, node)
        skin = {
            "name": "soldier",
            "skeleton": JOINT_INDEX["root"],
            "joints": list(JOINT_INDEX.values()),
            "inverseBindMatrices": self._accessor(inverse_binds),
        }
        self._add("skins", skin)

    def add_mesh(self, name: str, solids: Sequence[Solid]) -> None:
        primitives = [self._primitive(*group) for group in triangulate(solids).items()]
        mesh = self._add("meshes", {"name": name, "primitives": primitives})
        self._child(
            None, {"name": name, "mesh": mesh, **({"skin": 0} if solids[0].weights else {})}
        )

    def add_clip(self, clip: Clip) -> None:
        times = self._accessor(clip.times_s())
        samplers: list[Json] = []
        channels: list[Json] = []
        for joint, path, keys in clip.channels():
            target = {"node": JOINT_INDEX[joint], "path": path}
            channels.append({"sampler": len(samplers), "target": target})
            samplers.append(
                {"input": times, "output": self._accessor(keys), "interpolation": "LINEAR"}
            )
        events = [
            {
                "name": e.name,
                "time": round(e.time_s, 6),
                **({"string": e.string} if e.string else {}),
            }
            for e in clip.events
        ]
        extras: Json = {"events": events}
        # A clip that ends where it began is taken for a loop, so only the exceptions say.
        if not clip.loops or clip.root_speed_m_per_s:
            extras["loop"] = clip.loops
        animation = {
            "name": clip.name,
            "samplers": samplers,
            "channels": channels,
            "extras": extras,
        }
        self._add("animations", animation)

    def to_glb(self) -> bytes:
        document = self._json | {"buffers": [{"byteLength": len(self._binary)}]}
        text = json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self._binary), b"BIN\0") + self._binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
