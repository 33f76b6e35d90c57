"""A glTF or GLB file's JSON and buffers."""

import base64
import re
import struct
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from ...base.codec import decode
from ...base.errors import FieldError, FileError, SmartSocketsError
from ...base.files import parse_json, require_readable
from ...base.input_limits import MAX_JSON_BYTES, MAX_SCENE_FILE_BYTES, check_count
from .content import read_content
from .gltf_compression import unpack_meshopt
from .gltf_records import Buffer, BufferSource, BufferView, ByteRange, Root

_GLB_HEADER = struct.Struct("<4sII")
_CHUNK_HEADER = struct.Struct("<I4s")
_BYTES_BEFORE_JSON = 16  # room for a byte-order mark and white space
_LONGEST_VERSION_QUOTED = 10
_EMBEDDED_FILE = re.compile(rb'"data:[^"]*"')
_SCHEME_OR_ROOT = re.compile(r"[a-z][a-z0-9+.-]*:|/", re.IGNORECASE)


class GltfFile:
    """A buffer is opened when a mesh first needs it."""

    def __init__(self, path: Path) -> None:
        content = read_content(path)
        # The content decides, since files get renamed from one suffix to the other.
        is_binary = content.startswith(b"glTF")
        if not is_binary and path.suffix.lower() == ".glb" and b"{" not in content[:_BYTES_BEFORE_JSON]:
            raise SmartSocketsError("not a GLB file: it does not begin with `glTF`")
        text, self._binary_chunk = split_glb(content) if is_binary else (content, None)
        self.root = _parse_root(text, path)
        self._folder = path.parent
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, memoryview] = {}
        self._unpacked_bytes = 0

    def view(self, index: int) -> tuple[memoryview, int]:
        """A buffer view's bytes and its stride, which is zero for rows that are packed tightly."""
        view = self.root.item(BufferView, "bufferViews", index)
        if index not in self._views:
            self._views[index] = self._unpacked(view, f"bufferViews[{index}]")
        return self._views[index], view.byte_stride

    def count_unpacked(self, byte_count: int) -> None:
        """For data that takes more room in memory than in the file. All of it together has a file's limit."""
        self._unpacked_bytes += byte_count
        check_count(self._unpacked_bytes, MAX_SCENE_FILE_BYTES, "unpacked bytes")

    def _unpacked(self, view: BufferView, place: str) -> memoryview:
        """A compressed view may have its plain data too, which needs no decoder."""
        packed = view.extensions.meshopt or view.extensions.older_meshopt
        if packed is None:
            return self._bytes_in(view, place)
        if view.buffer != packed.buffer:
            with suppress(SmartSocketsError):
                return self._bytes_in(view, place)
        content = self._bytes_in(packed, place)
        self.count_unpacked(packed.count * packed.byte_stride)
        return unpack_meshopt(content, packed, place)

    def _bytes_in(self, span: ByteRange, place: str) -> memoryview:
        if span.buffer not in self._buffers:
            self._buffers[span.buffer] = self._read_buffer(span.buffer)
        end = span.byte_offset + span.byte_length
        if end > len(self._buffers[span.buffer]):
            raise FieldError(place, "reaches past the end of its buffer")
        return self._buffers[span.buffer][span.byte_offset : end]

    def _read_buffer(self, index: int) -> memoryview:
        buffer = self.root.item(Buffer, "buffers", index)
        uri = buffer.uri
        name = f"buffers[{index}]"
        if uri.startswith("data:"):
            try:
                content = memoryview(base64.b64decode(unquote(uri.partition(",")[2]) + "=="))
            except ValueError as error:
                raise FieldError(f"{name}.uri", "is not valid base64") from error
        elif uri:
            name = f"the buffer {unquote(uri)!r}"
            try:
                content = memoryview(read_content(_path_inside(self._folder, uri)))
            except FileError as error:
                raise SmartSocketsError(f"{name}: {error.cause}") from error
        elif index == 0 and self._binary_chunk is not None:
            content = self._binary_chunk
        else:
            raise SmartSocketsError(f"{name} has no data: it names no file and there is no binary chunk")
        if len(content) < buffer.byte_length:
            raise SmartSocketsError(f"{name} is cut short: it has {len(content):,} of {buffer.byte_length:,} bytes")
        return content


