//! `kanban merge`: git's merge driver, and the way out of a conflict that git has left.

use std::fs;
use std::path::{Path, PathBuf};

use super::print::output;
use crate::board::Board;
use crate::board::merge::{Merged, merge};
use crate::client::Target;
use crate::error::{Error, Result};
use crate::repo;
use crate::settings::{Paths, Settings};
use crate::store::board_json;
use crate::text::printable;
use crate::{files, settings, text};

/// Five times a board of 100,000 tickets.
const LARGEST_BOARD: u64 = 2 << 30;

#[derive(clap::Args)]
#[command(after_help = "\
The result is the same in both directions. What had to be decided is printed, and the
ticket's timeline keeps the value that lost.

- Tickets match by uuid. One that a side removed from the file stays, so delete tickets
  instead.
- A field that both sides changed takes the later change. So do projects and releases, and
  two of one name become one.
- Comments, timelines and questions are kept from both sides. Of two answers the first
  stands.
- Labels, blockers, conditions, refs and attachments merge as sets.
- Of two tickets with one key, the younger gets a new one. Texts that mention it are not
  rewritten.
- Of links that close a cycle or nest two levels deep, the latest is dropped.
- A redacted text leaves the other side too, unless the two sides got it separately.")]
pub struct Options {
    /// Three versions of board.json; the result replaces OURS. With none, resolves the conflict
    /// in this working tree's board.json
    #[arg(num_args = 3, value_names = ["BASE", "OURS", "THEIRS"])]
    files: Vec<PathBuf>,
}

/// The base, ours and theirs.
type Versions = [Vec<u8>; 3];

pub fn run(options: &Options, target: &Target) -> anyhow::Result<()> {
    if let [base, ours, theirs] = &options.files[..] {
        return Ok(resolve([read(base)?, read(ours)?, read(theirs)?], ours)?);
    }
    // In a linked worktree, git's conflict is in that tree's own copy.
    let project = target.project()?;
    let settings = Settings::repair(&settings::stored_in(&project.root)?).0;
    for tree in [&project.checkout, &project.root] {
        let file = Paths::new(tree, &settings).board;
        if let Some(versions) =
            repo::conflicted_versions(&file).or_else(|| between_markers(&text::read(&file).ok()?))
        {
            resolve(versions, &file)?;
            let file = printable::line(&file.to_string_lossy());
            return Ok(output::line(format_args!(
                "Merged {file}. Mark it resolved with `git add`."
            ))?);
        }
    }
    Ok(output::line("There is no conflict in board.json.")?)
}

fn resolve([base, ours, theirs]: Versions, into: &Path) -> Result<()> {
    let parse = |name: &str, text: &[u8]| {
        board_json::read(text).map(|(board, _)| board).map_err(|cause| {
            Error::invalid(format!("cannot merge: {name} version of board.json is broken: {cause}"))
        })
    };
    // Both sides added the file, or an earlier conflict was committed. Nothing is lost without it.
    let base = parse("the common", &base).unwrap_or_else(|_| Board::default());
    let Merged { board, settled } = merge(&base, &parse("our", &ours)?, &parse("their", &theirs)?);
    let mut merged = Vec::new();
    board_json::write(&board, &mut merged, None)
        .and_then(|_| files::replace(into, &merged))
        .map_err(|cause| Error::unavailable(format!("cannot write {}: {cause}", into.display())))?;
    settled.iter().for_each(|line| output::remark(format_args!("kanban: {line}")));
    Ok(())
}

/// The versions that conflict markers spell out. Only the styles diff3 and zdiff3 have a base.
fn between_markers(text: &str) -> Option<Versions> {
    let mut versions = Versions::default();
    let (mut receivers, mut has_conflict, mut has_base) = (0..3, false, false);
    for line in text.split_inclusive('\n') {
        match line.get(..7) {
            Some("<<<<<<<") => (receivers, has_conflict) = (1..2, true),
            Some("|||||||") => (receivers, has_base) = (0..1, true),
            Some("=======") => receivers = 2..3,
            Some(">>>>>>>") => receivers = 0..3,
            _ => versions[receivers.clone()]
                .iter_mut()
                .for_each(|version| version.extend(line.bytes())),
        }
    }
    if !has_base {
        versions[0].clear();
    }
    has_conflict.then_some(versions)
}

fn read(file: &Path) -> Result<Vec<u8>> {
    let found = fs::metadata(file).map_err(|cause| unreadable(file, &cause))?;
    if !found.is_file() || found.len() > LARGEST_BOARD {
        let cause = format!("a board is a plain file of at most {} GiB", LARGEST_BOARD >> 30);
        return Err(unreadable(file, &std::io::Error::other(cause)));
    }
    fs::read(file).map_err(|cause| unreadable(file, &cause))
}

fn unreadable(file: &Path, cause: &std::io::Error) -> Error {
    Error::invalid(format!("cannot read {}: {cause}", file.display()))
}
