"""The materials, and the darker paints that vertex colours make of them."""

from dataclasses import dataclass

from spatial import Triple


@dataclass(frozen=True)
class Material:
    name: str
    color_linear: Triple
    roughness: float
    metallic: float = 0.0
    takes_team_color: bool = False
    emissive_linear: Triple | None = None


@dataclass(frozen=True)
class Paint:
    material: Material
    tint: Triple = (1.0, 1.0, 1.0)


# The tint stays grey, so that any team's colour comes out true.
TEAM = Paint(Material("team", (0.025, 0.15, 0.72), 0.85, takes_team_color=True))
# Metals are only partly metallic: they would be black in a viewer with nothing to reflect.
STEEL = Paint(Material("steel", (0.52, 0.56, 0.62), 0.4, metallic=0.3))
BRASS = Paint(Material("brass", (0.85, 0.52, 0.11), 0.4, metallic=0.3))
LEATHER = Paint(Material("leather", (0.27, 0.125, 0.05), 0.75))
LINEN = Paint(Material("linen", (0.86, 0.80, 0.64), 0.9))
SKIN = Paint(Material("skin", (0.82, 0.47, 0.30), 0.7))
FLAME = Paint(Material("flame", (0.0, 0.0, 0.0), 1.0, emissive_linear=(1.0, 0.36, 0.04)))
FLAME_CORE = Paint(Material("flame_core", (0.0, 0.0, 0.0), 1.0, emissive_linear=(1.0, 0.8, 0.3)))

MAIL = Paint(STEEL.material, (0.24, 0.26, 0.30))
DARK_LEATHER = Paint(LEATHER.material, (0.42, 0.40, 0.44))
HAIR = Paint(LEATHER.material, (0.62, 0.46, 0.36))
PUPIL = Paint(LEATHER.material, (0.05, 0.09, 0.25))
HOSE = Paint(LINEN.material, (0.075, 0.07, 0.085))
