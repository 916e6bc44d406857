//! Questions for a person, and their answers. Each is also a comment.

use std::sync::Arc;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::comments::thread_root;
use super::edit::{Edit, expect_live};
use super::receipts::KeyedCall;
use super::{Author, Draft, limits};
use crate::board::ticket::{Answer, BOARD_ACTOR, Choice, Decision, DecisionStatus, Unknown};
use crate::board::{EventKind, Field};
use crate::board::{Id, Slot};
use crate::error::{Code, Error, Result};
use crate::text::{self, given};

/// The choice that refuses what the board asks for.
pub const DENY: &str = "deny";

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Question {
    /// The ticket: its key (KAN-7) or uuid.
    pub ticket_id: String,
    /// What a person must decide, with what they need to know to do so.
    pub question: String,
    /// Up to 10, each a text or {id, label}. Texts get the ids 1, 2 and so on.
    pub choices: Option<Vec<NewChoice>>,
    /// The id or label of the choice that you would take.
    pub recommended: Option<String>,
    #[serde(flatten)]
    pub author: Author,
    /// Makes a retry safe: the same key returns the same decision.
    pub idempotency_key: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "each choice must be a text or {id, label}")]
pub enum NewChoice {
    Text(String),
    Named { id: Option<String>, label: String },
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct NewAnswer {
    /// The decision's id.
    pub id: String,
    /// The id or label of one of its choices.
    pub choice: Option<String>,
    /// An answer in words, instead of a choice or beside it.
    pub text: Option<String>,
    #[serde(flatten)]
    pub author: Author,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Withdrawal {
    /// The decision's id.
    pub id: String,
    #[serde(flatten)]
    pub author: Author,
}

impl Draft<'_> {
    pub fn ask(&mut self, request: &Question) -> Result<(Slot, Decision)> {
        let keyed = KeyedCall::new("ask", &request.author.author, &request.idempotency_key)?;
        let earlier = keyed.earlier(self, Some(&request.ticket_id));
        if let Some((slot, position)) = earlier.and_then(|(_, id)| self.locate(&id)) {
            return Ok((slot, Decision::clone(&self.board[slot].decisions[position])));
        }
        let slot = self.board.find_only(&request.ticket_id)?;
        let mut edit = self.open_to_discuss(slot, &request.author)?;
        expect_live(&edit.ticket, "ask about")?;
        let question = limits::sentence("question", request.question.trim())?;
        if question.is_empty() {
            return Err(Error::invalid("question is required"));
        }
        let choices = read_choices(request.choices.as_deref().unwrap_or_default())?;
        let recommended = given(&request.recommended).map(|name| self.find_choice(&choices, name));
        let recommended = recommended.transpose()?.map(|choice| choice.id.clone());

        let listed = choices.iter().map(|choice| {
            let mark = if recommended.as_ref() == Some(&choice.id) { " (recommended)" } else { "" };
            format!("- `{}` {}{mark}", choice.id, choice.label)
        });
        let body = format!("**Question:** {question}\n\n{}", listed.format("\n"));
        let decision = Decision {
            id: (self.new_id)(),
            ticket_id: edit.ticket.id.clone(),
            question: question.into(),
            choices,
            recommended,
            author: edit.actor.clone(),
            created_at: edit.at,
            status: DecisionStatus::Open,
            comment_id: self.post(&mut edit, body.trim_end().into(), None).id.clone(),
            answer: None,
            unknown: Unknown::default(),
        };
        edit.note(Field::Waiting, edit.ticket.is_waiting(), true);
        edit.ticket.decisions.push_back(decision.clone().into());
        self.record_changes(&mut edit, EventKind::Updated);
        keyed.remember(&mut edit, &decision.id);
        self.save(edit);
        Ok((slot, decision))
    }

    /// A question that a rule has, and no caller.
    pub(super) fn ask_as(
        &mut self,
        author: &str,
        ticket: &Id,
        question: String,
        choices: Vec<NewChoice>,
    ) -> Result<()> {
        let author = Author { author: Some(author.into()), claim_id: None };
        let (ticket_id, choices) = (ticket.to_string(), Some(choices));
        self.ask(&Question { ticket_id, question, choices, author, ..Question::default() })
            .map(drop)
    }

    pub fn answer(&mut self, request: &NewAnswer) -> Result<(Slot, Decision)> {
        let (slot, position, mut edit) = self.open_decision(&request.id, &request.author)?;
        let decision = Arc::make_mut(&mut edit.ticket.decisions[position]);
        if !self.board.is_person(&edit.actor) && text::same(&edit.actor, &decision.author) {
            let problem =
                format!("{} asked this question, and so cannot answer it", decision.author);
            return Err(Error::forbidden(problem).advising("; wait for a person, or withdraw it"));
        }
        if !self.board.is_person(&edit.actor) && decision.author == BOARD_ACTOR {
            return Err(Error::forbidden("only a person may answer a question of the board's own"));
        }
        let choice = given(&request.choice).map(|name| self.find_choice(&decision.choices, name));
        let choice = choice.transpose()?;
        let words = given(&request.text).map(|words| limits::prose("text", words)).transpose()?;
        if choice.is_none() && words.is_none() {
            return Err(Error::invalid("an answer is required: give choice, text or both"));
        }
        // Words alone grant nothing that the board asks for.
        let refusal = decision.choices.iter().find(|choice| choice.id == DENY);
        let choice = choice.or(refusal.filter(|_| decision.author == BOARD_ACTOR));
        let answer = Answer {
            choice: choice.map(|choice| choice.id.clone()),
            label: choice.map(|choice| choice.label.clone()),
            text: words.map(str::to_owned),
            author: edit.actor.clone(),
            at: edit.at,
            unknown: Unknown::default(),
        };
        let body = answer_body(decision.answer.insert(answer));
        let decision = self.close(&mut edit, position, DecisionStatus::Answered, body);
        self.heed_refused_budget(&mut edit, &decision);
        self.save(edit);
        Ok((slot, decision))
    }

    pub fn withdraw(&mut self, request: &Withdrawal) -> Result<(Slot, Decision)> {
        let (slot, position, mut edit) = self.open_decision(&request.id, &request.author)?;
        if self.caller.permit().is_some() && edit.ticket.decisions[position].author != edit.actor {
            return Err(Error::forbidden(
                "an agent under `kanban run` withdraws only its own questions",
            ));
        }
        let decision = self.withdraw_one(&mut edit, position);
        self.save(edit);
        Ok((slot, decision))
    }

    pub(super) fn withdraw_all(&self, edit: &mut Edit) {
        let decisions = edit.ticket.decisions.clone();
        for position in decisions.iter().positions(|held| held.status == DecisionStatus::Open) {
            self.withdraw_one(edit, position);
        }
    }

    pub(super) fn withdraw_one(&self, edit: &mut Edit, position: usize) -> Decision {
        let body = withdrawal_body(&edit.ticket.decisions[position]);
        self.close(edit, position, DecisionStatus::Withdrawn, body)
    }

    fn open_decision(&mut self, id: &str, author: &Author) -> Result<(Slot, usize, Edit)> {
        let (slot, position) = self.locate(&id.trim().into()).ok_or_else(|| {
            Error::new(Code::DecisionNotFound, format!("decision not found: {}", text::excerpt(id)))
                .advising(" (use an id from kanban::decision::list)")
        })?;
        let edit = self.open_to_discuss(slot, author)?;
        let decision = &edit.ticket.decisions[position];
        if decision.status != DecisionStatus::Open {
            let outcome = decision.answer.as_ref().map_or("withdrawn".into(), |answer| {
                let said = answer.label.iter().chain(&answer.text).join(": ");
                format!("answered by {} with {:?}", answer.author, text::excerpt(&said))
            });
            let message =
                format!("this decision is closed: it was {outcome}; ask anew to reopen the matter");
            return Err(Error::new(Code::DecisionClosed, message));
        }
        expect_live(&edit.ticket, "decide on")?;
        Ok((slot, position, edit))
    }

    fn close(
        &self,
        edit: &mut Edit,
        position: usize,
        status: DecisionStatus,
        body: String,
    ) -> Decision {
        let decision = Decision { status, ..Decision::clone(&edit.ticket.decisions[position]) };
        edit.ticket.decisions[position] = decision.clone().into();
        let thread = thread_root(&edit.ticket, &decision.comment_id);
        self.post(edit, body, thread);
        edit.note(Field::Waiting, true, edit.ticket.is_waiting());
        self.record_changes(edit, EventKind::Updated);
        // The time spent waiting for a person does not count against the holder.
        edit.renews = true;
        decision
    }

    /// An id wins over a label. Where choices are numbers, the caller is told which was taken.
    fn find_choice<'c>(&mut self, choices: &'c [Choice], name: &str) -> Result<&'c Choice> {
        let chosen = choice_named(choices, name)?;
        if let Some(other) =
            choices.iter().find(|other| other.label == name && other.id != chosen.id)
        {
            self.warnings.push(format!(
                "{name} was read as the id of the choice {:?}; the choice {name:?} has the id {}",
                chosen.label, other.id
            ));
        }
        Ok(chosen)
    }

    fn locate(&self, id: &Id) -> Option<(Slot, usize)> {
        let slot = self.board.index.decisions.get(id.clone()).next()?;
        Some((slot, self.board[slot].decisions.iter().position(|decision| decision.id == *id)?))
    }
}

