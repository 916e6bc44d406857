//! Generates `docs/functions.md` and `iii-permissions.yaml` from the table.

use std::fs;

use itertools::Itertools;
use schemars::schema_for;
use serde_json::{Value, json};

use crate::api::arguments::Signature;
use crate::api::batch::BatchReply;
use crate::api::diff::Diff;
use crate::api::function::Kind;
use crate::api::{Audience, functions, triggers};
use crate::board::reads::briefing::Briefing;
use crate::board::reads::metrics::Metrics;
use crate::events::filter::Trigger;
use crate::tests::reference::{
    description, expect_current, page, project_file, properties, table, variants,
};

const INTRODUCTION: &str = "\
`kanban call FUNCTION --schema` prints a function's full schemas. [Scripting](scripting.md) says how
to call one, and [Errors and limits](errors.md) how it can fail. A `?` marks a field that can be
absent or null. A read costs the same on any board, and a scan may pass over all of it. Agent
sessions on an engine are denied the functions for people. [Fields](#fields) explains the replies
that need it.";

/// The types whose fields are listed with their comments, each with where a caller meets it.
const EXPLAINED: [(&str, &str); 20] = [
    ("WorkView", "A ticket's `work`"),
    ("Flag", "A flag on a change"),
    ("Attempt", "An attempt"),
    ("TranscriptEvent", "An event of a transcript"),
    ("Runs", "The runs"),
    ("Runner", "A run"),
    ("RunEnd", "A run's `end`"),
    ("NewsItem", "News"),
    ("Briefing", "A brief"),
    ("HeldBack", "What is `held_back`"),
    ("Stuck", "What is `stuck`"),
    ("Matched", "What a search `matched`"),
    ("Diff", "A diff"),
    ("DiffFile", "A file of a diff"),
    ("LineRemark", "A remark on lines"),
    ("BatchReply", "The reply to a batch"),
    ("Metrics", "Metrics"),
    ("Percentiles", "Cycle time and lead time"),
    ("ActorFigures", "Metrics of an actor"),
    ("ProfileFigures", "Metrics of a profile"),
];

const SHAPES: [&str; 13] = [
    "FullTicket",
    "TicketSummary",
    "TicketBrief",
    "Comment",
    "Activity",
    "Condition",
    "Claim",
    "Attachment",
    "DecisionView",
    "FeedEntry",
    "ProgressRow",
    "ProjectView",
    "ReleaseView",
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
    let described = described.format(", ");
    match named(schema, root).join(" or ") {
        shapes if shapes.is_empty() => described.to_string(),
        shapes => format!("{shapes}, with {described}"),
    }
}

/// The field's comment, and if it is an enum its words and their comment.
fn meaning(field: &Value, root: &Value) -> String {
    let parts = [field, &field["allOf"][0], &field["anyOf"][0]];
    let kind = parts.iter().find_map(|part| root.pointer(&part["$ref"].as_str()?[1..]));
    let Some(kind) = kind.filter(|kind| !variants(kind).is_empty()) else {
        return description(field).into();
    };
    let words = variants(kind).iter().map(|(word, _)| format!("`{word}`")).join(", ");
    format!("{} One of {words}. {}", description(field), description(kind)).trim().into()
}

fn explanation(name: &str, title: &str) -> [String; 4] {
    let replies = functions().iter().map(|function| function.response_schema().clone());
    let requests = functions().iter().map(|function| function.request_schema().clone());
    // A function's schema has no title, by which the type of its reply could be found.
    let own =
        [schema_for!(BatchReply), schema_for!(Briefing), schema_for!(Diff), schema_for!(Metrics)];
    let own = own.map(|schema| json!(schema));
    let is_it = |root: &Value| root["title"] == name;
    let mut roots = own.into_iter().chain(replies).chain(requests);
    let root = roots.find(|root| is_it(root) || root["definitions"].get(name).is_some());
    let root = root.unwrap_or_else(|| panic!("no function has the type {name}"));
    let schema = if is_it(&root) { &root } else { &root["definitions"][name] };
    let rows = properties(schema).map(|(name, field)| [format!("`{name}`"), meaning(field, &root)]);
    let (plain, rows): (Vec<_>, Vec<_>) = rows.partition(|[_, meaning]| meaning.is_empty());
    let plain = plain.iter().map(|[name, _]| name).join(", ");
    let plain = if plain.is_empty() { plain } else { format!("It has the plain fields {plain}.") };
    let rows = if rows.is_empty() { String::new() } else { table(["Field", "Meaning"], rows) };
    [format!("### {title}"), description(schema).into(), rows, plain]
}

fn reference() -> String {
    let mut sections = vec![INTRODUCTION.to_owned()];
    for function in functions() {
        let kind = match function.kind {
            Kind::Read(_) => "Read",
            Kind::Scan(_) => "Scan",
            Kind::Write(_) | Kind::Staged(_) => "Write",
            Kind::Async(_) => "Async",
        };
        let audience = match function.audience {
            Audience::Agents => "for agents and people",
            Audience::People => "for people",
            Audience::Internal => "internal",
        };
        let reply = &function.response_schema();
        sections.push(format!(
            "## `{}`\n\n*{kind}, {audience}.* {}\n\n{}\nReturns {}.\n",
            function.id,
            function.description.replace("![", "!\\["),
            arguments(function.signature()),
            fields(reply, reply)
        ));
    }
    for trigger in Trigger::ALL {
        let (_, payload) = triggers::schemas(trigger);
        sections.push(format!(
            "## Trigger `{}`\n\n*From iii 0.26 on, [observe](iii.md#events) `{}`.* {}\n\n{}\nDelivers {}.\n",
            trigger.id(),
            trigger.function(),
            trigger.description(),
            arguments(triggers::signature(trigger)),
            fields(&payload, &payload)
        ));
    }
    let shapes = SHAPES.map(|name| {
        let mut roots = functions().iter().map(|function| function.response_schema());
        let root = &roots.find(|root| root["definitions"].get(name).is_some()).unwrap();
        format!("| {name} | {} |\n", fields(&root["definitions"][name], root))
    });
    sections.push(format!("## Shapes\n\n| Shape | Fields |\n|---|---|\n{}", shapes.concat()));
    sections.push("## Fields".into());
    sections.extend(EXPLAINED.into_iter().flat_map(|(name, title)| explanation(name, title)));
    page("Functions and triggers", sections.into_iter().filter(|section| !section.is_empty()))
}

fn permissions() -> String {
    let rules = functions().iter().map(|function| match function.audience {
        Audience::Agents => format!("  - {}\n", function.id),
        Audience::People | Audience::Internal => format!("  - '!{}'\n", function.id),
    });
    format!(
        "# Generated. To rewrite it: UPDATE_REFERENCE=1 cargo test reference\n\
         # What agent sessions may call without asking. '!' denies what is for people, or internal.\n\
         version: 1\nrules:\n{}",
        rules.sorted().format("")
    )
}

#[test]
fn the_generated_files_are_current() {
    expect_current("docs/functions.md", &reference());
    expect_current("iii-permissions.yaml", &permissions());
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
fn the_worker_manifest_carries_the_default_settings() {
    let manifest = fs::read_to_string(project_file("iii.worker.yaml")).unwrap();
    let manifest: Value = serde_saphyr::from_str(&manifest).unwrap();
    assert_eq!(manifest["config"], crate::settings::Settings::default().to_stored());
}