def buffer_files(path: Path) -> list[Path]:
    """The files that a glTF or GLB file takes buffers from, or none if it is damaged."""
    try:
        require_readable(path, MAX_SCENE_FILE_BYTES)
        with path.open("rb") as file:
            head = file.read(_GLB_HEADER.size + _CHUNK_HEADER.size)
            if head.startswith(b"glTF"):
                size = _CHUNK_HEADER.unpack_from(head, _GLB_HEADER.size)[0]
                text = file.read(min(size, MAX_JSON_BYTES)).rstrip(b"\0")
            else:
                text = head + file.read()
        uris = [buffer.uri for buffer in decode(list[BufferSource], _parse_root(text, path).buffers)]
        return [_path_inside(path.parent, uri) for uri in uris if uri and not uri.startswith("data:")]
    except (SmartSocketsError, OSError, struct.error):
        return []


def joined_glb(text: bytes, binary: bytes) -> bytes:
    """The binary chunk's length must be a multiple of four."""
    text += b" " * (-len(text) % 4)
    chunks = _CHUNK_HEADER.pack(len(text), b"JSON") + text + _CHUNK_HEADER.pack(len(binary), b"BIN\0") + binary
    return _GLB_HEADER.pack(b"glTF", 2, _GLB_HEADER.size + len(chunks)) + chunks


def split_glb(content: bytes) -> tuple[bytes, memoryview | None]:
    if len(content) < _GLB_HEADER.size:
        raise SmartSocketsError("the file is cut short within its header")
    _, version, length = _GLB_HEADER.unpack_from(content)
    if version != 2:
        raise SmartSocketsError(f"GLB version {version} is not supported; export the scene as glTF 2.0")
    if len(content) < length:
        raise SmartSocketsError(f"the file is cut short: it has {len(content):,} of {length:,} bytes")
    chunks: dict[bytes, memoryview] = {}
    rest = memoryview(content)[_GLB_HEADER.size :]
    for expected in (b"JSON", b"BIN\0"):
        if len(rest) < _CHUNK_HEADER.size:
            break
        size, kind = _CHUNK_HEADER.unpack_from(rest)
        rest = rest[_CHUNK_HEADER.size :]
        if kind != expected:
            break
        if size > len(rest):
            raise SmartSocketsError("the file is cut short or damaged: a chunk reaches past its end")
        chunks[kind] = rest[:size]
        rest = rest[size:]
    if b"JSON" not in chunks:
        raise SmartSocketsError("the file is damaged: it has no JSON chunk")
    return bytes(chunks[b"JSON"]).rstrip(b"\0"), chunks.get(b"BIN\0")


def _parse_root(text: bytes, path: Path) -> Root:
    if len(text) > MAX_JSON_BYTES:
        embedded = sum(match.end() - match.start() for match in _EMBEDDED_FILE.finditer(text))
        check_count(len(text) - embedded, MAX_JSON_BYTES, "bytes of JSON")
    document = parse_json(text, path)
    if not isinstance(document, dict) or not document.keys() & {"asset", "meshes"}:
        raise SmartSocketsError("the file is JSON, but not glTF")
    root = decode(Root, document)
    version = str(root.asset.get("version", "2.0"))[:_LONGEST_VERSION_QUOTED]
    if not version.startswith("2"):
        raise SmartSocketsError(f"glTF version {version!r} is not supported; export the scene as glTF 2.0")
    return root


def _path_inside(folder: Path, uri: str) -> Path:
    """The file that a URI names, with links followed. Nothing is opened."""
    relative = unquote(uri).replace("\\", "/")
    if not _SCHEME_OR_ROOT.match(relative):
        try:
            path = (folder / relative).resolve()
        except (OSError, RuntimeError, ValueError) as error:
            raise FileError(uri, "is not a usable file name") from error
        if path.is_relative_to(folder.resolve()):
            return path
    raise FileError(uri, "is outside the scene's folder, so it is not opened; put it beside the scene, or export a GLB")
