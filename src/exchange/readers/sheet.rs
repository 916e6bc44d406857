//! A sheet with a row for each ticket: the exports of Linear, Jira and GitLab, our own, and people's.

use std::collections::HashMap;

use itertools::Itertools;

use super::checklist;
use super::columns::{self, Column};
use super::grid::{Grid, Row};
use super::jira::{self, Accounts};
use crate::board::rules::import::size::MOST_TICKETS;
use crate::board::rules::import::vocabulary::{self, means_canceled, means_done};
use crate::board::rules::import::{Record, Remark};
use crate::board::{Field, Id, Name};
use crate::error::Result;
use crate::exchange::fields::Fields;
use crate::exchange::input::Input;
use crate::exchange::{ColumnChoice, Reading, dates};
use crate::text;

const TIMES: [Column; 6] = [
    Column::Created,
    Column::Updated,
    Column::Started,
    Column::Completed,
    Column::Due,
    Column::NotBefore,
];

/// The fields that a sheet tells only if it has one of these columns.
const TOLD_BY: [(Field, &[Column]); 16] = [
    (Field::Description, &[Column::Description]),
    (Field::Status, &[Column::Status, Column::Category]),
    (Field::Priority, &[Column::Priority]),
    (Field::Assignee, &[Column::Assignee]),
    (Field::Labels, &[Column::Labels]),
    (Field::ParentId, &[Column::Parent]),
    (Field::BlockedBy, &[Column::BlockedBy, Column::Blocks]),
    (Field::Acceptance, &[Column::Acceptance]),
    (Field::Checked, &[Column::Acceptance]),
    (Field::Due, &[Column::Due]),
    (Field::NotBefore, &[Column::NotBefore]),
    (Field::Result, &[Column::Result]),
    (Field::ReleaseNote, &[Column::ReleaseNote]),
    (Field::Project, &[Column::Project]),
    (Field::Release, &[Column::Release]),
    (Field::DeletedAt, &[Column::Archived, Column::Deleted]),
];

struct Heading {
    name: String,
    is_named: bool,
    /// `None` goes to the description.
    column: Option<Column>,
    key: String,
    rank: usize,
}

struct Sheet<'a> {
    input: &'a Input,
    headings: Vec<Heading>,
    /// Of a sheet from Jira.
    accounts: Option<Accounts>,
}

pub fn read(input: &Input, reading: &mut Reading<'_>) -> Result<()> {
    let choices = reading.options.columns;
    let Some(grid) = Grid::find(input, |row| columns::rate(row.texts(), choices))? else {
        let cause = "no header row has a column named Title or Summary; if this is a sheet, name \
                     the column of its titles with --column 'Their name=title'";
        return Err(input.fault(0, cause));
    };
    let left =
        grid.above.iter().map(|row| row.texts().join(" ")).filter(|row| !row.starts_with("sep="));
    let left = left.map(|row| {
        format!("{:?} stands above the header and is no ticket", text::excerpt(row.trim()))
    });
    reading.findings.warnings.extend(left);

    let sheet = Sheet::new(input, &grid, choices)?;
    let order = reading.options.dates.or_else(|| {
        let is_time = |place: usize| sheet.column(place).is_some_and(|one| TIMES.contains(&one));
        let mut cells =
            first_rows(&grid).flat_map(|row| row.cells).filter(|(place, _)| is_time(*place));
        cells.find_map(|(_, cell)| dates::order_of(&cell))
    });
    let untold = TOLD_BY.iter().filter(|(_, columns)| !columns.iter().any(|one| sheet.has(*one)));
    let untold = untold.map(|(field, _)| Name::from(*field)).collect_vec();
    let has_status = !untold.contains(&Field::Status.into());
    // Any column that is not known could be the one that says which rows are finished.
    let is_unsure = !has_status && sheet.unknown_names().next().is_some();
    let is_from_forge =
        sheet.unknown_names().any(|name| vocabulary::word(name) == "authorusername");
    reading.findings.warnings.extend((!has_status).then(|| {
        let unknown = sheet.unknown_names().unique().join(", ");
        match is_unsure {
            true => format!(
                "no status column was found; if it is one of {}, name it with --column 'Their name=status'",
                text::clip(&unknown, 300)
            ),
            false => "the sheet has no status column, so new tickets go to the default one".into(),
        }
    }));

    let (mut keys, mut titles) = (HashMap::new(), HashMap::new());
    for row in grid.rows() {
        let mut fields = sheet.fields(row?)?;
        fields.dates = order;
        let (offset, number) = (fields.offset, fields.text("number"));
        let id = fields.text("id").or(number.clone());
        let mut record = sheet.ticket(fields)?;
        record.id = id.unwrap_or_else(|| {
            let count =
                titles.entry(record.title.clone()).and_modify(|count| *count += 1).or_insert(1);
            format!("row-{:.8}", Id::derived(&format!("{count} {}", record.title)).to_string())
        });
        (record.is_untrusted, record.untold) = (is_unsure || is_from_forge, untold.clone());
        keys.extend(number.map(|number| (number, record.id.clone())));
        reading.add(input, offset, record)?;
    }
    for parent in reading.records.iter_mut().filter_map(|record| record.parent.as_mut()) {
        if let Some(key) = keys.get(parent) {
            parent.clone_from(key);
        }
    }
    Ok(())
}

