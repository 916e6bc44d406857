//! What a ticket stores of who vets its work before a person does, or in a person's place.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Id;
use super::work::is_zero;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Review {
    /// That of the last run.
    #[serde(flatten)]
    pub policy: Policy,
    /// On the present head.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<Advice>,
    /// The reviewers that have ended with no verdict on the present head.
    #[serde(skip_serializing_if = "is_zero")]
    pub silences: usize,
    /// How often the reviewer has sent it back, since a person last did.
    #[serde(skip_serializing_if = "is_zero")]
    pub rejections: usize,
    /// A person has sent it back or reverted it, and so wants to see what comes of that.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_for_person: bool,
    /// No person gave its last acceptance.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_unattended: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Policy {
    pub has_reviewer: bool,
    pub accept: Acceptor,
}

/// Whose word is enough for routine work to land.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Acceptor {
    #[default]
    Person,
    Reviewer,
    Check,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Advice {
    pub verdict: Opinion,
    /// The reviewer's name.
    pub by: String,
    pub comment: Option<Id>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Opinion {
    Approved,
    Rejected,
    /// It was started as often as is allowed, and gave no verdict.
    Silent,
}

/// Something in a change that a person has to look at.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Flag {
    pub kind: FlagKind,
    /// The first file of which that is true.
    pub path: String,
}

/// deletes_tests: a test or its file is removed or renamed. skips_tests: a mark such as it.only, or
/// a block comment in a test file. check: a file that run.check names, or a test setting. settings:
/// kanban.yaml. host_settings: .claude, .codex, .mcp.json, CLAUDE.md, AGENTS.md or their like.
/// protected: a path under run.protect.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FlagKind {
    DeletesTests,
    SkipsTests,
    Check,
    Settings,
    Ci,
    Hooks,
    HostSettings,
    Protected,
}

impl Review {
    pub(super) fn is_blank(&self) -> bool {
        *self == Self::default()
    }
}
