//! What the commands ask of git outside a run.

use std::io;
use std::path::Path;

use super::Checkout;
use super::command::Git;

/// From the repository's own config; empty if it is not set.
pub fn local_setting(folder: &Path, name: &str) -> io::Result<String> {
    Git::at(folder).ask(["config", "--local", "--default", "", name])
}

pub fn current_branch(folder: &Path) -> Option<String> {
    Git::at(folder).ask(["branch", "--show-current"]).ok().filter(|name| !name.is_empty())
}

/// `name` is `HEAD` or a full ref.
pub fn commit_of(folder: &Path, name: &str) -> Option<String> {
    Git::at(folder).ask(["rev-parse", "--verify", name]).ok()
}

/// False if git cannot tell.
pub fn branch_contains(folder: &Path, branch: &str, commit: &str) -> bool {
    let question = [
        "merge-base",
        "--is-ancestor",
        "--end-of-options",
        commit,
        &format!("refs/heads/{branch}"),
    ];
    Git::at(folder).ask(question).is_ok()
}

/// False if git cannot tell.
pub fn lacks_branch(folder: &Path, branch: &str) -> bool {
    let question = ["show-ref", "--verify", "--quiet", &format!("refs/heads/{branch}")];
    Git::at(folder).maybe(question).is_ok_and(|found| found.is_none())
}

pub fn set_local_setting(folder: &Path, name: &str, value: &str) -> io::Result<()> {
    Git::at(folder).ask(["config", "--local", name, value]).map(drop)
}

/// The patterns that the person has git ignore in every repository.
#[cfg(unix)]
pub fn personal_exclusions(folder: &Path) -> String {
    use std::env;
    let named = Git::at(folder).maybe(["config", "--path", "core.excludesFile"]).ok().flatten();
    let settings = env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
    let settings =
        settings.map_or_else(|| env::home_dir().unwrap_or_default().join(".config"), Into::into);
    let file = named.map_or_else(|| settings.join("git/ignore"), |file| folder.join(file));
    crate::text::read(&file).unwrap_or_default()
}

/// The base, ours and theirs, as git holds them until the conflict is marked resolved.
pub fn conflicted_versions(file: &Path) -> Option<[Vec<u8>; 3]> {
    let (folder, name) = (file.parent()?, file.file_name()?.to_str()?);
    let stage = |number: u8| {
        Git::at(folder).bytes(["cat-file", "blob", &format!(":{number}:./{name}")]).ok()
    };
    Some([stage(1).unwrap_or_default(), stage(2)?, stage(3)?])
}

/// Whether git keeps the file, whose links have been resolved, out of commits.
pub fn is_ignored(file: &Path) -> io::Result<bool> {
    let folder = file.parent().unwrap_or(file);
    let Some(tree) = Checkout::around(folder).map_err(io::Error::other)? else { return Ok(false) };
    if file.starts_with(&tree.common) || file.starts_with(tree.top.join(".git")) {
        return Ok(true);
    }
    let flags = "--literal-pathspecs ls-files --others --ignored --exclude-standard --";
    let arguments = flags.split(' ').map(Path::new).chain([file]);
    Ok(!Git::at(tree.top).bytes(arguments)?.is_empty())
}
