//! Putting a ticket into a project or a release.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Draft;
use super::edit::Edit;
use crate::board::grouping::{Grouping, GroupingKind};
use crate::board::nullable::present;
use crate::board::{Field, Id};
use crate::error::{Error, Result};
use crate::text::{self, given};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Filing {
    /// A project's name or id; null or "" for none.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub project: Option<Option<String>>,
    /// A release's name or id; null or "" for none. Children do not inherit it.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub release: Option<Option<String>>,
}

impl Filing {
    fn sent(&self) -> impl Iterator<Item = (GroupingKind, Option<&str>)> {
        let both = GroupingKind::ALL.into_iter().zip([&self.project, &self.release]);
        both.filter_map(|(kind, sent)| Some((kind, given(sent.as_ref()?))))
    }

    /// A call changes the first of each pair, and an edit of the file the second.
    pub(super) fn fields(&self) -> impl Iterator<Item = Field> {
        self.sent().flat_map(|(kind, _)| [kind.field(), kind.stored_field()])
    }
}

impl Draft<'_> {
    pub(super) fn set_filing(&self, edit: &mut Edit, filing: &Filing) -> Result<()> {
        for (kind, reference) in filing.sent() {
            let grouping =
                reference.map(|name| self.board.groupings().find(kind, name)).transpose()?;
            if let Some(new) = grouping.filter(|one| Some(&one.id) != edit.ticket.grouping_id(kind))
            {
                expect_unarchived(new)?;
            }
            self.file_under(edit, kind, grouping.map(|one| one.id.clone()));
        }
        Ok(())
    }

    /// The timeline gets the names, and an id only for what has none.
    pub(super) fn file_under(&self, edit: &mut Edit, kind: GroupingKind, id: Option<Id>) {
        let name = |id: &Id| {
            self.board
                .groupings()
                .get(kind, id)
                .map_or_else(|| id.to_string(), |one| one.name.clone())
        };
        let held = edit.ticket.grouping_id(kind).cloned();
        if held != id {
            let (from, to) = (held.as_ref().map(name), id.as_ref().map(name));
            // Namesakes, as after an edit of the file, must still leave an entry.
            let from = if from == to { held.map(|id| id.to_string()) } else { from };
            edit.note(kind.field(), from, to);
            edit.ticket.set_grouping_id(kind, id);
        }
    }
}

pub(super) fn expect_unarchived(project: &Grouping) -> Result<()> {
    let refusal = |_| {
        let name = text::excerpt(&project.name);
        Error::invalid(format!(
            "project {name} is archived, and takes no tickets until it is restored"
        ))
    };
    project.archived_at.map(refusal).map_or(Ok(()), Err)
}
