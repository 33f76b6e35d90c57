"""An interaction from a seated pose. It is found, fitted and entered as any other way to sit is."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...base.arrays import Floats, unit, vec3
from ...base.compute import CPU
from ...base.coordinates import Frame, inverted, stance_to_world
from ...base.errors import SmartSocketsError
from ...base.rotations import yaw_pitch_roll
from ...body.pose import Pose
from ...body.rig import rig_of
from ...interactions.catalogue import sitting_interaction
from ...interactions.contact import Contact, On
from ...interactions.interaction import Interaction
from ...interactions.phase import Need, Phase, Style
from ...interactions.reference import LimbReference
from ...plan.track import FEET
from ...schemas import ObjectSocket
from ..fitting.borne import leg_axes
from ..fitting.references import free_limbs, reference_from
from .sensing import Finding, Sensed

_FROM_THE_EDGE_AT_A_TABLE = 0.2
_SINKS_UNDER_CROSSED_THIGHS = 0.008


def seated_interaction(
    sensed: Sensed, findings: Sequence[Finding], common: Interaction, phase: Phase, style_name: str
) -> tuple[Interaction, ObjectSocket]:
    """A limb on a table or on the other leg goes there once the person has sat down in the usual way."""
    assert sensed.seat_height is not None
    found = [one.contact for one in findings if one.contact is not None]
    if not any(contact.is_seat for contact in found):
        raise SmartSocketsError("a seated pose needs the contact of its pelvis; tick it")
    sitting = sitting_interaction()
    usual = sitting.key_phase.styles[0]
    pose = sensed.pose
    pose_stance = pose.transformed(inverted(stance_to_world((*pose.root_position[:2], sensed.floor), pose.front)))
    rig = rig_of(pose.skeleton, CPU)
    reference = reference_from(rig, pose_stance, sensed.seat_height)
    free = free_limbs(rig, pose_stance)
    crossing = [contact for contact in found if contact.on is On.BODY]
    on_the_table = [str(one.part) for one in found if one.part.endswith("hand") and not one.is_optional]
    limbs = {str(one.limb): _on_the_other_leg(pose_stance, one, free[str(one.limb)]) for one in crossing}
    if (table := sensed.table) is not None:
        edge = np.array([0.0, table.height, table.edge]) / pose.skeleton.size
        for hand in on_the_table:
            limbs[hand] = replace(free[hand], on="table", position=vec3(free[hand].position - edge))
    roll = float(np.degrees(yaw_pitch_roll(pose_stance.global_rotations[0])[2]))
    reference = replace(reference, roll=roll, **limbs)  # type: ignore[arg-type]

    # Feet are listed even if they hung here, since on a lower seat they reach the floor.
    crossed = {contact.limb for contact in crossing}
    feet = [replace(one, region=None) for one in usual.contacts if one.is_foot and one.part not in crossed]
    seat = next(contact for contact in usual.contacts if contact.is_seat)
    others = [contact for contact in found if not (contact.is_seat or contact.part in FEET)]
    style = Style(style_name, (reference,), (seat, *feet, *others), heights=usual.heights)
    phase = replace(phase, seconds=sitting.key_phase.seconds, way=sitting.key_phase.way, styles=(style,))
    if limbs:
        style = replace(
            style,
            after=usual.name,
            prompt=phase.prompt,
            needs=(Need.TABLE,) * bool(on_the_table) + (Need.FLOOR,) * bool(crossing),
            from_edge=_FROM_THE_EDGE_AT_A_TABLE if on_the_table else None,
            sinks=_SINKS_UNDER_CROSSED_THIGHS * any(contact.part.endswith("thigh") for contact in crossing),
        )
        phase = replace(phase, prompt=sitting.key_phase.prompt, styles=(style, replace(usual, is_usual=False)))
    interaction = replace(
        common,
        phases=(phase,),
        anchor=sitting.anchor,
        regions=sitting.regions,
        finder=sitting.finder,
        looks_for=sitting.looks_for,
        nouns=sitting.nouns,
        plain_noun=sitting.plain_noun,
        backed_noun=sitting.backed_noun,
        leaving_prompt=sitting.leaving_prompt,
    )
    position = (*pose.root_position[:2], sensed.floor + sensed.seat_height)
    return interaction, ObjectSocket(vec3(position), vec3(pose.front), frame=Frame.WORLD)


def _on_the_other_leg(pose_stance: Pose, contact: Contact, free: LimbReference) -> LimbReference:
    skeleton = pose_stance.skeleton
    side, _, bone = str(contact.against).partition("_")
    origins, axes = leg_axes(skeleton, pose_stance.positions[None], side, bone)
    leg = skeleton.limbs[str(contact.limb)]

    def on_it(joint: int) -> Floats:
        return np.asarray((pose_stance.positions[joint] - origins[0]) @ axes[0] / skeleton.size)

    return LimbReference(
        on=contact.against,  # type: ignore[arg-type]
        position=vec3(on_it(leg.end)),
        middle=vec3(on_it(leg.lower)) if contact.part.endswith("thigh") else None,
        pole=vec3(unit(free.pole @ axes[0])),
        angles=(0.0, float(np.degrees(pose_stance.hinge_angles(leg.end)[0])), 0.0),
        is_limp=True,
    )
