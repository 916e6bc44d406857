//! `kanban hook`, which exits 0 whatever happens: to a host, other codes block or disturb the agent.

use std::io::{self, IsTerminal};
use std::panic::{self, UnwindSafe};
use std::process::ExitCode;
use std::time::Duration;

use super::print::output;
use crate::agent::hook::{self, Hook};
use crate::client::Target;
use crate::client::host::Host;
use crate::text::duration;

#[derive(clap::Args)]
#[command(after_help = "\
The agent gets the table of tickets as KANBAN_PROGRESS at SessionStart and SubagentStart. At
PreToolUse, PostToolUse, PostToolUseFailure, PostToolBatch and UserPromptSubmit it gets the
table if that has changed, or if PreCompact, PostCompact or SessionEnd came since. The table
has at most 50 rows and 10,000 bytes.

What others did on the agent's tickets follows as KANBAN_NEWS, and a board that does not
answer is reported once as KANBAN_ERROR. A subagent shares its parent's name, and is shown
no ticket as its own. The hook always exits with 0.

Examples:
  echo '{\"hook_event_name\": \"SessionStart\"}' | kanban hook")]
pub struct Options {
    /// The program that runs the hook
    #[arg(long, value_enum, ignore_case = true, default_value_t = Host::Claude)]
    agent: Host,
    /// The agent's name on the board [default: the value of --agent, with @FOLDER in a worktree]
    #[arg(long, env = "KANBAN_ACTOR")]
    actor: Option<String>,
    /// How long the board may take. The default reports one that hangs within a second
    #[arg(long, value_name = "TIME", value_parser = duration::flag, default_value = "750ms")]
    timeout: Duration,
}

pub async fn run(
    Options { agent, actor, timeout }: Options,
    target: &Target,
) -> anyhow::Result<()> {
    hook::run(Hook { host: agent, actor, patience: timeout }, target).await
}

pub fn harmlessly(hook: impl FnOnce() -> anyhow::Result<()> + UnwindSafe) -> ExitCode {
    panic::catch_unwind(|| output::conclude(hook())).ok();
    ExitCode::SUCCESS
}

pub fn misused(misuse: &clap::Error) -> ExitCode {
    misuse.print().ok();
    // A host reports input that it could not write as a failure of the hook.
    if !io::stdin().is_terminal() {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
    }
    ExitCode::SUCCESS
}
