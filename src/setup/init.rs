//! The files that make a folder a project.

use serde_json::json;

use super::merge_driver::MergeDriver;
use super::plan::{Action, Found, refusal};
use super::proposal::Proposal;
use super::{Installation, search_path};
use crate::error::{Error, Result};
use crate::project::Project;
use crate::settings::Settings;
use crate::{repo, settings, text, yaml};

const TEMPLATE: &str = include_str!("kanban.yaml");

impl Installation {
    pub fn of_new_project(project: Project, prefix: Option<&str>) -> anyhow::Result<Self> {
        let prefix = prefix.map(read_prefix).transpose()?;
        project.prepare()?;
        let file = Found::at(project.root.join(settings::FILE_NAME))?;
        let mut advice = vec![
            "Bring in a backlog, if you have one: kanban import PATH".to_owned(),
            "Open the board: kanban open".into(),
            "Let agents work through it: kanban run claude, or codex".into(),
            "Or give your own session its tools: kanban setup claude, or codex".into(),
        ];
        let stored = settings::stored_in(&project.root).map_err(refusal)?;
        let is_set = |name: &str| {
            text::of_scalar(&stored[settings::RUN][name]).is_some_and(|it| !it.is_empty())
        };
        let (mut proposed, mut choices) = (Vec::new(), Vec::new());
        if !is_set("check") {
            let proposal = Proposal::for_project(&project.root).unwrap_or_default();
            if proposal.check.is_none() {
                advice.insert(0, "No tests were found. To have each piece of work checked, set `run.check` in kanban.yaml.".into());
            }
            for (name, example, command) in
                [("prepare", "npm ci", proposal.prepare), ("check", "npm test", proposal.check)]
            {
                if let Some(command) = command.filter(|_| !is_set(name)) {
                    proposed.push((format!("# {name}: {example}"), setting(name, &command)));
                }
            }
            if !proposed.is_empty() {
                let fate = if file.content.is_some() {
                    "you could add under `run`"
                } else {
                    "kanban.yaml has under `run`"
                };
                choices.push(format!("Found {}. So {fate}:", proposal.reason));
                choices.extend(proposed.iter().map(|(_, line)| format!("  {line}")));
            }
        }
        let action = if file.content.is_some() {
            let stored = Settings::repair(&stored).0;
            if let Some(prefix) = prefix.filter(|prefix| *prefix != stored.id_prefix) {
                advice.insert(0, format!("The prefix is still {}. To change it, set `id_prefix: {prefix}` in kanban.yaml.", stored.id_prefix));
            }
            Action::None
        } else {
            let prefix = prefix.as_deref().unwrap_or("KAN");
            let mut content = TEMPLATE
                .replace("id_prefix: KAN", &setting("id_prefix", prefix))
                .replace("KAN-1", &format!("{prefix}-1"));
            if let Some(branch) = repo::current_branch(&project.checkout) {
                content = content.replace("# base: main", &setting("base", &branch));
            }
            if let Some(host) =
                ["claude", "codex"].into_iter().find(|host| which::which(host).is_ok())
            {
                content = content.replace("# agent: claude", &setting("agent", host));
            }
            for (example, line) in &proposed {
                content = content.replace(example, line);
            }
            Action::Install(content)
        };
        advice.splice(..0, search_path::advice_to_install());
        let mut steps = vec![file.step(action, "the settings")?];
        let (attributes, driver) = MergeDriver::plan(&project)?.unzip();
        steps.extend(attributes);
        Ok(Self { folder: project.checkout, steps, unlisted: Vec::new(), driver, choices, advice })
    }
}

/// On one line, and in quotes only where YAML needs them.
fn setting(name: &str, value: &str) -> String {
    let plain = format!("{name}: {value}");
    let is_kept = yaml::parse(&plain).is_ok_and(|read| read == json!({ name: value }));
    if is_kept { plain } else { format!("{name}: {}", json!(value)) }
}

fn read_prefix(typed: &str) -> Result<String> {
    let (settings, repairs) = Settings::repair(&json!({ "id_prefix": typed }));
    if repairs.is_empty() && !typed.is_empty() {
        return Ok(settings.id_prefix);
    }
    let typed = text::excerpt(typed);
    Err(Error::invalid(format!(
        "invalid --prefix {typed:?}: use letters and digits, a letter first"
    )))
}
