//! Managing projects and releases.

use std::sync::Arc;

use chrono::NaiveDate;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Draft, Step, limits};
use crate::board::grouping::GroupingKind::{Project, Release};
use crate::board::grouping::{Grouping, GroupingKind};
use crate::board::nullable::present;
use crate::board::{EventKind, Id, Slot, slots};
use crate::error::{Error, Reason, Result};
use crate::text::{self, given};

const COLORS: [&str; 6] = ["blue", "purple", "teal", "green", "amber", "rose"];
const MOST_NAMED: usize = 10;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ProjectFields {
    /// Markdown. Null or "" clears it, as it does the other fields.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub description: Option<Option<String>>,
    /// An agent profile id or a person's name.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub lead: Option<Option<String>>,
    /// blue, purple, teal, green, amber or rose.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub color: Option<Option<String>>,
    /// Its repositories, for those who read it. A run does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repos: Option<Vec<String>>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct ReleaseFields {
    /// Markdown. Null or "" clears it.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub description: Option<Option<String>>,
    /// The day that it is meant for, such as 2026-09-10. Null or "" clears it.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub target_at: Option<Option<String>>,
}

/// What a call can set besides the name.
pub trait GroupingFields {
    const KIND: GroupingKind;
    fn apply(&self, grouping: &mut Grouping) -> Result<()>;
}

impl GroupingFields for ProjectFields {
    const KIND: GroupingKind = Project;

    fn apply(&self, project: &mut Grouping) -> Result<()> {
        describe(project, &self.description)?;
        if let Some(lead) = &self.lead {
            project.lead =
                given(lead).map(|lead| limits::name("lead", lead)).transpose()?.map(Into::into);
        }
        if let Some(color) = &self.color {
            project.color = given(color).map(read_color).transpose()?;
        }
        if let Some(repos) = &self.repos {
            let repos = text::distinct(repos);
            limits::count("repos", repos.len(), limits::MOST_PER_TICKET)?;
            repos.iter().try_for_each(|repo| limits::sentence("a repo", repo).map(drop))?;
            project.repos = (!repos.is_empty()).then_some(repos).into();
        }
        Ok(())
    }
}

impl GroupingFields for ReleaseFields {
    const KIND: GroupingKind = Release;

