"""A clip's MJCF cut down to what a test needs, since every distance field in a room takes a while to compile."""

from collections.abc import Collection
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ..base.errors import FileError
from ..base.files import inside, read_bytes
from ..base.input_limits import MAX_JSON_BYTES
from ..physics.furniture import BODY_PREFIX, DRAWN

_HUMANOID_SECTIONS = ("actuator", "equality", "keyframe")


def trimmed_model(path: Path, nearby: Collection[str]) -> Element:
    """One tree with no includes and absolute paths. Bodies that a user added stay."""
    model = _parsed(path)
    for include in model.findall("include"):
        place = list(model).index(include)
        model[place : place + 1] = _parsed(_beside(path, include.get("file", "")))
    for world in model.findall("worldbody"):
        for body in world.findall("body"):
            if _is_object(body) and not any(inner.get("name") in nearby for inner in body.iter("body")):
                _leave_out(body, world)
    _drop_idle_exclusions(model)
    for body in model.iter("body"):
        for geom in [geom for geom in body.findall("geom") if geom.get("class") == DRAWN]:
            body.remove(geom)
    used = {geom.get("mesh") for geom in model.iter("geom")}
    for asset in model.findall("asset"):
        for mesh in asset.findall("mesh"):
            if mesh.get("name") not in used:
                asset.remove(mesh)
            elif (file := mesh.get("file")) is not None:
                mesh.set("file", str(_beside(path, file)))
    return model


def remove_person(model: Element) -> None:
    for section in [section for section in model if section.tag in _HUMANOID_SECTIONS]:
        model.remove(section)
    for world in model.findall("worldbody"):
        for body in [body for body in world.findall("body") if _is_free(body) and not _is_object(body)]:
            world.remove(body)
    for contact in model.findall("contact"):
        contact[:] = contact.findall("exclude")
    _drop_idle_exclusions(model)


def _leave_out(body: Element, world: Element) -> None:
    """A body that moves has its place in the keyframe, so it stays, afloat and out of reach."""
    if not _is_free(body) and body.find("joint") is None:
        world.remove(body)
        return
    for inner in body.iter("body"):
        inner.set("gravcomp", "1")
        for geom in inner.findall("geom"):
            inner.remove(geom)


def _drop_idle_exclusions(model: Element) -> None:
    """MuJoCo refuses one that names a body which has gone."""
    names = {"world", *(body.get("name") for body in model.iter("body"))}
    for contact in model.findall("contact"):
        for pair in contact.findall("exclude"):
            if not {pair.get("body1"), pair.get("body2")} <= names:
                contact.remove(pair)


def _parsed(path: Path) -> Element:
    try:
        return ElementTree.fromstring(read_bytes(path, MAX_JSON_BYTES))
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise FileError(path, f"invalid XML: {error}") from error


def _beside(path: Path, name: str) -> Path:
    return inside(path.resolve().parent.parent, path.resolve().parent / name, path)


def _is_object(body: Element) -> bool:
    return body.get("name", "").startswith(BODY_PREFIX)


def _is_free(body: Element) -> bool:
    return body.find("freejoint") is not None or any(joint.get("type") == "free" for joint in body.findall("joint"))
