//! What Claude Code and Codex each need, and where they look for it.

use std::path::Path;

use itertools::Itertools;
use jsonc_parser::json;
use serde_json::Value;

use super::plan::{Found, Step};
use super::settings_file::Amendment;
use super::shipped::Record;
use super::{mcp_server, search_path, settings_file, shell_grants};
use crate::client::autostart;
use crate::client::host::Host;
use crate::error::Result;
use crate::owner::Owner;

/// The same for both hosts, since projects often link one's skills folder to the other's.
const SKILL: &str = include_str!("skill.md");

pub struct HostFiles {
    host: Host,
    skill: &'static str,
    settings: &'static str,
    events: &'static [&'static str],
    last_steps: &'static [&'static str],
}

pub const CLAUDE: HostFiles = HostFiles {
    host: Host::Claude,
    skill: ".claude/skills/kanban/SKILL.md",
    settings: ".claude/settings.json",
    events: &["SessionStart", "SubagentStart", "PostToolUse", "PostToolUseFailure", "PreCompact"],
    last_steps: &[
        "Start a new Claude Code session in this folder, and trust the folder if it asks.",
        "Tell it to work on the board, or to listen for tickets.",
    ],
};

pub const CODEX: HostFiles = HostFiles {
    host: Host::Codex,
    skill: ".agents/skills/kanban/SKILL.md",
    settings: ".codex/hooks.json",
    events: &["SessionStart", "SubagentStart", "PostToolUse", "PreCompact"],
    last_steps: &[
        "Start a new Codex session in this folder and trust the project, or .codex/ is ignored.",
        "Trust the hook in /hooks; Codex skips it until then.",
        "Tell it to work on the board, or to listen for tickets.",
    ],
};

impl HostFiles {
    pub fn steps(&self, root: &Path, record: &mut Record) -> Result<Vec<Step>> {
        let skill = record.install(root.join(self.skill), SKILL, "the skill")?;
        let settings = Found::at(root.join(self.settings))?;
        let mut amendments = self.events.iter().map(|event| self.hook(event)).collect_vec();
        amendments.push(Amendment::Successor { old: self.plain_hook(), new: self.hook_command() });
        Ok(match self.host {
            Host::Claude => {
                amendments.extend(mcp_server::claude_grants());
                amendments.push(shell_grants::out_of_claude_settings());
                let settings =
                    settings_file::amend(settings, amendments, "the hook; allows the tools")?;
                vec![skill, settings, mcp_server::for_claude(root)?]
            }
            Host::Codex => {
                let hook = settings_file::amend(settings, amendments, "the hook")?;
                let steps = [skill, hook, mcp_server::for_codex(root)?];
                steps.into_iter().chain(shell_grants::out_of_codex_rules(root)?).collect()
            }
        })
    }

    pub fn advice(&self, root: &Path) -> Vec<String> {
        let needs = [
            search_path::lasting().next().is_none().then_some(
                "Put kanban on your PATH: the hook and the MCP server call it by that name.",
            ),
            (!autostart::is_enabled() && Owner::find(root).is_none())
                .then_some("Start the board: `kanban serve` in this folder, or the kanban worker."),
        ];
        let steps = needs.iter().flatten().chain(self.last_steps).map(|text| (*text).to_owned());
        search_path::advice_to_install().into_iter().chain(steps).collect()
    }

    fn plain_hook(&self) -> String {
        format!("kanban hook --agent {}", self.host.name())
    }

    /// The file is committed, and a teammate who has no kanban must not see an error at each step.
    fn hook_command(&self) -> String {
        let hook = self.plain_hook();
        if cfg!(windows) {
            return hook;
        }
        format!("if command -v kanban >/dev/null; then {hook}; else cat >/dev/null; fi")
    }

    fn hook(&self, event: &'static str) -> Amendment {
        let command = self.hook_command();
        Amendment::Entry {
            path: vec!["hooks", event],
            entry: json!({ "hooks": [{ "type": "command", "command": command, "timeout": 10 }] }),
            is_met_by: Box::new(|group| {
                group["hooks"].as_array().is_some_and(|handlers| handlers.iter().any(is_our_hook))
            }),
        }
    }
}

/// Also one that the user has given a full path, a variable or other flags.
fn is_our_hook(handler: &Value) -> bool {
    let arguments = handler["args"].as_array().into_iter().flatten();
    let parts = [&handler["command"]].into_iter().chain(arguments).filter_map(Value::as_str);
    let words = parts.flat_map(|part| part.split([' ', '"', '\'']));
    let is_program =
        |word: &str| matches!(word.rsplit(['/', '\\']).next(), Some("kanban" | "kanban.exe"));
    words.skip_while(|word| !is_program(word)).any(|word| word == "hook")
}
