//! Asking Claude Code and Codex about themselves, in ways that reach no model.

use std::io::{Read, Seek};
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, future};

use anyhow::{Context, bail};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::Grade;
use crate::client::host::Host;
use crate::runner::drivers::{Incoming, Wire};
use crate::runner::program::{NAMESPACES, Program};
use crate::runner::supervisor::{self, Supervised, Termination};
use crate::text;

const ANSWER_WITHIN: Duration = Duration::from_secs(15);
const LONGEST_OUTPUT: usize = 1 << 16;
const LONGEST_QUOTE: usize = 200;

struct Answer {
    /// All that it has printed, or the reply to the last request.
    said: String,
    /// The last line of its complaint, if it has failed.
    failure: Option<String>,
}

/// Whether it starts and has a login. Only a request to the model would show that this is accepted.
pub async fn state(host: Host, program: &Program, folder: &Path) -> (Grade, String) {
    let (name, path) = (host.name(), program.path.display());
    let version = match ask(program, "--version", &[], folder).await {
        Ok(Answer { said, failure: None }) => quoted(&said),
        Ok(Answer { failure: Some(cause), .. }) => {
            return (Grade::Fault, format!("{path} does not start ({cause}). Install it again."));
        }
        Err(cause) => return (Grade::Warning, format!("{cause:#}. Try `{name} --version`.")),
    };
    let (has_login, remedy) = match host {
        Host::Claude => (
            claude_has_login(program, folder).await,
            "Log in with `claude auth login`, or set ANTHROPIC_API_KEY.",
        ),
        Host::Codex => (
            codex_has_login(program, folder).await,
            "Log in with `codex login`, or pipe a key into `codex login --with-api-key`.",
        ),
    };
    match has_login {
        Ok(true) => (Grade::Fine, format!("{version} has a login or a key.")),
        Ok(false) => (Grade::Fault, format!("{version} is logged out. {remedy}")),
        Err(cause) => (
            Grade::Warning,
            format!("{version} does not say whether it is logged in ({cause:#}). Update it."),
        ),
    }
}

pub async fn sandbox_trouble(host: Host, program: &Program) -> Option<String> {
    match host {
        Host::Claude => program.warning(),
        Host::Codex => {
            let trial = ask(program, "sandbox -- /bin/sh -c :", &[], &env::temp_dir()).await;
            let cause = trial.map_or_else(|cause| Some(format!("{cause:#}")), |it| it.failure)?;
            Some(format!("Codex's commands will fail in its sandbox ({cause}). {NAMESPACES}"))
        }
    }
}

async fn claude_has_login(program: &Program, folder: &Path) -> anyhow::Result<bool> {
    // A version without this command refuses the flag, where it would take the words for a prompt.
    let answer = ask(program, "auth status --json", &[], folder).await?;
    answer.read(|status| status["loggedIn"].as_bool())
}

/// Not `codex login status`, which knows nothing of a provider that needs no login.
async fn codex_has_login(program: &Program, folder: &Path) -> anyhow::Result<bool> {
    let client = json!({ "name": "kanban", "version": env!("CARGO_PKG_VERSION") });
    let requests = [
        json!({ "id": 1, "method": "initialize", "params": { "clientInfo": client } }),
        json!({ "method": "initialized" }),
        json!({ "id": 2, "method": "account/read", "params": {} }),
    ];
    ask(program, "app-server", &requests, folder).await?.read(|reply| {
        let result = &reply["result"];
        Some(!result["requiresOpenaiAuth"].as_bool()? || !result["account"].is_null())
    })
}

impl Answer {
    fn read(self, pick: impl FnOnce(&Value) -> Option<bool>) -> anyhow::Result<bool> {
        let found = serde_json::from_str(&self.said).ok().and_then(|json| pick(&json));
        found.with_context(|| self.failure.unwrap_or_else(|| "its answer has another form".into()))
    }
}

/// Under a supervisor, so that nothing of it outlasts the question.
async fn ask(
    program: &Program,
    words: &str,
    requests: &[Value],
    folder: &Path,
) -> anyhow::Result<Answer> {
    let ((mut wire, streams), mut errors) = (Wire::new()?, tempfile::tempfile()?);
    let (mut command, stderr) = (Command::new(&program.path), errors.try_clone()?);
    command.args(words.split(' '));
    let equip = |command: &mut Command| {
        command.current_dir(folder).stdin(streams.stdin).stdout(streams.stdout).stderr(stderr);
    };
    let mut process = Supervised::start(&command, &[], supervisor::new_mark(), equip)?;
    requests.iter().for_each(|request| wire.send(request));
    let awaited = requests.last().map(|request| &request["id"]);
    if awaited.is_none() {
        wire.end_input();
    }
    let listening = async {
        let mut said = String::new();
        while let Some(incoming) = wire.next().await {
            match incoming {
                Incoming::Message(reply) if awaited == Some(&reply["id"]) => {
                    return reply.to_string();
                }
                _ if said.len() > LONGEST_OUTPUT => future::pending().await,
                Incoming::Message(message) => said += &message.to_string(),
                Incoming::Text(line) => said += &line,
                Incoming::TooLong => {}
            }
        }
        process.ended().await;
        said
    };
    let said = timeout(ANSWER_WITHIN, listening).await;
    let termination = process.stop().await?;
    let Ok(said) = said else {
        bail!("{} gave no answer in {} seconds", program.name(), ANSWER_WITHIN.as_secs())
    };
    let mut complaint = Vec::new();
    errors
        .rewind()
        .and_then(|()| errors.take(LONGEST_OUTPUT as u64).read_to_end(&mut complaint))?;
    let failure = match termination {
        Termination::Ended(0) | Termination::Stopped => None,
        Termination::Ended(_) => Some(quoted(&String::from_utf8_lossy(&complaint))),
        Termination::CannotStart(cause) => Some(cause),
    };
    Ok(Answer { said, failure })
}

fn quoted(output: &str) -> String {
    let last = output.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("no output");
    text::clip(last.trim(), LONGEST_QUOTE).into()
}
