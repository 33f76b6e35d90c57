"""Everything that a user can tune. Lengths are metres, angles radians and times seconds.

Each field carries its own label, help and range, from which the errors here and the controls in Blender are made.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from math import degrees, radians
from typing import Any

from .base.codec import Coordinate
from .base.errors import MOST_CHARACTERS_QUOTED, FieldError, UnknownNameError
from .base.input_limits import MAX_ACTORS
from .base.skeleton_list import listed_skeletons

MOST_VARIATIONS = 64
SEED_COUNT = 2**31
TRAINING_BATCHES = 5000
SKELETON_NAMES = tuple(listed_skeletons())
ENGINES = ("mujoco", "newton")
FIRMNESSES = {"soft": 12e3, "medium": 20e3, "firm": 50e3}
"""A cushion's Young's modulus in pascals. They are guesses, not measured foam."""
FIRMNESS_RANGE = (1e3, 1e7)
QUATERNION_ORDERS = ("wxyz", "xyzw")
MOTION_UP_AXES = ("y", "z")
OTHER_TOOLS = ("usd", "protomotions")
BAKED_FORMATS = ("glb", "fbx", "blend")
BAKED_STEM = "animation"
CHAIR_RULES = ("pull", "ready", "fixed")
DOOR_RULES = ("opened", "fixed")
SIDES_TO_ENTER = ("front", "left", "right")
KEYFRAME_STYLES = ("fullbody", "end-effector", "limbs")
# Blender stores single precision, so a value at the very end of its range may come back a hair past it.
_RANGE_SLACK = 1e-6


def _setting(default: Any, help: str, low: float | None = None, high: float | None = None, unit: str = "") -> Any:
    return field(default=default, metadata={"help": help, "low": low, "high": high, "unit": unit})


class _Ranged:
    def __post_init__(self: Any) -> None:
        for entry in fields(self):
            if entry.metadata.get("high") is not None:
                _require_in_range(entry.name, getattr(self, entry.name), entry.metadata)


def _require_in_range(name: str, value: float, about: Mapping[str, Any]) -> None:
    low = about["low"]
    high = about["high"]
    unit = about["unit"]
    if not low - _RANGE_SLACK <= value <= high + _RANGE_SLACK:
        span = f"{low} to {high}" if isinstance(high, int) else f"{low:g} to {high:g}"
        in_degrees = f" ({degrees(high):.0f}°)" if unit == "rad" else ""
        allowed = f"from {span} {unit}".strip() + in_degrees
        raise FieldError(name, f"must be {allowed}, not {str(value)[:MOST_CHARACTERS_QUOTED]}")


@dataclass(frozen=True)
class SearchBudget(_Ranged):
    population: int = _setting(64, "Poses tried at once", 8, 65536)
    iterations: int = _setting(12, "The most batches in one round of the search", 1, 200)
    rounds: int = _setting(3, "Rounds before a slot is rejected. Each looks further afield", 1, 10)
    least_gain: float = _setting(1.0, "Stop once two batches ease the pose by less. Zero uses every batch", 0, 10)


@dataclass(frozen=True)
class SitRule(_Ranged):
    settle: float = _setting(0.12, "How far the hips may slide from the socket, forward or back", 0, 0.18, "m")
    sink: float = _setting(0.02, "How far the body presses into the seat", 0, 0.03, "m")
    recline: float = _setting(radians(9), "How far the trunk would like to lean on a backrest", 0, radians(30), "rad")
    stance_width: float = _setting(0.29, "Distance between the ankles", 0.16, 0.5, "m")
    use_armrests: bool = _setting(True, "Rest the hands on armrests where there are any, else on the thighs")
    mid_key: bool = _setting(False, "Also give Kimodo a pose halfway down")
    estimate_cushions: bool = _setting(False, "Use a formula for soft seats even with SuperDex, so that machines agree")
    habits: float = _setting(1.0, "How much sitters differ in where they look, and lay their hands and feet", 0, 1.5)


@dataclass(frozen=True)
class Handling(_Ranged):
    heaviest: float = _setting(25.0, "The most that an adult lifts. A smaller body lifts less", 0, 500, "kg")
    density: float = _setting(80.0, "Kilograms a cubic metre of bounding box, where no mass is given", 1, 8000)
    clearance: float = _setting(0.002, "The gap under an object when it is let go", 0, 0.05, "m")
    steady_release: bool = _setting(False, "Move a placed object to where it stays put. Needs SuperDex")
    door_angle: float = _setting(radians(90), "How far a door is opened, if it can be", 0.2, radians(180), "rad")
    drawer_travel: float = _setting(0.35, "How far a drawer is pulled out, if it can be", 0.05, 1.0, "m")


@dataclass(frozen=True)
class Timing(_Ranged):
    walk_speed: float = _setting(1.1, "Walking speed", 0.2, 1.6, "m/s")
    turn_time: float = _setting(1.6, "Time for a half turn. Smaller turns take less", 0.5, 9.0, "s")
    sit_time: float = _setting(2.0, "Time from standing to seated", 0.8, 9.0, "s")
    reach_time: float = _setting(
        1.6, "Time to reach for something, or to straighten up. The floor takes longer", 0.6, 6.0, "s"
    )


@dataclass(frozen=True)
class Prompts:
    walk: str = _setting("A person walks toward the {noun}.", "Prompt for the walk. {noun} is chair, sofa and so on")
    turn: str = _setting("A person turns {way} in place.", "Prompt for a large turn. {way} is to the left and so on")
    sit: str = _setting("A person sits down on the {noun}.", "Prompt for sitting down")
    stand: str = _setting("A person stands up from the {noun}.", "Prompt for standing up")
    bend: str = _setting("A person squats down and grasps the {noun}.", "Prompt for reaching the floor or a low table")
    reach: str = _setting("A person reaches out and grasps the {noun}.", "Prompt for reaching a table or a shelf")
    lift: str = _setting("A person lifts the {held} and stands upright.", "Prompt for lifting. {held} is what is held")
    carry: str = _setting("A person walks while carrying the {held}.", "Prompt for carrying")
    turn_carrying: str = _setting(
        "A person turns {way} in place while holding the {held}.", "Prompt for a large turn with a load"
    )
    hold: str = _setting("A person stands still, holding the {held}.", "Prompt for the end of a carry")
    place: str = _setting("A person sets the {held} down on the {noun}.", "Prompt for putting something down")
    release: str = _setting("A person lets go and stands upright.", "Prompt for letting go")
    step_in: str = _setting("A person takes a few careful steps up to the {noun}.", "Prompt for steps in a tight place")
    step_out: str = _setting(
        "A person takes a few careful steps back from the {noun}.", "Prompt for the same steps out"
    )
    sidestep: str = _setting("A person steps sideways through a gap to the {noun}.", "Prompt for side steps to a seat")
    sidestep_out: str = _setting("A person steps sideways, away from the {noun}.", "Prompt for side steps from a seat")
    pull: str = _setting("A person takes the {noun} with one hand and pulls it out.", "Prompt for pulling a chair out")
    push_in: str = _setting("A person pushes the {noun} back in with one hand.", "Prompt for pushing a chair in")
    slide_in: str = _setting(
        "A seated person slides over on the {noun} and brings their legs round to the front.", "Prompt for sliding in"
    )
    slide_out: str = _setting(
        "A seated person swings their legs out to the side of the {noun}.", "Prompt for sliding out"
    )
    scoot: str = _setting("A seated person scoots the {noun} up to the table.", "Prompt for scooting in")
    scoot_back: str = _setting("A seated person pushes the {noun} back from the table.", "Prompt for scooting back")
    sit_up: str = _setting("A seated person sits up, with both feet on the floor.", "Prompt for leaving a style")
    while_holding: str = _setting("{prompt} while holding the {held}.", "Prompt for sitting down or up with a load")
    seated_reach: str = _setting(
        "A seated person reaches out and grasps the {noun}.", "Prompt for reaching from a seat"
    )
    seated_lift: str = _setting("A seated person lifts the {held} and holds it.", "Prompt for lifting from a seat")
    seated_place: str = _setting(
        "A seated person sets the {held} down on the {noun}.", "Prompt for putting something down from a seat"
    )
    seated_release: str = _setting("A seated person lets go and sits back.", "Prompt for letting go from a seat")
    wait: str = _setting("A person stands still.", "Prompt for waiting, and for the end of a walk to a spot")
    wait_resting: str = _setting("A person rests on the {noun} and keeps still.", "Prompt for waiting on furniture")


NAMED_SETTINGS = (
    *(f"prompts.{entry.name}" for entry in fields(Prompts)),
    *(f"timing.{entry.name}" for entry in fields(Timing) if entry.metadata["unit"] == "s"),
)
"""Those that an interaction may name in place of a prompt or a time."""


@dataclass(frozen=True)
class Generation(_Ranged):
    diffusion_steps: int = _setting(100, "Kimodo's denoising steps", 1, 1000)
    samples: int = _setting(1, "Motions that Kimodo generates for each clip", 1, 64)
    text_weight: float = _setting(2.0, "How closely Kimodo follows the prompts", 0, 20)
    constraint_weight: float = _setting(2.0, "How closely Kimodo follows the path and the key pose", 0, 20)


@dataclass(frozen=True)
class Physics(_Ranged):
    require: bool = _setting(False, "On export, simulate each pose in MuJoCo and reject it unless it holds")
    hold_time: float = _setting(2.0, "How long a pose is simulated", 0.5, 30.0, "s")
    convex: bool = _setting(False, "Write furniture as convex parts, for engines other than MuJoCo. Needs CoACD")
    usd: bool = _setting(False, "Also write each clip's physics scene as USD. Needs usd-core")
    protomotions: bool = _setting(False, "Also write each clip's body, scene and task for ProtoMotions")


@dataclass(frozen=True)
class Settings(_Ranged):
    skeleton: str = field(default="soma", metadata={"choices": SKELETON_NAMES})
    humanoid: str | None = field(default=None, metadata={"path": True})
    """The user's MJCF file, which gives the skeleton its limits, bones, mass and collision shapes."""
    body_model: str | None = field(default=None, metadata={"path": True})
    """For SMPL and SMPL-X: the user's model file or Kimodo install, which has the exact rest joints."""
    betas: tuple[Coordinate, ...] = ()
    rest_joints: tuple[tuple[str, tuple[Coordinate, Coordinate, Coordinate]], ...] = ()
    """In place of a body model: each joint's name and place in a T-pose, with +X left, +Y up and +Z ahead."""
    library: str | None = field(default=None, metadata={"path": True})
    """A folder of the user's clips, whose nearest seated or reaching frame starts each search."""
    interactions: str | None = field(default=None, metadata={"path": True})
    """A folder of the user's own interactions, which planning then puts in use."""
    steps: str = ""
    """Actions to chain into one clip, as in `pickup:Box,place:Table,sit:Sofa,stand`."""
    keyframe: str = field(default="fullbody", metadata={"choices": KEYFRAME_STYLES})
    seed: int = _setting(0, "Seeds the search, and is passed on to Kimodo", 0, SEED_COUNT - 1)
    device: str = "cpu"
    start: tuple[Coordinate, Coordinate] | None = None
    """Where walks begin, as world x and y. Without it, each begins at a free spot near its slot."""
    limits: Mapping[str, float] = field(default_factory=dict)
    search: SearchBudget = SearchBudget()
    sit: SitRule = SitRule()
    handling: Handling = Handling()
    timing: Timing = Timing()
    prompts: Prompts = Prompts()
    generation: Generation = Generation()
    physics: Physics = Physics()
    chairs: str = field(default="pull", metadata={"choices": CHAIR_RULES})
    """What happens to a chair at a table: the person pulls it out, finds it ready, or leaves it fixed."""
    character: str | None = field(default=None, metadata={"path": True})
    """The user's rigged character, whose bones and girth are solved for."""
    bones: Mapping[str, str] = field(default_factory=dict)
    """The character's bone for any role that is not to be found from its shape. Empty text means none."""
    character_body: str = field(default="", repr=False)
    """A character that Blender has read, as a body's JSON. It wins over `character`, and no settings file keeps it."""
    style: str = ""
    """For each slot that has none of its own and whose action has it, as `legs_crossed` or `legs_crossed:mirrored`."""
    variations: int = _setting(1, "Clearly different clips for each slot", 1, MOST_VARIATIONS)
    doors: str = field(default="opened", metadata={"choices": DOOR_RULES})
    """What happens to a door between a start point and a slot: the person opens it, or it stays fixed."""
    people: int = _setting(
        0, "People who share the scene in one shot. With none, each slot is used alone", 0, MAX_ACTORS
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.keyframe not in KEYFRAME_STYLES:
            raise UnknownNameError("keyframe style", self.keyframe, KEYFRAME_STYLES)
        if self.chairs not in CHAIR_RULES:
            raise UnknownNameError("rule for chairs", self.chairs, CHAIR_RULES)
        if self.doors not in DOOR_RULES:
            raise UnknownNameError("rule for doors", self.doors, DOOR_RULES)
