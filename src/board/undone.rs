//! The marks that an undo leaves in a timeline. A marked entry is shown, and counts for nothing.

use std::collections::HashSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ticket::{Activity, Ticket};
use super::{EventKind, Id};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum UndoMark {
    Undone,
    Undoing,
}

impl Activity {
    pub fn counts(&self) -> bool {
        self.undo.get().is_none()
    }

    pub fn is_marked(&self, mark: UndoMark) -> bool {
        self.undo.get() == Some(&mark)
    }
}

impl Ticket {
    /// The timeline as if what was undone had never happened, the oldest entry first.
    pub fn timeline(&self) -> impl DoubleEndedIterator<Item = &Activity> {
        self.activity.iter().map(Arc::as_ref).filter(|entry| entry.counts())
    }

    pub(super) fn undone_comments(&self) -> HashSet<&Id> {
        let undone = self.activity.iter().filter(|entry| entry.is_marked(UndoMark::Undone));
        let posts = undone.filter(|entry| entry.kind == EventKind::Commented);
        posts.filter_map(|entry| entry.comment_id.as_ref()).collect()
    }

    /// One that somebody has replied to stays.
    pub fn drop_undone_comments(&mut self) {
        let undone = self.undone_comments();
        if undone.is_empty() {
            return;
        }
        let standing = self.comments.iter().filter(|comment| !undone.contains(&comment.id));
        let kept: HashSet<_> =
            standing.flat_map(|comment| comment.parent_id.iter().chain([&comment.id])).collect();
        let comments = self.comments.iter().filter(|comment| kept.contains(&comment.id));
        self.comments = comments.cloned().collect();
    }
}
