//! `kanban move`

use super::input::fields::optional_text;
use super::input::writing::Writing;
use crate::board::rules::moves::Move;
use crate::client::Target;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kanban move 7 8 todo
  kanban move KAN-7 done --comment 'Shipped in 1.4.'")]
pub struct Options {
    /// Keys or numbers
    #[arg(required = true, value_name = "TICKET")]
    tickets: Vec<String>,
    /// The column, at whose end they go
    status: String,
    /// A comment to post on each
    #[arg(short = 'm', long, value_name = "TEXT", allow_hyphen_values = true)]
    comment: Option<String>,
    #[command(flatten)]
    writing: Writing,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let change = Move {
        status: options.status,
        comment: optional_text(&options.comment)?,
        ..Move::default()
    };
    options.writing.write_each(&options.tickets, |id| Move { id, ..change.clone() }, target).await
}
