//! `kanban notify`

use futures_util::future::join_all;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::input::fields::optional_text;
use super::print::aligned_text::{self, Cell};
use super::print::output;
use crate::error::Error;
use crate::notifications::{Destination, Format, Message, Origin, Target, Targets};
use crate::owner::Owner;
use crate::{app, client, tokens};

#[derive(clap::Args)]
#[command(
    after_help = r#"A message goes out once for a question, for work to review, for a landing that cannot go on,
for a limit, login or budget that holds agents, and for a run's end. Messages are bundled,
at most one in 10 seconds. A failed one is tried 12 times over half an hour, and from the
third failure on `kanban status` shows a problem. One that was under way when the board
stopped may arrive twice.

A URL of the format json gets a POST of this, with up to 8 items, whose kind is question,
review, landing, hold, run_end or test:

  {project, title, text, link, total, items: [{kind, ticket, text, link}]}

A command runs in your home folder for up to 15 seconds. Targets are kept in
kanban/notify.json under XDG_CONFIG_HOME, by default ~/.config.

Examples:
  kanban notify add https://ntfy.sh/a-topic-that-nobody-guesses
  kanban notify add --format ntfy https://:TOKEN@push.example.com/kanban
  kanban notify add --command 'notify-send -- "$KANBAN_TITLE" "$KANBAN_TEXT"'
  kanban notify test"#
)]
pub struct Options {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add a target, for every board that this account runs
    Add {
        /// An ntfy topic, a webhook of Slack or Discord, or any URL that takes JSON; - reads it from stdin
        #[arg(value_name = "URL", required_unless_present = "command")]
        webhook: Option<String>,
        /// What the URL takes [default: told by the URL, else json]
        #[arg(long)]
        format: Option<Format>,
        /// A shell command. It gets the message on stdin, and in KANBAN_TITLE, KANBAN_TEXT and KANBAN_LINK
        #[arg(long, value_name = "CMD", conflicts_with_all = ["webhook", "format"])]
        command: Option<String>,
    },
    /// List the targets, without their secrets
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Remove a target
    Remove {
        /// Its number, URL or command
        target: String,
    },
    /// Send a message now, and say whether it arrived
    Test {
        /// A target's number, URL or command [default: all]
        target: Option<String>,
    },
}

const NO_TARGET: &str = "There is no target; `kanban notify add URL` adds one.";

pub async fn run(options: Options, board: &client::Target) -> anyhow::Result<()> {
    tokens::expect_no_attempt("notify")?;
    let targets = Targets::of_this_account();
    match options.action {
        Action::Add { webhook, format, command } => {
            let destination = match optional_text(&webhook)? {
                Some(url) => Destination::webhook(&url, format),
                None => Destination::command(&command.unwrap_or_default()),
            };
            let Target { number, destination, .. } =
                targets.add(destination?, app::system_clock()())?;
            output::line(format_args!("Added target {number}: {destination}"))?;
            if format.is_none()
                && matches!(destination, Destination::Webhook { format: Format::Json, .. })
            {
                output::remark("For an ntfy server of your own, add it again with --format ntfy.");
            }
            if let Some(url) = &board.url {
                output::warnings(&[format!(
                    "only boards that this account runs send to it; for the one at {url}, ask its owner to add it"
                )]);
            }
            output::remark(format_args!("Try it with `kanban notify test {number}`."));
        }
        Action::List { json } => list(&targets, json)?,
        Action::Remove { target } => {
            let target = targets.find(&target)?;
            targets.remove(&target)?;
            output::line(format_args!("Removed target {}: {}", target.number, target.destination))?;
        }
        Action::Test { target } => test(&targets, target, board).await?,
    }
    Ok(())
}

fn list(targets: &Targets, as_json: bool) -> anyhow::Result<()> {
    let listed = targets.list()?;
    let rows = listed.iter().map(|target| {
        (target.number, target.destination.to_string(), targets.ledger(target).failure())
    });
    if as_json {
        let row = |(number, to, failure)| json!({ "number": number, "to": to, "failure": failure });
        return Ok(output::json(&json!({ "targets": Vec::from_iter(rows.map(row)) }))?);
    }
    if listed.is_empty() {
        return Ok(output::line(NO_TARGET)?);
    }
    let rows = rows.map(|(number, to, failure)| {
        let failure = failure.map(|words| format!("failing: {words}"));
        [number.to_string(), to].into_iter().chain(failure).map(Cell::new).collect()
    });
    Ok(aligned_text::print(rows.collect())?)
}

async fn test(
    targets: &Targets,
    name: Option<String>,
    board: &client::Target,
) -> anyhow::Result<()> {
    let chosen = name.map_or_else(|| targets.list(), |name| Ok(vec![targets.find(&name)?]))?;
    if chosen.is_empty() {
        return Err(Error::invalid(NO_TARGET).into());
    }
    let root = board.project().map_or_else(|_| "kanban".into(), |project| project.root);
    let message = Message::test(&Origin::of(&root, Owner::find(&root).as_ref()));
    // A command is in a session of its own, which Ctrl+C does not reach.
    let (cut, termination) = (CancellationToken::new(), app::termination()?);
    let interrupted = cut.clone().drop_guard();
    tokio::spawn(async move {
        termination.await;
        drop(interrupted);
    });
    let outcomes = join_all(chosen.iter().map(|it| it.destination.deliver(&message, &cut))).await;
    let mut failures = 0;
    for (target, outcome) in chosen.iter().zip(outcomes) {
        let words = match outcome {
            Ok(()) => {
                targets.ledger(target).clear_failure();
                "delivered".into()
            }
            Err(failure) => {
                failures += 1;
                failure.words
            }
        };
        output::line(format_args!("{}  {}: {words}", target.number, target.destination))?;
    }
    anyhow::ensure!(failures == 0, "NOTIFY_FAILED: {failures} of {} did not arrive", chosen.len());
    Ok(())
}
