//! `docs/errors.md`, from the error's types and the limits of a call.

use axum::response::IntoResponse;
use schemars::schema_for;
use serde_json::json;

use super::{description, expect_current, explained, page, properties, table, variants};
use crate::api::{batch, size};
use crate::board::attachment::LARGEST_FILE;
use crate::board::rules::limits;
use crate::error::{Code, Details, Error, Reason};

const OF_CODES: &str = "\
An error is `{code, message, details}`. A refused call changes nothing and fires nothing. A command
prints `CODE: message` on stderr, also with `--json`.

## Codes";

const OF_DETAILS: &str = "\
## Details

The wording of a message can change, so a program reads `details`. Through an iii engine they are
JSON text in the error's `stacktrace`.";

const OF_LIMITS: &str = "\
## Limits

A call above one of these fails with `TOO_LARGE`. A `board.json` that holds more still loads.";

fn codes() -> String {
    let schema = json!(schema_for!(Code));
    let rows = variants(&schema).into_iter().map(|(name, meaning)| {
        let error = Error::new(serde_json::from_value(json!(name)).unwrap(), "");
        let [name, meaning] = explained(name, meaning);
        [name, error.into_response().status().as_str().into(), meaning]
    });
    table(["Code", "HTTP", "Meaning"], rows)
}

fn details() -> String {
    let schema = json!(schema_for!(Details));
    let rows = properties(&schema).map(|(name, field)| explained(name, description(field)));
    table(["Detail", "Holds"], rows)
}

fn reasons() -> String {
    let schema = json!(schema_for!(Reason));
    let sent = variants(&schema).into_iter().filter(|(name, _)| json!(Reason::Other) != *name);
    table(["Reason", "Meaning"], sent.map(|(name, meaning)| explained(name, meaning)))
}

fn limits() -> String {
    let rows = [
        ("A title", limits::LONGEST_TITLE, " characters"),
        ("A description, comment, result or answer", limits::LARGEST_TEXT >> 20, " MiB"),
        (
            "A condition, question, ref, release note or query",
            limits::LONGEST_SENTENCE,
            " characters",
        ),
        ("A label, name, choice or idempotency key", limits::LONGEST_NAME, " characters"),
        (
            "Labels, blockers, conditions, refs or files on a ticket",
            limits::MOST_PER_TICKET,
            " of each",
        ),
        ("An attached file", LARGEST_FILE >> 20, " MiB"),
        ("Choices in a question", limits::MOST_CHOICES, ""),
        ("Projects, and releases", limits::MOST_GROUPINGS, " of each"),
        ("Calls in a batch", batch::MOST_CALLS, ""),
        ("JSON values in a call", size::MOST_VALUES, ""),
    ];
    table(
        ["What", "At most"],
        rows.map(|(what, most, unit)| [what.into(), format!("{most}{unit}")]),
    )
}

#[test]
fn the_page_of_errors_is_current() {
    let sections = [
        OF_CODES.into(),
        codes(),
        OF_DETAILS.into(),
        details(),
        reasons(),
        OF_LIMITS.into(),
        limits(),
    ];
    expect_current("docs/errors.md", &page("Errors and limits", sections));
}
