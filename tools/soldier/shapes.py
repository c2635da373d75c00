"""Closed, painted solids, and their conversion to indexed triangles."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from palette import Material, Paint
from spatial import IDENTITY, Array, Triple, cross, length, unit, vec

Weights = dict[str, float]


@dataclass(frozen=True)
class Face:
    corners: tuple[int, ...]
    paint: Paint


@dataclass(frozen=True)
class Ring:
    """One cross-section of a loft. `paint` covers the band from here to the next ring."""

    points_m: Array
    paint: Paint
    shade: float = 1.0


@dataclass(frozen=True)
class Solid:
    points_m: Array
    shades: tuple[float, ...]
    faces: tuple[Face, ...]
    crease_deg: float
    weights: tuple[Weights, ...] = ()

    def placed(self, offset_m: Triple | Array, rotation: Array = IDENTITY) -> "Solid":
        return replace(self, points_m=self.points_m @ rotation.T + vec(offset_m))

    def skinned(self, weights_at: Callable[[Array], Weights]) -> "Solid":
        return replace(self, weights=tuple(weights_at(point) for point in self.points_m))

    def fixed_to(self, joint: str) -> "Solid":
        return self.skinned(lambda _: {joint: 1.0})

    def repainted(self, paint: Paint, where: Callable[[Array], bool]) -> "Solid":
        """Paints the faces whose centres satisfy `where`."""
        faces = (
            replace(f, paint=paint) if where(self.points_m[list(f.corners)].mean(axis=0)) else f
            for f in self.faces
        )
        return replace(self, faces=tuple(faces))

    def inside_out(self) -> "Solid":
        # Keeping the first corner keeps each quad's diagonal, so mirror images match.
        faces = (Face((f.corners[0], *f.corners[:0:-1]), f.paint) for f in self.faces)
        return replace(self, faces=tuple(faces))

    def mirrored(self) -> "Solid":
        """The right-hand twin of a solid on the left."""
        weights = tuple(
            {(j[:-2] + "_r" if j.endswith("_l") else j): w for j, w in point.items()}
            for point in self.weights
        )
        return replace(self.inside_out(), points_m=self.points_m * (-1, 1, 1), weights=weights)

    def area_vector_m2(self, face: Face) -> Array:
        points_m = self.points_m[list(face.corners)]
        return vec(np.cross(points_m, np.roll(points_m, -1, axis=0)).sum(axis=0) / 2)


def oval(
    sides: int, y_m: float, half_width_m: float, half_depth_m: float, z_m: float = 0.0
) -> Array:
    """A level ring that starts at the front and goes round by the left."""
    angles_rad = np.arange(sides) * math.tau / sides
    x_m, depth_m = half_width_m * np.sin(angles_rad), half_depth_m * np.cos(angles_rad)
    return np.column_stack([x_m, np.full(sides, y_m), z_m + depth_m])


def rectangle(y_m: float, half_width_m: float, half_depth_m: float, z_m: float = 0.0) -> Array:
    corners = ((1, 1), (1, -1), (-1, -1), (-1, 1))
    return np.array([(x * half_width_m, y_m, z_m + z * half_depth_m) for x, z in corners])


def symmetric(*left_half_m: Triple) -> Array:
    """A ring completed by mirroring; points on the centre line are not repeated."""
    right_half_m = [(-x, y, z) for x, y, z in reversed(left_half_m) if x != 0]
    return np.array([*left_half_m, *right_half_m], dtype=np.float64)


def tip(x_m: float, y_m: float, z_m: float) -> Array:
    """A ring of one point, which closes a loft as a cone."""
    return np.array([[x_m, y_m, z_m]], dtype=np.float64)


def loft(rings: Sequence[Ring], crease_deg: float = 50.0) -> Solid:
    """Joins the rings, caps both ends and turns the faces outward."""
    starts = np.cumsum([0, *(len(ring.points_m) for ring in rings)])
    loops = [tuple(range(start, end)) for start, end in itertools.pairwise(starts)]
    faces = []
    for ring, a, b in zip(rings, loops, loops[1:]):
        sides = max(len(a), len(b))
        for i in range(sides):
            quad = [a[i % len(a)], a[(i + 1) % len(a)], b[(i + 1) % len(b)], b[i % len(b)]]
            if i >= sides / 2:  # mirrors the diagonals, so that bent quads are symmetric
                quad = quad[1:] + quad[:1]
            faces.append(Face(tuple(dict.fromkeys(quad)), ring.paint))
    caps = (Face(loops[0][::-1], rings[0].paint), Face(loops[-1], rings[-1].paint))
    solid = Solid(
        np.vstack([ring.points_m for ring in rings]),
        tuple(ring.shade for ring in rings for _ in ring.points_m),
        (*faces, *(cap for cap in caps if len(cap.corners) > 1)),
        crease_deg,
    )
    volume_m3 = sum(solid.points_m[f.corners[0]] @ solid.area_vector_m2(f) for f in solid.faces) / 3
    return solid if volume_m3 > 0 else solid.inside_out()


def stud(outline_m: Array, peak_m: Triple, paint: Paint) -> Solid:
    """A faceted pyramid: the cheapest closed shape for a small detail."""
    return loft([Ring(outline_m, paint, 0.85), Ring(tip(*peak_m), paint)], crease_deg=10)


@dataclass(frozen=True)
class Vertex:
    position_m: tuple[float, ...]
    normal: tuple[float, ...]
    color_linear: tuple[float, ...]
    weights: tuple[tuple[str, float], ...]


def triangulate(solids: Sequence[Solid]) -> dict[Material, list[Vertex]]:
    """Three vertices a triangle, with normals smoothed across edges flatter than the crease."""
    triangles: dict[Material, list[Vertex]] = {}
    for solid in solids:
        normals = [unit(solid.area_vector_m2(face)) for face in solid.faces]
        min_cosine = math.cos(math.radians(solid.crease_deg))
        for face, normal in zip(solid.faces, normals):
            vertices = []
            for corner in face.corners:
                around = [n for f, n in zip(solid.faces, normals) if corner in f.corners]
                smooth = unit(np.sum([n for n in around if n @ normal > min_cosine], axis=0))
                vertices.append(
                    Vertex(
                        tuple(solid.points_m[corner]),
                        tuple(smooth.round(6)),
                        tuple(solid.shades[corner] * channel for channel in face.paint.tint),
                        tuple(solid.weights[corner].items()) if solid.weights else (),
                    )
                )
            for b, c in itertools.pairwise(vertices[1:]):
                first_m = vec(vertices[0].position_m)
                if length(cross(vec(b.position_m) - first_m, vec(c.position_m) - first_m)) < 1e-9:
                    raise ValueError(f"degenerate triangle at {first_m}")
                triangles.setdefault(face.paint.material, []).extend((vertices[0], b, c))
    return triangles
