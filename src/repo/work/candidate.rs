//! The files that the base would have with a ticket's work. It touches no working tree and no branch.

use std::ffi::OsStr;
use std::io;
use std::path::Path;

use itertools::{Itertools, chain};

use super::history::Merged;
use super::own_change::OwnChange;
use super::record::Record;
use super::repository::{Repository, is_commit_id};
use crate::processes::input_of;
use crate::repo::command::{Git, finish};
use crate::repo::log::TRAILER;

const MOST_RIVALS: &str = "--max-count=5";
const MOST_PATHS: usize = 50;

/// The change between two commits.
#[derive(Clone)]
pub struct Patch {
    pub(super) from: String,
    pub(super) to: String,
}

#[derive(Clone)]
pub struct Candidate {
    pub tree: String,
    pub conflicts: Vec<String>,
    /// How it differs from what it was made on.
    pub(super) files: Vec<ChangedFile>,
}

#[derive(Clone)]
pub(super) struct ChangedFile {
    pub path: String,
    pub is_added: bool,
    pub is_deleted: bool,
    pub object: String,
    /// The entry of an index that has it as it was.
    earlier: Vec<u8>,
}

impl Candidate {
    pub fn changes_nothing(&self) -> bool {
        self.files.is_empty() && self.conflicts.is_empty()
    }
}

impl Repository {
    /// All that `tip` would bring to the base, with the unlanded work under it.
    pub fn patch_beyond(&self, tip: &str, base: &str, landed: &[String]) -> io::Result<Patch> {
        Ok(self.change_beyond(tip, chain([base], landed.iter().map(String::as_str)))?.patch())
    }

