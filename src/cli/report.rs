//! `kanban report`

use itertools::Itertools;
use serde_json::json;

use super::print::{output, times};
use crate::api::ticket::List;
use crate::board::cost::Cost;
use crate::board::reads::metrics::{Metrics, Percentiles, ProfileFigures};
use crate::board::reads::metrics::{Period, Survey};
use crate::board::reads::route::Route;
use crate::board::reads::sort::Sort;
use crate::board::reads::team_filters::TeamFilters;
use crate::board::reads::view::{TicketRow, TicketSummary};
use crate::client::Client;
use crate::client::Target;
use crate::text::{one_line, printable};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kanban report
  kanban report --since 2026-09-01 --label release-2 > NOTES.md")]
pub struct Options {
    /// An age such as 12h or 2w, a UTC date, or a time
    #[arg(long, value_name = "WHEN", default_value = "7d")]
    since: String,
    /// Only tickets with this label
    #[arg(short, long)]
    label: Option<String>,
    /// Only the children of this ticket
    #[arg(long, value_name = "TICKET")]
    parent: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let Options { since, label, parent, json } = options;
    let mut client = Client::connect(target).await?;
    if let Some(parent) = &parent {
        client.ticket(parent).await?;
    }
    let period = Period { since: Some(since), ..Period::default() };
    let survey = Survey {
        period,
        label: label.clone(),
        parent_id: parent.clone(),
        assignee: None,
        limit: Some(1),
    };
    let metrics = client.call(&survey).await?;
    // The same tickets as in the figures, whose period includes its first instant.
    let mut request = List::from(TeamFilters {
        done_since: Some(metrics.since.plus_millis(-1).to_string()),
        route: Route {
            parent_id: parent,
            exclude_labels: Some(vec!["sample".into()]),
            ..Route::default()
        },
        ..TeamFilters::default()
    });
    (request.wanted.filters.label, request.wanted.sort) = (label, Some(Sort::Key));
    let reply = client.call(&request).await?;
    if json {
        return Ok(output::json(&json!({ "done": reply, "metrics": metrics }))?);
    }
    let rows = reply.tickets;
    let done = rows.iter().filter_map(TicketRow::summary).collect_vec();
    let mut families = done.iter().copied().into_group_map_by(|ticket| ticket.parent_id.as_ref());

    let mut lines = vec![format!("# Done since {}", times::deadline(metrics.since))];
    let mut alone = families.remove(&None).unwrap_or_default();
    for id in done.iter().filter_map(|ticket| ticket.parent_id.as_ref()).unique() {
        let finished = alone.iter().position(|ticket| ticket.id == *id).map(|at| alone.remove(at));
        let heading = match finished {
            Some(parent) => named(&parent.brief.title, &parent.brief.key),
            None => {
                let parent = client.ticket(&id.to_string()).await?;
                let progress = parent.standing.progress.map(|tally| format!(", {tally} done"));
                named(&parent.ticket.title, &(parent.ticket.key + &progress.unwrap_or_default()))
            }
        };
        lines.push(format!("\n## {heading}\n"));
        lines.extend(finished.and_then(outcome).map(|outcome| format!("Result: {outcome}\n")));
        lines.extend(families[&Some(id)].iter().copied().map(item));
    }
    if !alone.is_empty() {
        lines.push(if families.is_empty() { "" } else { "\n## Other\n" }.into());
        lines.extend(alone.into_iter().map(item));
    }
    lines.extend(flow(&metrics));
    lines.extend(agents(&metrics));
    Ok(output::line(lines.join("\n"))?)
}

fn named(title: &str, key: &str) -> String {
    format!("{} ({})", literal(title), literal(key))
}

fn item(ticket: &TicketSummary) -> String {
    let outcome = outcome(ticket).map(|outcome| format!(": {outcome}")).unwrap_or_default();
    format!("- {} {}{outcome}", literal(&ticket.brief.key), literal(&ticket.brief.title))
}

fn outcome(TicketSummary { outcome, .. }: &TicketSummary) -> Option<String> {
    let refs = (!outcome.refs.is_empty()).then(|| format!("({})", outcome.refs.join(", ")));
    let words = outcome.result.iter().chain(&refs).map(|part| literal(part)).join(" ");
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
