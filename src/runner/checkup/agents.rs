//! Each agent that a run could start, and how much it matters if that one cannot work.

use std::collections::HashMap;

use itertools::{Itertools, chain};

use super::{Checkup, Grade, hosts};
use crate::client::host::Host;
use crate::runner::RunSettings;
use crate::runner::program::Program;

impl Checkup<'_> {
    pub(super) async fn look_at_agents(&self, stored: &RunSettings) {
        let needed = chain(&stored.agent, &stored.reviewer).map(|name| (&**name, Grade::Fault));
        // Only the tickets that are routed to a profile wait for it.
        let profiles = stored.profiles.iter().map(|(route, _)| (&*route.name, Grade::Warning));
        let presets = [Host::Claude, Host::Codex].map(|host| (host.name(), Grade::Aside));
        let (mut known, mut working) = (HashMap::new(), None);
        for (name, if_unfit) in chain!(needed, profiles, presets).unique_by(|(name, _)| *name) {
            let (host, program) = match find(stored, name) {
                Ok(found) => found,
                Err(words) => {
                    (self.tell)(if_unfit, name, &words);
                    continue;
                }
            };
            let is_new = host.is_some_and(|host| !known.contains_key(host.name()));
            let (grade, words) = match host {
                None => (Grade::Fine, format!("{} is there.", program.path.display())),
                Some(host) if is_new => {
                    let state = hosts::state(host, &program, &self.project.checkout).await;
                    known.entry(host.name()).or_insert(state).clone()
                }
                Some(host) => known[host.name()].clone(),
            };
            let is_unused = if_unfit == Grade::Aside && stored.agent.is_some();
            let shown = match grade {
                Grade::Fault => if_unfit,
                Grade::Warning if is_unused => Grade::Aside,
                grade => grade,
            };
            (self.tell)(shown, name, &words);
            working = working.or((grade != Grade::Fault).then_some(name));
            if let Some(host) = host.filter(|_| is_new && !is_unused && grade != Grade::Warning)
                && let Some(words) = hosts::sandbox_trouble(host, &program).await
            {
                (self.tell)(Grade::Warning, name, &words);
            }
        }
        let (grade, words) = match working {
            // The one that is set comes first, so it does not work.
            Some(name) if stored.agent.as_ref().is_some_and(|set| set != name) => {
                (Grade::Aside, format!("To use {name} instead, set `run.agent: {name}`."))
            }
            _ if stored.agent.is_some() => return,
            Some(name) => {
                (Grade::Aside, format!("`run.agent` is not set, so name one: `kanban run {name}`."))
            }
            None => (Grade::Fault, "None can work. Set up one of those above.".into()),
        };
        (self.tell)(grade, "agent", &words);
    }
}

fn find(stored: &RunSettings, name: &str) -> Result<(Option<Host>, Program), String> {
    let (_, profile) = stored.profile(Some(name), Vec::new()).map_err(|it| format!("{it:#}"))?;
    let host = profile.host;
    let remedy = match host {
        Some(Host::Claude) => "`npm install -g @anthropic-ai/claude-code` installs it.",
        Some(Host::Codex) => "`npm install -g @openai/codex` installs it.",
        None => "Install it, or correct the profile in kanban.yaml.",
    };
    Ok((host, Program::find(profile).map_err(|cause| format!("{cause:#}. {remedy}"))?))
}
