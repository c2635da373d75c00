"""The soldier from the neck down. Limbs are modelled on the left and mirrored."""

from collections.abc import Callable

import rig
from palette import BRASS, DARK_LEATHER, HOSE, LEATHER, LINEN, MAIL, STEEL, TEAM, Paint
from shapes import Ring, Solid, Weights, loft, oval, rectangle, stud, symmetric, tip
from spatial import Array, X, Y, Z, smoothstep, turn


def chain(top: str, *links: tuple[str, float, float]) -> Callable[[Array], Weights]:
    """Weights down a chain of joints: each link is (joint, height, half the blend's width)."""

    def weights_at(point_m: Array) -> Weights:
        weights = {top: 1.0}
        for joint, y_m, blend_m in links:
            share = smoothstep(y_m + blend_m, y_m - blend_m, point_m[1])
            weights = {j: w * (1 - share) for j, w in weights.items()} | {joint: share}
        return {j: w for j, w in weights.items() if w > 0}

    return weights_at


TRUNK_WEIGHTS = chain("chest", ("spine", 1.17, 0.13), ("pelvis", 1.05, 0.09))


def _trunk_ring(y_m: float, half_width_m: float, front_m: float, back_m: float) -> Array:
    return symmetric(
        (0, y_m, front_m),
        (0.66 * half_width_m, y_m, 0.84 * front_m),
        (half_width_m, y_m, 0.36 * front_m),
        (half_width_m, y_m, -0.36 * back_m),
        (0.66 * half_width_m, y_m, -0.86 * back_m),
        (0, y_m, -back_m),
    )


def _trunk() -> list[Solid]:
    tabard = loft(
        [
            Ring(_trunk_ring(0.80, 0.13, 0.085, 0.095), MAIL, 0.6),
            Ring(_trunk_ring(0.98, 0.168, 0.125, 0.12), TEAM, 0.55),
            Ring(_trunk_ring(1.09, 0.185, 0.148, 0.132), TEAM, 0.8),
            Ring(_trunk_ring(1.25, 0.222, 0.178, 0.155), TEAM),
            Ring(_trunk_ring(1.37, 0.225, 0.148, 0.145), TEAM),
            Ring(_trunk_ring(1.435, 0.13, 0.07, 0.08), TEAM, 0.85),
        ],
        crease_deg=40,
    )
    belt = loft(
        [
            Ring(_trunk_ring(0.945, 0.195, 0.152, 0.146), LEATHER, 0.7),
            Ring(_trunk_ring(1.02, 0.188, 0.15, 0.142), LEATHER),
        ]
    )
    buckle = loft(
        [
            Ring(symmetric((0.052, 1.032, 0.135), (0.052, 0.933, 0.135)), BRASS, 0.7),
            Ring(symmetric((0.036, 1.016, 0.168), (0.036, 0.949, 0.168)), BRASS),
        ],
        crease_deg=10,
    )
    lozenge = symmetric((0, 1.345, 0.15), (0.072, 1.245, 0.158), (0, 1.115, 0.148))
    badge = stud(lozenge, (0, 1.245, 0.188), LINEN)
    collar = loft(
        [
            Ring(oval(8, 1.375, 0.165, 0.172), STEEL, 0.75),
            Ring(oval(8, 1.455, 0.13, 0.122), MAIL),
            Ring(oval(8, 1.53, 0.075, 0.075), MAIL, 0.5),
        ]
    ).skinned(chain("head", ("neck", 1.49, 0.06), ("chest", 1.44, 0.05)))
    pouch = loft(
        [
            Ring(rectangle(1.0, 0.052, 0.02, -0.008), DARK_LEATHER),
            Ring(rectangle(0.975, 0.062, 0.04), DARK_LEATHER),
            Ring(rectangle(0.92, 0.062, 0.044), LEATHER, 0.8),
            Ring(rectangle(0.86, 0.046, 0.03), LEATHER),
        ],
        crease_deg=30,
    ).placed((-0.188, 0, -0.095), turn(Y, 240))
    back_badge = badge.placed((0, 0, 0.02), turn(Y, 180))
    parts = (tabard, belt, buckle, pouch, badge, back_badge)
    return [*(part.skinned(TRUNK_WEIGHTS) for part in parts), collar]


