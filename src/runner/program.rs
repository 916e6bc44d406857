//! The agent's command line: a preset's, or the person's own.

use std::env;
use std::ffi::OsString;
use std::path::{self, PathBuf};
use std::process::Command;

use anyhow::Context;
use itertools::Itertools;
use serde_json::{Value, json};

use super::settings::Profile;
use crate::client::assignment;
use crate::client::host::Host;
use crate::repo::work::Worktree;
use crate::text;

const GIT_FOR_CLAUDE: [&str; 9] =
    ["status", "diff", "log", "show", "add", "rm", "mv", "commit", "merge"];

pub struct Program {
    pub preset: Option<Host>,
    pub path: PathBuf,
    arguments: Vec<OsString>,
    pub kanban: PathBuf,
}

impl Program {
    /// Looks the program up now, since the agent will start in another folder.
    pub fn find(Profile { host: preset, words: mut arguments }: Profile) -> anyhow::Result<Self> {
        let name = preset.map_or_else(|| arguments.remove(0), |host| host.name().into());
        let found = which::which(&name).ok().with_context(|| {
            format!("cannot start {}: it is not installed, or not executable", name.display())
        })?;
        Ok(Self { preset, path: path::absolute(found)?, arguments, kanban: env::current_exe()? })
    }

    pub fn name(&self) -> String {
        text::clip(
            &text::one_line(&self.path.file_name().unwrap_or_default().to_string_lossy()),
            40,
        )
        .into()
    }

    pub fn command(&self, worktree: Option<&Worktree>) -> Command {
        let mut command = Command::new(&self.path);
        let kanban = self.kanban.to_string_lossy();
        match self.preset {
            Some(Host::Claude) => command.args(claude_flags(&kanban)),
            Some(Host::Codex) => {
                let writable = worktree.into_iter().flat_map(Worktree::needed_to_commit);
                command.args(codex_flags(&kanban));
                command.args(writable.flat_map(|folder| ["--add-dir".into(), folder]))
            }
            None => &mut command,
        };
        command.args(&self.arguments);
        command
    }

    /// The run's own `PATH`, on which the agent is sure to find a `kanban`.
    pub fn search_path(&self) -> OsString {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders = env::split_paths(&inherited).chain(self.kanban.parent().map(PathBuf::from));
        env::join_paths(folders).unwrap_or(inherited)
    }
}

fn claude_flags(kanban: &str) -> Vec<String> {
    let server = json!({ "command": kanban, "args": ["mcp", "--agent", "claude"] });
    let servers = json!({ "mcpServers": { "kanban": server } }).to_string();
    let git = GIT_FOR_CLAUDE.map(|command| format!("Bash(git {command}:*)")).join(",");
    let allowed = format!("mcp__kanban,{git}");
    let flags = ["--mcp-config", &servers, "--allowedTools", &allowed, "--print", "--verbose"];
    let modes = ["--permission-mode", "acceptEdits", "--output-format", "stream-json"];
    flags.into_iter().chain(modes).map_into().collect()
}

fn codex_flags(kanban: &str) -> Vec<String> {
    // These JSON values are TOML too.
    let server = [
        ("command", json!(kanban)),
        ("args", json!(["mcp", "--agent", "codex"])),
        ("env_vars", json!(assignment::VARIABLES)),
        ("default_tools_approval_mode", json!("approve")),
        ("required", json!(true)),
    ];
    let server = server.map(|(name, value)| format!("--config=mcp_servers.kanban.{name}={value}"));
    let flags = ["exec", "--sandbox", "workspace-write", "--color", "never"];
    flags.into_iter().map_into().chain(server).collect()
}

/// A line of Claude Code's JSON stream, as what it said and did. Any other line stays as it is.
pub fn readable_claude_event(line: &str) -> String {
    let Some(event) = serde_json::from_str::<Value>(line).ok().filter(Value::is_object) else {
        return line.into();
    };
    let words = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let blocks = event["message"]["content"].as_array().into_iter().flatten();
    let said = blocks.filter_map(|block| match block["type"].as_str()? {
        "text" => Some(words(&block["text"])),
        "tool_use" => Some(format!(
            "> {} {}",
            words(&block["name"]),
            text::clip(&words(&block["input"]), 300)
        )),
        "tool_result" if block["is_error"] == true => Some(words(&block["content"])),
        _ => None,
    });
    let failure = event.get("result").or(event.get("errors")).filter(|_| event["is_error"] == true);
    said.chain(failure.map(words)).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claudes_stream_reads_as_text() {
        let blocks = json!([{ "type": "text", "text": "Looking." }, { "type": "tool_use", "name": "Bash", "input": { "command": "ls" } }]);
        for (line, read) in [
            (json!({ "message": { "content": blocks } }), "Looking.\n> Bash {\"command\":\"ls\"}"),
            (json!({ "type": "result", "is_error": true, "result": "Log in" }), "Log in"),
            (json!({ "type": "system", "tools": [] }), ""),
            (json!(42), "42"),
        ] {
            assert_eq!(readable_claude_event(&line.to_string()), read);
        }
    }
}
