//! Reads arguments as people and `iii trigger` send them, by each function's own schema.

use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::size;
use crate::error::{Error, Result};
use crate::text::{self, of_scalar};

/// Names that callers take for each other.
const ALIASES: [(&str, &str); 6] = [
    ("actor", "author"),
    ("id", "ticket_id"),
    ("exclude_actor", "exclude_author"),
    ("parent_id", "parent"),
    ("project_id", "project"),
    ("release_id", "release"),
];
/// Lists of sentences, in which a comma separates nothing.
const UNSPLIT: [&str; 2] = ["acceptance", "add_acceptance"];
/// Lists that null empties, where it leaves any other alone.
const EMPTIED_BY_NULL: [&str; 1] = ["repos"];
/// Texts that the word `null` clears, where it comes from a command line or a model. No title is among them.
pub const CLEARED_BY_WORD: [&str; 13] = [
    "assignee",
    "parent",
    "parent_id",
    "project",
    "project_id",
    "release",
    "release_id",
    "move_open_to",
    "due",
    "not_before",
    "target_at",
    "result",
    "release_note",
];
/// Safeguards, which an unset shell variable must not switch off.
const NEVER_BLANK: [&str; 3] = ["claim_id", "if_unchanged_since", "idempotency_key"];

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Text,
    /// One of a few words.
    Word(Vec<String>),
    Count,
    Flag,
    /// Of texts; with `objects`, also of objects.
    List {
        objects: bool,
    },
    Any,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub kind: Kind,
    pub is_required: bool,
    pub description: String,
    alias: Option<&'static str>,
}

#[derive(Debug)]
pub struct Signature(pub Vec<Parameter>);

/// Arguments in their declared types, and a note for each one that the function does not take.
pub struct Arguments {
    pub values: Map<String, Value>,
    pub strangers: Vec<String>,
}

impl Signature {
    pub fn new(schema: &Value) -> Self {
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        let properties = schema["properties"].as_object().into_iter().flatten();
        let parameters = properties.map(|(name, property)| {
            let twins = ALIASES.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]);
            let mut aliases = twins.filter(|(own, _)| own == name).map(|(_, alias)| alias);
            Parameter {
                name: name.clone(),
                kind: Kind::of(property, schema),
                is_required: required.iter().any(|required| required == name),
                description: property["description"].as_str().unwrap_or_default().into(),
                alias: aliases.find(|alias| schema["properties"].get(alias).is_none()),
            }
        });
        Self(parameters.collect())
    }

    /// For a function on which the other name would mean something else.
    pub fn forbid_alias(&mut self, alias: &str) {
        for parameter in &mut self.0 {
            parameter.alias.take_if(|own| *own == alias);
        }
    }

    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.0.iter().find(|parameter| parameter.name == name || parameter.alias == Some(name))
    }

    pub fn read(&self, payload: Value) -> Result<Arguments> {
        size::check(&payload)?;
        let mut sent = match payload {
            Value::Object(sent) => sent,
            Value::Null => Map::new(),
            other => {
                return Err(Error::invalid(format!(
                    "invalid arguments: expected an object, got {}",
                    quote(&other)
                )));
            }
        };
        let mut values = Map::new();
        let mut missing = None;
        for parameter in &self.0 {
            let own = sent.shift_remove(&parameter.name);
            let value = match (own, parameter.alias) {
                (own @ (None | Some(Value::Null)), Some(alias)) => sent.shift_remove(alias).or(own),
                (own, _) => own,
            };
            match value {
                None | Some(Value::Null) if parameter.is_required => {
                    missing = missing.or(Some(parameter))
                }
                // Only text tells null from absent: `assignee: null` unassigns.
                Some(value) if !value.is_null() || parameter.kind == Kind::Text => {
                    values.insert(parameter.name.clone(), parameter.coerce(value)?);
                }
                Some(_) if EMPTIED_BY_NULL.contains(&&*parameter.name) => {
                    values.insert(parameter.name.clone(), Value::Array(Vec::new()));
                }
                _ => {}
            }
        }
        let strangers = sent.keys().filter(|name| !name.starts_with('_'));
        let strangers = strangers.take(10).map(|name| self.describe_stranger(name)).collect_vec();
        if let Some(Parameter { name, description, .. }) = missing {
            let hints =
                [format!("missing field `{name}`"), description.trim_end_matches('.').into()];
            return Err(Error::invalid(hints.iter().chain(&strangers).join("; ")).of_argument(name));
        }
        Ok(Arguments { values, strangers })
    }

    fn describe_stranger(&self, name: &str) -> String {
        let name = text::excerpt(name);
        if let Some(meant) = self.parameter(&name) {
            return format!(
                "unknown argument `{name}`: `{}` was also sent, and counts",
                meant.name
            );
        }
        let likeness =
            |parameter: &&Parameter| strsim::jaro_winkler(&name.to_lowercase(), &parameter.name);
        let closest = self.0.iter().max_by(|one, other| likeness(one).total_cmp(&likeness(other)));
        match closest.filter(|closest| likeness(closest) > 0.8) {
            Some(likely) => format!("unknown argument `{name}`: did you mean `{}`?", likely.name),
            None if self.0.is_empty() => format!("unknown argument `{name}`: this takes none"),
            None => {
                let names = self.0.iter().map(|parameter| &parameter.name).join(", ");
                format!("unknown argument `{name}`: this takes {names}")
            }
        }
    }
}

