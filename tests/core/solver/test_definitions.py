"""The one table of checks, and the limits and reasons that follow from it."""

import re
from math import radians

import pytest

from smart_sockets import Reason, SmartSocketsError
from smart_sockets.core.motion.review import company
from smart_sockets.core.motion.review.measures import MEASURES
from smart_sockets.core.solver.definition import Cause, Subject
from smart_sockets.core.solver.definitions import MOTION_CHECKS, POSE_CHECKS
from smart_sockets.core.solver.limits import Limits, require_known_limits
from smart_sockets.core.solver.reasons import Fault


def fault(code, **fields):
    return Fault(code=code, cause=Cause.BAD_MOTION, frame=7, first_frame=5, last_frame=9, **fields)


def test_every_check_has_words_that_can_be_filled_in():
    figures = {"part": "left_foot", "obstacle": "Desk", "value": 0.05, "limit": 0.02}
    reasons = [Reason.of(code, **figures) for code in POSE_CHECKS] + [fault(code, **figures) for code in MOTION_CHECKS]
    for reason in reasons:
        assert reason.suggestion.endswith(".") and not reason.sentence.endswith("."), reason.code
        assert reason.definition.limit is None or reason.definition.meaning, reason.code


def test_every_check_of_motions_is_measured():
    assert {*MEASURES, company.CODE} == set(MOTION_CHECKS) - {
        "early_contact"
    }  # that one is a second limit of `contact`


@pytest.mark.parametrize(
    ("key", "subjects"),
    [
        ("penetration:left_shin", {Subject.POSE, Subject.MOTION}),
        ("heading", {Subject.POSE, Subject.MOTION}),
        ("drift", {Subject.POSE}),
        ("lean:forward", {Subject.POSE}),
        ("jump:pelvis", {Subject.MOTION}),
        ("early_contact", {Subject.MOTION}),
        ("no_route", set()),
        ("penetration:tail", set()),
    ],
)
def test_a_limit_is_accepted_only_for_what_it_judges(key, subjects):
    for subject in subjects:
        require_known_limits({key: 0.1}, subject)
        with pytest.raises(SmartSocketsError, match="zero or more"):
            require_known_limits({key: -0.1}, subject)
    for subject in set(Subject) - subjects:
        with pytest.raises(SmartSocketsError, match="choose from"):
            require_known_limits({key: 0.1}, subject)


def test_one_set_of_limits_serves_poses_and_motions():
    limits = Limits({"floor": 0.5, "penetration:shin": 0.1}, {"floor:left_foot": 0.2})
    assert [limits.of("floor", foot) for foot in ("left_foot", "right_foot")] == [0.2, 0.5]
    assert (limits.of("penetration", "left_shin"), Limits().of("floor", "left_foot")) == (0.1, 0.03)


def test_a_fault_is_a_reason_with_frames():
    figures = {"part": "pelvis", "value": radians(30), "limit": radians(20)}
    of_pose = Reason.of("heading", **figures)
    of_motion = fault("heading", **figures)
    assert of_pose.sentence == "Pelvis is turned 30° from the socket's front (limit 20°)"
    assert of_motion.sentence == "The hips are turned 30° from their key at frame 7 (limit 20°)"
    assert of_motion.document().keys() - of_pose.document().keys() == {"other", "frame", "first_frame", "last_frame"}


@pytest.mark.parametrize("limit", [0.0, 0.2, 0.35, 1.0, 25.0, 1200.0])
@pytest.mark.parametrize("miss", [4e-4, -4e-4, 3e-6, 1e-11, -1e-11])
def test_a_value_never_reads_as_its_limit_and_no_change_is_nothing(limit, miss):
    figures = {"part": "left_foot", "obstacle": "Desk", "value": abs(limit + miss), "limit": limit}
    reasons = [Reason.of(code, **figures) for code in POSE_CHECKS] + [fault(code, **figures) for code in MOTION_CHECKS]
    for reason in reasons:
        value, shown_limit = reason.figures
        assert value.startswith("just ") or amount_in(value) != pytest.approx(amount_in(shown_limit), 1e-12), value
        if "{value}" in reason.definition.sentence:
            assert value in reason.sentence and shown_limit in reason.sentence, reason.code
        assert not re.search(r" 0(\.0+)?( cm|°)", reason.suggestion), reason.suggestion


def amount_in(text):
    return float(re.match(r"[-+\d.,e]+", text)[0].replace(",", "")) / (100 if " cm" in text else 1)


def test_a_near_miss_shows_more_digits_and_its_remedy_is_rounded_up():
    reason = Reason.of("narrow_gap", obstacle="Desk", value=0.1998, limit=0.2)
    assert reason.sentence == "The widest way in is 19.98 cm wide, beside Desk (at least 20.00 cm)"
    assert reason.suggestion.startswith("Widen the gap by 0.1 cm")
    assert Reason.of("narrow_gap", value=0.1876, limit=0.2).suggestion.startswith("Widen the gap by 1.3 cm")
    assert Reason.of("spacing", value=0.45 - 1e-8, limit=0.45).figures == ("just under 45.0 cm", "45.0 cm")
