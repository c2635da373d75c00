"""Vectors and rotations. Y is up, the soldier faces +Z and his left is +X."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Triple = tuple[float, float, float]

X, Y, Z = (np.array(axis) for axis in ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)))
IDENTITY = np.eye(3)


def vec(values: ArrayLike) -> Array:
    return np.array(values, dtype=np.float64)


def length(v: Array) -> float:
    return float(np.linalg.norm(v))


def unit(v: Array) -> Array:
    return v / length(v)


def cross(a: Array, b: Array) -> Array:
    return vec(np.cross(a, b))


def square_to(v: Array, axis: Array) -> Array:
    """The unit vector nearest to `v` that is perpendicular to the unit vector `axis`."""
    return unit(v - axis * float(v @ axis))


def smoothstep(start: float, end: float, x: float) -> float:
    u = min(max((x - start) / (end - start), 0.0), 1.0)
    return u * u * (3 - 2 * u)


def turn(axis: Array, angle_deg: float) -> Array:
    x, y, z = axis
    skew = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    angle_rad = math.radians(angle_deg)
    return vec(IDENTITY + math.sin(angle_rad) * skew + (1 - math.cos(angle_rad)) * skew @ skew)


def euler(angles_deg: Triple) -> Array:
    """Pitch (bows forward), yaw (turns to his left) and roll (leans to his right)."""
    pitch_deg, yaw_deg, roll_deg = angles_deg
    return turn(Y, yaw_deg) @ turn(X, pitch_deg) @ turn(Z, roll_deg)


def swing(start: Array, end: Array, share: float) -> Array:
    """A share of the shortest rotation from one unit vector to another."""
    axis = cross(start, end)
    if length(axis) < 1e-9:
        return IDENTITY
    return turn(unit(axis), share * math.degrees(math.atan2(length(axis), float(start @ end))))


def basis(y: Array, z: Array) -> Array:
    """The rotation that takes Y and Z to two perpendicular unit vectors."""
    return np.column_stack([cross(y, z), y, z])


def quaternion(m: Array) -> Array:
    """A rotation matrix as (x, y, z, w) with w >= 0."""
    xy, xz, yz = m[0, 1] + m[1, 0], m[0, 2] + m[2, 0], m[1, 2] + m[2, 1]
    xw, yw, zw = m[2, 1] - m[1, 2], m[0, 2] - m[2, 0], m[1, 0] - m[0, 1]
    trace = float(np.trace(m))
    xx, yy, zz = 1 + 2 * np.diag(m) - trace
    products = np.array(
        [[xx, xy, xz, xw], [xy, yy, yz, yw], [xz, yz, zz, zw], [xw, yw, zw, 1 + trace]]
    )
    # Every row is a multiple of the answer; the largest is the best conditioned.
    q = unit(products[int(np.argmax(np.diag(products)))])
    return -q if q[3] < 0 else q
