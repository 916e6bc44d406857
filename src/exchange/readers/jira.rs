//! What is peculiar to Jira's sheets: account ids for names, and many columns of its own affairs.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use super::columns::{JIRA_KEYS, custom_field};
use super::grid::Row;
use crate::board::rules::import::vocabulary::{is_among, word};
use crate::text;

/// Columns about the project, the ids of people, and what only repeats other columns.
const NOISE_IN_NAME: [&str; 4] = ["project", "proyecto", "projet", "projekt"];
const NOISE: &str = "votes votos stimmen lastviewed vistaporultimavez dernieraffichage \
    ultimavisualizacao zuletztangezeigt watchers interesados observateurs seguidores beobachter \
    workratio relaciondetrabajo ratiodutravailreelcomparealestimation razaotrabalhada \
    verhaltnistatsachlicherzugeschatzterarbeit statuscategorychanged categoriadeestadocambiada \
    categoriedetatmodifiee categoriadostatusalterada logwork registrarhorasdetrabajo \
    arbeitprotokollieren parentsummary rank rankobsolete globalrank issuecolor epiccolor \
    epiccolour epicstatus development desarrollo";
const MENTION: &str = "[~accountid:";
const MOST_ACCOUNTS: usize = 100_000;

pub fn is_header(header: &Row) -> bool {
    header.texts().any(|name| is_among(JIRA_KEYS, &word(name)))
}

pub fn is_noise_column(name: &str) -> bool {
    let custom = custom_field(name);
    let (name, own) = (custom.unwrap_or(name), word(custom.unwrap_or(name)));
    is_among(NOISE, &own)
        || name.starts_with('Σ')
        || name.starts_with("[CHART]")
        || custom.is_none() && NOISE_IN_NAME.iter().any(|part| own.contains(part))
}

/// What is worth keeping of a cell that no field takes.
pub fn readable(cell: &str) -> Option<&str> {
    let cell = cell.trim();
    let is_rank = cell.split_once('|').is_some_and(|(bucket, rank)| {
        bucket.len() == 1 && rank.contains(':') && !rank.contains(' ')
    });
    let is_dump = cell.starts_with("com.atlassian.") || cell.contains("_*:*_");
    if is_rank || is_dump || is_account(cell) || ["0", "0.0", "{}"].contains(&cell) {
        return None;
    }
    // An attachment is its time, its author, its name and its address.
    let file = cell.splitn(3, ';').collect_tuple().map(|(_, _, file)| file);
    Some(file.filter(|file| file.contains(";http") && !cell.contains('\n')).unwrap_or(cell))
}

/// As `5b10a2844c20165700ede21f`, or a uuid after a prefix and a colon.
fn is_account(text: &str) -> bool {
    let id = text.rsplit(':').next().unwrap_or(text);
    let is_hex = id.len() == 24 && id.bytes().all(|digit| digit.is_ascii_hexdigit());
    text.len() <= 128 && (is_hex || id != text && uuid::Uuid::try_parse(id).is_ok())
}

/// The names of people, by their account ids.
#[derive(Default)]
pub struct Accounts(HashMap<String, String>);

impl Accounts {
    /// In every language, the columns of a role's ids come right after those of its names.
    pub fn learn(header: &Row, rows: impl Iterator<Item = Row>) -> Self {
        let runs = header.cells.iter().chunk_by(|(_, name)| name);
        let runs = runs.into_iter().filter_map(|(name, cells)| {
            let (first, last) = cells.map(|(place, _)| *place).minmax().into_option()?;
            let is_ids = text::words(name).any(|part| part.eq_ignore_ascii_case("id"));
            is_ids.then_some(first..last + 1)
        });
        let named =
            |run: Range<usize>| run.clone().map(move |place| (place, place.checked_sub(run.len())));
        let name_places: HashMap<_, _> = runs.flat_map(named).collect();
        let mut names = HashMap::new();
        for row in rows {
            for (place, id) in row.cells.iter().filter(|(_, cell)| is_account(cell)) {
                let name = name_places.get(place).and_then(|place| row.cell((*place)?));
                if let Some(name) = name.filter(|_| names.len() < MOST_ACCOUNTS) {
                    names.insert(id.clone(), text::excerpt(name.trim()).into());
                }
            }
        }
        Self(names)
    }

    /// Someone whom the sheet never names is told apart by the end of their id.
    pub fn name(&self, account: &str) -> String {
        match self.0.get(account) {
            Some(name) => name.clone(),
            None if is_account(account) => format!("Jira user {}", &account[account.len() - 4..]),
            None => account.into(),
        }
    }

    /// With `@Ann` for each `[~accountid:…]`.
    pub fn with_names(&self, markup: &str) -> String {
        let mut parts = markup.split(MENTION);
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |text, part| {
            match part.split_once(']').filter(|(id, _)| is_account(id)) {
                Some((id, rest)) => text + "@" + &self.name(id) + rest,
                None => text + MENTION + part,
            }
        })
    }
}
