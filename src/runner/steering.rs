//! Bringing a ticket's news to the agent that works on it, once.

use std::collections::VecDeque;

use super::attempt::RunningAttempt;
use super::prompt;
use crate::api::steering::{AttemptNews, GetNews};
use crate::board::Stamp;
use crate::board::reads::news::{NewsItem, NewsKind};
use crate::board::rules::unread_news::Heard;
use crate::logs::transcript::{Step, StepKind};
use crate::text;

/// Further news waits on the board until the model has had these.
const MOST_UNHEARD: usize = 8;

pub struct Steering<'a> {
    attempt: &'a RunningAttempt,
    sent_until: Stamp,
    /// The messages that the model has not had yet, each with the time that it reaches to.
    unheard: VecDeque<(String, Stamp)>,
    pub heard_until: Option<Stamp>,
    pub is_canceled: bool,
}

pub fn step_of(NewsItem { actor, kind, body, .. }: &NewsItem) -> Step {
    let body = text::given(body).map(|body| format!(": {body}")).unwrap_or_default();
    Step::new(StepKind::News, format!("{actor}, {kind}{body}"))
}

impl<'a> Steering<'a> {
    /// The `prompt` has all that happened `until` then.
    pub fn after(attempt: &'a RunningAttempt, prompt: &str, until: Stamp) -> Self {
        let unheard = [(prompt.into(), until)].into();
        Self { attempt, sent_until: until, unheard, heard_until: None, is_canceled: false }
    }

    /// A message with what is new, if anything is. The host has been given the answers of the
    /// times in `passed_on` in another way.
    pub async fn next_message(&mut self, passed_on: &[Stamp]) -> Option<String> {
        if self.unheard.len() >= MOST_UNHEARD {
            return None;
        }
        let RunningAttempt { run, assignment, log, .. } = self.attempt;
        let request = GetNews { id: assignment.order.id.clone(), since: Some(self.sent_until) };
        let AttemptNews { mut items, until } = run.board.call(&request).await.ok()?;
        items.first()?;
        self.sent_until = until;
        items.retain(|item| item.kind != NewsKind::Answer || !passed_on.contains(&item.at));
        if items.is_empty() {
            match self.unheard.back_mut() {
                Some((_, reach)) => *reach = until,
                None => self.tell_board(until).await,
            }
            return None;
        }
        self.is_canceled = items.iter().any(|item| item.kind == NewsKind::Canceled);
        items.iter().for_each(|item| log.record(step_of(item)));
        let message = prompt::steer(&items);
        self.unheard.push_back((message.clone(), until));
        Some(message)
    }

    /// For what the host has put before its model, which can be several messages in one. Only then
    /// is it no longer news, so a hand-in that overtakes it is still refused. Returns its reach.
    pub async fn note_heard(&mut self, echo: &str) -> Option<Stamp> {
        let last = self.unheard.iter().rposition(|(message, _)| echo.contains(message.trim()))?;
        let (_, until) = self.unheard.drain(..=last).next_back()?;
        self.tell_board(until).await;
        Some(until)
    }

    /// If this fails, the agent gets the news a second time.
    async fn tell_board(&mut self, until: Stamp) {
        self.heard_until = Some(until);
        let attempt = self.attempt.assignment.attempt.id.clone();
        self.attempt.run.board.call(&Heard { attempt, until }).await.ok();
    }
}
