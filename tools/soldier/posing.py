"""A pose as an animator's controls, and the solver that turns it into joint transforms."""

import math
from collections.abc import Callable
from dataclasses import astuple, dataclass
from itertools import islice
from typing import Any

import numpy as np

import rig
from spatial import (
    IDENTITY,
    Array,
    Triple,
    X,
    Y,
    Z,
    basis,
    cross,
    euler,
    length,
    smoothstep,
    square_to,
    swing,
    turn,
    unit,
    vec,
)


@dataclass(frozen=True)
class Pose:
    """The defaults are the stance on guard. Angles are as in `spatial.euler`."""

    # From the rest position, in the root's space.
    pelvis_m: Triple = (0.0, -0.035, 0.0)
    pelvis_deg: Triple = (1.0, -10.0, 0.0)
    # Chest against pelvis, and head against chest; each is shared by two joints.
    chest_deg: Triple = (1.0, 4.0, 0.0)
    head_deg: Triple = (-2.0, 6.0, 0.0)
    # Where the flat sole would be, in the root's space; a pitched foot rolls over heel or toe.
    foot_l_m: Triple = (0.17, 0.0, 0.10)
    foot_l_deg: Triple = (0.0, 8.0, 0.0)
    foot_r_m: Triple = (-0.18, 0.0, -0.11)
    foot_r_deg: Triple = (0.0, -26.0, 0.0)
    # Arms are in the chest's space: wrist from shoulder, and directions of elbow and prop.
    wrist_l_m: Triple = (-0.02, -0.23, 0.29)
    elbow_l: Triple = (1.0, -0.5, 0.0)
    shield_top: Triple = (-0.1, 1.0, -0.12)
    wrist_r_m: Triple = (-0.13, -0.35, 0.21)
    elbow_r: Triple = (-0.45, -0.2, -1.0)
    blade: Triple = (-0.12, 0.8, 0.62)
    # How far the front and back of the tabard fly out, beyond the thighs' push.
    tabard_deg: tuple[float, float] = (0.0, 0.0)


def keyed(*keys: tuple[float, Pose]) -> Callable[[float], Pose]:
    """A monotone cubic through (seconds, pose) keys: no overshoot, so a planted foot stays put."""
    times_s = vec([time_s for time_s, _ in keys])
    values = np.array([np.hstack(astuple(pose)) for _, pose in keys], dtype=np.float64)
    slopes = np.diff(values, axis=0) / np.diff(times_s)[:, None]
    product, total = slopes[:-1] * slopes[1:], slopes[:-1] + slopes[1:]
    tangents = np.zeros_like(values)
    np.divide(2 * product, total, out=tangents[1:-1], where=product > 0)

    def pose_at(time_s: float) -> Pose:
        k = min(int(np.searchsorted(times_s, time_s, side="right")) - 1, len(keys) - 2)
        span_s = times_s[k + 1] - times_s[k]
        u = min((time_s - times_s[k]) / span_s, 1.0)
        blended = hermite(
            values[k], tangents[k] * span_s, values[k + 1], tangents[k + 1] * span_s, u
        )
        numbers = iter(blended)
        controls: list[Any] = [tuple(islice(numbers, len(c))) for c in astuple(Pose())]
        return Pose(*controls)

    return pose_at


def hermite(start: Array, start_slope: Array, end: Array, end_slope: Array, u: float) -> Array:
    eased = start + (end - start) * smoothstep(0, 1, u)
    return eased + u * (1 - u) * ((1 - u) * start_slope - u * end_slope)


def _two_bones(reach_m: Array, upper_m: float, lower_m: float, pole: Array) -> tuple[Array, Array]:
    """Frames of two bones that span `reach_m`: -Y along the bone, +Z to the outside of the bend."""
    distance_m, along = length(reach_m), unit(reach_m)
    if distance_m > upper_m + lower_m:
        raise ValueError(f"a limb is {distance_m - upper_m - lower_m:.3f} m short of its target")
    out = square_to(pole, along)
    along_m = (distance_m**2 + upper_m**2 - lower_m**2) / (2 * distance_m)
    middle_m = along * along_m + out * math.sqrt(upper_m**2 - along_m**2)
    hinge, upper_y, lower_y = cross(out, along), unit(-middle_m), unit(middle_m - reach_m)
    return basis(upper_y, cross(hinge, upper_y)), basis(lower_y, cross(hinge, lower_y))


