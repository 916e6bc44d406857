//! Generates `docs/functions.md` from the table, and keeps the manifests in step with it.

use std::{env, fs};

use itertools::Itertools;
use serde_json::Value;

use crate::api::arguments::Signature;
use crate::api::function::schema;
use crate::api::{functions, triggers};
use crate::events::filter::Trigger;
use crate::events::payload::{ChangeEvent, CommentEvent};

const INTRODUCTION: &str = "\
# Functions and triggers

<!-- Generated. To rewrite it: UPDATE_REFERENCE=1 cargo test reference -->

`kanban call FUNCTION --schema` prints a function's full schemas. [Calls](calls.md) has what all
functions share: how arguments are read, limits and error codes. A `?` marks a field that can be
absent or null.
";

const SHAPES: [&str; 10] = [
    "FullTicket",
    "TicketSummary",
    "TicketBrief",
    "Comment",
    "Activity",
    "Condition",
    "Claim",
    "DecisionView",
    "FeedEntry",
    "ProgressRow",
];

fn arguments(signature: &Signature) -> String {
    if signature.0.is_empty() {
        return "Takes no arguments.\n".into();
    }
    let rows = signature.0.iter().map(|parameter| {
        let required = if parameter.is_required { ", required" } else { "" };
        format!(
            "| `{}` | {}{required} | {} |\n",
            parameter.name, parameter.kind, parameter.description
        )
    });
    format!("| Argument | Type | Meaning |\n|---|---|---|\n{}", rows.format(""))
}

/// The names that a schema refers to, through any list or union.
fn named(schema: &Value, root: &Value) -> Vec<String> {
    if let Some(name) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
        return if SHAPES.contains(&name) {
            vec![name.into()]
        } else {
            named(&root["definitions"][name], root)
        };
    }
    let parts =
        ["anyOf", "allOf"].into_iter().filter_map(|union| schema[union].as_array()).flatten();
    parts.chain(schema.get("items")).flat_map(|part| named(part, root)).collect()
}

fn fields(schema: &Value, root: &Value) -> String {
    let Some(properties) = schema["properties"].as_object() else {
        return match (named(schema, root), schema["anyOf"][0]["$ref"].as_str()) {
            (names, Some(path)) if names.is_empty() => {
                fields(root.pointer(&path[1..]).unwrap(), root) + "; or null"
            }
            (names, _) => names.join(" or "),
        };
    };
    let described =
        properties.iter().filter(|(name, _)| *name != "warnings").map(|(name, field)| {
            let is_required =
                schema["required"].as_array().is_some_and(|all| all.iter().any(|one| one == name));
            let mark = if is_required || !field["default"].is_null() { "" } else { "?" };
            let shapes = named(field, root).join(" or ");
            format!("`{name}{mark}`")
                + &if shapes.is_empty() { shapes } else { format!(" ({shapes})") }
        });
    described.format(", ").to_string()
}

fn reference() -> String {
    let mut sections = vec![INTRODUCTION.to_owned()];
    for function in functions() {
        let internal = if function.metadata.is_some() { "Internal. " } else { "" };
        let reply = function.response_schema();
        sections.push(format!(
            "## `{}`\n\n{internal}{}\n\n{}\nReturns {}.\n",
            function.id,
            function.description,
            arguments(function.signature()),
            fields(reply, reply)
        ));
    }
    for (trigger, payload) in
        Trigger::ALL.into_iter().zip([schema::<ChangeEvent>(), schema::<CommentEvent>()])
    {
        sections.push(format!(
            "## Trigger `{}`\n\n{}\n\n{}\nDelivers {}.\n",
            trigger.id(),
            trigger.description(),
            arguments(triggers::signature(trigger)),
            fields(&payload, &payload)
        ));
    }
    let shapes = SHAPES.map(|name| {
        let mut roots = functions().iter().map(|function| function.response_schema());
        let root = roots.find(|root| root["definitions"].get(name).is_some()).unwrap();
        format!("| {name} | {} |\n", fields(&root["definitions"][name], root))
    });
    sections.push(format!("## Shapes\n\n| Shape | Fields |\n|---|---|\n{}", shapes.concat()));
    sections.join("\n")
}

fn project_file(name: &str) -> String {
    format!("{}/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn the_reference_is_current() {
    let file = project_file("docs/functions.md");
    if env::var_os("UPDATE_REFERENCE").is_some() {
        fs::write(&file, reference()).unwrap();
    }
    let saved = fs::read_to_string(file).unwrap();
    assert!(saved.lines().eq(reference().lines()), "run: UPDATE_REFERENCE=1 cargo test reference");
}

#[test]
fn every_function_and_argument_is_described() {
    for function in functions() {
        assert!(function.description.ends_with('.'), "{}", function.id);
        for parameter in &function.signature().0 {
            assert!(!parameter.description.is_empty(), "{} of {}", parameter.name, function.id);
        }
    }
}

#[test]
fn permissions_name_every_function_and_deny_what_is_not_for_agents() {
    let permissions = fs::read_to_string(project_file("iii-permissions.yaml")).unwrap();
    let permissions: Value = serde_norway::from_str(&permissions).unwrap();
    let rules = permissions["rules"].as_array().unwrap().iter().map(|rule| rule.as_str().unwrap());
    let expected = functions().iter().map(|function| {
        let is_for_people = ["delete", "restore"].iter().any(|verb| function.id.ends_with(verb));
        let denial = if is_for_people || function.metadata.is_some() { "!" } else { "" };
        format!("{denial}{}", function.id)
    });
    assert_eq!(rules.sorted().collect_vec(), expected.sorted().collect_vec());
}

#[test]
fn the_worker_manifest_carries_the_default_settings() {
    let manifest = fs::read_to_string(project_file("iii.worker.yaml")).unwrap();
    let manifest: Value = serde_norway::from_str(&manifest).unwrap();
    assert_eq!(manifest["config"], crate::settings::Settings::default().to_stored());
}
