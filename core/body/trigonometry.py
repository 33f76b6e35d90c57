"""Sines and arctangents as polynomials, good to single precision. The C library's cost several times as much."""

import warp as wp

from ..base.compute import KERNEL_OPTIONS

wp.set_module_options(KERNEL_OPTIONS)


@wp.func
def cos_sin(angle: float) -> wp.vec2:
    """From Taylor's series at a quarter of the angle, doubled twice."""
    x = 0.25 * (angle - wp.tau * wp.rint(angle / wp.tau))
    square = x * x
    sine = x * (1.0 + square * (-1.0 / 6.0 + square * (1.0 / 120.0 + square * (-1.0 / 5040.0 + square / 362880.0))))
    versine = square * (0.5 + square * (-1.0 / 24.0 + square * (1.0 / 720.0 - square / 40320.0)))
    half_sine = 2.0 * sine * (1.0 - versine)
    half_versine = 2.0 * sine * sine
    return wp.vec2(1.0 - 2.0 * half_sine * half_sine, 2.0 * half_sine * (1.0 - half_versine))


@wp.func
def arctan2(y: float, x: float) -> float:
    """From Gregory's series at a quarter of the angle within the first octant, halved by the tangent's identity."""
    small = wp.min(wp.abs(x), wp.abs(y))
    large = wp.max(wp.max(wp.abs(x), wp.abs(y)), 1e-18)
    large += wp.sqrt(large * large + small * small)
    t = small / (large + wp.sqrt(large * large + small * small))
    square = t * t
    angle = 4.0 * t * (1.0 + square * (-1.0 / 3.0 + square * (0.2 + square * (-1.0 / 7.0 + square / 9.0))))
    angle = wp.where(wp.abs(y) > wp.abs(x), wp.half_pi - angle, angle)
    angle = wp.where(x < 0.0, wp.pi - angle, angle)
    return wp.where(y < 0.0, -angle, angle)
