"""Poses such as an artist might leave, each at a thing made of boxes whose near side is at y = 0."""

from make_interactions import Limb, Posed

from support import chair, table


def block(width, height, depth):
    return [((-width / 2, 0, 0), (width / 2, depth, height))]


def foot(left, ahead, pitch=0, up=0.075, pole=(0.1, 0.3, 1)):
    sign = 1 if left > 0 else -1
    return Limb((left, up, ahead), (8 * sign * (pitch < 50), pitch, 0), (sign * pole[0], *pole[1:]), -min(pitch, 60))


def posed(hips, pelvis=(0, 0, 0), spine=(0, 0, 0), neck=(0, 0, 0), **limbs):
    return Posed((0.0, 0.0), hips, pelvis, spine, neck, limbs)


def pair(position, angles, pole):
    (left, up, ahead), (yaw, pitch, roll) = position, angles
    right = Limb((-left, up, ahead), (-yaw, pitch, -roll), (-pole[0], *pole[1:]))
    return {"left_hand": Limb(position, angles, pole), "right_hand": right}


def moved(bounds, ahead):
    return [tuple((x, y + ahead, z) for x, y, z in box) for box in bounds]


def seat(height=0.45):
    """It faces +Y, as the poses do."""
    return [((x0, -y1, z0), (x1, -y0, z1)) for (x0, y0, z0), (x1, y1, z1) in chair(height=height)]


