//! What the commands ask of git outside a run.

use std::io;
use std::path::Path;
use std::process::Command;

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

/// For what is asked at every look at the inbox. A branch that has moved since git last packed its
/// refs is a file, which spares the start of a process.
#[cfg(unix)]
pub fn tip_of(checkout: &Checkout, branch: &str) -> Option<String> {
    let name = format!("refs/heads/{branch}");
    let stored = gix_ref::file::Store::at(checkout.common.clone(), Default::default());
    let loose = stored.try_find_loose(&name).ok().flatten();
    let tip = loose.and_then(|found| Some(found.target.try_id()?.to_string()));
    tip.or_else(|| commit_of(&checkout.top, &name))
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

/// How the person's git shows a patch. A colour is an escape sequence, or empty.
pub struct DiffLook {
    /// A shell command.
    pub pager: Option<String>,
    pub meta: String,
    pub frag: String,
    pub old: String,
    pub new: String,
}

pub fn diff_look(is_terminal: bool) -> DiffLook {
    // Not through `Git`, which turns colours off.
    let ask = |words: &[&str]| {
        let output = Command::new("git").args(words).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    };
    let is_coloured = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && ask(&["config", "--get-colorbool", "color.diff", &is_terminal.to_string()])
            .is_some_and(|answer| answer == "true");
    let colour = |slot: &str, usual: &str| {
        let question = ["config", "--get-color", &format!("color.diff.{slot}"), usual];
        is_coloured.then(|| ask(&question)).flatten().unwrap_or_default()
    };
    let pager = match ask(&["config", "--type=bool-or-str", "pager.diff"]) {
        Some(own) if own == "false" => None,
        Some(own) if own != "true" && std::env::var_os("GIT_PAGER").is_none() => Some(own),
        _ => ask(&["var", "GIT_PAGER"]),
    };
    DiffLook {
        pager: pager.filter(|pager| !pager.is_empty()),
        meta: colour("meta", "bold"),
        frag: colour("frag", "cyan"),
        old: colour("old", "red"),
        new: colour("new", "green"),
    }
}
