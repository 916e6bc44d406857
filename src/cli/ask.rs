//! `kanban ask`

use std::io;
use std::time::Duration;

use serde_json::json;

use super::print::output;
use crate::agent::question::{Asked, Inquiry};
use crate::board::rules::Author;
use crate::board::ticket::{Answer, Decision};
use crate::client::Client;
use crate::client::Target;
use crate::owner::Address;
use crate::text::duration;
use crate::text::printable;

#[derive(clap::Args)]
#[command(after_help = "\
A timeout or Ctrl+C leaves the question open. An answer that came while nothing waited is
printed once, at the next asking. After that the same words ask anew, so that an old yes
approves nothing new. The wait fails if the question is withdrawn or its ticket deleted.

The JSON is {ticket_key, decision, answer}, and answer is null while the question is open.

Examples:
  kanban ask 3 'Should search ignore case?' --choice Yes --choice No --recommended 1")]
pub struct Options {
    /// The ticket that the question is about: its key, number or uuid
    ticket: String,
    /// What a person must decide. The same words again resume the wait for the same answer
    question: String,
    /// An answer to offer; up to 10
    #[arg(long = "choice", value_name = "CHOICE", allow_hyphen_values = true)]
    choices: Vec<String>,
    /// The choice that you would take: its number or its text
    #[arg(long, value_name = "CHOICE", allow_hyphen_values = true)]
    recommended: Option<String>,
    /// Who asks [default: user, or the agent whose shell this is]
    #[arg(long, env = "KANBAN_ACTOR")]
    actor: Option<String>,
    /// Save the question and return
    #[arg(long, conflicts_with = "timeout")]
    no_wait: bool,
    /// Give up after this long, and leave the question open [default: never]
    #[arg(long, value_name = "TIME", value_parser = duration::flag)]
    timeout: Option<Duration>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let Options { ticket, question, choices, recommended, actor, no_wait, timeout, json } = options;
    let author = Author { author: actor, claim_id: None };
    let question = Inquiry { ticket, words: question, choices, recommended, author };
    let mut client = Client::connect(target).await?;
    let mut asked: Asked = question.put(&mut client, timeout).await?;
    if let Some(answer) = &asked.decision.answer {
        output::remark(format_args!(
            "This was answered at {}, while nothing waited. Asking once more puts it anew.",
            answer.at
        ));
    } else if !no_wait {
        output::remark(format_args!(
            "{} waits for an answer under \"Needs you\" {}. Ctrl+C leaves the question open.",
            asked.key,
            place(&client.address)
        ));
        asked.await_answer(&mut client).await?;
    }
    print(&asked.key, &asked.decision, json)?;
    asked.mark_heard();
    Ok(())
}

fn place(address: &Address) -> String {
    match address {
        Address::Serve { url } => format!("at {url}"),
        Address::Worker { .. } => "on the console's Kanban page".into(),
    }
}

fn print(key: &str, decision: &Decision, as_json: bool) -> io::Result<()> {
    if as_json {
        let answer = &decision.answer;
        return output::json(&json!({ "ticket_key": key, "decision": decision, "answer": answer }));
    }
    let lines = match &decision.answer {
        Some(answer) => answer_lines(key, answer),
        None => vec![format!("The question is open on {key}, as decision {}.", decision.id)],
    };
    lines.iter().try_for_each(|line| output::line(printable::line(line).trim_end()))
}

fn answer_lines(key: &str, answer: &Answer) -> Vec<String> {
    let choice = answer.choice.iter().zip(&answer.label);
    let words = answer.text.iter().flat_map(|text| text.lines());
    let mut lines = vec![format!("{} answered on {key}:", answer.author)];
    lines.extend(choice.map(|(id, label)| format!("Choice {id}: {label}")));
    lines.extend(words.map(|line| format!("> {}", line.replace('\t', "    "))));
    lines
}
