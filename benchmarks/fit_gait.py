"""Fit the curves of walking, stepping aside and sitting down to captures, and print the figures.

    python benchmarks/fit_gait.py DATA_FOLDER [--write]

The folder has `mocap/` and `motions/`. The clips that `strides.py` holds out are never read here.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import strides
from scipy.spatial.transform import Rotation
from strides import FITTED_SIDE_STEP, FITTED_WALKS, LEG, SOMA, Stride, Walk, read_capture, sampled, yaws_of

from smart_sockets.core.actions.standing import standing_goals
from smart_sockets.core.base.arrays import Floats
from smart_sockets.core.base.compute import CPU, start_quietly
from smart_sockets.core.base.curves import runs, smooth_step, smoothed
from smart_sockets.core.base.files import write_json
from smart_sockets.core.base.frame_rate import FPS
from smart_sockets.core.body.hands import HANDS
from smart_sockets.core.body.ik import solve
from smart_sockets.core.body.rig import rig_of
from smart_sockets.core.motion.files import read_motion
from smart_sockets.core.plan import fitted
from smart_sockets.core.plan.ground import A_STRIDE
from smart_sockets.core.plan.soles import rolled_ankles
from smart_sockets.core.plan.stepping import on_the_ball
from smart_sockets.core.plan.track import FEET, about_up, shorter_way

CREDIT = (
    "Fitted to captures of the Open Motion Project by ACCAD/The Ohio State University, under CC BY 3.0: "
    "https://accad.osu.edu/research/motion-lab/mocap-system-and-data and https://creativecommons.org/licenses/by/3.0/",
    "Also fitted to data from mocap.cs.cmu.edu, a database that was created with funding from NSF EIA-0196217.",
)
SITS = ("cmu_14_30_soma77.npz", "cmu_14_31_soma77.npz", "cmu_14_32_soma77.npz")

_CYCLE = np.arange(24) / 24
_ONCE = np.linspace(0, 1, 13)
_HARMONICS = 4
_DECIMALS = 4
_AS_GOOD_AS_FLAT = np.radians(1.5)  # a sole's flesh gives this much, and ours is rigid
_MAKES_UP_IN = 0.2  # of a swing
_OWN_PITCH_FROM = 0.35
_RISE_BY_PLACE = 0.4  # with more, the ankle's curve strays furthest from the fitted captures', and with less the hip's
_PITCHES = np.radians(np.arange(0, 75, 0.1))
_HEEL_STOPS_IN = 0.02  # of a step; with this, our own strikes are measured where the fitted captures have theirs
_TOES_START_IN = 0.03  # of a step, before they are fast enough to count as lifted
_SLOW = 0.7  # metres a second
_AT_REST = 0.1  # metres a second
_UPRIGHT_HIPS = 0.87
_SEATED_HIPS = 0.6
_BOWS_BEFORE = 1.4  # seconds before the seat has the hips
_SETTLES_FOR = 1.4
_BORNE_WITHIN = 0.05  # of the hips' way down

Strides = Sequence[tuple[Walk, Stride]]


def fit(data: Path) -> fitted.GaitCurves:
    walks = [read_capture(data / "mocap", name) for name in FITTED_WALKS]
    aside = read_capture(data / "mocap", FITTED_SIDE_STEP)
    steady = [(walk, stride) for walk in walks for stride in walk.steady_strides]
    return fitted.GaitCurves(
        credit=CREDIT,
        leg=LEG,
        pace=_pace(steady),
        swing=_mean_swing([_swing(walk, stride.own) for walk, stride in steady]),
        roll=_roll(walks, steady),
        cycle=_cycle(steady),
        balance=_balance([*walks, aside]),
        changes=_changes(walks),
        side_step=_side_step(aside),
        sit=_sit([Walk(read_motion(data / "motions" / name).poses) for name in SITS]),
    )


def _flat_ankle(walk: Walk, stride: Stride) -> Floats:
    """Where the stride's own ankle is (3,) while the other foot swings past it."""
    return sampled(walk.joint(FEET[stride.own.side], "end"), (2 * stride.other.lifts + stride.other.lands) / 3)


