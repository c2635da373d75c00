"""The clips that start from the stance on guard, or stand in its footprints."""

import math
from dataclasses import replace

from clip import Clip, Event
from posing import Pose, keyed
from spatial import Triple

GUARD = Pose()


def _plus(a: Triple, x: float, y: float, z: float) -> Triple:
    return (a[0] + x, a[1] + y, a[2] + z)


def idle() -> Clip:
    duration_s = 3.0

    def pose_at(time_s: float) -> Pose:
        def wave(cycles: int, lag_s: float) -> float:
            return math.sin(math.tau * cycles * (time_s - lag_s) / duration_s)

        sway, breath, late_breath = wave(1, 0), wave(2, 0), wave(2, 0.15)
        return Pose(
            pelvis_m=_plus(GUARD.pelvis_m, 0.018 * sway, 0.006 * breath, 0.006 * sway),
            pelvis_deg=_plus(GUARD.pelvis_deg, 0, 1.5 * sway, 1.5 * sway),
            chest_deg=_plus(GUARD.chest_deg, -1.6 * breath, 1.5 * wave(1, 0.2), -2.2 * sway),
            head_deg=_plus(GUARD.head_deg, 1.4 * late_breath, 9 * wave(1, 0.1), 0.7 * sway),
            wrist_l_m=_plus(GUARD.wrist_l_m, 0, 0.007 * late_breath, 0),
            wrist_r_m=_plus(GUARD.wrist_r_m, 0, 0.009 * late_breath, 0.008 * sway),
            blade=_plus(GUARD.blade, 0.04 * wave(1, 0.3), 0.035 * wave(2, 0.3), 0),
        )

    return Clip("idle", duration_s, pose_at, loops=True)


def attack() -> Clip:
    """Rock back with the sword high, step in, cut down and across, recover."""
    raising = Pose(
        pelvis_m=(-0.03, -0.045, -0.04),
        pelvis_deg=(-1, -18, 0),
        chest_deg=(-3, -8, 0),
        head_deg=(2, 22, 0),
        wrist_l_m=(-0.01, -0.18, 0.32),
        wrist_r_m=(-0.22, 0.0, 0.25),
        elbow_r=(-0.6, -0.9, -0.2),
        blade=(-0.15, 1, -0.25),
    )
    wound = Pose(
        pelvis_m=(-0.05, -0.04, -0.07),
        pelvis_deg=(-4, -24, 0),
        chest_deg=(-9, -18, -5),
        head_deg=(10, 36, 2),
        foot_l_m=(0.17, 0.06, 0.14),
        foot_l_deg=(-8, 8, 0),
        wrist_l_m=(0.03, -0.13, 0.34),
        wrist_r_m=(-0.18, 0.33, 0.03),
        elbow_r=(-0.8, -0.2, 0.7),
        blade=(0.1, 0.3, -1),
    )
    swinging = Pose(
        pelvis_m=(0.0, -0.075, 0.08),
        pelvis_deg=(4, -4, 0),
        chest_deg=(2, -2, -4),
        head_deg=(-3, 7, 0),
        foot_l_m=(0.18, 0.0, 0.40),
        foot_l_deg=(-14, 8, 0),
        foot_r_deg=(8, -26, 0),
        wrist_l_m=(0.08, -0.2, 0.27),
        wrist_r_m=(-0.13, 0.31, 0.30),
        elbow_r=(-0.6, -0.7, 0.4),
        blade=(-0.15, 1, -0.15),
    )
    struck = replace(
        swinging,
        pelvis_m=(0.02, -0.135, 0.17),
        pelvis_deg=(9, 8, 0),
        chest_deg=(10, 14, 2),
        head_deg=(-14, -18, 0),
        foot_l_deg=(0, 8, 0),
        foot_r_deg=(22, -26, 0),
        wrist_l_m=(0.13, -0.23, 0.22),
        elbow_l=(0.8, -0.6, -0.4),
        shield_top=(0, 1, 0.05),
        wrist_r_m=(-0.1, -0.02, 0.49),
        elbow_r=(-0.5, -1, 0),
        blade=(-0.1, 0.6, 0.85),
        tabard_deg=(0, 10),
    )
    through = replace(
        struck,
        pelvis_m=(0.03, -0.16, 0.19),
        pelvis_deg=(12, 12, 0),
        chest_deg=(15, 20, 4),
        head_deg=(-17, -25, 0),
        wrist_l_m=(0.15, -0.23, 0.2),
        wrist_r_m=(-0.03, -0.22, 0.45),
        elbow_r=(-0.6, -0.8, -0.4),
        blade=(0.2, 0.15, 1),
        tabard_deg=(0, 14),
    )
    settled = replace(
        through,
        pelvis_m=(0.02, -0.135, 0.16),
        chest_deg=(11, 16, 2),
        wrist_r_m=(-0.06, -0.27, 0.40),
        blade=(0.1, 0.22, 1),
        tabard_deg=(0, 2),
    )
    stepping_back = Pose(
        pelvis_m=(-0.02, -0.06, 0.03),
        pelvis_deg=(4, -4, 0),
        chest_deg=(4, 8, 0),
        head_deg=(-6, -4, 0),
        foot_l_m=(0.175, 0.055, 0.24),
        foot_l_deg=(6, 8, 0),
        wrist_l_m=(0.05, -0.24, 0.25),
        wrist_r_m=(-0.11, -0.35, 0.25),
        blade=(-0.08, 0.55, 0.85),
    )
    pose_at = keyed(
        (0, GUARD),
        (5 / 30, raising),
        (11 / 30, wound),
        (14 / 30, swinging),
        (16 / 30, struck),
        (19 / 30, through),
        (23 / 30, settled),
        (28 / 30, stepping_back),
        (32 / 30, Pose(pelvis_m=(-0.005, -0.05, -0.01))),
        (1.2, GUARD),
    )
    return Clip("attack", 1.2, pose_at, loops=False, events=(Event("strike", 16 / 30),))


