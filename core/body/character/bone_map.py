"""Which bone plays which role, from the hierarchy and the rest pose. No axis, size or name is taken for granted."""

from collections.abc import Mapping
from itertools import permutations

import numpy as np

from ...base.arrays import TINY, Floats, Ints, unit
from ...base.errors import SmartSocketsError, UnknownNameError
from .armature import Armature
from .hints import named_roles
from .limbs import Branches, LimbPair, Usual
from .roles import ARM, LEG, OPTIONAL, ROLES, SIDES, BoneMap, NoHumanoidError

_LIMBS = [[f"{side}_{kind}" for kind in kinds] for side in SIDES for kinds in (ARM, LEG)]
_TRUNK_TO_LEG = Usual(0.62, 1.5)
_ARM_TO_LEG = Usual(0.68, 1.35)
_LEAST_DROP = 0.5  # of the legs' length, along the line of the trunk
_DROP_SPREAD = 0.25
_WORTH_OF_SIZE = 3.0
_WORST_READING = 30.0
# These are shares of the trunk's length.
_LEVEL_WITH_THE_SHOULDERS = 0.04
_HIPS_WITHIN = 0.6
_CENTRAL = 0.4
_SHARE_OF_THE_HEAD = 0.5
_CHIN_WITHIN = 0.15  # of the head's depth, from the face
_CLEAR_TOES = 0.02  # of a leg


def bone_map_of(armature: Armature, chosen: BoneMap | None = None) -> dict[str, str]:
    """`chosen` roles win over those that are found. What lacks a role that every humanoid has is refused."""
    chosen = chosen or {}
    for role, name in chosen.items():
        if role not in ROLES:
            raise UnknownNameError("role of a bone", role, ROLES)
        if name:
            armature.index(name)
    named = named_roles(armature)
    found = {role: armature.names[bone] for role, bone in _roles(Branches(armature, named)).items()}
    bones = {role: name for role in ROLES if (name := chosen.get(role, found.get(role, "")))}
    if missing := [role for role in ROLES if role not in bones and role not in OPTIONAL]:
        raise NoHumanoidError(missing, bones)
    for role, name in bones.items():
        if (first := next(other for other in bones if bones[other] == name)) != role:
            raise SmartSocketsError(f"its bone {name!r} is both the {first} and the {role}; give each its own")
    if chosen:
        _require_one_body(armature, bones)
    return bones


def _require_one_body(armature: Armature, bones: BoneMap) -> None:
    """Any other map would tear the mesh. A bone may hang from no limb at all, as an IK foot does."""
    bone_of = {role: armature.index(name) for role, name in bones.items()}
    for limb in _LIMBS:
        for place, upper in enumerate(limb):
            below = armature.family(bone_of[upper])[1:]
            may_hang = (*limb[place + 1 :], limb[-1].replace("foot", "toe"))
            if strays := [role for role in bones if bone_of[role] in below and role not in may_hang]:
                raise SmartSocketsError(
                    f"its bone {bones[strays[0]]!r} cannot be the {strays[0]}, "
                    f"since it hangs from the {upper}, {bones[upper]!r}"
                )
    by_arms, by_legs = (
        armature.heads[bone_of[f"left_{kind}"]] - armature.heads[bone_of[f"right_{kind}"]] for kind in (ARM[0], LEG[0])
    )
    if by_arms @ by_legs < 0:
        raise SmartSocketsError(
            "its left arm is on the side of its right leg; swap the arms or the legs in the bone map"
        )


def _roles(branches: Branches) -> dict[str, int]:
    armature = branches.armature
    twins = branches.twins()
    readings = [
        (_cost(armature, first.as_legs, second.as_arms, twins[0].as_legs.length), first.as_legs, second.as_arms)
        for first, second in permutations(twins, 2)
    ]
    cost, legs, arms = min(readings, key=lambda reading: reading[0], default=(np.inf, None, None))
    if legs is None or arms is None or cost > _WORST_READING:
        return _without_a_whole_body(branches, [pair.as_legs for pair in twins])
    return _Reading(branches, legs, arms).roles()


def _middles(armature: Armature, pair: LimbPair) -> Floats:
    """Of the two upper, lower and end joints (3, 3)."""
    return np.asarray(armature.heads[np.array(pair.bones)].mean(axis=0))


def _cost(armature: Armature, legs: LimbPair, arms: LimbPair, longest: float) -> float:
    if {bone for chain in legs.chains for bone in chain} & {bone for chain in arms.chains for bone in chain}:
        return np.inf
    hips, _, ankles = _middles(armature, legs)
    trunk = _middles(armature, arms)[0] - hips
    drop = float((hips - ankles) @ unit(trunk)) / max(legs.length, TINY)
    if drop < _LEAST_DROP:
        return np.inf
    cost = legs.cost + arms.cost + ((1 - drop) / _DROP_SPREAD) ** 2
    cost += _TRUNK_TO_LEG.surprise(float(np.linalg.norm(trunk)), legs.length)
    cost += _ARM_TO_LEG.surprise(arms.length, legs.length)
    return cost + _WORTH_OF_SIZE * max(float(np.log(longest / max(legs.length, TINY))), 0.0)


