//! `kanban init`

use crate::client::Target;
use crate::setup::Installation;

#[derive(clap::Args)]
#[command(after_help = "\
kanban.yaml gets the current branch as run.base, and an installed agent as run.agent.
run.prepare and run.check are proposed from Cargo.toml, package.json, pyproject.toml,
setup.py, requirements.txt, go.mod or a makefile. A kanban.yaml that exists is left alone.

Git does not copy the merge driver's registration, so run this once in each clone.")]
pub struct Options {
    /// What keys start with, as WEB in WEB-1 [default: KAN]
    #[arg(long)]
    prefix: Option<String>,
}

pub fn run(options: &Options, target: &Target) -> anyhow::Result<()> {
    super::setup::carry_out(
        Installation::of_new_project(target.here()?, options.prefix.as_deref())?,
        false,
    )
}