impl Arguments {
    /// For a caller who can be told at once, or whom a silent slip would cost too much.
    pub fn refuse_strangers(self) -> Result<Self> {
        if self.strangers.is_empty() {
            Ok(self)
        } else {
            Err(Error::invalid(self.strangers.join("; ")))
        }
    }
}

/// The typed request in arguments that a signature has read.
pub fn parse<T: DeserializeOwned>(values: Map<String, Value>) -> Result<T> {
    serde_json::from_value(values.into())
        .map_err(|cause| Error::invalid(format!("invalid arguments: {cause}")))
}

impl Parameter {
    pub fn coerce(&self, value: Value) -> Result<Value> {
        let coerced = match (&self.kind, &value) {
            (_, Value::String(blank))
                if blank.trim().is_empty() && NEVER_BLANK.contains(&&*self.name) =>
            {
                let name = &self.name;
                return Err(Error::invalid(format!(
                    "invalid {name}: it is empty; give one, or leave it out"
                )));
            }
            (Kind::Any, _) | (Kind::Text, Value::String(_) | Value::Null) => return Ok(value),
            // `limit=` on a command line
            (Kind::Word(_) | Kind::Count, Value::String(blank)) if blank.trim().is_empty() => {
                Some(Value::Null)
            }
            (Kind::Text, _) => of_scalar(&value).map(Value::from),
            (Kind::Word(words), _) => {
                let word = of_scalar(&value).map(|word| word.trim().to_lowercase());
                word.filter(|word| words.contains(word)).map(Value::from)
            }
            (Kind::Count, _) => of_scalar(&value).and_then(|digits| {
                digits.trim().trim_end_matches(".0").parse::<u64>().ok().map(Value::from)
            }),
            (Kind::Flag, _) => {
                of_scalar(&value).and_then(|word| match word.trim().to_lowercase().as_str() {
                    "true" | "yes" | "1" => Some(true.into()),
                    "false" | "no" | "0" => Some(false.into()),
                    _ => None,
                })
            }
            (Kind::List { objects }, Value::Array(items)) => {
                items.iter().map(|item| list_item(item, *objects)).collect()
            }
            (Kind::List { .. }, Value::String(text)) => return self.list_in(text),
            (Kind::List { .. }, _) => of_scalar(&value).map(|text| vec![text].into()),
        };
        coerced.ok_or_else(|| {
            Error::invalid(format!(
                "invalid {}: expected {}, got {}",
                self.name,
                self.kind,
                quote(&value)
            ))
            .of_argument(&self.name)
        })
    }

    /// A list as a command line has it, or as a model that quoted it: JSON, or else plain text.
    fn list_in(&self, text: &str) -> Result<Value> {
        let has_commas = !UNSPLIT.contains(&self.name.as_str());
        if let Some(inner) = text.trim_start().strip_prefix('[') {
            match size::parse(text)? {
                Ok(list) => return self.coerce(list),
                // Split at its commas, this would give names with brackets and quotes in them.
                Err(cause) if has_commas && inner.trim_start().starts_with(['"', '{']) => {
                    return Err(Error::invalid(format!(
                        "invalid {}: not a JSON list: {cause}",
                        self.name
                    )));
                }
                Err(_) => {}
            }
        }
        let items = text.split(|letter| letter == ',' && has_commas);
        size::check_count(items.clone().count())?;
        Ok(items.filter(|item| !item.trim().is_empty()).collect())
    }
}

fn list_item(item: &Value, objects: bool) -> Option<Value> {
    match item.as_object() {
        Some(fields) if objects => {
            let read = |field: &Value| of_scalar(field).map_or_else(|| field.clone(), Value::from);
            Some(fields.iter().map(|(name, field)| (name, read(field))).collect())
        }
        _ => of_scalar(item).map(Value::from),
    }
}

fn quote(value: &Value) -> String {
    text::excerpt(&value.to_string()).into()
}

impl Kind {
    fn of(property: &Value, root: &Value) -> Self {
        let inner = property["anyOf"].get(0).or(property["allOf"].get(0));
        let target =
            property["$ref"].as_str().and_then(|path| root.pointer(path.trim_start_matches('#')));
        if let Some(inner) = inner.or(target) {
            return Self::of(inner, root);
        }
        if let Ok(words) = serde_json::from_value(property["enum"].clone()) {
            return Self::Word(words);
        }
        match property["type"].get(0).unwrap_or(&property["type"]).as_str() {
            Some("string") => Self::Text,
            Some("integer") => Self::Count,
            Some("boolean") => Self::Flag,
            Some("array") => Self::List { objects: property["items"].get("$ref").is_some() },
            _ => Self::Any,
        }
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Word(words) => return formatter.write_str(&words.join(" or ")),
            Self::Text => "text",
            Self::Count => "a whole number",
            Self::Flag => "true or false",
            Self::List { .. } => "a list",
            Self::Any => "any JSON",
        })
    }
}
