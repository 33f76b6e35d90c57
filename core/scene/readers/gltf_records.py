"""The parts of glTF's JSON that shapes and motions depend on."""

from typing import Any, Literal, TypeAlias, TypeVar

from msgspec import Struct, field

from ...base.arrays import Vec3
from ...base.codec import Whole, decode
from ...base.errors import FieldError

TRIANGLES = 4
STRIP = 5
FAN = 6
COMPONENT_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5124: "<i4", 5125: "<u4", 5126: "<f4"}

_Sixteen: TypeAlias = tuple[
    float, float, float, float, float, float, float, float, float, float, float, float, float, float, float, float
]


class _Part(Struct, frozen=True, rename="camel"):
    """glTF spells its keys in camel case."""


Part = TypeVar("Part", bound=_Part)


class Root(_Part, frozen=True):
    """A list's items are decoded when they are referred to, so that a fault in an unused one does no harm."""

    asset: dict[str, Any] = {}
    scene: Any = None
    scenes: list[Any] = []
    nodes: list[Any] = []
    meshes: list[Any] = []
    skins: list[Any] = []
    accessors: list[Any] = []
    bufferViews: list[Any] = []
    buffers: list[Any] = []
    animations: Any = None
    extensions: Any = None

    def item(self, kind: type[Part], key: str, index: int) -> Part:
        items = getattr(self, key)
        if index >= len(items):
            raise FieldError(f"{key}[{index}]", "is referred to, but does not exist")
        return decode(kind, items[index], f"{key}[{index}]")


class SceneRoots(_Part, frozen=True):
    nodes: tuple[Whole, ...] = ()


class NodeChildren(_Part, frozen=True):
    """All that is read of a node outside the default scene."""

    children: tuple[Whole, ...] = ()


class Visibility(_Part, frozen=True):
    visible: bool = True


class Instancing(_Part, frozen=True):
    attributes: dict[str, Whole] = {}


class NodeExtensions(_Part, frozen=True):
    """Any other extension may be ignored, since it changes only how things look or move."""

    visibility: Visibility = field(default=Visibility(), name="KHR_node_visibility")
    instancing: Instancing | None = field(default=None, name="EXT_mesh_gpu_instancing")


class Node(_Part, frozen=True):
    name: str = ""
    mesh: Whole | None = None
    matrix: _Sixteen | None = None
    translation: Vec3 = (0.0, 0.0, 0.0)
    rotation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)
    scale: Vec3 = (1.0, 1.0, 1.0)
    skin: Whole | None = None
    weights: tuple[float, ...] | None = None
    extensions: NodeExtensions = NodeExtensions()
    extras: Any = None


class Skin(_Part, frozen=True):
    joints: tuple[Whole, ...]
    inverse_bind_matrices: Whole | None = None


class AnimationTarget(_Part, frozen=True):
    path: str
    node: Whole | None = None


class AnimationChannel(_Part, frozen=True):
    sampler: Whole
    target: AnimationTarget


class AnimationSampler(_Part, frozen=True):
    input: Whole
    output: Whole
    interpolation: Literal["LINEAR", "STEP", "CUBICSPLINE"] = "LINEAR"


class Animation(_Part, frozen=True):
    channels: tuple[AnimationChannel, ...] = ()
    samplers: tuple[AnimationSampler, ...] = ()


class Draco(_Part, frozen=True):
    """`attributes` have Draco's own ids."""

    buffer_view: Whole
    attributes: dict[str, Whole] = {}


class PrimitiveExtensions(_Part, frozen=True):
    draco: Draco | None = field(default=None, name="KHR_draco_mesh_compression")


class Primitive(_Part, frozen=True):
    attributes: dict[str, Whole | None] = {}
    extensions: PrimitiveExtensions = PrimitiveExtensions()
    indices: Whole | None = None
    mode: Whole = TRIANGLES

    def __post_init__(self) -> None:
        if self.mode > FAN:
            raise FieldError("mode", "is not one of glTF's")


class StoredMesh(_Part, frozen=True):
    name: str = ""
    primitives: tuple[Primitive, ...] = ()
    weights: tuple[float, ...] = ()


class RowSource(_Part, frozen=True, kw_only=True):
    """Where the rows of an accessor, or of its sparse changes, begin."""

    buffer_view: Whole | None = None
    byte_offset: Whole = 0


class TypedRowSource(RowSource, frozen=True, kw_only=True):
    component_type: Whole

    def __post_init__(self) -> None:
        if self.component_type not in COMPONENT_TYPES:
            raise FieldError("componentType", "is not one of glTF's")


class Sparse(_Part, frozen=True):
    count: Whole
    indices: TypedRowSource
    values: RowSource = RowSource()


class Accessor(TypedRowSource, frozen=True, kw_only=True):
    count: Whole
    type: str = ""
    normalized: Any = False
    sparse: Sparse | None = None


class ByteRange(_Part, frozen=True, kw_only=True):
    buffer: Whole
    byte_length: Whole
    byte_offset: Whole = 0
    byte_stride: Whole = 0


class Meshopt(ByteRange, frozen=True, kw_only=True):
    count: Whole
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class ViewExtensions(_Part, frozen=True):
    meshopt: Meshopt | None = field(default=None, name="KHR_meshopt_compression")
    older_meshopt: Meshopt | None = field(default=None, name="EXT_meshopt_compression")


class BufferView(ByteRange, frozen=True, kw_only=True):
    extensions: ViewExtensions = ViewExtensions()


class BufferSource(_Part, frozen=True, kw_only=True):
    uri: str = ""


class Buffer(BufferSource, frozen=True, kw_only=True):
    byte_length: Whole
