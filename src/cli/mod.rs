//! The command line. Client commands reach a running board only through [`client::Client`].

mod agent;
mod aligned_text;
mod ask;
mod assignment;
mod autostart;
mod call;
mod client;
mod connection;
mod export;
mod file_arguments;
mod filters;
mod follow;
mod hook;
mod import;
mod mcp;
mod memos;
mod merge;
mod news;
mod obstacles;
mod open;
mod output;
mod people;
mod pool;
mod progress;
mod question;
mod recover;
#[cfg(unix)]
mod run;
mod sandbox;
mod setup;
mod status;
mod stop;
mod target;
mod wait;

use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, io};

use clap::{CommandFactory, Parser, Subcommand};
use tokio::runtime::Builder;

use crate::error::Error;
use crate::{app, engine, serve};
use target::Target;

/// A kanban board for AI agents and the people who direct them.
///
/// Start with `kanban init` and `kanban open`. With no command, runs as a worker of an iii engine.
#[derive(Parser)]
#[command(name = "kanban", version)]
struct Cli {
    #[command(flatten)]
    target: Target,
    /// A YAML file of settings, used only if none are stored yet
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Make this folder a project: write kanban.yaml, and have git merge the board
    Init(setup::init::Options),
    /// Print the board's address, and on a terminal open it in a browser
    Open(open::Options),
    #[command(flatten)]
    ForPeople(Box<people::Command>),
    /// Start an agent on each ready ticket, in a git worktree of its own
    #[cfg(unix)]
    Run(Box<run::Options>),
    /// Print the output of the agents that `kanban run` started on a ticket
    #[cfg(unix)]
    Logs(run::logs::Options),
    /// Show the project, its board's owner and any problems; starts nothing
    Status(status::Options),
    /// Run the board in the foreground, without an engine
    Serve(serve::Options),
    /// Stop the `kanban serve` that runs the board
    Stop,
    /// Bring in a backlog from Backlog.md, beads, GitHub, Taskmaster, a sheet or another board
    Import(import::Options),
    /// Print every ticket, or those that match, as JSON lines, CSV or Markdown
    Export(export::Options),
    /// Bring back the writes that were lost when board.json was replaced, as by git reset
    Recover(recover::Options),
    /// Merge two versions of board.json: git's merge driver
    Merge(merge::Options),
    /// Call a function of the running board and print its answer as JSON
    Call(call::Options),
    /// Print the tickets that there are to work on
    Progress(progress::Options),
    /// Block until the board changes, or until a ticket is ready
    Wait(wait::Options),
    /// Put a question to a person, block until the answer, and print it
    Ask(ask::Options),
    /// Serve the board to an agent as MCP tools, on stdin and stdout
    Mcp(mcp::Options),
    /// Give Claude Code or Codex the progress table: their JSON on stdin, context on stdout
    Hook(hook::Options),
    /// Install, in this project, what an agent needs to work from the board
    Setup(setup::Options),
}

pub fn run() -> ExitCode {
    let Cli { target, config, command } = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(misuse) if misuse.use_stderr() && is_hook() => return hook::misused(&misuse),
        Err(misuse) => misuse.exit(),
    };
    let target = &target;
    let outcome = match command {
        None => {
            app::start_logging(io::stdout, engine::LOG_FILTER);
            let url = target.url.clone().unwrap_or_else(engine::url_from_environment);
            as_owner(async { engine::run(&target.here()?, &url, config).await })
        }
        Some(Command::Serve(mut options)) => {
            app::start_logging(
                if options.background { autostart::bounded_log } else { io::stderr },
                "info",
            );
            options.config = options.config.or(config);
            as_owner(async { serve::run(target.here()?, options).await })
        }
        Some(Command::Init(options)) => setup::init::run(&options, target),
        Some(Command::Open(options)) => for_a_person(open::run(options, target)),
        Some(Command::ForPeople(command)) => for_a_person(people::run(*command, target)),
        #[cfg(unix)]
        Some(Command::Run(options)) => for_a_person(run::run(*options, target)),
        #[cfg(unix)]
        Some(Command::Logs(options)) => for_a_person(run::logs::run(options, target)),
        Some(Command::Status(options)) => as_client(status::run(options, target)),
        Some(Command::Stop) => as_client(stop::run(target)),
        Some(Command::Import(options)) => as_client(import::run(options, target)),
        Some(Command::Export(options)) => for_a_person(export::run(options, target)),
        Some(Command::Recover(options)) => as_client(recover::run(options, target)),
        Some(Command::Merge(options)) => merge::run(&options, target),
        Some(Command::Call(options)) => as_client(call::run(options, target)),
        Some(Command::Progress(options)) => as_client(progress::run(options, target)),
        Some(Command::Wait(options)) => as_client(wait::run(options, target)),
        Some(Command::Ask(options)) => as_client(ask::run(options, target)),
        Some(Command::Mcp(options)) => as_client(mcp::run(options, target)),
        Some(Command::Setup(options)) => as_client(setup::run(options, target)),
        Some(Command::Hook(options)) => {
            return hook::harmlessly(|| as_client(hook::run(options, target)));
        }
    };
    output::conclude(outcome)
}

/// Whether arguments that do not parse were meant for `kanban hook`.
fn is_hook() -> bool {
    let cli = Cli::command();
    let command = env::args_os().skip(1).find_map(|word| cli.find_subcommand(word));
    command.is_some_and(|command| command.get_name() == "hook")
}

fn as_owner(command: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let runtime = Builder::new_multi_thread().enable_all().build()?;
    let outcome = runtime.block_on(command);
    // The store is closed by now; a read that is still running need not be waited for.
    runtime.shutdown_background();
    outcome
}

fn as_client(command: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(command);
    // A look-up of a host name that was given up on must not delay the exit.
    runtime.shutdown_background();
    outcome
}

/// The board's advice names a function, where a person would use a command.
fn for_a_person(command: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    as_client(command).map_err(|mut failure| {
        if let Some(Error { message, .. }) = failure.downcast_mut() {
            *message = message.replace("from kanban::ticket::list", "from `kanban list`");
        }
        failure
    })
}
