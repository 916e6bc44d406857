//! Installing a project's files: plan every one, then write them.

mod apply;
mod hosts;
mod init;
mod mcp_server;
mod merge_driver;
mod plan;
mod profiles;
mod proposal;
mod search_path;
mod settings_file;
mod shell_grants;
mod shipped;
mod wakes;

use std::path::PathBuf;

use crate::client::Target;
use crate::engine::Generation;
use crate::error::Result;
use hosts::{CLAUDE, CODEX};
use merge_driver::MergeDriver;
pub use plan::Action;
use plan::Step;
pub use shell_grants::leftover_grants;
use shipped::Record;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Subject {
    /// Claude Code: the MCP server, the skill, the hook, and permission to use them
    Claude,
    /// Codex: the MCP server, the skill, the hook, and permission to use them
    Codex,
    /// The iii harness: five agent profiles and their skills
    Iii,
    /// Git: the driver that merges board.json
    Git,
}

pub struct Installation {
    pub folder: PathBuf,
    steps: Vec<Step>,
    /// Setup's own bookkeeping.
    unlisted: Vec<Step>,
    driver: Option<MergeDriver>,
    /// What was chosen for the person, and why.
    pub choices: Vec<String>,
    /// What is still for the person to do.
    pub advice: Vec<String>,
}

impl Installation {
    pub async fn plan(
        subject: Subject,
        wakes: Option<Generation>,
        target: &Target,
    ) -> Result<Self> {
        let project = target.to_set_up()?;
        // A host reads its files in the working tree that it runs in.
        let here = &project.checkout;
        let (mut record, mut driver) = (Record::read(here)?, None);
        let (steps, advice) = match subject {
            Subject::Claude => (CLAUDE.steps(here, &mut record)?, CLAUDE.advice(&project.root)),
            Subject::Codex => (CODEX.steps(here, &mut record)?, CODEX.advice(&project.root)),
            Subject::Iii => profiles::plan(&project, target, wakes, &mut record).await?,
            Subject::Git => {
                let outside = || plan::refusal("the board is in no git repository");
                let (attributes, found) = MergeDriver::plan(&project)?.ok_or_else(outside)?;
                driver = Some(found);
                let advice =
                    "Commit .gitattributes, and run `kanban setup git` in each other clone.";
                (vec![attributes], vec![advice.into()])
            }
        };
        let (unlisted, choices) = (record.steps()?, Vec::new());
        Ok(Self { folder: here.clone(), steps, unlisted, driver, choices, advice })
    }

    /// Returns the backups.
    pub fn carry_out(&self) -> Result<Vec<PathBuf>> {
        // First, since a driver that no attribute names does nothing.
        self.driver.iter().try_for_each(MergeDriver::register)?;
        apply::all(self.steps.iter().chain(&self.unlisted))
    }

    /// The steps that a person is told of.
    pub fn listed(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().chain(self.driver.iter().map(|driver| &driver.config))
    }
}