def _tabard_flap(joint: str, yaw_deg: float) -> Solid:
    def ring(y_m: float, half_width_m: float, z_m: float, point_m: float = 0.0) -> Array:
        edge_m = (half_width_m, y_m, z_m - 0.026)
        return symmetric((0, y_m - point_m, z_m), edge_m, (0, y_m - point_m, z_m - 0.024))

    flap = loft(
        [
            Ring(ring(0.97, 0.118, 0.14), TEAM, 0.6),
            Ring(ring(0.86, 0.14, 0.168), TEAM, 0.9),
            Ring(ring(0.645, 0.158, 0.186, 0.06), LINEN),
            Ring(ring(0.605, 0.161, 0.189, 0.06), LINEN),
        ],
        crease_deg=40,
    )
    return flap.placed((0, 0, 0), turn(Y, yaw_deg)).skinned(chain("pelvis", (joint, 0.92, 0.07)))


def _leg() -> list[Solid]:
    leg = loft(
        [
            Ring(oval(8, 0.96, 0.085, 0.10) - (0.025, 0, 0), MAIL, 0.75),
            Ring(oval(8, 0.84, 0.116, 0.126), MAIL),
            Ring(oval(8, 0.68, 0.124, 0.131) + (0.01, 0, 0), BRASS, 0.85),
            Ring(oval(8, 0.655, 0.126, 0.132) + (0.012, 0, 0), HOSE, 0.85),
            Ring(oval(8, 0.67, 0.092, 0.098), HOSE, 0.5),
            Ring(oval(8, 0.50, 0.078, 0.082), HOSE),
            Ring(oval(8, 0.41, 0.072, 0.076), LEATHER, 0.7),
            Ring(oval(8, 0.42, 0.098, 0.102), LEATHER),
            Ring(oval(8, 0.335, 0.09, 0.094), DARK_LEATHER),
            Ring(oval(8, 0.325, 0.078, 0.082), DARK_LEATHER, 0.7),
            Ring(oval(8, 0.10, 0.06, 0.066), DARK_LEATHER),
        ]
    )
    knee = loft(
        [
            Ring(
                symmetric(
                    (0, 0.59, 0.06), (0.074, 0.54, 0.035), (0.07, 0.46, 0.035), (0, 0.425, 0.07)
                ),
                STEEL,
                0.7,
            ),
            Ring(
                symmetric(
                    (0, 0.56, 0.105), (0.046, 0.53, 0.092), (0.044, 0.475, 0.092), (0, 0.45, 0.108)
                ),
                STEEL,
            ),
            Ring(tip(0, 0.505, 0.126), STEEL),
        ],
        crease_deg=30,
    )

    def section(z_m: float, half_width_m: float, top_m: float, sole_m: float = 0.0) -> Array:
        return symmetric(
            (0.55 * half_width_m, top_m, z_m),
            (half_width_m, (sole_m + top_m) / 2, z_m),
            (half_width_m, sole_m, z_m),
        )

    boot = loft(
        [
            Ring(section(rig.HEEL_Z_M, 0.052, 0.10), DARK_LEATHER, 0.8),
            Ring(section(0.02, 0.072, 0.165), DARK_LEATHER),
            Ring(section(0.115, 0.078, 0.102), STEEL, 0.85),
            Ring(section(rig.TOE_Z_M, 0.046, 0.062), STEEL, 0.85),
        ]
    )
    weights = chain(
        "pelvis",
        ("thigh_l", 0.89, 0.10),
        ("shin_l", rig.KNEE_Y_M + 0.01, 0.12),
        ("foot_l", 0.14, 0.08),
    )
    parts = (leg.skinned(weights), knee.skinned(weights), boot.fixed_to("foot_l"))
    return [part.placed((rig.HIP_X_M, 0, 0)) for part in parts]


