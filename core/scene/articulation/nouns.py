"""What to call a part in a prompt."""

from ...base.words import words_in
from ..joints import JointKind
from ..model import Scene
from .anatomy import Anatomy

_UPRIGHT_FROM = 0.7
_FRIDGE_THICKNESS = 0.035
_NARROWEST_FRIDGE = 0.42
_NARROWEST_OVEN = 0.3
_HINGED_AT_A_SIDE = {
    "fridge door": {"fridge", "refrigerator", "freezer"},
    "microwave door": {"microwave"},
    "oven door": {"oven", "cooker", "stove"},
    "wardrobe door": {"wardrobe", "closet", "armoire"},
    "cupboard door": {"cupboard", "cabinet", "sideboard"},
}
_HINGED_BELOW = {
    "dishwasher door": {"dishwasher"},
    "flap": {"cupboard", "cabinet", "bureau", "desk", "shoe"},
}


def noun_of(scene: Scene, part: str) -> str:
    """The shape decides what kind of part it is. Names only choose among the things that have such a part."""
    anatomy = Anatomy(scene, part)
    panel = anatomy.shut
    if anatomy.joint.kind is JointKind.SLIDE:
        return "drawer" if anatomy.is_drawer else "sliding door"
    if anatomy.is_room_door:
        return "door"
    if abs(panel.to_world[2, 2]) > _UPRIGHT_FROM:
        return "lid"
    words = {word for name in (part, *scene.ancestors(part)) for word in words_in(scene[name].label)}
    if abs(anatomy.axis_world[2]) > _UPRIGHT_FROM:
        is_fridge = panel.thickness >= _FRIDGE_THICKNESS and panel.width >= _NARROWEST_FRIDGE
        by_shape = "fridge door" if is_fridge else "wardrobe door" if panel.is_tall else "cupboard door"
        return _named(_HINGED_AT_A_SIDE, words, by_shape)
    if anatomy.joint.pivot_world(anatomy.item.object_to_world)[2] > panel.centre_world[2]:
        return "cupboard door"
    return _named(_HINGED_BELOW, words, "oven door" if panel.width >= _NARROWEST_OVEN else "flap")


def _named(nouns: dict[str, set[str]], words: set[str], otherwise: str) -> str:
    return next((noun for noun, hints in nouns.items() if hints & words), otherwise)
