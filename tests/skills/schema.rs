//! Holds examples to the published schemas, which are stricter than the board's reading of arguments.

use serde_json::{Value, json};

use crate::documents::examples;
use crate::support::Project;

pub fn request_schema(function: &str) -> Option<Value> {
    let output = Project::new().command(&["call", function, "--schema"]).output().unwrap();
    output
        .status
        .success()
        .then(|| serde_json::from_slice::<Value>(&output.stdout).unwrap()["request_schema"].take())
}

/// Covers the keywords that our schemas use. An undeclared property does not fit.
fn fits(value: &Value, schema: &Value, root: &Value) -> bool {
    let list = |keyword: &str| schema[keyword].as_array();
    let fits_one = |schema| fits(value, schema, root);
    let has_type = |name: &Value| match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => name == "number" || (name == "integer" && !number.is_f64()),
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    };
    let contents_fit = || match value {
        Value::Array(items) => items.iter().all(|item| fits(item, &schema["items"], root)),
        Value::Object(fields) => {
            let declared = |(name, field)| {
                schema["properties"].get(name).is_some_and(|inner| fits(field, inner, root))
            };
            fields.iter().all(declared)
                && list("required")
                    .into_iter()
                    .flatten()
                    .all(|name| fields.contains_key(name.as_str().unwrap()))
        }
        _ => true,
    };
    schema["$ref"].as_str().is_none_or(|target| fits_one(root.pointer(&target[1..]).unwrap()))
        && list("allOf").is_none_or(|all| all.iter().all(fits_one))
        && list("anyOf").or(list("oneOf")).is_none_or(|any| any.iter().any(fits_one))
        && list("enum").is_none_or(|values| values.contains(value))
        && schema.get("type").is_none_or(|name| {
            list("type").map_or_else(|| has_type(name), |names| names.iter().any(has_type))
                && contents_fit()
        })
}

#[test]
fn every_example_fits_its_schema() {
    for example in examples().iter().filter(|example| example.function.starts_with("kanban::")) {
        let schema = request_schema(&example.function)
            .unwrap_or_else(|| panic!("no such function: {example:?}"));
        assert!(fits(&example.payload, &schema, &schema), "{example:#?} does not fit {schema:#}");
    }
}

#[test]
fn a_wrong_example_does_not_fit() {
    let schema = request_schema("kanban::ticket::update").unwrap();
    for wrong in [
        json!({"title": "No id"}),
        json!({"id": "KAN-1", "author": "an alias"}),
        json!({"id": "KAN-1", "check": "AC-1"}),
        json!({"id": "KAN-1", "check": [1]}),
        json!({"id": "KAN-1", "ticket": "brief"}),
    ] {
        assert!(!fits(&wrong, &schema, &schema), "{wrong}");
    }
}