/// For a look ahead. A bad row is reported when its turn comes.
fn first_rows(grid: &Grid<'_>) -> impl Iterator<Item = Row> {
    grid.rows().map_while(Result::ok).take(MOST_TICKETS)
}

impl<'a> Sheet<'a> {
    fn new(input: &'a Input, grid: &Grid<'_>, choices: &[ColumnChoice]) -> Result<Self> {
        let header = &grid.header;
        if let Some(lost) = choices.iter().find(|one| !header.texts().any(|name| one.is_for(name)))
        {
            let names = header.texts().map(str::trim).unique().join(", ");
            let cause =
                format!("no column is named {:?}, among {}", lost.name, text::clip(&names, 1000));
            return Err(input.fault(header.offset, cause));
        }
        let is_jira = jira::is_header(header);
        let heading = |place: usize| {
            let name = header.cell(place).unwrap_or_default().trim();
            let is_noise =
                || (is_jira && jira::is_noise_column(name)).then_some((Column::Ignore, 0));
            let (column, rank) = columns::identify(name, choices).or_else(is_noise).unzip();
            let is_named = !name.is_empty();
            let name = match columns::custom_field(name).unwrap_or(name) {
                "" => format!("Column {}", place + 1),
                name => name.into(),
            };
            let key = column.map(Column::key).unwrap_or_default();
            // These keep their places among the unknown columns, as extras that may be superseded.
            let rank = rank.filter(|_| !matches!(column, Some(Column::Project | Column::Release)));
            Heading { name, is_named, column, key, rank: rank.unwrap_or(0) }
        };
        let accounts = is_jira.then(|| Accounts::learn(header, first_rows(grid)));
        Ok(Self { input, headings: (0..header.width).map(heading).collect(), accounts })
    }

    fn column(&self, place: usize) -> Option<Column> {
        self.headings.get(place)?.column
    }

    fn has(&self, column: Column) -> bool {
        self.headings.iter().any(|heading| heading.column == Some(column))
    }

    fn unknown_names(&self) -> impl Iterator<Item = &str> {
        let unknown = self.headings.iter().filter(|one| one.column.is_none() && one.is_named);
        unknown.map(|heading| heading.name.as_str())
    }

