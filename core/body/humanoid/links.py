"""A model's bodies as the bones of an armature. Hinges that meet in a point make one joint, however they are nested."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ..character.armature import Armature, Skin
from .geoms import Solids
from .model import HINGE
from .rest_pose import turning_joints

_HINGES_A_JOINT = 3
_MEET_WITHIN = 0.025  # of the model's span
_PULL_OF_THE_ANCHORS = 1e-3
_LEAST_CROSSING = np.radians(30)
_BARE_RADIUS = 0.02  # of the model's span
_CORNERS = np.r_[np.eye(3), -np.eye(3)]
_FACES = np.array([(x, y, z) for x in (0, 3) for y in (1, 4) for z in (2, 5)])


@dataclass(frozen=True, eq=False)
class Link:
    """Bodies that move as one. A stand-in for a bone that the model lacks has none."""

    name: str
    parent: str
    """Empty for the root."""
    bodies: tuple[int, ...]
    turning: tuple[int, ...]
    """The file's hinges and ball joints between it and its parent, from the parent on."""
    mount: int
    """The body that it is fixed to."""
    head_mount: Floats
    is_reversed: bool = False
    """In the file, its parent hangs from it."""

    def head(self, data: Any) -> Floats:
        return np.asarray(data.xpos[self.mount] + data.xmat[self.mount].reshape(3, 3) @ self.head_mount)

    def with_head(self, data: Any, head_world: Floats) -> "Link":
        return replace(self, head_mount=(head_world - data.xpos[self.mount]) @ data.xmat[self.mount].reshape(3, 3))

    def stand_in(self, data: Any, role: str, head_world: Floats) -> "Link":
        """A bone that is fixed to this one."""
        child = replace(self, name=f"{self.name} ({role})", parent=self.name, bodies=(), turning=(), is_reversed=False)
        return child.with_head(data, head_world)


def links_of(model: Any, data: Any, solids: Solids) -> dict[str, Link]:
    """By name, with parents first. A fixed body is a bone only at the end of a chain, as a hand or a head may be."""
    bodies = range(1, model.nbody)
    turning = {body: turning_joints(model, body) if body > 1 else [] for body in bodies}
    bears_hinges = _with_ancestors(model, [body for body in bodies if turning[body]])
    bears_flesh = _with_ancestors(model, solids.bodies.tolist())
    tolerance = _MEET_WITHIN * _span(data)
    links: dict[str, Link] = {}
    owners = {0: ""}
    for body in bodies:
        parent = links.get(owners[model.body_parentid[body]])
        name = model.body(body).name or f"body {body}"
        link = Link(
            name=name,
            parent=parent.name if parent else "",
            bodies=(body,),
            turning=tuple(turning[body]),
            mount=body,
            head_mount=np.zeros(3),
        )
        if parent and not turning[body]:
            is_an_end = body in bears_flesh - bears_hinges and (parent.turning or not parent.parent)
            link = _in_its_flesh(link, data, solids) if is_an_end else replace(parent, bodies=(*parent.bodies, body))
        elif parent and parent.turning:
            forks = [one for one in bears_hinges if model.body_parentid[one] in parent.bodies]
            run = (*parent.turning, *turning[body])
            if set(forks) - set(parent.bodies) == {body} and _is_one_joint(model, data, run, tolerance):
                link = replace(parent, bodies=(*parent.bodies, body), turning=run, mount=body)
        links[link.name] = link.with_head(data, _meeting_point(model, data, link.turning)) if link.turning else link
        owners[body] = link.name
    return links


def rooted_at(links: dict[str, Link], root: str, data: Any) -> dict[str, Link]:
    """The same joints, as seen from another link. Many models have their root in the chest."""
    turned = {root: replace(links[root], parent="", turning=())}
    below = links[root]
    while below.parent:
        above = replace(links[below.parent], parent=below.name, turning=below.turning[::-1], is_reversed=True)
        turned[above.name] = above.with_head(data, below.head(data))
        below = links[below.parent]
    return turned | {name: link for name, link in links.items() if name not in turned}


def armature_of(links: dict[str, Link], data: Any, solids: Solids, world_to_drawn: Floats) -> Armature:
    """Its skin is only a sketch, which tells where feet point and how far hands and heads reach."""
    names = tuple(links)
    pieces = []
    for bone, link in enumerate(links.values()):
        rows = outline_of(link if link.bodies else links[link.parent], data, solids)
        if not link.bodies:
            rows = np.array([[*link.head(data), rows[:, 3].min()]])
        points = (rows[:, None, :3] + rows[:, None, 3:] * _CORNERS).reshape(-1, 3) @ world_to_drawn.T
        faces = (_FACES + len(_CORNERS) * np.arange(len(rows))[:, None, None]).reshape(-1, 3)
        pieces.append(Skin.of(points, faces, np.full((len(points), 1), bone), np.ones((len(points), 1))))
    return Armature(
        names=names,
        parents=tuple(names.index(link.parent) if link.parent else -1 for link in links.values()),
        heads=np.array([link.head(data) for link in links.values()]) @ world_to_drawn.T,
        skin=Skin.joined(pieces),
    )


def outline_of(link: Link, data: Any, solids: Solids) -> Floats:
    """Spheres (S, 4) in the world. A link with no geom is taken to reach twice as far as its centre of mass."""
    rows = solids.in_world(data)[np.isin(solids.bodies, link.bodies)]
    if len(rows):
        return rows
    head = link.head(data)
    bodies = list(link.bodies)
    middle = np.average(data.xipos[bodies], axis=0, weights=data.model.body_mass[bodies])
    return np.c_[[head, 2 * middle - head], np.full(2, _BARE_RADIUS * _span(data))]


def _in_its_flesh(link: Link, data: Any, solids: Solids) -> Link:
    """A fixed body's origin means nothing, and may even lie under the floor."""
    rows = outline_of(link, data, solids)
    gaps = np.linalg.norm(rows[:, :3] - link.head(data), axis=1) - rows[:, 3]
    return link if gaps.min() <= 0 else link.with_head(data, rows[gaps.argmin(), :3])


def _span(data: Any) -> float:
    return float(2 * np.linalg.norm(data.xpos[1:] - data.xpos[1:].mean(axis=0), axis=1).max())


def _with_ancestors(model: Any, bodies: list[int]) -> set[int]:
    members = set(bodies)
    for body in reversed(range(1, model.nbody)):
        if body in members:
            members.add(int(model.body_parentid[body]))
    return members


def _is_one_joint(model: Any, data: Any, run: tuple[int, ...], tolerance: float) -> bool:
    own = list(run)
    if len(own) > _HINGES_A_JOINT or (model.jnt_type[own] != HINGE).any():
        return False
    axes = data.xaxis[own]
    if (np.abs((axes[1:] * axes[:-1]).sum(axis=1)) > np.cos(_LEAST_CROSSING)).any():
        return False
    misses = np.cross(data.xanchor[own] - _meeting_point(model, data, run), axes)
    return bool(np.linalg.norm(misses, axis=1).max() < tolerance)


def _meeting_point(model: Any, data: Any, run: tuple[int, ...]) -> Floats:
    """Nearest to all of the hinges' lines. A twist's anchor may lie anywhere along its bone."""
    own = list(run)
    axes = data.xaxis[own] * (model.jnt_type[own] == HINGE)[:, None]
    pulls = (1 + _PULL_OF_THE_ANCHORS) * np.eye(3) - axes[:, :, None] * axes[:, None]
    return np.linalg.solve(pulls.sum(axis=0), np.einsum("hab,hb->a", pulls, data.xanchor[own]))