def _arm() -> list[Solid]:
    """Modelled hanging from the origin, then swung out to the rest pose."""
    elbow_m, wrist_m = -rig.UPPER_ARM_M, -rig.UPPER_ARM_M - rig.FOREARM_M

    def ring(y_m: float, radius_m: float, paint: Paint, shade: float = 1.0) -> Ring:
        return Ring(oval(6, y_m, radius_m * 1.05, radius_m), paint, shade)

    sleeve = loft(
        [
            ring(0.03, 0.07, MAIL, 0.6),
            ring(-0.12, 0.082, MAIL, 0.85),
            ring(elbow_m + 0.05, 0.072, MAIL),
            ring(elbow_m - 0.01, 0.069, MAIL),
            ring(elbow_m - 0.10, 0.06, LEATHER, 0.6),
            ring(elbow_m - 0.085, 0.088, LEATHER),
            ring(wrist_m + 0.04, 0.054, LEATHER, 0.8),
            ring(wrist_m - 0.02, 0.046, LEATHER, 0.6),
        ],
        crease_deg=65,
    ).skinned(
        chain(
            "chest",
            ("upper_arm_l", 0.06, 0.08),
            ("forearm_l", elbow_m, 0.09),
            ("hand_l", wrist_m + 0.01, 0.05),
        )
    )
    fist = loft(
        [
            Ring(rectangle(wrist_m + 0.005, 0.032, 0.038), LEATHER, 0.75),
            Ring(rectangle(wrist_m - 0.04, 0.05, 0.058), LEATHER),
            Ring(rectangle(wrist_m - 0.10, 0.05, 0.058), LEATHER),
            Ring(rectangle(wrist_m - 0.128, 0.032, 0.048), LEATHER, 0.85),
        ]
    ).fixed_to("hand_l")
    thumb = loft(
        [
            Ring(rectangle(wrist_m - 0.012, 0.02, 0.022, 0.03) - (0.03, 0, 0), LEATHER, 0.8),
            Ring(rectangle(wrist_m - 0.085, 0.015, 0.017, 0.048) - (0.052, 0, 0), LEATHER),
        ]
    ).fixed_to("hand_l")
    elbow_base = oval(6, 0, 0.06, 0.066)
    elbow = stud(elbow_base, (0, 0.045, 0), STEEL).placed((0, elbow_m, -0.05), turn(X, -90))
    elbow = elbow.skinned(lambda _: {"upper_arm_l": 0.5, "forearm_l": 0.5})
    # The pauldron's lower plate goes with the arm.
    plate = loft(
        [
            Ring(oval(8, -0.02, 0.088, 0.09), STEEL, 0.45),
            Ring(oval(8, -0.145, 0.098, 0.104) + (0.008, 0, 0), STEEL, 0.9),
        ],
        crease_deg=30,
    ).fixed_to("upper_arm_l")
    shoulder_m = rig.JOINTS["upper_arm_l"].position_m
    parts = (sleeve, plate, elbow, fist, thumb)
    return [part.placed(shoulder_m, rig.arm_frame("l")) for part in parts]


def _pauldron() -> Solid:
    shell = loft(
        [
            Ring(tip(0, 0.0, 0), MAIL, 0.5),
            Ring(oval(8, -0.055, 0.148, 0.138), BRASS),
            Ring(oval(8, -0.028, 0.143, 0.134), TEAM, 0.9),
            Ring(oval(8, 0.045, 0.104, 0.102), TEAM),
            Ring(tip(0, 0.08, 0), TEAM),
        ],
        crease_deg=30,
    )
    return shell.placed((0.278, 1.385, 0), turn(Z, -30)).fixed_to("pauldron_l")


def solids() -> list[Solid]:
    left = [*_leg(), *_arm(), _pauldron()]
    flaps = [_tabard_flap("tabard_front", 0), _tabard_flap("tabard_back", 180)]
    return [*_trunk(), *flaps, *left, *(solid.mirrored() for solid in left)]
