//! Backlog.md: a Markdown file for each task.
//!
//! The last status in its configuration is done, whatever it is called. Drafts go to the backlog,
//! the archive comes in deleted, and documents and decisions are not read.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::Value;

use super::{checklist, sections};
use crate::board::rules::import::size::{self, MOST_TICKETS};
use crate::board::rules::import::{Milestone, Record, Remark};
use crate::board::rules::limits::MOST_GROUPINGS;
use crate::error::Result;
use crate::exchange::Reading;
use crate::exchange::fields::{Fields, MOST_PER_ITEM, show};
use crate::exchange::input::{Input, check_size, unreadable};
use crate::text::{self, squash};
use crate::yaml;

const FOLDERS: [&str; 5] = ["tasks", "completed", "drafts", "archive/tasks", "archive/drafts"];
const MILESTONE_FOLDERS: [&str; 2] = ["milestones", "archive/milestones"];
/// Seen from the folder of the backlog.
const CONFIGS: [&str; 3] = ["config.yml", "config.yaml", "../backlog.config.yml"];

pub fn is_folder(path: &Path) -> bool {
    let has_tasks = |name: &&str| files(&path.join(name)).is_ok_and(|files| !files.is_empty());
    FOLDERS.iter().any(has_tasks)
}

fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let entries =
        fs::read_dir(folder).and_then(|entries| entries.map_ok(|one| one.path()).try_collect());
    let mut paths: Vec<_> = entries.map_err(|cause| unreadable(folder, &cause))?;
    paths.retain(|path| {
        let name = text::fold(&path.file_name().unwrap_or_default().to_string_lossy());
        name.ends_with(".md") && name != "readme.md" && !name.starts_with('.') && path.is_file()
    });
    paths.sort();
    Ok(paths)
}

pub fn read_folder(root: &Path, reading: &mut Reading<'_>) -> Result<()> {
    let mut tasks = Vec::new();
    for folder in FOLDERS {
        tasks.extend(files(&root.join(folder))?.into_iter().map(|path| (folder, path)));
    }
    let sizes = tasks.iter().filter_map(|(_, path)| Some(path.metadata().ok()?.len()));
    check_size(root, sizes.sum())?;
    size::within(tasks.len(), MOST_TICKETS, "tickets")?;
    let last_status = last_status(root, reading);
    for (place, (folder, path)) in tasks.iter().enumerate() {
        (reading.options.progress)(place, tasks.len());
        let input = Input::open(path)?;
        if !input.text.trim_start().starts_with("---") {
            reading.skip(1, format!("{} has no front matter, so it is no task", path.display()));
            continue;
        }
        let mut record = task(&input, last_status.as_deref(), reading)?;
        record.is_deleted = folder.starts_with("archive");
        record.is_finished |= *folder == "completed";
        if folder.ends_with("drafts") {
            record.is_finished = false;
            let status = record.status.replace("Draft".into());
            record
                .extras
                .extend(status.filter(|own| own != "Draft").map(|own| ("status".into(), own)));
        }
        reading.add(&input, 0, record)?;
    }
    let records = &mut reading.records;
    records.sort_by_cached_key(|record| (record.is_deleted, number(&record.id)));
    follow_renamings(records);
    read_milestones(root, reading)
}

/// A task names its milestone by that one's id or title. What is archived is over.
fn read_milestones(root: &Path, reading: &mut Reading<'_>) -> Result<()> {
    let mut titles = HashMap::new();
    for folder in MILESTONE_FOLDERS {
        let paths = files(&root.join(folder))?;
        size::within(paths.len(), MOST_GROUPINGS, "milestones")?;
        for path in paths {
            let input = Input::open(&path)?;
            let Ok(Value::Object(front)) = yaml::front_matter(&input.text) else {
                reading
                    .findings
                    .warnings
                    .push(format!("{} has no fields, so it is no milestone", path.display()));
                continue;
            };
            let mut fields = Fields::new(&input, 0, front);
            fields.dates = reading.options.dates;
            let Some(name) = fields.text("title") else { continue };
            let body = yaml::after_front_matter(&input.text).trim();
            let milestone = Milestone {
                name: name.clone(),
                description: body.strip_prefix("## Description").unwrap_or(body).trim().into(),
                due: fields.time("duedate")?,
                is_closed: folder.starts_with("archive"),
                closed_at: None,
            };
            reading.weight.add(&milestone)?;
            titles.entry(text::fold(&fields.prose("id"))).or_insert(name.clone());
            reading.milestones.entry(name).or_insert(milestone);
        }
    }
    for name in reading.records.iter_mut().filter_map(|record| record.release.as_mut()) {
        if let Some(title) = titles.get(&text::fold(name)) {
            name.clone_from(title);
        }
    }
    Ok(())
}

pub fn read(input: &Input, reading: &mut Reading<'_>) -> Result<()> {
    let root = input.path.with_file_name("..");
    let record = task(input, last_status(&root, reading).as_deref(), reading)?;
    reading.add(input, 0, record)?;
    read_milestones(&root, reading)?;
    let own = reading.records.first().and_then(|record| record.release.clone());
    reading.milestones.retain(|name, _| Some(name) == own.as_ref());
    Ok(())
}

/// The last status that the project has configured is its Done, whatever it is called.
fn last_status(root: &Path, reading: &mut Reading<'_>) -> Option<String> {
    let file = CONFIGS.iter().map(|name| root.join(name)).find(|file| file.is_file())?;
    let config = yaml::read(&file).inspect_err(|cause| {
        reading.findings.warnings.push(format!("{cause}; so its last status is not known"));
    });
    text::of_scalar(config.ok()?["statuses"].as_array()?.last()?)
}

