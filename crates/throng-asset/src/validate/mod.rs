//! Checks, once, everything that sampling and drawing later take for granted.

use glam::Vec3;

use crate::data::{
    AlphaMode, Channel, ClipData, LevelData, MAX_BONES, MAX_CLIP_SECONDS, MAX_CLIPS, MAX_LEVELS,
    MAX_MATERIALS, MAX_MORPH_CONTROLS, MAX_MORPHS, MAX_PARTS, MAX_TEXTURE_SIDE, Map, MaterialData,
    ModelData, MorphData, MorphDelta, Span, Storage, Vertex,
};

type Checked = Result<(), String>;

macro_rules! ensure {
    ($condition:expr, $($cause:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($cause)+));
        }
    };
}

mod variety;

pub(crate) fn validate(data: &ModelData) -> Checked {
    let meta = &data.meta;
    for (what, count, allowed) in [
        ("levels", meta.levels.len(), 1..=MAX_LEVELS),
        ("parts", meta.parts.len(), 1..=MAX_PARTS),
        ("materials", meta.materials.len(), 1..=MAX_MATERIALS),
        ("bones", meta.bones.len(), 1..=MAX_BONES),
        ("clips", meta.clips.len(), 0..=MAX_CLIPS),
        ("morph targets", meta.morphs.len(), 0..=MAX_MORPHS),
        ("settable morphs", meta.morph_controls.len(), 0..=MAX_MORPH_CONTROLS),
        ("frames", data.frames.len(), 1..=u32::MAX as usize),
    ] {
        ensure!(
            allowed.contains(&count),
            "it has {count} {what}, not {} to {}",
            allowed.start(),
            allowed.end()
        );
    }
    ensure!(is_box(meta.rest_bounds) && is_size(meta.rest_radius), "its bounds are not a box");
    ensure!(meta.pose_scale > 0.0 && is_size(meta.pose_scale), "its scale is {}", meta.pose_scale);
    ensure!(
        is_size(meta.max_error) && all_finite(&meta.team_color),
        "its error or team colour is not a number"
    );
    spans_are_disjoint(data)?;
    skeleton(data)?;
    frames(data)?;
    materials(data)?;
    for (index, checked) in meta.levels.iter().enumerate() {
        let most_weights = if index == 0 && !data.extra_weights.is_empty() { 8 } else { 4 };
        level(data, checked, most_weights).map_err(|cause| format!("level {index} {cause}"))?;
    }
    extra_weights(data)?;
    morphs(data)?;
    variety::variety(data)?;
    ensure!(
        meta.levels.is_sorted_by(|a, b| a.error <= b.error),
        "its levels are not in order of error"
    );
    for checked in &meta.clips {
        clip(data, checked).map_err(|cause| format!("clip {:?} {cause}", checked.name))?;
    }
    Ok(())
}

fn skeleton(data: &ModelData) -> Checked {
    let meta = &data.meta;
    for (index, node) in meta.nodes.iter().enumerate() {
        let rest = node.rest;
        ensure!(
            node.parent.is_none_or(|parent| (parent as usize) < index),
            "node {:?} comes before its parent",
            node.name
        );
        ensure!(
            rest.translation.is_finite() && rest.scale.is_finite() && rest.rotation.is_normalized(),
            "node {:?} has no valid rest pose",
            node.name
        );
    }
    let is_node = |node: u32| (node as usize) < meta.nodes.len();
    ensure!(
        meta.bones.iter().all(|bone| is_node(bone.node) && bone.node_from_bind.is_finite()),
        "a bone has no node or no valid matrix"
    );
    for socket in &meta.sockets {
        ensure!(
            is_node(socket.node)
                && (socket.bone as usize) < meta.bones.len()
                && socket.node_from_socket.is_finite()
                && socket.bind_from_socket.is_finite(),
            "socket {:?} has no node, bone or valid matrix",
            socket.name
        );
    }
    for mask in &meta.masks {
        ensure!(
            mask.weights.len() == meta.nodes.len() && mask.weights.iter().copied().all(is_share),
            "mask {:?} lacks a weight from 0 to 1 for each node",
            mask.name
        );
    }
    Ok(())
}