def _without_a_whole_body(branches: Branches, pairs: list[LimbPair]) -> dict[str, int]:
    """What names say, and any legs that go down. The roles that are left are those that the user is told of."""
    roles: dict[str, int] = {}
    heads = branches.armature.heads
    for legs in pairs[:1]:
        hips, _, ankles = _middles(branches.armature, legs)
        if hips[2] - ankles[2] > _LEAST_DROP * legs.length:
            from_the_left = sorted(legs.bones, key=lambda bones: -heads[bones[0], 0])
            roles = _limb_roles(from_the_left, LEG)
    roles |= branches.named
    if all(role in roles for role in ROLES if role not in OPTIONAL) and not branches.armature.declared:
        # Names alone make no humanoid, since a dog's bones may have them too.
        trunk = heads[roles["left_upper_arm"]] - heads[roles["left_thigh"]]
        if unit(heads[roles["left_thigh"]] - heads[roles["left_foot"]]) @ unit(trunk) < _LEAST_DROP:
            return {role: bone for role, bone in roles.items() if not role.endswith(ARM)}
    return roles


def _limb_roles(from_the_left: list[tuple[int, ...]], kinds: tuple[str, ...]) -> dict[str, int]:
    return {
        f"{side}_{kind}": bone
        for side, bones in zip(SIDES, from_the_left, strict=True)
        for kind, bone in zip(kinds, bones, strict=True)
    }


