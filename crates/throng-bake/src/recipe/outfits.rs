//! A recipe's `[[outfit]]` entries: reading them, and looking up their parts.

use std::collections::HashMap;

use throng_asset::data::{MAX_OUTFIT_OPTIONS, MAX_PARTS, OUTFIT_BITS, OutfitData, OutfitOption};

use super::Recipe;
use super::table::{Located, Parsed, Value};
use crate::BakeError;
use crate::parts::Layout;
use crate::source::Source;

pub(super) struct OutfitEntry {
    pub name: Located<String>,
    options: Vec<OptionEntry>,
}

struct OptionEntry {
    name: Located<String>,
    parts: Vec<Located<String>>,
}

impl OutfitEntry {
    pub fn parse(value: Value<'_>) -> Parsed<Self> {
        let table = value.table(&["name", "options"])?;
        let options = table.required("options", |value| value.list(OptionEntry::parse))?;
        if !(2..=MAX_OUTFIT_OPTIONS).contains(&options.len()) {
            let cause = format!(
                r#"needs 2 to {MAX_OUTFIT_OPTIONS} options; one with no part is written {{ name = "none" }}"#
            );
            return Err(table.error(&cause));
        }
        Ok(Self { name: table.required("name", Value::given_name)?, options })
    }
}

impl OptionEntry {
    fn parse(value: Value<'_>) -> Parsed<Self> {
        if value.is_string() {
            return Ok(Self { name: value.name()?, parts: vec![value.name()?] });
        } else if !value.is_table() {
            return Err(value.expected("parts' names, or tables with `name` and `parts`"));
        }
        let table = value.table(&["name", "parts"])?;
        Ok(Self {
            name: table.required("name", Value::given_name)?,
            parts: table.list("parts", Value::name)?,
        })
    }
}

impl Recipe {
    /// An option whose parts are all left out goes with them, and so does a group that is left
    /// with no choice.
    pub(super) fn outfits(
        &self,
        source: &Source,
        baked: &Layout,
    ) -> Result<Vec<OutfitData>, BakeError> {
        let (known, mut outfits) = (Layout::new(source).parts, Vec::new());
        let mut groups: HashMap<&str, &str> = HashMap::new();
        for (index, OutfitEntry { name, options }) in self.outfits.iter().enumerate() {
            self.check_unique("outfit", name, self.outfits[..index].iter().map(|it| &it.name))?;
            let mut outfit = OutfitData { name: name.value.clone(), options: Vec::new() };
            for (index, option) in options.iter().enumerate() {
                self.check_unique(
                    "option",
                    &option.name,
                    options[..index].iter().map(|it| &it.name),
                )?;
                let mut parts = Vec::new();
                for wanted @ Located { value: part, line } in &option.parts {
                    self.find("part", wanted, known.iter().map(String::as_str))?;
                    let group = *groups.entry(part).or_insert(&name.value);
                    if group != name.value {
                        return Err(self.error(
                            *line,
                            format!("the part {part:?} is in the outfit {group:?} already"),
                        ));
                    }
                    let index = baked.parts.iter().position(|other| other == part);
                    if index >= Some(MAX_PARTS - 1) && baked.parts.len() > MAX_PARTS {
                        let cause = format!(
                            "the part {part:?} is past the {MAX_PARTS} that a model has; leave others out"
                        );
                        return Err(self.error(*line, cause));
                    }
                    parts.extend(index.map(|index| index as u32));
                }
                if !parts.is_empty() || option.parts.is_empty() {
                    outfit.options.push(OutfitOption { name: option.name.value.clone(), parts });
                }
            }
            outfits.extend((outfit.options.len() > 1).then_some(outfit));
            if outfits.iter().map(OutfitData::bits).sum::<u32>() > OUTFIT_BITS {
                let cause = format!(
                    "a unit has {OUTFIT_BITS} bits for its outfit, and this group is past them: \
                     2 options take 1 bit, up to 4 take 2, up to 8 take 3, and so on"
                );
                return Err(self.error(name.line, cause));
            }
        }
        Ok(outfits)
    }

    fn check_unique<'a>(
        &self,
        what: &str,
        Located { value: name, line }: &Located<String>,
        mut earlier: impl Iterator<Item = &'a Located<String>>,
    ) -> Result<(), BakeError> {
        earlier.find(|other| other.value == *name).map_or(Ok(()), |other| {
            Err(self
                .error(*line, format!("the {what} on line {} is named {name:?} too", other.line)))
        })
    }
}
