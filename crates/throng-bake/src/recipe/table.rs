//! Typed access to a TOML document, with a line number on every error.

use std::path::{Path, PathBuf};

use glam::DVec3;
use throng_asset::UnknownName;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::Checked;
use crate::{BakeError, BakeErrorKind};

/// The keys of the top level, which are easily written under a heading by mistake.
pub(super) const TOP_KEYS: [&str; 26] = [
    "source",
    "clips_from",
    "parts_from",
    "retarget",
    "joint_pairs",
    "name_clips_after_files",
    "vertex_colors",
    "settable_morphs",
    "max_error",
    "fps",
    "scale",
    "facing",
    "texture_size",
    "leave_out",
    "socket_prefix",
    "only_listed_clips",
    "turnable",
    "default_skin",
    "clip",
    "socket",
    "mask",
    "material",
    "region",
    "skin",
    "outfit",
    "levels",
];

pub(super) type Parsed<T> = Result<T, BakeError>;

/// A value and the line that it is on.
#[derive(Clone, Debug)]
pub(super) struct Located<T> {
    pub value: T,
    pub line: usize,
}

/// A recipe's text and where it came from.
pub(super) struct File<'a> {
    path: &'a Path,
    text: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> File<'a> {
    pub fn new(path: &'a Path, text: &'a str) -> Self {
        let line_starts = text.match_indices('\n').map(|(at, _)| at + 1).collect();
        Self { path, text, line_starts }
    }

    pub fn parse(&self) -> Parsed<Spanned<DeValue<'a>>> {
        match DeTable::parse(self.text) {
            Ok(table) => Ok(Spanned::new(0..0, DeValue::Table(table.into_inner()))),
            Err(error) => {
                let line = self.line(error.span().map_or(0, |span| span.start));
                let written = self.text.lines().nth(line - 1).unwrap_or_default();
                let cause = error.message().trim().replace('\n', "; ");
                Err(self.error(line, format!("this is not TOML: {cause}{}", hint(written))))
            }
        }
    }

    fn line(&self, byte: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= byte) + 1
    }

    fn error(&self, line: usize, cause: String) -> BakeError {
        BakeErrorKind::Setting(cause).in_file(self.path).at_line(Some(line))
    }
}

/// The likely fix for a line that is not TOML.
fn hint(line: &str) -> &'static str {
    let lowercase = line.to_lowercase();
    let value = lowercase.split_once('=').map_or("", |(_, value)| value.trim());
    if line.contains(['“', '”', '‘', '’']) {
        "; use straight quotes"
    } else if line.contains('\\') {
        "; write a path with / or in 'single quotes'"
    } else if ["true", "false", "yes", "no", "on", "off"].contains(&value) {
        "; write true or false, in lower case"
    } else if value.starts_with('.')
        || (value.starts_with(|c: char| c.is_ascii_digit()) && value.contains(','))
    {
        "; write a number like 0.5"
    } else {
        ""
    }
}

/// One value of the document.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    file: &'a File<'a>,
    key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

/// A table whose keys are all known.
pub(super) struct Table<'a> {
    own: Value<'a>,
    entries: Vec<Value<'a>>,
}

impl<'a> Value<'a> {
    pub fn root(file: &'a File<'a>, value: &'a Spanned<DeValue<'a>>) -> Self {
        Self { file, key: "recipe", value }
    }

    pub fn line(self) -> usize {
        self.file.line(self.value.span().start)
    }

    pub fn locate<T>(self, value: T) -> Located<T> {
        Located { value, line: self.line() }
    }

    /// An error that says what the value should have been.
    pub fn expected(self, what: &str) -> BakeError {
        let written = self
            .file
            .text
            .get(self.value.span())
            .filter(|text| text.len() < 60 && !text.contains(char::is_control));
        let found = written
            .map_or_else(|| format!("this {}", self.value.get_ref().type_str()), String::from);
        self.file.error(self.line(), format!("`{}` must be {what}, not {found}", self.key))
    }

    pub fn is_string(self) -> bool {
        self.value.get_ref().is_str()
    }

    pub fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    pub fn string(self) -> Parsed<String> {
        self.value
            .get_ref()
            .as_str()
            .map(String::from)
            .ok_or_else(|| self.expected("text in quotes"))
    }

    pub fn name(self) -> Parsed<Located<String>> {
        Ok(self.locate(self.string()?))
    }

    /// A name that the recipe gives to something new.
    pub fn given_name(self) -> Parsed<Located<String>> {
        let name = self.name()?;
        if name.value.trim().is_empty() { Err(self.expected("a name")) } else { Ok(name) }
    }

    /// A path, relative to `folder`.
    pub fn file_path(self, folder: &Path) -> Parsed<Located<PathBuf>> {
        let written = self.string()?;
        if written.is_empty() || written.contains(char::is_control) {
            return Err(self.expected("a path, written with / or in 'single quotes'"));
        }
        Ok(self.locate(folder.join(written.replace('\\', "/"))))
    }

