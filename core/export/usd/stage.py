"""A compiled model as a stage with UsdPhysics and MuJoCo's `mjc:` attributes.

A joint's two frames meet in the written pose, and UsdPhysics counts limits from there. A reader that knows `mjc:ref`
takes them as absolute and subtracts it. One number cannot serve both, so each has a variant, with its own actuators.
"""

from typing import Any

import mujoco
import numpy as np
from pxr import Gf, Usd, UsdGeom, UsdPhysics

from ...base.arrays import Floats
from ...base.errors import SmartSocketsError
from ...base.rotations import quaternions_of
from ...base.version import FORMAT
from ..compiled import CompiledClip, rigid, word_for
from .prims import add_prim, place, quaternion, set_mjc, vector
from .shapes import add_geom, add_site

_GROUPS = ("Materials", "Furniture", "Humanoid", "Props", "Sites", "Grips", "Actuators")
_OPTIONS = ("timestep", "impratio", "iterations", "noslip_iterations")
_OF_A_FREEDOM = ("armature", "damping", "frictionloss")


def stage_of(source: CompiledClip) -> Any:
    model = source.model
    stage = Usd.Stage.CreateInMemory()
    UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.z)
    UsdGeom.SetStageMetersPerUnit(stage, 1.0)
    UsdPhysics.SetStageKilogramsPerUnit(stage, 1.0)
    stage.GetRootLayer().customLayerData = {"generator": "smart-sockets", "format": FORMAT}
    root = stage.DefinePrim("/Scene", "Xform")
    stage.SetDefaultPrim(root)
    _add_physics(root, model)
    groups = {name: add_prim(root, "Scope", name) for name in _GROUPS}
    bodies = [root, *(_add_body(groups, source, body) for body in range(1, model.nbody))]
    filtered = _filtered_pairs(source)
    if any(0 in pair for pair in filtered):
        bodies[0] = add_prim(root, "Xform", "Ground")
    for body in sorted({body for pair in filtered for body in pair if not model.body_weldid[body]}):
        _hold_still(bodies[body])
    for geom, body in enumerate(model.geom_bodyid):
        add_geom(bodies[body], source, geom, groups["Materials"])
    for site, body in enumerate(model.site_bodyid):
        add_site(bodies[body] if body else groups["Sites"], model, site)
    hinges = {}
    for body in np.flatnonzero(model.body_weldid):
        if not _is_free(model, body):
            hinges[model.body_jntadr[body]] = _add_joint(bodies, model, body)
    for first, second in filtered:
        UsdPhysics.FilteredPairsAPI.Apply(bodies[first]).CreateFilteredPairsRel().AddTarget(bodies[second].GetPath())
    for equality in range(model.neq):
        _add_grip(groups["Grips"], bodies, model, equality)
    hinges.pop(-1, None)  # a fixed joint
    _add_variants(root, groups["Actuators"], source, hinges)
    return stage


def _add_physics(root: Any, model: Any) -> None:
    prim = add_prim(root, "PhysicsScene", "Physics")
    gravity = float(np.linalg.norm(model.opt.gravity))
    UsdPhysics.Scene(prim).CreateGravityMagnitudeAttr(gravity)
    UsdPhysics.Scene(prim).CreateGravityDirectionAttr(vector(model.opt.gravity / (gravity or 1.0)))
    options = {name: getattr(model.opt, name) for name in _OPTIONS}
    options["integrator"] = word_for(mujoco.mjtIntegrator, model.opt.integrator)
    options["cone"] = word_for(mujoco.mjtCone, model.opt.cone)
    set_mjc(prim, "MjcSceneAPI", {"compiler:angle": "radian"} | {f"option:{key}": options[key] for key in options})


def _add_body(groups: dict[str, Any], source: CompiledClip, body: int) -> Any:
    """Each stands in the world's frame, since not every engine takes one rigid body inside another."""
    model = source.model
    name = source.object_name(body)
    is_person = source.object_name(model.body_rootid[body]) is None and model.body_weldid[body]
    group = "Humanoid" if is_person else "Props" if _is_free(model, body) else "Furniture"
    prim = add_prim(groups[group], "Xform", name or model.body(body).name)
    place(prim, source.data.xpos[body], source.data.xquat[body])
    if not model.body_weldid[body]:
        return prim
    UsdPhysics.RigidBodyAPI.Apply(prim)
    mass = UsdPhysics.MassAPI.Apply(prim)
    mass.CreateMassAttr(float(model.body_mass[body]))
    mass.CreateCenterOfMassAttr(vector(model.body_ipos[body]))
    mass.CreateDiagonalInertiaAttr(vector(model.body_inertia[body]))
    mass.CreatePrincipalAxesAttr(quaternion(model.body_iquat[body]))
    if model.body_gravcomp[body]:
        set_mjc(prim, None, {"gravcomp": model.body_gravcomp[body]})
    if _is_free(model, body) and body in model.body_parentid:
        UsdPhysics.ArticulationRootAPI.Apply(prim)
    return prim


