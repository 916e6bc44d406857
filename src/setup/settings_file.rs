//! Amends a host's JSON settings, and leaves every other character of them as it is.

use itertools::Itertools;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::plan::{Action, Found, Step, unusable};
use crate::error::Result;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Comments and trailing commas pass. Other slips make a file that the host would not read.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Something that the settings must have, or must not.
pub enum Amendment {
    /// An entry of the list at `path`, unless one that is there does the job already.
    Entry { path: Vec<&'static str>, entry: CstInputValue, is_met_by: Box<dyn Fn(&Value) -> bool> },
    /// A value at `path`, unless there is one.
    Member { path: Vec<&'static str>, value: CstInputValue },
    /// None of these entries in the list at `path`, if there is one.
    Without { path: Vec<&'static str>, words: Vec<String> },
    /// A text that an earlier release wrote, and the one to have in its place.
    Successor { old: String, new: String },
}

impl Amendment {
    pub fn word(path: Vec<&'static str>, word: String) -> Self {
        Self::Entry {
            path,
            entry: word.as_str().into(),
            is_met_by: Box::new(move |held| *held == word),
        }
    }
}

pub fn amend(file: Found, amendments: Vec<Amendment>, purpose: &'static str) -> Result<Step> {
    let text = file.text()?;
    let edited = edit(&text, amendments).map_err(|cause| unusable(&file.path, cause))?;
    if edited == text {
        return file.step(Action::None, purpose);
    }
    changed(file, &edited, purpose)
}

pub fn would_change(text: &str, amendment: Amendment) -> bool {
    edit(text, Vec::new()) != edit(text, vec![amendment])
}

/// The step that saves a user's file, with the byte order mark that it had.
pub fn changed(file: Found, edited: &str, purpose: &'static str) -> Result<Step> {
    let bytes = file.content.as_deref().unwrap_or_default();
    let mark = if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
    file.step(Action::Edit(format!("{mark}{edited}")), purpose)
}

fn edit(text: &str, amendments: Vec<Amendment>) -> Result<String, String> {
    let mut text = text.to_owned();
    for amendment in &amendments {
        if let Amendment::Successor { old, new } = amendment {
            text = text.replace(&Value::from(&**old).to_string(), &Value::from(&**new).to_string());
        }
    }
    let document =
        CstRootNode::parse(&text, &SYNTAX).map_err(|cause| format!("invalid JSON: {cause}"))?;
    let settings = document.object_value_or_create().ok_or("it must hold a JSON object")?;
    for amendment in amendments {
        match amendment {
            Amendment::Entry { path, entry, is_met_by } => {
                let list = list_at(&settings, &path)?;
                if !list
                    .elements()
                    .iter()
                    .filter_map(CstNode::to_serde_value)
                    .any(|held| is_met_by(&held))
                {
                    if list.elements().is_empty() {
                        list.ensure_multiline();
                    }
                    list.append(entry);
                }
            }
            Amendment::Member { path, value } => {
                let (section, name) = section_of(&settings, &path)?;
                if section.get(name).is_none() {
                    section.append(name, value);
                }
            }
            Amendment::Without { path, words } => {
                let (name, outer) = path.split_last().ok_or("no key is named")?;
                let section = outer
                    .iter()
                    .try_fold(settings.clone(), |section, key| section.object_value(key));
                let list = section.and_then(|section| section.array_value(name));
                for entry in list.iter().flat_map(CstArray::elements) {
                    if entry
                        .to_serde_value()
                        .is_some_and(|held| words.iter().any(|word| held == **word))
                    {
                        entry.remove();
                    }
                }
            }
            Amendment::Successor { .. } => {}
        }
    }
    Ok(document.to_string())
}

fn list_at(settings: &CstObject, path: &[&'static str]) -> Result<CstArray, String> {
    let (section, name) = section_of(settings, path)?;
    let place = path.iter().rev().map(|key| format!("\"{key}\"")).join(" in ");
    section.array_value_or_create(name).ok_or_else(|| format!("{place} must be a list"))
}

/// The object that holds the path's last key, and that key.
fn section_of(
    settings: &CstObject,
    path: &[&'static str],
) -> Result<(CstObject, &'static str), String> {
    let (name, outer) = path.split_last().ok_or("no key is named")?;
    let mut section = settings.clone();
    for key in outer {
        let inner = unambiguous(&section, key)?.object_value_or_create(key);
        section = inner.ok_or_else(|| format!("\"{key}\" must be an object"))?;
    }
    unambiguous(&section, name)?;
    Ok((section, name))
}

/// Of two equal keys the host reads one, which need not be the one that is edited.
fn unambiguous<'a>(object: &'a CstObject, key: &str) -> Result<&'a CstObject, String> {
    let properties = object.properties();
    let equal = properties.iter().filter(|held| held.decoded_name().as_deref() == Some(key));
    if equal.count() > 1 { Err(format!("it has the key \"{key}\" twice")) } else { Ok(object) }
}
