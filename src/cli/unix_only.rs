//! What Windows has in place of `kanban run` and the commands that work on its worktrees.

use std::ffi::OsString;

pub const OTHERS: [&str; 8] =
    ["plan", "logs", "worktree", "check", "land", "revert", "doctor", "demo"];

#[derive(clap::Args)]
pub struct Options {
    #[arg(hide = true, trailing_var_arg = true, allow_hyphen_values = true)]
    _arguments: Vec<OsString>,
}

pub fn run(_: Options) -> anyhow::Result<()> {
    anyhow::bail!(
        "this command needs Linux or macOS; on Windows, install kanban in WSL (`wsl --install`), \
         and keep the project there"
    )
}