JOLTED = Pose(
    pelvis_m=(0, -0.055, -0.07),
    pelvis_deg=(-6, -14, 0),
    chest_deg=(-14, -6, 4),
    head_deg=(8, 8, 0),
    foot_l_deg=(-12, 8, 0),
    wrist_l_m=(0.02, -0.17, 0.27),
    wrist_r_m=(-0.21, -0.29, 0.22),
    blade=(-0.3, 0.65, 0.7),
    tabard_deg=(10, 0),
)


def hit() -> Clip:
    """The chest goes first and the head whips after it; then he ducks behind the shield."""
    reeling = replace(
        JOLTED,
        pelvis_m=(-0.01, -0.085, -0.10),
        chest_deg=(-15, -10, 6),
        head_deg=(-16, -6, 6),
        wrist_r_m=(-0.26, -0.22, 0.2),
        blade=(-0.45, 0.85, 0.35),
        tabard_deg=(4, 6),
    )
    braced = Pose(
        pelvis_m=(0, -0.085, -0.03),
        pelvis_deg=(4, -12, 0),
        chest_deg=(8, 0, -1),
        head_deg=(5, 8, -2),
        wrist_l_m=(-0.04, -0.16, 0.31),
    )
    pose_at = keyed((0, GUARD), (2 / 30, JOLTED), (5 / 30, reeling), (0.4, braced), (2 / 3, GUARD))
    return Clip("hit", 2 / 3, pose_at, loops=False)


