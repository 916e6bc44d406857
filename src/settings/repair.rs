//! Makes working settings of any stored value, and says what it had to replace.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{
    AcceptBy, Column, DEFAULT_DATA_PATH, LONGEST_LEASE_SECONDS, OnAcceptance, RUN, Settings,
    find_column,
};
use crate::text;

pub(super) const TEAM_SETTINGS: [&str; 9] = [
    "ready_status",
    "active_status",
    "review_status",
    "done_status",
    "canceled_status",
    "claim_seconds",
    "on_acceptance",
    "accept_by",
    "guidance",
];

const DEFAULT_COLUMNS: [(&str, &str); 5] = [
    ("backlog", "Backlog"),
    ("todo", "To do"),
    ("in_progress", "In progress"),
    ("in_review", "In review"),
    ("done", "Done"),
];

impl Settings {
    pub fn repair(stored: &Value) -> (Self, Vec<String>) {
        let mut repair = Repair { stored, notes: Vec::new() };
        let default_columns = DEFAULT_COLUMNS.map(|(id, label)| Column {
            id: id.into(),
            label: label.into(),
            wip_limit: None,
        });
        let columns = repair.field("columns", read_columns, default_columns.to_vec());
        let column = |value: &Value| find_column(&columns, &scalar(value)?).map(str::to_owned);
        let role = |value: &Value| column(value).map(Some);
        let usual = |id: &str| columns.iter().any(|column| column.id == id).then(|| id.to_owned());
        let done = column(&stored["done_status"]).or_else(|| usual("done"));
        let spare = |value: &Value| role(value).filter(|id| *id != done && columns.len() > 1);
        let usual_canceled = spare(&json!("canceled")).or_else(|| spare(&json!("cancelled")));
        let canceled_status = repair.field("canceled_status", spare, usual_canceled.flatten());
        let last = columns.iter().rfind(|column| Some(&column.id) != canceled_status.as_ref());
        let last = last.unwrap_or(&columns[0]).id.clone();
        let priorities = ["low", "medium", "high", "urgent"].map(str::to_owned);

        let settings = Self {
            data_path: repair.field("data_path", read_path, DEFAULT_DATA_PATH.into()),
            id_prefix: repair.field("id_prefix", read_prefix, "KAN".into()),
            default_status: repair.field("default_status", column, columns[0].id.clone()),
            priorities: repair.field("priorities", read_priorities, priorities.to_vec()),
            agents_path: repair.field("agents_path", read_path, "agents".into()),
            ready_status: repair.field("ready_status", role, usual("todo")),
            active_status: repair.field("active_status", role, usual("in_progress")),
            review_status: repair.field("review_status", role, usual("in_review")),
            done_status: repair.field("done_status", column, usual("done").unwrap_or(last)),
            claim_seconds: repair.field("claim_seconds", read_seconds, 3600),
            on_acceptance: repair.field("on_acceptance", read_on_acceptance, OnAcceptance::Review),
            accept_by: repair.field("accept_by", read_word, AcceptBy::Anyone),
            guidance: repair.field("guidance", read_guidance, String::new()),
            canceled_status,
            columns,
        };
        repair.note_strangers(&json!(settings));
        repair.note_columns(&settings);
        (settings, repair.notes)
    }
}

struct Repair<'a> {
    stored: &'a Value,
    notes: Vec<String>,
}

