"""The names that the package offers at its top level, up to the export. `clip_api` has those for after it."""

from .base.errors import SmartSocketsError as SmartSocketsError
from .body.pose import Pose as Pose
from .export.folder import write_scene as write_scene
from .interactions.own_files import use_interactions as use_interactions
from .kimodo.folder import read_kimodo_folder as read_kimodo_folder
from .kimodo.folder import write_kimodo_folder as write_kimodo_folder
from .kimodo.targets import clip_from_targets as clip_from_targets
from .planning.scene import find_slots as find_slots
from .planning.scene import plan_scene as plan_scene
from .results import SceneResult as SceneResult
from .results import SlotResult as SlotResult
from .scene.model import Mesh as Mesh
from .scene.model import Scene as Scene
from .scene.model import SceneObject as SceneObject
from .scene.readers import ReadOptions as ReadOptions
from .scene.readers import read_scene as read_scene
from .schemas import KeyframeTarget as KeyframeTarget
from .schemas import KimodoType as KimodoType
from .schemas import ObjectSocket as ObjectSocket
from .schemas import Overrides as Overrides
from .schemas import Slot as Slot
from .settings import Settings as Settings
from .sockets.joint_file import read_joints as read_joints
from .sockets.socket_file import read_slots as read_slots
from .solver.reasons import Reason as Reason