    pub fn flag(self) -> Parsed<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.expected("true or false"))
    }

    pub fn integer(self) -> Parsed<i64> {
        let parsed = match self.value.get_ref() {
            DeValue::Integer(digits) => i64::from_str_radix(digits.as_str(), digits.radix()).ok(),
            DeValue::Float(_) | DeValue::String(_) => {
                self.number().ok().filter(|x| x.fract() == 0.0 && x.abs() < 1e15).map(|x| x as i64)
            }
            _ => None,
        };
        parsed.ok_or_else(|| self.expected("a whole number"))
    }

    /// A number, in quotes or not, that is finite in single precision too.
    pub fn number(self) -> Parsed<f64> {
        let parsed = match self.value.get_ref() {
            DeValue::Float(digits) => digits.as_str().parse().ok(),
            DeValue::Integer(_) => self.integer().ok().map(|x| x as f64),
            DeValue::String(digits) => digits.trim().parse().ok(),
            _ => None,
        };
        parsed.filter(|&x: &f64| (x as f32).is_finite()).ok_or_else(|| self.expected("a number"))
    }

    /// A number that passes a test, which `what` puts into words.
    pub fn number_where(self, what: &str, is_allowed: impl Fn(f64) -> bool) -> Parsed<f64> {
        self.number().ok().filter(|&x| is_allowed(x)).ok_or_else(|| self.expected(what))
    }

    pub fn share(self) -> Parsed<f32> {
        Ok(self.number_where("a number from 0 to 1", |x| (0.0..=1.0).contains(&x))? as f32)
    }

    /// A number that passes the same check as the option of its name.
    pub fn checked_number(self, check: fn(f32) -> Checked<f32>) -> Parsed<f32> {
        check(self.number()? as f32)
            .map_err(|error| error.in_file(self.file.path).at_line(Some(self.line())))
    }

    pub fn vector(self) -> Parsed<DVec3> {
        match self.list(Self::number).as_deref() {
            Ok(&[x, y, z]) => Ok(DVec3::new(x, y, z)),
            _ => Err(self.expected("three numbers, as in [0, 1, 0]")),
        }
    }

    /// One of some words, in any case.
    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Parsed<T> {
        let word = self.value.get_ref().as_str().unwrap_or_default().trim();
        let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        found.map(|&(_, value)| value).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(name, _)| format!("{name:?}")).collect();
            self.expected(&format!("one of {}", names.join(", ")))
        })
    }

    /// The items of an array. Any other value is a list of one.
    pub fn list<T>(self, read: impl Fn(Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        match self.value.get_ref() {
            DeValue::Array(items) => {
                items.iter().map(|value| read(Self { value, ..self })).collect()
            }
            _ => Ok(vec![read(self)?]),
        }
    }

    /// A table whose keys are names. One with a dot in it needs no quotes.
    pub fn named<T>(self, read: fn(Self) -> Parsed<T>) -> Parsed<Vec<(Located<String>, T)>> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.expected("a table"))?;
        let mut found = Vec::new();
        for (key, value) in table {
            let (name, value) = (key.get_ref(), Self { value, ..self });
            if value.is_table() {
                for (rest, item) in value.named(read)? {
                    found.push((Located { value: format!("{name}.{}", rest.value), ..rest }, item));
                }
            } else {
                found.push((value.locate(name.to_string()), read(value)?));
            }
        }
        Ok(found)
    }

    /// A table with no keys but these, which may be written with hyphens.
    pub fn table(self, known: &[&'a str]) -> Parsed<Table<'a>> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.expected("a table"))?;
        let mut written: Vec<_> = table.iter().collect();
        written.sort_by_key(|(key, _)| key.span().start);
        let mut entries: Vec<Self> = Vec::new();
        for (key, value) in written {
            let (line, name) = (self.file.line(key.span().start), key.get_ref().replace('-', "_"));
            let Some(&key) = known.iter().find(|&&known| known == name) else {
                let unknown = UnknownName::new("key", key.get_ref(), known.iter().copied());
                let cause = if TOP_KEYS.contains(&name.as_str()) {
                    format!(
                        "`{name}` is inside `{}` here; move it above the first [heading]",
                        self.key
                    )
                } else {
                    format!("in `{}`, {unknown}", self.key)
                };
                return Err(self.file.error(line, cause));
            };
            if entries.iter().any(|entry| entry.key == key) {
                return Err(self.file.error(line, format!("`{key}` is given twice")));
            }
            entries.push(Self { file: self.file, key, value });
        }
        Ok(Table { own: self, entries })
    }
}

impl<'a> Table<'a> {
    pub fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(Value<'a>) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        self.entries.iter().find(|entry| entry.key == key).map(|&value| read(value)).transpose()
    }

    pub fn required<T>(&self, key: &str, read: impl FnOnce(Value<'a>) -> Parsed<T>) -> Parsed<T> {
        self.optional(key, read)?.ok_or_else(|| self.error(&format!("needs `{key}`")))
    }

    /// A list that is empty if its key is missing.
    pub fn list<T>(&self, key: &str, read: impl Fn(Value<'a>) -> Parsed<T>) -> Parsed<Vec<T>> {
        Ok(self.optional(key, |value| value.list(read))?.unwrap_or_default())
    }

    /// An error about the table as a whole.
    pub fn error(&self, cause: &str) -> BakeError {
        self.own.file.error(self.own.line(), format!("this `{}` {cause}", self.own.key))
    }
}