class _Reading:
    """The rest of the body, around one choice of legs and arms."""

    def __init__(self, branches: Branches, legs: LimbPair, arms: LimbPair) -> None:
        self._branches = branches
        self._armature = armature = branches.armature
        self._legs = legs
        self._arms = arms
        self._between_hips = _middles(armature, legs)[0]
        trunk = _middles(armature, arms)[0] - self._between_hips
        self._trunk_length = float(np.linalg.norm(trunk))
        self._up = unit(trunk)
        self._heights = self._height_of(armature.heads)
        self._in_limbs = {bone for chain in (*legs.chains, *arms.chains) for bone in armature.family(chain[0])}

    def roles(self) -> dict[str, int]:
        armature = self._armature
        left = self._left()
        roles: dict[str, int] = {}
        for pair, kinds in ((self._legs, LEG), (self._arms, ARM)):
            roles |= _limb_roles(sorted(pair.bones, key=lambda bones: -armature.heads[bones[0]] @ left), kinds)
        for side in SIDES:
            toes = self._branches.children[roles[f"{side}_foot"]]
            if len(toes) == 1 and armature.names[toes[0]]:
                roles[f"{side}_toe"] = toes[0]
        spine = self._spine()
        below_shoulders = [bone for bone in spine[1:] if self._heights[bone] < 1 + _LEVEL_WITH_THE_SHOULDERS]
        if spine:
            roles["hips"] = spine[0]
        if spine[1:]:
            roles["chest"] = below_shoulders[-1] if below_shoulders else spine[1]
            roles |= self._neck_and_head(roles["chest"], spine, np.cross(left, self._up))
            roles |= self._shoulders(roles, left)
        return roles

    def _height_of(self, points: Floats) -> Floats:
        """Zero at the hip joints, and one at the shoulders."""
        return np.asarray((points - self._between_hips) @ self._up / self._trunk_length)

    def _left(self) -> Floats:
        """By where the feet point. Failing that, names, knees and Blender's habit are asked in turn."""
        heads = self._armature.heads
        first, second = self._legs.bones
        across = unit(heads[first[0]] - heads[second[0]])
        ahead = np.cross(across, self._up)
        feet = sum(self._middle_of(self._armature.family(bones[2])) - heads[bones[2]] for bones in (first, second))
        toes = float(feet @ ahead) / 2 / self._legs.length
        named = self._branches.named
        by_name = (named.get("left_thigh") == first[0]) - (named.get("left_thigh") == second[0])
        hips, knees, ankles = _middles(self._armature, self._legs)
        by_knees = round(float((knees - (hips + ankles) / 2) @ ahead) / self._legs.length, 2)
        sign = toes * (abs(toes) > _CLEAR_TOES) or by_name or by_knees or across[0] or 1.0
        return np.asarray(np.sign(sign) * across)

    def _skin_of(self, bones: list[int]) -> Ints:
        skin = self._armature.skin
        return np.zeros(0, int) if skin is None else np.flatnonzero(np.isin(skin.bones[:, 0], bones))

    def _middle_of(self, bones: list[int]) -> Floats:
        """Of their skin, or else of their joints."""
        skin = self._armature.skin
        if skin is None or not skin.vertex_areas[own := self._skin_of(bones)].any():
            return np.asarray(self._armature.heads[bones].mean(axis=0))
        return np.asarray(np.average(skin.points[own], axis=0, weights=skin.vertex_areas[own]))

    def _spine(self) -> list[int]:
        """From the hips up to the bone that the arms hang from, or past it where they hang from none."""
        armature = self._armature
        hips, chest = (armature.parents[pair.chains[0][0]] for pair in (self._legs, self._arms))
        spine = armature.between(hips, chest) if min(hips, chest) >= 0 else []
        is_whole = any(self._heights[bone] > _CENTRAL for bone in spine)
        spine = spine if is_whole else self._loose_spine()
        # A root on the floor may bear the legs and the trunk alike.
        return [bone for bone in spine if self._heights[bone] > -_HIPS_WITHIN]

    def _loose_spine(self) -> list[int]:
        """The chain along the middle that rises furthest from the hips, as Rigify's deforming bones have it."""
        armature = self._armature
        from_axis = armature.heads - self._between_hips - self._trunk_length * np.outer(self._heights, self._up)
        is_central = np.linalg.norm(from_axis, axis=1) < _CENTRAL * self._trunk_length
        chains = [
            [one for one in reversed(armature.lineage(bone)) if self._heights[one] > -_HIPS_WITHIN]
            for bone in np.flatnonzero(is_central).tolist()
            if bone not in self._in_limbs
        ]
        from_the_hips = [chain for chain in chains if chain and self._heights[chain[0]] < _CENTRAL]
        return max(from_the_hips, key=lambda chain: self._heights[chain[-1]], default=[])

    def _neck_and_head(self, chest: int, spine: list[int], ahead: Floats) -> dict[str, int]:
        """Up from the chest, for as long as one bone bears most of what is above the shoulders, and lies under it."""
        armature = self._armature
        below = spine[: spine.index(chest)]
        chain = [chest]
        whole = self._bulk(chest, below)
        while options := [bone for bone in self._branches.children[chain[-1]] if armature.names[bone]]:
            bulk, bone = max((self._bulk(bone, below), bone) for bone in options)
            whole = whole if chain[1:] else bulk
            if not bulk or (chain[1:] and not self._goes_on_to(chain[-1], bone, bulk / whole)):
                break
            chain.append(bone)
        if len(chain) > 3 and self._is_end_of_the_head(chain[-1], ahead):
            chain.pop()
        if len(chain) == 1:
            return {}
        return {"head": chain[-1]} | ({"neck": chain[1]} if chain[2:] else {})

    def _goes_on_to(self, bone: int, child: int, share: float) -> bool:
        is_named = self._branches.named.get("head") == bone
        if self._armature.skin is None and (is_named or len(self._branches.children[bone]) > 1):
            return False
        middle = self._middle_of([one for one in self._armature.family(child) if one not in self._in_limbs])
        return bool(share > _SHARE_OF_THE_HEAD and self._height_of(middle) >= self._heights[child])

    def _is_end_of_the_head(self, bone: int, ahead: Floats) -> bool:
        """Automatic weights give the skull to a leaf bone inside it. The head is then the bone that has the chin."""
        parent = self._armature.parents[bone]
        if self._branches.children[bone] or self._branches.named.get("head") == bone:
            return False
        if (skin := self._armature.skin) is None or self._branches.named.get("head") == parent:
            return True
        own, below = (skin.points[self._skin_of([one])] @ ahead for one in (bone, parent))
        return bool(len(below) and below.max() > own.max() - _CHIN_WITHIN * np.ptp(own))

    def _bulk(self, bone: int, spine_below: list[int]) -> float:
        """The skin above the shoulders that goes with a bone. Without a skin, it is how high its bones reach."""
        if bone in self._in_limbs or bone in spine_below:
            return 0.0
        family = [one for one in self._armature.family(bone) if one not in self._in_limbs]
        if (skin := self._armature.skin) is None:
            return max(float(self._heights[family].max()) - 1, 0.0)
        own = self._skin_of(family)
        return float(skin.vertex_areas[own[self._height_of(skin.points[own]) > 1]].sum())

    def _shoulders(self, roles: Mapping[str, int], left: Floats) -> dict[str, int]:
        """The bone that an arm begins with. A loose arm takes the nearest loose bone between itself and the neck."""
        armature = self._armature
        shoulders = {}
        for side, sign in zip(SIDES, (1, -1), strict=True):
            arm = roles[f"{side}_upper_arm"]
            chain = next(chain for chain in self._arms.chains if arm in chain)
            inward = armature.heads - armature.heads[arm]
            half_width = sign * float((armature.heads[arm] - self._between_hips) @ left)
            shares = -sign * inward @ left / half_width
            loose = [
                bone
                for bone in self._branches.children[armature.parents[arm]]
                if bone not in self._in_limbs and armature.parents[arm] != roles["chest"]
                if 1 / 2 < shares[bone] < 1 - _LEVEL_WITH_THE_SHOULDERS
                and abs(inward[bone] @ self._up) < half_width / 3
            ]
            if chain[0] != arm:
                shoulders[f"{side}_shoulder"] = chain[0]
            elif loose:
                shoulders[f"{side}_shoulder"] = min(loose, key=lambda bone: float(np.linalg.norm(inward[bone])))
        return shoulders
