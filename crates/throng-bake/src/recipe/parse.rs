//! Reads a recipe's keys and checks each value. Names are looked up later, in the source.

use std::path::{Path, PathBuf};

use throng_asset::data::{EventData, MAX_LEVELS};

use super::table::{File, Located, Parsed, TOP_KEYS, Value};
use super::{
    ClipEntry, ClipKey, LevelsEntry, MaskEntry, MaterialEntry, OutfitEntry, PairEntry, Recipe,
    RegionEntry, RootMotionEntry, SkinEntry, SocketEntry,
};
use crate::Retarget;
use crate::levels::LevelSettings;
use crate::limits::TEXTURE_SIDES;
use crate::options::{check_fps, check_max_error};
use crate::storage::Storage;

pub(super) fn parse(path: &Path, text: &str, storage: &Storage) -> Parsed<Recipe> {
    let file = File::new(path, text);
    let document = file.parse()?;
    let table = Value::root(&file, &document).table(&TOP_KEYS)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let default = Recipe::plain(path, storage);
    Ok(Recipe {
        source: Some(table.required("source", |value| value.file_path(folder))?),
        clip_files: table.list("clips_from", |value| value.file_path(folder))?,
        part_files: table.list("parts_from", |value| value.file_path(folder))?,
        retarget: table
            .optional("retarget", |value| value.choice(&Retarget::WORDS))?
            .unwrap_or_default(),
        joint_pairs: table.optional("joint_pairs", PairEntry::parse_all)?.unwrap_or_default(),
        names_clips_after_files: table
            .optional("name_clips_after_files", Value::flag)?
            .unwrap_or(false),
        uses_vertex_colors: table.optional("vertex_colors", Value::flag)?.unwrap_or(true),
        settable_morphs: table.list("settable_morphs", Value::name)?,
        max_error: table.optional("max_error", |value| value.checked_number(check_max_error))?,
        fps: table.optional("fps", |value| value.checked_number(check_fps))?,
        scale: table.optional("scale", positive)?.unwrap_or(default.scale),
        facing_degrees: table.optional("facing", facing)?,
        texture_side: table.optional("texture_size", texture_side)?,
        leave_out: table.list("leave_out", Value::name)?,
        socket_prefix: table
            .optional("socket_prefix", Value::string)?
            .unwrap_or(default.socket_prefix),
        only_listed_clips: table.optional("only_listed_clips", Value::flag)?.unwrap_or(false),
        clips: table.list("clip", clip)?,
        sockets: table.list("socket", SocketEntry::parse)?,
        masks: table.list("mask", MaskEntry::parse)?,
        turnable: table.list("turnable", Value::name)?,
        materials: table.list("material", |value| MaterialEntry::parse(value, folder))?,
        regions: table.list("region", |value| RegionEntry::parse(value, folder))?,
        default_skin: table.optional("default_skin", Value::given_name)?,
        skins: table.list("skin", |value| SkinEntry::parse(value, folder))?,
        outfits: table.list("outfit", OutfitEntry::parse)?,
        levels: table.optional("levels", levels)?.unwrap_or(default.levels),
        path: default.path,
        storage: default.storage,
    })
}

/// The file that a TOML document names as its source, if it is a recipe at all.
pub(super) fn source_of(path: &Path, text: &str) -> Option<PathBuf> {
    // Line by line, so that a fault elsewhere is reported and does not hide the recipe.
    let mut top_lines =
        text.lines().take_while(|line| line.contains('=') || !line.trim_start().starts_with('['));
    top_lines.find_map(|line| {
        let file = File::new(path, line);
        let document = file.parse().ok()?;
        let table = Value::root(&file, &document).table(&["source"]).ok()?;
        Some(
            table
                .required("source", |value| value.file_path(path.parent().unwrap_or(path)))
                .ok()?
                .value,
        )
    })
}

pub(super) fn positive(value: Value<'_>) -> Parsed<f64> {
    value.number_where("a number above 0", |x| x as f32 > 0.0)
}

fn seconds(value: Value<'_>) -> Parsed<Located<f32>> {
    Ok(value.locate(value.number_where("a time in seconds, from 0 up", |x| x >= 0.0)?.abs() as f32))
}

