//! Printing, and how a command ends.

use std::env;
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use serde::Serialize;
use terminal_size::terminal_size_of;

use crate::text::printable;
pub use crate::text::printable::remark;

/// Prints a line. Unlike `println!`, it does not panic when the reader has gone.
pub fn line(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{text}")
}

/// Prints a line, with its styles only on a terminal.
pub fn styled(text: impl Display) -> io::Result<()> {
    writeln!(anstream::stdout().lock(), "{text}")
}

/// The columns that a line may take: `COLUMNS`, else the terminal's. A pipe has no limit.
pub fn width() -> Option<usize> {
    let set = env::var("COLUMNS").ok().and_then(|columns| columns.trim().parse().ok());
    let measured = || terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    set.filter(|columns| *columns > 0).or_else(measured)
}

pub fn json(value: &impl Serialize) -> io::Result<()> {
    line(printable::json(&serde_json::to_value(value)?))
}

pub fn warnings(warnings: &[String]) {
    warnings.iter().for_each(|warning| remark(format_args!("warning: {warning}")));
}

pub fn conclude(outcome: anyhow::Result<()>) -> ExitCode {
    let Err(failure) = outcome else {
        return ExitCode::SUCCESS;
    };
    let cause = failure.downcast_ref::<io::Error>();
    if cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    remark(format_args!("{failure:#}"));
    ExitCode::FAILURE
}
