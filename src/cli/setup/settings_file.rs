//! Adds to a host's JSON settings, and leaves every other character of them as it is.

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

/// An entry that a list in the settings must have.
pub struct Addition {
    /// The list's key, inside that of a top-level object.
    pub list: [&'static str; 2],
    pub entry: CstInputValue,
    /// Whether an entry that is there does the job already.
    pub is_met_by: Box<dyn Fn(&Value) -> bool>,
}

pub fn add(file: Found, additions: Vec<Addition>, purpose: &'static str) -> Result<Step> {
    let text = file.text().map_err(|cause| unusable(&file.path, cause))?;
    let edited = edit(&text, additions).map_err(|cause| unusable(&file.path, cause))?;
    if edited == text {
        return file.step(Action::None, purpose);
    }
    let bytes = file.content.as_deref().unwrap_or_default();
    let mark = if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
    file.step(Action::Edit(format!("{mark}{edited}")), purpose)
}

fn edit(text: &str, additions: Vec<Addition>) -> Result<String, String> {
    let document =
        CstRootNode::parse(text, &SYNTAX).map_err(|cause| format!("invalid JSON: {cause}"))?;
    let settings = document.object_value_or_create().ok_or("it must hold a JSON object")?;
    for Addition { list, entry, is_met_by } in additions {
        let list = list_at(&settings, list)?;
        if !list.elements().iter().filter_map(CstNode::to_serde_value).any(|held| is_met_by(&held))
        {
            if list.elements().is_empty() {
                list.ensure_multiline();
            }
            list.append(entry);
        }
    }
    Ok(document.to_string())
}

fn list_at(settings: &CstObject, [outer, inner]: [&str; 2]) -> Result<CstArray, String> {
    let section = unambiguous(settings, outer)?.object_value_or_create(outer);
    let section = section.ok_or_else(|| format!("\"{outer}\" must be an object"))?;
    let list = unambiguous(&section, inner)?.array_value_or_create(inner);
    list.ok_or_else(|| format!("\"{inner}\" in \"{outer}\" must be a list"))
}

/// Of two equal keys the host reads one, which need not be the one that is edited.
fn unambiguous<'a>(object: &'a CstObject, key: &str) -> Result<&'a CstObject, String> {
    let properties = object.properties();
    let equal = properties.iter().filter(|held| held.decoded_name().as_deref() == Some(key));
    if equal.count() > 1 { Err(format!("it has the key \"{key}\" twice")) } else { Ok(object) }
}
