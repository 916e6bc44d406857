//! `kanban hook`, from the start of its process to its end.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::support::Project;
use crate::timing::median;

pub struct HookTimes {
    /// At the start of a session, when it prints the progress table.
    pub table: f64,
    /// After a tool call, when nothing has changed.
    pub silent: f64,
}

/// Against whichever process owns the project's board.
pub fn measure(project: &Project) -> HookTimes {
    HookTimes {
        table: median(|| {
            let told = run(project, "SessionStart");
            assert!(told.contains("KAN-"), "the hook printed no table: {told}");
        }),
        silent: median(|| assert_eq!(run(project, "PostToolUse"), "")),
    }
}

fn run(project: &Project, event: &str) -> String {
    let input = json!({ "hook_event_name": event, "session_id": "bench", "cwd": project.root });
    let mut command = project.command(&["hook"]);
    let mut hook = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(input.to_string().as_bytes()).unwrap();
    String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap()
}
