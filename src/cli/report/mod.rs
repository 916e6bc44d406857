//! `kanban report`

mod notes;

use itertools::Itertools;
use serde_json::json;

use super::input::within_flags::WithinFlags;
use super::print::{output, times};
use crate::api::board::GetNotes;
use crate::api::grouping::ListReleases;
use crate::api::ticket::List;
use crate::board::Stamp;
use crate::board::cost::Cost;
use crate::board::reads::metrics::{Metrics, Percentiles, ProfileFigures};
use crate::board::reads::metrics::{Period, Survey};
use crate::board::reads::release_notes::{Note, Notes};
use crate::board::reads::route::Route;
use crate::board::reads::sort::Sort;
use crate::board::reads::team_filters::TeamFilters;
use crate::board::ticket::SAMPLE_LABEL;
use crate::client::Client;
use crate::client::Target;
use crate::repo;
use crate::text::{given, one_line, printable};

#[derive(clap::Args)]
#[command(after_help = "\
With --release or a tag it prints release notes: the done tickets whose work the base has,
with their commits. For work that no run made, a commit counts if it is among the ticket's
refs or has its key in the subject. What is left out is named on stderr, and what was
reverted since the tag is listed as taken out.

A ticket's line is its release note, or else the result of its first hand-in.

Examples:
  kanban report
  kanban report --release 1.0 > NOTES.md
  kanban report --since v0.9")]
pub struct Options {
    /// A git tag, an age such as 12h or 2w, a UTC date, or a time [default: 7d, or all of a release]
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Only tickets with this label
    #[arg(short, long)]
    label: Option<String>,
    /// Only the children of this ticket
    #[arg(long, value_name = "TICKET")]
    parent: Option<String>,
    #[command(flatten)]
    within: WithinFlags,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let Options { since, label, parent, within, json } = options;
    let mut client = Client::connect(target).await?;
    if let Some(parent) = &parent {
        client.ticket(parent).await?;
    }
    let within = client.info().await?.resolve(&within.filter())?;
    let folder = &target.workplace()?.root;
    let tag = given(&since).and_then(|name| repo::log::tag(folder, name));
    match (Stamp::argument("since", &since, Stamp::EARLIEST), &tag) {
        (Ok(_), Some(_)) => output::remark(format_args!(
            "--since names a tag, and is read as that; for the time, write it like 2026-09-10T00:00Z"
        )),
        (Err(no_time), None) => anyhow::bail!("{no_time}, and git has no tag of that name"),
        _ => {}
    }
    let done_since = since.clone().filter(|_| tag.is_none());
    let request = GetNotes { done_since, label, parent_id: parent, within };
    let (title, introduction) = match given(&request.within.release_id) {
        Some(id) => {
            let mut all = client.call(&ListReleases {}).await?.releases.into_iter();
            let release = all.find(|release| release.grouping.id == id.into());
            release.map(|it| (it.grouping.name, it.grouping.description)).unwrap_or_default()
        }
        None if tag.is_some() => (format!("Since {}", since.unwrap_or_default()), String::new()),
        None => return of_period(request, json, &mut client).await,
    };
    let scope = notes::Scope { folder, title, introduction, since: tag };
    notes::print(client.call(&request).await?, scope, json)
}

/// All that was done, whether or not it has landed, and how the work has flowed.
async fn of_period(mut request: GetNotes, json: bool, client: &mut Client) -> anyhow::Result<()> {
    let since = request.done_since.take().unwrap_or("7d".into());
    let survey = Survey {
        period: Period { since: Some(since), ..Period::default() },
        label: request.label.clone(),
        parent_id: request.parent_id.clone(),
        within: request.within.clone(),
        assignee: None,
        limit: Some(1),
    };
    let metrics = client.call(&survey).await?;
    // The same tickets as in the figures, whose period includes its first instant.
    request.done_since = Some(metrics.since.plus_millis(-1).to_string());
    if json {
        let GetNotes { done_since, label, parent_id, within } = request;
        let exclude_labels = Some(vec![SAMPLE_LABEL.into()]);
        let route = Route { parent_id, exclude_labels, within, ..Route::default() };
        let mut rows = List::from(TeamFilters { done_since, route, ..TeamFilters::default() });
        (rows.wanted.filters.label, rows.wanted.sort) = (label, Some(Sort::Key));
        return Ok(output::json(
            &json!({ "done": client.call(&rows).await?, "metrics": metrics }),
        )?);
    }
    let Notes { done, parents } = client.call(&request).await?;
    let lead = |parent: &Note| {
        let is_listed = done.iter().any(|note| note.id == parent.id);
        outcome(parent).filter(|_| is_listed).map(|outcome| format!("Result: {outcome}"))
    };
    let item = |note: &Note| {
        let outcome = outcome(note).map(|outcome| format!(": {outcome}")).unwrap_or_default();
        format!("{} {}{outcome}", literal(&note.key), literal(&note.title))
    };
    let mut lines = vec![format!("# Done since {}", times::deadline(metrics.since))];
    lines.extend(by_parent(&done, &parents, lead, item));
    lines.extend(flow(&metrics));
    lines.extend(agents(&metrics));
    Ok(output::line(lines.join("\n"))?)
}

