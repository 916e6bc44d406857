//! `kanban::ticket::diff`

#[cfg(unix)]
mod pages;
#[cfg(unix)]
mod remarks;
#[cfg(unix)]
mod source;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::board::remark::QuotedRemark;
use crate::error::{Error, Reason};
#[cfg(not(unix))]
pub use elsewhere::{base_commit, get, quote};
#[cfg(unix)]
pub use {pages::get, remarks::quote, source::base_commit};

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetDiff {
    /// The ticket: its key (KAN-7) or uuid.
    pub id: String,
    /// true: only what has changed since the last verdict, without what the base brought in.
    #[serde(default)]
    pub since_review: bool,
    /// Only this file of the change, also if it is folded.
    pub path: Option<String>,
    /// The head of the first page. Fails with CONFLICT if it is no longer the ticket's.
    pub head: Option<String>,
    /// The next_offset of the page before.
    pub offset: Option<usize>,
    /// With path: the more_from of that file.
    pub from: Option<usize>,
    /// true: the files with no patches.
    #[serde(default)]
    pub stat: bool,
    /// With path, true: also the whole file before and after, each if it has at most 2 MiB.
    #[serde(default)]
    pub content: bool,
}

/// A ticket's own change, without the base's commits, the work that it stands on, or the board's
/// files. A page has up to 500 files and about 256 KiB. For since_review the reviewed change is
/// first applied to what the new one stands on; with no earlier verdict you get the whole change.
/// No external diff or textconv runs, and linguist-generated in .gitattributes decides what is
/// folded.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Diff {
    /// Send it with your verdict.
    pub head: String,
    /// The head of the last verdict, if there was one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reviewed: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reviewed_by: Option<String>,
    /// false: the whole change, as there was no verdict or its commit is gone.
    pub since_review: bool,
    /// These three count all pages.
    pub total_files: usize,
    pub added: usize,
    pub removed: usize,
    pub files: Vec<DiffFile>,
    /// More files follow: pass this as offset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    /// On the first page: those of the last rejection.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<TracedRemark>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DiffFile {
    pub path: String,
    pub status: FileStatus,
    /// Of a renamed file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_path: Option<String>,
    /// As git writes it, such as 100755.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_mode: Option<String>,
    pub added: usize,
    pub removed: usize,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub binary: bool,
    /// A lock file or a generated one. Ask for its patch by path.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub folded: bool,
    /// As git prints it. A byte that is not UTF-8 is written as \xE9, here and in paths.
    pub patch: String,
    /// The patch goes on: pass this as from, with path, and append what comes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_from: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<FileContent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<FileContent>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileStatus {
    Added,
    Modified,
    Renamed,
    Deleted,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct FileContent {
    pub media_type: String,
    /// In base64.
    pub data: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct TracedRemark {
    #[serde(flatten)]
    pub quoted: QuotedRemark,
    pub author: String,
    /// What became of its lines. Absent if that cannot be told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub now: Option<LinesNow>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LinesNow {
    pub fate: Fate,
    pub path: String,
    /// The last of them at head, or the line before the place where they were.
    pub line: usize,
    /// If they have changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Unchanged,
    Changed,
    Removed,
}

fn out_of_sight(key: &str, why: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the board cannot show the change of {key}: {why}"))
        .because(Reason::NoDiff)
        .about(key)
}

#[cfg(not(unix))]
mod elsewhere {
    use super::*;
    use crate::board::{Reader, remark::LineRemark, ticket::Ticket};
    use crate::{error::Result, store::Snapshot};

    const WHY: &str = "its owner reads a repository only on Linux and macOS";

    pub fn base_commit(_: &std::path::Path, _: Reader<'_>, _: &Ticket) -> Option<String> {
        None
    }

    pub fn get(_: &Snapshot, request: GetDiff) -> Result<Diff> {
        Err(out_of_sight(&request.id, WHY))
    }

    pub fn quote(
        _: &std::path::Path,
        _: Reader<'_>,
        ticket: &Ticket,
        _: &[LineRemark],
    ) -> Result<Vec<QuotedRemark>> {
        Err(out_of_sight(&ticket.key, WHY))
    }
}
