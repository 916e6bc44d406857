//! What `kanban doctor` looks at: all that a run checks at its start, and what it would find out
//! only with a ticket. It goes on after a fault, starts no board, and asks no model.

mod agents;
mod hosts;

use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;

use super::clone::expect_way_to_land;
use super::gate::GateSettings;
use super::gate::checker::{Checker, Failure, Outcome, Subject};
use super::preview::about_base;
use super::settings::Section;
use super::shell::Shell;
use super::{NO_CHECK, RunSettings, budget_setting, open_repository, orders, resources};
use crate::project::Project;
use crate::repo::work::{Repository, fit_git};
use crate::sandbox::{Bounds, Sandbox};
use crate::settings::{self, FILE_NAME, RUN, Settings};
use crate::text::{self, given};
use crate::{app, setup};

#[derive(Clone, Copy, PartialEq)]
pub enum Grade {
    Fine,
    /// It is not in use, or was not looked at.
    Aside,
    Warning,
    /// A run would not start, or no work would get as far as the review.
    Fault,
}

pub struct Checkup<'a> {
    pub project: &'a Project,
    /// The settings of its board.
    pub board: Settings,
    pub is_afar: bool,
    /// In place of `run.agent`.
    pub agent: Option<String>,
    pub runs_check: bool,
    /// Hears of each finding at once: its grade, its topic, and the words.
    pub tell: &'a dyn Fn(Grade, &str, &str),
}