fn frames(data: &ModelData) -> Checked {
    ensure!(
        data.frames.len().checked_mul(data.meta.bones.len()) == Some(data.matrices.len()),
        "its bone texture does not hold each bone in each frame"
    );
    let halves = data.matrices.iter().flat_map(|matrix| matrix.0.as_flattened());
    ensure!(
        halves.fold(true, |all, x| all & x.is_finite()),
        "its bone texture holds NaN or infinity"
    );
    ensure!(
        all_finite(bytemuck::cast_slice(&data.frames))
            && all_finite(bytemuck::cast_slice(&data.root_keys))
            && all_finite(bytemuck::cast_slice(&data.vector_keys))
            && data.rotation_keys.iter().all(|key| key.time.is_finite()),
        "a frame or key holds NaN or infinity"
    );
    Ok(())
}

fn materials(data: &ModelData) -> Checked {
    for (index, texture) in data.meta.textures.iter().enumerate() {
        let [width, height] = texture.size;
        ensure!(
            texture.size.iter().all(|texels| (1..=MAX_TEXTURE_SIDE).contains(texels))
                && texture.side == width.max(height).next_power_of_two(),
            "texture {index} has {width} by {height} texels in a side of {}",
            texture.side
        );
        match texture.storage {
            Storage::Rgba8 => _ = slice(&data.texels, texture.texels, "texels")?,
            Storage::Bc7 { .. } => _ = slice(&data.blocks, texture.texels, "blocks")?,
        }
        ensure!(
            texture.mip_range(texture.mip_count() - 1).end == texture.texels.range().end,
            "texture {index} lacks some of its mip levels"
        );
    }
    for checked in &data.meta.materials {
        material(data, checked).map_err(|cause| format!("material {:?} {cause}", checked.name))?;
    }
    Ok(())
}

fn material(data: &ModelData, material: &MaterialData) -> Checked {
    let cutoff = if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.0 };
    ensure!(
        all_finite(&material.uv_min)
            && all_finite(&material.uv_extent)
            && all_finite(&[cutoff, material.normal_scale]),
        "holds NaN or infinity"
    );
    let mean = material.mean;
    let factors = [material.metallic, material.roughness, material.occlusion_strength];
    ensure!(
        factors.into_iter().chain([mean.metallic, mean.roughness, mean.occlusion]).all(is_share)
            && material.emissive.into_iter().chain(mean.emissive).all(is_size),
        "has a factor out of range"
    );
    let maps = Map::ALL.map(|map| (material.map(map), map.is_srgb()));
    for (used, is_srgb) in maps.into_iter().chain([(material.region_texture, false)]) {
        let Some(used) = used else { continue };
        let texture = data.meta.textures.get(used.texture as usize);
        ensure!(
            texture.is_some_and(|texture| {
                texture.srgb == is_srgb && u32::from(used.max_mip) < texture.mip_count()
            }),
            "uses a texture or mip level that does not exist, or is in the wrong colour space"
        );
    }
    Ok(())
}

fn level(data: &ModelData, level: &LevelData, most_weights: u8) -> Checked {
    ensure!((1..=most_weights).contains(&level.weights), "has {} weights a vertex", level.weights);
    ensure!(
        is_size(level.error)
            && is_size(level.area)
            && all_finite(&level.color)
            && level.screen_share.is_none_or(is_size),
        "has a measurement that is negative or not a number"
    );
    let vertices = slice(&data.vertices, level.vertices, "vertices")?;
    for (index, checked) in vertices.iter().enumerate() {
        vertex(data, checked, level.weights.min(4))
            .map_err(|cause| format!("vertex {index} {cause}"))?;
    }
    ensure!(!level.draws.is_empty(), "has no triangles");
    ensure!(level.draws.is_sorted_by(|a, b| a.facing < b.facing), "has draws out of order");
    for draw in &level.draws {
        let indices = slice(&data.indices, draw.indices, "indices")?;
        ensure!(
            !indices.is_empty() && indices.len().is_multiple_of(3),
            "has a draw that is not whole triangles"
        );
        ensure!(
            indices.iter().all(|&index| index < level.vertices.count),
            "has an index out of range"
        );
        let owner =
            |index: u32| (vertices[index as usize].part, vertices[index as usize].material());
        ensure!(
            data.draw_triangles(draw)
                .iter()
                .all(|&[a, b, c]| owner(a) == owner(b) && owner(a) == owner(c)),
            "has a triangle in two parts or materials"
        );
    }
    Ok(())
}

