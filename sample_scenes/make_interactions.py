"""Pose a body in the utility room, and save the three example interactions: python sample_scenes/make_interactions.py

The poses are about as rough as an artist's, and all that follows them is what Save as Interaction does.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from smart_sockets import Pose, read_scene
from smart_sockets.core.actions.teaching.making import taught
from smart_sockets.core.actions.teaching.sensing import sensed
from smart_sockets.core.base.compute import CPU, start_quietly
from smart_sockets.core.base.coordinates import stance_to_world
from smart_sockets.core.base.files import write_json
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.goals import RELAXED, Goals
from smart_sockets.core.body.ik import solve
from smart_sockets.core.body.rig import rig_of
from smart_sockets.core.interactions.catalogue import DATA
from smart_sockets.core.interactions.own_files import interaction_document

Triple = tuple[float, float, float]
ROOM = Path(__file__).with_name("utility_room.glb")


class Limb(NamedTuple):
    """As the handles of an IK rig: the wrist or the ankle, its yaw, pitch and roll, and the knee's or elbow's way."""

    position: Triple
    angles: Triple
    pole: Triple
    toe: float = 0.0


class Posed(NamedTuple):
    """From a spot of the floor, looking along +Y: metres to the left, up and ahead, and degrees."""

    spot: tuple[float, float]
    hips: Triple
    pelvis: Triple
    spine: Triple
    neck: Triple
    limbs: dict[str, Limb]

    def pose(self) -> Pose:
        goals = Goals.zeros(1)
        goals.root.position[:] = self.hips
        goals.root.angles[:], goals.root.spine[:], goals.root.neck[:] = np.radians([self.pelvis, self.spine, self.neck])
        for name, goal in goals.limbs.items():
            if (limb := self.limbs.get(name)) is None:
                goal.anchor[:] = RELAXED
            else:
                goal.position[:] = limb.position
                goal.angles[:] = np.radians(limb.angles)
                goal.pole[:] = limb.pole
                goal.toe[:] = np.radians(limb.toe)
        pose_stance = solve(rig_of(load_skeleton(), CPU), goals).pose(0)
        return pose_stance.transformed(stance_to_world((*self.spot, 0.0), (0.0, 1.0, 0.0)))


KNEELING = Posed(
    spot=(-1.3, 1.08),
    hips=(0.0, 0.555, -0.58),
    pelvis=(0, 10, 0),
    spine=(13, 4, 0),
    neck=(14, -4, 0),
    limbs={
        "left_foot": Limb((0.1, 0.165, -0.87), (0, 76, 0), (0.1, -0.5, 1.0), toe=-60),
        "right_foot": Limb((-0.1, 0.165, -0.87), (0, 76, 0), (-0.1, -0.5, 1.0), toe=-60),
        "left_hand": Limb((0.22, 0.765, -0.04), (-5, -4, 0), (0.5, -0.8, -0.3)),
        "right_hand": Limb((-0.1, 0.56, -0.185), (14, 12, 40), (-0.6, -0.7, -0.4)),
    },
)
WASHING = Posed(
    spot=(0.3, 1.04),
    hips=(0.0, 0.995, -0.26),
    pelvis=(0, 13, 0),
    spine=(17, 0, 0),
    neck=(12, 0, 0),
    limbs={
        "left_foot": Limb((0.125, 0.075, -0.22), (9, 0, 0), (0.15, 0.3, 1.0)),
        "right_foot": Limb((-0.125, 0.075, -0.25), (-11, 0, 0), (-0.15, 0.3, 1.0)),
        "left_hand": Limb((0.1, 0.975, 0.08), (-22, 24, -80), (0.55, -0.4, -0.7)),
        "right_hand": Limb((-0.1, 0.975, 0.08), (22, 24, 80), (-0.55, -0.4, -0.7)),
    },
)
PRESSING = Posed(
    spot=(1.6, 1.486),
    hips=(0.15, 1.003, -0.55),
    pelvis=(0, 1, 0),
    spine=(2, 6, 0),
    neck=(16, -20, 0),
    limbs={
        "left_foot": Limb((0.265, 0.075, -0.57), (8, 0, 0), (0.12, 0.3, 1.0)),
        "right_foot": Limb((0.035, 0.075, -0.55), (-9, 0, 0), (-0.12, 0.3, 1.0)),
        "right_hand": Limb((-0.005, 1.115, -0.18), (0, -24, 15), (-0.35, -0.9, -0.3)),
    },
)
EXAMPLES = {
    20: (KNEELING, "Kneel at Cupboard", "A person kneels down in front of the {noun} and reaches for its door."),
    21: (WASHING, "Wash Hands", "A person leans over the {noun} and washes their hands."),
    22: (PRESSING, "Press Switch", "A person reaches out and presses the {noun} with one hand."),
}


def documents() -> dict[str, dict[str, object]]:
    """By name. A shipped file has a number, which a user's does without."""
    scene = read_scene(ROOM)
    made = {}
    for number, (posed, label, prompt) in EXAMPLES.items():
        interaction = taught(sensed(scene, posed.pose()), label, prompt).interaction
        made[interaction.name] = {"number": number} | interaction_document(interaction)
    return made


if __name__ == "__main__":
    start_quietly()
    for name, document in documents().items():
        write_json(DATA / f"{name}.json", document)