def _joint_kinds(model: Any, body: int) -> list[str]:
    return [word_for(mujoco.mjtJoint, kind) for kind in model.jnt_type[model.jnt_bodyid == body]]


def _is_free(model: Any, body: int) -> bool:
    return _joint_kinds(model, body) == ["free"]


def _is_slide(model: Any, joint: int) -> bool:
    return bool(model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_SLIDE)


def _filtered_pairs(source: CompiledClip) -> list[tuple[int, int]]:
    """The bodies that never meet: by an exclusion or, for a door and the floor, by their contact bits."""
    model = source.model
    pairs = [(both >> 16, both & 0xFFFF) for both in model.exclude_signature.tolist()]
    own_bits = [
        [np.bitwise_or.reduce(bits[source.geoms_of(body)]) for bits in (model.geom_contype, model.geom_conaffinity)]
        for body in range(model.nbody)
    ]
    floor_type, floor_affinity = own_bits[0]
    for body, (kind, affinity) in enumerate(own_bits):
        if model.body_weldid[body] and kind | affinity and not (kind & floor_affinity or affinity & floor_type):
            pairs.append((0, body))
    return pairs


def _hold_still(prim: Any) -> None:
    """Newton's MuJoCo solver keeps a filter only between two bodies, so a door's frame is a body that nothing moves."""
    UsdPhysics.RigidBodyAPI.Apply(prim).CreateKinematicEnabledAttr(True)
    UsdPhysics.MassAPI.Apply(prim).CreateMassAttr(1.0)


def _add_joint(bodies: list[Any], model: Any, body: int) -> Any:
    if _joint_kinds(model, body) not in ([], ["hinge"], ["slide"]):
        raise SmartSocketsError(
            f"the body {model.body(body).name!r} cannot be written as USD: it may be free, or have one hinge or slide"
        )
    hinge = model.body_jntadr[body]
    joint_to_body = np.eye(4)
    if hinge < 0:
        prim = add_prim(bodies[body], "PhysicsFixedJoint", "weld")
    else:
        kind = "PhysicsPrismaticJoint" if _is_slide(model, hinge) else "PhysicsRevoluteJoint"
        prim = add_prim(bodies[body], kind, model.joint(hinge).name)
        axis = model.jnt_axis[hinge]
        nearest = int(np.abs(axis).argmax())
        turn = Gf.Rotation(Gf.Vec3d.Axis(nearest), Gf.Vec3d(*axis.tolist())).GetQuat()
        joint_to_body = rigid(model.jnt_pos[hinge], np.array([turn.GetReal(), *turn.GetImaginary()]))
        prim.GetAttribute("physics:axis").Set("XYZ"[nearest])
        _set_hinge(prim, model, hinge)
    body_to_parent = rigid(model.body_pos[body], model.body_quat[body])
    if model.body_parentid[body]:
        parent = bodies[model.body_parentid[body]], body_to_parent @ joint_to_body
    else:
        parent = _add_mount(bodies[body], body_to_parent), joint_to_body
    _join(prim, parent, (bodies[body], joint_to_body))
    return prim


def _add_mount(part: Any, part_to_world: Floats) -> Any:
    """A link that is fixed to the world, for a door to hang on: one link alone makes no articulation."""
    mount = add_prim(part.GetParent(), "Xform", f"{part.GetName()}_mount")
    turn = quaternions_of(part_to_world[:3, :3])
    place(mount, part_to_world[:3, 3], turn)
    UsdPhysics.RigidBodyAPI.Apply(mount)
    UsdPhysics.MassAPI.Apply(mount).CreateMassAttr(1.0)
    UsdPhysics.MassAPI(mount).CreateDiagonalInertiaAttr(vector(np.ones(3)))
    weld = UsdPhysics.Joint(add_prim(mount, "PhysicsFixedJoint", "weld"))
    weld.CreateBody1Rel().SetTargets([mount.GetPath()])
    weld.CreateLocalPos0Attr(vector(part_to_world[:3, 3]))
    weld.CreateLocalRot0Attr(quaternion(turn))
    UsdPhysics.ArticulationRootAPI.Apply(weld.GetPrim())
    return mount


def _join(joint: Any, *ends: tuple[Any, Floats]) -> None:
    """Each end is a body, and the joint's frame in it."""
    for end, (body, joint_to_body) in enumerate(ends):
        joint.GetRelationship(f"physics:body{end}").SetTargets([body.GetPath()])
        joint.GetAttribute(f"physics:localPos{end}").Set(vector(joint_to_body[:3, 3]))
        joint.GetAttribute(f"physics:localRot{end}").Set(quaternion(quaternions_of(joint_to_body[:3, :3])))


def _set_hinge(prim: Any, model: Any, hinge: int) -> None:
    values = {name: getattr(model, f"dof_{name}")[model.jnt_dofadr[hinge]] for name in _OF_A_FREEDOM}
    values |= {"stiffness": model.jnt_stiffness[hinge]}
    values |= {"solreflimit": model.jnt_solref[hinge], "solimplimit": model.jnt_solimp[hinge]}
    if model.jnt_actfrclimited[hinge]:
        values |= _range("actuatorfrcrange", model.jnt_actfrcrange[hinge])
    set_mjc(prim, "MjcJointAPI", values)


