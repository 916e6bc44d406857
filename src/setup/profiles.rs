//! `kanban setup iii`: the profiles and their skills, where iii-directory leaves them in force.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use include_dir::{Dir, File, include_dir};
use itertools::Itertools;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::plan::{Action, Found, Step};
use super::shipped::Record;
use super::{plan, wakes};
use crate::client::{Client, Target};
use crate::engine::Generation;
use crate::error::Result;
use crate::owner::Owner;
use crate::project::Project;
use crate::settings::Paths;

static AGENTS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/agents");
static SKILLS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/skills");

/// While this folder exists, the directory reads no other `kanban` skills and downloads none.
const OVERRIDES: &str = "skills/iii/kanban";
/// Where it downloads those of the registry's worker, and where earlier releases put ours.
const DOWNLOADS: &str = "skills/kanban";
const DOWNLOAD_MARKER: &str = ".iii-skill-complete";

#[derive(Default, Deserialize)]
struct DownloadMarker {
    /// The SHA-256 of each profile that the directory wrote.
    agents: HashMap<String, String>,
}

pub async fn plan(
    project: &Project,
    target: &Target,
    wakes: Option<Generation>,
    record: &mut Record,
) -> Result<(Vec<Step>, Vec<String>)> {
    let (agents, engine) = ask_board(&project.root, target).await?;
    let [skills, former] = [OVERRIDES, DOWNLOADS].map(|folder| project.checkout.join(folder));
    let told = wakes.or(engine);
    let installed = Found::at(skills.join("SKILL.md"))?.text().unwrap_or_default();
    let generation = told.unwrap_or_else(|| wakes::generation_of(&installed));
    let marker = Found::at(former.join(DOWNLOAD_MARKER))?.content;
    let marker =
        marker.map(|bytes| serde_json::from_slice::<DownloadMarker>(&bytes).unwrap_or_default());

    let mut steps = Vec::new();
    for (name, [text, other]) in texts(&AGENTS, generation) {
        let file = Found::at(agents.join(name))?;
        if marker.as_ref().is_some_and(|marker| is_download(&file, marker)) {
            record.note(&file.path, &text);
            steps.push(file.step(Action::Edit(text), "in place of iii-directory's download")?);
        } else {
            steps.push(record.install_in_place_of(file, &text, &other, "")?);
        }
    }
    for (name, [text, other]) in texts(&SKILLS, generation) {
        let (file, old) = (Found::at(skills.join(name))?, Found::at(former.join(name))?);
        let changed = record.take_changed(&old).filter(|_| marker.is_none());
        steps.push(match changed.filter(|_| file.content.is_none()) {
            Some(yours) => file.step(Action::Install(yours), "your version, from skills/kanban")?,
            None => record.install_in_place_of(file, &text, &other, "")?,
        });
    }

    let mut advice =
        vec!["Check that the board lists the profiles: kanban call agent::list".into()];
    if told.is_none() {
        advice.push(wakes::advice(generation).into());
    }
    if marker.is_none() && former.join("SKILL.md").exists() {
        advice.push(format!(
            "{DOWNLOADS} is not read any more. Move what is yours to {OVERRIDES}, and delete it."
        ));
    }
    Ok((steps, advice))
}

/// Where `agents_path` leads, by the running board's settings or else by `kanban.yaml`, and the
/// generation of the board's engine.
async fn ask_board(root: &Path, target: &Target) -> Result<(PathBuf, Option<Generation>)> {
    let owner = Owner::find(root);
    let (address, owner) = match target.address()? {
        Some(named) => (Some(named), None),
        None => (owner.as_ref().map(|owner| owner.address.clone()), owner.as_ref()),
    };
    let (settings, engine) = match address {
        Some(address) => {
            let mut client = Client::at(address, owner).await?;
            (client.info().await?.settings, client.generation())
        }
        None => (plan::stored_settings(root)?, None),
    };
    Ok((Paths::new(root, &settings).agents, engine))
}

/// Whether the directory wrote this profile.
fn is_download(profile: &Found, marker: &DownloadMarker) -> bool {
    let Some(content) = &profile.content else { return false };
    let id = profile.path.file_stem().unwrap_or_default().to_string_lossy();
    marker.agents.get(&*id) == Some(&format!("{:x}", Sha256::digest(content)))
}

/// Each file's path, with its text for this generation and for the other.
fn texts(
    folder: &'static Dir<'_>,
    generation: Generation,
) -> impl Iterator<Item = (&'static Path, [String; 2])> {
    files_in(folder).into_iter().sorted_by_key(|file| file.path()).map(move |file| {
        let triggers = String::from_utf8_lossy(file.contents()).into_owned();
        let observers = wakes::with_observers(&triggers);
        match generation {
            Generation::Triggers => (file.path(), [triggers, observers]),
            Generation::Observers => (file.path(), [observers, triggers]),
        }
    })
}

fn files_in<'a>(folder: &'a Dir<'a>) -> Vec<&'a File<'a>> {
    folder.files().chain(folder.dirs().flat_map(files_in)).collect()
}
