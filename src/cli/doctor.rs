//! `kanban doctor`

use std::cell::RefCell;
use std::collections::HashSet;

use anstyle::{AnsiColor, Style};
use textwrap::Options as Wrapping;

use super::print::aligned_text::{FAINT, HELD_UP};
use super::print::output;
use super::status;
use crate::client::{Client, Target, autostart};
use crate::error::Result;
use crate::owner::Owner;
use crate::runner::checkup::{Checkup, Grade};
use crate::settings::{self, Settings};
use crate::text::printable;
use crate::tokens;

const INDENT: &str = "                   ";

#[derive(clap::Args)]
#[command(after_help = "It asks no model, starts no board, and changes none of your files.
It ends with status 1 only for a fault: what would keep a run from getting work done.")]
pub struct Options {
    /// The agent that you would run: claude, codex, or a profile [default: run.agent, or any]
    agent: Option<String>,
    /// Do not run `prepare` and `check` on the base
    #[arg(long)]
    no_check: bool,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    tokens::expect_no_attempt("doctor")?;
    // One cause, such as an unreadable kanban.yaml, can be met under two topics.
    let faults = RefCell::new(HashSet::new());
    let tell = |grade, topic: &str, words: &str| {
        if grade != Grade::Fault || faults.borrow_mut().insert(words.to_owned()) {
            print(grade, topic, words);
        }
    };
    let board = match board(target).await {
        Ok((place, settings, problems)) => {
            tell(Grade::Fine, "board", &place);
            problems.iter().for_each(|problem| tell(Grade::Warning, "board", problem));
            settings
        }
        Err(cause) => {
            tell(Grade::Fault, "board", &cause.message);
            Settings::default()
        }
    };
    let project = &target.workplace().or_else(|_| target.here())?;
    let (is_afar, runs_check) = (target.is_afar(&project.root)?, !options.no_check);
    let checkup =
        Checkup { project, board, is_afar, agent: options.agent, runs_check, tell: &tell };
    checkup.carry_out().await?;
    match faults.take().len() {
        0 => Ok(output::line("\nNothing would stop a run.")?),
        1 => anyhow::bail!("1 fault would stop a run"),
        count => anyhow::bail!("{count} faults would stop a run"),
    }
}

/// Where it is, its settings and its problems. One that is not running is read from its files.
async fn board(target: &Target) -> Result<(String, Settings, Vec<String>)> {
    let mut client = match target.address()? {
        Some(address) => Client::at(address, None).await?,
        None => {
            let root = target.project()?.root;
            let Some(owner) = Owner::find(&root) else {
                let found = status::without_owner(&root)?;
                autostart::expect_startable(&root)?;
                let settings = Settings::clone(&found.state.settings);
                let (_, slips) = Settings::repair(&settings::stored_in(&root).unwrap_or_default());
                let problems = [slips, found.problems()].concat();
                return Ok((root.display().to_string(), settings, problems));
            };
            Client::at(owner.address.clone(), Some(&owner)).await?
        }
    };
    let info = client.info().await?;
    Ok((info.project_root, info.settings, info.problems))
}

/// Any further lines of `words` are a command's output.
fn print(grade: Grade, topic: &str, words: &str) {
    let (sign, style): (_, Style) = match grade {
        Grade::Fine => ("ok", AnsiColor::Green.on_default()),
        Grade::Aside => ("-", FAINT),
        Grade::Warning => ("warning", HELD_UP),
        Grade::Fault => ("fault", AnsiColor::Red.on_default().bold()),
    };
    let wrapping = Wrapping::new(output::width().unwrap_or(usize::MAX))
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .subsequent_indent(INDENT);
    let mut lines = words.lines().map(printable::line);
    let (topic, first) = (printable::line(topic), lines.next().unwrap_or_default());
    let first = textwrap::fill(&format!("{sign:8} {topic:9} {first}"), wrapping);
    let first = first.strip_prefix(sign).unwrap_or(&first);
    let rest = String::from_iter(lines.map(|line| format!("\n{INDENT}| {line}")));
    // The exit status still tells, if the reader has gone.
    output::styled(format_args!("{style}{sign}{style:#}{first}{rest}")).ok();
}
