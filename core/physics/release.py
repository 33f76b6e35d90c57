"""Moving a release pose to where the object stays put, down gradients that pass through its contacts.

A move is five numbers: a shift of the centre of mass, and a tilt about it as a rotation vector's x and y.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import numpy as np

from ..base.arrays import Arrays, Floats, Ints
from ..base.coordinates import rigid_matrices
from ..base.rotations import from_vectors, quaternions_of
from ..scene.rasters import sampled
from .hull import hull_of, inertia_of
from .snapshot import GRAVITY
from .superdex import superdex_scene

FEATURE = "Steadying a release pose"
MOST_TILT = np.radians(25)
_STEP = 0.025
_STEPS_TO_LEARN = 10
_STEPS_TO_JUDGE = 40
_STILL_WITHIN = 0.004  # metres that the object may go and yet have stayed put
_NUDGE = 0.01  # of gravity, sideways, so that nothing passes by balancing on an edge
_COST_OF_MOVING = 1e-4
_MOST_ROLLOUTS = 30
_GROUND_THICKNESS = 0.03
_SKIN = 0.0005  # contact fades in over twice this
_GIVE = 0.00003  # metres that every foot at once would sink in under the weight
_FOOT_SPACING = 0.012
_MOST_FEET = 500
_FOOT_SIZE = 1e-4


class Drop:
    """An object let go over uneven ground. Its `corners` are about its centre of mass."""

    def __init__(self, physics: ModuleType, scene: Any, corners: Floats, heights: Floats, cell: float) -> None:
        self._physics = physics
        self._scene = scene
        tensor = inertia_of(corners).tensor
        feet = _feet(corners)
        self.radius = float(np.sqrt(np.trace(tensor) / 2))
        specks = feet[:, None] + _FOOT_SIZE * np.array([(-1, -1, 0), (0, 2, 0), (1, -1, 0)])
        contact = physics.ContactParams(
            penalty_coefficient=GRAVITY / (_GIVE * len(feet) * 3 * _FOOT_SIZE**2),
            penalty_threshold_default=2 * _SKIN,
            penalty_threshold_extra_padding=0.0,
            penalty_smoothing_half_distance=_SKIN,
            coulomb_friction_coefficient=0.6,
            friction_falloff_vel=0.002,
        )
        ground = physics.RigidActorParams(is_static=True, contact=contact, collider_type=physics.ColliderType.SDF)
        ground.sdf.resolution_mode = physics.GridSdfResolutionMode.EXPLICIT
        ground.sdf.resolution_delta = [cell] * 3
        self._add(ground, *_ground(heights, cell))
        # SuperDex feels for contact inside triangles, never at corners, so each foot is a speck of a triangle.
        body = physics.RigidActorParams(
            mass=1.0,
            center_of_mass=[0.0, 0.0, 0.0],
            moment_of_inertia=tensor[np.triu_indices(3)].tolist(),
            contact=contact,
            collider_type=physics.ColliderType.NONE,
            boundary_element_type=physics.ActorBoundaryElementType.P1Q1,
        )
        self._body = self._add(body, specks.reshape(-1, 3), np.arange(3 * len(feet)))
        physics.diffsim.make_scene_differentiable(scene)
        solver = scene.get_solver_params()
        solver.non_linear_solver.max_iter = 60
        solver.non_linear_solver.abs_tol = solver.non_linear_solver.rel_tol = 1e-8
        scene.set_solver_params(solver)
        adjoint = physics.diffsim.get_back_propagation_solver_params(scene)
        adjoint.outer_solver_abs_tol = 1e-14
        adjoint.outer_solver_rel_tol = 1e-8
        adjoint.inner_solver_abs_tol = 1e-16
        adjoint.outer_solver_max_iter = 30
        physics.diffsim.set_back_propagation_solver_params(scene, adjoint)
        self._fresh = scene.capture_state()
        self._weights = np.r_[np.ones(3), np.full(4, (2 * self.radius) ** 2)]  # a quaternion holds half the angle

    def unrest(self, move: Floats) -> tuple[float, Floats]:
        """The squared distance that the object goes soon after it is let go, and its gradient (5,) by the move."""
        scene = self._scene
        diffsim = self._physics.diffsim
        start = self._let_go(move, (0.0, 0.0))
        states = [scene.capture_state()]
        for _ in range(_STEPS_TO_LEARN):
            scene.step(_STEP)
            states.append(scene.capture_state())
        gone = self._pose() - start
        by_start = np.zeros(7)
        by_end = 2 * self._weights * gone
        diffsim.reset_back_propagation(scene)
        for step in range(_STEPS_TO_LEARN, 0, -1):
            diffsim.prepare_back_propagate(scene, states[step], states[step - 1])
            if step == _STEPS_TO_LEARN:
                diffsim.get_center_of_mass_transform_backward(self._body, by_end)
            diffsim.back_propagate(scene)
        diffsim.set_center_of_mass_transform_backward(self._body, by_start)
        for state in states:
            scene.release_state(state)
        return float(self._weights @ gone**2), (by_start - by_end) @ _pose_by_move(move)

    def travel(self, move: Floats) -> float:
        """The furthest that the object gets in a second, nudged each way in turn."""
        furthest = 0.0
        for nudge in ((1, 1), (-1, -1), (1, -1), (-1, 1)):
            start = self._let_go(move, nudge)
            for _ in range(_STEPS_TO_JUDGE):
                self._scene.step(_STEP)
                furthest = max(furthest, float(np.sqrt(self._weights @ (self._pose() - start) ** 2)))
            if furthest > _STILL_WITHIN:
                break
        return furthest

    def _add(self, params: Any, vertices: Floats, faces: Ints) -> Any:
        params.shape = self._physics.create_tri_mesh_shape(vertices.ravel(), faces.ravel().astype(np.int32))
        actor = self._scene.create_rigid_actor(params)
        self._physics.release_shape(params.shape)
        return actor

    def _let_go(self, move: Floats, nudge: tuple[float, float]) -> Floats:
        physics = self._physics
        pose = _pose_of(move)
        self._scene.restore_state(self._fresh, False)
        self._scene.set_gravity((GRAVITY * np.r_[_NUDGE * np.array(nudge), -1.0]).tolist())
        self._body.set_center_of_mass_transform(
            physics.TransformRT(rotation=physics.Quaternion(*pose[3:]), translation=pose[:3].tolist())
        )
        return pose

    def _pose(self) -> Floats:
        now = self._body.get_center_of_mass_transform()
        return np.r_[list(now.translation), list(now.rotation)]


@contextmanager
def dropping(corners: Floats, heights: Floats, cell: float) -> Iterator[Drop]:
    """`heights` is a map with square cells, whose middle lies under the origin."""
    with superdex_scene(FEATURE) as (physics, scene):
        yield Drop(physics, scene, corners, heights, cell)


def steady(corners: Floats, heights: Floats, cell: float, most_shift: float) -> Arrays:
    """The `move`, how far the object goes `before` and `after` it, and whether it then `stays`.

    The move is zero if the object stays as it is, or if nothing was found.
    """
    with dropping(corners, heights, cell) as drop:
        move = np.zeros(5)
        before = after = drop.travel(move)
        for start in _starts(corners, most_shift) if before > _STILL_WITHIN else ():
            found = _descend(drop, _lowered(start, corners, heights, cell), most_shift)
            if (travel := drop.travel(found)) <= _STILL_WITHIN:
                move = found
                after = travel
                break
    return {
        "move": move,
        "before": np.array(before),
        "after": np.array(after),
        "stays": np.array(after <= _STILL_WITHIN),
    }


def matrix_of(move: Floats) -> Floats:
    return rigid_matrices(from_vectors(np.r_[move[3:], 0.0]), move[:3])


def _descend(drop: Drop, start: Floats, most_shift: float) -> Floats:
    """In millimetres, with a tilt counted as how far it takes the object's mass."""
    from scipy.optimize import minimize

    scale = 1000 * np.r_[1.0, 1.0, 1.0, drop.radius, drop.radius]
    reach = scale * np.r_[most_shift, most_shift, np.inf, MOST_TILT, MOST_TILT]

    def cost(scaled: Floats) -> tuple[float, Floats]:
        unrest, gradient = drop.unrest(scaled / scale)
        away = scaled - scale * start
        total = 1.0 + 1e6 * unrest + _COST_OF_MOVING * away @ away  # its logarithm tames a fall
        return float(np.log(total)), (1e6 * gradient / scale + 2 * _COST_OF_MOVING * away) / total

    options = {"maxfun": _MOST_ROLLOUTS, "ftol": 1e-5}
    return (
        minimize(cost, scale * start, jac=True, method="L-BFGS-B", bounds=np.c_[-reach, reach], options=options).x
        / scale
    )


