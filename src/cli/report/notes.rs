//! Release notes: the done tickets whose work the base has.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use serde_json::json;

use super::{by_parent, literal};
use crate::api::base_history::{Absence, Base};
use crate::board::reads::release_notes::{Note, Notes};
use crate::cli::print::output;
use crate::repo::{self, log::Tag};
use crate::text::printable;

const MOST_NAMED: usize = 10;

pub struct Scope<'a> {
    pub folder: &'a Path,
    pub title: String,
    pub introduction: String,
    pub since: Option<Tag>,
}

pub fn print(Notes { done, parents }: Notes, scope: Scope<'_>, json: bool) -> anyhow::Result<()> {
    let (name, tip) = base_of(scope.folder)?;
    let base = tip.map(|tip| Base::read(scope.folder, &tip, scope.since.as_ref()));
    let base = base.transpose()?.unwrap_or_default();
    let (mut listed, mut commits, mut absent) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
    let is_heading = |note: &Note| parents.iter().any(|parent| parent.id == note.id);
    for note in done {
        match base.commits_of(&note) {
            Ok(own) => {
                commits.insert(note.key.clone(), own);
                listed.push(note);
            }
            // A parent's work is that of its children.
            Err(Absence::NoChange) if is_heading(&note) => {}
            Err(Absence::BeforeTag) => {}
            Err(absence) => absent.entry(absence).or_insert_with(Vec::new).push(note.key),
        }
    }
    listed.retain(|note| !is_heading(note) || !commits[&note.key].is_empty());
    if json {
        let taken_out = base.taken_out().map(|commit| &commit.id).collect_vec();
        return Ok(output::json(&json!({
            "done": listed, "parents": parents, "commits": commits, "left_out": absent, "taken_out": taken_out,
        }))?);
    }

    let item = |note: &Note| {
        let own = commits.get(&note.key).into_iter().flatten().map(|id| format!("{id:.7}"));
        let words = match &note.text {
            Some(text) if note.is_written => literal(text),
            Some(text) => {
                // What follows the first paragraph of a result is for its reviewer.
                let start = text
                    .trim()
                    .lines()
                    .take_while(|line| !line.trim().is_empty() && !line.starts_with('#'));
                let parts =
                    [note.title.trim_end_matches('.').into(), Vec::from_iter(start).join(" ")];
                parts.iter().filter(|part| !part.is_empty()).map(|part| literal(part)).join(": ")
            }
            None => literal(&note.title),
        };
        format!("{words} ({})", [literal(&note.key)].into_iter().chain(own).join(", "))
    };
    let mut lines = vec![format!("# {}", literal(&scope.title))];
    let introduction = scope.introduction.lines().map(printable::line).join("\n");
    lines.extend((!introduction.is_empty()).then(|| format!("\n{introduction}")));
    let lead = |parent: &Note| match commits.get(&parent.key) {
        Some(own) if !own.is_empty() => Some(item(parent)),
        _ => parent.text.as_deref().filter(|_| parent.is_written).map(literal),
    };
    lines.extend(by_parent(&listed, &parents, lead, item));
    let taken_out =
        base.taken_out().map(|commit| format!("- {} ({:.7})", literal(&commit.subject), commit.id));
    let taken_out = taken_out.collect_vec();
    lines.extend(
        (!taken_out.is_empty()).then(|| format!("\n## Taken out\n\n{}", taken_out.join("\n"))),
    );
    output::line(lines.join("\n"))?;

    let unseen =
        listed.iter().filter(|note| commits[&note.key].is_empty()).map(|note| note.key.clone());
    remark("Listed as done, though git shows no commit", &unseen.collect_vec());
    for (absence, keys) in absent {
        let why = match absence {
            Absence::Reverted => "reverted".into(),
            Absence::NoChange => "done with no change".into(),
            Absence::NotInBase | Absence::BeforeTag => format!("not in {name}"),
        };
        remark(&format!("Left out, as {why}"), &keys);
    }
    Ok(())
}

fn remark(what: &str, keys: &[String]) {
    let more = (keys.len() > MOST_NAMED).then(|| format!("and {} more", keys.len() - MOST_NAMED));
    if !keys.is_empty() {
        output::remark(format_args!(
            "{what}: {}",
            keys.iter().take(MOST_NAMED).chain(&more).join(", ")
        ));
    }
}

/// What the base is called, and its commit if there is a repository.
fn base_of(folder: &Path) -> anyhow::Result<(String, Option<String>)> {
    #[cfg(unix)]
    if let Some(repository) = crate::runner::remote_base(folder)? {
        if let Err(cause) = repository.fetch(&[], std::time::Duration::ZERO) {
            output::warnings(&[format!("this is as of the last fetch: {cause}")]);
        }
        return Ok((repository.shown_base().into(), Some(repository.base_commit()?)));
    }
    #[cfg(unix)]
    if let Some(name) = crate::runner::RunSettings::of(folder)?.base
        && let Some(tip) = repo::commit_of(folder, &format!("refs/heads/{name}"))
    {
        return Ok((name, Some(tip)));
    }
    Ok((repo::current_branch(folder).unwrap_or("the base".into()), repo::commit_of(folder, "HEAD")))
}
