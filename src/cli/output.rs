//! Printing, and how a command ends.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

/// Prints a line. Unlike `println!`, it does not panic when the reader has gone.
pub fn line(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{text}")
}

pub fn conclude(outcome: anyhow::Result<()>) -> ExitCode {
    let Err(failure) = outcome else {
        return ExitCode::SUCCESS;
    };
    let cause = failure.downcast_ref::<io::Error>();
    if cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    writeln!(io::stderr(), "{failure:#}").ok();
    ExitCode::FAILURE
}
