//! What the program prints.

use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::progress::suspend;

/// A command's result, for people and for scripts.
#[derive(Clone)]
pub struct Report {
    pub text: String,
    pub json: Value,
}

impl Report {
    /// Adds the fields of a JSON object.
    pub fn with_fields(mut self, more: Value) -> Self {
        if let (Value::Object(fields), Value::Object(more)) = (&mut self.json, more) {
            fields.extend(more);
        }
        self
    }

    pub fn print(&self, as_json: bool) -> Result<()> {
        let shown =
            if as_json { harmless_json(&self.json) } else { harmless(self.text.trim_end()) };
        match suspend(|| writeln!(std::io::stdout(), "{shown}")) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(error).context("cannot write to stdout")
            }
            _ => Ok(()),
        }
    }
}

/// Prints a line on stderr. If that is closed, there is nobody left to tell.
pub fn note(line: &str) {
    suspend(|| writeln!(std::io::stderr(), "{}", harmless(line)).ok());
}

/// Names come from files, and must not steer the terminal.
fn harmless(text: &str) -> String {
    text.replace(|c: char| steers(c) && c != '\n', "\u{fffd}")
}

/// A name that cannot pass for a line of the program's own.
pub fn one_line(name: &str) -> String {
    name.replace(steers, "\u{fffd}")
}

/// Control characters, and those that reorder the text round them.
fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// JSON need only escape some of those.
fn harmless_json(json: &Value) -> String {
    let escape = |c: char| if steers(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    json.to_string().chars().map(escape).collect()
}

/// An `f32` with the digits that it has, not those that widening it would add.
pub fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().map_or(Value::Null, Value::from)
}
