//! Which folder is the project. Every command asks here.

mod attendance;
mod notes;
pub mod opened;
mod run_flags;

use std::fs;
use std::path::{Path, PathBuf};
use std::{env, io};

use crate::error::{Error, Result};
use crate::owner::{self, WORK_FOLDER};
use crate::repo::Checkout;
use crate::settings::{self, Paths, Settings};
use crate::text;
pub use notes::Note;

/// In the project's work folder: what `kanban setup` has installed.
pub const SETUP_RECORD: &str = "setup.json";

#[derive(Debug, Clone, PartialEq)]
pub struct Project {
    /// Holds the settings, and is where their paths start.
    pub root: PathBuf,
    /// The same folder in the working tree at hand. It differs in a linked worktree.
    pub checkout: PathBuf,
    is_bare: bool,
}

/// `III_COMPOSE_DIR`, else the working directory.
pub fn working_folder() -> Result<PathBuf> {
    let folder = match env::var_os("III_COMPOSE_DIR").filter(|folder| !folder.is_empty()) {
        Some(folder) => std::path::absolute(folder),
        None => env::current_dir(),
    };
    folder.map_err(|cause| Error::unavailable(format!("cannot use the working directory: {cause}")))
}

impl Project {
    /// The project that is, or would be, in this very folder.
    pub fn at(folder: &Path) -> Result<Self> {
        let checkout = resolved(folder);
        let Some(tree) = Checkout::around(&checkout)? else {
            return Ok(Self { root: checkout.clone(), checkout, is_bare: false });
        };
        let inside = checkout.strip_prefix(&tree.top).unwrap_or(&checkout);
        let main = tree.main_tree();
        let is_bare = main.is_none();
        let mut root = main.unwrap_or_else(|| tree.private_folder().join("tree"));
        root.extend(inside);
        Ok(Self { root, checkout, is_bare })
    }

    /// The nearest one from `start` upwards.
    pub fn find(start: &Path) -> Result<Option<Self>> {
        let (mut candidates, outside) = Self::candidates(start)?;
        candidates.extend(outside);
        Ok(Self::first_of(candidates))
    }

    /// Like `find`, but only inside the repository at hand, and never the home folder.
    pub fn find_to_set_up(start: &Path) -> Result<Option<Self>> {
        let (mut inside, _) = Self::candidates(start)?;
        // There, the hosts' files would apply to every project.
        inside.retain(|project| !is_home(&project.root));
        Ok(Self::first_of(inside))
    }

    /// Makes the root exist. In a bare repository it starts with the checkout's settings.
    pub fn prepare(&self) -> io::Result<()> {
        fs::create_dir_all(&self.root)?;
        let [shared, own] = [&self.root, &self.checkout].map(|top| top.join(settings::FILE_NAME));
        if self.is_bare && own.is_file() && !shared.exists() {
            fs::copy(own, shared)?;
        }
        Ok(())
    }

    /// What the paths of the board's own files start with, in the working tree at hand.
    pub fn board_files(&self, settings: &Settings) -> Vec<String> {
        let Paths { data, board, .. } = Paths::new(&self.checkout, settings);
        let data = resolved(&data);
        let folders =
            [data.join("attachments"), data.join(WORK_FOLDER), self.checkout.join(WORK_FOLDER)];
        let files = [data.join("board.json"), resolved(&board), data.join("board.edited-")];
        let folders = folders.into_iter().map(|folder| format!("{}/", folder.display()));
        folders.chain(files.map(|file| file.display().to_string())).collect()
    }

    pub fn is_in_repository(&self) -> bool {
        matches!(Checkout::around(&self.checkout), Ok(Some(_)))
    }

    /// A file of this project's in the git folder, which no clone and no branch brings along.
    pub fn private_file(&self, kind: &str) -> Option<PathBuf> {
        let checkout = Checkout::around(&self.checkout).ok()??;
        let inside = self.checkout.strip_prefix(&checkout.top).ok()?.to_string_lossy();
        Some(checkout.private_folder().join(kind).join(text::digest(&inside)))
    }

    /// The folders from `start` upwards: those inside its repository, and those beyond.
    fn candidates(start: &Path) -> Result<(Vec<Self>, Vec<Self>)> {
        let start = resolved(start);
        let Some(tree) = Checkout::around(&start)? else {
            return Ok((start.ancestors().map(Self::at).collect::<Result<_>>()?, Vec::new()));
        };
        let inside = start.ancestors().take_while(|folder| folder.starts_with(&tree.top));
        let main = Self::at(&tree.top)?.root;
        let beyond = main.ancestors().skip(1).take_while(|folder| !is_home(folder));
        Ok((inside.map(Self::at).collect::<Result<_>>()?, beyond.flat_map(Self::at).collect()))
    }

    /// A folder that was served once, and never written to, hides no other project.
    fn first_of(candidates: Vec<Self>) -> Option<Self> {
        let was_served =
            || candidates.iter().find(|project| owner::work_folder(&project.root).is_some());
        candidates.iter().find(|project| project.is_in_use()).or_else(was_served).cloned()
    }

    pub fn is_in_use(&self) -> bool {
        let signs = [
            Path::new(WORK_FOLDER).join(SETUP_RECORD),
            settings::FILE_NAME.into(),
            Path::new(settings::DEFAULT_DATA_PATH).join("board.json"),
        ];
        let has_sign = |folder: &PathBuf| signs.iter().any(|sign| folder.join(sign).is_file());
        has_sign(&self.root) || has_sign(&self.checkout) || owner::leads_to_board(&self.root)
    }
}

fn resolved(folder: &Path) -> PathBuf {
    dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned())
}

fn is_home(folder: &Path) -> bool {
    env::home_dir().is_some_and(|home| same_file::is_same_file(home, folder).unwrap_or(false))
}
