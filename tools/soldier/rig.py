"""The skeleton at rest. No joint is rotated, so a bind matrix is only a translation."""

from dataclasses import dataclass

from spatial import Array, X, Y, Z, basis, turn, vec

SIDES = {"l": 1.0, "r": -1.0}

HIP_X_M, HIP_Y_M, KNEE_Y_M, ANKLE_Y_M = 0.115, 0.88, 0.49, 0.11
THIGH_M, SHIN_M = HIP_Y_M - KNEE_Y_M, KNEE_Y_M - ANKLE_Y_M
# The ends of the flat part of the sole, which a foot rolls over.
HEEL_Z_M, TOE_Z_M = -0.085, 0.185
UPPER_ARM_M, FOREARM_M, WRIST_TO_GRIP_M = 0.27, 0.25, 0.068
ARM_SPREAD_DEG = 35.0
# A fist holds a hilt diagonally.
SWORD_TILT_DEG = 15.0


@dataclass(frozen=True)
class Joint:
    parent: str | None
    position_m: Array


@dataclass(frozen=True)
class Socket:
    joint: str
    offset_m: Array
    rotation: Array


def arm_frame(side: str) -> Array:
    """The resting arm's axes: Y runs up the arm and Z out of the thumb side of the fist."""
    return turn(Z, SIDES[side] * ARM_SPREAD_DEG)


def _joints() -> dict[str, Joint]:
    joints = {
        "root": Joint(None, vec((0, 0, 0))),
        "pelvis": Joint("root", vec((0, 0.92, 0))),
        "spine": Joint("pelvis", vec((0, 1.04, 0))),
        "chest": Joint("spine", vec((0, 1.19, 0))),
        "neck": Joint("chest", vec((0, 1.41, 0))),
        "head": Joint("neck", vec((0, 1.49, 0))),
        "tabard_front": Joint("pelvis", vec((0, 0.96, 0.115))),
        "tabard_back": Joint("pelvis", vec((0, 0.96, -0.115))),
    }
    for side, sign in SIDES.items():
        shoulder_m, down = vec((sign * 0.245, 1.345, 0)), -arm_frame(side) @ Y
        joints |= {
            f"pauldron_{side}": Joint("chest", vec((sign * 0.21, 1.37, 0))),
            f"upper_arm_{side}": Joint("chest", shoulder_m),
            f"forearm_{side}": Joint(f"upper_arm_{side}", shoulder_m + down * UPPER_ARM_M),
            f"hand_{side}": Joint(f"forearm_{side}", shoulder_m + down * (UPPER_ARM_M + FOREARM_M)),
            f"thigh_{side}": Joint("pelvis", vec((sign * HIP_X_M, HIP_Y_M, 0))),
            f"shin_{side}": Joint(f"thigh_{side}", vec((sign * HIP_X_M, KNEE_Y_M, 0))),
            f"foot_{side}": Joint(f"shin_{side}", vec((sign * HIP_X_M, ANKLE_Y_M, 0))),
        }
    return joints


def _socket(side: str, rotation: Array) -> Socket:
    frame = arm_frame(side)
    return Socket(f"hand_{side}", frame @ Y * -WRIST_TO_GRIP_M, frame @ rotation)


# Parents come before their children.
JOINTS = _joints()
SOCKETS = {
    "AP_hand_r": _socket("r", turn(X, SWORD_TILT_DEG) @ basis(y=Z, z=-Y)),
    "AP_hand_l": _socket("l", basis(y=Z, z=X)),
}


def rest_offset_m(name: str) -> Array:
    """Where a joint rests relative to its parent."""
    joint = JOINTS[name]
    return joint.position_m - JOINTS[joint.parent].position_m if joint.parent else joint.position_m
