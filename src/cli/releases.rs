//! `kanban release`

use super::input::fields::optional_text;
use super::input::from_label::FromLabel;
use super::print::aligned_text::{self, Cell, FAINT, HELD_UP, KEY, STRONG};
use super::print::page::{PLAIN, Page};
use super::print::{output, times};
use crate::api::grouping::{
    DeleteRelease, GetOutlook, ListReleases, NewRelease, ProjectOrRelease, ReopenRelease,
    UpdateRelease,
};
use crate::board::grouping::GroupingKind;
use crate::board::reads::groupings::{GroupingView, ReleaseView};
use crate::board::reads::outlook::Outlook;
use crate::board::rules::groupings::{ReleaseFields, Ship};
use crate::client::{Client, Target};
use crate::error::{Reason, Result};
use crate::text::printable;

#[derive(clap::Args)]
#[command(after_help = "\
A release is planned, active once a ticket has left the first column, and released once it
is shipped. Counts leave canceled and deleted tickets out.

The likely date is a range from the 15th to the 85th percentile, at the pace of the last 28
days. It counts tickets, whatever their size, and needs five that were finished on three
different days. If the release has fewer, the whole board's pace is used.

Examples:
  kanban release add 1.0 --target 2026-09-10
  kanban edit 7 8 9 --release 1.0
  kanban release show 1.0
  kanban release ship 1.0 --move-open-to 1.1
  kanban report --release 1.0 > NOTES.md")]
pub struct Options {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the releases, as with no command
    List,
    /// Show what is in its way, and when it will likely be done
    Show { name: String },
    /// Create a release
    Add {
        name: String,
        #[command(flatten)]
        fields: Fields,
        #[command(flatten)]
        label: FromLabel,
    },
    /// Change a release
    Edit {
        name: String,
        /// A new name
        #[arg(long, value_name = "NAME")]
        rename: Option<String>,
        #[command(flatten)]
        fields: Fields,
        #[command(flatten)]
        label: FromLabel,
    },
    /// Mark it as released
    Ship {
        name: String,
        /// The release that takes its open tickets; "" for none
        #[arg(long, value_name = "NAME")]
        move_open_to: Option<String>,
    },
    /// Take its shipping back
    Reopen { name: String },
    /// Delete a release that no ticket is in
    Delete { name: String },
}

#[derive(clap::Args)]
struct Fields {
    /// Markdown, with which its notes begin; - reads stdin
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    description: Option<String>,
    /// The day that it is meant for, such as 2026-09-10; "" for none
    #[arg(long, value_name = "DAY")]
    target: Option<String>,
}

impl Fields {
    fn read(self) -> Result<ReleaseFields> {
        let description = optional_text(&self.description)?.map(Some);
        Ok(ReleaseFields { description, target_at: self.target.map(Some) })
    }
}

pub async fn run(Options { action, json }: Options, target: &Target) -> anyhow::Result<()> {
    let client = &mut Client::connect(target).await?;
    let (mut written, label) = match action.unwrap_or(Action::List) {
        Action::List => return list(client, json).await,
        Action::Show { name } => return show(&client.call(&GetOutlook { id: name }).await?, json),
        Action::Ship { name, move_open_to } => {
            let request = Ship { id: name, move_open_to: move_open_to.map(Some), actor: None };
            return ship(client, &request, json).await;
        }
        Action::Delete { name } => {
            let deleted = client.call(&DeleteRelease { id: name.clone() }).await?;
            let line = printable::line(&format!("Deleted {name}."));
            return Ok(if json { output::json(&deleted) } else { output::line(line) }?);
        }
        Action::Add { name, fields, label } => {
            (client.call(&NewRelease { name, fields: fields.read()? }).await?, Some(label))
        }
        Action::Edit { name, rename, fields, label } => {
            let update = UpdateRelease { id: name, name: rename, fields: fields.read()? };
            (client.call(&update).await?, Some(label))
        }
        Action::Reopen { name } => (client.call(&ReopenRelease { id: name }).await?, None),
    };
    if let Some(label) = label
        && let Some(ProjectOrRelease::Release(filled)) =
            label.convert(GroupingKind::Release, &written.reply.grouping.id, client).await?
    {
        written.reply = filled;
    }
    Ok(if json {
        output::json(&written)
    } else {
        aligned_text::print(vec![cells(&written.reply)])
    }?)
}

