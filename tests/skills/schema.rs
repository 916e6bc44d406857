//! Holds examples to the published schemas, which are stricter than the board's reading of arguments.

use serde_json::{Value, json};

use crate::skills::documents::examples;
use crate::support::Project;

fn request_schema(function: &str) -> Option<Value> {
    let output = Project::new().command(&["call", function, "--schema"]).output().unwrap();
    output
        .status
        .success()
        .then(|| serde_json::from_slice::<Value>(&output.stdout).unwrap()["request_schema"].take())
}

/// The board only warns of an undeclared argument, but an example must have none.
fn fits(value: &Value, schema: &Value) -> bool {
    let mut closed = schema.clone();
    closed["additionalProperties"] = json!(false);
    jsonschema::is_valid(&closed, value)
}

#[test]
fn every_example_fits_its_schema() {
    for example in examples().iter().filter(|example| example.function.starts_with("kanban::")) {
        let schema = request_schema(&example.function)
            .unwrap_or_else(|| panic!("no such function: {example:?}"));
        assert!(fits(&example.payload, &schema), "{example:#?} does not fit {schema:#}");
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
        assert!(!fits(&wrong, &schema), "{wrong}");
    }
}