def _leg(side: str, hip_m: Array, sole_m: Triple, foot_deg: Triple) -> dict[str, Array]:
    """Rotations in the root's space."""
    pitch_deg, yaw_deg, _ = foot_deg
    foot, heading = euler(foot_deg), turn(Y, yaw_deg)
    pivot_m = Z * (rig.TOE_Z_M if pitch_deg > 0 else rig.HEEL_Z_M)
    ankle_m = vec(sole_m) + heading @ pivot_m + foot @ (Y * rig.ANKLE_Y_M - pivot_m)
    # The knee hinges on the foot's own side axis, which holds standing, kicking and lying.
    pole = cross(ankle_m - hip_m, heading @ X)
    thigh, shin = _two_bones(ankle_m - hip_m, rig.THIGH_M, rig.SHIN_M, pole)
    return {f"thigh_{side}": thigh, f"shin_{side}": shin, f"foot_{side}": foot}


def _arm(
    side: str, wrist_m: Triple, elbow: Triple, aim: Triple, tilt_deg: float
) -> dict[str, Array]:
    """Rotations in the chest's space."""
    bones = _two_bones(vec(wrist_m), rig.UPPER_ARM_M, rig.FOREARM_M, vec(elbow))
    # An elbow points backward, where a knee points forward.
    upper, forearm = (bone @ turn(Y, 180) for bone in bones)
    prop_axis = unit(vec(aim))
    hand = basis(square_to(forearm @ Y, prop_axis), prop_axis) @ turn(X, -tilt_deg)
    # The forearm takes half of the hand's twist, or the wrist would pinch.
    thumb = forearm.T @ swing(hand @ Y, forearm @ Y, 1.0) @ hand @ Z
    forearm = forearm @ turn(Y, math.degrees(math.atan2(thumb[0], thumb[2])) / 2)
    rest = rig.arm_frame(side)
    return {
        f"pauldron_{side}": swing(rest @ Y, upper @ Y, 0.55),
        f"upper_arm_{side}": upper @ rest.T,
        f"forearm_{side}": forearm @ rest.T,
        f"hand_{side}": hand @ rest.T,
    }


def _tabard(pelvis: Array, thighs: list[Array], flare_deg: tuple[float, float]) -> dict[str, Array]:
    """Each flap rides on whichever thigh pushes it furthest."""
    knees = [pelvis.T @ thigh @ -Y for thigh in thighs]
    forward_deg = [math.degrees(math.atan2(knee[2], -knee[1])) for knee in knees]

    def push_deg(angles_deg: list[float]) -> float:
        softness_deg = 5.0  # a plain maximum would jerk as the legs pass
        return (
            softness_deg * math.log(sum(math.exp(a / softness_deg) for a in (*angles_deg, 0))) - 4
        )

    return {
        "tabard_front": pelvis @ turn(X, -push_deg(forward_deg) - flare_deg[0]),
        "tabard_back": pelvis @ turn(X, push_deg([-a for a in forward_deg]) + flare_deg[1]),
    }


def solve(pose: Pose) -> dict[str, Array]:
    """Every joint's rotation relative to its parent."""

    def half(angles_deg: Triple) -> Array:
        return euler((angles_deg[0] / 2, angles_deg[1] / 2, angles_deg[2] / 2))

    pelvis = euler(pose.pelvis_deg)
    chest = pelvis @ euler(pose.chest_deg)
    world = {
        "root": IDENTITY,
        "pelvis": pelvis,
        "spine": pelvis @ half(pose.chest_deg),
        "chest": chest,
        "neck": chest @ half(pose.head_deg),
        "head": chest @ euler(pose.head_deg),
    }
    pelvis_m = rig.JOINTS["pelvis"].position_m + vec(pose.pelvis_m)
    world |= _leg(
        "l", pelvis_m + pelvis @ rig.rest_offset_m("thigh_l"), pose.foot_l_m, pose.foot_l_deg
    )
    world |= _leg(
        "r", pelvis_m + pelvis @ rig.rest_offset_m("thigh_r"), pose.foot_r_m, pose.foot_r_deg
    )
    world |= _tabard(pelvis, [world["thigh_l"], world["thigh_r"]], pose.tabard_deg)
    arms = _arm("l", pose.wrist_l_m, pose.elbow_l, pose.shield_top, 0.0)
    arms |= _arm("r", pose.wrist_r_m, pose.elbow_r, pose.blade, rig.SWORD_TILT_DEG)
    world |= {name: chest @ rotation for name, rotation in arms.items()}
    return {
        name: world[joint.parent].T @ world[name] if joint.parent else world[name]
        for name, joint in rig.JOINTS.items()
    }
