//! Where a folder lies in a git repository. It reads git's files, since starting git would take
//! longer than the whole hook.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// A working tree.
pub struct Checkout {
    pub top: PathBuf,
    /// The git folder that all working trees of the repository share.
    pub common: PathBuf,
    pub is_linked: bool,
}

impl Checkout {
    /// The nearest one, from a folder whose links have been resolved.
    pub fn around(folder: &Path) -> Result<Option<Self>> {
        let Some(top) = folder.ancestors().find(|top| top.join(".git").exists()) else {
            return Ok(None);
        };
        let (top, entry) = (top.to_owned(), top.join(".git"));
        let pointer = fs::read_to_string(&entry).unwrap_or_default();
        let Some(named) = pointer.strip_prefix("gitdir:").map(|path| top.join(path.trim())) else {
            return Ok(Some(Self { top, common: entry, is_linked: false }));
        };
        let shared = fs::read_to_string(named.join("commondir")).ok();
        let common = dunce::canonicalize(named.join(shared.as_deref().unwrap_or(".").trim()));
        match common {
            Ok(common) => Ok(Some(Self { top, common, is_linked: shared.is_some() })),
            // Taken for a tree of its own, it would fork the board.
            Err(_) if named.parent().is_some_and(|parent| parent.ends_with("worktrees")) => {
                Err(Error::unavailable(format!(
                    "the worktree {} has lost its repository; run `git worktree repair` in the main one",
                    top.display()
                )))
            }
            Err(_) => Ok(None),
        }
    }

    /// The top of the main working tree. A bare repository has none.
    pub fn main_tree(&self) -> Option<PathBuf> {
        if !self.is_linked {
            return Some(self.top.clone());
        }
        let config = fs::read_to_string(self.common.join("config")).unwrap_or_default();
        let setting = |name: &str| {
            let pairs = config.lines().filter_map(|line| line.split_once('='));
            let mut pairs = pairs.map(|(key, value)| (key.trim(), value.trim().trim_matches('"')));
            pairs.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
        };
        match (setting("bare"), setting("worktree")) {
            (Some("true"), _) => None,
            // A submodule.
            (_, Some(tree)) => dunce::canonicalize(self.common.join(tree)).ok(),
            _ => self.common.parent().filter(|_| self.common.ends_with(".git")).map(Path::to_owned),
        }
    }

    /// A place for kanban's own files that no git command touches.
    pub fn private_folder(&self) -> PathBuf {
        self.common.join("kanban")
    }
}
