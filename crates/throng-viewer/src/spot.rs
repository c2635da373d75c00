//! What the surface is made of where a unit was clicked.

use throng::glam::{Vec2, Vec3};
use throng::{Color, Crowd, Hit};

pub struct Spot {
    pub part: String,
    pub material: String,
    /// The base colour of the model's own skin, in sRGB.
    pub color: [u8; 3],
}

impl Spot {
    pub fn at(crowd: &Crowd, hit: Hit) -> Option<Self> {
        let model = crowd.model(crowd.model_of(hit.unit).ok()?).ok()?;
        let (data, points) = (model.data(), crowd.posed_vertices(hit.unit, 0).ok()?);
        let vertices = data.level_vertices(&data.meta.levels[0]);
        let triangles = model.levels().next()?.triangles().map(|it| it.map(|index| index as usize));
        let (_, shares, corners) = triangles
            .filter(|corners| usize::from(vertices[corners[0]].part) == hit.part)
            .filter_map(|corners| {
                let (distance, shares) =
                    nearest_point(corners.map(|it| points[it] - hit.position))?;
                Some((distance, shares, corners.map(|it| vertices[it])))
            })
            .min_by(|a, b| a.0.total_cmp(&b.0))?;

        let linear = |[red, green, blue, _]: [u8; 4]| {
            Vec3::from(Color::from_srgb(red, green, blue).to_linear())
        };
        let weighted = || corners.iter().zip(shares.to_array());
        let material = &data.meta.materials[corners[0].material()];
        let mut color: Vec3 = weighted().map(|(it, share)| linear(it.color) * share).sum();
        color *=
            Vec3::ONE.lerp(data.meta.team_color.into(), f32::from(corners[0].team_weight) / 255.0);
        if let Some(used) = material.base_color_texture {
            let uv = material
                .uv(weighted().map(|(it, share)| Vec2::from(it.uv.map(f32::from)) * share).sum());
            let texture = &data.meta.textures[used.texture as usize];
            let texel = [0, 1].map(|axis| {
                let side = texture.size[axis];
                used.wrap[axis].apply((uv[axis] * side as f32).floor() as i32, side as i32) as u32
            });
            color *= linear(data.texel(texture, 0, texel));
        }
        Some(Self {
            part: model.parts().nth(hit.part)?.into(),
            material: material.name.clone(),
            color: Color::from_linear(color.x, color.y, color.z).to_srgb(),
        })
    }
}

/// The distance from the origin to a point of a triangle, and that point's barycentric coordinates.
/// It is the nearest if the origin lies over the triangle.
fn nearest_point([a, b, c]: [Vec3; 3]) -> Option<(f32, Vec3)> {
    let normal = (b - a).cross(c - a).try_normalize()?;
    let areas = Vec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|it| it.dot(normal).max(0.0)));
    let shares = areas / areas.element_sum();
    shares.is_finite().then(|| ((a * shares.x + b * shares.y + c * shares.z).length(), shares))
}
