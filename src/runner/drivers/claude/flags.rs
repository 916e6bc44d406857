//! The person's own flags for Claude Code.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, bail};
use serde_json::Value;

use crate::text;

const REFUSED: [(&str, &str); 3] = [
    (
        "--input-format --output-format --permission-prompt-tool",
        "the run talks to it through its stream of JSON; `kanban logs --json` gives the events",
    ),
    (
        "-c --continue -r --resume --session-id --fork-session --from-pr --teleport",
        "the run starts and resumes a conversation for each ticket",
    ),
    (
        "-w --worktree --tmux --bg --background --cloud --desktop",
        "it has to work in the run's own process and folder",
    ),
];

#[derive(Default)]
pub struct Flags {
    pub(super) passed_on: Vec<OsString>,
    /// Only the last `--settings` counts, so theirs have to go into the run's.
    pub(super) settings: Vec<Value>,
    pub(super) most_usd: Option<f64>,
}

impl Flags {
    pub fn read(words: Vec<OsString>) -> anyhow::Result<Self> {
        let (mut flags, mut words) = (Self::default(), words.into_iter());
        while let Some(word) = words.next() {
            let whole = word.to_string_lossy();
            let (name, attached) =
                whole.split_once('=').map_or((&*whole, None), |(name, value)| (name, Some(value)));
            let mut value = || {
                let next = || words.next().map(|next| next.to_string_lossy().into());
                attached
                    .map(str::to_owned)
                    .or_else(next)
                    .with_context(|| format!("{name} needs a value"))
            };
            match name {
                "--settings" => flags
                    .settings
                    .push(settings(&value()?).context("invalid --settings for claude")?),
                "--max-budget-usd" => {
                    flags.most_usd = Some(value()?.parse().context("invalid --max-budget-usd")?)
                }
                "--output-format" | "--input-format" if value()? == "stream-json" => {}
                _ => match REFUSED
                    .iter()
                    .find(|(names, _)| names.split(' ').any(|known| known == name))
                {
                    Some((_, cause)) => bail!("claude cannot have {name} under a run: {cause}"),
                    None => flags.passed_on.push(word.clone()),
                },
            }
        }
        Ok(flags)
    }
}

/// A file is read now, so that no agent's version of it counts.
fn settings(given: &str) -> anyhow::Result<Value> {
    let json = match given.trim_start().starts_with('{') {
        true => given.into(),
        false => text::read(Path::new(given)).with_context(|| format!("cannot read {given}"))?,
    };
    Ok(Value::Object(serde_json::from_str(&json)?))
}