impl Checkup<'_> {
    pub async fn carry_out(&self) -> anyhow::Result<()> {
        let git = self.passed("git", fit_git());
        git.iter().for_each(|version| (self.tell)(Grade::Fine, "git", version));
        let file = settings::stored_in(&self.project.root).map_err(Into::into);
        // All the rest would be judged by settings that the person does not have.
        let Some(file) = self.passed("settings", file) else { return Ok(()) };
        let (mut stored, gate) = self.readable_settings(&file)?;
        stored.agent = self.agent.clone().or(stored.agent);
        stored.reviewer = super::reviewer_named(stored.reviewer);
        self.look_at_settings(&stored, &gate);
        self.look_at_agents(&stored).await;
        let shell = self.look_at_sandbox(&gate);
        let repository = git.and_then(|_| self.look_at_base(&stored, &gate));
        if gate.check.is_none() {
            (self.tell)(Grade::Warning, "check", NO_CHECK);
        }
        match shell.zip(repository) {
            _ if gate.check.is_none() && gate.prepare.is_none() => {}
            None => (self.tell)(Grade::Aside, "check", "Not run, because of a fault above."),
            Some(_) if !self.runs_check => (self.tell)(Grade::Aside, "check", "Not run."),
            Some((shell, repository)) => {
                let project = self.project.root.clone();
                let checker = Checker { project, settings: gate, shell, repository };
                let outcome = self.try_check(&checker).await;
                let is_stopped = self.passed("check", outcome) == Some(false);
                anyhow::ensure!(!is_stopped, "the check was stopped");
            }
        }
        Ok(())
    }

    /// A failure is told as a fault.
    fn passed<T>(&self, topic: &str, outcome: anyhow::Result<T>) -> Option<T> {
        outcome.inspect_err(|cause| (self.tell)(Grade::Fault, topic, &format!("{cause:#}"))).ok()
    }

    /// Without each entry that a run would refuse, so that one slip hides no other.
    fn readable_settings(&self, file: &Value) -> anyhow::Result<(RunSettings, GateSettings)> {
        let root = &self.project.root;
        self.passed("settings", budget_setting::expect_in_place(file));
        let run = self.passed("settings", Section::new(RUN.into(), file[RUN].clone()));
        let mut entries = run.map_or_else(Map::new, |run| run.entries);
        entries.retain(|name, value| {
            let alone = RunSettings::from_stored(&json!({ name: value }), root);
            self.passed("settings", alone).is_some()
        });
        let run = Value::Object(entries);
        let stored = RunSettings::from_stored(&run, root)?;
        Ok((stored, GateSettings::take(&mut Section::new(RUN.into(), run)?, root)?))
    }

    fn look_at_settings(&self, stored: &RunSettings, gate: &GateSettings) {
        let (has_reviewer, accept) = (stored.reviewer.is_some(), stored.accept.unwrap_or_default());
        self.passed("settings", orders::expect_fit(has_reviewer, accept, gate, &self.board));
        let mut warnings = stored.warnings.clone();
        if let Ok(mut crew) = stored.crew(None, Vec::new()) {
            stored.reviewer.iter().for_each(|name| drop(stored.hire_reviewer(&mut crew, name)));
            warnings.extend(crew.unbound_by(stored.budget));
        }
        warnings.extend(setup::leftover_grants(&self.project.checkout));
        warnings.extend(resources::make_room(stored.agents.unwrap_or(1)).map(|(_, words)| words));
        warnings.iter().for_each(|words| (self.tell)(Grade::Warning, "settings", words));
    }

    fn look_at_sandbox(&self, gate: &GateSettings) -> Option<Shell> {
        let shell = self.passed("sandbox", Shell::new(self.project, gate))?;
        // With nothing to run yet, the shell has asked for none.
        let (grade, words) = match Sandbox::new(Bounds::default()) {
            _ if !gate.is_confined => {
                (Grade::Aside, "It is off, so `prepare` and `check` have all your rights.".into())
            }
            Ok(_) => (Grade::Fine, "It confines `prepare` and `check`.".into()),
            Err(cause) => (Grade::Warning, format!("{cause:#}")),
        };
        (self.tell)(grade, "sandbox", &words);
        Some(shell)
    }

    fn look_at_base(&self, stored: &RunSettings, gate: &GateSettings) -> Option<Arc<Repository>> {
        let (base, remote) = (given(&stored.base), gate.remote(self.is_afar));
        let opened = open_repository(self.project, &self.board, base, gate.copy.clone(), remote);
        let repository = self.passed("base", opened)?;
        self.passed("git", repository.expect_identity().map_err(Into::into));
        self.passed("base", expect_way_to_land(&repository, gate.land, base.is_some()))?;
        (self.tell)(Grade::Fine, "base", &about_base(&repository));
        self.passed("disk", resources::expect_disk_space(repository.written_folders()));
        Some(repository)
    }

    /// Returns false if the person has stopped it.
    async fn try_check(&self, checker: &Checker) -> anyhow::Result<bool> {
        let (Checker { repository, settings, .. }, stop) = (checker, CancellationToken::new());
        let (termination, stopper) = (app::termination()?, stop.clone());
        tokio::spawn(async move {
            termination.await;
            stopper.cancel();
        });
        let (base, name) = (repository.base_commit()?, repository.shown_base());
        let scripts = settings.prepare.iter().chain(&settings.check);
        let scripts = scripts.map(|script| format!("`{}`", text::one_line(script))).join(", then ");
        let words = format!("Running {scripts} in a fresh copy of {name}. --no-check skips this.");
        (self.tell)(Grade::Aside, "check", &words);
        let tree = repository.tree_of(&base)?;
        let subject = Subject { tree, base, key: String::new(), sink: Arc::new(|_| {}), stop };
        match checker.run_afresh(&subject).await? {
            Outcome::Stopped => return Ok(false),
            Outcome::Passed(_) => (self.tell)(Grade::Fine, "check", &format!("{name} passes.")),
            Outcome::Failed(Failure { how, excerpt, is_not_found, .. }) => {
                let remedy = match is_not_found {
                    true => "A command is not found: install it, or have `run.prepare` do that.",
                    false => {
                        "Commit a fix. The copy has only committed files: `run.prepare` installs more, and `run.copy` brings ignored ones."
                    }
                };
                anyhow::bail!(
                    "{how} on {name}. {remedy} Or correct the command in {FILE_NAME}.\n{excerpt}"
                );
            }
        }
        Ok(true)
    }
}
