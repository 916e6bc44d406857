//! What the commands that write share: who signs, and how a reply is shown.

use itertools::Itertools;
use serde::Serialize;

use crate::api::Written;
use crate::api::batch::{Batch, BatchReply, CallResult};
use crate::board::reads::view::{TicketPayload, TicketSummary};
use crate::board::rules::Signer;
use crate::cli::print::{aligned_text, output, rows};
use crate::client::{Callable, Client, Target};
use crate::error::Error;

#[derive(clap::Args)]
#[command(next_display_order = 100)]
pub struct Writing {
    /// Who acts [default: user, or the agent whose shell this is]
    #[arg(long, env = "KANBAN_ACTOR", value_name = "NAME")]
    pub actor: Option<String>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Writing {
    pub fn signer(&self) -> Signer {
        Signer { actor: self.actor.clone(), claim_id: None }
    }

    /// Prints the reply to a write of one ticket.
    pub fn print<T: Serialize>(
        &self,
        written: &Written<T>,
        ticket: &TicketPayload,
    ) -> anyhow::Result<()> {
        print_asides(written);
        self.print_rows(written, ticket.summary())
    }

    /// Makes a call for each ticket, all in one commit, and prints their rows.
    pub async fn write_each<C: Callable>(
        &self,
        tickets: &[String],
        call: impl Fn(String) -> C,
        target: &Target,
    ) -> anyhow::Result<()> {
        self.print_batch(&self.send_each(tickets, call, &mut Client::connect(target).await?).await?)
    }

    pub fn print_batch(&self, written: &Written<BatchReply>) -> anyhow::Result<()> {
        self.print_rows(written, written.reply.results.iter().filter_map(CallResult::ticket))
    }

    pub async fn send_each<C: Callable>(
        &self,
        tickets: &[String],
        call: impl Fn(String) -> C,
        client: &mut Client,
    ) -> anyhow::Result<Written<BatchReply>> {
        // The person never typed a call's place in the batch.
        let which = |call: usize| tickets.get(call).filter(|_| tickets.len() > 1);
        let batch =
            Batch { actor: self.actor.clone(), ..Batch::of(tickets.iter().cloned().map(call)) };
        let written = client.call(&batch).await.map_err(|refusal| {
            let Some(call) = refusal.details.call else { return refusal };
            let failed = which(call)
                .map(|ticket| format!("ticket {ticket} failed, so nothing was written: "));
            let problem = failed.unwrap_or_default() + &refusal.details.problem;
            Error { message: problem.clone(), ..refusal }.with(|details| details.problem = problem)
        })?;
        for noted in &written.reply.call_warnings {
            let ticket = which(noted.call).map(|ticket| format!("ticket {ticket}: "));
            output::warnings(&[ticket.unwrap_or_default() + &noted.warning]);
        }
        print_news(&written);
        Ok(written)
    }

    fn print_rows<'a>(
        &self,
        reply: &impl Serialize,
        tickets: impl IntoIterator<Item = &'a TicketSummary>,
    ) -> anyhow::Result<()> {
        if self.json {
            return Ok(output::json(reply)?);
        }
        let lines = tickets.into_iter().unique_by(|row| &row.id).map(|row| rows::cells(&row.brief));
        Ok(aligned_text::print_fitted(lines.collect(), rows::TITLE)?)
    }
}

pub fn print_asides<T>(written: &Written<T>) {
    output::warnings(&written.warnings);
    print_news(written);
}

/// A write uses up its actor's news.
fn print_news<T>(written: &Written<T>) {
    written.news.iter().for_each(|item| output::remark(format_args!("news: {item}")));
}
