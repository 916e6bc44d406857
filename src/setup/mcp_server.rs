//! Registering `kanban mcp` with each host, and allowing its tools.

use std::path::Path;

use jsonc_parser::json;
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::plan::{Action, Found, Step, unusable};
use super::settings_file;
use super::settings_file::Amendment;
use crate::client::assignment;
use crate::error::Result;

const PURPOSE: &str = "the MCP server";
/// In seconds. Each return from a wait costs the agent a turn, and both hosts allow this long.
const LONGEST_WAIT: i64 = 600;

pub fn for_claude(root: &Path) -> Result<Step> {
    let wait = LONGEST_WAIT.to_string();
    let value = json!({ "command": "kanban", "args": ["mcp", "--agent", "claude", "--longest-wait", wait] });
    let server = Amendment::Member { path: vec!["mcpServers", "kanban"], value };
    settings_file::amend(Found::at(root.join(".mcp.json"))?, vec![server], PURPOSE)
}

/// What `.claude/settings.json` needs for the tools to run without a question.
pub fn claude_grants() -> [Amendment; 2] {
    [
        Amendment::word(vec!["permissions", "allow"], "mcp__kanban".into()),
        Amendment::word(vec!["enabledMcpjsonServers"], "kanban".into()),
    ]
}

pub fn for_codex(root: &Path) -> Result<Step> {
    let file = Found::at(root.join(".codex/config.toml"))?;
    let text = file.text()?;
    let mut config: DocumentMut = text.parse().map_err(|cause| unusable(&file.path, cause))?;
    let mut heading = Table::new();
    heading.set_implicit(true);
    let servers = config.entry("mcp_servers").or_insert(Item::Table(heading)).as_table_like_mut();
    let servers = servers.ok_or_else(|| unusable(&file.path, "mcp_servers must be a table"))?;
    let before = servers.get("kanban").map(Item::to_string);
    let server = servers.entry("kanban").or_insert_with(codex_server);
    // An earlier release named fewer.
    if let Some(passed) = server
        .as_table_like_mut()
        .and_then(|server| server.get_mut("env_vars"))
        .and_then(Item::as_array_mut)
    {
        let is_passed = |name: &&str| passed.iter().any(|held| held.as_str() == Some(name));
        let lacking = assignment::VARIABLES.into_iter().filter(|name| !is_passed(name));
        passed.extend(lacking.collect::<Vec<_>>());
    }
    if before == Some(server.to_string()) {
        return file.step(Action::None, PURPOSE);
    }
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let edited: String = config.to_string().lines().flat_map(|line| [line, line_end]).collect();
    settings_file::changed(file, &edited, PURPOSE)
}

fn codex_server() -> Item {
    let wait = LONGEST_WAIT.to_string();
    Item::Table(Table::from_iter([
        ("command", value("kanban")),
        ("args", value(Array::from_iter(["mcp", "--agent", "codex", "--longest-wait", &wait]))),
        ("env_vars", value(Array::from_iter(assignment::VARIABLES))),
        ("tool_timeout_sec", value(LONGEST_WAIT + 60)),
        ("default_tools_approval_mode", value("approve")),
    ]))
}
