//! The one error that callers see: a stable code, a one-line message, and details for programs.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Programs branch on these, so a released code never changes its name or meaning.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    /// No ticket has that key, number or uuid.
    TicketNotFound,
    /// There is no such question.
    DecisionNotFound,
    /// There is no such comment.
    CommentNotFound,
    /// There is no such attachment, or its file is missing or altered.
    AttachmentNotFound,
    /// No project has that name or id.
    ProjectNotFound,
    /// No release has that name or id.
    ReleaseNotFound,
    /// There is no such function or route.
    FunctionNotFound,
    /// The pages have no such file.
    UnknownUiAsset,
    /// An argument is missing or wrong, or the board lacks a column that the call needs.
    InvalidArgument,
    /// Something is above its limit.
    TooLarge,
    /// The cursor is not from this board.
    CursorInvalid,
    /// A field, the claim or the work has changed since the caller read it.
    Conflict,
    /// The ticket would wait for itself.
    DependencyCycle,
    /// Someone holds the ticket, or is assigned to it.
    AlreadyClaimed,
    /// The ticket's blockers, or its parent's, are not done.
    Blocked,
    /// The ticket is in review, finished, deleted or on hold, or outside the claim's filters.
    NotClaimable,
    /// The claim has ended or was taken over, or the ticket was canceled.
    ClaimLost,
    /// The question was answered or withdrawn.
    DecisionClosed,
    /// A condition, a question or a child is open, or the caller may not remove a condition.
    AcceptanceUnmet,
    /// The column is full.
    WipLimit,
    /// The hand-in would pass over news. The same call succeeds the second time.
    UnreadNews,
    /// The token is missing, of another board, or of an attempt that has ended.
    Unauthorized,
    /// The caller may not do this, or the request has a foreign Host or Origin.
    Forbidden,
    /// The file is broken, the disk refuses, or the board is stopping or not running.
    BoardUnavailable,
    /// Only from a command: its --timeout has passed.
    WaitTimeout,
    /// Only from `kanban init` and `kanban setup`: a file cannot be read or written.
    SetupFailed,
    /// A fault in kanban. The log has more.
    Internal,
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// Tells apart the errors that share a code, where a caller has cause to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// The board is shutting down, and did not run the call.
    Stopping,
    /// No connection to the board could be made.
    Unreachable,
    /// Another process has the board.
    OwnedElsewhere,
    /// `board.json` is broken.
    BoardUnreadable,
    /// The attachment is recorded, but its file is missing or altered.
    FileLost,
    /// More than one ticket has the key.
    SharedKey,
    /// The title is blank.
    EmptyTitle,
    /// The ticket that a move was to go beside is not in that column.
    NeighbourMoved,
    /// The ticket has no condition with that id.
    UnknownCondition,
    /// The comment to reply to is not on the ticket.
    UnknownComment,
    /// The comment was redacted.
    CommentRedacted,
    /// The ticket is neither in review nor proposed.
    NoVerdictDue,
    /// The ticket was canceled.
    Canceled,
    /// `board.json` has lost answered writes, so a run holds.
    MissingWrites,
    /// The work is no longer what the caller saw.
    HeadMoved,
    /// The ticket has no head, or the owner cannot see it.
    NoDiff,
    /// The release cannot be shipped until the caller says where they go.
    OpenTickets,
    /// One that a later release gives.
    #[serde(other)]
    Other,
}

/// What programs read, so that none depends on the wording of a message.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Details {
    /// The message without its advice, and without the place in a batch.
    pub problem: String,
    /// Which cause it was, where a code has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// The argument that was wrong or too large.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argument: Option<String>,
    /// The place in a batch, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<usize>,
    /// Its key, or what was sent for a ticket that was not found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket: Option<String>,
    /// The keys along a cycle.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tickets: Vec<String>,
    /// Of a CONFLICT: each field that changed, with at, and with its actor unless the file was
    /// edited.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Clash>,
    /// The most that fits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
    /// Of UNREAD_NEWS: the items.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub news: Option<Value>,
}

/// A change that the caller had not seen.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Clash {
    pub field: String,
    /// Absent for an edit of the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actor: Option<String>,
    pub at: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    #[serde(default)]
    pub details: Box<Details>,
}

impl Error {
    pub fn new(code: Code, problem: impl AsRef<str>) -> Self {
        let problem = flattened(problem.as_ref());
        Self {
            code,
            message: problem.clone(),
            details: Details { problem, ..Details::default() }.into(),
        }
    }

    /// Adds to the message what a caller of functions can do about it, punctuation included.
    pub fn advising(mut self, advice: impl AsRef<str>) -> Self {
        self.message += &flattened(advice.as_ref());
        self
    }

    /// The problem alone, for a caller who has advice of their own.
    pub fn without_advice(mut self) -> Self {
        if !self.details.problem.is_empty() {
            self.message.clone_from(&self.details.problem);
        }
        self
    }

    pub fn with(mut self, add: impl FnOnce(&mut Details)) -> Self {
        add(&mut self.details);
        self
    }

    pub fn because(self, reason: Reason) -> Self {
        self.with(|details| details.reason = Some(reason))
    }

    pub fn about(self, ticket: &str) -> Self {
        self.with(|details| details.ticket = Some(ticket.into()))
    }

    pub fn of_argument(self, name: &str) -> Self {
        self.with(|details| details.argument = Some(name.into()))
    }

    pub fn is(&self, reason: Reason) -> bool {
        self.details.reason == Some(reason)
    }

    pub fn forbidden(message: impl AsRef<str>) -> Self {
        Self::new(Code::Forbidden, message)
    }

    pub fn invalid(message: impl AsRef<str>) -> Self {
        Self::new(Code::InvalidArgument, message)
    }

    pub fn unavailable(message: impl AsRef<str>) -> Self {
        Self::new(Code::BoardUnavailable, message)
    }

    /// The answer to a call that came too late to be run.
    pub fn stopping() -> Self {
        Self::unavailable("the board is shutting down; try again when it is back")
            .because(Reason::Stopping)
    }

    /// A fault of this program, such as a panic in a handler.
    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(Code::Internal, format!("kanban failed unexpectedly: {cause}"))
    }
}

/// Messages quote what callers sent, line breaks and escapes included.
fn flattened(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// How a client's call can fail, which decides whether it may be sent again.
#[derive(Debug)]
pub enum CallFailure {
    /// The board said no.
    Refused(Error),
    /// It never reached a board that would run it.
    NotRun(Error),
    /// No answer came, so a write may have taken effect.
    Lost(Error),
}

impl From<Error> for CallFailure {
    fn from(answer: Error) -> Self {
        if answer.is(Reason::Stopping) { Self::NotRun(answer) } else { Self::Refused(answer) }
    }
}