pub(super) fn answer_body(answer: &Answer) -> String {
    format!("**Answer:** {}", answer.label.iter().chain(&answer.text).format("\n\n"))
}

pub(super) fn withdrawal_body(decision: &Decision) -> String {
    format!("**Withdrawn:** {}", decision.question)
}

fn read_choices(sent: &[NewChoice]) -> Result<Vec<Choice>> {
    limits::count("choices", sent.len(), limits::MOST_CHOICES)?;
    let mut choices: Vec<Choice> = Vec::new();
    for (number, choice) in (1..).zip(sent) {
        let (id, label) = match choice {
            NewChoice::Text(label) => (None, label.trim()),
            NewChoice::Named { id, label } => (given(id), label.trim()),
        };
        let id = id.map_or_else(|| format!("{number}"), str::to_owned);
        if label.is_empty() || choices.iter().any(|earlier| earlier.id == id) {
            return Err(Error::invalid(format!(
                "invalid choice {number}: each needs a label and an id of its own"
            )));
        }
        limits::name("a choice's id", &id)?;
        let label = limits::name("a choice", label)?.into();
        choices.push(Choice { id, label, unknown: Unknown::default() });
    }
    Ok(choices)
}

pub fn choice_named<'a>(choices: &'a [Choice], name: &str) -> Result<&'a Choice> {
    let folded = text::fold(name);
    let loosely =
        |choice: &&Choice| text::fold(&choice.id) == folded || text::fold(&choice.label) == folded;
    let exact = choices.iter().find(|choice| choice.id == name);
    exact.or_else(|| choices.iter().find(loosely)).ok_or_else(|| {
        let known =
            choices.iter().map(|choice| format!("{} {:?}", choice.id, choice.label)).join(", ");
        let known = if known.is_empty() { "none" } else { &known };
        Error::invalid(format!(
            "unknown choice: {} (the choices are: {known})",
            text::excerpt(name)
        ))
    })
}
