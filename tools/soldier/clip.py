"""A clip, and its sampling into channels of keys."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

import rig
from posing import Pose, solve
from spatial import Array, Z, quaternion, vec

KEYS_PER_S = 30


@dataclass(frozen=True)
class Event:
    name: str
    time_s: float
    string: str | None = None


@dataclass(frozen=True)
class Clip:
    name: str
    duration_s: float
    pose_at: Callable[[float], Pose]
    loops: bool
    events: tuple[Event, ...] = ()
    root_speed_m_per_s: float = 0.0

    def times_s(self) -> Array:
        return vec(np.arange(round(self.duration_s * KEYS_PER_S) + 1) / KEYS_PER_S)

    def channels(self) -> Iterator[tuple[str, str, Array]]:
        """(joint, glTF path, keys) for whatever leaves its rest value."""
        times_s = self.times_s()
        poses = [self.pose_at(time_s) for time_s in times_s]
        if self.loops:
            poses[-1] = poses[0]
        if self.root_speed_m_per_s:
            yield "root", "translation", np.outer(times_s * self.root_speed_m_per_s, Z)
        yield "pelvis", "translation", rig.rest_offset_m("pelvis") + [p.pelvis_m for p in poses]
        solved = [solve(pose) for pose in poses]
        for joint in rig.JOINTS:
            keys = np.array([quaternion(rotations[joint]) for rotations in solved])
            for previous, key in itertools.pairwise(keys):
                if previous @ key < 0:  # not every player takes the shorter arc by itself
                    key *= -1
            if np.abs(keys[:, :3]).max() > 1e-7:
                yield joint, "rotation", keys
