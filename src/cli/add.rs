//! `kanban add`

use super::input::fields;
use super::input::fields::Fields;
use super::input::writing::Writing;
use crate::board::rules::create::NewTicket;
use crate::client::Client;
use crate::client::Target;

#[derive(clap::Args)]
#[command(after_help = "\
A child starts with its parent's priority. One that a person adds to a ready or active
parent starts in the ready column.

Examples:
  kanban add 'Search filters persist' --status todo --acceptance 'They survive a reload'
  kanban add 'Basket page' --parent 1 --blocked-by 2 --description - < notes.md")]
pub struct Options {
    /// The outcome wanted, in one line
    title: String,
    #[command(flatten)]
    fields: Fields,
    #[command(flatten)]
    writing: Writing,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let given = options.fields.update()?;
    let new = NewTicket {
        title: fields::text(&options.title)?,
        description: given.description,
        status: given.status,
        priority: given.priority,
        inherit_priority: true,
        assignee: given.assignee.flatten(),
        labels: given.labels,
        parent_id: given.parent_id.flatten(),
        blocked_by: given.blocked_by,
        acceptance: given.acceptance,
        schedule: given.schedule,
        filing: given.filing,
        actor: options.writing.actor.clone(),
        ..NewTicket::default()
    };
    let written = Client::connect(target).await?.call(&new).await?;
    options.writing.print(&written, &written.reply)
}
