//! The commands that the board starts: `kanban land` and `kanban run`.

use std::path::Path;
use std::process::Command;
use std::{env, io};

/// This program with `arguments`, for the project at `root`.
pub fn at(root: &Path, arguments: [&str; 2]) -> io::Result<Command> {
    let mut command = Command::new(crate::executable::path()?);
    command.args(arguments).arg("--project").arg(root).current_dir(root);
    // An agent's command may have started this board, and left its name, token and ticket behind.
    for (name, _) in env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"KANBAN_") {
            command.env_remove(name);
        }
    }
    Ok(command)
}
