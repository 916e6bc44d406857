//! The orders in which tickets can be listed, besides that of their lanes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::marks::Mark;
use super::order::parted;
use super::select::Selection;
use crate::board::ticket::Ticket;
use crate::board::{Slot, Slots};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    Updated,
    #[serde(rename = "-updated")]
    #[value(name = "-updated")]
    UpdatedLastFirst,
    Created,
    #[serde(rename = "-created")]
    #[value(name = "-created")]
    CreatedLastFirst,
    Priority,
    #[serde(rename = "-priority")]
    #[value(name = "-priority")]
    HighestPriorityFirst,
    Key,
    #[serde(rename = "-key")]
    #[value(name = "-key")]
    HighestKeyFirst,
    Relevance,
}

impl<'a> Selection<'a> {
    /// Ties go by place in the file, so that pages neither skip nor repeat.
    pub(super) fn sorted(&self, sort: Sort, slots: Slots) -> Box<dyn Iterator<Item = Slot> + 'a> {
        let (reader, board, index) = (self.reader, self.reader.board, &self.reader.board.index);
        match sort {
            Sort::Updated | Sort::UpdatedLastFirst => Box::new(board.along(
                &index.updated,
                |t| t.updated_at,
                sort != Sort::Updated,
                slots,
            )),
            Sort::Created | Sort::CreatedLastFirst => Box::new(board.along(
                &index.created,
                |t| t.created_at,
                sort != Sort::Created,
                slots,
            )),
            Sort::Key | Sort::HighestKeyFirst => {
                Box::new(board.along(&index.numbers, Ticket::number, sort != Sort::Key, slots))
            }
            Sort::Priority => Box::new(reader.by_urgency(slots).into_iter().rev().flatten()),
            Sort::HighestPriorityFirst => Box::new(
                reader.by_urgency(slots).into_iter().flat_map(|tier| tier.into_iter().rev()),
            ),
            Sort::Relevance => {
                let marks = reader.marks();
                let tiers = match &self.query {
                    Some(query) => query.by_title(board, &slots).into(),
                    None => vec![slots],
                };
                let tiers =
                    tiers.into_iter().flat_map(move |tier| parted(tier, &marks[Mark::Open]));
                Box::new(tiers.flat_map(|tier| board.latest_first(tier)))
            }
        }
    }
}
