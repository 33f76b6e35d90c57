"""glTF files, written out by hand."""

import base64
import copy
import json
import struct

import numpy as np

# A triangle that stands upright in glTF's axes, and the same in Blender's.
UPRIGHT = [[0, 0, 0], [1, 0, 0], [0, 2, 3]]
UPRIGHT_Z_UP = [[0, 0, 0], [1, 0, 0], [0, -3, 2]]
COMPONENT_TYPES = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}


class Gltf:
    """A file whose mesh 0 is the upright triangle."""

    def __init__(self, nodes=({"name": "Chair", "mesh": 0},), roots=(0,)):
        self.binary = b""
        self.json = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": [], "meshes": []}
        self.json |= {"nodes": copy.deepcopy(list(nodes)), "scenes": [{"nodes": list(roots)}]}
        self.json["meshes"].append({"name": "Shape", "primitives": [self.primitive(UPRIGHT, [0, 1, 2])]})

    def view(self, values, **extra):
        content = values.tobytes()
        self.json["bufferViews"].append(
            {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(content), **extra}
        )
        self.binary += content + bytes(-len(content) % 4)
        return len(self.json["bufferViews"]) - 1

    def accessor(self, values, dtype, **extra):
        values = np.array(values, dtype)
        entry = {"bufferView": self.view(values), "componentType": COMPONENT_TYPES[dtype], "count": len(values)}
        self.json["accessors"].append(entry | {"type": "VEC3" if values.ndim == 2 else "SCALAR"} | extra)
        return len(self.json["accessors"]) - 1

    def primitive(self, positions, indices=None, **extra):
        primitive = {"attributes": {"POSITION": self.accessor(positions, "float32")}, **extra}
        return primitive if indices is None else primitive | {"indices": self.accessor(indices, "uint16")}

    def show(self, *primitives):
        self.json["meshes"][0]["primitives"] = list(primitives)

    def document(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.binary).decode()
        return self.json | {"buffers": [{"uri": uri, "byteLength": len(self.binary)}]}

    def gltf(self, folder, uri=None, encoding="utf-8"):
        (folder / "room.gltf").write_text(json.dumps(self.document(uri)), encoding)
        return folder / "room.gltf"

    def glb(self, folder):
        text = json.dumps(self.json | {"buffers": [{"byteLength": len(self.binary)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.binary), b"BIN")
        length = 12 + len(chunks) + len(self.binary)
        (folder / "room.glb").write_bytes(struct.pack("<4sII", b"glTF", 2, length) + chunks + self.binary)
        return folder / "room.glb"
