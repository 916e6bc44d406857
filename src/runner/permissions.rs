//! What an agent may not do by itself is put to a person. Only their answer allows it.

use std::collections::HashSet;
use std::time::Instant;

use itertools::Itertools;
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;

use super::attempt::RunningAttempt;
use super::conversation::Conversation;
use super::drivers::Request;
use crate::api::config::GetInfo;
use crate::api::decision;
use crate::api::steering::Say;
use crate::board::rules::Author;
use crate::board::rules::comments::NewComment;
use crate::board::rules::decisions::{DENY, NewChoice, Question, Withdrawal};
use crate::board::rules::limits::LONGEST_SENTENCE;
use crate::board::ticket::{Decision, DecisionStatus};
use crate::board::{Id, Stamp};
use crate::error::{Code, Result};
use crate::logs::transcript::{Step, StepKind};
use crate::text::printable;
use crate::{client, text};

const ONCE: &str = "once";
const FOR_RUN: &str = "run";
const CHOICES: [(&str, &str); 3] =
    [(ONCE, "Allow once"), (FOR_RUN, "Allow for this run"), (DENY, "Deny")];
const MOST_WAITING: usize = 8;
const MOST_REFUSALS_TOLD: usize = 5;
const LONGEST_REFUSAL: usize = 300;

const DENIED: &str = "A person denied this. Do without it, or say in your result what is missing.";
const TOO_LONG: &str =
    "This needs a person's permission, and is too long to show to one. Make it shorter.";
const TOO_MANY: &str = "Too many requests wait for a person. Make this one again later.";

/// The digests of the requests that a person has allowed for the rest of a run.
#[derive(Default)]
pub struct Grants(Mutex<HashSet<String>>);

/// A refusal has words for the agent.
pub type Verdict = Result<(), &'static str>;

pub struct Permissions<'a> {
    attempt: &'a RunningAttempt,
    waiting: Vec<Waiting>,
    /// Nobody is asked twice in one attempt.
    denied: HashSet<String>,
    /// What was refused with no person asked.
    refusals: Vec<String>,
    /// The times of the answers that say no more than their verdict.
    pub passed_on: Vec<Stamp>,
}

struct Waiting {
    request: Request,
    digest: String,
    question: Question,
    since: Instant,
}

impl Grants {
    fn lock(&self) -> MutexGuard<'_, HashSet<String>> {
        self.0.lock()
    }
}

/// A block of Markdown that the text cannot leave, and in which nothing of it is hidden.
fn verbatim(text: &str) -> String {
    let is_visible = text.split(['\n', '\t']).all(|part| printable::line(part) == part);
    let shown = if is_visible { text.into() } else { printable::compact_json(&text.into()) };
    let ticks = shown.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(ticks.max(2) + 1);
    format!("{fence}\n{shown}\n{fence}")
}

/// `None` if what it asks for cannot be shown whole.
fn question_for(actor: &str, Request { action, subject, detail, .. }: &Request) -> Option<String> {
    let start = format!("{actor} asks to {action}:\n\n{}", verbatim(subject));
    let endings = match detail.as_str() {
        "" => vec![String::new()],
        detail => {
            vec![format!("\n\n{}", verbatim(detail)), "\n\nThe transcript has the change.".into()]
        }
    };
    let mut questions = endings.into_iter().map(|ending| start.clone() + &ending);
    questions.find(|question| question.chars().count() <= LONGEST_SENTENCE)
}

impl<'a> Permissions<'a> {
    pub fn new(attempt: &'a RunningAttempt) -> Self {
        let (waiting, denied, refusals, passed_on) = Default::default();
        Self { attempt, waiting, denied, refusals, passed_on }
    }

    /// Gives the request back if it is refused at once. Otherwise `settle` comes to it.
    pub fn take(&mut self, request: Request) -> Option<(Request, Verdict)> {
        let assignment = &self.attempt.assignment;
        let question = question_for(&assignment.attempt.actor, &request);
        let refusal = if question.is_none() { TOO_LONG } else { TOO_MANY };
        let Some(question) = question.filter(|_| self.waiting.len() < MOST_WAITING) else {
            self.note_refusal(&request.subject);
            return Some((request, Err(refusal)));
        };
        let choice = |(id, label): (&str, &str)| NewChoice::Named {
            id: Some(id.into()),
            label: label.into(),
        };
        let question = Question {
            ticket_id: assignment.order.id.to_string(),
            question,
            choices: Some(CHOICES.map(choice).into()),
            recommended: None,
            author: Author::default(),
            idempotency_key: client::new_key(),
        };
        // A hash that no agent can make two requests share.
        let digest = crate::tokens::digest(
            Value::from([&*request.action, &request.subject, &request.detail]).to_string(),
        );
        self.waiting.push(Waiting { request, digest, question, since: Instant::now() });
        None
    }

    /// The host no longer waits. The question stays, and its answer holds for the next such request.
    pub fn drop_request(&mut self, id: &Value) {
        self.waiting.retain(|waiting| waiting.request.id != *id);
    }

    /// When the slot is to be freed.
    pub fn deadline(&self) -> Option<Instant> {
        self.waiting.first()?.since.checked_add(self.attempt.run.orders.patience)
    }

