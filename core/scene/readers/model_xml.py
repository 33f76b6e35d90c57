"""A URDF or MJCF file as text that is safe to hand to MuJoCo: its shapes and joints alone, with no path left in it."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring, tostring

from ...base.errors import FileError, SmartSocketsError
from ...base.files import inside, read_bytes, to_text
from ...base.input_limits import MAX_MODEL_ELEMENTS, MAX_MODEL_FILES, MAX_NESTING, MAX_XML_BYTES, check_count
from ..declared_joints import MOST_JOINTS_IN_A_ROW
from .content import not_a_pointer

MODEL_SUFFIXES = (".mjcf", ".urdf", ".xml")
URDF_ROOT = "robot"

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)  # MuJoCo takes dashes inside one, which XML does not
_ROOT = re.compile(r"<(?![?!])([\w:.-]+)")
_WRITTEN_BY_US = re.compile(r'file="\.\./meshes/furniture\.xml"|class="furniture_drawn"')
_SCHEME = re.compile(r"^(package|model|file)://")
_SMALL_NUMBER = re.compile(r"[-+]?\d{0,3}(\.\d*)?", re.ASCII)
_BYTES_SNIFFED = 65536
_DEEPEST_MODEL = 8
_KEPT_SECTIONS = ("compiler", "default", "asset", "worldbody")
_KEPT_IN_A_BODY = ("body", "frame", "replicate", "attach", "geom", "joint", "freejoint", "inertial")
_NOT_READ = ("composite", "flexcomp")
_FOLDER_OPTIONS = ("meshdir", "assetdir", "texturedir", "strippath")
_MESH_KEYS = ("name", "class", "scale", "refpos", "refquat", "vertex", "face", "builtin", "params")


@dataclass(frozen=True)
class MeshSource:
    """`written` is the file's own spelling. There is no `path` if it leads out of the folder."""

    written: str
    path: Path | None