def _pace(steady: Strides) -> fitted.Pace:
    rows = []
    for walk, stride in steady:
        axes = walk.axes(stride)
        figures = walk.figures(stride)
        ankle = _flat_ankle(walk, stride)
        middle = sampled(walk.hips, stride.at(_CYCLE)).mean(axis=0)
        hip = walk.poses.skeleton.offsets[SOMA.limbs[FEET[0]].upper, 0]
        passes = 2 * (((_landing(walk, stride) - middle) @ axes)[2] / figures["stride (m)"] + _CYCLE.mean())
        rows.append(
            {
                "speed": figures["speed (m/s)"],
                "step_seconds": stride.frames / FPS / 2,
                "both_down": figures["double support (%)"] / 100,
                "passes_over": passes,
                "width": ((ankle - middle) @ axes)[0] / hip,
            }
        )
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    return fitted.Pace(
        **{name: float(values.mean()) for name, values in columns.items()},
        step_seconds_power=_power(columns["speed"], columns["step_seconds"]),
        both_down_power=_power(columns["speed"], columns["both_down"]),
    )


def _power(causes: Floats, effects: Floats) -> float:
    return float(np.polyfit(np.log(causes), np.log(effects), 1)[0])


def _prints(walk: Walk, side: int, frames: Floats, pitch: Floats, on_the_ball: Floats) -> Floats:
    """Where (N, 3) SOMA's rolling foot must have its print, to put its ankle where the capture has it."""
    turns = about_up(sampled(yaws_of(walk.foot_turns(side)), frames))
    rolled = rolled_ankles(SOMA, FEET[side], pitch, on_the_ball)
    return np.asarray(sampled(walk.joint(FEET[side], "end"), frames) - np.einsum("tab,tb->ta", turns, rolled))


def _at_rest(stride: Stride) -> float:
    """The frame on which the heel that began the stride has stopped."""
    return stride.strikes + _HEEL_STOPS_IN * stride.frames / 2


def _sets_off(stride: Stride) -> float:
    """The frame on which the stride's own toes begin to move."""
    return stride.own.lifts - _TOES_START_IN * stride.frames / 2


def _landing(walk: Walk, stride: Stride) -> Floats:
    """The print (3,) that the stride begins on. A real heel rolls on a little as the foot flattens; this is midway."""
    strikes = np.array([_at_rest(stride)])
    pitch = sampled(walk.foot_pitch(stride.own.side), strikes)
    (heel_down,) = _prints(walk, stride.own.side, strikes, pitch, on_the_ball=np.zeros(1))
    flat = _flat_ankle(walk, stride)
    return np.asarray(flat + (heel_down - flat) * (0.5, 0.0, 0.5))


def _heel_rise(walk: Walk, stride: Stride, frames: Floats) -> Floats:
    """The pitch (N,) about SOMA's ball. A real foot rolls on over its toes, so no pitch gives both the capture's ankle
    angle and its ankle's place, on which the knee and the hip depend. This lies between the two."""
    wanted = (sampled(walk.joint(FEET[stride.own.side], "end"), frames) - _flat_ankle(walk, stride)) @ walk.axes(stride)
    reached = rolled_ankles(SOMA, FEET[0], _PITCHES, on_the_ball=np.ones(len(_PITCHES)))
    by_place = _PITCHES[np.linalg.norm(wanted[:, None, 1:] - reached[:, 1:], axis=2).argmin(axis=1)]
    by_angle = sampled(walk.foot_pitch(stride.own.side), frames)
    return np.asarray(by_angle + _RISE_BY_PLACE * (by_place - by_angle))


