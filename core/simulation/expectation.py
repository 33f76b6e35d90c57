"""What should happen when an MJCF file is run. `primitive_constraints.json` lists these under `simulations`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..body.skeleton import Skeleton
from ..interactions.contact import Contact, On
from ..physics.furniture import Furniture
from ..physics.jointed import body_names_in, jointed_bodies
from ..physics.snapshot import GRAVITY, Prop, Snapshot
from ..plan.plan import Plan
from ..scene.pieces import piece_containing
from .scenarios import Scenario, nearby_objects


@dataclass(frozen=True)
class BodyNames:
    """What one MJCF file calls things, which a plan cannot know."""

    touched: Mapping[str, tuple[str, ...]]
    """The bodies of each object that a contact is on."""
    props: Mapping[str, str]
    """The free body of each prop."""
    nearby: tuple[str, ...]
    """The furniture's bodies that are worth compiling."""
    jointed: Mapping[str, str] = field(default_factory=dict)
    """The body of each door or drawer among those."""

    @classmethod
    def of(cls, plan: Plan, scenario: Scenario, snapshot: Snapshot, furniture: Furniture) -> "BodyNames":
        scene = snapshot.scene
        bodies_by_object = body_names_in(snapshot, furniture)
        jointed = {part.name: furniture.body_names[part.name] for part in jointed_bodies(snapshot, furniture)}
        props = {prop.name: bodies_by_object[prop.name] for prop in scenario.props}

        def bodies_of(names: list[str]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(bodies_by_object[name] for name in names if name in bodies_by_object))

        touched: dict[str, tuple[str, ...]] = {}
        for name in (contact.object for contact in scenario.phase.contacts if contact.object is not None):
            if name in props:
                touched[name] = (props[name],)
            elif bodies_by_object.get(name) in jointed.values():
                touched[name] = (bodies_by_object[name],)
            else:
                parts = [item.name for item in piece_containing(scene, name).members]
                touched[name] = bodies_of(parts + scene.family(name))
        nearby = bodies_of(nearby_objects(plan, scenario))
        jointed = {name: body for name, body in jointed.items() if body in nearby}
        return cls(touched=touched, props=props, nearby=nearby, jointed=jointed)


@dataclass(frozen=True, eq=False)
class Expectation:
    """A scenario of a plan, with the file that has it. Each contact should bear its share, and nothing should move."""

    scenario: Scenario
    skeleton: Skeleton
    file: str
    names: BodyNames

    @property
    def name(self) -> str:
        return self.scenario.name

    @property
    def frame(self) -> int:
        return self.scenario.frame

    @property
    def contacts(self) -> tuple[Contact, ...]:
        return self.scenario.phase.contacts

    @property
    def props(self) -> tuple[Prop, ...]:
        return self.scenario.props

    @property
    def limits(self) -> Mapping[str, float]:
        """The slot's own, which win over those of the settings."""
        return self.scenario.task.own_limits

    def bodies_under(self, contact: Contact) -> tuple[str, ...]:
        """With none, anything that is fixed counts."""
        if contact.against is not None:
            return tuple(self._bodies_of(contact.against))
        return () if contact.object is None else self.names.touched.get(contact.object, ())

    def bodies_making(self, contact: Contact) -> list[str]:
        """The person's bodies whose forces count towards a contact."""
        return self._bodies_of(*contact.body_parts(among=self.contacts))

    def _bodies_of(self, *parts: str) -> list[str]:
        spheres = self.skeleton.spheres_of(*parts)
        return [self.skeleton.names[joint] for joint in sorted(set(self.skeleton.spheres.joints[spheres].tolist()))]

    def least_force(self, contact: Contact, prop_masses: Mapping[str, float]) -> float:
        """In newtons. The masses are handed in, since only the MJCF file has them in a clip of format 1."""
        mass = prop_masses.get(contact.object or "", 0.0) if contact.on is On.LOAD else self.skeleton.mass
        return round(contact.bears * mass * GRAVITY, 3)

    def document(self) -> dict[str, Any]:
        masses = {prop.name: prop.mass or 0.0 for prop in self.props}
        contacts = [
            {
                "part": contact.part,
                "object": contact.object,
                "bodies": self.bodies_under(contact),
                "least_force": self.least_force(contact, masses),
            }
            for contact in self.contacts
        ]
        props = [
            {
                "object": prop.name,
                "body": self.names.props[prop.name],
                "is_held": bool(prop.hands),
                "is_let_go": prop.is_let_go,
            }
            for prop in self.props
        ]
        return {
            "name": self.name,
            "file": self.file,
            "frame": self.frame,
            "contacts": contacts,
            "props": props,
            "joints": [{"object": name, "body": body} for name, body in self.names.jointed.items()],
            "nearby": self.names.nearby,
            "limits": dict(self.limits),
        }
