//! The generated pages of `docs/`. `UPDATE_REFERENCE=1 cargo test reference` rewrites them.

// Windows lacks some commands, and the settings of a run.
#[cfg(unix)]
mod commands;
mod errors;
#[cfg(unix)]
mod settings;

use std::{env, fs};

use itertools::Itertools;
use serde_json::Value;

pub fn project_file(name: &str) -> String {
    format!("{}/{name}", env!("CARGO_MANIFEST_DIR"))
}

pub fn expect_current(name: &str, text: &str) {
    if env::var_os("UPDATE_REFERENCE").is_some() {
        fs::write(project_file(name), text).unwrap();
    }
    let saved = fs::read_to_string(project_file(name)).unwrap();
    assert!(saved.lines().eq(text.lines()), "{name}: run UPDATE_REFERENCE=1 cargo test reference");
}

pub fn page(title: &str, sections: impl IntoIterator<Item = String>) -> String {
    let mark = "<!-- Generated. To rewrite it: UPDATE_REFERENCE=1 cargo test reference -->";
    let mut sections = sections.into_iter().map(|section| section.trim_end().to_owned());
    format!("# {title}\n\n{mark}\n\n{}\n", sections.join("\n\n"))
}

pub fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let line = |cells: [String; N]| {
        let cells = cells.map(|cell| cell.replace('|', "\\|").replace('\n', " "));
        format!("| {} |\n", cells.join(" | "))
    };
    let rule = "|---".repeat(N) + "|\n";
    line(headings.map(String::from)) + &rule + &rows.into_iter().map(line).join("")
}

/// The comment on a type, a field or a variant.
pub fn description(schema: &Value) -> &str {
    schema["description"].as_str().unwrap_or_default()
}

pub fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

/// The words of an enum, each with its comment.
pub fn variants(schema: &Value) -> Vec<(&str, &str)> {
    let Some(parts) = schema["oneOf"].as_array() else {
        let words = schema["enum"].as_array().into_iter().flatten();
        return words.filter_map(Value::as_str).map(|word| (word, description(schema))).collect();
    };
    parts.iter().flat_map(variants).collect()
}

/// A row of a table of names, none of which may go unexplained.
fn explained(name: &str, meaning: &str) -> [String; 2] {
    assert!(!meaning.is_empty(), "{name} needs a comment");
    [format!("`{name}`"), meaning.into()]
}
