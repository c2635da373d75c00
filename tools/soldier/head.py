"""The face, the helmet and its crest. The head has hair, so the helmet can be hidden."""

import math

from palette import BRASS, HAIR, LINEN, MAIL, PUPIL, SKIN, STEEL, TEAM
from shapes import Ring, Solid, loft, oval, stud, symmetric, tip
from spatial import Array, vec


def _skull_ring(y_m: float, half_width_m: float, front_m: float, back_m: float) -> Array:
    return symmetric(
        (0, y_m, front_m),
        (0.72 * half_width_m, y_m, 0.86 * front_m),
        (half_width_m, y_m, 0.2 * front_m),
        (0.75 * half_width_m, y_m, -0.72 * back_m),
        (0, y_m, -back_m),
    )


def _on_face(x_m: float, y_m: float, relief_m: float) -> tuple[float, float, float]:
    return (x_m, y_m, 0.13 - 0.22 * x_m + relief_m)


def _feature(*outline_m: tuple[float, float], relief_m: float = -0.001) -> Array:
    return vec([_on_face(x_m, y_m, relief_m) for x_m, y_m in outline_m])


def face() -> list[Solid]:
    skull = loft(
        [
            Ring(_skull_ring(1.445, 0.055, 0.122, 0.0), SKIN, 0.8),
            Ring(_skull_ring(1.495, 0.102, 0.132, 0.085), SKIN, 0.95),
            Ring(_skull_ring(1.565, 0.115, 0.13, 0.118), SKIN),
            Ring(_skull_ring(1.675, 0.115, 0.13, 0.122), HAIR, 0.85),
            Ring(_skull_ring(1.728, 0.08, 0.09, 0.088), HAIR),
            Ring(tip(0, 1.748, 0), HAIR),
        ]
    ).repainted(HAIR, lambda centre_m: bool(centre_m[2] < 0.02 or centre_m[1] < 1.495))
    nose_base = symmetric((0, 1.63, 0.127), (0.027, 1.553, 0.122))
    nose = stud(nose_base, (0, 1.562, 0.168), SKIN)
    eye = _feature((0.025, 1.611), (0.076, 1.621), (0.071, 1.591), (0.03, 1.588))
    pupil = _feature((0.034, 1.614), (0.057, 1.618), (0.056, 1.59), (0.035, 1.589), relief_m=0.004)
    brow = _feature((0.016, 1.611), (0.018, 1.631), (0.083, 1.644), (0.083, 1.625), relief_m=0.003)
    moustache = _feature((0.0, 1.556), (0.052, 1.546), (0.08, 1.492), (0.0, 1.528))
    left = [
        stud(eye, _on_face(0.05, 1.603, 0.004), LINEN),
        stud(pupil, _on_face(0.045, 1.603, 0.008), PUPIL),
        stud(brow, _on_face(0.04, 1.628, 0.016), HAIR),
        stud(moustache, _on_face(0.03, 1.536, 0.026), HAIR),
    ]
    return [s.fixed_to("head") for s in (skull, nose, *left, *(s.mirrored() for s in left))]


def _helmet_shell() -> Solid:
    # The rim is level over the eyes, drops to guard the cheeks and flares over the neck.
    rim = symmetric(
        (0, 1.642, 0.158),
        (0.088, 1.652, 0.132),
        (0.112, 1.485, 0.098),
        (0.15, 1.535, -0.005),
        (0.152, 1.525, -0.10),
        (0.09, 1.505, -0.175),
        (0, 1.495, -0.198),
    )
    brow = symmetric(
        (0, 1.65, 0.162),
        (0.088, 1.658, 0.136),
        (0.126, 1.655, 0.078),
        (0.141, 1.648, 0),
        (0.122, 1.64, -0.078),
        (0.071, 1.635, -0.132),
        (0, 1.635, -0.15),
    )
    band_top = brow * (0.99, 1, 0.99) + (0, 0.034, 0)
    return loft(
        [
            Ring(tip(0, 1.73, 0), MAIL, 0.3),
            Ring(rim, STEEL, 0.6),
            Ring(brow, BRASS),
            Ring(band_top, STEEL, 0.85),
            Ring(oval(12, 1.748, 0.104, 0.116), STEEL),
            Ring(tip(0, 1.80, 0), STEEL),
        ],
        crease_deg=34,
    )


def _crest() -> Solid:
    """A horsehair fan, broad enough to show the team's colour from overhead."""

    def tuft(angle_deg: float, radius_m: float, half_width_m: float, shade: float) -> Ring:
        up, forward = math.cos(math.radians(angle_deg)), math.sin(math.radians(angle_deg))
        profile_m = ((0, radius_m), (half_width_m, radius_m - 0.024), (0.018, 0.115))
        return Ring(
            symmetric(*((x, 1.655 + r * up, r * forward) for x, r in profile_m)), TEAM, shade
        )

    return loft(
        [
            tuft(36, 0.235, 0.03, 0.9),
            tuft(12, 0.232, 0.052, 1.0),
            tuft(-16, 0.236, 0.062, 1.0),
            tuft(-44, 0.248, 0.062, 0.95),
            tuft(-72, 0.258, 0.054, 0.85),
            tuft(-96, 0.252, 0.036, 0.75),
            Ring(tip(0, 1.50, -0.25), TEAM, 0.65),
        ],
        crease_deg=40,
    )


def helmet() -> list[Solid]:
    nasal_base = symmetric((0, 1.72, 0.135), (0.03, 1.668, 0.151), (0, 1.608, 0.156))
    nasal = stud(nasal_base, (0, 1.665, 0.178), BRASS)
    return [solid.fixed_to("head") for solid in (_helmet_shell(), nasal, _crest())]
