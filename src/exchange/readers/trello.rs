//! Trello: a board's export in JSON.
//!
//! A card's list is its status, and its checklists are its conditions. A card that is marked
//! complete is done, and what is archived and not done comes in deleted.

use std::collections::HashMap;

use itertools::Itertools;
use serde_json::Value;

use crate::board::Stamp;
use crate::board::rules::import::size::MOST_TICKETS;
use crate::board::rules::import::{Record, Remark, vocabulary};
use crate::error::Result;
use crate::exchange::fields::{Fields, show};
use crate::exchange::input::Input;
use crate::exchange::{Reading, json};
use crate::text;

/// Trello allows far fewer. An id in the file costs more here than there.
const MOST_ENTRIES: usize = 10 * MOST_TICKETS;

/// The texts of a list's objects, by the id in one of their fields.
type ById<'a> = HashMap<String, Vec<&'a str>>;

struct Export<'a> {
    input: &'a Input,
    /// The name of each list, and whether it is archived.
    lists: HashMap<String, (String, bool)>,
    /// The names of members, custom fields and the options of those.
    names: HashMap<String, String>,
    checklists: ById<'a>,
    comments: ById<'a>,
}

pub fn read(input: &Input, reading: &mut Reading<'_>) -> Result<()> {
    let board = input.values().next().transpose()?.unwrap_or_default();
    if json::member(board, "cards").and(json::member(board, "lists")).is_none() {
        return Err(input.fault(0, "there are no lists and cards; export the whole board as JSON"));
    }
    let mut export = Export::index(input, board)?;
    let (mut positions, mut unseen_comments) = (Vec::new(), 0_u64);
    for part in json::listed(board, "cards") {
        let mut card = Fields::parse(input, part)?;
        positions.push(position(card.take("pos").as_ref()));
        let counted = card.take("badges").and_then(|badges| badges["comments"].as_u64());
        let record = export.card(card)?;
        let unseen = counted.unwrap_or(0).saturating_sub(record.comments.len() as u64);
        unseen_comments = unseen_comments.saturating_add(unseen);
        reading.add(input, input.offset(part), record)?;
    }
    let placed = positions.into_iter().zip(std::mem::take(&mut reading.records));
    reading.records = placed.sorted_by_key(|(position, _)| *position).map(|(_, one)| one).collect();
    reading.note_unseen_comments(unseen_comments, "Trello exports only the latest 1,000 actions");
    Ok(())
}

impl<'a> Export<'a> {
    fn index(input: &'a Input, board: &'a str) -> Result<Self> {
        let (lists, names, checklists, comments) = Default::default();
        let mut export = Self { input, lists, names, checklists, comments };
        let mut count = 0;
        for kind in ["lists", "members", "customFields", "checklists", "actions"] {
            for part in json::listed(board, kind) {
                let mut fields = Fields::parse(input, part)?;
                let (id, options) = (fields.text("id").unwrap_or_default(), fields.all("options"));
                count += 1 + options.len();
                input.expect_at_most(
                    fields.offset,
                    count,
                    MOST_ENTRIES,
                    "entries beside the cards",
                )?;
                let name = short(&fields.prose("username name"));
                match kind {
                    "lists" => drop(export.lists.insert(id, (name, fields.flag("closed")))),
                    "checklists" => {
                        export.checklists.entry(fields.prose("idcard")).or_default().push(part);
                    }
                    "actions" if fields.prose("type") == "commentCard" => {
                        let card = show(&fields.take("data").unwrap_or_default()["card"]["id"]);
                        export.comments.entry(card).or_default().push(part);
                    }
                    "actions" => {}
                    _ => {
                        let named =
                            |one: &Value| (show(&one["id"]), short(&show(&one["value"]["text"])));
                        export.names.extend(options.iter().map(named).chain([(id, name)]));
                    }
                }
            }
        }
        Ok(export)
    }

    /// The fields that it does not read are Trello's own, and one is the card's secret mail address.
    fn card(&mut self, mut card: Fields<'_>) -> Result<Record> {
        let id = card.required("id")?;
        let (list, is_list_archived) = self.lists.get(&card.prose("idlist")).cloned().unzip();
        let is_finished =
            card.flag("duecomplete") || list.as_deref().is_some_and(vocabulary::means_done);
        let name = |id: &str| self.names.get(id).cloned();
        let label = |label: &Value| {
            [&label["name"], &label["color"]].map(show).into_iter().find(|text| !text.is_empty())
        };
        // An id starts with the second in which it was made.
        let made = id.get(..8).filter(|_| id.len() == 24);
        let made = made.and_then(|seconds| i64::from_str_radix(seconds, 16).ok());
        let mut record = Record {
            id: card.text("idshort").unwrap_or(id.clone()),
            title: card.required("name")?,
            description: card.prose("desc"),
            is_withheld: card.flag("istemplate") || text::given(&list).is_none(),
            status: list,
            is_finished,
            // People archive what they have finished, and that is still its history.
            is_deleted: !is_finished && (card.flag("closed") || is_list_archived == Some(true)),
            labels: card.all("labels").iter().filter_map(label).collect(),
            assignees: card.texts("idmembers").iter().filter_map(|id| name(id)).collect(),
            author: name(&card.prose("idmembercreator")),
            created_at: made.map(|seconds| Stamp::from_millis(seconds * 1000)),
            updated_at: card.time("datelastactivity")?,
            closed_at: card.time("datecompleted")?,
            due: card.time("due")?,
            ..Record::default()
        };
        record.extras.extend(card.text("start").map(|start| ("start".into(), start)));
        for item in card.all("customfielditems") {
            let typed = item["value"].as_object().and_then(|value| value.values().next());
            let value = typed.map(show).or_else(|| name(&show(&item["idValue"])));
            record.extras.extend(name(&show(&item["idCustomField"])).zip(value));
        }
        for attachment in card.all("attachments") {
            record.keep("attachment", show(&attachment["url"]));
        }
        record.extras.extend(card.text("shorturl url").map(|url| ("url".into(), url)));
        self.add_checklists(&id, &mut record)?;
        for part in self.comments.remove(&id).unwrap_or_default().into_iter().rev() {
            let mut action = Fields::parse(self.input, part)?;
            let (author, at) = (action.names("membercreator").pop(), action.time("date")?);
            let body = show(&action.take("data").unwrap_or_default()["text"]);
            record.comments.push(Remark { author, at, body, account: None });
        }
        Ok(record)
    }

    /// Of several checklists, each one's name starts its conditions.
    fn add_checklists(&mut self, card: &str, record: &mut Record) -> Result<()> {
        let parts = self.checklists.remove(card).unwrap_or_default();
        for part in &parts {
            let mut list = Fields::parse(self.input, part)?;
            let group = list.text("name").filter(|_| parts.len() > 1);
            let group = group.map(|name| format!("{}: ", short(&name))).unwrap_or_default();
            let items = list.all("checkitems").into_iter();
            for item in items.sorted_by_key(|item| position(item.get("pos"))) {
                let text = show(&item["name"]);
                if !text.trim().is_empty() {
                    record.conditions.push((format!("{group}{text}"), item["state"] == "complete"));
                }
            }
            list.expect_few(record.conditions.len())?;
        }
        Ok(())
    }
}

/// Positions are fractions that are never negative, and the bits of those sort as they do.
fn position(value: Option<&Value>) -> u64 {
    value.and_then(Value::as_f64).unwrap_or(0.0).to_bits()
}

/// For a name that many cards repeat.
fn short(name: &str) -> String {
    text::excerpt(name.trim()).into()
}