async fn list(client: &mut Client, json: bool) -> anyhow::Result<()> {
    let reply = client.call(&ListReleases {}).await?;
    Ok(match () {
        () if json => output::json(&reply),
        () if reply.releases.is_empty() => {
            output::line("No releases; `kanban release add NAME` creates one.")
        }
        () => aligned_text::print_fitted(reply.releases.iter().map(cells).collect(), 0),
    }?)
}

async fn ship(client: &mut Client, request: &Ship, json: bool) -> anyhow::Result<()> {
    let shipped =
        client.call(request).await.map_err(|refusal| match refusal.is(Reason::OpenTickets) {
            true => refusal
                .without_advice()
                .advising("; give --move-open-to another release, or \"\" for none"),
            false => refusal,
        })?;
    output::warnings(&shipped.warnings);
    if json {
        return Ok(output::json(&shipped)?);
    }
    let moved = shipped.reply.moved.iter().map(|ticket| {
        let heir = ticket.keys.release_name.as_deref().unwrap_or("no release");
        vec![Cell::new(format!("{} is now in {heir}.", ticket.brief.key))]
    });
    Ok(aligned_text::print(moved.chain([cells(&shipped.reply.release)]).collect())?)
}

fn show(outlook: &Outlook, json: bool) -> anyhow::Result<()> {
    if json {
        return Ok(output::json(outlook)?);
    }
    let (release, mut page) = (&outlook.release, Page::new());
    let GroupingView { name, description, done, total, .. } = &release.grouping;
    let likely = match &outlook.forecast {
        Some(forecast) => Some(format!(
            "{} to {}, from {} tickets done in {} days{}",
            forecast.earliest,
            forecast.latest,
            forecast.tickets,
            forecast.days,
            if outlook.at_board_pace { " on the whole board" } else { "" }
        )),
        None if done < total && release.released_at.is_none() => {
            Some("too little is done to tell".into())
        }
        None => None,
    };
    page.entry("", PLAIN, name, STRONG);
    page.gap();
    for (name, value) in [
        ("Status", Some(release.status.to_string())),
        ("Done", Some(format!("{done} of {total}"))),
        ("Target", release.target_at.clone()),
        ("Likely", likely),
        ("Released", release.released_at.map(times::local)),
    ] {
        value.inspect(|value| page.entry(&format!("{name:<10}"), FAINT, value, PLAIN));
    }
    if !description.is_empty() {
        page.gap();
        page.prose(0, description);
    }
    for obstacle in &outlook.obstacles {
        page.heading(&format!("{} ({})", obstacle.label, obstacle.total));
        for ticket in &obstacle.tickets {
            page.entry(&format!("  {}  ", ticket.key), KEY, &ticket.title, PLAIN);
        }
    }
    Ok(page.print()?)
}

fn cells(release: &ReleaseView) -> Vec<Cell> {
    let day = release.released_at.map(|at| at.day().to_string()).or(release.target_at.clone());
    let reopened = (release.reopened > 0).then(|| format!("{} open", release.reopened));
    let mut cells = grouping_cells(&release.grouping, release.status.to_string(), day);
    cells.extend(reopened.map(|open| Cell::new(open).style(HELD_UP)));
    cells
}

/// The line of a release or a project, with one `fact` of its kind.
pub fn grouping_cells(grouping: &GroupingView, status: String, fact: Option<String>) -> Vec<Cell> {
    let GroupingView { name, done, total, open_questions, .. } = grouping;
    let questions = (*open_questions > 0).then(|| format!("{open_questions} to answer"));
    let own = [name.clone(), status, format!("{done}/{total} done"), fact.unwrap_or_default()];
    let styled =
        own.into_iter().zip([STRONG, PLAIN, PLAIN, FAINT]).chain(questions.map(|it| (it, HELD_UP)));
    styled.map(|(text, style)| Cell::new(text).style(style)).collect()
}
