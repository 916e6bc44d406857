//! `kanban check`

use std::sync::Arc;

use serde_json::json;

use super::print::output;
use crate::api::work::GetOrder;
use crate::board::landing::CheckOutcome;
use crate::client::{Target, assignment};
use crate::runner::gate::{Gate, Overrides};
use crate::text::printable;

#[derive(clap::Args)]
#[command(after_help = "\
It checks the branch if that is handed in, and otherwise the files in the worktree,
committed or not. It exits with 1 if the check fails.

Examples:
  kanban check 7
  kanban check --json | jq -r .output")]
pub struct Options {
    /// Its key, number or uuid [default: KANBAN_TICKET, else the working tree at hand]
    ticket: Option<String>,
    /// Print only the outcome, and the part of the output that matters
    #[arg(long)]
    json: bool,
    /// For a caller who could have written kanban.yaml: nothing there widens the sandbox
    #[arg(long, hide = true)]
    confined: bool,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let strict = [("sandbox".into(), json!("auto")), ("writable".into(), json!([]))];
    let flags = strict.into_iter().filter(|_| options.confined).collect();
    let gate = Gate::new(target, Overrides { flags, is_of_run: false }, None)?;
    let order = match options.ticket.or_else(assignment::ticket) {
        Some(id) => Some(gate.board.call(&GetOrder { id }).await?),
        None => None,
    };
    gate.listen()?;
    gate.about_flags().into_iter().for_each(output::remark);
    let is_quiet = options.json;
    let sink = move |line: &str| drop((!is_quiet).then(|| output::line(printable::line(line))));
    let trial = gate.try_out(order, Arc::new(sink)).await?;
    if options.json {
        output::json(&trial)?;
    }
    anyhow::ensure!(trial.check == CheckOutcome::Passed, "{}", trial.summary);
    output::remark(&trial.summary);
    Ok(())
}
