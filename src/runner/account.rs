//! What git holds, as facts and words for the board.

use std::io;

use itertools::Itertools;

use crate::board::work::{Footing, WorkFacts};
use crate::repo::work::{Branch, OwnChange, Size};
use crate::text;

const MOST_NAMED: usize = 10;

pub fn facts(branch: &Branch, stands_on: Vec<Footing>) -> WorkFacts {
    let base = Some(branch.repository.base_name().into());
    WorkFacts { branch: branch.name().map(str::to_owned), base, stands_on, ..WorkFacts::default() }
}

pub fn sized(work: WorkFacts, change: &OwnChange) -> io::Result<WorkFacts> {
    let Size { files, added, removed } = change.size()?;
    let change = (files > 0).then(|| change.digest()).transpose()?;
    Ok(WorkFacts { change, files: Some(files), added: Some(added), removed: Some(removed), ..work })
}

/// As Markdown.
pub fn of(work: &WorkFacts, tip: &str, change: &OwnChange) -> io::Result<String> {
    let (branch, base) =
        (work.branch.as_deref().unwrap_or_default(), work.base.as_deref().unwrap_or_default());
    if work.files == Some(0) {
        return Ok(format!("It changed nothing on the branch `{branch}`."));
    }
    let (commits, changes) = (quoted(&change.commits()?), quoted(&change.statistics()?));
    Ok(format!(
        "Its work is {tip:.10} on the branch `{branch}`, for `{base}`.\n\nCommits:\n\n{commits}\n\nChanges:\n\n{changes}"
    ))
}

/// As code, since an agent chose the names.
pub fn named(files: &[String]) -> String {
    let names = files
        .iter()
        .take(MOST_NAMED)
        .map(|file| format!("`{}`", text::clip(&text::one_line(file), 100).replace('`', "'")));
    names
        .chain((files.len() > MOST_NAMED).then(|| format!("{} more", files.len() - MOST_NAMED)))
        .join(", ")
}

/// As an indented block, which no line of its own can end.
fn quoted(lines: &[String]) -> String {
    lines.iter().map(|line| format!("    {}", text::clip(&line.replace('\r', " "), 200))).join("\n")
}
