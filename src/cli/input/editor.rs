//! `kanban edit` with no flag: the title and the description in the user's editor.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::Command;

use itertools::Itertools;

use super::fields::tidy;
use super::file_arguments;
use super::writing::Writing;
use crate::board::rules::update::Update;
use crate::board::ticket::Ticket;
use crate::cli::print::output;
use crate::client::Client;
use crate::client::Target;
use crate::error::{Code, Error, Result};

const USUAL_EDITOR: &str = if cfg!(windows) { "notepad" } else { "vi" };

/// The first line, and all below it.
struct EditedText {
    title: String,
    description: String,
}

impl EditedText {
    fn read(saved: &str) -> Self {
        let text = tidy(saved);
        let (title, rest) = text.split_once('\n').unwrap_or((&text, ""));
        Self { title: title.trim().into(), description: rest.trim_start_matches('\n').into() }
    }
}

pub async fn run(id: &str, writing: &Writing, target: &Target) -> anyhow::Result<()> {
    let editor = editor()?;
    let ticket = Client::connect(target).await?.ticket(id).await?.ticket;
    let offered = format!("{}\n\n{}\n", ticket.title.lines().join(" "), ticket.description);
    let mut file = tempfile::Builder::new().prefix("kanban-").suffix(".md").tempfile()?;
    file.write_all(offered.as_bytes())?;
    let path = file.into_temp_path();

    let saved = async {
        open(&editor, &path)?;
        let edited = EditedText::read(&file_arguments::text(&path)?);
        save(&ticket, EditedText::read(&offered), edited, writing, target).await
    };
    let saved = saved.await;
    let is_worth_keeping = |bytes: Vec<u8>| bytes != offered.as_bytes() && !bytes.is_empty();
    if saved.is_err() && std::fs::read(&path).is_ok_and(is_worth_keeping) {
        output::remark(format_args!("Your text is kept in {}", path.keep()?.display()));
    }
    saved
}

/// Sends only what was edited, so that what others did to the rest stands.
async fn save(
    ticket: &Ticket,
    offered: EditedText,
    edited: EditedText,
    writing: &Writing,
    target: &Target,
) -> anyhow::Result<()> {
    if edited.title.is_empty() {
        let message = "nothing was changed: the first line is the title, and it was empty";
        return Err(Error::invalid(message).into());
    }
    let title = (edited.title != offered.title).then_some(edited.title);
    let description = (edited.description != offered.description).then_some(edited.description);
    if title.is_none() && description.is_none() {
        output::remark("Nothing was changed.");
    }
    let if_unchanged_since = Some(ticket.updated_at.to_string());
    let change = Update { title, description, if_unchanged_since, ..Update::default() };
    let id = [ticket.id.to_string()];
    let written = writing.write_each(&id, |id| Update { id, ..change.clone() }, target).await;
    written.map_err(|failure| match failure.downcast::<Error>() {
        Ok(conflict) if conflict.code == Code::Conflict => {
            let advice =
                format!(". Run `kanban edit {}` again, and merge your text in", ticket.key);
            conflict.advising(advice).into()
        }
        Ok(refusal) => refusal.into(),
        Err(other) => other,
    })
}

/// The program and its arguments.
fn editor() -> Result<Vec<String>> {
    let named = ["VISUAL", "EDITOR"].iter().filter_map(|name| env::var(name).ok());
    match named.into_iter().find(|command| !command.trim().is_empty()) {
        // A bare path may have spaces or backslashes.
        Some(path) if Path::new(&path).is_file() => Ok(vec![path]),
        Some(command) => shlex::split(&command)
            .filter(|words| !words.is_empty())
            .ok_or_else(|| Error::invalid(format!("invalid EDITOR: {command} is no command"))),
        None if io::stdin().is_terminal() => Ok(vec![USUAL_EDITOR.into()]),
        None => Err(Error::invalid("say what to change with a flag, or set EDITOR")),
    }
}

fn open(editor: &[String], file: &Path) -> Result<()> {
    let program = &editor[0];
    let cause = match Command::new(program).args(&editor[1..]).arg(file).status() {
        Ok(status) if status.success() => return Ok(()),
        Ok(status) => format!("ended with {status}"),
        Err(cause) => format!("did not start: {cause}"),
    };
    Err(Error::invalid(format!("nothing was changed: the editor {program} {cause}")))
}
