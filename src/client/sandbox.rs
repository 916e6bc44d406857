//! Telling an agent that its sandbox, and not the board, is what failed.

use std::env;
use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};

use crate::error::{Error, Reason};

const REMEDY: &str = "Use the kanban MCP tools, which run outside it";

/// For a failure to connect although the board's owner is alive.
pub fn suspected(error: Error) -> Error {
    if !error.is(Reason::Unreachable) {
        return error;
    }
    let advice =
        format!(". Its owner is running, so a sandbox probably blocks this command. {REMEDY}");
    error.without_advice().advising(advice)
}

/// A board that is started inside a sandbox can be reached from nowhere else.
pub fn expect_none() -> Result<(), Error> {
    // Codex marks also the commands that it lets out, so its sandbox is told by what it refuses.
    let is_refused = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
        .is_err_and(|cause| cause.kind() == ErrorKind::PermissionDenied);
    if is_refused || env::var("SANDBOX_RUNTIME").is_ok_and(|claude| claude == "1") {
        let message = format!(
            "the board is not running, and a sandbox keeps this command from starting it. {REMEDY}"
        );
        return Err(Error::unavailable(message));
    }
    Ok(())
}
