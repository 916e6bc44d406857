//! What a ticket stores of its work's way into the base.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ticket::Ticket;
use super::{Id, Stamp};

/// For so long after it was announced, a move of the base may still happen.
pub const MOVE_WITHIN_MS: i64 = 30_000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Landing {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<Check>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_check_due: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted: Option<Acceptance>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moving: Option<BaseMove>,
    /// Why its check or its landing cannot go on, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold: Option<String>,
    /// The comment that says why it came back, until the next hand-in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub returned: Option<Id>,
    /// How often the base has turned it back, since a person last saw it.
    #[serde(skip_serializing_if = "super::work::is_zero")]
    pub repairs: usize,
    /// What earlier attempts made is in the base, and need not be on a branch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub landed_at: Option<Stamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pull: Option<Pull>,
}

/// The latest pull request that was opened for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Pull {
    pub url: String,
    pub state: PullState,
    /// What was pushed for it.
    pub commit: String,
    /// The work that this was made of.
    pub head: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_revert: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PullState {
    Open,
    Closed,
    Merged,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CheckOutcome {
    Passed,
    Failed,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub outcome: CheckOutcome,
    /// It has failed and then passed on the same files.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flaky: bool,
}

/// A word that this work is to go into the base, or out of it again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Acceptance {
    pub by: String,
    pub at: Stamp,
    /// Absent if no run had looked at the branch yet.
    pub head: Option<String>,
    /// It holds for any later head with this same change.
    pub change: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_revert: bool,
}

/// Stored before the base moves, so that after any crash git can tell whether it did.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BaseMove {
    pub commit: String,
    pub at: Stamp,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_revert: bool,
}

impl Ticket {
    pub fn landing(&self) -> Option<&Landing> {
        self.work().map(|work| &work.landing)
    }

    pub fn acceptance_to_land(&self) -> Option<&Acceptance> {
        self.landing()?.accepted.as_ref()
    }

    /// What is accepted is its revert.
    pub fn is_reverting(&self) -> bool {
        self.acceptance_to_land().is_some_and(|accepted| accepted.is_revert)
    }

    pub fn open_pull(&self) -> Option<&Pull> {
        self.landing()?.pull.as_ref().filter(|pull| pull.state == PullState::Open)
    }

    /// What was accepted is in a pull request, which is for others to merge.
    pub fn is_offered(&self) -> bool {
        self.open_pull().zip(self.acceptance_to_land()).is_some_and(|(pull, accepted)| {
            pull.head.as_ref() == self.head() && pull.is_revert == accepted.is_revert
        })
    }
}
