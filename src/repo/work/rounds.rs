//! What a reviewer is to read: a ticket's own change, also once it has landed, and what one round
//! of work has made of the round before.

use std::io;

use itertools::{Itertools, chain};

use super::candidate::{Index, Patch};
use super::history::Merged;
use super::record::Record;
use super::repository::{Repository, is_commit_id};

/// A conflict in a larger file keeps its markers.
const LARGEST_REWRITTEN: usize = 8 << 20;

impl Repository {
    /// `others` are commits of the work under it. All ids may come from anyone's board.
    pub fn handed_in(&self, ticket: &str, head: &str, others: &[String]) -> io::Result<Patch> {
        let base = self.base_commit()?;
        let under = Record::read(&self.record_file(ticket))?.under;
        let ids = chain(others, &under).map(String::as_str).filter(|id| is_commit_id(id));
        let known = chain!(["rev-list", "--no-walk", "--ignore-missing", &base], ids, ["--"]);
        let mut foreign = self.git.lines(known)?;
        if self.contains(&base, head)? {
            foreign.extend(self.bases_without(head, &base)?);
            foreign.retain(|commit| !self.contains(commit, head).unwrap_or(true));
        }
        let shared = if foreign.is_empty() { foreign } else { self.git.shared(head, &foreign)? };
        // A merge can run a merge driver, so a cloned board starts none.
        if shared.is_empty() || shared.len() > 1 && !self.knows(ticket) {
            return Err(io::Error::other("this repository cannot tell where the work began"));
        }
        Ok(Patch { from: self.git.ground(&shared)?, to: head.into() })
    }

    /// The base just before it got `head`: by its history, and for a fast-forward by its reflog.
    fn bases_without(&self, head: &str, base: &str) -> io::Result<Vec<String>> {
        let line = ["rev-list", "--first-parent", "--parents", base, "--not", head, "--"];
        let line = self.git.lines(line)?;
        let parents = line.iter().filter_map(|commits| commits.split(' ').nth(1)).map_into();
        let visited = self.git.visited(&self.base);
        let latest_without = |commits: Vec<String>| {
            let with = commits.partition_point(|it| self.contains(it, head).unwrap_or(true));
            commits.into_iter().nth(with)
        };
        let lists = [parents.collect(), visited.unwrap_or_default()];
        Ok(lists.into_iter().filter_map(latest_without).collect())
    }

    /// From the `earlier` change, as it would be on the ground of the `later`, to that one.
    /// `None` if that takes a merge for a cloned board.
    pub fn between_rounds(
        &self,
        ticket: &str,
        earlier: &Patch,
        later: &Patch,
    ) -> io::Result<Option<Patch>> {
        let from = if earlier.to == later.to || earlier.from == later.from {
            earlier.to.clone()
        } else if self.knows(ticket) {
            self.with_both_sides(self.git.apply(&later.from, &earlier.from, &earlier.to)?)?
        } else {
            return Ok(None);
        };
        Ok(Some(Patch { from, to: later.to.clone() }))
    }

    /// Without markers, so that a repair shows as what it has dropped from either side, or added.
    fn with_both_sides(&self, Merged { tree, conflicts }: Merged) -> io::Result<String> {
        if conflicts.is_empty() {
            return Ok(tree);
        }
        let index = Index::of(&self.git, &tree)?;
        for path in conflicts {
            let format = "--format=%(objectmode) %(objectsize) %(objectname)";
            let entry =
                self.git.ask(["--literal-pathspecs", "ls-tree", format, &tree, "--", &path])?;
            let Some((mode @ ("100644" | "100755"), size, object)) =
                entry.split(' ').collect_tuple()
            else {
                continue;
            };
            if size.parse().is_ok_and(|size: usize| size <= LARGEST_REWRITTEN) {
                let content = without_markers(&self.git.bytes(["cat-file", "blob", object])?);
                let object =
                    index.run(["hash-object", "-w", "--no-filters", "--stdin"], &content)?;
                let entry = format!("{mode} {}\t{path}\0", String::from_utf8_lossy(&object).trim());
                index.run(["update-index", "-z", "--index-info"], entry.as_bytes())?;
            }
        }
        index.tree()
    }
}

fn without_markers(content: &[u8]) -> Vec<u8> {
    let (mut kept, mut last_marker) = (Vec::new(), b'>');
    for line in content.split_inclusive(|byte| *byte == b'\n') {
        let is_marker = match last_marker {
            b'>' => line.starts_with(b"<<<<<<< "),
            b'=' => line.starts_with(b">>>>>>> "),
            _ => line.starts_with(b"||||||| ") || line.trim_ascii_end() == b"=======",
        };
        if is_marker {
            last_marker = line[0];
        } else if last_marker != b'|' {
            kept.extend(line);
        }
    }
    kept
}