def _swing(walk: Walk, swing: strides.Swing) -> Floats:
    """Length, travel, lift and pitch (4, N).

    A real foot has crept a little by the time that it counts as lifted. Ours makes that up early in the swing.
    """
    following = next((stride for stride in walk.strides if stride.strikes == swing.lands), None)
    stride = next((stride for stride in walk.strides if stride.own == swing), None)
    ends = (_sets_off(stride) if stride else swing.lifts, _at_rest(following) if following else swing.lands)
    frames = np.interp(_ONCE, (0, 1), ends)
    pitch = sampled(walk.foot_pitch(swing.side), frames)
    if stride:
        pitch += (_heel_rise(walk, stride, frames[:1]) - pitch[0]) * (1 - smooth_step(_ONCE / _OWN_PITCH_FROM))
    prints = _prints(walk, swing.side, frames, pitch, on_the_ball(_ONCE, pitch[-1] < 0))
    first = _landing(walk, stride) if stride else prints[0].copy()
    prints -= np.outer(1 - smooth_step(_ONCE / _MAKES_UP_IN), prints[0] - first)
    way = (prints[-1] - first) * (1, 0, 1)
    # The ankle still sinks after a heel strike. A step that no stride follows is taken to land at its final height.
    last = _flat_ankle(walk, following) if following else prints[-1]
    lift = prints[:, 1] - np.interp(_ONCE, (0, 1), (first[1], last[1]))
    return np.array([np.full(len(_ONCE), np.linalg.norm(way)), (prints - first) @ way / (way @ way), lift, pitch])


def _mean_swing(swings: Sequence[Floats]) -> fitted.Swing:
    lengths, travel, lift, pitch = np.mean(swings, axis=0)
    return fitted.Swing(length=lengths[0], travel=tuple(travel), lift=tuple(lift), pitch=tuple(pitch))


def _roll(walks: Sequence[Walk], steady: Strides) -> fitted.Roll:
    shares = np.linspace(0, 1, 101)
    stances = [(walk, one, np.interp(shares, (0, 1), (_at_rest(one), _sets_off(one)))) for walk, one in steady]
    pitch = np.mean([sampled(walk.foot_pitch(one.own.side), frames) for walk, one, frames in stances], axis=0)
    steps = np.mean([2 * (_sets_off(one) - _at_rest(one)) / one.frames for _, one in steady])
    rise = np.mean([_heel_rise(walk, one, frames) for walk, one, frames in stances], axis=0)
    flat = shares[pitch > -_AS_GOOD_AS_FLAT][0]
    rises = shares[rise < _AS_GOOD_AS_FLAT][-1]
    strike = np.interp(_ONCE * flat, shares, pitch)
    off = np.interp(rises + _ONCE * (1 - rises), shares, rise)
    swings = np.array([_swing(walk, swing) for walk in walks for swing in walk.swings])
    lengths = swings[:, 0, 0]
    peaks = swings[:, 3].max(axis=1)
    is_ahead = peaks > _AS_GOOD_AS_FLAT
    return fitted.Roll(
        power=_power(lengths[is_ahead], peaks[is_ahead]),
        heel_stops_in=_HEEL_STOPS_IN,
        toes_start_in=_TOES_START_IN,
        flattens_in=flat * steps,
        heel_strike=tuple((strike - strike[-1] * _ONCE**3) / strike[0]),
        rises_for=(1 - rises) * steps,
        heel_off=tuple((off - off[0] * (1 - _ONCE) ** 3) / off[-1]),
    )


def _harmonics(curves: Sequence[Floats], kept: Sequence[int]) -> fitted.Samples:
    """The mean of some strides' curves, with only some of its Fourier terms."""
    terms = np.fft.rfft(np.mean(curves, axis=0))
    return tuple(np.fft.irfft(np.where(np.isin(np.arange(len(terms)), kept), terms, 0), len(_CYCLE)))


def _turning(steady: Strides, joint: int) -> fitted.Turning:
    """Without its mean, which tells more of the markers than of the walk. The two steps of a stride are made alike."""
    curves = []
    for walk, stride in steady:
        mirror = 1 - 2 * stride.own.side
        heading = walk.axes(stride) * (mirror, 1, 1)
        turns = Rotation.from_matrix(heading.T @ walk.poses.global_rotations[:, joint])
        curves.append(sampled(turns.as_euler("YXZ"), stride.at(_CYCLE)) * (mirror, 1, mirror))
    yaw, pitch, roll = np.moveaxis(np.array(curves), -1, 0)
    return fitted.Turning(yaw=_harmonics(yaw, (1, 3)), pitch=_harmonics(pitch, (2, 4)), roll=_harmonics(roll, (1, 3)))


