//! The command line: flags and printing, with a file for each command.

mod add;
mod answer;
mod ask;
mod attach;
mod board;
mod call;
#[cfg(unix)]
mod check;
mod comment;
mod completions;
#[cfg(unix)]
mod demo;
#[cfg(unix)]
mod detached_run;
mod diff;
#[cfg(unix)]
mod doctor;
mod edit;
mod export;
mod following;
mod help;
mod hook;
mod import;
mod inbox;
mod init;
mod input;
mod invite;
#[cfg(unix)]
mod land;
mod list;
mod log;
#[cfg(unix)]
mod logs;
mod mcp;
mod merge;
mod move_to;
mod notify;
mod open;
#[cfg(unix)]
mod plan;
mod print;
mod progress;
mod projects;
mod recover;
mod redact;
mod releases;
mod report;
mod review;
#[cfg(unix)]
mod run;
mod setup;
mod show;
mod shown;
mod status;
mod stop;
mod token;
#[cfg(not(unix))]
mod unix_only;
mod verdicts;
mod wait;
#[cfg(unix)]
mod worktree;

use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, io};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use tokio::runtime::Builder;

use crate::client::{Target, autostart};
use crate::error::Error;
use crate::error::{Code, Reason};
use crate::{app, engine, serve};
#[cfg(all(test, unix))]
pub use help::GROUPS;
use print::output;

/// A board from which coding agents take tickets, and on which you review and land their work
#[derive(Parser)]
#[command(name = "kanban", version)]
struct Cli {
    #[command(flatten)]
    target: Target,
    /// For the iii worker: a YAML file of settings, used only if none are stored yet
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Give this folder a board, with its settings in kanban.yaml
    Init(init::Options),
    /// See the whole story in a scratch repository, with scripted agents and no account
    #[cfg(unix)]
    Demo,
    /// Say whether `kanban run` would work here, and what to do if not
    #[cfg(unix)]
    Doctor(doctor::Options),
    /// Open the board in a browser, and print a link that logs one in
    Open(open::Options),
    /// Print your token, for a script that calls the board over HTTP
    Token,
    /// Give another person a login, or end it
    Invite(invite::Options),
    /// Create a ticket, and print its key first
    Add(add::Options),
    /// List the open tickets
    List(list::Options),
    /// Show the columns side by side
    Board(board::Options),
    /// Show a whole ticket
    Show(show::Options),
    /// Change tickets, all or none; with no flag, open one in your editor
    Edit(Box<edit::Options>),
    /// Move tickets to a column, all or none
    Move(move_to::Options),
    /// Comment on a ticket
    Comment(comment::Options),
    /// Attach files to a ticket
    Attach(attach::Options),
    /// Take a secret out of a ticket and its history, for good
    Redact(redact::Options),
    /// Show all that needs you: questions, reviews, proposals and what is held up
    Inbox(inbox::Options),
    /// Have what needs you sent to ntfy, Slack, Discord, a URL or a command
    Notify(notify::Options),
    /// Answer a ticket's open question
    Answer(answer::Options),
    /// Show the change that was handed in for a ticket
    Diff(diff::Options),
    /// Go through the tickets in review, one after another
    Review(review::Options),
    /// Land reviewed work and make it done, or make a proposal ready
    Accept(verdicts::AcceptOptions),
    /// Send reviewed work back, or turn a proposal down
    Reject(verdicts::RejectOptions),
    /// Land what is queued, or a ticket that is done and has not landed
    #[cfg(unix)]
    Land(land::Options),
    /// Take a ticket's landed work out again, and reopen the ticket
    #[cfg(unix)]
    Revert(land::RevertOptions),
    /// Run the project's tests on a ticket's work, merged with your branch
    #[cfg(unix)]
    Check(check::Options),
    /// Show what happened lately, by ticket
    Log(log::Options),
    /// List, create and ship releases
    Release(releases::Options),
    /// List, create and archive the projects that tickets can be in
    Project(projects::Options),
    /// Print what was done lately, or release notes, as Markdown
    Report(report::Options),
    /// Print a shell's completion script
    Completions(completions::Options),
    /// Have an agent turn a goal into tickets, for you to accept
    #[cfg(unix)]
    Plan(plan::Options),
    /// Start an agent on each ready ticket, in a git worktree of its own
    #[cfg(unix)]
    Run(Box<run::Options>),
    /// Needs WSL on Windows
    #[cfg(not(unix))]
    #[command(aliases = unix_only::OTHERS)]
    Run(unix_only::Options),
    /// Print what the agents on a ticket said and did
    #[cfg(unix)]
    Logs(logs::Options),
    /// Print the path of a ticket's worktree
    #[cfg(unix)]
    Worktree(worktree::Options),
    #[cfg(unix)]
    #[command(hide = true)]
    Supervise(crate::runner::supervisor::Options),
    #[cfg(target_os = "linux")]
    #[command(hide = true)]
    Confine(crate::sandbox::landlock::Options),
    /// Show how the board and its runs stand; starts nothing
    Status(status::Options),
    /// Run the board in the foreground, also for other people
    #[command(after_help = help::OF_SERVE)]
    Serve(serve::Options),
    /// Stop the board, and return once board.json is complete
    Stop,
    /// Bring in a backlog from GitHub, Jira, Linear, Backlog.md and others
    Import(import::Options),
    /// Print every ticket, or those that match, as JSON lines, CSV or Markdown
    Export(export::Options),
    /// Bring back writes that board.json has lost, as by git reset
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
    /// Tell Claude Code or Codex of the tickets, as their hook
    Hook(hook::Options),
    /// Give your own Claude Code, Codex or iii sessions the board's tools
    Setup(setup::Options),
}

