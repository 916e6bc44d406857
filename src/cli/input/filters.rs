//! The flags that choose tickets, as arguments of `ticket::list`.

use super::within_flags::WithinFlags;
use crate::api::ticket::Wanted;
use crate::board::reads::route::Route;
use crate::board::reads::select;
use crate::board::reads::sort::Sort;
use crate::board::reads::team_filters::TeamFilters;
use crate::cli::print::output;
use crate::client::Client;
use crate::error::Result;
use crate::text;
use crate::text::given;

#[derive(clap::Args)]
pub struct Filters {
    /// Words that must all occur in a ticket; inside single quotes also "a phrase" and -word
    words: Vec<String>,
    /// Only these columns, open or not
    #[arg(short, long, value_delimiter = ',')]
    status: Vec<String>,
    /// Only this priority
    #[arg(short, long)]
    priority: Option<String>,
    /// Only this assignee; "" for the unassigned
    #[arg(short, long, value_name = "NAME")]
    assignee: Option<String>,
    /// Only tickets with all of these labels
    #[arg(short, long, value_delimiter = ',')]
    label: Vec<String>,
    /// Only the children of this ticket
    #[arg(long, value_name = "TICKET")]
    parent: Option<String>,
    #[command(flatten)]
    within: WithinFlags,
    /// Only tickets that have this one as a blocker
    #[arg(long, value_name = "TICKET")]
    blocked_by: Option<String>,
    /// Only what can be claimed now, in the order in which it would be
    #[arg(long)]
    ready: bool,
    /// Also done and canceled tickets
    #[arg(long)]
    all: bool,
    /// Lowest or oldest first; a leading - reverses
    #[arg(long, allow_hyphen_values = true, value_enum)]
    sort: Option<Sort>,
}

impl Filters {
    /// Has `open: true` unless `--all` or `--status` was given.
    pub fn wanted(&self) -> Wanted {
        let statuses = listed(&text::distinct(&self.status));
        let filters = select::Filters {
            query: (!self.words.is_empty()).then(|| self.words.join(" ")),
            priority: self.priority.clone(),
            assignee: self.assignee.clone(),
            ..Default::default()
        };
        let team = TeamFilters {
            open: (!self.all && statuses.is_none()).then_some(true),
            statuses,
            route: Route {
                labels: listed(&self.label),
                parent_id: self.parent.clone(),
                within: self.within.filter(),
                ..Route::default()
            },
            blocked_by: self.blocked_by.clone(),
            ready: self.ready.then_some(true),
            ..TeamFilters::default()
        };
        Wanted { status: None, filters, team, sort: self.sort }
    }

    pub fn is_narrowing(&self) -> bool {
        let lists = [&self.words, &self.status, &self.label];
        let values = [&self.priority, &self.assignee, &self.parent, &self.blocked_by];
        self.ready
            || self.within != WithinFlags::default()
            || lists.iter().any(|list| !list.is_empty())
            || values.iter().any(|value| value.is_some())
    }

    /// For when nothing matched: fails if a flag names what the board does not have, and
    /// tells if the board has lost writes.
    pub async fn expect_known(&self, client: &mut Client) -> Result<()> {
        let info = client.info().await?;
        info.missing_problem.iter().for_each(output::remark);
        for status in text::distinct(&self.status) {
            info.settings.status(&status)?;
        }
        given(&self.priority).map(|name| info.settings.priority(name)).transpose()?;
        info.resolve(&self.within.filter())?;
        for id in [&self.parent, &self.blocked_by].into_iter().filter_map(given) {
            client.ticket(id).await?;
        }
        Ok(())
    }
}

/// The values of a repeatable flag, if it was given.
pub fn listed(values: &[String]) -> Option<Vec<String>> {
    (!values.is_empty()).then(|| values.to_vec())
}
