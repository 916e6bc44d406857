//! `kanban list`

use super::input::filters::Filters;
use super::print::{aligned_text, output, rows};
use crate::api::ticket::List;
use crate::api::ticket::ListReply;
use crate::board::reads::sort::Sort;
use crate::client::Client;
use crate::client::Target;

#[derive(clap::Args)]
#[command(after_help = "\
The highest priority comes first, or with words the best match. A search reads all of a
ticket's text, comments included, and ignores case and accents. A part of a word counts, and
a key or an old id puts that ticket first.

Examples:
  kanban list
  kanban list login --label bug --all
  kanban list '\"time out\" -flaky'
  kanban list --status in_review --sort -updated")]
pub struct Options {
    #[command(flatten)]
    filters: Filters,
    /// At most N tickets; 0 for all
    #[arg(short = 'n', long, value_name = "N", default_value_t = 50)]
    limit: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let mut wanted = options.filters.wanted();
    // The ready queue has an order of its own.
    let is_queue = wanted.team.ready.is_some();
    if !is_queue {
        let is_search = wanted.filters.query.is_some();
        wanted.sort.get_or_insert(if is_search {
            Sort::Relevance
        } else {
            Sort::HighestPriorityFirst
        });
    }
    let is_open_only = wanted.team.open.is_some() && !is_queue;
    let request = List { wanted, compact: !options.json, offset: None, limit: Some(options.limit) };

    let mut client = Client::connect(target).await?;
    let reply = client.call(&request).await?;
    let ListReply { ref tickets, count, total, ref warnings } = reply;
    if total == 0 {
        options.filters.expect_known(&mut client).await?;
    }
    output::warnings(warnings);
    if options.json {
        output::json(&reply)?;
    } else if total == 0 && is_open_only {
        output::line("No open tickets match; --all adds the finished ones.")?;
    } else if total == 0 {
        output::line("No tickets match.")?;
    } else {
        aligned_text::print_fitted(rows::table(tickets), rows::TITLE)?;
        if total > count {
            output::line(rows::more(total - count))?;
        }
    }
    Ok(())
}