pub fn definition() -> clap::Command {
    help::with_overview(Cli::command())
}

pub fn run() -> ExitCode {
    let parsed = definition().try_get_matches().and_then(|found| Cli::from_arg_matches(&found));
    let Cli { mut target, config, command } = match parsed {
        Ok(cli) => cli,
        Err(misuse) if misuse.use_stderr() && is_hook() => return hook::misused(&misuse),
        Err(misuse) => misuse.exit(),
    };
    // These are about a board of this machine's.
    if !matches!(command, None | Some(Command::Serve(_) | Command::Stop | Command::Invite(_))) {
        target.url = target.url.or_else(crate::client::assignment::url);
    }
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
            let is_background = options.background;
            let outcome = as_owner(async { serve::run(target.here()?, options).await });
            let refusal = outcome.as_ref().err().and_then(anyhow::Error::downcast_ref::<Error>);
            if is_background && refusal.is_some_and(|refusal| refusal.is(Reason::OwnedElsewhere)) {
                output::conclude(outcome);
                return autostart::OWNED_ELSEWHERE.into();
            }
            outcome
        }
        Some(Command::Init(options)) => init::run(&options, target),
        #[cfg(unix)]
        Some(Command::Demo) => as_client(demo::run()),
        #[cfg(unix)]
        Some(Command::Doctor(options)) => as_client(doctor::run(options, target)),
        Some(Command::Open(options)) => for_a_person(open::run(options, target)),
        Some(Command::Add(options)) => for_a_person(add::run(options, target)),
        Some(Command::List(options)) => for_a_person(list::run(options, target)),
        Some(Command::Board(options)) => for_a_person(board::run(options, target)),
        Some(Command::Show(options)) => for_a_person(show::run(options, target)),
        Some(Command::Edit(options)) => for_a_person(edit::run(*options, target)),
        Some(Command::Move(options)) => for_a_person(move_to::run(options, target)),
        Some(Command::Comment(options)) => for_a_person(comment::run(options, target)),
        Some(Command::Redact(options)) => for_a_person(redact::run(options, target)),
        Some(Command::Attach(options)) => for_a_person(attach::run(options, target)),
        Some(Command::Inbox(options)) => for_a_person(inbox::run(options, target)),
        Some(Command::Answer(options)) => for_a_person(answer::run(options, target)),
        Some(Command::Diff(options)) => for_a_person(diff::run(options, target)),
        Some(Command::Review(options)) => for_a_person(review::run(options, target)),
        Some(Command::Accept(options)) => for_a_person(verdicts::accept(options, target)),
        Some(Command::Reject(options)) => for_a_person(verdicts::reject(options, target)),
        #[cfg(unix)]
        Some(Command::Land(options)) => for_a_person(land::run(options, target)),
        #[cfg(unix)]
        Some(Command::Revert(options)) => for_a_person(land::revert(options, target)),
        #[cfg(unix)]
        Some(Command::Check(options)) => for_a_person(check::run(options, target)),
        Some(Command::Log(options)) => for_a_person(log::run(options, target)),
        Some(Command::Release(options)) => for_a_person(releases::run(options, target)),
        Some(Command::Project(options)) => for_a_person(projects::run(options, target)),
        Some(Command::Report(options)) => for_a_person(report::run(options, target)),
        #[cfg(unix)]
        Some(Command::Plan(options)) => for_a_person(plan::run(options, target)),
        Some(Command::Completions(options)) => completions::run(&options),
        #[cfg(unix)]
        Some(Command::Run(options)) => for_a_person(run::run(*options, target)),
        #[cfg(not(unix))]
        Some(Command::Run(options)) => unix_only::run(options),
        #[cfg(unix)]
        Some(Command::Logs(options)) => for_a_person(logs::run(options, target)),
        #[cfg(unix)]
        Some(Command::Worktree(options)) => for_a_person(worktree::run(options, target)),
        #[cfg(unix)]
        Some(Command::Supervise(options)) => crate::runner::supervisor::supervise(options),
        #[cfg(target_os = "linux")]
        Some(Command::Confine(options)) => crate::sandbox::landlock::enter(options),
        Some(Command::Status(options)) => as_client(status::run(options, target)),
        Some(Command::Notify(options)) => as_client(notify::run(options, target)),
        Some(Command::Token) => token::run(target),
        Some(Command::Invite(options)) => as_client(invite::run(options, target)),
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
        if let Some(error) = failure.downcast_mut::<Error>() {
            let advice = match (error.code, error.details.reason) {
                (Code::TicketNotFound, _) if error.details.ticket.is_some() => {
                    " (use a key or uuid from `kanban list`)"
                }
                (_, Some(Reason::NoVerdictDue)) => "; `kanban move` moves any ticket",
                (_, Some(Reason::HeadMoved)) => {
                    "; look at it again with `kanban diff` or `kanban show`"
                }
                _ => return failure,
            };
            *error = error.clone().without_advice().advising(advice);
        }
        failure
    })
}
