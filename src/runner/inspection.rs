//! Finding out what is on a ticket's branch, and carrying it over to what it has to stand on. It blocks.

use std::io;

use itertools::Itertools;

use crate::board::reads::run_queue::WorkOrder;
use crate::board::rules::work::Findings;
use crate::board::work::{Footing, WorkFacts};
use crate::repo::work::{Branch, OwnChange, Part, Repository, Size};
use crate::text;

const MOST_NAMED: usize = 10;

pub fn facts(branch: &Branch, stands_on: Vec<Footing>) -> WorkFacts {
    let base = Some(branch.repository.base_name().into());
    WorkFacts { branch: branch.name().map(str::to_owned), base, stands_on, ..WorkFacts::default() }
}

pub fn wanted(repository: &Repository, base: &str, footings: &[Footing]) -> Vec<Part> {
    let footings = footings
        .iter()
        .map(|footing| Part { name: footing.key.clone(), commit: footing.commit.clone() });
    [Part { name: repository.base_name().into(), commit: base.into() }]
        .into_iter()
        .chain(footings)
        .collect()
}

/// What an agent has left, once it has gone.
pub fn after_agent(branch: &mut Branch, stands_on: Vec<Footing>) -> io::Result<Findings> {
    let mut flaw = loose_ends(branch)
        .unwrap_or_else(|cause| Some(format!("Its worktree cannot be read: {cause}.")));
    let (tip, base) = (branch.expect_tip()?, branch.repository.base_commit()?);
    branch.disown([&base])?;
    let change = branch.own_change(&tip, &base)?;
    if flaw.is_none() {
        let marked = change.marked_files()?;
        flaw = (!marked.is_empty())
            .then(|| format!("It was handed in with conflict markers in {}.", named(&marked)));
    }
    let work = sized(facts(branch, stands_on), &change)?;
    let account = Some(account(&work, &tip, &change)?);
    Ok(Findings { work, tip: Some(tip), flaw, account, ..Findings::default() })
}

/// Of work that is handed in. `searched` is a commit of the base up to which it has not landed.
pub fn of_handed_in(
    branch: &mut Branch,
    order: &WorkOrder,
    base: &str,
    searched: Option<&str>,
) -> io::Result<Findings> {
    let (repository, known) = (branch.repository.clone(), &order.work);
    let mut tip = branch.find(known.branch.as_deref())?;
    branch.disown(known.stands_on.iter().map(|footing| &footing.commit))?;
    let has_head = known.head.as_deref().map(|head| repository.has(head)).transpose()?;
    // Another clone has worked on it since, and this branch is behind.
    tip.take_if(|_| has_head == Some(false));
    let Some(commit) = tip.clone().or(known.head.clone().filter(|_| has_head == Some(true))) else {
        return Ok(Findings { work: known.clone(), ..Findings::default() });
    };
    let mut found = Findings { work: known.clone(), tip: tip.clone(), ..Findings::default() };
    if tip.is_some() && order.is_of_earlier_release {
        branch.open_worktree().ok();
        found.work = facts(branch, merged_footings(&repository, order, &commit, base)?);
        branch.disown(found.work.stands_on.iter().map(|footing| &footing.commit))?;
    } else if tip.is_some() && !order.inspected {
        branch.end_strays();
        found = after_agent(branch, known.stands_on.clone())?;
    }
    let commit = found.tip.clone().unwrap_or(commit);
    found.work.landed = None;
    if repository.contains(base, &commit)? {
        found.work.landed = (found.work.files != Some(0)).then_some(commit);
        return Ok(found);
    }
    let change = branch.own_change(&commit, base)?;
    if known.head.as_ref() != Some(&commit) {
        found.work = sized(found.work, &change)?;
    } else if let Some(landed) = &known.landed
        && (!repository.has(landed)? || repository.contains(base, landed)?)
    {
        return Ok(Findings { work: known.clone(), ..found });
    }
    if let Some(landing) = change.landing(base, searched)? {
        (found.work.landed, found.landed_whole) = (Some(landing.commit), landing.is_whole);
    } else if let Some(footings) =
        order.footings.as_ref().filter(|_| order.stale && tip.is_some() && found.flaw.is_none())
    {
        return carried_over(branch, &change, footings, base, found);
    }
    Ok(found)
}

