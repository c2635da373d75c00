//! Edits a recipe's text in place, however its lists and tables are written, and loses no comment.
//!
//! `toml_edit` drops the comments round whatever it removes, so removals cut the text itself.
//! An edit gives `None` if the text is not shaped like a recipe.

use std::ops::Range;

use toml_edit::{
    Array, Document, DocumentMut, InlineTable, Item, RawString, Table, TableLike, Value,
};

/// A key at the top level, in one of its tables, or in one entry of a list of tables.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    within: Option<(&'a str, usize)>,
    key: &'a str,
}

impl<'a> Place<'a> {
    pub fn top(key: &'a str) -> Self {
        Self { within: None, key }
    }

    pub fn in_clip(entry: usize, key: &'a str) -> Self {
        Self::in_list("clip", entry, key)
    }

    /// A table counts as a list of one.
    pub fn in_list(list: &'a str, entry: usize, key: &'a str) -> Self {
        Self { within: Some((list, entry)), key }
    }

    fn get(self, root: &Item) -> Option<&Item> {
        let parent = match self.within {
            Some((list, entry)) => {
                Self::top(list).get(root).map(|list| list.get(entry).unwrap_or(list))?
            }
            None => root,
        };
        parent.get(spelling(parent.as_table_like()?, self.key))
    }

    fn parent_mut(self, root: &mut Item) -> Option<&mut dyn TableLike> {
        let Some((list, entry)) = self.within else { return root.as_table_like_mut() };
        let key = spelling(root.as_table_like()?, list);
        let list = root.as_table_like_mut()?.entry(&key).or_insert(Item::Table(Table::new()));
        let entry = if list.is_table_like() { list } else { list.get_mut(entry)? };
        // A socket may be written as its node's name alone.
        if let Some(name) = entry.as_value().filter(|value| value.is_str()) {
            let mut table = InlineTable::from_iter([("node", name.as_str()?)]);
            *table.decor_mut() = name.decor().clone();
            *entry = Value::from(table).into();
        }
        entry.as_table_like_mut()
    }
}

/// A key as the table has it, which may be with hyphens.
fn spelling(table: &dyn TableLike, key: &str) -> String {
    let mut written = table.iter().map(|(written, _)| written);
    written.find(|written| written.replace('-', "_") == key).unwrap_or(key).into()
}

/// An `f32` with the digits that it has, not those that widening it would add.
pub(super) fn number(value: f32) -> Value {
    value.to_string().parse().unwrap_or(f64::NAN).into()
}

pub(super) fn set(text: &str, place: Place<'_>, value: Value) -> Option<String> {
    let document = Document::parse(text).ok()?;
    let text = match place.get(document.as_item()) {
        Some(Item::Table(table)) => without_table(text, table)?,
        None if place.within.is_none() => below_example(text, place.key).unwrap_or(text.into()),
        _ => text.into(),
    };
    edited(&text, place, |table, key| {
        match table.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) => {
                let decor = old.decor().clone();
                *old = value;
                *old.decor_mut() = decor;
            }
            None => _ = table.insert(key, value.into()),
        }
        Some(())
    })
}

/// Removes a top-level value, if it is there.
pub(super) fn unset(text: &str, key: &str) -> Option<String> {
    let document = Document::parse(text).ok()?;
    let found = document.get_key_value(&spelling(document.as_table(), key));
    let Some((key, value)) = found else { return Some(text.into()) };
    Some(erased(text, key.span()?.start..value.span()?.end))
}

/// Adds to the end of a list. A new top-level list of tables is written under headings.
pub(super) fn push(text: &str, place: Place<'_>, value: Value) -> Option<String> {
    let text = with_brackets(text, place)?;
    let is_array = place.get(Document::parse(&text).ok()?.as_item()).is_some_and(Item::is_array);
    if let (Value::InlineTable(fields), None, false) = (&value, place.within, is_array) {
        return Some(format!(
            "{}\n\n[[{}]]\n{}",
            text.trim_end(),
            place.key,
            fields.clone().into_table()
        ));
    }
    edited(&text, place, |table, key| {
        let mut empty = Array::new();
        empty.set_trailing(if value.is_inline_table() && place.within.is_some() {
            "\n"
        } else {
            ""
        });
        match table.entry(key).or_insert(Value::from(empty).into()) {
            Item::ArrayOfTables(tables) => {
                tables.push(value.as_inline_table()?.clone().into_table())
            }
            list => push_in_style(list.as_array_mut()?, value),
        }
        Some(())
    })
}

