"""Why something was rejected, as data and as a sentence."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from ..base.arrays import Vec3
from .definition import Cause as Cause
from .definition import Definition
from .definitions import MOTION_CHECKS, POSE_CHECKS


@dataclass(frozen=True)
class Reason:
    """A failed check. `value` and `limit` are in its unit. `obstacle` is a name, or None for the floor or nothing."""

    code: str
    cause: Cause
    part: str | None = None
    obstacle: str | None = None
    point_world: Vec3 | None = None
    value: float | None = None
    limit: float | None = None
    lead: str = field(default="", compare=False)
    """Goes before the sentence, to say whose step failed, and when."""
    advice: str = field(default="", compare=False)
    """In place of the code's suggestion, from whoever knows more about the cause."""

    @classmethod
    def of(
        cls,
        code: str,
        part: str | None = None,
        obstacle: str | None = None,
        point_world: Vec3 | None = None,
        value: float | None = None,
        limit: float | None = None,
    ) -> "Reason":
        """With the code's usual cause."""
        return cls(code, POSE_CHECKS[code].cause, part, obstacle, point_world, value, limit)

    @property
    def definition(self) -> Definition:
        return POSE_CHECKS[self.code]

    @property
    def body_part(self) -> str | None:
        """`part`, unless it stands for something else here, such as an object's name."""
        return self.part if self.definition.limit is not None and "{name}" not in self.definition.sentence else None

    @property
    def key(self) -> str:
        """What a user accepts when accepting this anyway. The depth and the body part may change."""
        return self.definition.key.format(code=self.code, obstacle=self.obstacle or "")

    def is_among(self, keys: Collection[str]) -> bool:
        return self.key in keys or "*" in keys

    @property
    def sentence(self) -> str:
        template = self.definition.sentence
        text = self._fill(template)
        return self.lead + (text[0].upper() + text[1:] if template.startswith("{part}") else text)

    @property
    def suggestion(self) -> str:
        if self.advice:
            return self.advice
        definition = self.definition
        if definition.socket_suggestion and self.cause is Cause.BAD_SOCKET:
            return self._fill(definition.socket_suggestion)
        return self._fill(definition.suggestion)

    @property
    def fields(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("lead", "advice")}

    def document(self) -> dict[str, Any]:
        return {**self.fields, "sentence": self.sentence, "suggestion": self.suggestion}

    @property
    def figures(self) -> tuple[str, str]:
        """The value and the limit as people read them. They read alike only if they are equal."""
        return self.definition.contrasted(self.value or 0.0, self.limit or 0.0)

    def _fill(self, template: str) -> str:
        value, limit = self.figures
        return template.format(
            part=(self.part or "").replace("_", " "),
            name=self.part,
            obstacle=self.obstacle or ("the floor's edge" if self.cause is Cause.UNREACHABLE else "the floor"),
            value=value,
            limit=limit,
            excess=self.definition.enough(abs((self.value or 0.0) - (self.limit or 0.0))),
        )

    def quantity(self, amount: float) -> str:
        return self.definition.quantity(amount)


@dataclass(frozen=True, kw_only=True)
class Fault(Reason):
    """A reason with frames: a run of them in which a motion is past a limit. `frame` is the worst."""

    part: str = ""
    value: float = 0.0
    limit: float = 0.0
    frame: int
    first_frame: int
    last_frame: int

    @property
    def definition(self) -> Definition:
        return MOTION_CHECKS[self.code]

    @property
    def other(self) -> str | None:
        """The obstacle or, for a check of joints, the worst joint."""
        return self.obstacle

    @property
    def sentence(self) -> str:
        return f"{super().sentence} at frame {self.frame} (limit {self.figures[1]})"

    def document(self) -> dict[str, Any]:
        return super().document() | {"other": self.other}
