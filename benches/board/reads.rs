//! One read at a time, on the board as it was seeded.

use serde_json::{Value, json};

use crate::figures::Figures;
use crate::rig::Rig;
use crate::support::Prose;
use crate::timing::median;

const READS: &str = "Reads, ms";
const LISTS: [(&str, bool); 2] =
    [("Lists of compact rows, ms", true), ("Lists of summary rows, ms", false)];
const PAGE: usize = 50;

pub fn measure(rig: &Rig<'_>, figures: &mut Figures) {
    figures.note(READS, "An empty call", median(|| rig.empty_call()));
    rig.note(figures, READS, "`ticket::get`", || Some(median(|| rig.get())));
    let mut read = |table, row: &str, function, request: Value| {
        let times = || Some(median(|| rig.call(function, request.clone())));
        rig.note(figures, table, row, times);
    };
    for (row, function, request) in reads() {
        read(READS, row, function, request);
    }
    for (table, compact) in LISTS {
        for (row, mut request) in lists(rig.tickets) {
            (request["limit"], request["compact"]) = (PAGE.into(), compact.into());
            let found = rig.call("ticket::list", request.clone())["total"].as_u64().unwrap();
            assert!(
                rig.tickets < 10_000 || (found == 0) == row.contains("no match"),
                "{row}: {found}"
            );
            read(table, row, "ticket::list", request);
        }
    }
    let seeded_days = json!({ "since": "2023-11-14", "until": "2024-02-01" });
    figures.note(
        "Milliseconds",
        "`board::metrics`",
        median(|| rig.call("board::metrics", seeded_days.clone())),
    );
}

fn reads() -> Vec<(&'static str, &'static str, Value)> {
    let lanes =
        json!({ "statuses": ["todo", "in_progress", "in_review"], "compact": true, "limit": 20 });
    let feed = |name: &str, value: Value| json!({ name: value, "limit": PAGE });
    vec![
        ("Three compact lanes of 20", "board::get", lanes),
        (
            "`facets`",
            "board::get",
            json!({ "statuses": ["todo"], "compact": true, "limit": PAGE, "facets": true }),
        ),
        ("`board::progress`", "board::progress", json!({ "actor": "ada", "limit": PAGE })),
        (
            "`board::progress` without `stuck`",
            "board::progress",
            json!({ "actor": "ada", "limit": PAGE, "include_stuck": false }),
        ),
        ("Mention search: the start of a word", "mention::search", json!({ "query": "webh" })),
        ("Mention search: two words", "mention::search", json!({ "query": "webhook retry" })),
        ("`decision::list open`", "decision::list", json!({ "open": true, "limit": PAGE })),
        ("`board::inbox`, 10 in each list", "board::inbox", json!({ "limit": 10 })),
        ("`board::inbox`, 50 in each list", "board::inbox", json!({})),
        ("`release::list`, 50 releases", "release::list", json!({})),
        ("`release::outlook`", "release::outlook", json!({ "id": "release-25" })),
        ("Feed", "activity::feed", feed("since", json!("2023-11-14T22:30:00Z"))),
        ("Feed with `exclude_actor`", "activity::feed", feed("exclude_actor", json!("user"))),
        (
            "Feed with `types` that nothing has",
            "activity::feed",
            feed("types", json!(["ticket.restored"])),
        ),
    ]
}

fn lists(tickets: usize) -> Vec<(&'static str, Value)> {
    let rare = Prose::new(0).word(1700);
    let query = |query: &str| json!({ "query": query, "sort": "relevance" });
    vec![
        ("No filter", json!({})),
        ("`ready`", json!({ "ready": true, "actor": "ada" })),
        ("`query`: a rare word", query(&rare)),
        ("`query`: a common word", query("error")),
        ("`query`: two words", query("webhook retry")),
        ("`query`: no match", query("xylophone")),
        ("`query`: a phrase", query("\"the webhook\"")),
        ("`query`: the commonest phrase", query("\"the the\"")),
        ("`query`: one letter", query("e")),
        ("`query`: two letters", query("re")),
        ("`release`", json!({ "release": "release-25" })),
        ("`label`", json!({ "label": "webhook" })),
        ("`assignee`", json!({ "assignee": "bo" })),
        ("`priority`", json!({ "priority": "high" })),
        ("`parent_id`, 9 rows", json!({ "parent_id": (tickets / 40 * 20).to_string() })),
        ("`sort=-updated`", json!({ "sort": "-updated" })),
        ("`sort=created`", json!({ "sort": "created" })),
        ("`sort=-priority`, open", json!({ "sort": "-priority", "open": true })),
        ("`sort=-key`, of a label", json!({ "sort": "-key", "label": "webhook" })),
    ]
}