fn vertex(data: &ModelData, vertex: &Vertex, most_weights: u8) -> Checked {
    let meta = &data.meta;
    ensure!(usize::from(vertex.part) < meta.parts.len(), "is in a part that does not exist");
    ensure!(vertex.material() < meta.materials.len(), "has a material that does not exist");
    ensure!(
        vertex.bones.iter().all(|&bone| usize::from(bone) < meta.bones.len()),
        "follows a bone that does not exist"
    );
    let used = &vertex.weights[..usize::from(most_weights)];
    ensure!(
        vertex.weights.is_sorted_by(|a, b| a >= b)
            && used.iter().map(|&weight| u32::from(weight)).sum::<u32>() == 255
            && vertex.influences().count() <= used.len(),
        "has the weights {:?}",
        vertex.weights
    );
    Ok(())
}

fn extra_weights(data: &ModelData) -> Checked {
    let extras = &data.extra_weights;
    ensure!(
        extras.is_empty() || extras.len() == data.meta.levels[0].vertices.count as usize,
        "its extra weights are not one for each vertex of level 0"
    );
    for (index, extra) in extras.iter().enumerate() {
        ensure!(
            extra.bones.iter().all(|&bone| usize::from(bone) < data.meta.bones.len())
                && extra.weights.is_sorted_by(|a, b| a >= b)
                && extra.weights.map(u32::from).iter().sum::<u32>() <= 255,
            "vertex {index} has the extra weights {:?} on bones {:?}",
            extra.weights,
            extra.bones
        );
    }
    Ok(())
}

fn morphs(data: &ModelData) -> Checked {
    let (meta, deltas) = (&data.meta, &data.morph_deltas);
    for morph in &meta.morphs {
        let [low, high] = morph.range;
        let holds = |weight: f32| (low..=high).contains(&weight);
        let holds_control = |control: u8| {
            usize::from(control) < meta.morph_controls.len()
                && holds(-morph.default)
                && holds(1.0 - morph.default)
        };
        ensure!(
            meta.bones.iter().any(|bone| bone.node == morph.node)
                && all_finite(&[low, high, morph.default])
                && holds(0.0)
                && morph.control.is_none_or(holds_control),
            "a morph target has no bone, control or valid range"
        );
    }
    let in_range =
        |(weight, morph): (&f32, &MorphData)| (morph.range[0]..=morph.range[1]).contains(weight);
    ensure!(
        data.frames.len().checked_mul(meta.morphs.len()) == Some(data.morph_weights.len())
            && data.morph_weights.iter().zip(meta.morphs.iter().cycle()).all(in_range),
        "it lacks a weight in range for each morph target in each frame"
    );
    let is_valid = |delta: &MorphDelta| {
        (delta.vertex as usize) < data.vertices.len()
            && (delta.morph as usize) < meta.morphs.len()
            && delta.offsets().iter().all(|offset| offset.is_finite())
    };
    ensure!(
        deltas.is_sorted_by(|a, b| (a.vertex, a.morph) < (b.vertex, b.morph))
            && deltas.iter().all(is_valid),
        "its morph targets are out of order, or move a vertex that does not exist"
    );
    Ok(())
}

