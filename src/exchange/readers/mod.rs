//! A reader for each kind of backlog.

pub mod backlog;
pub mod beads;
mod checklist;
pub mod columns;
mod forge;
pub mod github;
pub mod gitlab;
mod grid;
mod jira;
pub mod kanban;
mod sections;
pub mod sheet;
pub mod taskmaster;
pub mod trello;

#[cfg(test)]
mod tests;

use std::collections::HashSet;

use itertools::Itertools;

use super::input::Input;
use super::{Reading, json};
use crate::board::rules::import::Record;
use crate::error::Result;

impl Reading<'_> {
    /// Refuses the first record that is past a limit, which starts at `offset`.
    fn add(&mut self, input: &Input, offset: usize, record: Record) -> Result<()> {
        let fits = self.size.add_record(&record).and_then(|()| self.weight.add(&record));
        fits.map_err(|error| input.locate(offset, error))?;
        self.records.push(record);
        if offset > 0 {
            (self.options.progress)(offset, input.text.len());
        }
        Ok(())
    }

    /// Withholds the records that wait for what the import cannot bring, and all below them.
    fn withhold_families(&mut self, is_stuck: impl Fn(&Record) -> bool) {
        let children = self.records.iter().filter_map(|one| Some((one.parent.as_ref()?, &one.id)));
        let children = children.into_group_map();
        let mut next =
            self.records.iter().filter(|one| is_stuck(one)).map(|one| &one.id).collect_vec();
        let mut stuck = HashSet::new();
        while let Some(id) = next.pop() {
            if stuck.insert(id.clone()) {
                next.extend(children.get(id).into_iter().flatten());
            }
        }
        for record in &mut self.records {
            record.is_withheld |= stuck.contains(&record.id);
        }
    }

    fn skip(&mut self, count: usize, why: String) {
        self.findings.skipped += count;
        self.findings.warnings.extend((count > 0).then_some(why));
    }

    fn note_unseen_comments(&mut self, count: u64, why: &str) {
        let warning = || format!("the file only counts {count} of its comments; {why}");
        self.findings.warnings.extend((count > 0).then(warning));
    }
}

/// The objects in a file of JSON, whether they are lines, a list, or pages of lists.
pub fn objects(input: &Input) -> impl Iterator<Item = Result<&str>> {
    input.values().map_ok(|value| json::items(value).flat_map(json::items)).flatten_ok()
}
