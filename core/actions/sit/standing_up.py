"""Standing up, onto the spot that the person sat down from."""

from dataclasses import replace

from ...body.catalogue import skeleton_of
from ...body.pose import Pose
from ...body.rig import rig_of
from ...plan.timeline import Act
from ...schemas import Contact, Overrides, SmartObjectBinding
from ...settings import Settings
from ..protocol import Plan, Progress, joint_targets
from ..standing import standing_pose
from .attempt import seat_noun


def stand_up(seated: SmartObjectBinding, progress: Progress, settings: Settings) -> tuple[Pose, Plan]:
    assert progress.position is not None and progress.front is not None
    rig = rig_of(skeleton_of(settings), settings.device)
    pose = standing_pose(rig, progress.position, progress.front)
    slot = replace(seated.slot, action="stand", overrides=Overrides())
    feet = tuple(Contact(foot, None, 0.0) for foot in ("left_foot", "right_foot"))
    act = Act("stand", settings.prompts.stand.replace("{noun}", seat_noun(slot)), settings.timing.sit_time, {1.0: pose})
    binding = SmartObjectBinding(slot, seated.sockets, joint_targets(pose), feet)
    return pose, Plan(binding, (act,), (), replace(progress, seated=False))
