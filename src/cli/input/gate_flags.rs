//! The flags that say how work is prepared, checked and landed.

use std::path::PathBuf;

use clap::value_parser;
use serde::Serialize;
use serde_json::json;

use crate::board::sharing::LandBy;
use crate::runner::MOST_AGENTS;
use crate::runner::gate::{LandAs, Overrides};
use crate::text::duration;

/// Each has the name of the setting under `run` that it overrides.
#[derive(clap::Args, Serialize)]
#[command(next_help_heading = "Checking and landing")]
pub struct GateFlags {
    /// A shell command for each new worktree, and for when its lock files change, such as 'npm ci'
    #[arg(long, value_name = "COMMAND")]
    prepare: Option<String>,
    /// An ignored file that each worktree needs, such as .env
    #[arg(long, value_name = "PATH")]
    copy: Option<Vec<String>>,
    /// A shell command that work has to pass, such as 'npm test'
    #[arg(long, value_name = "COMMAND")]
    check: Option<String>,
    /// Stop a check after this long [default: 30m]
    #[arg(long, value_name = "TIME", value_parser = time)]
    check_timeout: Option<String>,
    /// How many checks run side by side [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=i64::from(MOST_AGENTS)))]
    checks_at_once: Option<u8>,
    /// Whether prepare and check are confined [default: auto]
    #[arg(long, value_parser = ["auto", "off"])]
    sandbox: Option<String>,
    /// A further folder that prepare, check and the agents' commands may write
    #[arg(long, value_name = "PATH", value_parser = |path: &str| std::path::absolute(path))]
    writable: Option<Vec<PathBuf>>,
    /// A path or a pattern, such as 'migrations/**'. A change to it always needs a person
    #[arg(long, value_name = "PATTERN")]
    protect: Option<Vec<String>>,
    /// How accepted work gets into the base: here, by a push, or by a pull request [default: local]
    #[arg(long, value_name = "HOW")]
    land: Option<LandBy>,
    /// One commit for a ticket, or a merge of its commits [default: squash]
    #[arg(long, value_name = "HOW")]
    land_as: Option<LandAs>,
    /// Push the tickets' branches, so that other clones can show, land and take over their work
    #[arg(long)]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    share_branches: bool,
    /// The git remote through which branches travel [default: origin]
    #[arg(long, value_name = "NAME")]
    remote: Option<String>,
    /// In another clone than the board's: how long the board waits for a silent run [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = time)]
    lease: Option<String>,
}

/// As it was typed.
fn time(text: &str) -> Result<String, String> {
    duration::flag(text).map(|_| text.into()).map_err(|cause| cause.to_string())
}

impl GateFlags {
    pub fn overrides(&self) -> Overrides {
        let mut flags = json!(self).as_object().cloned().unwrap_or_default();
        flags.retain(|_, value| !value.is_null());
        Overrides { flags, is_of_run: true }
    }
}
