//! `kanban setup`

use std::path::Path;

use super::print::aligned_text::{self, Cell};
use crate::client::Target;
use crate::engine::Generation;
use crate::setup::{Action, Installation, Subject};

#[derive(clap::Args)]
#[command(after_help = "\
It checks every file before it writes any, and takes its writes back if one fails. It only
adds to your settings, and keeps the old file as NAME.XXXXXX.bak. A shipped file that you
have changed is kept; delete it to get the shipped version.

  claude  .mcp.json, .claude/settings.json, .claude/skills/kanban/SKILL.md
  codex   .codex/config.toml, .codex/hooks.json, .agents/skills/kanban/SKILL.md
  iii     the folder agents_path, and skills/iii/kanban/
  git     .gitattributes, and the repository's config

The files of claude and codex hold no paths, so you can commit them. Run setup again after
an upgrade. To uninstall, delete the skill and the entries that name kanban.")]
pub struct Options {
    /// What to set up
    #[arg(value_enum, ignore_case = true)]
    subject: Subject,
    /// Check every file and print the plan; create nothing
    #[arg(long)]
    dry_run: bool,
    /// For iii: what agents wait on [default: what the running worker's engine has]
    #[arg(long, value_enum, ignore_case = true)]
    wakes: Option<Generation>,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    carry_out(Installation::plan(options.subject, options.wakes, target).await?, options.dry_run)
}

pub fn carry_out(installation: Installation, is_dry_run: bool) -> anyhow::Result<()> {
    let backups = if is_dry_run { Vec::new() } else { installation.carry_out()? };
    let (root, steps) = (&installation.folder, installation.listed().collect::<Vec<_>>());
    let sentence = |text: String| vec![Cell::new(text)];
    let entry = |verb: &str, file: &Path, remark: &str| {
        let file = file.strip_prefix(root).unwrap_or(file).to_string_lossy();
        vec![Cell::new(format!("  {verb}")), Cell::new(file), Cell::new(remark)]
    };
    let place = root.display();
    let mut lines = vec![sentence(if is_dry_run {
        format!("The plan for {place}; nothing was written:")
    } else if steps.iter().any(|step| step.changes_file()) {
        format!("Set up {place}:")
    } else {
        format!("Nothing to change in {place}:")
    })];
    lines.extend(steps.iter().map(|step| {
        let (planned, done, remark) = match step.action {
            Action::None => ("unchanged", "unchanged", ""),
            Action::Spare => ("keep", "kept", "yours differs; delete it to get the shipped one"),
            Action::Remove => ("remove", "removed", step.purpose),
            _ if step.file.content.is_none() => ("create", "created", step.purpose),
            _ => ("update", "updated", step.purpose),
        };
        entry(if is_dry_run { planned } else { done }, &step.file.path, remark)
    }));
    lines.extend(backups.iter().map(|backup| entry("backup", backup, "")));
    if !installation.choices.is_empty() {
        lines.push(vec![]);
        lines.extend(installation.choices.iter().cloned().map(sentence));
    }
    lines.extend([vec![], sentence("Still to do:".into())]);
    lines.extend(
        (1..)
            .zip(&installation.advice)
            .map(|(number, text)| sentence(format!("  {number}. {text}"))),
    );
    Ok(aligned_text::print(lines)?)
}
