//! Attachments with no engine.

use std::fs;

use serde_json::{Value, json};

use crate::serve::get;
use crate::support::{Project, Serve, assert_mentions, boards};

#[test]
fn kanban_call_attaches_the_largest_file_and_the_journal_keeps_its_record() {
    let project = Project::new();
    boards::seed(&project, boards::JOURNALED);
    let serve = Serve::start(&project);
    let attach = |size: usize| {
        fs::write(project.root.join("build.log"), vec![b'x'; size]).unwrap();
        let arguments = ["call", "attachment::add", "id=1", "name=Log", "--file", "data=build.log"];
        project.command(&arguments).env("KANBAN_ACTOR", "ada").output().unwrap()
    };

    assert_mentions(&String::from_utf8_lossy(&attach((10 << 20) + 1).stderr), "TOO_LARGE");
    let added: Value = serde_json::from_slice(&attach(10 << 20).stdout).unwrap();
    drop(serve);

    let serve = Serve::start(&project);
    assert_eq!(added["attachment"]["author"], "ada");
    assert_eq!(get(&serve, "KAN-1")["attachments"], json!([added["attachment"]]));
    let fetched = serve.call("kanban::attachment::get", json!({ "id": added["attachment"]["id"] }));
    assert!(fetched["data"] == "eHh4".repeat((10 << 20) / 3) + "eA==");
}
