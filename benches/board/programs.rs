//! Running the programs that a measurement needs. Each has to succeed.

use std::process::Command;

use crate::support::Project;
use crate::timing::time;

/// Returns what it has printed.
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn shell(project: &Project, script: &str) {
    succeed(Command::new("sh").args(["-ec", script]).current_dir(&project.root));
}

pub fn make_repository(project: &Project) {
    shell(
        project,
        "git init -qb main; git config user.name Bench; git config user.email bench@example.com
        git commit -q --allow-empty -m Start",
    );
}

/// Times a command that has to start the board, and then stops that again.
pub fn time_first(project: &Project, command: &mut Command) -> f64 {
    let taken = time(|| succeed(command.env_remove("KANBAN_AUTOSTART")));
    succeed(&mut project.command(&["stop"]));
    taken
}
