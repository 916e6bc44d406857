//! What a search reads of a ticket.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Zone;
use crate::board::ticket::Ticket;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schemars(rename = "MatchedField")]
pub enum Part {
    Key,
    Title,
    Source,
    Label,
    Description,
    Condition,
    Question,
    Answer,
    Result,
    Comment,
}

impl Part {
    pub(super) fn zone(self) -> Zone {
        match self {
            Self::Key | Self::Source => Zone::Keys,
            Self::Title => Zone::Titles,
            _ => Zone::Bodies,
        }
    }
}

/// The most telling first.
pub fn of(ticket: &Ticket) -> impl Iterator<Item = (Part, &str)> {
    let decisions = ticket.decisions.iter().flat_map(|decision| {
        let asked = [&decision.question]
            .into_iter()
            .chain(decision.choices.iter().map(|choice| &choice.label));
        let answered = decision.answer.iter().flat_map(|answer| &answer.text);
        asked
            .map(|text| (Part::Question, &**text))
            .chain(answered.map(|text| (Part::Answer, &**text)))
    });
    [(Part::Key, &*ticket.key), (Part::Title, &ticket.title)]
        .into_iter()
        .chain(ticket.source.get().map(|source| (Part::Source, &*source.id)))
        .chain(ticket.labels.iter().map(|label| (Part::Label, &**label)))
        .chain([(Part::Description, &*ticket.description)])
        .chain(ticket.acceptance.iter().map(|condition| (Part::Condition, &*condition.text)))
        .chain(decisions)
        .chain(ticket.result.get().map(|result| (Part::Result, &**result)))
        .chain(ticket.comments.iter().map(|comment| (Part::Comment, &*comment.body)))
}

pub fn within<'a>(ticket: &'a Ticket, zones: &[Zone]) -> impl Iterator<Item = &'a str> {
    // The bodies come last, and even passing over them waits for memory.
    let has_bodies = zones.contains(&Zone::Bodies);
    let parts = of(ticket).take_while(move |(part, _)| has_bodies || part.zone() != Zone::Bodies);
    parts.filter(|(part, _)| zones.contains(&part.zone())).map(|(_, text)| text)
}
