//! The commands for people, from the start of their process to its end.

use serde_json::json;

use crate::figures::Figures;
use crate::programs::time_first;
use crate::support::{Project, Serve};
use crate::timing::{median, percentile, samples, time};

/// What is done in the period of `report`, and so also fills `log`.
const DONE_LATELY: usize = 50;
const READS: [&str; 8] =
    ["list", "list refund", "list --ready", "board", "show 7", "inbox", "log", "report"];
const TABLE: &str = "Commands against `serve`, ms";

pub fn measure(project: &Project, serve: &Serve, figures: &mut Figures) {
    project.write("notes.txt", "x".repeat(50_000));
    let put = |id: usize, status: &str| {
        serve.call("kanban::ticket::move", json!({ "id": id, "status": status }));
    };
    for id in 1..=DONE_LATELY {
        put(id, "in_progress");
        put(id, "done");
    }
    let run = |line: &str| {
        let output = project.command(&line.split(' ').collect::<Vec<_>>()).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    };
    let ask =
        || drop(serve.call("kanban::decision::ask", json!({ "ticket_id": 6, "question": "Why?" })));
    let writes: [(_, &dyn Fn()); 8] = [
        ("add Title", &|| ()),
        ("edit 1 2 3 --status todo", &|| (1..=3).for_each(|id| put(id, "backlog"))),
        ("move 4 todo", &|| put(4, "backlog")),
        ("comment 5 Text", &|| ()),
        ("answer 6 Because", &ask),
        ("accept 8", &|| put(8, "in_review")),
        ("reject 9 Reason", &|| put(9, "in_review")),
        ("attach 10 notes.txt", &|| {
            let held = serve.call("kanban::ticket::get", json!({ "id": 10 }));
            if let Some(id) = held.pointer("/attachments/0/id") {
                serve.call("kanban::attachment::remove", json!({ "id": id }));
            }
        }),
    ];
    for line in READS {
        figures.note(TABLE, &format!("`kanban {line}`"), median(|| run(line)));
    }
    for (line, prepare) in writes {
        let prepared = || {
            prepare();
            time(|| run(line))
        };
        figures.note(TABLE, &format!("`kanban {line}`"), percentile(samples(prepared), 50));
    }
}

/// A command that finds no board running, and starts one.
pub fn measure_first(project: &Project, figures: &mut Figures) {
    let mut command = project.command(&["show", "7"]);
    let taken = time_first(project, &mut command);
    figures.note(TABLE, "The first, which starts the board", taken);
}
