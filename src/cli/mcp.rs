//! `kanban mcp`

use std::time::Duration;

use crate::agent::mcp::{self, ToolServer};
use crate::client::Target;
use crate::client::host::{self, Host};
use crate::text::duration;

#[derive(clap::Args)]
#[command(after_help = "\
The tools are progress, search, show, create, plan, claim, unclaim, update, comment, attach,
check, ask and wait. A reviewer gets diff, accept and reject in place of those that take or
change a ticket. No tool deletes, restores or answers.

The server signs each write with the agent's name and claim. The same write twice in a row
counts as a retry. A request can have 16 MiB. A reply stays under 40 KB, apart from images
of up to 3.7 MB each, and says how to get the rest.")]
pub struct Options {
    /// The agent's name on the board [default: claude or codex, with @FOLDER in a worktree]
    #[arg(long, env = "KANBAN_ACTOR")]
    actor: Option<String>,
    /// The program that runs the agent [default: as it introduces itself, else the name that it gives]
    #[arg(long, value_enum, ignore_case = true)]
    agent: Option<Host>,
    /// How long ask and wait block before they return to be called again. Keep it below the
    /// host's time limit for a tool
    #[arg(long, value_name = "TIME", value_parser = duration::flag, default_value = "50s")]
    longest_wait: Duration,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    host::serve_agent();
    let actor = host::agents_name(&options.actor)?;
    mcp::serve(ToolServer::new(actor, options.agent, options.longest_wait, target)).await
}
