//! The agent's program: a host, one that speaks the Agent Client Protocol, or any command.

use std::env;
use std::ffi::OsString;
use std::path::{self, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Context;

use super::drivers::Kind;
use super::settings::Profile;
use crate::processes::{apart_from_terminal, output_within};
use crate::text;

const TRIAL_WITHIN: Duration = Duration::from_secs(10);

pub struct Program {
    pub kind: Kind,
    pub path: PathBuf,
}

impl Program {
    /// Looks the program up now, since the agent will start in another folder.
    pub fn find(Profile { host, is_acp, mut words }: Profile) -> anyhow::Result<Self> {
        let name = host.map_or_else(|| words.remove(0), |host| host.name().into());
        let kind = match host {
            Some(host) => Kind::of_host(host, words)?,
            None if is_acp => Kind::Acp(words),
            None => Kind::Plain(words),
        };
        let found = which::which(&name).ok().with_context(|| {
            format!("cannot start {}: it is not installed, or not executable", name.display())
        })?;
        Ok(Self { kind, path: path::absolute(found)? })
    }

    pub fn name(&self) -> String {
        text::clip(
            &text::one_line(&self.path.file_name().unwrap_or_default().to_string_lossy()),
            40,
        )
        .into()
    }

    /// The run's own `PATH`, on which the agent is sure to find a `kanban`.
    pub fn search_path(&self) -> OsString {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let own = crate::executable::path().ok().and_then(|own| Some(own.parent()?.to_owned()));
        let folders = env::split_paths(&inherited).chain(own);
        env::join_paths(folders).unwrap_or(inherited)
    }

    /// What a person would otherwise learn from a night of questions.
    pub fn warning(&self) -> Option<String> {
        if !cfg!(target_os = "linux") || !matches!(self.kind, Kind::Claude(_)) {
            return None;
        }
        if ["bwrap", "socat"].iter().any(|tool| which::which(tool).is_err()) {
            return Some(NO_SANDBOX.into());
        }
        // Claude Code itself only looks whether it is installed.
        let mut trial = Command::new("bwrap");
        trial.args("--ro-bind / / --unshare-net --unshare-pid /bin/sh -c :".split(' '));
        apart_from_terminal(trial.stdin(Stdio::null()));
        let cause = text::one_line(&output_within(trial, TRIAL_WITHIN).err()?.to_string());
        Some(format!("Claude Code's commands will fail in its sandbox ({cause}). {NAMESPACES}"))
    }
}

pub const NAMESPACES: &str = "On Linux, bubblewrap needs user namespaces: allow it those, in \
    AppArmor or in the container's settings.";
pub const NO_SANDBOX: &str = "Claude Code's sandbox does not work here, so you are asked about its commands. \
    On Linux it needs the packages bubblewrap and socat.";
