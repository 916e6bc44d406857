//! Claude Code's command line, and what it may do with no person.

use std::path::PathBuf;
use std::process::Command;
use std::{env, io};

use itertools::chain;
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Claude, Flags, Placeholders};
use crate::repo::work;
use crate::runner::drivers::{Launch, Scene};

const STREAMS: &str = "--print --verbose --input-format stream-json --output-format stream-json \
    --replay-user-messages --permission-prompt-tool stdio --permission-mode acceptEdits";
/// With no sandbox, it asks about every other command.
const GIT: [&str; 9] = ["status", "diff", "log", "show", "add", "rm", "mv", "commit", "merge"];
/// Its sandbox opens all of git's folder to a worktree, and with that the person's own refs.
const BEYOND_ITS_BRANCH: &str = "branch -d,branch -D,branch --delete,branch -f,branch --force,\
    branch -m,branch -M,branch --move,checkout -B,switch -C,tag -d,tag --delete,tag -f,update-ref,\
    stash,worktree remove,worktree prune,reflog expire,gc,prune";
/// A longer time overflows its timers.
const LONGEST_TOOL_MS: u128 = i32::MAX as u128;

pub fn launch(flags: &Flags, scene: &Scene<'_>) -> io::Result<Launch> {
    let mut command = Command::new(scene.program);
    let tool_ms = scene.timeout.as_millis().min(LONGEST_TOOL_MS);
    let server = json!({ "command": scene.kanban.to_string_lossy(), "args": scene.server_arguments("claude"), "timeout": tool_ms });
    command.arg("--mcp-config").arg(json!({ "mcpServers": { "kanban": server } }).to_string());
    let mut settings = settings(scene);
    flags.settings.iter().for_each(|own| overlay(&mut settings, own));
    command.arg("--settings").arg(settings.to_string());
    command.args(["--allowedTools", "mcp__kanban"]).args(STREAMS.split(' '));

    let most_usd = chain(scene.most_usd, flags.most_usd).reduce(f64::min);
    command.args(most_usd.map(|usd| format!("--max-budget-usd={usd}")));
    command.arg(match scene.session {
        Some(session) => format!("--resume={}", session.id),
        None => format!("--session-id={}", Uuid::new_v4()),
    });
    command.args(&flags.passed_on);

    let placeholders = Placeholders::expect_in(scene.folder)?;
    work::set_counted_settings(&mut command, scene.is_in_worktree, placeholders.exclusions());
    let before = scene.session.map(|session| session.total).unwrap_or_default();
    let driver = Claude {
        folder: scene.folder.into(),
        before,
        total: before,
        has_run_budget: most_usd.is_some() && most_usd != flags.most_usd,
        _placeholders: Some(placeholders),
        ..Claude::default()
    };
    Ok(Launch { command, driver: Box::new(driver) })
}

fn settings(scene: &Scene<'_>) -> Value {
    let names = |paths: &[PathBuf]| {
        Vec::from_iter(paths.iter().map(|path| path.to_string_lossy().into_owned()))
    };
    // Its own tools work outside the sandbox, and go by these rules.
    let rules = |tool: &str, paths: &[PathBuf]| {
        let below = |path: &PathBuf| if path.is_file() { "" } else { "/**" };
        Vec::from_iter(
            paths.iter().map(|path| format!("{tool}(/{}{})", path.display(), below(path))),
        )
    };
    let bounds = scene.bounds;
    let git =
        GIT.iter().filter(|_| scene.lacks_sandbox).map(|command| format!("Bash(git {command}:*)"));
    let allowed = chain!(rules("Read", &bounds.writable), rules("Read", &[env::temp_dir()]), git);
    let denied = chain!(
        rules("Read", &bounds.hidden),
        rules("Edit", &bounds.guarded),
        BEYOND_ITS_BRANCH.split(',').flat_map(|words| [
            format!("Bash(git {words}:*)"),
            format!("Bash(git -C * {words} *)")
        ]),
        ["AskUserQuestion".into()]
    );
    json!({
        "permissions": { "allow": Vec::from_iter(allowed), "deny": Vec::from_iter(denied) },
        "sandbox": {
            "enabled": !scene.lacks_sandbox,
            "failIfUnavailable": true,
            "autoAllowBashIfSandboxed": true,
            "network": { "allowLocalBinding": true },
            "filesystem": {
                "allowWrite": names(&bounds.writable),
                "denyWrite": names(&bounds.guarded),
                "denyRead": names(&bounds.hidden),
            },
        },
    })
}

/// As Claude Code layers its settings: lists add up, and of other values the later counts.
fn overlay(settings: &mut Value, later: &Value) {
    match (settings, later) {
        (Value::Object(own), Value::Object(later)) => {
            later
                .iter()
                .for_each(|(name, value)| overlay(own.entry(name).or_insert(Value::Null), value));
        }
        (Value::Array(own), Value::Array(later)) => own.extend(later.iter().cloned()),
        (own, later) => *own = later.clone(),
    }
}