def _range(name: str, ends: Floats) -> dict[str, float]:
    return {f"{name}:min": ends[0], f"{name}:max": ends[1]}


def _add_grip(group: Any, bodies: list[Any], model: Any, equality: int) -> None:
    name = model.equality(equality).name
    kind = word_for(mujoco.mjtEq, model.eq_type[equality])
    if kind != "connect" or model.eq_objtype[equality] != mujoco.mjtObj.mjOBJ_BODY:
        raise SmartSocketsError(f"the equality {name!r} cannot be written as USD: it must connect two bodies")
    prim = add_prim(group, "PhysicsSphericalJoint", name)
    ends = (model.eq_obj1id[equality], model.eq_obj2id[equality])
    anchors = (rigid(anchor, np.eye(4)[0]) for anchor in model.eq_data[equality, :6].reshape(2, 3))
    _join(prim, *zip((bodies[end] for end in ends), anchors, strict=True))
    joint = UsdPhysics.Joint(prim)
    joint.CreateExcludeFromArticulationAttr(True)
    # USD's parser follows an enabled joint from one articulation into another, and Newton then reads bodies twice.
    is_on_a_door = not all(_is_free(model, model.body_rootid[end]) or not model.body_weldid[end] for end in ends)
    joint.CreateJointEnabledAttr(bool(model.eq_active0[equality]) and not is_on_a_door)
    set_mjc(prim, "MjcEqualityConnectAPI", {"solref": model.eq_solref[equality], "solimp": model.eq_solimp[equality]})


def _add_variants(root: Any, actuators: Any, source: CompiledClip, hinges: dict[int, Any]) -> None:
    model = source.model
    variants = root.GetVariantSets().AddVariantSet("engine")
    turning = {hinge for hinge in hinges if not _is_slide(model, hinge)}
    if (model.actuator_trntype != int(mujoco.mjtTrn.mjTRN_JOINT)).any() or {*model.actuator_trnid[:, 0]} - turning:
        raise SmartSocketsError("an actuator cannot be written as USD: each must drive a hinge")
    variants.AddVariant("usdphysics")
    variants.SetVariantSelection("usdphysics")
    with variants.GetVariantEditContext():
        for hinge, prim in hinges.items():
            _set_limits(prim, model, hinge, model.qpos0[model.jnt_qposadr[hinge]])
        for hinge, bias in zip(model.actuator_trnid[:, 0], model.actuator_biasprm, strict=True):
            drive = UsdPhysics.DriveAPI.Apply(hinges[hinge], "angular")
            drive.CreateStiffnessAttr(float(np.radians(-bias[1])))  # a drive's gains are per degree
            drive.CreateDampingAttr(float(np.radians(-bias[2])))
            drive.CreateTargetPositionAttr(0.0)
    variants.AddVariant("mujoco")
    variants.SetVariantSelection("mujoco")
    with variants.GetVariantEditContext():
        for hinge, prim in hinges.items():
            _set_limits(prim, model, hinge, 0.0)
            at = model.jnt_qposadr[hinge]
            set_mjc(prim, None, {"ref": model.qpos0[at], "springref": model.qpos_spring[at]})
        for actuator, hinge in enumerate(model.actuator_trnid[:, 0]):
            prim = add_prim(actuators, "MjcActuator", model.actuator(actuator).name)
            prim.CreateRelationship("mjc:target", False).SetTargets([hinges[hinge].GetPath()])
            set_mjc(prim, None, _actuator_values(source, actuator))
        for key in range(model.nkey):
            prim = add_prim(root, "MjcKeyframe", model.key(key).name)
            set_mjc(prim, None, {"qpos": model.key_qpos[key], "ctrl": model.key_ctrl[key]})
    variants.SetVariantSelection("usdphysics")  # Isaac Sim knows no other


def _set_limits(prim: Any, model: Any, hinge: int, counted_from: float) -> None:
    """A hinge's are always in degrees."""
    if model.jnt_limited[hinge]:
        ends = model.jnt_range[hinge] - counted_from
        lower, upper = (ends if _is_slide(model, hinge) else np.degrees(ends)).tolist()
        prim.GetAttribute("physics:lowerLimit").Set(lower)
        prim.GetAttribute("physics:upperLimit").Set(upper)


def _actuator_values(source: CompiledClip, actuator: int) -> dict[str, Any]:
    model = source.model
    values = {
        "gainPrm": model.actuator_gainprm[actuator],
        "biasPrm": model.actuator_biasprm[actuator],
        "biasType": word_for(mujoco.mjtBias, model.actuator_biastype[actuator]),
        "gear": model.actuator_gear[actuator],
    }
    if source.inherited_ranges[actuator]:
        values["inheritRange"] = source.inherited_ranges[actuator]
    elif model.actuator_ctrllimited[actuator]:
        values |= _range("ctrlRange", model.actuator_ctrlrange[actuator])
    if model.actuator_forcelimited[actuator]:
        values |= _range("forceRange", model.actuator_forcerange[actuator])
    return values