    fn fields(&self, row: Row) -> Result<Fields<'a>> {
        let columns = self.headings.len();
        if row.cells.last().is_some_and(|(place, _)| *place >= columns) {
            let cause = format!(
                "this row has {} cells and the header {columns}; quote a text that holds the separator",
                row.width
            );
            return Err(self.input.fault(row.offset, cause));
        }
        let cells = row.cells.into_iter().filter_map(|(place, cell)| {
            let heading = &self.headings[place];
            let cell = match (heading.column, &self.accounts) {
                (Some(Column::Ignore), _) => return None,
                (None, Some(accounts)) => accounts.with_names(jira::readable(&cell)?),
                (_, Some(accounts)) => accounts.with_names(&cell),
                (_, None) => cell,
            };
            Some((heading, cell))
        });
        let cells = cells.sorted_by_key(|(heading, _)| heading.rank);
        let entries = cells.map(|(one, cell)| (one.key.clone(), one.name.clone(), cell.into()));
        Ok(Fields::keyed(self.input, row.offset, entries))
    }

    fn ticket(&self, mut fields: Fields<'_>) -> Result<Record> {
        let category = fields.text("category");
        let mut record = Record {
            title: fields.required("title")?,
            description: fields.prose("description"),
            status: fields.text("status"),
            is_finished: category.as_deref().is_some_and(means_done),
            category,
            priority: fields.text("priority"),
            labels: fields.words("labels")?,
            assignees: fields.texts("assignee"),
            author: fields.text("author"),
            created_at: fields.time("created")?,
            updated_at: fields.time("updated")?,
            due: fields.time_or_leave("due")?,
            not_before: fields.time_or_leave("notbefore")?,
            is_withheld: fields
                .text("paused")
                .is_some_and(|cell| !["no", "false", "0"].iter().any(|no| text::same(&cell, no))),
            started_at: fields.time_or_leave("started")?,
            closed_at: fields.time_or_leave("completed")?,
            parent: fields.text("parent"),
            blockers: fields.words("blockedby")?,
            blocks: fields.words("blocks")?,
            result: fields.text("result"),
            release_note: fields.text("releasenote"),
            ..Record::default()
        };
        for (key, place) in [("project", &mut record.project), ("release", &mut record.release)] {
            let cells = fields.peek_all(key);
            *place = cells.first().map(|(_, name)| name.clone());
            // A ticket is in one only, so the description names them all if there are more.
            record.superseded.extend(cells.into_iter().exactly_one().map(|(heading, _)| heading));
        }
        if self.accounts.is_some() {
            // The parent's number, who typed in what the reporter had to say, and what every row repeats.
            fields.discard(|name| ["parent", "author", "project"].contains(&name));
        }
        match fields.text("resolution") {
            Some(resolution) if means_canceled(&resolution) => {
                let status = record.status.replace(resolution);
                record.extras.extend(status.map(|status| ("Status".into(), status)));
            }
            Some(resolution) if !means_done(&resolution) => record.keep("Resolution", resolution),
            // Without a category, only this tells that a status of their own making is an end.
            Some(_) => {
                let is_known = record.status.as_deref().and_then(vocabulary::meaning).is_some();
                record.is_finished |= record.category.is_none() && !is_known;
            }
            None => {}
        }
        // Linear archives finished work by itself, and that is still its history.
        let archived = fields.time_or_leave("archived")?;
        record.is_deleted = fields.time_or_leave("deleted")?.is_some()
            || archived.is_some() && record.closed_at.is_none();
        record.extras.extend(archived.map(|at| ("Archived".into(), at.to_string())));
        checklist::read(&fields.prose("acceptance"), "Acceptance criteria", &mut record);
        for cell in fields.texts("comment") {
            let signed = cell.splitn(3, ';').collect_tuple().and_then(|(at, account, body)| {
                let at = Some(dates::read(at, fields.dates).ok()?);
                let name = self.accounts.as_ref().map_or(account.into(), |all| all.name(account));
                let account = (name != account).then(|| account.into());
                Some(Remark { author: Some(name), account, at, body: body.trim().into() })
            });
            record.comments.push(signed.unwrap_or(Remark { body: cell, ..Remark::default() }));
        }
        Ok(fields.finish(record))
    }
}
