//! On Linux, Claude Code's sandbox protects a file that is missing by putting a device in its place.
//! `git add --all` would fail on those, and a killed host leaves them behind as empty files.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::repo::{self, Checkout};

const NAMES: &str = ".bash_profile .bashrc .gitconfig .gitmodules .idea .mcp.json .profile .ripgreprc .vscode \
    .zprofile .zshrc .claude/agents .claude/commands .claude/hooks .claude/launch.json .claude/loop.md \
    .claude/output-styles .claude/routines .claude/scheduled_tasks.json .claude/settings.json \
    .claude/settings.local.json .claude/skills .claude/workflows";

/// Dropping it removes those that are left.
pub struct Placeholders {
    folder: PathBuf,
    exclusions: NamedTempFile,
}

impl Placeholders {
    pub fn expect_in(folder: &Path) -> io::Result<Self> {
        let mut expected = Self { folder: folder.into(), exclusions: NamedTempFile::new()? };
        expected.remove_left();
        let top =
            Checkout::around(folder).ok().flatten().map_or(folder.into(), |checkout| checkout.top);
        let mut patterns = repo::personal_exclusions(folder);
        for file in expected.files().filter(|file| !file.exists()) {
            let path =
                file.strip_prefix(&top).unwrap_or(&file).to_string_lossy().replace('[', "\\[");
            // A folder of that name is somebody's work.
            patterns += &format!("\n/{path}\n!/{path}/");
        }
        expected.exclusions.write_all(patterns.as_bytes())?;
        Ok(expected)
    }

    /// A file of patterns for git to ignore: these, and the person's own.
    pub fn exclusions(&self) -> &Path {
        self.exclusions.path()
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        NAMES.split(' ').map(|name| self.folder.join(name))
    }

    fn remove_left(&self) {
        let is_left = |found: fs::Metadata| {
            found.is_file() && found.len() == 0 && found.permissions().readonly()
        };
        for file in self.files().filter(|file| fs::symlink_metadata(file).is_ok_and(is_left)) {
            fs::remove_file(file).ok();
        }
    }
}

impl Drop for Placeholders {
    fn drop(&mut self) {
        self.remove_left();
    }
}