    fn apply(&self, release: &mut Grouping) -> Result<()> {
        describe(release, &self.description)?;
        if let Some(day) = &self.target_at {
            release.target_at = given(day).map(read_day).transpose()?;
        }
        Ok(())
    }
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct NewGrouping<F> {
    /// Unlike that of any other, whatever the case.
    pub name: String,
    #[serde(flatten)]
    pub fields: F,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GroupingUpdate<F> {
    /// Its name or id.
    pub id: String,
    /// A new name.
    pub name: Option<String>,
    #[serde(flatten)]
    pub fields: F,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Ship {
    /// The release's name or id.
    pub id: String,
    /// Where its open tickets go: another release that is not released, or null or "" for none.
    /// Required if it has any.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub move_open_to: Option<Option<String>>,
    /// Who acts. Default "user".
    pub actor: Option<String>,
}

impl Draft<'_> {
    pub fn create_grouping<F: GroupingFields>(
        &mut self,
        new: &NewGrouping<F>,
    ) -> Result<Arc<Grouping>> {
        let count = self.board.groupings().live(F::KIND).count();
        limits::count(&F::KIND.member(false), count + 1, limits::MOST_GROUPINGS)?;
        let id = (self.new_id)();
        let name = self.unused_name(F::KIND, &new.name, &id)?;
        let blank = Grouping { id, name, created_at: self.at, ..Grouping::default() };
        let mut grouping = Grouping { updated_at: self.at, ..blank.clone() };
        new.fields.apply(&mut grouping)?;
        Ok(self.put_grouping(F::KIND, blank.changed_to(grouping, self.at)))
    }

    pub fn update_grouping<F: GroupingFields>(
        &mut self,
        update: &GroupingUpdate<F>,
    ) -> Result<Arc<Grouping>> {
        let held = self.board.groupings().find(F::KIND, &update.id)?.clone();
        let mut wanted = Grouping::clone(&held);
        if let Some(name) = update.name.as_ref().filter(|name| **name != held.name) {
            wanted.name = self.unused_name(F::KIND, name, &held.id)?;
        }
        update.fields.apply(&mut wanted)?;
        Ok(self.change_grouping(F::KIND, &held, |grouping| *grouping = wanted))
    }

    pub fn set_archived(&mut self, project: &str, is_archived: bool) -> Result<Arc<Grouping>> {
        let held = self.board.groupings().find(Project, project)?.clone();
        let since = is_archived.then_some(held.archived_at.unwrap_or(self.at));
        Ok(self.change_grouping(Project, &held, |project| project.archived_at = since))
    }

    /// Also returns the open tickets that left it.
    pub fn ship(&mut self, request: &Ship) -> Result<(Arc<Grouping>, Vec<Slot>)> {
        let (release, actor) = (self.unreleased(&request.id)?, limits::actor(&request.actor)?);
        let members = self.board.members(Release, Some(&release.id)).iter();
        let open = members.filter(|slot| self.reader().is_open(&self.board[*slot])).collect_vec();
        let heir = match &request.move_open_to {
            _ if open.is_empty() => None,
            None => {
                let problem = match open.len() {
                    1 => "1 ticket is not done".into(),
                    count => format!("{count} tickets are not done"),
                };
                return Err(Error::invalid(format!("{problem} ({})", self.some_keys(&open)))
                    .advising("; send move_open_to: another release, or null for none")
                    .because(Reason::OpenTickets));
            }
            Some(other) => given(other).map(|name| self.unreleased(name)).transpose()?,
        };
        if heir.as_ref().is_some_and(|heir| heir.id == release.id) {
            let problem =
                "invalid move_open_to: the open tickets cannot move to the release itself";
            return Err(Error::invalid(problem).of_argument("move_open_to"));
        }
        for slot in &open {
            let mut edit = self.open_beside(*slot, &actor);
            self.file_under(&mut edit, Release, heir.as_ref().map(|heir| heir.id.clone()));
            self.record_changes(&mut edit, EventKind::Updated);
            self.save(edit);
        }
        let unlanded = self.reader().unlanded_in(&release.id).iter().collect_vec();
        if !unlanded.is_empty() {
            let keys = self.some_keys(&unlanded);
            self.warnings.push(format!("done, but not landed, and so not in the base: {keys}"));
        }
        let at = self.at;
        Ok((self.change_grouping(Release, &release, |it| it.released_at = Some(at)), open))
    }

    /// The tickets that left it when it was shipped stay where they are.
    pub fn reopen_release(&mut self, release: &str) -> Result<Arc<Grouping>> {
        let held = self.board.groupings().find(Release, release)?.clone();
        Ok(self.change_grouping(Release, &held, |release| release.released_at = None))
    }

    pub fn delete_release(&mut self, release: &str) -> Result<()> {
        let held = self.board.groupings().find(Release, release)?.clone();
        let members = self.board.members(Release, Some(&held.id));
        if !members.is_empty() {
            return Err(Error::invalid(format!(
                "release {} still has {} of the board's tickets, deleted ones included ({}); take them out first",
                text::excerpt(&held.name),
                slots::count(members),
                self.some_keys(&members.iter().collect_vec()),
            )));
        }
        let at = self.at;
        self.change_grouping(Release, &held, |release| {
            (release.deleted_at, release.description) = (Some(at), String::new());
        });
        Ok(())
    }

    pub(super) fn change_grouping(
        &mut self,
        kind: GroupingKind,
        held: &Grouping,
        change: impl FnOnce(&mut Grouping),
    ) -> Arc<Grouping> {
        let mut wanted = held.clone();
        change(&mut wanted);
        self.put_grouping(kind, held.changed_to(wanted, self.at))
    }

    pub(super) fn put_grouping(&mut self, kind: GroupingKind, grouping: Grouping) -> Arc<Grouping> {
        let before = self.board.groupings().get(kind, &grouping.id).cloned();
        let after = Arc::new(grouping);
        if before.as_ref() != Some(&after) {
            self.board.put_grouping(kind, after.clone());
            self.steps.push(Step::Grouping { kind, before, after: after.clone() });
        }
        after
    }

    /// A name that spelled another's id would never be found.
    fn unused_name(&self, kind: GroupingKind, name: &str, own: &Id) -> Result<String> {
        let name = text::one_line(limits::name("name", name.trim())?);
        let problem = match self.board.groupings().lookup(kind, &name).filter(|it| it.id != *own) {
            _ if name.is_empty() => format!("{kind} name is required"),
            Some(other) if other.is_named(&name) => format!("a {kind} named {name} already exists"),
            Some(_) => format!("{name} is the id of another {kind}"),
            None => return Ok(name),
        };
        Err(Error::invalid(problem).of_argument("name"))
    }

    fn unreleased(&self, reference: &str) -> Result<Arc<Grouping>> {
        let release = self.board.groupings().find(Release, reference)?;
        if release.released_at.is_some() {
            let name = text::excerpt(&release.name);
            return Err(Error::invalid(format!("release {name} is already released")));
        }
        Ok(release.clone())
    }

    fn some_keys(&self, tickets: &[Slot]) -> String {
        some_keys(tickets.iter().map(|slot| &self.board[*slot].key))
    }
}

pub fn some_keys<'a>(keys: impl ExactSizeIterator<Item = &'a String>) -> String {
    let more = keys.len().checked_sub(MOST_NAMED).filter(|more| *more > 0);
    keys.take(MOST_NAMED).cloned().chain(more.map(|more| format!("and {more} more"))).join(", ")
}

fn describe(grouping: &mut Grouping, sent: &Option<Option<String>>) -> Result<()> {
    if let Some(text) = sent {
        grouping.description =
            limits::prose("description", given(text).unwrap_or_default())?.into();
    }
    Ok(())
}

fn read_color(name: &str) -> Result<String> {
    let known = COLORS.into_iter().find(|color| color.eq_ignore_ascii_case(name));
    known.map(Into::into).ok_or_else(|| {
        let (name, all) = (text::excerpt(name), COLORS.join(", "));
        Error::invalid(format!("unknown color: {name} (use one of {all})")).of_argument("color")
    })
}

fn read_day(typed: &str) -> Result<String> {
    let day = typed.parse::<NaiveDate>().ok().map(|day| day.to_string());
    day.filter(|day| day == typed && day.len() == "2026-09-10".len()).ok_or_else(|| {
        let typed = text::excerpt(typed);
        Error::invalid(format!("target_at must be a date such as 2026-09-10, and is {typed}"))
            .of_argument("target_at")
    })
}