impl Repair<'_> {
    fn field<T: serde::Serialize>(
        &mut self,
        name: &str,
        read: impl Fn(&Value) -> Option<T>,
        fallback: T,
    ) -> T {
        let value = &self.stored[name];
        read(value).unwrap_or_else(|| {
            if !value.is_null() && value != "" {
                self.notes.push(format!(
                    "settings: {name} cannot be {}; using {}",
                    text::excerpt(&value.to_string()),
                    text::excerpt(&json!(fallback).to_string()),
                ));
            }
            fallback
        })
    }

    fn note_columns(&mut self, settings: &Settings) {
        for entry in self.stored["columns"].as_array().into_iter().flatten() {
            let is_known = |name: &String| ["id", "label", "wip_limit"].contains(&name.as_str());
            let is_plain = entry.as_object().is_none_or(|fields| fields.keys().all(is_known));
            if !is_plain || scalar(entry.get("id").unwrap_or(entry)).is_none() {
                let entry = text::excerpt(&entry.to_string()).into_owned();
                self.notes.push(format!("settings: a column is {{id, label}}, not {entry}"));
            }
            let limit = &entry["wip_limit"];
            if !limit.is_null() && limit != "" && read_limit(limit).is_none() {
                let limit = text::excerpt(&limit.to_string()).into_owned();
                self.notes.push(format!("settings: wip_limit cannot be {limit}; using no limit"));
            }
        }
        let done = &settings.done_status;
        if [&settings.ready_status, &settings.active_status, &settings.review_status]
            .iter()
            .any(|role| role.as_ref() == Some(done))
        {
            self.notes.push(format!(
                "settings: {done} also counts as done; add a last column, or set done_status"
            ));
        }
    }

    fn note_strangers(&mut self, known: &Value) {
        match self.stored {
            Value::Null => {}
            Value::Object(fields) => {
                for name in fields.keys().filter(|name| known.get(name).is_none() && *name != RUN) {
                    let name = text::excerpt(name);
                    self.notes.push(format!("settings: {name} is no setting and is ignored"));
                }
            }
            _ => self
                .notes
                .push("settings: not a mapping of names to values; using the defaults".into()),
        }
    }
}

fn scalar(value: &Value) -> Option<String> {
    text::given(&text::of_scalar(value)).filter(|_| !value.is_boolean()).map(str::to_owned)
}

fn read_path(value: &Value) -> Option<String> {
    scalar(value).filter(|_| value.is_string())
}

fn read_prefix(value: &Value) -> Option<String> {
    let prefix = scalar(value)?.to_uppercase();
    let fits = prefix.starts_with(|first: char| first.is_ascii_uppercase())
        && prefix.chars().all(|letter| letter.is_ascii_alphanumeric());
    fits.then_some(prefix)
}

fn read_columns(value: &Value) -> Option<Vec<Column>> {
    let columns = value.as_array()?.iter().filter_map(|entry| {
        let id = scalar(entry.get("id").unwrap_or(entry))?;
        let label = scalar(&entry["label"]).unwrap_or_else(|| id.clone());
        Some(Column { id, label, wip_limit: read_limit(&entry["wip_limit"]) })
    });
    let columns = columns.unique_by(|column| column.id.clone()).collect_vec();
    (!columns.is_empty()).then_some(columns)
}

fn read_limit(value: &Value) -> Option<usize> {
    scalar(value)?.parse().ok().filter(|limit| *limit > 0)
}

/// A text, or a list of rules, as YAML reads lines that start with a dash.
fn read_guidance(value: &Value) -> Option<String> {
    let Some(rules) = value.as_array() else { return scalar(value) };
    let lines = rules.iter().map(|rule| Some(format!("- {}", scalar(rule)?)));
    Some(lines.collect::<Option<Vec<_>>>()?.join("\n"))
}

fn read_priorities(value: &Value) -> Option<Vec<String>> {
    let priorities = value.as_array()?.iter().filter_map(scalar).collect_vec();
    (!priorities.is_empty()).then_some(priorities)
}

fn read_seconds(value: &Value) -> Option<u64> {
    let seconds = scalar(value)?.parse().ok()?;
    (1..=LONGEST_LEASE_SECONDS).contains(&seconds).then_some(seconds)
}

fn read_on_acceptance(value: &Value) -> Option<OnAcceptance> {
    // YAML 1.1 tools rewrite a bare `off` as `false`.
    if value == false {
        return Some(OnAcceptance::Off);
    }
    read_word(value)
}