/// Whether it is a draft, and the parts of its number.
fn number(id: &str) -> (bool, Vec<u64>) {
    let (prefix, digits) = id.rsplit_once('-').unwrap_or(("", id));
    let parts = digits.split('.').map(|part| part.parse().ok()).collect::<Option<_>>();
    (text::same(prefix, "draft"), parts.unwrap_or_default())
}

/// A project can change its prefix and its padding, while old links keep saying `task-4.1`.
fn follow_renamings(records: &mut [Record]) {
    let ids = records.iter().map(|record| record.id.clone()).collect_vec();
    let exact = ids.iter().map(|id| text::fold(id)).counts();
    let by_number: HashMap<_, _> = ids.iter().rev().map(|id| (number(id), id)).collect();
    let links = records.iter_mut().flat_map(|one| one.parent.iter_mut().chain(&mut one.blockers));
    for link in links.filter(|link| !exact.contains_key(&text::fold(link))) {
        let number = number(link);
        if let Some(id) = by_number.get(&number).filter(|_| !number.1.is_empty()) {
            link.clone_from(id);
        }
    }
}

fn task(input: &Input, last_status: Option<&str>, reading: &Reading<'_>) -> Result<Record> {
    input.expect_at_most(0, input.text.lines().count(), MOST_PER_ITEM, "lines in one task")?;
    let Value::Object(front) = yaml::front_matter(&input.text).map_err(|cause| {
        input.fault(0, format_args!("the front matter that starts here is no YAML: {cause}"))
    })?
    else {
        return Err(input.fault(0, "a task starts with its fields, between two lines of ---"));
    };
    let mut fields = Fields::new(input, 0, front);
    fields.dates = reading.options.dates;
    let status = fields.text("status");
    let mut record = Record {
        id: fields.required("id")?,
        title: fields.required("title")?,
        is_finished: status
            .as_deref()
            .zip(last_status)
            .is_some_and(|(own, last)| text::same(own, last.trim())),
        status,
        priority: fields.text("priority"),
        labels: fields.words("labels")?,
        assignees: fields.words("assignee")?.iter().map(|name| handle(name)).collect(),
        author: fields.text("reporter").as_deref().map(handle),
        created_at: fields.time("createddate")?,
        updated_at: fields.time("updateddate")?,
        closed_at: fields.time("completeddate")?,
        due: fields.time("duedate")?,
        parent: fields.text("parenttaskid"),
        blockers: fields.words("dependencies")?,
        release: fields.peek("milestone").map(|name| show(name).trim().into()),
        superseded: vec!["milestone".into()],
        ..Record::default()
    };
    let mut blocks = Vec::new();
    for (heading, content) in sections::split(yaml::after_front_matter(&input.text)) {
        let content = content.trim_start_matches('\n').trim_end();
        match squash(heading).trim_end_matches("optional") {
            _ if content.is_empty() => {}
            "" | "description" => blocks.push(content.into()),
            "acceptancecriteria" => {
                let list = content.lines().map(unnumbered).join("\n");
                checklist::read(&list, "Acceptance Criteria", &mut record);
            }
            "comments" if let Some(comments) = comments(content, &fields)? => {
                record.comments.extend(comments);
            }
            _ => blocks.push(format!("{heading}\n\n{content}")),
        }
    }
    record.description = blocks.join("\n\n");
    Ok(fields.finish(record))
}

/// Without the number that the tool puts after the box, as in `- [ ] #1 Works`.
fn unnumbered(line: &str) -> String {
    let parts = line.split_once("] #").and_then(|(start, rest)| {
        let (number, text) = rest.split_once(' ')?;
        let is_box = start.trim_start().len() <= "- [x".len();
        (is_box && number.parse::<u32>().is_ok()).then(|| format!("{start}] {text}"))
    });
    parts.unwrap_or_else(|| line.into())
}

/// `@ann` is the actor `ann`.
fn handle(name: &str) -> String {
    name.strip_prefix('@').filter(|name| !name.is_empty()).unwrap_or(name).into()
}

/// Each is lines of `name: value`, then its body, both closed by `---`; or, in the older form,
/// the two with a blank line between them, inside markers. `None` for a section of free text.
fn comments(section: &str, fields: &Fields<'_>) -> Result<Option<Vec<Remark>>> {
    let is_marker =
        |line: &&str| sections::marker(line.trim()).is_some_and(|(name, _)| name == "COMMENT");
    let lines = section.lines().collect_vec();
    let parts: Vec<(&[&str], &[&str])> = if lines.iter().any(is_marker) {
        let blocks = lines.split(is_marker).filter(|block| !block.concat().trim().is_empty());
        let body = |block: &[&str]| block.iter().position(|line| line.trim().is_empty());
        blocks.map(|block| block.split_at(body(block).unwrap_or(0))).collect()
    } else if lines.last().is_some_and(|line| line.trim() == "---") {
        let parts = lines.split(|line| line.trim() == "---").collect_vec();
        parts.iter().copied().tuples().filter(|_| parts.len() % 2 == 1).collect()
    } else {
        Vec::new()
    };
    let mut comments = Vec::new();
    for (head, body) in parts {
        let head =
            head.iter().filter(|line| !line.trim().is_empty()).map(|line| line.split_once(':'));
        let Some(head) = head.collect::<Option<Vec<_>>>() else { return Ok(None) };
        let mut head = fields.inner(head.into_iter().collect())?;
        let (author, at) = (head.text("author").as_deref().map(handle), head.time("created")?);
        comments.push(Remark { author, at, body: body.join("\n").trim().into(), account: None });
    }
    Ok(Some(comments).filter(|comments| !comments.is_empty()))
}
