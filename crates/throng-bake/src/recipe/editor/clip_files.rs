//! Editing which files lend clips, and how their joints are paired.

use std::path::Path;

use toml_edit::Value;

use super::{Edited, RecipeEditor};
use crate::Retarget;
use crate::recipe::ClipFile;
use crate::recipe::starter::written_path;
use crate::recipe::text::{self, Place};

impl RecipeEditor {
    /// The files that lend clips, with each folder's and pattern's listed.
    pub fn clip_files(&self) -> &[ClipFile] {
        &self.state.clip_files
    }

    /// Adds the clips of a file, a folder or a pattern, which it reads at once.
    pub fn add_clip_file(&mut self, path: impl AsRef<Path>) -> Edited {
        let options = self.options().clips_from(path.as_ref());
        if self.state.recipe.unlisted_clip_files(&options).is_empty() {
            return Ok(());
        }
        let (mut edited, written) =
            (self.clone(), written_path(path.as_ref(), self.path(), self.storage())?);
        let added = self.state.recipe.libraries(&options)?.into_iter().filter(|it| !it.is_listed);
        edited.libraries.extend(added.map(Into::into));
        edited.edit(|text| text::push(text, Place::top("clips_from"), written.into()))?;
        edited.list_clips_from(self.state.offered.len())?;
        *self = edited;
        Ok(())
    }

    /// Whether the clips of those files take the files' names.
    pub fn name_clips_after_files(&self) -> bool {
        self.state.recipe.names_clips_after_files
    }

    /// Has the clips of those files take the files' names, or keep their own.
    pub fn set_name_clips_after_files(&mut self, rename: bool) -> Edited {
        // Entries that find these clips by name would lose them.
        let state = std::sync::Arc::clone(&self.state);
        let lent = state.recipe.clips.iter().enumerate().filter_map(|(index, entry)| {
            let clip = state
                .recipe
                .find_clip(&entry.from, &state.offered)
                .ok()
                .filter(|&it| it >= self.source.clips.len())?;
            Some((index, clip, entry.name.as_ref() == Some(&state.offered[clip].name)))
        });
        let lent = Vec::from_iter(lent);
        let names = Vec::from_iter(
            self.source
                .clips
                .iter()
                .map(|it| it.name.clone())
                .chain(self.libraries.iter().flat_map(|it| it.clip_names(rename))),
        );
        self.edit(|text| {
            let text = text::set(text, Place::top("name_clips_after_files"), rename.into())?;
            lent.into_iter().try_fold(text, |text, (entry, clip, has_own_name)| {
                let text = text::set(&text, Place::in_clip(entry, "from"), (clip as i64).into())?;
                if has_own_name {
                    text::set(&text, Place::in_clip(entry, "name"), names[clip].as_str().into())
                } else {
                    Some(text)
                }
            })
        })
    }

    /// When those clips are fitted to the model's skeleton.
    pub fn retarget(&self) -> Retarget {
        self.state.recipe.retarget
    }

    /// Sets when those clips are fitted to the model's skeleton.
    pub fn set_retarget(&mut self, when: Retarget) -> Edited {
        self.edit(|text| text::set(text, Place::top("retarget"), when.to_string().into()))
    }

    /// Has one of the model's joints follow a joint of the clip file with this index.
    ///
    /// With `None` it follows no joint of any file.
    pub fn set_joint_pair(&mut self, file: usize, joint: &str, other: Option<&str>) -> Edited {
        let Some(file) = self.clip_files().get(file) else {
            return Err(self.error(format!("there is no clip file {file}")));
        };
        let entries =
            self.state.recipe.joint_pairs.iter().filter(|entry| entry.joint.value == joint);
        let of_other_files = entries
            .flat_map(|entry| &entry.others)
            .filter(|&name| file.joints().all(|own| own != name));
        let value = match (other, &Vec::from_iter(of_other_files.map(String::as_str))[..]) {
            (None, _) => false.into(),
            (Some(other), []) => other.into(),
            (Some(other), kept) => Value::from_iter([&[other], kept].concat()),
        };
        self.edit(|text| text::set(text, Place::in_list("joint_pairs", 0, joint), value))
    }
}