def die() -> Clip:
    """Stagger, sag, topple backward and bounce once, the shield left face up on top of him."""
    arched = replace(
        JOLTED,
        pelvis_m=(0, -0.05, -0.14),
        chest_deg=(-20, -8, 5),
        head_deg=(-20, -4, 5),
        foot_r_m=(-0.18, 0.06, -0.22),
        wrist_r_m=(-0.30, -0.10, 0.22),
        elbow_r=(-0.4, -0.8, -0.6),
        blade=(-0.4, 0.9, 0.1),
    )
    staggered = Pose(
        pelvis_m=(-0.02, -0.13, -0.22),
        pelvis_deg=(0, -12, 2),
        chest_deg=(6, -2, 4),
        head_deg=(6, 0, 8),
        foot_r_m=(-0.18, 0, -0.30),
        wrist_l_m=(0.05, -0.22, 0.28),
        wrist_r_m=(-0.22, -0.33, 0.2),
        blade=(-0.45, 0.4, 0.8),
    )
    sagging = replace(
        staggered,
        pelvis_m=(-0.02, -0.32, -0.36),
        pelvis_deg=(-8, -8, 2),
        chest_deg=(20, 0, 3),
        head_deg=(18, -4, 6),
        wrist_l_m=(0.16, -0.13, 0.28),
        elbow_l=(1, -0.4, -0.3),
        wrist_r_m=(-0.22, -0.28, 0.25),
        tabard_deg=(-3, -8),
    )
    seated = replace(
        sagging,
        pelvis_m=(-0.01, -0.73, -0.57),
        pelvis_deg=(-56, -3, 0),
        chest_deg=(16, 0, 0),
        head_deg=(20, -10, 0),
        foot_l_m=(0.19, 0.03, 0.17),
        foot_l_deg=(-35, 10, 0),
        foot_r_m=(-0.2, 0.05, 0.0),
        foot_r_deg=(-15, -20, 0),
        wrist_r_m=(-0.26, -0.1, 0.3),
        elbow_r=(-0.4, -0.8, -0.6),
        blade=(-0.5, 0.8, 0.3),
        tabard_deg=(-8, -36),
    )
    lying = Pose(
        pelvis_m=(0, -0.765, -0.62),
        pelvis_deg=(-89, 0, 0),
        chest_deg=(1, 0, 3),
        head_deg=(0, -58, 0),
        foot_l_m=(0.27, 0, 0.305),
        foot_l_deg=(-68, 16, 0),
        foot_r_m=(-0.24, 0, 0.225),
        foot_r_deg=(-48, -16, 0),
        wrist_l_m=(0.01, -0.25, 0.2),
        elbow_l=(1, -0.45, -0.1),
        shield_top=(0.1, 1, -0.1),
        wrist_r_m=(-0.46, -0.08, -0.085),
        elbow_r=(0, -1, -0.05),
        blade=(-0.5, 0.85, -0.065),
        tabard_deg=(-8, -6),
    )
    landed = replace(
        lying,
        head_deg=(20, -36, 0),
        foot_l_m=(0.23, 0.16, 0.25),
        foot_r_m=(-0.22, 0.12, 0.16),
        wrist_l_m=(0.07, -0.18, 0.29),
        wrist_r_m=(-0.4, -0.04, 0.17),
        elbow_r=(-0.2, -1, -0.4),
        blade=(-0.45, 0.85, 0.25),
        tabard_deg=(-4, -6),
    )
    bounced = replace(
        lying,
        pelvis_m=(0, -0.735, -0.625),
        chest_deg=(6, 0, 2),
        head_deg=(0, -46, 0),
        foot_l_m=(0.25, 0.09, 0.28),
        foot_r_m=(-0.23, 0.05, 0.21),
        wrist_l_m=(0.03, -0.21, 0.26),
        wrist_r_m=(-0.45, -0.06, -0.09),
        tabard_deg=(-4, -6),
    )
    pose_at = keyed(
        (0, GUARD),
        (2 / 30, JOLTED),
        (6 / 30, arched),
        (12 / 30, staggered),
        (20 / 30, sagging),
        (27 / 30, seated),
        (1.0, landed),
        (34 / 30, bounced),
        (38 / 30, replace(lying, head_deg=(2, -52, 0), blade=(-0.5, 0.85, 0.0))),
        (1.5, lying),
        (1.6, lying),
    )
    return Clip("die", 1.6, pose_at, loops=False, events=(Event("fall", 1.0),))


def cheer() -> Clip:
    """Dip, then punch the sword at the sky from the toes."""
    dipped = Pose(
        pelvis_m=(0, -0.115, -0.01),
        pelvis_deg=(6, -10, 0),
        chest_deg=(6, 0, 2),
        head_deg=(-6, 6, 0),
        wrist_l_m=(0.09, -0.2, 0.27),
        wrist_r_m=(-0.2, 0.06, 0.24),
        elbow_r=(-0.6, -1, 0.1),
        blade=(-0.15, 1, -0.1),
    )
    stretched = Pose(
        pelvis_m=(0, 0.035, 0.04),
        pelvis_deg=(-2, -4, 0),
        chest_deg=(-9, 8, -8),
        head_deg=(-14, -4, 3),
        foot_l_deg=(20, 8, 0),
        foot_r_deg=(26, -26, 0),
        wrist_l_m=(0.24, -0.06, 0.26),
        elbow_l=(0.8, -0.8, -0.3),
        shield_top=(-0.15, 1, -0.25),
        wrist_r_m=(-0.17, 0.44, 0.19),
        elbow_r=(-0.7, -0.5, 0.5),
        blade=(0.05, 1, -0.42),
        tabard_deg=(4, 6),
    )
    held = replace(
        stretched,
        pelvis_m=(0, -0.03, 0.015),
        chest_deg=(-6, 7, -6),
        head_deg=(-17, -6, 3),
        foot_l_deg=GUARD.foot_l_deg,
        foot_r_deg=GUARD.foot_r_deg,
        wrist_l_m=(0.21, -0.11, 0.26),
        wrist_r_m=(-0.2, 0.35, 0.2),
        blade=(-0.05, 1, -0.52),
        tabard_deg=(7, 10),
    )
    shaken = replace(
        held,
        pelvis_m=(0, -0.02, 0.015),
        wrist_r_m=(-0.18, 0.42, 0.2),
        blade=(0.05, 1, -0.38),
        tabard_deg=(0, 0),
    )
    pose_at = keyed((0, dipped), (0.3, stretched), (0.55, held), (0.75, shaken), (1.2, dipped))
    return Clip("cheer", 1.2, pose_at, loops=True)
