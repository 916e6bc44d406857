//! What a worktree needs beyond its checkout: submodules, ignored files, and `prepare`.

use std::ffi::OsStr;
use std::path::Path;
use std::{fs, io};

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64;

use super::branch::Branch;
use super::repository::Repository;
use super::worktree::Worktree;
use crate::repo::command::Git;
use crate::text;

/// The files that name dependencies, in any folder.
const MANIFESTS: &str = "*.lock *.lockb *.lockfile *-lock.* *.lock.json package.json npm-shrinkwrap.json Cargo.toml \
    pyproject.toml setup.py setup.cfg requirements*.txt requirements/*.txt Pipfile environment.y*ml go.mod go.sum \
    Gemfile composer.json pom.xml build.gradle* libs.versions.toml mix.exs pubspec.yaml Package.swift *.csproj deno.json";

/// Roughly, as far as needed to find the files that a shell command names.
pub fn script_words(script: &str) -> impl Iterator<Item = &str> {
    script.split(|letter: char| letter.is_whitespace() || "\"';&|<>()=".contains(letter))
}

/// Checks out each submodule that the main tree has, from there, so that nothing is fetched from
/// where an agent's `.gitmodules` says. One among `changed` is somebody's work, and stays.
pub(super) fn fill_submodules(git: &Git, main: &Path, changed: &[String]) -> io::Result<()> {
    for (name, path) in
        submodules(git, main)?.into_iter().filter(|(_, path)| !changed.contains(path))
    {
        let source = main.join(&path);
        let (url, active) =
            (format!("{name}.url={}", source.display()), format!("{name}.active=true"));
        let settings = ["-c", &url, "-c", &active, "-c", "protocol.file.allow=always"];
        git.ask(settings.into_iter().chain(["submodule", "update", "--checkout", "--", &path]))?;
        fill_submodules(&Git { folder: git.folder.join(path), ..git.clone() }, &source, &[])?;
    }
    Ok(())
}