def _cycle(steady: Strides) -> fitted.Cycle:
    at_ease = Walk(solve(rig_of(SOMA, CPU), standing_goals(SOMA, np.zeros((1, 3)))).poses())
    hanging = np.array(at_ease.forward_angles(HANDS[0], np.eye(3)))
    lefts = []
    ups = []
    aheads = []
    arms = []
    sizes: dict[tuple[Walk, int], list[float]] = {}
    for walk, stride in steady:
        axes = walk.axes(stride)
        frames = stride.at(_CYCLE)
        hips = (sampled(walk.hips, frames) - _flat_ankle(walk, stride)) @ axes
        lefts.append(hips[:, 0])
        ups.append(hips[:, 1] + SOMA.ankle_height - at_ease.hips[0, 1])
        aheads.append(hips[:, 2] - _CYCLE * np.linalg.norm(walk.travel(stride)))
        arms.append([sampled(bone, frames) for bone in walk.forward_angles(HANDS[stride.own.side], axes)] - hanging)
        sizes.setdefault((walk, stride.own.side), []).append(np.ptp(arms[-1][0]))
    # Strides peak at different moments, so their mean is flatter than any of them.
    bob = np.array(_harmonics(ups, (2, 4)))
    bob *= np.mean([walk.figures(stride)["pelvis bob (cm)"] for walk, stride in steady]) / 100 / np.ptp(bob)
    spreads = [np.std(own, ddof=1) / np.mean(own) for own in sizes.values() if len(own) > 1]
    return fitted.Cycle(
        hips_left=_harmonics(lefts, (1, 3)),
        hips_up=tuple(np.mean(ups) + bob),
        hips_ahead=_harmonics(aheads, (2, 4)),
        pelvis=_turning(steady, 0),
        chest=_turning(steady, max(SOMA.spine)),
        head=_turning(steady, max(SOMA.neck)),
        upper_arm=_harmonics([arm[0] for arm in arms], range(_HARMONICS)),
        forearm=_harmonics([arm[1] for arm in arms], range(_HARMONICS)),
        arm_spread=float(np.mean(spreads)),
    )


def _lefts(walk: Walk) -> Floats:
    return about_up(smoothed(walk.yaws, A_STRIDE))[:, :, 0]


def _balance(walks: Sequence[Walk]) -> fitted.Sway:
    """By least squares on how far the hips are to the side of the feet's middle in slow steps."""
    tries = []
    for seconds in np.arange(0.1, 0.4, 0.01):
        shifts = []
        found = []
        for walk in walks:
            frames = np.arange(len(walk.hips))
            rows = (walk.swings[0].lifts - FPS / 2 < frames) & (frames < walk.swings[-1].lands + FPS / 2)
            rows &= (smoothed(walk.speeds, A_STRIDE) < _SLOW) & (walk.hips[:, 1] > _SEATED_HIPS)
            if not rows.any():
                continue
            is_aloft = np.zeros((len(frames), 2), bool)
            for swing in walk.swings:
                is_aloft[:, swing.side] |= (swing.lifts < frames) & (frames < swing.lands)
            left, right = (walk.joint(foot, "end") for foot in FEET)
            aside = ((walk.hips - smoothed((left + right) / 2, seconds * FPS)) * _lefts(walk)).sum(axis=1)[rows]
            apart = ((left - right) * _lefts(walk)).sum(axis=1)
            shifts.append(fitted.weight_shift(fitted.Sway(sway=1.0, seconds=seconds), apart, is_aloft)[rows])
            found.append(aside - aside.mean())
        (sway,), (miss,), *_ = np.linalg.lstsq(np.concatenate(shifts)[:, None], np.concatenate(found), rcond=None)
        tries.append((miss, sway, seconds))
    _, sway, seconds = min(tries)
    return fitted.Sway(sway=sway, seconds=seconds)


