//! Taking redacted texts out of the copies that the store has set aside for people to look at.

use std::io::{self, Read};
use std::path::Path;

use itertools::Itertools;
use memchr::memmem;

use super::board_json;
use super::folder::{DAMAGED_JOURNAL, Folder, OVERRIDDEN_EDIT};
use crate::board::secret::Leak;
use crate::board::{Board, merge};

pub fn copies(folder: &Folder, board: &Board, leaks: &[Leak]) -> io::Result<()> {
    for file in folder.starting_with(&folder.data, OVERRIDDEN_EDIT)? {
        if let Some(copy) = merge::redacted(&folder.read_copy(&file)?, board, leaks) {
            folder.put(&file, |file| board_json::write(&copy, file, None).map(drop))?;
        }
    }
    for file in folder.starting_with(&folder.work, DAMAGED_JOURNAL)? {
        drop_lines(folder, &file, board, leaks)?;
    }
    Ok(())
}

/// A damaged line cannot be parsed, so each line that names a redacted comment, or holds a
/// secret, goes whole.
fn drop_lines(folder: &Folder, file: &Path, board: &Board, leaks: &[Leak]) -> io::Result<()> {
    let comments = board.tickets().flat_map(|(_, ticket)| &ticket.comments);
    let redacted = comments.filter(|comment| comment.redacted_at.get().is_some());
    let ids = redacted.map(|comment| comment.id.to_string().into_bytes());
    let signs = ids.chain(leaks.iter().map(|(_, secret)| secret.escaped())).collect_vec();
    let mut journal = Vec::new();
    folder.disk.open(file)?.read_to_end(&mut journal)?;
    let lines = journal.split_inclusive(|byte| *byte == b'\n');
    let mut clean =
        lines.filter(|line| signs.iter().all(|sign| memmem::find(line, sign).is_none()));
    folder.put(file, |file| clean.try_for_each(|line| file.write_all(line)))
}