fn read_word<T: serde::de::DeserializeOwned>(value: &Value) -> Option<T> {
    serde_json::from_value(json!(scalar(value)?.to_lowercase())).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unusable_values_are_replaced_and_reported() {
        let stored = json!({
            "id_prefix": "9x", "default_status": "gone", "claim_seconds": 0, "colums": [],
            "columns": [{"id": " a "}, {"id": "a", "label": "Again"}, {"label": "No id"}, "shipped"],
        });
        let (settings, notes) = Settings::repair(&stored);
        assert_eq!(
            json!(settings.columns),
            json!([{"id": "a", "label": "a"}, {"id": "shipped", "label": "shipped"}])
        );
        assert_eq!((&*settings.id_prefix, &*settings.default_status), ("KAN", "a"));
        assert_eq!((settings.ready_status, &*settings.done_status), (None, "shipped"));
        assert_eq!(
            notes,
            [
                r#"settings: id_prefix cannot be "9x"; using "KAN""#,
                r#"settings: default_status cannot be "gone"; using "a""#,
                "settings: claim_seconds cannot be 0; using 3600",
                "settings: colums is no setting and is ignored",
                r#"settings: a column is {id, label}, not {"label":"No id"}"#,
            ]
        );
    }

    #[test]
    fn values_are_read_as_people_type_them() {
        let stored = json!({
            "id_prefix": " web2 ", "priorities": [3, 2, 1], "ready_status": "Backlog",
            "claim_seconds": "60", "on_acceptance": false,
        });
        let (settings, notes) = Settings::repair(&stored);
        assert_eq!(notes, [""; 0]);
        assert_eq!(settings.id_prefix, "WEB2");
        assert_eq!(settings.priorities, ["3", "2", "1"]);
        assert_eq!(settings.ready_status.as_deref(), Some("backlog"));
        assert_eq!((settings.claim_seconds, settings.on_acceptance), (60, OnAcceptance::Off));
        assert_eq!(Settings::repair(&settings.to_stored()).0, settings);
    }

    #[test]
    fn a_done_column_that_is_also_the_active_one_is_reported() {
        let (_, notes) = Settings::repair(&json!({ "columns": ["todo", "in_progress"] }));
        assert_eq!(
            notes,
            ["settings: in_progress also counts as done; add a last column, or set done_status"]
        );
    }

    #[test]
    fn the_done_role_never_falls_to_the_canceled_column() {
        for (stored, done, canceled) in [
            (json!({ "columns": ["todo", "shipped", "cancelled"] }), "shipped", Some("cancelled")),
            (json!({ "columns": ["a", "b", "c"], "canceled_status": "C" }), "b", Some("c")),
            (json!({ "canceled_status": "done" }), "done", None),
            (json!({ "columns": ["canceled"] }), "canceled", None),
        ] {
            let (settings, _) = Settings::repair(&stored);
            assert_eq!(
                (&*settings.done_status, settings.canceled_status.as_deref()),
                (done, canceled)
            );
            assert_eq!(Settings::repair(&settings.to_stored()).0, settings);
        }
    }

    #[test]
    fn limits_and_guidance_are_read_as_people_type_them() {
        let columns = json!([{ "id": "a", "wip_limit": "3" }, { "id": "b", "wip_limit": -1 }]);
        let stored =
            json!({ "columns": columns, "guidance": ["Test it", "Say why"], "accept_by": "Other" });
        let (settings, notes) = Settings::repair(&stored);
        assert_eq!((settings.wip_limit("a"), settings.wip_limit("b")), (Some(3), None));
        assert_eq!(
            (&*settings.guidance, settings.accept_by),
            ("- Test it\n- Say why", AcceptBy::Other)
        );
        assert_eq!(notes, ["settings: wip_limit cannot be -1; using no limit"]);
    }

    #[test]
    fn unused_team_settings_are_not_stored() {
        let stored = Settings::default().to_stored();
        let names = stored.as_object().unwrap().keys().join(" ");
        assert_eq!(names, "data_path id_prefix default_status columns priorities agents_path");
    }
}