fn clip(data: &ModelData, clip: &ClipData) -> Checked {
    ensure!(
        is_size(clip.start) && (clip.start..=MAX_CLIP_SECONDS).contains(&clip.duration),
        "runs from {} s to {} s",
        clip.start,
        clip.duration
    );
    ensure!(
        is_box(clip.bounds)
            && is_size(clip.radius)
            && is_size(clip.error)
            && is_size(clip.ground_speed),
        "has no valid bounds, error or speed"
    );
    let frames = slice(&data.frames, clip.frames, "frames")?;
    ensure!(
        !frames.is_empty() && frames.is_sorted_by_key(|frame| frame.time),
        "has no frames, or frames out of order"
    );
    ensure!(
        frames.iter().all(|frame| (0.0..=clip.duration).contains(&frame.time)),
        "has frames outside its {} s",
        clip.duration
    );
    let root_keys = slice(&data.root_keys, clip.root_keys, "root keys")?;
    ensure!(
        root_keys.is_empty() || root_keys.len() == frames.len(),
        "lacks a root key for each frame"
    );
    ensure!(
        clip.tracks.is_sorted_by(|a, b| (a.node, a.channel) < (b.node, b.channel)),
        "has tracks out of order"
    );
    for track in &clip.tracks {
        let in_order = match track.channel {
            Channel::Rotation => {
                slice(&data.rotation_keys, track.keys, "keys")?.is_sorted_by_key(|key| key.time)
            }
            _ => slice(&data.vector_keys, track.keys, "keys")?.is_sorted_by_key(|key| key.time),
        };
        ensure!(
            in_order && track.keys.count > 0 && (track.node as usize) < data.meta.nodes.len(),
            "has a track with no node, no keys or keys out of order"
        );
    }
    ensure!(
        clip.events.is_sorted_by_key(|event| event.time)
            && clip.events.iter().all(|event| (0.0..=clip.duration).contains(&event.time) && event.float.is_finite()),
        "has events out of order or outside it"
    );
    Ok(())
}

/// Each span is checked and uploaded in turn, so shared data would multiply time and memory.
fn spans_are_disjoint(data: &ModelData) -> Checked {
    let (levels, clips) = (&data.meta.levels, &data.meta.clips);
    let disjoint = |mut spans: Vec<Span>| {
        spans.retain(|span| span.count > 0);
        spans.sort_by_key(|span| span.first);
        spans.is_sorted_by(|a, b| a.range().end <= b.range().start)
    };
    let texels = |exact: bool| {
        let alike = data.meta.textures.iter().filter(|t| (t.storage == Storage::Rgba8) == exact);
        alike.map(|texture| texture.texels).collect()
    };
    ensure!(
        disjoint(levels.iter().map(|level| level.vertices).collect())
            && disjoint(
                levels.iter().flat_map(|level| &level.draws).map(|draw| draw.indices).collect()
            )
            && disjoint(texels(false))
            && disjoint(texels(true)),
        "two levels or textures overlap"
    );
    let keys = |rotations: bool| {
        let tracks = clips.iter().flat_map(|clip| &clip.tracks);
        let alike = tracks.filter(|track| (track.channel == Channel::Rotation) == rotations);
        alike.map(|track| track.keys).collect()
    };
    ensure!(
        disjoint(clips.iter().map(|clip| clip.frames).collect())
            && disjoint(clips.iter().map(|clip| clip.root_keys).collect())
            && disjoint(keys(true))
            && disjoint(keys(false)),
        "two clips or tracks overlap"
    );
    Ok(())
}

fn slice<'a, T>(items: &'a [T], span: Span, what: &str) -> Result<&'a [T], String> {
    items.get(span.range()).ok_or_else(|| format!("has {what} out of range"))
}

fn all_finite(numbers: &[f32]) -> bool {
    numbers.iter().all(|x| x.is_finite())
}

fn is_share(x: f32) -> bool {
    (0.0..=1.0).contains(&x)
}

fn is_size(x: f32) -> bool {
    x.is_finite() && x >= 0.0
}

fn is_box([low, high]: [[f32; 3]; 2]) -> bool {
    (Vec3::from(high) - Vec3::from(low)).to_array().into_iter().all(is_size)
}
