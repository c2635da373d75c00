"""Walking, running and charging: one cycle of two steps, built round the feet."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from clip import Clip, Event
from posing import Pose, hermite
from spatial import Triple, smoothstep, vec

# Away from the loop's seam, where a player could drop or repeat the event.
CONTACT_PHASE = {"left": 0.25, "right": 0.75}


@dataclass(frozen=True)
class Gait:
    cycle_s: float
    speed_m_per_s: float
    # The share of the cycle that a foot spends on the ground.
    stance: float
    contact_z_m: float
    lift_m: float
    heel_strike_deg: float
    toe_off_deg: float
    crouch_m: float
    bounce_m: float
    # How long after a contact the pelvis is lowest, as a share of the cycle.
    dip_phase: float
    lean_deg: float
    twist_deg: float
    tabard_deg: float
    # Poses the arms, given the swing (+1: right arm forward) and the bounce (+1: up).
    arms: Callable[[float, float], Pose]

    def foot(self, phase: float, sign: float) -> tuple[Triple, Triple]:
        """A foot's position and angles, `phase` cycles after its contact."""
        stride_m, x_m = self.speed_m_per_s * self.cycle_s, sign * 0.118
        if phase <= self.stance:
            u = phase / self.stance
            pitch_deg = self.toe_off_deg * max(0.0, (u - 0.5) / 0.5) ** 2
            pitch_deg -= self.heel_strike_deg * smoothstep(0.25, 0.0, u)
            return (x_m, 0.0, self.contact_z_m - stride_m * phase), (pitch_deg, sign * 5, 0.0)
        u = (phase - self.stance) / (1 - self.stance)
        # The foot leaves and lands moving backward, so that it does not scuff.
        ground_m = -stride_m * (1 - self.stance)
        z_m, pitch_deg = hermite(
            vec((self.contact_z_m - stride_m * self.stance, self.toe_off_deg)),
            vec((0.45 * ground_m, 4 * self.toe_off_deg)),
            vec((self.contact_z_m, -self.heel_strike_deg)),
            vec((0.3 * ground_m, 0.0)),
            u,
        )
        y_m = self.lift_m * (1.1 - 0.4 * u) * math.sin(math.pi * u)
        return (x_m, y_m, z_m), (pitch_deg, sign * 5, 0.0)

    def pose_at(self, time_s: float) -> Pose:
        phase = (time_s / self.cycle_s - CONTACT_PHASE["left"]) % 1

        def wave(cycles: int, peak_phase: float) -> float:
            return math.cos(math.tau * cycles * (phase - peak_phase))

        stride, weight = wave(1, -0.03), wave(1, self.stance / 2)
        foot_l_m, foot_l_deg = self.foot(phase, 1)
        foot_r_m, foot_r_deg = self.foot((phase + 0.5) % 1, -1)
        # Chest, arms, head and cloth each trail the pelvis a little more.
        nod_deg = wave(2, self.dip_phase + 0.05) * self.bounce_m * 55
        return replace(
            self.arms(wave(1, 0.03), -wave(2, self.dip_phase + 0.07)),
            pelvis_m=(0.018 * weight, -self.crouch_m - self.bounce_m * wave(2, self.dip_phase), 0),
            pelvis_deg=(0.55 * self.lean_deg, -self.twist_deg * stride, 2.5 * weight),
            chest_deg=(
                0.45 * self.lean_deg + nod_deg,
                1.9 * self.twist_deg * stride,
                -3.5 * weight,
            ),
            head_deg=(-0.8 * self.lean_deg - 0.6 * nod_deg, -0.8 * self.twist_deg * stride, weight),
            foot_l_m=foot_l_m,
            foot_l_deg=foot_l_deg,
            foot_r_m=foot_r_m,
            foot_r_deg=foot_r_deg,
            tabard_deg=(0, self.tabard_deg * (1 + 0.5 * wave(2, self.dip_phase + 0.36))),
        )

    def clip(self, name: str, travels: bool = False) -> Clip:
        steps = (Event("footstep", p * self.cycle_s, side) for side, p in CONTACT_PHASE.items())
        root_speed_m_per_s = self.speed_m_per_s if travels else 0.0
        return Clip(name, self.cycle_s, self.pose_at, True, tuple(steps), root_speed_m_per_s)


def _walk_arms(swing: float, bounce: float) -> Pose:
    return Pose(
        wrist_l_m=(0.02, -0.235 + 0.008 * bounce, 0.27 - 0.025 * swing),
        wrist_r_m=(-0.12, -0.37 + 0.045 * swing, 0.14 + 0.11 * swing),
        blade=(-0.12, 0.76 + 0.1 * swing + 0.03 * bounce, 0.66 - 0.12 * swing),
    )


def _run_arms(swing: float, bounce: float) -> Pose:
    return Pose(
        wrist_l_m=(0.02 + 0.02 * swing, -0.17 + 0.018 * bounce, 0.28 - 0.045 * swing),
        shield_top=(-0.12, 1, -0.25),
        wrist_r_m=(-0.14 + 0.02 * swing, -0.26 + 0.07 * swing, 0.13 + 0.17 * swing),
        elbow_r=(-0.45, -0.6, -1),
        blade=(-0.2, 0.9 + 0.03 * bounce, 0.33 - 0.35 * swing),
    )


def _charge_arms(swing: float, bounce: float) -> Pose:
    return Pose(
        wrist_l_m=(-0.09, -0.07 + 0.015 * bounce, 0.33 - 0.02 * swing),
        elbow_l=(1, -0.45, 0.2),
        shield_top=(-0.05, 1, -0.42),
        wrist_r_m=(-0.2, 0.33 + 0.02 * bounce, 0.1 + 0.06 * swing),
        elbow_r=(-0.8, -0.6, 0.5),
        blade=(-0.05, 0.72 + 0.1 * swing, -0.8 + 0.1 * swing),
    )


WALK = Gait(
    cycle_s=32 / 30,
    speed_m_per_s=1.2,
    stance=19 / 32,
    contact_z_m=0.31,
    lift_m=0.055,
    heel_strike_deg=18,
    toe_off_deg=38,
    crouch_m=0.042,
    bounce_m=0.022,
    dip_phase=0.03,
    lean_deg=4,
    twist_deg=6,
    tabard_deg=3,
    arms=_walk_arms,
)
RUN = Gait(
    cycle_s=24 / 30,
    speed_m_per_s=3.0,
    stance=8 / 24,
    contact_z_m=0.27,
    lift_m=0.21,
    heel_strike_deg=10,
    toe_off_deg=48,
    crouch_m=0.065,
    bounce_m=0.036,
    dip_phase=0.14,
    lean_deg=13,
    twist_deg=8,
    tabard_deg=12,
    arms=_run_arms,
)
CHARGE = Gait(
    cycle_s=20 / 30,
    speed_m_per_s=4.5,
    stance=5 / 20,
    contact_z_m=0.25,
    lift_m=0.27,
    heel_strike_deg=6,
    toe_off_deg=42,
    crouch_m=0.085,
    bounce_m=0.03,
    dip_phase=0.12,
    lean_deg=22,
    twist_deg=6,
    tabard_deg=20,
    arms=_charge_arms,
)
