//! Reads Throng's conventions from glTF `extras`.

use serde::Deserialize;
use serde_json::Value;
use throng_asset::data::EventData;

use crate::source::{Clip, TIME_ROUNDING_SECONDS};

/// One field of an `extras` object, or null.
///
/// Blender's custom properties hold no lists of objects, so a string of JSON counts as that JSON.
pub(super) fn field(extras: &Value, name: &str) -> Value {
    let value = &extras[name];
    value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| value.clone())
}

#[derive(Deserialize)]
struct Event {
    name: String,
    time: f32,
    #[serde(default)]
    int: i64,
    #[serde(default)]
    float: f32,
    #[serde(default)]
    string: String,
}

/// Sets a clip's events and loop flag. Other tools write extras too, so faults only give warnings.
pub(super) fn read_into_clip(extras: &Value, clip: &mut Clip, mut warn: impl FnMut(String)) {
    match field(extras, "loop") {
        Value::Null => {}
        Value::Bool(flag) => clip.looping = Some(flag),
        Value::Number(number) => clip.looping = Some(number.as_f64() != Some(0.0)),
        _ => warn("\"loop\" in its extras is neither true nor false, and is ignored".into()),
    }
    let events = match field(extras, "events") {
        Value::Null => Vec::new(),
        Value::Array(events) => events,
        single => vec![single],
    };
    for (index, event) in events.into_iter().enumerate() {
        let cause = match Event::deserialize(event) {
            Err(error) => error.to_string(),
            Ok(event) if !event.float.is_finite() => "its float is out of range".into(),
            Ok(event) if !(0.0..=clip.end + TIME_ROUNDING_SECONDS).contains(&event.time) => {
                format!("{:?} at {} s is outside the clip's {} s", event.name, event.time, clip.end)
            }
            Ok(Event { name, time, int, float, string }) => {
                clip.events.push(EventData { name, time: time.min(clip.end), int, float, string });
                continue;
            }
        };
        warn(format!("event {index} in its extras is left out: {cause}"));
    }
}
