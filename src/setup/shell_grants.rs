//! The grants for `kanban` in a shell that setup once wrote. A host matches a command by its first
//! words, so each lets an agent send any file to any address, unasked.

use std::path::Path;

use itertools::Itertools;

use super::plan::{Action, Found, Step};
use super::settings_file::{self, Amendment};
use crate::error::Result;
use crate::text;

const COMMANDS: [&str; 4] = ["progress", "wait", "ask", "call"];
const CLAUDE_SETTINGS: &str = ".claude/settings.json";
const CLAUDE_LIST: [&str; 2] = ["permissions", "allow"];
const CODEX_RULES: &str = ".codex/rules/kanban.rules";

fn for_claude() -> [String; 4] {
    COMMANDS.map(|command| format!("Bash(kanban {command}:*)"))
}

fn is_codex_rule(line: &str) -> bool {
    let quotes = |word: &str| line.contains(&format!("\"{word}\""));
    line.trim_start().starts_with("prefix_rule")
        && quotes("kanban")
        && quotes("allow")
        && COMMANDS.into_iter().any(quotes)
}

pub fn out_of_claude_settings() -> Amendment {
    Amendment::Without { path: CLAUDE_LIST.into(), words: for_claude().into() }
}

/// What else the person has put in the file stays.
pub fn out_of_codex_rules(root: &Path) -> Result<Option<Step>> {
    let file = Found::at(root.join(CODEX_RULES))?;
    let text = file.text()?;
    if !text.lines().any(is_codex_rule) {
        return Ok(None);
    }
    let purpose = "takes away the grant for kanban in the shell";
    let rest = text.split_inclusive('\n').filter(|line| !is_codex_rule(line)).join("");
    if rest.lines().all(|line| line.trim().is_empty() || line.starts_with("# Codex's sandbox")) {
        return file.step(Action::Remove, purpose).map(Some);
    }
    settings_file::changed(file, &rest, purpose).map(Some)
}

/// A problem for each host that still has its grant in this folder.
pub fn leftover_grants(root: &Path) -> Vec<String> {
    let read = |file: &str| text::read(&root.join(file)).unwrap_or_default();
    let in_claude = settings_file::would_change(&read(CLAUDE_SETTINGS), out_of_claude_settings());
    let in_codex = read(CODEX_RULES).lines().any(is_codex_rule);
    let found = [(in_claude, CLAUDE_SETTINGS, "claude"), (in_codex, CODEX_RULES, "codex")];
    let problems = found.into_iter().filter(|(is_there, ..)| *is_there).map(|(_, file, host)| {
        format!(
            "{file} grants kanban in the shell, by which an agent can send any file anywhere; \
             `kanban setup {host}` takes that grant away"
        )
    });
    problems.collect()
}