/// Gives the main tree's submodules the commits that were made in a worktree's, under `name`.
/// Work that is stacked on it takes them from there.
pub(super) fn share_submodules(git: &Git, main: &Path, name: &str) -> io::Result<()> {
    for (_, path) in submodules(git, main)? {
        let [own, shared] =
            [&git.folder, main].map(|top| Git { folder: top.join(&path), ..git.clone() });
        if own.folder.join(".git").exists()
            && shared.commit_named(&own.ask(["rev-parse", "HEAD"])?)?.is_none()
        {
            let fetch = ["fetch", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"];
            shared.ask(
                fetch
                    .into_iter()
                    .chain([&*own.folder.to_string_lossy(), &format!("+HEAD:refs/{name}")]),
            )?;
            share_submodules(&own, &shared.folder, name)?;
        }
    }
    Ok(())
}

/// The section and the path of each that the main tree has too, and that is safe to run git in.
fn submodules(git: &Git, main: &Path) -> io::Result<Vec<(String, String)>> {
    if !git.folder.join(".gitmodules").is_file() {
        return Ok(Vec::new());
    }
    let listing = git.maybe([
        "config",
        "-z",
        "--file",
        ".gitmodules",
        "--get-regexp",
        r"^submodule\..*\.path$",
    ])?;
    let is_linked = |path: &str| {
        git.ask(["--literal-pathspecs", "ls-files", "--stage", "--", path])
            .is_ok_and(|line| line.starts_with("160000"))
    };
    let all =
        listing.iter().flat_map(|all| all.split('\0')).filter_map(|entry| entry.split_once('\n'));
    let shared = all.filter(|(_, path)| is_linked(path) && main.join(path).join(".git").exists());
    let safe = shared.filter_map(|(key, path)| {
        let section = key.strip_suffix(".path")?;
        git.may_enter(section.strip_prefix("submodule.")?, path)
            .then(|| (section.into(), path.into()))
    });
    Ok(safe.collect())
}

impl Repository {
    /// Gives the worktree the ignored files that `copy` names, and git's hooks if those are ignored.
    pub fn copy_ignored(&self, worktree: &Worktree) -> io::Result<()> {
        let top = &worktree.git.folder;
        fs::create_dir_all(&worktree.folder)?;
        let hooks = self.git.maybe(["config", "--get-all", "core.hooksPath"])?.unwrap_or_default();
        // The last is this command's own.
        let hooks = hooks.lines().rev().nth(1).filter(|path| {
            !path.is_empty() && !path.starts_with(['/', '~']) && !path.starts_with("..")
        });
        let copy = self
            .layout
            .copy
            .iter()
            .map(|pattern| self.inside.join(pattern).to_string_lossy().into_owned());
        let patterns = copy.chain(hooks.map(str::to_owned)).collect_vec();
        if patterns.is_empty() {
            return Ok(());
        }
        let untracked = |git: &Git, flags: &[&str]| {
            let listing = ["ls-files", "-z", "--others", "--exclude-standard"]
                .iter()
                .chain(flags)
                .chain(&["--"])
                .copied();
            git.entries(listing.chain(patterns.iter().map(String::as_str)))
        };
        let mut copied = Vec::new();
        for file in untracked(&self.git, &["--ignored"])? {
            let (source, target) = (self.git.folder.join(&file), top.join(&file));
            // A link that an agent made could lead anywhere.
            let is_direct =
                target.ancestors().take_while(|path| path != top).all(|path| !path.is_symlink());
            if is_direct && source.is_file() && !target.exists() {
                target.parent().map(fs::create_dir_all).transpose()?;
                fs::copy(source, target)?;
                copied.push(file);
            }
        }
        let exposed = untracked(&worktree.git, &[])?
            .into_iter()
            .filter(|file| copied.contains(file))
            .collect_vec();
        exposed.iter().try_for_each(|file| fs::remove_file(top.join(file)))?;
        match exposed.first() {
            Some(file) => Err(io::Error::other(format!(
                "{file} is not ignored on the branch, so a copy could be committed; commit the rule that ignores it"
            ))),
            None => Ok(()),
        }
    }
}

impl Branch {
    pub fn is_prepared(&self, worktree: &Worktree, script: &str) -> io::Result<bool> {
        Ok(self.record.prepared.is_some()
            && self.record.prepared == Some(worktree.preparation(script, true)?))
    }

    /// `before` is what was uncommitted, and not `prepare`'s, when it began.
    pub fn note_prepared(
        &mut self,
        worktree: &Worktree,
        script: &str,
        before: &[String],
    ) -> io::Result<()> {
        let left = worktree.uncommitted()?.into_iter().filter(|path| !before.contains(path));
        self.record.left_by_prepare = left.map(|path| worktree.version_of(&path)).collect();
        self.record.prepared = Some(worktree.preparation(script, true)?);
        self.save()
    }

    /// Takes away the files that `prepare` left and nobody has changed, so that it runs again.
    /// Returns whether there were any.
    pub(super) fn undo_preparation(&mut self, worktree: &Worktree) -> io::Result<bool> {
        let (work, mut left) = (self.uncommitted_work(worktree)?, worktree.uncommitted()?);
        left.retain(|path| !work.contains(path) && worktree.git.folder.join(path).is_file());
        if left.is_empty() {
            return Ok(false);
        }
        self.record.prepared = None;
        self.save()?;
        for path in left {
            fs::remove_file(worktree.git.folder.join(&path))?;
            // It fails for a file that git does not track.
            worktree.git.ask(["checkout-index", "--", &path]).ok();
        }
        Ok(true)
    }

    /// Without what `prepare` left and nobody has changed.
    pub fn uncommitted_work(&self, worktree: &Worktree) -> io::Result<Vec<String>> {
        let mut paths = worktree.uncommitted()?;
        paths.retain(|path| !self.record.left_by_prepare.contains(&worktree.version_of(path)));
        Ok(paths)
    }
}

impl Worktree {
    /// A digest of the script, the manifests, and any file that the script names.
    pub(super) fn preparation(&self, script: &str, with_untracked: bool) -> io::Result<String> {
        let patterns = MANIFESTS.split_whitespace().map(|name| format!(":(glob)**/{name}"));
        let others = if with_untracked { "--others" } else { "--cached" };
        let listing =
            ["ls-files", "-z", "--cached", others, "--exclude-standard", "--"].map(String::from);
        let manifests =
            self.git.entries(listing.into_iter().chain(patterns))?.into_iter().sorted().dedup();
        let words = script_words(script)
            .filter(|word| !word.starts_with('/') && self.folder.join(word).is_file());
        // What it has made itself, such as `.venv/bin/pip`, is not there before it has run.
        let is_source = |word: &&str| {
            with_untracked
                || self
                    .git
                    .ask([OsStr::new("ls-files"), "--".as_ref(), self.folder.join(word).as_ref()])
                    .is_ok_and(|found| !found.is_empty())
        };
        let named = words.filter(is_source).map(|word| self.folder.join(word));
        let files = manifests
            .map(|path| self.git.folder.join(path))
            .chain(named)
            .filter(|file| file.is_file());
        Ok(text::digest(&(
            script,
            files.map(|file| fs::read(file).ok().map(|content| xxh3_64(&content))).collect_vec(),
        )))
    }

    fn version_of(&self, path: &str) -> String {
        let file = self.git.folder.join(path);
        format!(
            "{path} {:x}",
            file.is_file()
                .then(|| fs::read(file).ok())
                .flatten()
                .map_or(0, |content| xxh3_64(&content))
        )
    }
}
