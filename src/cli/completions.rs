//! `kanban completions`

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(kanban completions bash)
  kanban completions fish > ~/.config/fish/completions/kanban.fish")]
pub struct Options {
    /// The shell that is to read it
    shell: Shell,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    // Into memory first, since the generator panics if its reader has gone.
    let mut script = Vec::new();
    clap_complete::generate(options.shell, &mut Cli::command(), "kanban", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