/// A section for each parent of one of `done`, which starts with its `lead`, and then the others.
fn by_parent(
    done: &[Note],
    parents: &[Note],
    lead: impl Fn(&Note) -> Option<String>,
    item: impl Fn(&Note) -> String,
) -> Vec<String> {
    let families = done.iter().into_group_map_by(|note| note.parent_id.as_ref());
    let (mut lines, item) = (Vec::new(), |note: &&Note| format!("- {}", item(note)));
    for parent in parents {
        let Some(children) = families.get(&Some(&parent.id)) else { continue };
        let progress = parent.progress.filter(|_| parent.done_at.is_none());
        let progress = progress.map(|tally| format!(", {tally} done")).unwrap_or_default();
        lines.push(format!(
            "\n## {} ({}{progress})\n",
            literal(&parent.title),
            literal(&parent.key)
        ));
        lines.extend(lead(parent).map(|lead| lead + "\n"));
        lines.extend(children.iter().map(item));
    }
    let alone = families.get(&None).into_iter().flatten();
    let alone =
        alone.filter(|note| !families.contains_key(&Some(&note.id))).map(item).collect_vec();
    if !alone.is_empty() {
        lines.push(if lines.is_empty() { "" } else { "\n## Other\n" }.into());
    }
    [lines, alone].concat()
}

fn outcome(Note { text, refs, .. }: &Note) -> Option<String> {
    let refs = (!refs.is_empty()).then(|| format!("({})", refs.join(", ")));
    let words = text.iter().chain(&refs).map(|part| literal(part)).join(" ");
    (!words.is_empty()).then_some(words)
}

fn flow(metrics: &Metrics) -> Vec<String> {
    let Metrics { done, canceled, in_progress, .. } = metrics;
    let mut lines =
        vec![format!("\n## Flow\n\n- {done} done, {canceled} canceled, {in_progress} in progress")];
    for (name, figures) in [("Cycle", &metrics.cycle_time), ("Lead", &metrics.lead_time)] {
        if let Percentiles { p50: Some(half), p85: Some(most), .. } = *figures {
            let (half, most) = (times::span(half), times::span(most));
            lines.push(format!("- {name} time: median {half}, 85th percentile {most}"));
        }
    }
    lines
}

fn agents(Metrics { cost, profiles, .. }: &Metrics) -> Vec<String> {
    if profiles.is_empty() {
        return Vec::new();
    }
    let shown = |cost: &Cost| cost.known().map_or("not reported".into(), |cost| cost.to_string());
    let row = |figures: &ProfileFigures| {
        let ProfileFigures { attempts, reviewed, accepted_first, landed, .. } = figures;
        let share = (100 * accepted_first + reviewed / 2).checked_div(*reviewed);
        let share =
            share.map_or("-".into(), |share| format!("{share}% ({accepted_first} of {reviewed})"));
        let each = if *landed > 0 { shown(&figures.cost_per_landed) } else { "-".into() };
        let (name, cost) = (literal(&figures.profile).replace('|', "\\|"), shown(&figures.cost));
        format!("| {name} | {attempts} | {cost} | {share} | {landed} | {each} |")
    };
    let head = format!(
        "\n## Agents\n\nCost: {}\n\n\
         | Profile | Attempts | Cost | Accepted at first review | Landed | Cost of a landed ticket |\n\
         |---|---|---|---|---|---|",
        shown(cost)
    );
    [head].into_iter().chain(profiles.iter().map(row)).collect()
}

/// One line of Markdown that shows the text as it is. Only simple code spans stay markup.
fn literal(text: &str) -> String {
    let line = one_line(&printable::line(text));
    let has_spans = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
    let (mut shown, mut is_code) = (String::new(), false);
    for (at, letter) in line.char_indices() {
        let is_inside_word = || {
            line[..at].ends_with(char::is_alphanumeric)
                && line[at + 1..].starts_with(char::is_alphanumeric)
        };
        match letter {
            '`' if has_spans => is_code = !is_code,
            '_' if is_inside_word() => {}
            '\\' | '`' | '*' | '_' | '~' | '[' | ']' | '<' | '&' if !is_code => shown.push('\\'),
            _ => {}
        }
        shown.push(letter);
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::literal;

    #[test]
    fn users_text_is_no_markup() {
        assert_eq!(
            literal("a_b `Vec<_>` <b> _x_\n# [y](z)"),
            r"a_b `Vec<_>` \<b> \_x\_ # \[y\](z)"
        );
        assert_eq!(literal("```\n<i>` *"), r"\`\`\` \<i>\` \*");
    }
}
