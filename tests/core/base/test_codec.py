"""The codec: what it takes, and how it names what it refuses."""

import pickle
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Any, Literal

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smart_sockets.core.base.codec import Identifier, Matrix, Whole, decode, require_format, within
from smart_sockets.core.base.errors import FieldError


class Wood(StrEnum):
    OAK = "oak"
    PINE = "pine"


@dataclass(frozen=True)
class Leg:
    length: float
    foot: tuple[float, float, float] = (0.0, 0.0, 0.0)

    def __post_init__(self):
        if self.length < 0:
            raise FieldError("length", "must be above zero")


class Maker(msgspec.Struct, frozen=True, rename="camel"):
    full_name: str


@dataclass(frozen=True)
class Table:
    id: Identifier = ""
    seats: Whole = 2
    wood: Wood = Wood.OAK
    top: Literal["round", "square"] = "round"
    legs: Annotated[tuple[Leg, ...], msgspec.Meta(max_length=4)] = ()
    spares: dict[str, Leg] = field(default_factory=dict)
    price: float | str | None = 1.0
    place: Matrix | None = None
    maker: Maker | None = None
    notes: Any = None


def test_records_are_built_from_what_writers_write():
    document = {
        "id": "a\ud800",
        "seats": 4.0,
        "wood": "pine",
        "top": None,
        "legs": [{"length": 1, "foot": []}],
        "price": None,
        "maker": {"fullName": "Ann"},
        "notes": {"kept": None},
        "\ud800 unknown": float("nan"),
    }
    table = decode(Table, document)
    assert table == Table("a?", 4, Wood.PINE, legs=(Leg(1.0),), price=None, maker=Maker("Ann"), notes={"kept": None})
    assert type(table.seats) is int and type(table.legs[0].length) is float


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([], "is not a JSON object"),
        ({"seats": -1}, "seats is not a whole number from zero up"),
        ({"seats": True}, "seats is not a whole number from zero up"),
        ({"id": []}, "id is not text"),
        ({"wood": "pin"}, "wood is 'pin' (choose from: pine, oak)"),
        ({"top": "squar"}, "top is 'squar' (choose from: square, round)"),
        ({"legs": [{"length": 1}, {"length": None}]}, "legs[1].length is missing"),
        ({"legs": [{"length": float("inf")}]}, "legs[0].length is not a finite number"),
        ({"legs": [{"length": 1, "foot": [0, float("nan"), 0]}]}, "legs[0].foot is NaN or infinite"),
        ({"legs": [{"length": 1, "foot": [0, "0", 0]}]}, "legs[0].foot is not a list of 3 numbers"),
        ({"legs": [{}] * 5}, "legs holds more than the limit of 4"),
        ({"spares": {"good": {"length": 1}, "bad": {"length": -1}}}, "spares.bad.length must be above zero"),
        ({"price": []}, "price is neither a number nor text"),
        ({"place": [[0, 0, 0, float("nan")]] * 4}, "place is not a 4 x 4 matrix"),
        ({"maker": {}}, "maker.fullName is missing"),
        ({"maker": 1}, "maker is not an object"),
        ({"legs": [{"lenght": 1}]}, "no key of legs[0] is named 'lenght' (choose from: length, foot)"),
    ],
)
def test_a_fault_is_named_with_its_place(document, message):
    with pytest.raises(FieldError) as caught:
        decode(Table, document, refuse_unknown=True)
    assert str(caught.value) == message == str(pickle.loads(pickle.dumps(caught.value)))


def test_places_add_up():
    with pytest.raises(FieldError, match=r"^shop\[2\]\.table\.seats is not"), within("shop"), within(2):
        decode(Table, {"seats": None}, "table", refuse_null=True)


def test_a_later_format_is_refused():
    require_format({"format": 1}, 1)
    with pytest.raises(FieldError, match="format is 2, but this release reads up to 1"):
        require_format({"format": 2}, 1)


KEYS = st.sampled_from([*Table.__dataclass_fields__, "length", "foot", "fullName", "\ud800"])
VALUES = st.recursive(
    st.sampled_from([None, True, -1, 10**400, "", "\ud800", "oak"]) | st.floats(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(KEYS, VALUES, max_size=2), st.booleans())
def test_any_document_gives_a_record_or_a_printable_error(document, refuse_unknown):
    try:
        assert isinstance(decode(Table, document, refuse_unknown=refuse_unknown), Table)
    except FieldError as error:
        assert 0 < len(str(error).encode()) < 300