def _starts(corners: Floats, most_shift: float) -> Iterator[Floats]:
    """Past its tipping point, gradients only balance an object on an edge, and they see no way off a step."""
    yield np.zeros(5)
    if (tilt := _onto_broadest_face(corners)).any():
        yield np.r_[0.0, 0.0, 0.0, tilt]
    for way in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        yield np.r_[0.8 * most_shift * np.array(way), 0.0, tilt]


def _onto_broadest_face(corners: Floats) -> Floats:
    from scipy.spatial.transform import Rotation  # which most exports do without

    hull = hull_of(corners)
    normals = hull.equations[:, :3]
    sides = np.diff(corners[hull.simplices], axis=1)
    areas = (normals @ normals.T > 0.9995) @ np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
    if (near := -normals[:, 2] > np.cos(MOST_TILT)).any():
        turn = Rotation.align_vectors([(0, 0, -1)], [normals[near][areas[near].argmax()]])[0]
        if turn.magnitude() > 0.01:
            return turn.as_rotvec()[:2]
    return np.zeros(2)


def _lowered(move: Floats, corners: Floats, heights: Floats, cell: float) -> Floats:
    """Down to touching, since a free fall has no gradient."""
    feet = _feet(corners) @ matrix_of(move)[:3, :3].T
    cells = feet[:, :2] / cell + (np.array(heights.shape) - 1) / 2
    gap = (feet[:, 2] - sampled(heights, cells)).min()
    return move + np.r_[0.0, 0.0, _SKIN - gap, 0.0, 0.0]