fn facing(value: Value<'_>) -> Parsed<f64> {
    let axes = [("+z", 0.0), ("z", 0.0), ("+x", 90.0), ("x", 90.0), ("-z", 180.0), ("-x", -90.0)];
    let degrees = value.choice(&axes).or_else(|_| value.number());
    degrees.map_err(|_| value.expected(r#""+z", "-z", "+x", "-x" or a number of degrees"#))
}

fn texture_side(value: Value<'_>) -> Parsed<u32> {
    let is_side = |x: f64| TEXTURE_SIDES.iter().any(|&side| f64::from(side) == x);
    Ok(value.number_where(&format!("one of {TEXTURE_SIDES:?}"), is_side)? as u32)
}

fn clip(value: Value<'_>) -> Parsed<ClipEntry> {
    let table = value.table(&[
        "name",
        "from",
        "skip",
        "start",
        "end",
        "loop",
        "fps",
        "root_motion",
        "ground_speed",
        "mirror",
        "events",
        "source_events",
    ])?;
    let name = table.optional("name", Value::name)?;
    let from = table.optional("from", |value| {
        let index =
            || value.number_where("a clip's name or index", |x| x >= 0.0 && x.fract() == 0.0);
        Ok(value.locate(if value.is_string() {
            ClipKey::Name(value.string()?)
        } else {
            ClipKey::Index(index()? as usize)
        }))
    })?;
    let by_name =
        name.clone().map(|name| Located { value: ClipKey::Name(name.value), line: name.line });
    let speed = |value: Value<'_>| value.number_where("a speed from 0 up", |x| x >= 0.0);
    let ground_speed = table.optional("ground_speed", speed)?.map(|speed| speed.abs() as f32);
    let root_motion = table.optional("root_motion", root_motion)?.flatten();
    if ground_speed.and(root_motion.as_ref()).is_some() {
        return Err(
            table.error("has `root_motion`, which gives it its speed, and a `ground_speed` too")
        );
    }
    Ok(ClipEntry {
        from: from.or(by_name).ok_or_else(|| table.error("needs `name` or `from`"))?,
        name: name.map(|name| name.value),
        skip: table.optional("skip", Value::flag)?.unwrap_or(false),
        start: table.optional("start", seconds)?,
        end: table.optional("end", seconds)?,
        looping: table.optional("loop", Value::flag)?,
        fps: table.optional("fps", |value| value.checked_number(check_fps))?,
        root_motion,
        ground_speed,
        mirror: table.optional("mirror", Value::flag)?.unwrap_or(false),
        events: table.list("events", event)?,
        source_events: table.optional("source_events", Value::flag)?.unwrap_or(true),
    })
}

fn root_motion(value: Value<'_>) -> Parsed<Option<RootMotionEntry>> {
    if !value.is_table() {
        let is_on = value
            .flag()
            .map_err(|_| value.expected("true, false or a table such as { turn = true }"))?;
        return Ok(is_on.then(RootMotionEntry::default));
    }
    let table = value.table(&["node", "vertical", "turn"])?;
    Ok(Some(RootMotionEntry {
        node: table.optional("node", Value::name)?,
        vertical: table.optional("vertical", Value::flag)?.unwrap_or(false),
        turn: table.optional("turn", Value::flag)?.unwrap_or(false),
    }))
}

fn event(value: Value<'_>) -> Parsed<Located<EventData>> {
    let table = value.table(&["name", "time", "int", "float", "string"])?;
    let time = table.required("time", seconds)?;
    let event = EventData {
        name: table.required("name", Value::string)?,
        time: time.value,
        int: table.optional("int", Value::integer)?.unwrap_or(0),
        float: table.optional("float", Value::number)?.unwrap_or(0.0) as f32,
        string: table.optional("string", Value::string)?.unwrap_or_default(),
    };
    Ok(Located { value: event, line: time.line })
}

fn levels(value: Value<'_>) -> Parsed<LevelsEntry> {
    let table = value.table(&[
        "automatic",
        "max_levels",
        "min_triangles",
        "ratio",
        "artist",
        "screen_shares",
    ])?;
    let count = |key: &str, what: &str, most: usize| {
        let is_count = |x: f64| x.fract() == 0.0 && (1.0..=most as f64).contains(&x);
        table.optional(key, |value| Ok(value.number_where(what, is_count)? as usize))
    };
    let ratio = |value: Value<'_>| {
        Ok(value.number_where("from 0.05 to 0.9", |x| (0.05..=0.9).contains(&x))? as f32)
    };
    let screen_shares = |value: Value<'_>| {
        let shares = value.list(|share| Ok(positive(share)? as f32))?;
        if shares.is_sorted_by(|a, b| a > b) {
            Ok(value.locate(shares))
        } else {
            Err(value.expected("falling from each level to the next"))
        }
    };
    let default = LevelSettings::default();
    Ok(LevelsEntry {
        settings: LevelSettings {
            automatic: table.optional("automatic", Value::flag)?.unwrap_or(default.automatic),
            max_levels: count(
                "max_levels",
                &format!("a whole number from 1 to {MAX_LEVELS}"),
                MAX_LEVELS,
            )?
            .unwrap_or(default.max_levels),
            min_triangles: count("min_triangles", "a whole number from 1 up", u32::MAX as usize)?
                .unwrap_or(default.min_triangles),
            ratio: table.optional("ratio", ratio)?.unwrap_or(default.ratio),
        },
        artist: table.optional("artist", Value::flag)?.unwrap_or(true),
        screen_shares: table.optional("screen_shares", screen_shares)?,
    })
}