def _changes(walks: Sequence[Walk]) -> fitted.PaceChanges:
    starts = [walk for walk in walks if walk.speeds[0] < _AT_REST and walk.hips[0, 1] > _UPRIGHT_HIPS]
    stops = [walk for walk in walks if walk.speeds[-1] < _AT_REST]
    turns = [
        np.ptp(sampled(walk.yaws, np.array([one.lands, after.lands])))
        for walk in walks
        for one, after in pairwise(walk.swings)
        if one.side != after.side
    ]
    first_steps = [_first_step(walk) for walk in starts]
    setting_off, stopping, into_turn = _leans(walks)
    return fitted.PaceChanges(
        first_lift=float(np.mean([lifts / lands for lifts, lands in first_steps])),
        first_seconds=float(np.mean([lands for _, lands in first_steps])) / FPS,
        first_metres=float(np.mean([_gone(walk, walk.swings[0].lands) for walk in starts])),
        first_swing=_mean_swing([_swing(walk, walk.swings[0]) for walk in starts]),
        closing_seconds=float(np.mean([walk.swings[-1].lands - walk.swings[-2].lands for walk in stops])) / FPS,
        closing_swing=_mean_swing([_swing(walk, walk.swings[-1]) for walk in stops]),
        lean_setting_off=setting_off,
        lean_stopping=stopping,
        lean_into_turn=into_turn,
        feet_out_of_turn=_feet_out_of_turn(walks),
        head_leads=_lead(walks, max(SOMA.neck)),
        widest_turn=float(max(turns)),
    )


def _first_step(walk: Walk) -> tuple[float, float]:
    """The frames from setting off until the first foot lifts, and until it lands."""
    first = walk.swings[0]
    ahead = FPS * (np.gradient(smoothed(walk.hips, 2.0), axis=0) * about_up(walk.yaws)[:, :, 2]).sum(axis=1)
    sets_off = np.flatnonzero(ahead[: round(first.lands)] < _AT_REST)[-1]
    return first.lifts - sets_off, first.lands - sets_off


def _gone(walk: Walk, frame: float) -> float:
    return float(np.linalg.norm((sampled(walk.hips, frame) - walk.hips[0])[::2]))


def _accelerations(walk: Walk) -> Floats:
    """Of the hips (T, 3), to their left, up and ahead. A capture may begin and end in full stride."""
    world = FPS**2 * np.gradient(np.gradient(smoothed(walk.hips, A_STRIDE), axis=0), axis=0)
    return np.asarray(np.einsum("ta,tab->tb", world, about_up(smoothed(walk.yaws, A_STRIDE))))


def _trunk_angles(walk: Walk, yaws: Floats) -> tuple[Floats, Floats]:
    """The pitch and roll (T,) of the line from the hips to the shoulders."""
    left, up, ahead = np.einsum("ta,tab->bt", walk.shoulders - walk.hips, about_up(yaws))
    return np.arctan2(ahead, up), np.arctan2(-left, up)


def _leans(walks: Sequence[Walk]) -> tuple[float, float, float]:
    """Each clip's own means are taken off, so that only changes count."""
    rows = []
    for walk in (walk for walk in walks if walk.hips[:, 1].min() > _SEATED_HIPS):
        pitch, roll = (smoothed(one, A_STRIDE) for one in _trunk_angles(walk, smoothed(walk.yaws, A_STRIDE)))
        left, _, ahead = _accelerations(walk).T
        own = np.c_[np.maximum(ahead, 0), np.minimum(ahead, 0), left, pitch, roll]
        rows.append(own - own.mean(axis=0))
    faster, slower, left, pitch, roll = np.concatenate(rows).T
    setting_off, stopping = np.linalg.lstsq(np.c_[faster, slower], pitch, rcond=None)[0]
    return setting_off, stopping, -(left @ roll) / (left @ left)


def _feet_out_of_turn(walks: Sequence[Walk]) -> float:
    rows = []
    for walk in walks:
        path = smoothed(walk.hips, A_STRIDE)
        for stride in walk.strides:
            frame = (stride.other.lifts + stride.other.lands) / 2
            left = (_flat_ankle(walk, stride) - sampled(path, frame)) @ sampled(_lefts(walk), frame)
            rows.append((sampled(_accelerations(walk), frame)[0], 1 - 2 * stride.own.side, left))
    table = np.array(rows)
    return -float(np.linalg.lstsq(table[:, :2], table[:, 2], rcond=None)[0][0])


