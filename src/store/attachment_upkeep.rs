//! Which attached files stay: those of removed attachments go, and the others have a spare in the
//! git folder, from which `recover` puts back what `git clean` took.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use super::attachment_files::{self, ARRIVING, is_hash};
use super::folder::{Folder, OVERRIDDEN_EDIT};
use crate::board::Board;
use crate::board::attachment::Attachment;
use crate::files::unless_missing;

const MOST_NAMED: usize = 50;

/// Brings the files in line with `board`. For the writer thread, so that no commit comes between.
pub fn tidy(folder: &Folder, board: &Board, kept: Option<&Board>) -> io::Result<()> {
    let (home, spare_home) = (folder.attachments(), folder.spare_attachments());
    let files = hashes_in(folder, &home)?;
    let spares = spare_home.as_ref().map(|home| hashes_in(folder, home)).transpose()?;
    let spares = spares.unwrap_or_default();
    if files.is_empty() && spares.is_empty() {
        return Ok(());
    }
    let used: HashSet<_> = attached(board).map(|held| &held.sha256).collect();
    for hash in files.difference(&spares).filter(|hash| used.contains(hash)) {
        attachment_files::keep_spare(folder, hash);
    }
    let mut unused: HashSet<_> = files.union(&spares).filter(|hash| !used.contains(hash)).collect();
    if unused.is_empty() {
        return Ok(());
    }

    let removed: Vec<_> = board.tickets().flat_map(|(_, t)| t.removed_attachments()).collect();
    let (ids, hashes): (HashSet<_>, HashSet<_>) =
        removed.iter().map(|gone| (&gone.id, &gone.sha256)).unzip();
    // No recovery brings back an attachment that the board has removed.
    let mut spare_those_of = |copy: &Board| {
        for held in attached(copy).filter(|held| !ids.contains(&held.id)) {
            unused.remove(&held.sha256);
        }
    };
    kept.inspect(|kept| spare_those_of(kept));
    for file in folder.starting_with(&folder.data, OVERRIDDEN_EDIT)? {
        spare_those_of(&folder.read_copy(&file)?);
    }
    let arriving = ARRIVING.lock();
    for hash in unused.into_iter().filter(|hash| !arriving.contains(&home.join(hash))) {
        // A file that this board has never heard of may belong to another branch.
        let mut homes = spare_home.iter().chain(hashes.contains(hash).then_some(&home));
        homes.try_for_each(|home| folder.disk.remove(&home.join(hash)))?;
    }
    Ok(())
}

#[derive(Default)]
pub struct Restored {
    pub files: usize,
    /// The first of those that have no spare, each as its ticket's key and its name.
    pub lost: Vec<String>,
}

/// Puts back the missing files of the board's attachments.
pub fn restore(folder: &Folder, board: &Board) -> io::Result<Restored> {
    let mut present = hashes_in(folder, &folder.attachments())?;
    let mut restored = Restored::default();
    for (_, ticket) in board.tickets() {
        for Attachment { sha256, name, .. } in ticket.attachments() {
            if present.contains(sha256) {
                continue;
            }
            let home = folder.spare_attachments().filter(|_| is_hash(sha256));
            let spare =
                home.and_then(|home| attachment_files::read(folder, &home.join(sha256)).ok());
            if let Some(content) = spare.filter(|content| content.sha256() == sha256) {
                attachment_files::write(folder, &content)?;
                present.insert(sha256.clone());
                restored.files += 1;
            } else if restored.lost.len() < MOST_NAMED {
                restored.lost.push(format!("{} {name}", ticket.key));
            }
        }
    }
    Ok(restored)
}

fn attached(board: &Board) -> impl Iterator<Item = &Attachment> {
    board.tickets().flat_map(|(_, ticket)| ticket.attachments())
}

fn hashes_in(folder: &Folder, home: &Path) -> io::Result<HashSet<String>> {
    let names = unless_missing(folder.disk.list(home))?.into_iter().flatten();
    Ok(names.filter(|name| is_hash(name)).collect())
}
