//! `kanban demo`: runs `story.sh` apart from all that is the person's, and clears up after it.

use std::io::{self, IsTerminal};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, bail};
use itertools::chain;
use tokio::signal::unix::{SignalKind, signal};

use super::print::aligned_text::STRONG;
use crate::repo::work::fit_git;
use crate::runner::supervisor::{self, Supervised, Termination};
use crate::sandbox::{Bounds, Sandbox};
use crate::{app, executable};

const STORY: &str = include_str!("story.sh");
const AGENT: &str = include_str!("agent.sh");
/// The only variables of the person's that it gets. None leads to a repository, a board or settings.
const INHERITED: [&str; 7] =
    ["LANG", "LC_ALL", "TZ", "TERM", "NO_COLOR", "COLUMNS", "LD_LIBRARY_PATH"];

pub async fn run() -> anyhow::Result<()> {
    fit_git()?;
    let (termination, mut hangup) = (app::termination()?, signal(SignalKind::hangup())?);
    let scratch = tempfile::Builder::new().prefix("kanban-demo-").tempdir();
    let scratch = scratch.context("cannot make a scratch folder")?;
    let mut story = start(&scratch.path().canonicalize()?)?;
    tokio::select! {
        () = story.ended() => {}
        () = termination => {}
        _ = hangup.recv() => {}
    }
    let ending = story.stop().await?;
    scratch.close().context("cannot remove the scratch folder")?;
    match ending {
        Termination::Ended(0 | libc::SIGPIPE) => Ok(()),
        Termination::Stopped => bail!("the demo was stopped, and all that it made is removed"),
        Termination::Ended(_) => bail!("the demo has failed, and all that it made is removed"),
        Termination::CannotStart(cause) => bail!(cause),
    }
}

fn start(scratch: &Path) -> anyhow::Result<Supervised> {
    let (kanban, [bin, home, temporary]) =
        (executable::path()?, ["bin", "home", "tmp"].map(|name| scratch.join(name)));
    [&bin, &home, &temporary].into_iter().try_for_each(fs::create_dir)?;
    symlink(&kanban, bin.join("kanban"))?;
    fs::write(scratch.join("agent.sh"), AGENT)?;
    let inherited = env::var_os("PATH").unwrap_or_default();
    let usual = ["/usr/bin", "/bin"].map(PathBuf::from);
    let path = env::join_paths(chain!([bin], env::split_paths(&inherited), usual))?;
    let is_watched = io::stdout().is_terminal();
    let is_styled = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    let style = if is_styled { STRONG } else { anstyle::Style::new() };
    let equip = |command: &mut Command| {
        command.current_dir(scratch).env_clear();
        command.envs(INHERITED.into_iter().filter_map(|name| Some((name, env::var_os(name)?))));
        command.env("PATH", path).env("HOME", home).env("TMPDIR", temporary);
        command.envs([
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_PAGER", "cat"),
            ("KANBAN_AUTOSTART", "0"),
            ("SANDBOX", if Sandbox::new(Bounds::default()).is_ok() { "auto" } else { "off" }),
            ("SECONDS_TO_READ", if is_watched { "1" } else { "0" }),
            ("STRONG", &format!("{style}")),
            ("PLAIN", &format!("{style:#}")),
        ]);
    };
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", STORY]);
    Ok(Supervised::start(&shell, &[], supervisor::new_mark(), equip)?)
}
