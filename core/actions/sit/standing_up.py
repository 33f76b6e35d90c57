"""Standing up, onto the spot that the person sat down from."""

from dataclasses import replace

import numpy as np

from ...body.catalogue import skeleton_of
from ...body.ik import solve
from ...body.pose import Pose
from ...body.rig import rig_of
from ...coordinates import stance_to_world
from ...motion.timeline import Act
from ...schemas import Contact, Overrides, SmartObjectBinding
from ...settings import Settings
from ..protocol import Plan, Progress, joint_targets
from ..standing import standing_goals
from .attempt import seat_noun


def stand_up(seated: SmartObjectBinding, progress: Progress, settings: Settings) -> tuple[Pose, Plan]:
    assert progress.position is not None and progress.front is not None
    rig = rig_of(skeleton_of(settings), settings.device)
    upright = solve(rig, standing_goals(rig.skeleton, np.zeros((1, 3)))).pose(0)
    pose = upright.transformed(stance_to_world(progress.position, progress.front))
    slot = replace(seated.slot, action="stand", overrides=Overrides())
    feet = tuple(Contact(foot, None, 0.0) for foot in ("left_foot", "right_foot"))
    act = Act("stand", settings.prompts.stand.replace("{noun}", seat_noun(slot)), settings.timing.sit_time, {1.0: pose})
    binding = SmartObjectBinding(slot, seated.sockets, joint_targets(pose), feet)
    return pose, Plan(binding, (act,), (), replace(progress, seated=False))
