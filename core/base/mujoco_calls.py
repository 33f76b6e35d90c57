"""Handing a user's file to MuJoCo, which is loaded only when it is called."""

from collections.abc import Iterator
from contextlib import contextmanager
from warnings import catch_warnings


def refusals_of_mujoco() -> tuple[type[Exception], ...]:
    import mujoco

    return ValueError, RuntimeError, MemoryError, mujoco.FatalError, mujoco.UnexpectedError


@contextmanager
def without_log() -> Iterator[None]:
    """MuJoCo would write its warnings, which are about simulating, to a file in the user's folder."""
    import mujoco

    before = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(lambda message: None)
    try:
        with catch_warnings(action="ignore"):
            yield
    finally:
        mujoco.set_mju_user_warning(before)
