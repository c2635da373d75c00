"""The sword, the torch and the shield, each with its origin in the fist that holds it."""

from palette import BRASS, DARK_LEATHER, FLAME, FLAME_CORE, LEATHER, LINEN, STEEL, TEAM
from shapes import Ring, Solid, loft, oval, rectangle, symmetric, tip
from spatial import Array, X, turn, vec


def sword() -> list[Solid]:
    """The blade points along +Y, with its edges towards +Z and -Z."""
    blade = loft(
        [
            Ring(oval(4, 0.085, 0.014, 0.04), STEEL, 0.8),
            Ring(oval(4, 0.17, 0.02, 0.05), STEEL),
            Ring(oval(4, 0.67, 0.017, 0.043), STEEL),
            Ring(tip(0, 0.79, 0), STEEL),
        ],
        crease_deg=15,
    )
    guard = loft(
        [
            Ring(rectangle(-0.125, 0.015, 0.021, 0.106), BRASS),
            Ring(rectangle(-0.07, 0.014, 0.012, 0.088), BRASS, 0.85),
            Ring(rectangle(0.0, 0.024, 0.022, 0.086), BRASS),
            Ring(rectangle(0.07, 0.014, 0.012, 0.088), BRASS, 0.85),
            Ring(rectangle(0.125, 0.015, 0.021, 0.106), BRASS),
        ],
        crease_deg=30,
    ).placed((0, 0, 0), turn(X, -90))
    hilt = loft(
        [
            Ring(oval(6, 0.075, 0.018, 0.021), DARK_LEATHER),
            Ring(oval(6, -0.082, 0.016, 0.018), BRASS, 0.8),
            Ring(oval(6, -0.11, 0.03, 0.036), BRASS),
            Ring(tip(0, -0.145, 0), BRASS),
        ]
    )
    return [blade, guard, hilt]


def torch() -> list[Solid]:
    """The flame is towards +Y, and its middle 0.8 m from the fist."""
    staff = loft(
        [
            Ring(oval(5, -0.16, 0.016, 0.016), LEATHER),
            Ring(oval(5, 0.54, 0.02, 0.02), DARK_LEATHER),
            Ring(oval(5, 0.57, 0.042, 0.042), DARK_LEATHER),
            Ring(oval(5, 0.68, 0.048, 0.048), DARK_LEATHER),
        ]
    )
    flame = loft(
        [
            Ring(oval(5, 0.66, 0.05, 0.05), FLAME_CORE),
            Ring(oval(5, 0.74, 0.082, 0.082), FLAME_CORE),
            Ring(oval(5, 0.82, 0.066, 0.066, 0.008), FLAME),
            Ring(oval(5, 0.91, 0.03, 0.03, -0.012), FLAME),
            Ring(tip(0.015, 1.02, 0.01), FLAME),
        ]
    )
    return [staff, flame]


# The board sits towards the elbow (+X), so that the forearm lies along its back.
BOARD_CENTRE_M = (0.04, -0.02, 0.028)


def _on_board(x_m: float, y_m: float, relief_m: float) -> tuple[float, float, float]:
    """The board is two planes that meet in a ridge down the middle."""
    return (x_m, y_m, 0.135 - 0.2 * abs(x_m) + relief_m)


def _outline(scale: float, relief_m: float) -> Array:
    heater_m = ((0, 0.30), (0.235, 0.26), (0.24, 0.03), (0.195, -0.14), (0.11, -0.28), (0, -0.375))
    return symmetric(*(_on_board(x * scale, y * scale, relief_m) for x, y in heater_m))


def shield() -> list[Solid]:
    """A heater shield: +Y is its top and +Z the way it faces."""
    board = loft(
        [
            Ring(tip(*_on_board(0, 0, -0.028)), LEATHER),
            Ring(_outline(1.0, -0.028), STEEL, 0.7),
            Ring(_outline(0.985, 0.006), STEEL),
            Ring(_outline(0.87, 0.0), TEAM, 0.85),
            Ring(tip(*_on_board(0, 0, 0)), TEAM),
        ],
        crease_deg=18,
    )

    def chevron_section(x_m: float, y_m: float, half_height_m: float) -> Ring:
        corners_m = ((1, -0.004), (0.9, 0.006), (-0.9, 0.006), (-1, -0.004))
        points_m = [
            _on_board(x_m, y_m + up * half_height_m, relief_m) for up, relief_m in corners_m
        ]
        return Ring(vec(points_m), LINEN)

    chevron = loft(
        [
            chevron_section(-0.175, -0.045, 0.045),
            chevron_section(0, 0.115, 0.05),
            chevron_section(0.175, -0.045, 0.045),
        ],
        crease_deg=10,
    )
    boss_base = symmetric(
        _on_board(0, -0.02, -0.002), _on_board(0.05, -0.09, -0.002), _on_board(0, -0.17, -0.002)
    )
    boss = loft([Ring(boss_base, BRASS, 0.8), Ring(tip(*_on_board(0, -0.09, 0.03)), BRASS)], 10)
    handle = loft(
        [
            Ring(rectangle(-0.11, 0.016, 0.012, 0.125), DARK_LEATHER),
            Ring(rectangle(-0.07, 0.016, 0.014), DARK_LEATHER),
            Ring(rectangle(0.07, 0.016, 0.014), DARK_LEATHER),
            Ring(rectangle(0.11, 0.016, 0.012, 0.125), DARK_LEATHER),
        ]
    )
    return [*(solid.placed(BOARD_CENTRE_M) for solid in (board, chevron, boss)), handle]