fn carried_over(
    branch: &mut Branch,
    change: &OwnChange,
    footings: &[Footing],
    base: &str,
    found: Findings,
) -> io::Result<Findings> {
    let (repository, mut tip) = (branch.repository.clone(), branch.expect_tip()?);
    let (wanted, mut is_lacking) = (wanted(&repository, base, footings), false);
    for Footing { commit, .. } in footings {
        if !repository.has(commit)? {
            return Ok(found);
        }
        is_lacking |= !repository.contains(&tip, commit)?;
    }
    if is_lacking || change.holds_withdrawn(&wanted)? {
        let built = change.rebuilt_on(&wanted)?;
        let refusal = |why: &str| {
            Some(format!(
                "What this stands on has changed, and {why}. An agent takes it from here."
            ))
        };
        if !built.conflicts.is_empty() {
            return Ok(Findings {
                conflict: refusal(&format!(
                    "its own commits conflict with that in {}",
                    named(&built.conflicts)
                )),
                ..found
            });
        }
        branch.disown(wanted.iter().map(|part| &part.commit))?;
        let worktree = branch.ensure_worktree()?;
        if !branch.move_to(&worktree, &built.commit)? {
            return Ok(Findings {
                conflict: refusal("its worktree has work of its own in the way"),
                ..found
            });
        }
        tip = built.commit;
    }
    let work = sized(facts(branch, footings.to_vec()), &branch.own_change(&tip, base)?)?;
    Ok(Findings { work, tip: Some(tip), ..found })
}

/// 0.3.0 merged blockers in, and stored nothing of it.
fn merged_footings(
    repository: &Repository,
    order: &WorkOrder,
    tip: &str,
    base: &str,
) -> io::Result<Vec<Footing>> {
    let mut merged = Vec::new();
    for footing in order.footings.iter().flatten() {
        if repository.has(&footing.commit)?
            && let Some(commit) = repository.fork_point(tip, &footing.commit)?
            && !repository.contains(base, &commit)?
        {
            merged.push(Footing { commit, ..footing.clone() });
        }
    }
    Ok(merged)
}

fn loose_ends(branch: &mut Branch) -> io::Result<Option<String>> {
    let Some(worktree) = branch.open_worktree()? else { return Ok(None) };
    let (is_on_branch, files) = (branch.gather(&worktree)?, branch.uncommitted_work(&worktree)?);
    Ok(match worktree.unfinished() {
        Some(command) => Some(format!("It was handed in with an unfinished {command}.")),
        None if !files.is_empty() => {
            Some(format!("It was handed in with uncommitted changes in {}.", named(&files)))
        }
        None if !is_on_branch => {
            Some("It was handed in from another branch than the ticket's.".into())
        }
        None => None,
    })
}

fn sized(work: WorkFacts, change: &OwnChange) -> io::Result<WorkFacts> {
    let Size { files, added, removed } = change.size()?;
    Ok(WorkFacts { files: Some(files), added: Some(added), removed: Some(removed), ..work })
}

fn account(work: &WorkFacts, tip: &str, change: &OwnChange) -> io::Result<String> {
    let (branch, base) =
        (work.branch.as_deref().unwrap_or_default(), work.base.as_deref().unwrap_or_default());
    if work.files == Some(0) {
        return Ok(format!("It changed nothing on the branch `{branch}`."));
    }
    let (commits, changes) = (quoted(&change.commits()?), quoted(&change.statistics()?));
    Ok(format!(
        "Its work is {tip:.10} on the branch `{branch}`, for `{base}`.\n\nCommits:\n\n{commits}\n\nChanges:\n\n{changes}"
    ))
}

/// As an indented block, which no line of its own can end.
fn quoted(lines: &[String]) -> String {
    lines.iter().map(|line| format!("    {}", text::clip(&line.replace('\r', " "), 200))).join("\n")
}

/// As code, since an agent chose the names.
fn named(files: &[String]) -> String {
    let names = files
        .iter()
        .take(MOST_NAMED)
        .map(|file| format!("`{}`", text::clip(&text::one_line(file), 100).replace('`', "'")));
    names
        .chain((files.len() > MOST_NAMED).then(|| format!("{} more", files.len() - MOST_NAMED)))
        .join(", ")
}