def _lead(walks: Sequence[Walk], joint: int) -> float:
    """The seconds ahead at which the pelvis's heading is most like a joint's own."""

    def miss(frames: float) -> float:
        total = 0.0
        for walk in walks:
            later = sampled(walk.yaws, np.arange(len(walk.yaws)) + frames)
            own = yaws_of(walk.poses.global_rotations[:, joint])
            total += len(own) * float(smoothed(shorter_way(own - later), A_STRIDE).var())
        return total

    return float(min(np.arange(-5, 20, 0.25), key=miss)) / FPS


def _side_step(walk: Walk) -> fitted.SideStep:
    opening, closing = walk.swings
    frames = np.arange(len(walk.hips))
    bearing = np.sum([(2 * one.side - 1.0) * ((one.lifts < frames) & (frames < one.lands)) for one in walk.swings], 0)
    levers = smoothed(bearing, 3.5) * np.linalg.norm(walk.joint(FEET[0], "end") - walk.joint(FEET[1], "end"), axis=1)
    pelvis = np.arcsin(walk.poses.global_rotations[:, 0, 1, 0])
    _, trunk = _trunk_angles(walk, walk.yaws)
    return fitted.SideStep(
        pelvis_roll=levers @ (pelvis - pelvis[0]) / (levers @ levers),
        trunk_roll=levers @ (trunk - trunk[0]) / (levers @ levers),
        opening=_mean_swing([_swing(walk, opening)]),
        closing=_mean_swing([_swing(walk, closing)]),
        both_down=(closing.lifts - opening.lands) / (closing.lands - opening.lands),
    )


def _sittings(walk: Walk) -> Iterator[Floats]:
    """For each time that someone sits down, the curves (4, N) of `Sit`. One that leans left is mirrored."""
    heights = walk.hips[:, 1]
    pitch, roll = _trunk_angles(walk, walk.yaws)
    pelvis_roll = np.arcsin(walk.poses.global_rotations[:, 0, 1, 0])
    for low, rises in runs(heights < _SEATED_HIPS):
        seated = heights[min(low + round(_SETTLES_FOR * FPS), rises)]
        borne = low + np.argmax(heights[low:] < seated + _BORNE_WITHIN * (heights[max(low - FPS, 0)] - seated))
        frames = borne + FPS * np.interp(np.linspace(0, 1, 25), (0, 0.5, 1), (-_BOWS_BEFORE, 0, _SETTLES_FOR))
        if frames[0] < 0 or frames[-1] > rises:
            continue
        down, bow, *rolls = (sampled(smoothed(one, 1.5), frames) for one in (heights, pitch, roll, pelvis_roll))
        rolls = [one - np.linspace(one[0], one[-1], len(one)) for one in rolls]
        side = np.sign(rolls[0][np.abs(rolls[0]).argmax()])
        bow -= bow[-1]
        yield np.array([(down - down[0]) / (down[-1] - down[0]), bow / bow.max(), side * rolls[0], side * rolls[1]])


def _sit(walks: Sequence[Walk]) -> fitted.Sit:
    down, bow, trunk_roll, pelvis_roll = np.mean([curves for walk in walks for curves in _sittings(walk)], axis=0)
    return fitted.Sit(
        down=tuple(np.clip(down, 0, 1)),
        bow=tuple(bow / bow.max()),
        trunk_roll=tuple(trunk_roll),
        pelvis_roll=tuple(pelvis_roll),
    )


def rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: rounded(inner) for name, inner in value.items()}
    if isinstance(value, tuple):
        return [rounded(inner) for inner in value]
    return value if isinstance(value, str) else round(float(value), _DECIMALS) + 0.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help=f"replace {fitted.FILE.name}")
    arguments = parser.parse_args()
    start_quietly()
    document = rounded(asdict(fit(arguments.data)))
    for group in ("pace", "balance", "changes"):
        print(group, document[group])
    if arguments.write:
        write_json(fitted.FILE, document)


if __name__ == "__main__":
    main()