KNEE = (0.1, -0.5, 1)
# By name: the pose, the thing that it is made at, and another of its kind.
POSES = {
    "one_knee": (
        posed(
            (0, 0.56, -0.62),
            (0, 14, 0),
            (14, 0, 0),
            left_foot=foot(0.13, -0.3, pole=(0.1, 1, 1)),
            right_foot=foot(-0.1, -0.99, 76, 0.165, KNEE),
            right_hand=Limb((-0.15, 0.65, -0.04), (0, 0, 0), (-0.5, -0.7, -0.4)),
        ),
        block(0.8, 0.6, 0.45),
        block(1.1, 0.75, 0.6),
    ),
    "on_the_heels": (
        posed(
            (0, 0.42, -0.72),
            (0, 18, 0),
            (18, 0, 0),
            left_foot=Limb((0.1, 0.085, -0.84), (0, 138, 0), KNEE),
            right_foot=Limb((-0.1, 0.085, -0.84), (0, 138, 0), (-0.1, -0.5, 1)),
            **pair((0.17, 0.45, -0.1), (0, 0, 0), (0.5, -0.6, -0.5)),
        ),
        block(0.8, 0.4, 0.45),
        block(0.7, 0.5, 0.4),
    ),
    "on_the_toes": (
        posed(
            (0, 0.5, -0.62),
            (0, 22, 0),
            (20, 0, 0),
            (-10, 0, 0),
            left_foot=foot(0.16, -0.55, 32, 0.135, (0.35, 0.3, 1)),
            right_foot=foot(-0.16, -0.55, 32, 0.135, (0.35, 0.3, 1)),
            right_hand=Limb((-0.05, 0.55, -0.18), (0, 0, 30), (-0.6, -0.6, -0.4)),
            left_hand=Limb((0.3, 0.55, -0.25), (-20, 30, -60), (0.8, 0, -0.6)),
        ),
        block(0.6, 0.85, 0.6),
        block(0.9, 0.7, 0.5),
    ),
    "forearms": (
        posed(
            (0, 1.0, -0.36),
            (0, 30, 0),
            (20, 0, 0),
            (-30, 0, 0),
            left_foot=foot(0.12, -0.33),
            right_foot=foot(-0.12, -0.44),
            **pair((0.12, 1.04, 0.29), (-20, 0, -15), (0.35, -0.8, -0.5)),
        ),
        block(1.4, 1.0, 0.6),
        block(2.0, 1.1, 0.5),
    ),
    "back_to_a_wall": (
        posed(
            (0, 0.965, -0.21),
            (180, -14, 0),
            (6, 0, 0),
            (9, 10, 0),
            left_foot=Limb((-0.1, 0.075, -0.47), (190, 0, 0), (-0.2, 0.3, -1)),
            right_foot=Limb((0.12, 0.075, -0.5), (165, 0, 0), (0.2, 0.3, -1)),
            left_hand=Limb((-0.2, 1.0, -0.4), (140, 20, -70), (-1, -0.3, 0.3)),
            right_hand=Limb((0.2, 1.0, -0.4), (220, 20, 70), (1, -0.3, 0.3)),
        ),
        block(3.0, 2.5, 0.1),
        block(1.6, 2.2, 0.15),
    ),
    "sideways": (
        posed(
            (0, 1.0, -0.58),
            (-90, 0, -3),
            left_foot=Limb((0.0, 0.075, -0.55), (-82, 0, 0), (-1, 0.3, 0.1)),
            right_foot=Limb((0.0, 0.075, -0.78), (-100, 0, 0), (-1, 0.3, -0.1)),
            left_hand=Limb((-0.1, 1.35, -0.06), (0, -75, 0), (0.2, -1, 0)),
        ),
        block(3.0, 2.5, 0.1),
        block(1.6, 2.2, 0.15),
    ),
    "palms_on_a_wall": (
        posed(
            (0, 0.99, -0.6),
            (0, 10, 0),
            left_foot=foot(0.14, -0.62),
            right_foot=foot(-0.14, -0.75),
            **pair((0.25, 1.4, -0.06), (0, -78, 0), (0.5, -1, -0.2)),
        ),
        block(3.0, 2.5, 0.1),
        block(1.6, 2.2, 0.15),
    ),
    "foot_on_a_step": (
        posed(
            (0, 0.99, -0.33),
            (0, 8, 0),
            (10, 0, 0),
            left_foot=foot(0.12, 0.08, up=0.375, pole=(0.1, 1, 1)),
            right_foot=foot(-0.1, -0.36),
        ),
        block(0.8, 0.3, 0.4),
        block(0.6, 0.38, 0.35),
    ),
    "seated": (
        posed(
            (0, 0.62, 0.02),
            (0, 12, 0),
            (22, 0, 0),
            (-20, 20, 0),
            left_foot=foot(0.2, 0.45, pole=(0.3, 0.8, 1)),
            right_foot=foot(-0.15, 0.38, pole=(0.3, 0.8, 1)),
            left_hand=Limb((0.17, 0.65, 0.33), (0, 0, 0), (0.8, -0.2, -0.5)),
            right_hand=Limb((-0.2, 1.0, 0.45), (20, -40, 70), (-0.4, -1, 0)),
        ),
        seat(),
        seat(0.52),
    ),
    "legs_crossed": (
        posed(
            (0, 0.61, -0.02),
            (0, -18, 0),
            (12, 0, 0),
            left_foot=foot(0.01, 0.47, pole=(-0.1, 0.8, 1)),
            right_foot=Limb((0.17, 0.3, 0.53), (10, 15, 0), (-0.2, 1, 0.5)),
            **pair((0.12, 0.78, 0.15), (-30, 0, 0), (0.6, -0.5, -0.6)),
        ),
        seat(),
        seat(0.41),
    ),
    "at_a_table": (
        posed(
            (0, 0.62, 0.02),
            (0, -2, 0),
            (12, 0, 0),
            left_foot=foot(0.13, 0.45, pole=(0.2, 0.8, 1)),
            right_foot=foot(-0.13, 0.45, pole=(0.2, 0.8, 1)),
            **pair((0.2, 0.79, 0.42), (-10, 0, -10), (0.5, -0.8, -0.3)),
        ),
        seat(),
        seat(0.42),
    ),
}
DESK = moved(table(), 0.72)
"""It goes with the last."""
