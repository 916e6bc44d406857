//! `docs/settings.md`, from the types that hold the settings.

use std::fs;

use itertools::Itertools;
use schemars::schema_for;
use serde_json::{Value, json};

use super::{description, expect_current, explained, page, properties, table};
use crate::board::budget::Budget;
use crate::runner::RunSettings;
use crate::runner::gate::GateSettings;
use crate::settings::{FILE_NAME, Settings};

const OF_BOARD: &str = "\
## The board

These stand at the top of `kanban.yaml`, or for the iii worker in its
[configuration entry](iii.md#settings). A change applies at once. A value that cannot be used gives
way to its default, and `kanban status` says so.";

const OF_RUN: &str = "\
## A run

These stand under `run:` in the main working tree's `kanban.yaml`, and are read when a run starts.
Most can be overridden by a flag of [`kanban run`](commands.md#kanban-run) with the same name.";

const OF_GATE: &str = "\
### Checking and landing

These also stand under `run:`, and are read anew for each round of checks.";

const OF_BUDGET: &str = "\
### The budget

These stand under `run.budget`. A mistyped name is an error here, since it would limit nothing.";

fn of_board() -> String {
    let (schema, defaults) = (Settings::schema(), json!(Settings::default()));
    let word = |value: &Value| match value.get("id").unwrap_or(value) {
        Value::Null => String::new(),
        Value::String(text) if text.is_empty() => String::new(),
        Value::String(text) => format!("`{text}`"),
        other => format!("`{other}`"),
    };
    let rows = properties(&schema).map(|(name, field)| {
        let default = match &defaults[name] {
            Value::Array(items) => items.iter().map(word).join(", "),
            value => word(value),
        };
        let [name, meaning] = explained(name, description(field));
        [name, default, meaning]
    });
    table(["Setting", "Default", "Meaning"], rows)
}

fn listed(schema: &Value) -> String {
    let rows = properties(schema).map(|(name, field)| explained(name, description(field)));
    table(["Setting", "Meaning"], rows)
}

#[test]
fn the_page_of_settings_is_current() {
    let mut sections = vec![OF_BOARD.into(), of_board()];
    for (introduction, schema) in [
        (OF_RUN, schema_for!(RunSettings)),
        (OF_GATE, schema_for!(GateSettings)),
        (OF_BUDGET, schema_for!(Budget)),
    ] {
        sections.extend([introduction.into(), listed(&json!(schema))]);
    }
    expect_current("docs/settings.md", &page("Settings", sections));
}

#[test]
fn a_run_reads_each_setting_under_the_name_that_the_page_gives() {
    let schemas = [json!(schema_for!(RunSettings)), json!(schema_for!(GateSettings))];
    let names = schemas.iter().flat_map(properties).map(|(name, _)| name.as_str());
    let lines = names.chain(["stranger"]).map(|name| format!("  {name}:\n")).join("");
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join(FILE_NAME), format!("run:\n{lines}")).unwrap();
    assert_eq!(
        RunSettings::of(root.path()).unwrap().warnings,
        ["run.stranger in kanban.yaml is no setting, and has no effect"]
    );
}
