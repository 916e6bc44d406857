//! The names of a board's files.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::board_json;
use super::disk::{Disk, Input};
use crate::board::Board;
use crate::files::unless_missing;
use crate::owner::WORK_FOLDER;
use crate::repo::Checkout;

/// How the names of the files start that are set aside for a person to look at.
pub const OVERRIDDEN_EDIT: &str = "board.edited-";
pub const DAMAGED_JOURNAL: &str = "damaged-journal-";
const ATTACHMENTS: &str = "attachments";

/// The numbered files in the work folder. One counter numbers them all.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// Commits that `board.json` does not have yet.
    Journal,
    /// The next `board.json`. It holds every journal file with a lower number.
    Draft,
    /// Empty. Once its draft is gone, that draft has become `board.json`.
    Marker,
}

impl Kind {
    fn prefix(self) -> &'static str {
        match self {
            Self::Journal => "journal-",
            Self::Draft => "draft-",
            Self::Marker => "marker-",
        }
    }
}

#[derive(Clone)]
pub struct Folder {
    pub disk: Arc<dyn Disk>,
    /// Where the settings say that the board is. Links may lead from there to `board`.
    pub named: PathBuf,
    pub board: PathBuf,
    /// The folder of `board`.
    pub data: PathBuf,
    pub work: PathBuf,
    /// For what must outlast `git clean`: inside the git folder, or with no repository `work`.
    pub safe: PathBuf,
}

impl Folder {
    pub fn new(disk: Arc<dyn Disk>, board: PathBuf) -> Self {
        let data = board.parent().unwrap_or(&board).to_owned();
        let work = data.join(WORK_FOLDER);
        Self { disk, safe: work.clone(), work, data, named: board.clone(), board }
    }

    /// Creates the board's folder if need be.
    pub fn create(disk: Arc<dyn Disk>, board: &Path) -> io::Result<Self> {
        let data = board.parent().unwrap_or(board);
        let missing =
            data.join(WORK_FOLDER).ancestors().take_while(|folder| !folder.exists()).count();
        disk.create_folder(&data.join(WORK_FOLDER))?;
        // A synced file is only as durable as the new folders above it.
        data.ancestors().take(missing).try_for_each(|parent| disk.sync(parent))?;
        Self::locate(disk, board)
    }

    /// Follows links, so that a rename replaces the real file.
    pub fn locate(disk: Arc<dyn Disk>, board: &Path) -> io::Result<Self> {
        let data = board.parent().unwrap_or(board);
        let data = unless_missing(dunce::canonicalize(data))?.unwrap_or(data.into());
        let real =
            dunce::canonicalize(board).unwrap_or(data.join(board.file_name().unwrap_or_default()));
        let mut folder = Self { named: board.into(), ..Self::new(disk, real) };
        // A sandbox may leave the git folder read-only.
        if let Some(safe) =
            in_git_folder(&folder.data).filter(|safe| folder.disk.create_folder(safe).is_ok())
        {
            folder.safe = safe;
        }
        Ok(folder)
    }

    /// Whether a link on the way to the board has been made or replaced, as `sed -i` does.
    pub fn is_relinked(&self) -> bool {
        dunce::canonicalize(&self.named).is_ok_and(|real| real != self.board)
    }

    pub fn attachments(&self) -> PathBuf {
        self.data.join(ATTACHMENTS)
    }

    /// Only a repository has a place that outlasts the board's folder.
    pub fn spare_attachments(&self) -> Option<PathBuf> {
        (self.safe != self.work).then(|| self.safe.join(ATTACHMENTS))
    }

    /// A board that was set aside. An error names its file.
    pub fn read_copy(&self, file: &Path) -> io::Result<Board> {
        let (copy, _) = board_json::read(self.disk.open(file)?)
            .map_err(|cause| io::Error::other(format!("{}: {cause}", file.display())))?;
        Ok(copy)
    }

    /// The files in `place` whose names start so. A missing folder has none.
    pub fn starting_with(&self, place: &Path, prefix: &str) -> io::Result<Vec<PathBuf>> {
        let names = unless_missing(self.disk.list(place))?.into_iter().flatten();
        Ok(names.filter(|name| name.starts_with(prefix)).map(|name| place.join(name)).collect())
    }

    /// Leaves other accounts nothing but `board.json`. Were the copies to follow its permissions,
    /// they would lag behind a `chmod` for as long as nothing runs.
    pub fn make_private(&self) {
        let attachments = self.attachments();
        // A cloned repository can hold a link in place of a folder.
        let own =
            [&self.work, &self.safe, &attachments].into_iter().filter(|own| !own.is_symlink());
        let inside = own.inspect(|own| self.disk.make_private(own)).map(|own| (own, ""));
        for (place, prefix) in inside.chain([(&self.data, OVERRIDDEN_EDIT)]) {
            let files = self.starting_with(place, prefix).unwrap_or_default();
            files.iter().for_each(|file| self.disk.make_private(file));
        }
    }

    pub fn file(&self, kind: Kind, number: u64) -> PathBuf {
        self.work.join(format!("{}{number}", kind.prefix()))
    }

    /// The numbered files that exist, lowest first.
    pub fn numbered(&self) -> io::Result<Vec<(Kind, u64)>> {
        let parse = |name: &String| {
            [Kind::Journal, Kind::Draft, Kind::Marker].into_iter().find_map(|kind| {
                Some((kind, name.strip_prefix(kind.prefix())?.parse::<u32>().ok()?.into()))
            })
        };
        let mut files: Vec<(Kind, u64)> =
            self.disk.list(&self.work)?.iter().filter_map(parse).collect();
        files.sort_by_key(|(_, number)| *number);
        Ok(files)
    }

    /// Replaces a file durably, whole or not at all.
    pub fn put(
        &self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let partial = path.with_added_extension("partial");
        let mut file = self.disk.create(&partial)?;
        let written = write(&mut file).and_then(|()| file.sync());
        drop(file);
        written.inspect_err(|_| drop(self.disk.remove(&partial)))?;
        self.disk.rename(&partial, path)?;
        self.disk.sync(path.parent().unwrap_or(path))
    }

    pub fn copy(&self, from: &mut dyn Input, to: &Path) -> io::Result<()> {
        from.rewind()?;
        let mut copy = self.disk.create(to)?;
        let copied = io::copy(from, &mut copy).and_then(|_| copy.sync());
        if copied.is_err() {
            self.disk.remove(to).ok();
        }
        copied.and_then(|()| self.disk.sync(to.parent().unwrap_or(to)))
    }
}

/// One folder for each board of a repository, wherever the repository is moved.
fn in_git_folder(data: &Path) -> Option<PathBuf> {
    let tree = Checkout::around(data).ok()??;
    let inside = data.strip_prefix(tree.main_tree()?).unwrap_or(data);
    let name = format!("{:016x}", xxh3_64(inside.as_os_str().as_encoded_bytes()));
    Some(tree.private_folder().join(name))
}
