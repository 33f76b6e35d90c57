"""An interaction is data: its sockets, what it needs and leaves, and its phases."""

from dataclasses import dataclass, field
from enum import StrEnum

from .contact import Contact, On
from .example import Example
from .phase import ObjectMotion, Phase, Style


class Follows(StrEnum):
    """What an anchor keeps to while it is dragged."""

    NOTHING = "nothing"
    TOP = "top"  # a level surface of its furniture
    SIDE = "side"  # an upright face of its furniture, or that face's upper edge


@dataclass(frozen=True)
class Anchor:
    """The socket that a slot cannot do without, and that its regions move with. Its front is how the person faces."""

    name: str
    axis: str
    """What files call its front."""
    follows: Follows = Follows.NOTHING
    faces_away: bool = False
    """Whether the person usually has their back to the object."""
    spacing: float = 0.1
    """Anchors that are nearer to each other than this mean the same place."""
    right_axis: str | None = None
    """What files call its right-hand side, if they have it."""
    height: str | None = None
    """What files call its height, if they have it."""


class RegionRole(StrEnum):
    """What a socket beside the anchor is for."""

    SUPPORT = "support"  # the surface that bears the hips, around the anchor
    FEET = "feet"  # where the feet stay
    APPROACH = "approach"  # where the walk may end
    RELEASE = "release"  # where a load may be put down
    GRIP = "grip"  # where a hand takes hold
    MARK = "mark"  # only exported


@dataclass(frozen=True)
class Region:
    """A socket that a slot may have. Without it, the region lies `ahead` of the anchor, with this `radius`."""

    name: str
    role: RegionRole
    ahead: float = 0.0
    radius: float | None = None


class Target(StrEnum):
    """What an exported keyframe target marks."""

    STANDING_ROOT = "standing_root"
    ROOT = "root"
    WRIST = "wrist"
    LOAD_IN_HAND = "load_in_hand"
    LOAD_AT_REST = "load_at_rest"


@dataclass(frozen=True)
class State:
    """How a person is between two interactions."""

    is_resting: bool = False
    """Furniture bears them, so they must get up before they can walk."""
    has_load: bool = False


@dataclass(frozen=True)
class FromASeat:
    """The way onto a bed: `action` on its edge, in the first of `styles` that works, and then `phase`."""

    action: str
    styles: tuple[Style, ...]
    phase: Phase


@dataclass(frozen=True)
class Interaction:
    """The first phase ends in the key pose. With no anchor, it is done on the spot, and only as a step of a chain."""

    name: str
    number: int
    """Blender files store it, so it never changes. The lowest is the default interaction."""
    label: str
    description: str
    phases: tuple[Phase, ...]
    anchor: Anchor | None = None
    regions: tuple[Region, ...] = ()
    finder: str | None = None
    """A module of `actions/finders`."""
    looks_for: str = ""
    """Completes "Select ...", as in `a chair or a sofa`."""
    row_prefix: str = ""
    """Goes before the object's name in a list of slots."""
    nouns: tuple[str, ...] = ()
    """Tags of a slot that may stand for `{noun}` in a prompt."""
    plain_noun: str = "object"
    backed_noun: str = ""
    """In place of `plain_noun`, for something with a backrest."""
    needs: State = State()
    leaves: State = State()
    leaving_prompt: str = ""
    """For getting up again, if it leaves the person resting."""
    targets: dict[str, Target] = field(default_factory=dict)
    """Exported under these names, before the pelvis, feet and hands."""
    from_a_seat: FromASeat | None = None
    example: Example | None = None
    """The object that it was made at. With one, a pose is kept as it is, and its contacts go to the like surfaces."""
    format: int = 1

    def region(self, role: RegionRole) -> Region | None:
        return next((region for region in self.regions if region.role is role), None)

    @property
    def key_phase(self) -> Phase:
        return self.phases[0]

    @property
    def contacts(self) -> tuple[Contact, ...]:
        """All that its key pose may have, in any style."""
        return tuple(contact for style in self.key_phase.styles for contact in style.contacts)

    @property
    def takes_load(self) -> bool:
        """Whether the slot's own object is what the hands take hold of."""
        return not self.needs.has_load and any(contact.on is On.LOAD for contact in self.contacts)

    @property
    def moves_a_part(self) -> bool:
        """Whether it opens or shuts a door or a drawer."""
        return any(phase.object_motion.is_on_a_joint for phase in self.phases)

    @property
    def may_bring_a_load(self) -> bool:
        """Whether it can be done with something in the hands, or without."""
        return self.has_seat or self.moves_a_part

    @property
    def sets_down(self) -> bool:
        return self.key_phase.object_motion is ObjectMotion.SET_DOWN

    @property
    def needs_front(self) -> bool:
        """A grasp or a destination may leave its front to us, but furniture has to be faced one way."""
        return self.leaves.is_resting or self.sets_down

    @property
    def has_seat(self) -> bool:
        return any(contact.is_seat for contact in self.contacts)
