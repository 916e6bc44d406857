//! Where a folder lies in a git repository. It reads git's files, since starting git would take
//! longer than the whole hook.

use std::path::{Path, PathBuf};

use gix_config::{File as Config, Source};
use gix_discover::DOT_GIT_DIR;
use gix_discover::path::{from_gitdir_file, from_plain_file_relative_to_file};
use gix_discover::repository::Kind;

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
        folder.ancestors().find_map(|top| Self::at(top).transpose()).transpose()
    }

    fn at(top: &Path) -> Result<Option<Self>> {
        let entry = top.join(DOT_GIT_DIR);
        let (common, is_linked) = match gix_discover::is_git(&entry) {
            Ok(Kind::WorkTree { linked_git_dir: Some(own) }) => {
                let shared = from_plain_file_relative_to_file(&own.join("commondir"));
                (shared.and_then(Result::ok).and_then(|it| dunce::canonicalize(it).ok()), true)
            }
            Ok(Kind::Submodule { git_dir }) => (dunce::canonicalize(git_dir).ok(), false),
            Ok(_) => (Some(entry), false),
            // Taken for a tree of its own, it would fork the board.
            Err(_) if from_gitdir_file(&entry).is_ok_and(|own| is_of_worktree(&own)) => {
                return Err(Error::unavailable(format!(
                    "the worktree {} has lost its repository; run `git worktree repair` in the main one",
                    top.display()
                )));
            }
            Err(_) => return Ok(None),
        };
        Ok(common.map(|common| Self { top: top.into(), common, is_linked }))
    }

    /// The top of the main working tree. A bare repository has none.
    pub fn main_tree(&self) -> Option<PathBuf> {
        if !self.is_linked {
            return Some(self.top.clone());
        }
        let read = |name| Config::from_path_no_includes(self.common.join(name), Source::Local).ok();
        let is_set = |config: &Config, key| config.boolean(key).ok().flatten();
        // `git sparse-checkout` moves both settings to a file of the main tree's own.
        let shared = read("config");
        let is_split = shared.as_ref().and_then(|it| is_set(it, "extensions.worktreeConfig"));
        let configs = [is_split.filter(|is| *is).and_then(|_| read("config.worktree")), shared];
        if configs.iter().flatten().find_map(|config| is_set(config, "core.bare")) == Some(true) {
            return None;
        }
        match configs.iter().flatten().find_map(|config| config.string("core.worktree")) {
            // A submodule.
            Some(tree) => dunce::canonicalize(self.common.join(tree.to_string())).ok(),
            None => self
                .common
                .parent()
                .filter(|_| self.common.ends_with(DOT_GIT_DIR))
                .map(Path::to_owned),
        }
    }

    /// A place for kanban's own files that no git command touches.
    pub fn private_folder(&self) -> PathBuf {
        self.common.join("kanban")
    }
}

fn is_of_worktree(git_folder: &Path) -> bool {
    git_folder.parent().is_some_and(|parent| parent.ends_with("worktrees"))
}