/// Removes the item with this index from a list.
pub(super) fn remove(text: &str, place: Place<'_>, index: usize) -> Option<String> {
    let text = &with_brackets(text, place)?;
    let document = Document::parse(text).ok()?;
    let item = place.get(document.as_item())?.get(index)?;
    if let Item::Table(table) = item {
        return without_table(text, table);
    }
    let Range { start, end } = item.span()?;
    if let Some(comma) = comma_after(text, end) {
        return Some(erased(&erased(text, comma..comma + 1), start..end));
    }
    let joined = text[..start].strip_suffix(", ").filter(|before| !last_line(before).contains('#'));
    Some(erased(text, joined.map_or(start, str::len)..end))
}

fn edited(
    text: &str,
    place: Place<'_>,
    edit: impl FnOnce(&mut dyn TableLike, &str) -> Option<()>,
) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    let table = place.parent_mut(document.as_item_mut())?;
    let key = spelling(table, place.key);
    edit(table, &key)?;
    Some(document.to_string())
}

/// Writes a list of one, which a recipe may give as its item, as a list.
pub(super) fn with_brackets(text: &str, place: Place<'_>) -> Option<String> {
    edited(text, place, |table, key| {
        let Some(item) = table.get_mut(key) else { return Some(()) };
        *item = match std::mem::take(item) {
            Item::Table(mut table) => {
                table.set_dotted(false);
                table.set_implicit(false);
                Item::ArrayOfTables([table].into_iter().collect())
            }
            Item::Value(mut value) if !value.is_array() => {
                let decor = std::mem::take(value.decor_mut());
                let mut list = Array::from_iter([value]);
                *list.decor_mut() = decor;
                Value::from(list).into()
            }
            list => list,
        };
        Some(())
    })
}

/// Adds a value on a line of its own if the array's bracket is, and after any comment.
fn push_in_style(array: &mut Array, value: Value) {
    let written =
        |raw: Option<&RawString>| raw.and_then(RawString::as_str).unwrap_or("").to_string();
    let mut gap = written(array.iter().last().and_then(|last| last.decor().suffix()));
    gap += &written(Some(array.trailing()));
    if !gap.contains('\n') {
        return array.push(value);
    }
    if let Some(last) = array.iter_mut().last() {
        last.decor_mut().set_suffix("");
    }
    array.push_formatted(value.decorated(format!("{}\n    ", gap.trim_end()), ""));
    array.set_trailing_comma(true);
    array.set_trailing("\n");
}

/// Gives a new top-level key the line below its commented example, as a starter recipe has them.
fn below_example(text: &str, key: &str) -> Option<String> {
    let example = text.find(&format!("\n# {key} = "))? + 1;
    let end = example + text[example..].find('\n')?;
    let text = format!("{}\n{key} = 0{}", &text[..end], &text[end..]);
    let is_top_level = Document::parse(&text).ok()?.contains_key(key);
    is_top_level.then_some(text)
}

/// The text without a table's heading, keys and values.
fn without_table(text: &str, table: &Table) -> Option<String> {
    let mut ranges = Vec::new();
    if !table.is_dotted() && !table.is_implicit() {
        ranges.push(table.span()?);
    }
    for (keys, value) in table.get_values() {
        let key = keys.last()?.span()?.start;
        ranges.push(key - last_line(&text[..key]).trim_start().len()..value.span()?.end);
    }
    ranges.sort_by_key(|range| range.start);
    Some(ranges.into_iter().rev().fold(text.into(), |text, range| erased(&text, range)))
}

/// Where the comma that follows an array's item is, past any space and comments.
fn comma_after(text: &str, end: usize) -> Option<usize> {
    let mut rest = text[end..].trim_start();
    while rest.starts_with('#') {
        rest = rest.split_once('\n')?.1.trim_start();
    }
    rest.starts_with(',').then(|| text.len() - rest.len())
}

/// The text without a range, and without its line if that leaves it empty.
fn erased(text: &str, range: Range<usize>) -> String {
    let (mut before, mut after) = (&text[..range.start], text[range.end..].trim_start_matches(' '));
    let ends_line = |text: &str| text.is_empty() || text.starts_with('\n');
    if last_line(before).trim().is_empty() && ends_line(after) {
        before = &before[..before.len() - last_line(before).len()];
        after = after.strip_prefix('\n').unwrap_or(after);
        if before.ends_with("\n\n") && ends_line(after) {
            before = &before[..before.len() - 1];
        }
    }
    format!("{before}{after}")
}

fn last_line(text: &str) -> &str {
    text.rsplit('\n').next().unwrap_or(text)
}
