//! `kanban answer`

use itertools::Itertools;

use super::input::fields::optional_text;
use super::input::writing;
use super::input::writing::Writing;
use super::print::output;
use crate::api::decision;
use crate::api::decision::DecisionView;
use crate::board::rules::decisions::NewAnswer;
use crate::board::rules::decisions::choice_named;
use crate::board::ticket::Decision;
use crate::client::Client;
use crate::client::Target;
use crate::error::{Code, Error, Result};
use crate::text;
use crate::text::{given, printable};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kanban answer 7 2
  kanban answer 7 'Neither: ask legal first.'
  kanban answer 7 'A month' --text 'And say so on the page.' --question baskets")]
pub struct Options {
    /// A key or a number
    ticket: String,
    /// A choice, by its number or its words; anything else is an answer in words. - reads stdin
    #[arg(
        value_name = "CHOICE|TEXT",
        required_unless_present = "text",
        allow_hyphen_values = true
    )]
    answer: Option<String>,
    /// Words beside the choice, or words that are not to be read as one
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Where several are open: words from the question, or its id
    #[arg(long, value_name = "WORDS")]
    question: Option<String>,
    #[command(flatten)]
    writing: Writing,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let (answer, words) = (optional_text(&options.answer)?, optional_text(&options.text)?);
    let mut client = Client::connect(target).await?;
    let open = decision::List {
        ticket_id: Some(options.ticket.clone()),
        open: Some(true),
        ..Default::default()
    };
    let decisions = client.call(&open).await?.decisions;
    let decision = meant(&decisions, &options)?;
    let (choice, text) = match given(&answer) {
        Some(typed) if words.is_none() && !is_choice(decision, typed) => (None, answer),
        _ => (answer, words),
    };
    let author = options.writing.signer().into();
    let written =
        client.call(&NewAnswer { id: decision.id.to_string(), choice, text, author }).await?;
    writing::print_asides(&written);
    if options.writing.json {
        return Ok(output::json(&written)?);
    }
    let DecisionView { decision, ticket_key, .. } = written.reply.decision;
    let said = decision.answer.iter().flat_map(|given| given.label.iter().chain(&given.text));
    let line = format!(
        "{ticket_key}  {}  {}",
        decision.question.lines().next().unwrap_or_default(),
        said.format(": ")
    );
    Ok(output::line(printable::line(&line))?)
}

/// The person's, as a choice or in words.
#[cfg(unix)]
pub fn typed(decision: &Decision, line: String) -> NewAnswer {
    let (choice, text) =
        if is_choice(decision, line.trim()) { (Some(line), None) } else { (None, Some(line)) };
    NewAnswer { id: decision.id.to_string(), choice, text, author: Default::default() }
}

/// A digit that no choice has is a slip, which the board then refuses.
fn is_choice(Decision { choices, .. }: &Decision, answer: &str) -> bool {
    let is_digit = matches!(answer.as_bytes(), [b'0'..=b'9']);
    choice_named(choices, answer).is_ok() || is_digit && !choices.is_empty()
}

fn meant<'a>(open: &'a [DecisionView], options: &Options) -> Result<&'a Decision> {
    let Some(DecisionView { ticket_key, .. }) = open.first() else {
        let message = format!("ticket {} has no open question", options.ticket);
        return Err(Error::new(Code::DecisionNotFound, message));
    };
    let open = open.iter().map(|view| &view.decision);
    let words = text::fold(given(&options.question).unwrap_or_default());
    let fits =
        |one: &&Decision| one.id.to_string() == words || text::fold(&one.question).contains(&words);
    open.clone().filter(fits).exactly_one().map_err(|_| {
        let listed = open.map(|one| format!("{:?} ({})", text::excerpt(&one.question), one.id));
        Error::invalid(format!(
            "say with --question which one of {ticket_key}'s you mean: {}",
            listed.format(" or ")
        ))
    })
}
