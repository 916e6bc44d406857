//! Files that are copied out of the binary, and the record by which a later setup tells its own
//! copies from the ones that the user has changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::plan::{Action, Found, Step};
use crate::error::Result;
use crate::owner::WORK_FOLDER;
use crate::project::SETUP_RECORD;

/// What earlier releases shipped, and this one has changed. A clone has the file, but not the record.
const RELEASED: &[&str] = &[
    "9ef97b4ca59586a8", // the coding agents' first skill
    "3b9c9bda8f3939bd", // that of 0.3.0, as all below are
    "95bb6a6661017309", // backend-engineer.md
    "f0089913b2e6eb23", // backend-engineer.md with observers
    "f5e1ca6ff61a2e34", // product-manager.md
    "d6e7a71b943b6d81", // product-manager.md with observers
    "efbda22aa9c0871d", // tech-lead.md
    "5767702c8f7f12b5", // tech-lead.md with observers
    "5cdd579eb8c4e429", // SKILL.md
    "dc81af8848b9079f", // SKILL.md with observers
    "0246a2f2d16646d3", // acceptance-review.md
    "f015ae872205eba0", // feature-planning.md
    "48c5193196000994", // feature-planning.md with observers
    "904a5439b5379002", // kanban-tickets.md
    "75047b13caae337b", // kanban-tickets.md with observers
    "62d20abe9c37deab", // ticket-orchestration.md
    "7a785e08359a49bc", // ticket-orchestration.md with observers
    "80fd8e4678e560e1", // ticket-worker.md
    "775bb25af4d45682", // ticket-worker.md with observers
];

pub struct Record {
    root: PathBuf,
    file: Found,
    /// What was installed at each path.
    digests: BTreeMap<String, String>,
}

impl Record {
    /// Without a readable record, every file that differs counts as the user's.
    pub fn read(root: &Path) -> Result<Self> {
        let file = Found::at(root.join(WORK_FOLDER).join(SETUP_RECORD))?;
        let digests = file.text().ok().and_then(|text| serde_json::from_str(&text).ok());
        Ok(Self { root: root.to_owned(), file, digests: digests.unwrap_or_default() })
    }

    pub fn install(&mut self, path: PathBuf, text: &str, purpose: &'static str) -> Result<Step> {
        self.install_in_place_of(Found::at(path)?, text, text, purpose)
    }

    /// `other` is a text that this release also ships for that file.
    pub fn install_in_place_of(
        &mut self,
        file: Found,
        text: &str,
        other: &str,
        purpose: &'static str,
    ) -> Result<Step> {
        let present = file.text().ok().map(|text| digest(&text));
        let is_ours = present.as_ref().is_some_and(|present| {
            Some(present) == self.digests.get(&self.name_of(&file.path))
                || *present == digest(other)
                || RELEASED.contains(&&**present)
        });
        let action = if present == Some(digest(text)) {
            Action::None
        } else if file.content.is_none() || is_ours {
            Action::Install(text.into())
        } else {
            return file.step(Action::Spare, purpose);
        };
        self.note(&file.path, text);
        file.step(action, purpose)
    }

    pub fn note(&mut self, path: &Path, installed: &str) {
        self.digests.insert(self.name_of(path), digest(installed));
    }

    /// Forgets a file that was installed, and returns its text if the user has changed it.
    pub fn take_changed(&mut self, file: &Found) -> Option<String> {
        let installed = self.digests.remove(&self.name_of(&file.path))?;
        file.text().ok().filter(|text| !text.is_empty() && digest(text) != installed)
    }

    fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().into_owned()
    }

    /// The steps that save the record, out of git's sight.
    pub fn steps(self) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        let rules = Found::at(self.root.join(WORK_FOLDER).join(".gitignore"))?;
        if rules.content.as_ref().is_none_or(Vec::is_empty) {
            steps.push(rules.step(Action::Install("*\n".into()), "")?);
        }
        let text = format!("{:#}\n", json!(self.digests));
        if self.file.content.as_deref() != Some(text.as_bytes()) {
            steps.push(self.file.step(Action::Install(text), "")?);
        }
        Ok(steps)
    }
}

/// Line ends that git or an editor converted are no change by the user.
fn digest(text: &str) -> String {
    crate::text::digest(&text.lines().collect::<Vec<_>>())
}
