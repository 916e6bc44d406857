//! `kanban hook`. It runs after every tool call of an agent, so it makes one call and no more.

mod context;

use std::io::{self, IsTerminal, Read, Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

use futures_util::future::Either;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::local_notes::LocalNote;
use crate::api::board::{Progress, ProgressTable};
use crate::client::host::{self, Host};
use crate::client::{Client, Target, assignment};
use crate::error::{Error, Result};
use crate::project::Project;
use crate::{project, text};
use context::Addressee;

/// The kind of note in which the hook notes what it has told.
pub const TOLD: &str = "told";
/// A tool's result is part of the input, and can be a large file.
const LARGEST_INPUT: u64 = 64 << 20;

pub struct Hook {
    pub host: Host,
    pub actor: Option<String>,
    pub patience: Duration,
}

/// What the host reads on stdout.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output {
    hook_specific_output: AddedContext,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AddedContext {
    hook_event_name: String,
    additional_context: String,
}

/// The host's input. The rest, such as a tool's result, is skipped without being decoded.
#[derive(Deserialize)]
struct Input {
    hook_event_name: String,
    session_id: Option<String>,
    /// Present inside a subagent, which has a context of its own.
    agent_id: Option<String>,
    cwd: Option<PathBuf>,
}

#[derive(PartialEq)]
enum Occasion {
    /// The agent's context is new, and has no table.
    Start,
    Step,
    /// The context is lost. These events take no text, so the next one must bring the table.
    Loss,
}

impl Occasion {
    fn of(event: &str, host: Host) -> Option<Self> {
        match event {
            "SessionStart" | "SubagentStart" => Some(Self::Start),
            "PostToolUse" | "PreToolUse" | "UserPromptSubmit" => Some(Self::Step),
            "PostToolUseFailure" | "PostToolBatch" if host == Host::Claude => Some(Self::Step),
            "PreCompact" | "PostCompact" | "SessionEnd" => Some(Self::Loss),
            _ => None,
        }
    }
}

pub async fn run(hook: Hook, target: &Target) -> anyhow::Result<()> {
    let input = read_input()?;
    let Some(occasion) = Occasion::of(&input.hook_event_name, hook.host) else {
        return Ok(());
    };
    let start = match &input.cwd {
        Some(folder) if folder.is_absolute() => folder.clone(),
        _ => project::working_folder()?,
    };
    let project = target.find_from(&start);
    let root = project.as_ref().ok().and_then(|found| Some(found.as_ref()?.root.clone()));
    let reader = (&input.session_id, &input.agent_id);
    let note = root.as_ref().map(|root| LocalNote::new(root, TOLD, &reader));
    if occasion == Occasion::Loss {
        note.inspect(LocalNote::forget);
        return Ok(());
    }

    let actor = &host::agents_name(&hook.actor)
        .ok()
        .flatten()
        .unwrap_or_else(|| host::actor_in(hook.host.name(), &start));
    let Some(table) = fetch(target, project, actor, hook.patience).await.transpose() else {
        return Ok(());
    };
    // With nowhere to remember, telling at each step would flood the agent's context.
    let mut memory = note.and_then(|note| note.open().ok());
    let mut known = Vec::new();
    match &mut memory {
        _ if occasion == Occasion::Start => {}
        Some(memory) => drop(memory.read_to_end(&mut known)?),
        None => return Ok(()),
    }
    let (text, gists) = context::untold(
        &table,
        Addressee { actor, is_subagent: input.agent_id.is_some() },
        &String::from_utf8_lossy(&known),
    );
    if text.is_empty() {
        return Ok(());
    }
    let added = AddedContext { hook_event_name: input.hook_event_name, additional_context: text };
    writeln!(io::stdout(), "{}", serde_json::to_string(&Output { hook_specific_output: added })?)?;
    if let Some(mut memory) = memory {
        memory.rewind()?;
        memory.write_all(gists.as_bytes())?;
        memory.set_len(gists.len() as u64)?;
    }
    Ok(())
}

fn read_input() -> Result<Input> {
    let invalid = |cause: &dyn std::fmt::Display| {
        Error::invalid(format!(
            "invalid hook input: {cause}; Claude Code or Codex runs this command with a JSON \
             object on stdin, and `kanban progress` is the one for people"
        ))
    };
    if io::stdin().is_terminal() {
        return Err(invalid(&"stdin is a terminal"));
    }
    let mut bytes = Vec::new();
    let mut input = text::decode(io::stdin().lock()).take(LARGEST_INPUT);
    input.read_to_end(&mut bytes).map_err(|cause| invalid(&cause))?;
    if input.limit() == 0 {
        return Err(invalid(&format!("it is larger than {} MiB", LARGEST_INPUT >> 20)));
    }
    serde_json::from_slice(&bytes).map_err(|cause| invalid(&cause))
}

/// `None` outside a project.
async fn fetch(
    target: &Target,
    project: Result<Option<Project>>,
    actor: &str,
    patience: Duration,
) -> Result<Option<ProgressTable>> {
    let client = match (target.address()?, project) {
        (Some(address), _) => Either::Left(Client::at(address, None)),
        (None, project) => match project? {
            Some(project) => Either::Right(Client::of(project)),
            None => return Ok(None),
        },
    };
    let request = Progress {
        actor: Some(actor.into()),
        limit: Some(context::MOST_ROWS),
        include_stuck: Some(false),
        ..Progress::default()
    };
    let call = async { client.await?.call(&request).await };
    let late = |_| Error::unavailable("the board did not answer in time");
    let mut table: ProgressTable = timeout(patience, call).await.map_err(late)??;
    if assignment::is_steered() {
        table.news.retain(|item| Some(&item.ticket_key) != assignment::ticket().as_ref());
    }
    Ok(Some(table))
}