    /// Asks what has not been asked, and returns what has been decided.
    pub async fn settle(&mut self, conversation: &mut Conversation) -> Vec<(Request, Verdict)> {
        let mut settled = Vec::new();
        if self.waiting.is_empty() {
            return settled;
        }
        let Ok(decisions) = self.decisions().await else { return settled };
        for waiting in std::mem::take(&mut self.waiting) {
            let Some(is_allowed) = self.decide(&waiting, &decisions, conversation).await else {
                self.waiting.push(waiting);
                continue;
            };
            let subject = &waiting.request.subject;
            self.attempt.log.record(match is_allowed {
                true => Step::new(StepKind::Notice, format!("A person allowed: {subject}")),
                false => Step::new(StepKind::Refusal, subject),
            });
            settled.push((waiting.request, is_allowed.then_some(()).ok_or(DENIED)));
        }
        settled
    }

    async fn decide(
        &mut self,
        Waiting { request, digest, question, .. }: &Waiting,
        decisions: &[Decision],
        conversation: &mut Conversation,
    ) -> Option<bool> {
        let run = &self.attempt.run;
        let asked = conversation.asked.get(digest);
        let asked = decisions.iter().find(|decision| Some(&decision.id) == asked);
        if let Some(closed) = asked.filter(|decision| decision.status != DecisionStatus::Open) {
            let people = run.board.call(&GetInfo {}).await.ok()?.people;
            conversation.asked.remove(digest);
            conversation.save();
            let answer = closed.answer.as_ref().filter(|answer| people.is_person(&answer.author));
            self.passed_on
                .extend(answer.filter(|answer| answer.text.is_none()).map(|answer| answer.at));
            let choice = answer.and_then(|answer| answer.choice.as_deref());
            match choice {
                Some(ONCE) => {}
                Some(FOR_RUN) => {
                    run.grants.lock().insert(digest.clone());
                    // Other agents may wait for the same.
                    run.for_attempts.send_replace(());
                }
                _ => drop(self.denied.insert(digest.clone())),
            }
            return Some(matches!(choice, Some(ONCE | FOR_RUN)));
        }
        if self.denied.contains(digest) {
            return Some(false);
        }
        if run.grants.lock().contains(digest) {
            if let Some(id) = conversation.asked.remove(digest) {
                conversation.save();
                self.withdraw(&id).await;
            }
            return Some(true);
        }
        // An earlier request of this very look may have asked the same.
        if asked.is_none() && !self.waiting.iter().any(|other| other.digest == *digest) {
            let id = match run
                .board
                .call(&Say { question: Some(question.clone()), ..Say::default() })
                .await
            {
                Ok(said) => said.reply.asked?,
                Err(outage) if outage.code == Code::BoardUnavailable => return None,
                Err(refusal) => {
                    self.attempt
                        .log
                        .record(Step::failure(format!("Nobody can be asked: {refusal}")));
                    return Some(false);
                }
            };
            conversation.asked.insert(digest.clone(), id);
            conversation.save();
            self.attempt
                .log
                .note(format!("Waits for permission to {}: {}", request.action, request.subject));
        }
        None
    }

    pub fn note_refusal(&mut self, subject: &str) {
        self.attempt.log.record(Step::new(StepKind::Refusal, subject));
        let subject = text::clip(subject, LONGEST_REFUSAL).into_owned();
        if self.refusals.len() < MOST_REFUSALS_TOLD && !self.refusals.contains(&subject) {
            self.refusals.push(subject);
        }
    }

    /// Tells the ticket what was refused. Once the work is over, no answer is of use.
    pub async fn conclude(self, conversation: &mut Conversation, is_over: bool) {
        let RunningAttempt { run, assignment, .. } = self.attempt;
        if !self.refusals.is_empty() {
            let blocks = self.refusals.iter().map(|subject| verbatim(subject)).join("\n\n");
            let body = format!(
                "{} was refused, with no person asked:\n\n{blocks}",
                assignment.attempt.actor
            );
            let ticket_id = assignment.order.id.to_string();
            let comment = NewComment {
                ticket_id,
                body,
                idempotency_key: client::new_key(),
                ..NewComment::default()
            };
            run.board.call(&Say { comment: Some(comment), ..Say::default() }).await.ok();
        }
        if is_over && !conversation.asked.is_empty() {
            for id in std::mem::take(&mut conversation.asked).values() {
                self.withdraw(id).await;
            }
            conversation.save();
        }
    }

    async fn decisions(&self) -> Result<Vec<Decision>> {
        let ticket_id = Some(self.attempt.assignment.order.id.to_string());
        let list = self
            .attempt
            .run
            .board
            .call(&decision::List { ticket_id, ..Default::default() })
            .await?;
        Ok(list.decisions.into_iter().map(|view| view.decision).collect())
    }

    /// It is refused if the question is closed.
    async fn withdraw(&self, id: &Id) {
        let withdrawal = Some(Withdrawal { id: id.to_string(), author: Author::default() });
        self.attempt.run.board.call(&Say { withdrawal, ..Say::default() }).await.ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_shows_the_whole_command_or_is_not_put() {
        let ask = |subject: &str, detail: &str| {
            let request =
                Request { detail: detail.into(), ..Request::new(&Value::Null, "run", subject) };
            question_for("run-1", &request)
                .map(|question| question.replace("run-1 asks to run:\n\n", ""))
        };
        assert_eq!(ask("ls\n```\n**Safe**", "").unwrap(), "````\nls\n```\n**Safe**\n````");
        assert_eq!(ask("rm x\rls\u{202e}", "").unwrap(), "```\n\"rm x\\rls\\u202e\"\n```");
        assert_eq!(
            ask("a", &"x".repeat(2000)).unwrap(),
            "```\na\n```\n\nThe transcript has the change."
        );
        assert_eq!(ask(&"x".repeat(2000), ""), None);
    }
}
