"""A clip's MJCF files, matched to the scenarios of its plan. Only names are read from `simulations`."""

from dataclasses import dataclass

from ..base.codec import Whole, decode
from ..base.errors import FieldError
from ..base.files import blaming
from ..kimodo.names import PRIMITIVE_FILE
from ..plan.plan import Plan
from ..simulation.expectation import BodyNames, Expectation
from ..simulation.scenarios import scenarios_of
from .clip import ClipFolder


@dataclass(frozen=True)
class _ObjectBodies:
    object: str | None = None
    bodies: tuple[str, ...] = ()


@dataclass(frozen=True)
class _PropBody:
    object: str
    body: str


@dataclass(frozen=True)
class _StoredSimulation:
    file: str
    frame: Whole
    contacts: tuple[_ObjectBodies, ...] = ()
    props: tuple[_PropBody, ...] = ()
    joints: tuple[_PropBody, ...] = ()
    nearby: tuple[str, ...] = ()

    @property
    def names(self) -> BodyNames:
        return BodyNames(
            touched={one.object: one.bodies for one in self.contacts if one.object},
            props={one.object: one.body for one in self.props},
            nearby=self.nearby,
            jointed={one.object: one.body for one in self.joints},
        )


def expectations_in(clip: ClipFolder, plan: Plan) -> tuple[Expectation, ...]:
    scenarios = scenarios_of(plan)
    with blaming(clip.path / PRIMITIVE_FILE):
        if not clip.document.get("simulations"):
            raise FieldError("simulations", "is missing")
        stored = decode(list[_StoredSimulation], clip.document["simulations"], "simulations")
        if clip.document["key_frame"] not in [one.frame for one in stored]:
            raise FieldError("key_frame", "is the frame of none of the simulations")
        if len(stored) != len(scenarios):
            raise FieldError(
                "simulations", f"has {len(stored)} entries, but the clip has {len(scenarios)} poses to hold"
            )
        expectations = tuple(
            Expectation(scenario=scenario, skeleton=clip.skeleton, file=one.file, names=one.names)
            for scenario, one in zip(scenarios, stored, strict=True)
        )
        for number, expectation in enumerate(expectations):
            for prop in expectation.props:
                if prop.name not in expectation.names.props:
                    raise FieldError(f"simulations[{number}].props", f"names no body for {prop.name!r}")
    return expectations