@dataclass(eq=False)
class ModelXml:
    """`meshes` and `attached` are by the made-up file names that `root` has in place of the real ones."""

    path: Path
    root: Element = field(init=False)
    meshes: dict[str, MeshSource] = field(default_factory=dict)
    attached: dict[str, bytes] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    left_out: set[str] = field(default_factory=set)
    """The kinds of element that have a shape, but are not read."""
    _byte_count: int = 0

    def load(self) -> "ModelXml":
        self.root = self._parsed(self.path)
        if self.root.tag == URDF_ROOT:
            self._tidy_urdf()
        elif self.root.tag == "mujoco":
            self._tidy_mjcf(self.root, self.path)
        else:
            raise SmartSocketsError(f"it is neither MJCF nor URDF: it begins with <{self.root.tag[:40]}>")
        return self

    @property
    def text(self) -> str:
        return tostring(self.root, encoding="unicode")

    def _parsed(self, path: Path) -> Element:
        self.files.append(path)
        check_count(len(self.files), MAX_MODEL_FILES, "included files")
        content = not_a_pointer(read_bytes(path, MAX_XML_BYTES), path)
        self._byte_count += len(content)
        check_count(self._byte_count // 2**20, MAX_XML_BYTES // 2**20, "MB of XML")
        text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), to_text(content))
        if "<!ENTITY" in text:
            raise FileError(path, "it declares XML entities, which are not expanded; write their text in place")
        if _WRITTEN_BY_US.search(text):
            raise FileError(path, "it is part of an export, and no scene; give the scene that it was made from")
        if "<xacro:" in text:
            raise FileError(path, "it holds xacro macros; expand them first, with `xacro FILE > NAME.urdf`")
        check_count(text.count("<") - text.count("</"), MAX_MODEL_ELEMENTS, "XML elements")
        try:
            root = fromstring(text.strip().removesuffix("\x1a"))
        except (ParseError, ValueError) as error:
            raise FileError(path, f"invalid XML: {error}") from error
        _require_shallow(root)
        return root

    def _tidy_urdf(self) -> None:
        self.root[:] = [child for child in self.root if child.tag in ("link", "joint")]
        _require_a_short_tree(self.root)
        for parent in list(self.root.iter()):
            parent[:] = [child for child in parent if child.tag not in ("material", "mimic")]
            if parent.tag in ("visual", "collision"):
                parent.attrib.clear()
        for inertia in self.root.iter("inertia"):  # only the mass is read, and many files have impossible inertias
            inertia.attrib = {"ixx": "1", "iyy": "1", "izz": "1", "ixy": "0", "ixz": "0", "iyz": "0"}
        for joint in self.root.findall("joint"):  # MuJoCo would read limits of 0 and 0 as none
            limit = joint.find("limit")
            if joint.get("type") in ("revolute", "prismatic") and limit is not None and _is_locked(limit):
                joint.set("type", "fixed")
        for mesh in self.root.iter("mesh"):
            written = mesh.get("filename", "")
            mesh.set("filename", self._enter_mesh(written, [self.path.parent / one for one in _places_of(written)]))
        SubElement(SubElement(self.root, "mujoco"), "compiler", discardvisual="false", fusestatic="false")

    def _tidy_mjcf(self, root: Element, path: Path, depth: int = 0) -> int:
        """Returns how many elements it comes to."""
        check_count(depth, _DEEPEST_MODEL, "levels of attached models")
        homes: dict[Element, Path] = {}
        self._include_into(root, path.parent, path.parent, homes)
        _require_shallow(root)
        root[:] = [section for section in root if section.tag in _KEPT_SECTIONS]
        options = {key: value for compiler in root.findall("compiler") for key, value in compiler.attrib.items()}
        for compiler in root.findall("compiler"):
            compiler.attrib = {key: value for key, value in compiler.items() if key not in _FOLDER_OPTIONS}
        sizes = {}
        for asset in root.findall("asset"):
            asset[:] = [child for child in asset if child.tag in ("mesh", "model")]
            for mesh in asset.findall("mesh"):
                self._tidy_mesh(mesh, options, [path.parent, homes[mesh]])
            for model in asset.findall("model"):
                file = self._beside(model.get("file", ""), [path.parent, homes[model]])
                inner = self._parsed(file)
                size = self._tidy_mjcf(inner, file, depth + 1)
                sizes[model.get("name", inner.get("model"))] = size
                model.attrib = {"name": model.get("name", inner.get("model", "")), "file": f"{len(self.attached)}.xml"}
                self.attached[model.attrib["file"]] = tostring(inner)
        for geom in root.iter("geom"):
            geom[:] = []
            geom.attrib.pop("material", None)
        size = sum(self._tidy_body(world, sizes) for world in root.findall("worldbody"))
        check_count(size, MAX_MODEL_ELEMENTS, "bodies, geoms and joints")
        return size

    def _include_into(
        self, parent: Element, main: Path, folder: Path, homes: dict[Element, Path], depth: int = 0
    ) -> None:
        """`homes` gets the folder of the file that each element came from."""
        check_count(depth, MAX_NESTING, "levels of XML")
        children = []
        for child in parent:
            homes[child] = folder
            if child.tag != "include":
                self._include_into(child, main, folder, homes, depth + 1)
                children.append(child)
                continue
            file = self._beside(child.get("file", ""), [main, folder])
            included = self._parsed(file)
            self._include_into(included, main, file.parent, homes, depth + 1)
            children += included
        parent[:] = children

    def _tidy_body(self, body: Element, model_sizes: dict[str | None, int]) -> int:
        self.left_out |= {child.tag for child in body if child.tag in _NOT_READ}
        body[:] = [child for child in body if child.tag in _KEPT_IN_A_BODY]
        size = 1 + sum(self._tidy_body(child, model_sizes) for child in body)
        if body.tag == "attach":
            return size + model_sizes.get(body.get("model"), MAX_MODEL_ELEMENTS // 10)
        if body.tag == "replicate":
            count = body.get("count", "").strip().removeprefix("+")
            if not re.fullmatch(r"\d{1,9}", count, re.ASCII):
                raise SmartSocketsError(f"the count of a <replicate> is {count[:20]!r}, which is no whole number")
            return size * int(count)
        return size

    def _tidy_mesh(self, mesh: Element, options: dict[str, str], folders: list[Path]) -> None:
        written = mesh.get("file")
        mesh[:] = []
        mesh.attrib = {key: value for key, value in mesh.items() if key in _MESH_KEYS}
        if not all(_SMALL_NUMBER.fullmatch(word) for word in mesh.get("params", "").split()):
            raise SmartSocketsError("the params of a built-in mesh must be plain numbers under 1,000")
        if written is not None:
            name = PurePosixPath(_slashed(written))
            within = _slashed(options.get("meshdir", options.get("assetdir", "")))
            name = PurePosixPath(name.name) if options.get("strippath") == "true" else name
            places = [folders[0] / within / name, folders[1] / within / name, folders[1] / name]
            mesh.attrib |= {"name": mesh.get("name", name.stem), "file": self._enter_mesh(written, places)}

    def _enter_mesh(self, written: str, places: list[Path]) -> str:
        allowed = {}
        for place in places:
            with suppress(FileError):
                allowed[place] = inside(self.path.parent, place, self.path)
        source = MeshSource(written, next(filter(os.path.isfile, allowed.values()), allowed.get(places[0])))
        key = f"mesh{len(self.meshes)}.stl"
        self.meshes[key] = source
        return key

    def _beside(self, written: str, folders: list[Path]) -> Path:
        """MuJoCo looks beside the main file first, and then beside the one that names it."""
        for folder in folders[:-1]:
            with suppress(FileError):
                if os.path.isfile(file := inside(self.path.parent, folder / _slashed(written), self.path)):  # noqa: PTH113
                    return file
        return inside(self.path.parent, folders[-1] / _slashed(written), self.path)


def model_files(path: Path) -> list[Path]:
    """The files that a model includes or names, as far as it can be read."""
    model = ModelXml(path)
    with suppress(SmartSocketsError):
        model.load()
    meshes = (source.path for source in model.meshes.values() if source.path is not None)
    return list(dict.fromkeys([*model.files[1:], *meshes]))


def looks_like_model(path: Path) -> bool:
    """Whether an `.xml` file that was met in a folder is a scene: not ours, not a lone robot, and not just assets."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = _COMMENT.sub("", to_text(file.read(_BYTES_SNIFFED)))
    except OSError:
        return False
    first = _ROOT.search(start)
    if first is None or first[1] not in ("mujoco", URDF_ROOT) or _WRITTEN_BY_US.search(start):
        return False
    try:
        root = ModelXml(path).load().root
    except SmartSocketsError:
        return True  # so that its fault is reported
    if root.tag == URDF_ROOT:
        return root.find("link") is not None
    things = (child for world in root.findall("worldbody") for child in world if child.get("type") != "plane")
    return any(_joints_in_a_row(thing) <= MOST_JOINTS_IN_A_ROW for thing in things)


def _joints_in_a_row(body: Element) -> int:
    return (body.find("joint") is not None) + max(map(_joints_in_a_row, body), default=0)


def _places_of(written: str) -> list[PurePosixPath]:
    """A package's own folder is not known, so its files are looked for by ever shorter ends of their paths."""
    name = PurePosixPath(_slashed(unquote(_SCHEME.sub("", written)) if _SCHEME.match(written) else written))
    if written.startswith(("package://", "model://")):
        return [PurePosixPath(*name.parts[first:]) for first in (1, 0, *range(2, len(name.parts)))]
    return [name]


def _slashed(written: str) -> str:
    return written.strip().replace("\\", "/")


def _require_shallow(root: Element) -> None:
    level = [root]
    for _ in range(MAX_NESTING):
        level = [child for element in level for child in element]
    if level:
        raise SmartSocketsError(f"the XML is nested past the limit of {MAX_NESTING} levels")


def _require_a_short_tree(robot: Element) -> None:
    parents = {}
    for joint in robot.findall("joint"):
        parent, child = (
            end.get("link") if (end := joint.find(tag)) is not None else None for tag in ("parent", "child")
        )
        if child is not None and child in parents:
            raise SmartSocketsError(f"the link {child!r} is the child of two joints")
        parents[child] = parent
    parents.pop(None, None)
    level = set(parents)
    for _ in range(MAX_NESTING):
        level = {parents[link] for link in level if link in parents}
    if level:
        raise SmartSocketsError(f"its links are joined in a circle, or past the limit of {MAX_NESTING} levels")


def _is_locked(limit: Element) -> bool:
    """Whether a URDF joint's limits are both written, and the same. MuJoCo reports those that are no numbers."""
    try:
        return float(limit.attrib["lower"]) == float(limit.attrib["upper"])
    except (KeyError, ValueError):
        return False
