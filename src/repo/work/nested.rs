//! Git settings that an agent can write: its worktree's own, and those of the repositories in it.
//! A setting can name a program, so git is run only where each is known to name none.

use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::repo::command::Git;
use crate::text;

/// What git writes by itself, and what people commonly add. The last two are always overridden.
const HARMLESS: &str = "core.repositoryformatversion core.filemode core.bare core.logallrefupdates \
    core.ignorecase core.precomposeunicode core.symlinks core.autocrlf core.eol core.sparsecheckout \
    core.sparsecheckoutcone index.sparse extensions.objectformat extensions.refstorage \
    extensions.worktreeconfig extensions.relativeworktrees lfs.repositoryformatversion lfs.*.access \
    user.name user.email commit.gpgsign pull.rebase remote.*.url remote.*.fetch remote.*.tagopt \
    branch.*.remote branch.*.merge submodule.active submodule.*.active submodule.*.url \
    core.hookspath core.fsmonitor";

impl Git {
    /// The paths at which the index has a commit of another repository, as for a submodule.
    pub(super) fn inner_repositories(&self) -> io::Result<Vec<String>> {
        let index = self.entries(["ls-files", "-z", "--stage"])?;
        let links =
            index.iter().filter_map(|entry| entry.strip_prefix("160000 ")?.split_once('\t'));
        Ok(links.map(|(_, path)| path.into()).collect())
    }

    /// The paths with changes, among them each repository inside that has any.
    pub(super) fn status(&self, ignored: &str) -> io::Result<Vec<String>> {
        // With `dirty`, git compares a submodule's commit, and starts no other git in it.
        let flags =
            "status --porcelain -z --no-renames --untracked-files=normal --ignore-submodules=dirty";
        let entries = self.entries(flags.split(' ').chain([ignored]))?;
        let mut paths: Vec<String> =
            entries.iter().filter_map(|entry| entry.get(3..)).map_into().collect();
        let top = self.folder.canonicalize()?;
        for path in &self.inner_repositories()? {
            let inner = Git { folder: self.folder.join(path), ..self.clone() };
            // A link or a `..` on the way could lead out, or in a circle.
            let is_inside =
                inner.folder.canonicalize().is_ok_and(|real| real == top.join(path) && real != top);
            let Some(git_folder) = is_inside.then(|| self.git_folder_of(path)).flatten() else {
                continue;
            };
            if let Some(name) = self.doubtful_setting(&git_folder) {
                paths.push(format!(
                    "{path} (unset its git setting {name}, which may start a program)"
                ));
            } else if !paths.iter().any(|it| it == path)
                && !inner.status("--ignored=no")?.is_empty()
            {
                paths.push(path.clone());
            }
        }
        Ok(paths)
    }

    /// Whether git may check out the submodule: it has no git folder yet, or a plain one of its own.
    pub(super) fn may_enter(&self, name: &str, path: &str) -> bool {
        let Ok(own) = self.ask(["rev-parse", "--absolute-git-dir"]) else { return false };
        let Ok(top) = self.folder.canonicalize() else { return false };
        let usual = Path::new(&own).join("modules").join(name);
        let found = self.git_folder_of(path).or_else(|| usual.canonicalize().ok());
        found.is_none_or(|folder| {
            [usual, top.join(path).join(".git")].contains(&folder)
                && self.doubtful_setting(&folder).is_none()
        })
    }

    /// A linked worktree has settings of its own once the main tree is sparse, at first a copy.
    pub(super) fn expect_plain_worktree(&self, git_folder: &Path, common: &Path) -> io::Result<()> {
        let file = git_folder.join("config.worktree");
        let mut own = self.doubtful_settings(&file);
        if !own.is_empty() {
            let of_main = self.doubtful_settings(&common.join("config.worktree"));
            own.retain(|setting| !of_main.contains(setting));
        }
        own.first().map_or(Ok(()), |(name, _)| {
            let (name, file) = (text::excerpt(name), file.display());
            Err(io::Error::other(format!(
                "the git setting {name} may start a program; take it out of {file}"
            )))
        })
    }

    fn git_folder_of(&self, path: &str) -> Option<PathBuf> {
        let entry = self.folder.join(path).join(".git");
        let asked = [Path::new("rev-parse"), "--resolve-git-dir".as_ref(), &entry];
        Path::new(&entry.exists().then(|| self.ask(asked))?.ok()?).canonicalize().ok()
    }

    fn doubtful_setting(&self, git_folder: &Path) -> Option<String> {
        // It leads to the settings of another folder.
        if git_folder.join("commondir").exists() {
            return Some("commondir".into());
        }
        let all = ["config", "config.worktree"]
            .map(|file| self.doubtful_settings(&git_folder.join(file)));
        // Each submodule has this one, and git sets it anew before a checkout.
        let found = all.into_iter().flatten().find(|(name, _)| name != "core.worktree");
        found.map(|(name, _)| text::excerpt(&name).into())
    }

    /// Names and values. A file that is not plainly readable counts as one.
    fn doubtful_settings(&self, file: &Path) -> Vec<(String, String)> {
        let Ok(found) = file.symlink_metadata() else { return Vec::new() };
        let asked = ["config", "-z", "--list", "--no-includes", "--file"].map(Path::new);
        let listed = found.is_file().then(|| self.entries(asked.into_iter().chain([file])).ok());
        let entries = listed.flatten().unwrap_or_else(|| vec!["(unreadable)".into()]);
        let settings = entries.iter().map(|entry| entry.split_once('\n').unwrap_or((entry, "")));
        let doubtful = settings.filter(|(name, _)| !is_harmless(name));
        doubtful.map(|(name, value)| (name.into(), value.into())).collect()
    }
}

fn is_harmless(name: &str) -> bool {
    HARMLESS.split_whitespace().any(|known| match known.split_once('*') {
        Some((section, key)) => name.strip_prefix(section).is_some_and(|rest| rest.ends_with(key)),
        None => name == known,
    })
}