    /// Like `Branch::own_change`, for one who does not have the branch.
    pub fn own_change<'a>(
        &self,
        ticket: &str,
        head: &str,
        foreign: impl Iterator<Item = &'a str>,
    ) -> io::Result<OwnChange> {
        let under = Record::read(&self.record_file(ticket))?.under;
        self.change_beyond(
            head,
            chain(foreign.map(str::to_owned), under).collect_vec().iter().map(String::as_str),
        )
    }

    fn change_beyond<'a>(
        &self,
        tip: &str,
        foreign: impl Iterator<Item = &'a str>,
    ) -> io::Result<OwnChange> {
        OwnChange::of(self, tip, &foreign.filter(|id| is_commit_id(id)).map_into().collect_vec())
    }

    /// The change of a commit that landing has made for that ticket; `None` for any other.
    pub fn patch_of_landing(&self, commit: &str, key: &str) -> io::Result<Option<Patch>> {
        let format = format!("--format=%(trailers:key={TRAILER},valueonly)");
        let is_own = self.git.ask(["log", "-1", &format, commit, "--"])? == key;
        Ok(is_own.then(|| Patch { from: format!("{commit}^"), to: commit.into() }))
    }

    /// `onto` is a commit or a tree. The board's own files stay as they are there.
    pub fn candidate(&self, onto: &str, Patch { from, to }: &Patch) -> io::Result<Candidate> {
        let Merged { mut tree, mut conflicts } = self.git.apply(onto, from, to)?;
        let (kept, files): (Vec<_>, Vec<_>) = self
            .changed_files(onto, &tree)?
            .into_iter()
            .partition(|file| self.is_boards(&file.path));
        conflicts.retain(|path| !self.is_boards(path));
        if !kept.is_empty() {
            let index = Index::of(&self.git, &tree)?;
            index.run(
                ["update-index", "-z", "--index-info"],
                &kept.into_iter().map(|file| file.earlier).concat(),
            )?;
            tree = index.tree()?;
        }
        Ok(Candidate { tree, conflicts, files })
    }

    /// Whether `earlier`, made where `later` begins, gives the same files, conflicts aside.
    pub fn has_same_effect(&self, earlier: &Patch, later: &Patch) -> io::Result<bool> {
        let Candidate { tree, conflicts, .. } = self.candidate(&later.from, earlier)?;
        let differing = self.changed_files(&tree, &later.to)?;
        Ok(differing
            .iter()
            .all(|file| conflicts.contains(&file.path) || self.is_boards(&file.path)))
    }

    /// The latest commits that the base has got since `since`, and that touch `files` if any are named.
    pub fn rivals(&self, base: &str, since: &str, files: &[String]) -> io::Result<Vec<String>> {
        let format = format!("--format=%(trailers:key={TRAILER},valueonly,separator=%x20) %h %s");
        let log = [
            "--literal-pathspecs",
            "log",
            "--first-parent",
            MOST_RIVALS,
            &format,
            base,
            "--not",
            since,
            "--",
        ];
        self.git.lines(chain(log, files.iter().take(MOST_PATHS).map(String::as_str)))
    }

    /// A commit on `parent` with the files in `top` as they are now, committed or not. It reads
    /// nothing of that tree's git folder, which an agent at work can write.
    pub fn snapshot(&self, top: &Path, parent: &str) -> io::Result<String> {
        let index = Index::of(&self.git, parent)?;
        let place = [
            "--git-dir".as_ref(),
            self.common.as_os_str(),
            "--work-tree".as_ref(),
            top.as_os_str(),
            "-C".as_ref(),
            top.as_os_str(),
        ];
        let in_tree = |words: &'static str| chain(place, words.split(' ').map(OsStr::new));
        let files = index.run(in_tree("ls-files -z --cached --others --exclude-standard"), &[])?;
        index.run(in_tree("update-index --add --remove --replace -z --stdin"), &files)?;
        self.git.commit(&index.tree()?, &[parent], "Work in progress", None)
    }

    pub(super) fn changed_files(&self, onto: &str, tree: &str) -> io::Result<Vec<ChangedFile>> {
        let listing = self.git.bytes([
            "diff-tree",
            "-r",
            "-z",
            "--no-renames",
            "--ignore-submodules=none",
            onto,
            tree,
        ])?;
        let read = |(facts, path): (&[u8], &[u8])| {
            let facts = String::from_utf8_lossy(facts);
            let (mode, _, earlier, object, status) =
                facts.trim_start_matches(':').split(' ').collect_tuple()?;
            Some(ChangedFile {
                path: String::from_utf8_lossy(path).into(),
                is_added: status == "A",
                is_deleted: status == "D",
                object: object.into(),
                earlier: [format!("{mode} {earlier}\t").as_bytes(), path, b"\0"].concat(),
            })
        };
        Ok(listing.split(|byte| *byte == 0).tuples().filter_map(read).collect())
    }

    /// In any case, since a volume may not tell cases apart.
    pub(super) fn is_boards(&self, path: &str) -> bool {
        let path = self.git.folder.join(path).to_string_lossy().to_lowercase();
        let is_named = |start: &String| path.starts_with(&start.to_lowercase());
        self.layout.board_files.iter().any(is_named)
    }
}

impl Patch {
    pub fn between(from: &str, to: &str) -> Self {
        Self { from: from.into(), to: to.into() }
    }

    pub fn reversed(self) -> Self {
        Self { from: self.to, to: self.from }
    }

    /// Where the work began, or for a revert where it was complete.
    pub fn origin(&self) -> &str {
        &self.from
    }
}

/// An index that is nobody's.
pub(super) struct Index<'a> {
    git: &'a Git,
    folder: tempfile::TempDir,
}

impl<'a> Index<'a> {
    pub(super) fn of(git: &'a Git, tree: &str) -> io::Result<Self> {
        let index = Self { git, folder: tempfile::tempdir()? };
        index.run(["read-tree", tree], &[]).map(|_| index)
    }

    pub(super) fn run(
        &self,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
        input: &[u8],
    ) -> io::Result<Vec<u8>> {
        let mut command =
            self.git.command(["-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false"])?;
        command
            .args(arguments)
            .env("GIT_INDEX_FILE", self.folder.path().join("index"))
            .stdin(input_of(input)?);
        Ok(finish(command, &[0])?.stdout)
    }

    pub(super) fn tree(&self) -> io::Result<String> {
        Ok(String::from_utf8_lossy(self.run(["write-tree"], &[])?.trim_ascii()).into())
    }
}
