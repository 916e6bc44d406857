//! `kanban init`

use crate::client::Target;
use crate::setup::Installation;

#[derive(clap::Args)]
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
