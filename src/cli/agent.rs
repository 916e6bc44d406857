//! The name under which a coding agent works, for the hook and the MCP server alike.

use std::path::Path;

use crate::repo::Checkout;
use crate::text;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Agent {
    Claude,
    Codex,
}

impl Agent {
    /// Agents in different worktrees get different names, lest they resume each other's tickets.
    pub fn actor(self, given: &Option<String>, folder: &Path) -> String {
        if let Some(given) = text::given(given) {
            return given.into();
        }
        let host = match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
        };
        let tree =
            dunce::canonicalize(folder).ok().and_then(|real| Checkout::around(&real).ok()?);
        match tree.as_ref().filter(|tree| tree.is_linked).and_then(|tree| tree.top.file_name()) {
            Some(worktree) => format!("{host}@{}", worktree.to_string_lossy()),
            None => host.into(),
        }
    }
}
