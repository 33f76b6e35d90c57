"""A small problem for the solver that needs no action: a person who stands, and may shift, before a wall."""

from smart_sockets.core.base.coordinates import stance_to_world
from smart_sockets.core.body.catalogue import load_skeleton
from smart_sockets.core.body.goals import RELAXED, Goals
from smart_sockets.core.body.rig import rig_of
from smart_sockets.core.scene.obstacles import Obstacles
from smart_sockets.core.solver.checks.joint_limits import JointLimits
from smart_sockets.core.solver.checks.self_collision import SelfCollision
from smart_sockets.core.solver.checks.surfaces import Penetration
from smart_sockets.core.solver.judge import Judge
from smart_sockets.core.solver.limits import Limits
from smart_sockets.core.solver.problem import Problem
from smart_sockets.core.solver.space import BODY, Parameter

SOMA = load_skeleton()
AT_ORIGIN = stance_to_world((0, 0, 0), (0, -1, 0))


def upright(skeleton, ahead):
    """Goals for people who stand with bent knees, each some metres (N,) ahead of the stance frame's origin."""
    goals = Goals.zeros(len(ahead))
    goals.root.position[:, 1] = skeleton.standing_height - 0.04
    goals.root.position[:, 2] = ahead
    for side in ("left", "right"):
        foot = goals.limbs[f"{side}_foot"]
        foot.position[:, 0] = 1.15 * skeleton.neutral[skeleton.limbs[f"{side}_foot"].end, 0]
        foot.position[:, 1] = skeleton.ankle_height
        foot.position[:, 2] = ahead
        foot.pole[:] = 0, 0, 1
        goals.limbs[f"{side}_hand"].anchor[:] = RELAXED
    return goals


def standing_problem(objects, slack, frame=AT_ORIGIN, device="cpu"):
    """Its one parameter is how far ahead the person stands, within `slack` metres either way."""
    rig = rig_of(SOMA, device)
    obstacles = Obstacles(objects, frame, device)
    checks = [Penetration(rig, obstacles, Limits()), SelfCollision(rig, Limits()), JointLimits(rig, Limits())]
    return Problem(
        rig=rig,
        parameters=[Parameter(name="ahead", preferred=0.0, low=-slack, high=slack, spread=0.05, tolerance=0.1)],
        choices=(),
        goals=lambda values: upright(SOMA, values["ahead"]),
        judge=Judge(checks, obstacles, own=()),
        group_of=lambda criterion: BODY,
    )
