//! Telling what kind of backlog a path holds.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::input::Input;
use super::json;
use super::readers::{self, backlog, beads, taskmaster};
use crate::board::rules::import::vocabulary::is_among;
use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Backlog,
    Beads,
    Github,
    Gitlab,
    Taskmaster,
    Trello,
    Csv,
    Kanban,
}

/// Where each tool keeps its backlog, seen from a project or from the tool's own folder.
const PLACES: [(Kind, &[&str]); 4] = [
    (Kind::Backlog, &["backlog", ".backlog", "."]),
    (Kind::Beads, &[".beads/issues.jsonl", ".beads/beads.jsonl", "issues.jsonl", "beads.jsonl"]),
    (Kind::Taskmaster, &[".taskmaster/tasks/tasks.json", "tasks/tasks.json", "tasks.json"]),
    (Kind::Kanban, &["data/kanban/board.json", "board.json"]),
];

/// What an issue of beads may have, if it lacks the type that gives it away.
const PLAIN_BEADS: &str = "id title description status priority labels assignee created_at \
                           updated_at closed_at dependencies comments";

/// The file to read, or the folder of a Backlog.md project.
pub fn locate(path: &Path, named: Option<Kind>) -> Result<(Option<Kind>, PathBuf)> {
    if !path.is_dir() {
        return Ok((named, path.into()));
    }
    let wanted = PLACES.iter().filter(|(kind, _)| named.is_none_or(|named| named == *kind));
    let mut found = wanted
        .filter_map(|(kind, places)| {
            let is_there = |place: &PathBuf| match kind {
                Kind::Backlog => backlog::is_folder(place),
                _ => place.is_file(),
            };
            let mut places = places.iter().map(|place| path.join(place).components().collect());
            Some((*kind, places.find(is_there)?))
        })
        .collect_vec();
    // In `kanban import .`, a board.json is the board that is being filled.
    if found.len() > 1 {
        found.retain(|(kind, _)| *kind != Kind::Kanban);
    }
    let has_beads = path.ends_with(".beads") || path.join(".beads").is_dir();
    let path = path.display();
    let is_other = |(kind, _): &(Kind, PathBuf)| *kind != Kind::Kanban;
    if has_beads && named.is_none_or(|kind| kind == Kind::Beads) && !found.iter().any(is_other) {
        let advice = beads::HOW_TO_EXPORT;
        return Err(Error::invalid(format!("{path} keeps its beads in a database only; {advice}")));
    }
    match &found[..] {
        [(kind, place)] => Ok((Some(*kind), place.clone())),
        [] => Err(Error::invalid(format!("{path} holds no backlog that is known; name the file"))),
        _ => {
            let kinds = found.iter().map(|(kind, _)| kind).join(" or ");
            Err(Error::invalid(format!(
                "{path} holds several backlogs; choose with --from {kinds}"
            )))
        }
    }
}

pub fn kind_of(input: &Input) -> Result<Kind> {
    let text = input.text.trim_start();
    let opens_list = |rest: &str| {
        rest.trim_start().starts_with(['{', '[', ']']) || rest.trim_end().ends_with(']')
    };
    let is_named_json = input.path.extension().is_some_and(|end| end == "json" || end == "jsonl");
    if text.is_empty() {
        return Err(input.fault(0, "the file is empty"));
    } else if text.starts_with("---") {
        return Ok(Kind::Backlog);
    } else if !text.starts_with('{')
        && !text.strip_prefix('[').is_some_and(opens_list)
        && !is_named_json
    {
        return Ok(Kind::Csv);
    }
    // Only `gh` prints an empty list, for a repository without issues.
    let Some(first) = readers::objects(input).next().transpose()? else { return Ok(Kind::Github) };
    kind_of_object(first).ok_or_else(|| {
        let cause = "this JSON is of no kind that is known, which are beads, GitHub, GitLab, \
                     Taskmaster, a whole Trello board and our own; if it is one, name it with --from";
        input.fault(0, cause)
    })
}

fn kind_of_object(object: &str) -> Option<Kind> {
    let marks = "_schema _type cards id iid issue_type items key lists number tickets title url";
    let marks = json::members(object).filter(|(name, _)| is_among(marks, name));
    let marks = marks.unique_by(|(name, _)| name.clone()).collect_vec();
    let value =
        |name: &str| marks.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value);
    let has = |names: &str| names.split(' ').all(|name| !value(name).is_empty());
    let is_plain = || json::members(object).all(|(name, _)| is_among(PLAIN_BEADS, &name));
    let is_found =
        || json::items(value("items")).all(|item| json::member(item, "number").is_some());
    Some(match () {
        () if value("tickets").starts_with('{') || has("id key title") => Kind::Kanban,
        () if has("cards lists") => Kind::Trello,
        () if has("iid") => Kind::Gitlab,
        () if has("number") || has("title") && value("url").contains("/issues/") => Kind::Github,
        () if has("items") && is_found() => Kind::Github,
        () if value("_schema").starts_with("\"beads") => Kind::Beads,
        () if ["\"issue\"", "\"memory\""].contains(&value("_type")) => Kind::Beads,
        () if value("id").starts_with('"') && (has("issue_type") || is_plain()) => Kind::Beads,
        () if taskmaster::tags(object).next().is_some() => Kind::Taskmaster,
        () => return None,
    })
}
