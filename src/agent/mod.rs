//! What a coding agent uses: the MCP tools, the hook, and asking and waiting.

pub mod hook;
pub mod local_notes;
pub mod mcp;
pub mod question;
pub mod wait;

use std::path::Path;

use crate::board::attachment::media_type;
use crate::error::{Error, Result};
use crate::repo;

/// What git ignores is often a secret, and the board is often committed. Screenshots are ignored too.
pub fn expect_attachable(file: &Path, content: &[u8]) -> Result<()> {
    if media_type(content).starts_with("image/") {
        return Ok(());
    }
    let is_ignored = dunce::canonicalize(file).and_then(|real| repo::is_ignored(&real));
    let cause = match is_ignored {
        Ok(false) => return Ok(()),
        Ok(true) => "git ignores it, so it may hold a secret".into(),
        Err(cause) => format!("whether git ignores it is not known: {cause}"),
    };
    let problem = format!("an agent cannot attach {}: {cause}", file.display());
    Err(Error::forbidden(problem)
        .advising(". Quote what matters in a comment, or ask a person to attach it"))
}
