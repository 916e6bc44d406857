//! The files of a ticket's own change, for judging what kind of change it is.

use std::io::{self, BufRead, BufReader, Read};
use std::process::Stdio;

use itertools::{Itertools, chain};

use super::own_change::OwnChange;

/// The rest of a longer line is passed over.
const LONGEST_LINE: u64 = 4096;

pub struct TouchedFile {
    /// Its path from the top, unless it is new.
    pub before: Option<String>,
    pub after: Option<String>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

impl OwnChange {
    /// Each with those of its changed lines that `is_wanted`. Attributes cannot hide any.
    pub fn touched_files(&self, is_wanted: impl Fn(&str) -> bool) -> io::Result<Vec<TouchedFile>> {
        let diff = |flags: &'static str| {
            chain!(["diff-tree", "-r", "--find-renames"], flags.split(' '), self.range())
        };
        let (mut entries, mut files) =
            (self.git.entries(diff("-z --name-status"))?.into_iter(), Vec::new());
        // Git shows a change of type as two files.
        let mut places = Vec::new();
        while let Some((status, path)) = entries.next_tuple() {
            let after = if status.starts_with('R') {
                entries.next()
            } else {
                Some(path.clone()).filter(|_| status != "D")
            };
            places.extend(std::iter::repeat_n(files.len(), if status == "T" { 2 } else { 1 }));
            files.push(TouchedFile {
                before: Some(path).filter(|_| status != "A"),
                after,
                added: Vec::new(),
                removed: Vec::new(),
            });
        }
        let mut git = self
            .git
            .command(diff("--patch --unified=0 --text"))?
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (mut patch, mut line) =
            (BufReader::new(git.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?), Vec::new());
        let (mut places, mut place, mut starts_line) = (places.into_iter(), None, true);
        while (&mut patch).take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
            let text = String::from_utf8_lossy(&line);
            match (
                text.split_at_checked(1).filter(|_| starts_line),
                place.and_then(|place| files.get_mut(place)),
            ) {
                (Some(("d", rest)), _) if rest.starts_with("iff --git ") => place = places.next(),
                (Some(("+", rest)), Some(TouchedFile { added, .. })) if is_wanted(rest) => {
                    added.push(rest.into())
                }
                (Some(("-", rest)), Some(TouchedFile { removed, .. })) if is_wanted(rest) => {
                    removed.push(rest.into())
                }
                _ => {}
            }
            starts_line = line.ends_with(b"\n");
            line.clear();
        }
        if git.wait()?.success() {
            Ok(files)
        } else {
            Err(io::Error::other("git cannot show the change"))
        }
    }

    /// From the project's folder. With `patterns`, only the paths that match one.
    pub fn paths_in_project(&self, patterns: &[String]) -> io::Result<Vec<String>> {
        let folder = self.inside.to_string_lossy();
        let lead = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        // As in .gitignore, one with no slash inside holds in any folder, and a folder for all in it.
        let specs = patterns.iter().flat_map(|written| {
            let pattern = written.trim().trim_start_matches("./").trim_matches('/');
            let anywhere =
                if written.trim().trim_end_matches('/').contains('/') { "" } else { "**/" };
            ["", "/**"].map(|below| format!(":(glob,icase){lead}{anywhere}{pattern}{below}"))
        });
        let listing =
            chain!(["diff-tree", "-r", "-z", "--name-only"], self.range()).map(str::to_owned);
        let paths = self.git.entries(listing.chain(specs))?;
        Ok(paths
            .into_iter()
            .filter_map(|path| path.strip_prefix(&lead).map(str::to_owned))
            .collect())
    }
}