def _pose_of(move: Floats) -> Floats:
    """A position and a quaternion, as x, y, z, w."""
    return np.r_[move[:3], np.roll(quaternions_of(matrix_of(move)[:3, :3]), -1)]


def _pose_by_move(move: Floats) -> Floats:
    """The Jacobian (7, 5) of `_pose_of`."""
    tilt = move[3:]
    jacobian = np.zeros((7, 5))
    angle = max(float(np.linalg.norm(tilt)), 1e-9)
    axis = tilt / angle
    sine = np.sin(angle / 2)
    jacobian[:3, :3] = np.eye(3)
    jacobian[3:5, 3:] = sine / angle * np.eye(2) + (np.cos(angle / 2) / 2 - sine / angle) * np.outer(axis, axis)
    jacobian[6, 3:] = -sine / 2 * axis
    return jacobian


def _feet(corners: Floats) -> Floats:
    """The hull's corners, and points over its underside for the bumps between them."""
    from trimesh.remesh import subdivide_to_size

    hull = hull_of(corners)
    spacing = max(_FOOT_SPACING, float(np.sqrt(np.ptp(corners[:, :2], axis=0).prod() / _MOST_FEET)))
    under = hull.simplices[hull.equations[:, 2] < -0.7]
    points = subdivide_to_size(corners, under, 2 * spacing, max_iter=20)[0] if len(under) else corners
    _, kept = np.unique(np.round(points / spacing), axis=0, return_index=True)
    return np.unique(np.r_[corners, points[kept]], axis=0)


def _ground(heights: Floats, cell: float) -> tuple[Floats, Ints]:
    """A closed mesh: the map, with sides and a base."""
    numbers = np.arange(heights.size).reshape(heights.shape)
    plan = (np.argwhere(numbers >= 0) - (np.array(heights.shape) - 1) / 2) * cell
    a, b, c, d = (part.ravel() for part in (numbers[:-1, :-1], numbers[1:, :-1], numbers[1:, 1:], numbers[:-1, 1:]))
    rim = np.r_[numbers[:-1, 0], numbers[-1, :-1], numbers[:0:-1, -1], numbers[0, :0:-1]]
    hem = heights.size + np.arange(len(rim))
    base = heights.min() - _GROUND_THICKNESS
    vertices = np.r_[np.c_[plan, heights.ravel()], np.insert(np.r_[plan[rim], [(0, 0)]], 2, base, axis=1)]
    rim_on = np.roll(rim, -1)
    hem_on = np.roll(hem, -1)
    middle = np.full_like(rim, len(vertices) - 1)
    triangles = (a, b, c), (a, c, d), (rim_on, rim, hem), (rim_on, hem, hem_on), (hem_on, hem, middle)
    return vertices, np.concatenate([np.column_stack(corners) for corners in triangles])
