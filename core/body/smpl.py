"""SMPL's and SMPL-X's joints, laid into the SOMA body. Their licence forbids shipping their own rest positions."""

from dataclasses import replace

import numpy as np

from ..base.arrays import Floats, vec3
from .skeleton import Hinge, Joint, Skeleton, Spheres

KIMODO_JOINTS = 22
_NAMES = (
    "pelvis", "left_hip", "right_hip", "spine1", "left_knee", "right_knee", "spine2", "left_ankle", "right_ankle",
    "spine3", "left_foot", "right_foot", "neck", "left_collar", "right_collar", "head", "left_shoulder",
    "right_shoulder", "left_elbow", "right_elbow", "left_wrist", "right_wrist", "left_hand", "right_hand",
)  # fmt: skip
_PARENTS = (-1, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9, 12, 13, 14, 16, 17, 18, 19, 20, 21)
_PAIRED = {
    "hip": "Leg", "knee": "Shin", "ankle": "Foot", "foot": "ToeBase", "collar": "Shoulder", "shoulder": "Arm",
    "elbow": "ForeArm", "wrist": "Hand", "hand": "HandMiddleEnd",
}  # fmt: skip
_IN_SOMA = {
    "pelvis": "Hips", "spine1": "Spine1", "spine2": "Spine2", "spine3": "Chest", "neck": "Neck1", "head": "Head",
    **{f"{side.lower()}_{ours}": side + theirs for side in ("Left", "Right") for ours, theirs in _PAIRED.items()},
}  # fmt: skip
_UP_THE_BACK = {"spine1": 0.22, "spine2": 0.45, "spine3": 0.65}  # shares of the way from the pelvis to the neck
_ALONG_THE_HAND = 0.45
_APPROXIMATE = (
    "The proportions of {name} are approximate, so contacts may be centimetres off on the real model. "
    "For exact joints, give your model file or Kimodo install (--body-model)."
)


def smpl_from(soma: Skeleton, name: str) -> Skeleton:
    """`name` is `smpl`, which has a joint in each palm, or `smplx`."""
    names = _NAMES if name == "smpl" else _NAMES[:KIMODO_JOINTS]
    index = {soma.index(_IN_SOMA[joint]): number for number, joint in enumerate(names)}
    joints = [
        replace(soma.joints[source], name=joint, parent=parent, rest=vec3(_rest(soma, joint)))
        for source, joint, parent in zip(index, names, _PARENTS, strict=False)
    ]
    middle_of_neck = soma.index("Neck2")
    neck = names.index("neck")
    joints[neck] = _merged(joints[neck], soma.joints[middle_of_neck])
    carriers = np.array([index.get(joint, neck) for joint in soma.spheres.joints.tolist()])
    rest = np.array([joint.rest for joint in joints])
    centres = soma.rest_centres
    back = np.array([0, *map(names.index, _UP_THE_BACK)])
    on_back = np.isin(carriers, back[1:])
    carriers[on_back] = back[np.maximum(np.searchsorted(rest[back, 1], centres[on_back, 1]) - 1, 1)]
    limbs = {
        key: replace(
            limb, upper=index[limb.upper], lower=index[limb.lower], end=index[limb.end], toe=index.get(limb.toe or -1)
        )
        for key, limb in soma.limbs.items()
    }
    return replace(
        soma,
        name=name,
        joints=tuple(joints),
        limbs=limbs,
        spine={index[joint]: share for joint, share in soma.spine.items()},
        neck={neck: 0.6, names.index("head"): 0.4},
        spheres=Spheres.of(carriers, centres - rest[carriers], soma.spheres.radii, soma.spheres.parts),
        exported=KIMODO_JOINTS,
        warnings=(_APPROXIMATE.format(name=name),),
    )


def _rest(soma: Skeleton, joint: str) -> Floats:
    if joint in _UP_THE_BACK:
        return _UP_THE_BACK[joint] * soma.rest[soma.index("Neck1")]
    source = soma.index(_IN_SOMA[joint])
    return soma.rest[source] - (1 - _ALONG_THE_HAND if joint.endswith("hand") else 0) * soma.offsets[source]


def _merged(kept: Joint, dropped: Joint) -> Joint:
    """One joint that turns as far as two did."""
    pairs = zip(kept.hinges, dropped.hinges, strict=True)
    return replace(
        kept, hinges=tuple(Hinge(a.axis, a.low + b.low, a.high + b.high, a.relaxed + b.relaxed) for a, b in pairs)
    )
