//! Linux: `kanban confine` restricts itself with Landlock, and becomes the command.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;
use caps::{CapSet, Capability};
use itertools::{Itertools, chain};
use landlock::{
    ABI, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, RulesetError, Scope,
};

use super::Rules;

pub(super) const DEVICES: [&str; 9] = [
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
    "/dev/shm",
];
/// With these, root reads the environment of other processes, or gets around the kernel's checks.
const POWERS: [Capability; 5] = [
    Capability::CAP_SYS_ADMIN,
    Capability::CAP_PERFMON,
    Capability::CAP_BPF,
    Capability::CAP_SYS_MODULE,
    Capability::CAP_SYS_RAWIO,
];

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    rules: Rules,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub(super) fn launcher() -> anyhow::Result<PathBuf> {
    ruleset().ok().context("this system lacks Landlock as of Linux 5.19")?;
    Ok(crate::executable::path()?)
}

pub(super) fn arguments(rules: &Rules) -> Vec<OsString> {
    let mut words = vec!["confine".into()];
    for (flag, paths) in [
        ("--writable", &rules.writable),
        ("--guarded", &rules.guarded),
        ("--hidden", &rules.hidden),
    ] {
        words.extend(paths.iter().flat_map(|path| [flag.into(), path.into()]));
    }
    words
}

/// `kanban confine`. It returns only if it fails.
pub fn enter(Options { rules, command }: Options) -> anyhow::Result<()> {
    restrict(&rules).context("cannot set up the sandbox")?;
    let cause = Command::new(&command[0]).args(&command[1..]).exec();
    Err(cause).with_context(|| format!("cannot start {}", command[0].display()))
}

/// Listing is left free: a right to list the home folder would hold for all below it.
fn handled() -> BitFlags<AccessFs> {
    AccessFs::from_write(ABI::V3) | AccessFs::ReadFile
}

fn ruleset() -> Result<RulesetCreated, RulesetError> {
    Ruleset::default()
        // The first version refuses every rename between folders, which no build survives.
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(ABI::V2))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(handled())?
        .scope(Scope::Signal)?
        .create()
}

fn restrict(Rules { writable, guarded, hidden }: &Rules) -> anyhow::Result<()> {
    let closed = chain(guarded, hidden).cloned().collect_vec();
    // A script's `> /dev/stderr` opens the log anew.
    let logs = ["/dev/stdout", "/dev/stderr"].into_iter().flat_map(fs::canonicalize);
    let written = chain(writable.iter().flat_map(|path| around(path, &closed)), logs);
    let full = handled() & !(AccessFs::MakeChar | AccessFs::MakeBlock);
    let read = around(Path::new("/"), hidden).into_iter();
    let mut ruleset = ruleset()?;
    for (path, rights) in
        chain(read.map(|path| (path, AccessFs::ReadFile.into())), written.map(|path| (path, full)))
    {
        // What is gone or out of reach needs no rule.
        if let Ok(Some(rule)) = rule(&path, rights) {
            ruleset = ruleset.add_rule(rule)?;
        }
    }
    ruleset.restrict_self()?;
    // Landlock has set `no_new_privs`, so no program gets them back.
    for set in [CapSet::Effective, CapSet::Permitted] {
        POWERS.into_iter().try_for_each(|power| caps::drop(None, set, power))?;
    }
    Ok(())
}

/// None for a link, whose target has its own rule or is to have none.
fn rule(path: &Path, rights: BitFlags<AccessFs>) -> io::Result<Option<PathBeneath<File>>> {
    let file =
        File::options().read(true).custom_flags(libc::O_PATH | libc::O_NOFOLLOW).open(path)?;
    let kind = file.metadata()?.file_type();
    let rights = if kind.is_dir() { rights } else { rights & AccessFs::from_file(ABI::V3) };
    Ok((!kind.is_symlink()).then(|| PathBeneath::new(file, rights)))
}

/// All of `top` but the holes. Landlock can only allow, so this is what lies beside the way to each.
fn around(top: &Path, holes: &[PathBuf]) -> Vec<PathBuf> {
    let holes = holes.iter().filter(|hole| hole.starts_with(top)).collect_vec();
    if holes.is_empty() {
        return vec![top.into()];
    }
    let ways = holes.iter().flat_map(|hole| hole.ancestors()).unique().collect_vec();
    let is_open = |path: &Path| !holes.iter().any(|hole| path.starts_with(hole));
    let folders = ways.iter().filter(|folder| folder.starts_with(top) && is_open(folder));
    let entries = folders.flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    entries.filter(|path| !ways.contains(&path.as_path())).collect()
}
