//! What setup found in each file, and what it means to put there.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::error::{Code, Error, Result};
use crate::settings::{self, Settings};
use crate::{files, text};

/// A file as it was when the plan was made.
pub struct Found {
    /// As the user knows it.
    pub path: PathBuf,
    /// With every link followed.
    pub real: PathBuf,
    pub content: Option<Vec<u8>>,
}

pub enum Action {
    None,
    /// The user has changed a shipped file.
    Spare,
    /// Nothing of the user's is in the file.
    Install(String),
    /// The user's own file, so it is backed up.
    Edit(String),
    /// Nothing of the user's is in the file, and it is no longer wanted.
    Remove,
}

pub struct Step {
    pub file: Found,
    pub action: Action,
    pub purpose: &'static str,
}

impl Found {
    pub fn at(path: PathBuf) -> Result<Self> {
        let look = || resolve(&path).and_then(|real| Ok((content_of(&real)?, real)));
        let (content, real) = look().map_err(|cause| unusable(&path, cause))?;
        Ok(Self { path, real, content })
    }

    /// Empty if there is no file.
    pub fn text(&self) -> Result<String> {
        io::read_to_string(text::decode(self.content.as_deref().unwrap_or_default()))
            .map_err(|cause| unusable(&self.path, cause))
    }

    pub fn step(self, action: Action, purpose: &'static str) -> Result<Step> {
        let step = Step { file: self, action, purpose };
        let Found { path, real, .. } = &step.file;
        // Replacing a file gets around its permissions, so they are honoured here.
        if step.changes_file() && fs::metadata(real).is_ok_and(|m| m.permissions().readonly()) {
            return Err(unusable(path, "it is read-only"));
        }
        Ok(step)
    }
}

impl Step {
    pub fn changes_file(&self) -> bool {
        !matches!(self.action, Action::None | Action::Spare)
    }

    /// What is to be written, if anything.
    pub fn content(&self) -> Option<&[u8]> {
        match &self.action {
            Action::None | Action::Spare | Action::Remove => None,
            Action::Install(text) | Action::Edit(text) => Some(text.as_bytes()),
        }
    }
}

pub fn content_of(file: &Path) -> io::Result<Option<Vec<u8>>> {
    files::unless_missing(fs::read(file))
}

/// Those of the project's `kanban.yaml`.
pub fn stored_settings(root: &Path) -> Result<Settings> {
    Ok(Settings::repair(&settings::stored_in(root).map_err(refusal)?).0)
}

/// Follows the links in the part of `path` that exists.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let present = path.ancestors().find(|part| part.symlink_metadata().is_ok()).unwrap_or(path);
    let mut real = dunce::canonicalize(present).map_err(|cause| {
        io::Error::other(format!("cannot follow the link {}: {cause}", present.display()))
    })?;
    real.extend(path.components().skip(present.components().count()));
    Ok(real)
}

pub fn unusable(file: &Path, cause: impl Display) -> Error {
    refusal(format!("cannot use {}: {cause}", file.display()))
}

pub fn refusal(cause: impl Display) -> Error {
    Error::new(
        Code::SetupFailed,
        format!("{cause}. Nothing was written; fix that and run it again"),
    )
}
