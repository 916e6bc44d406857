//! `kanban call`

use std::process::Command;

use serde_json::{Value, json};

use crate::serve::create;
use crate::support::{Project, Serve, assert_mentions};

fn call(project: &Project, arguments: &[&str]) -> Command {
    let mut command = project.command(&["call"]);
    command.args(arguments);
    command
}

#[track_caller]
fn answer(mut command: Command) -> Value {
    let output = command.output().unwrap();
    assert_eq!(
        (output.status.code(), String::from_utf8_lossy(&output.stderr)),
        (Some(0), "".into())
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

#[track_caller]
fn expect_failure(mut command: Command, code: &str, phrase: &str) {
    let output = command.output().unwrap();
    assert_eq!((output.status.code(), output.stdout), (Some(1), vec![]));
    let complaint = String::from_utf8(output.stderr).unwrap();
    assert_mentions(&complaint, code);
    assert_mentions(&complaint, phrase);
}

#[test]
fn values_are_typed_by_the_functions_schema() {
    let project = Project::new();
    let _serve = Serve::start(&project);
    let run = |arguments: &[&str]| answer(call(&project, arguments));

    let ticket = run(&[
        "kanban::ticket::create",
        "title=1.10",
        "description=a=b",
        "labels=x,y",
        "assignee=true",
    ]);
    assert_eq!(
        [&ticket["title"], &ticket["description"], &ticket["assignee"]],
        ["1.10", "a=b", "true"]
    );
    assert_eq!(ticket["labels"], json!(["x", "y"]));

    let ticket =
        run(&["ticket::update", "id=1", "title=null", "assignee=null", r#"labels=["a,b"]"#]);
    assert_eq!(
        json!([ticket["title"], ticket["assignee"], ticket["labels"]]),
        json!(["null", null, ["a,b"]])
    );

    assert_eq!(run(&["ticket::update", "id=1", "labels=null"])["labels"], json!([]));
    run(&["release::create", "name=1.0"]);
    let clearable = ["release_id", "due", "not_before", "result"];
    let ticket =
        run(&["ticket::update", "id=1", "release=1.0", "due=2d", "not_before=1d", "result=Done"]);
    assert!(clearable.iter().all(|name| !ticket[name].is_null()), "{ticket}");
    let ticket = run(&[
        "ticket::update",
        "id=1",
        "release=null",
        "due=null",
        "not_before=null",
        "result=null",
    ]);
    assert!(clearable.iter().all(|name| ticket[name].is_null()), "{ticket}");

    let ticket =
        run(&["ticket::create", "--json", r#"{"title":"Old","priority":"high"}"#, "title=New"]);
    assert_eq!([&ticket["title"], &ticket["priority"]], ["New", "high"]);

    let listed = run(&["ticket::list", "limit=1", "compact=true"]);
    assert_eq!([&listed["count"], &listed["total"]], [1, 2]);
    assert_eq!(listed["tickets"][0].get("id"), None);
}

#[test]
fn a_repeated_list_grows_and_a_repeated_text_is_refused() {
    let project = Project::new();
    let _serve = Serve::start(&project);
    let ticket = answer(call(&project, &["ticket::create", "title=T", "labels=a,b", "labels=c"]));
    assert_eq!(ticket["labels"], json!(["a", "b", "c"]));
    let twice = call(&project, &["ticket::create", "title=A", "title=B"]);
    expect_failure(twice, "INVALID_ARGUMENT", "given twice");
}

#[test]
fn a_mistake_is_named_and_changes_nothing() {
    let project = Project::new();
    let serve = Serve::start(&project);

    for (arguments, code, phrase) in [
        (&["ticket::create", "title=A", "asignee=ada"][..], "INVALID_ARGUMENT", "assignee"),
        (&["ticket::create", "title=Two", "words"], "INVALID_ARGUMENT", "quote"),
        (&["ticket::create", "--json", "[]"], "INVALID_ARGUMENT", "--json"),
        (&["ticket::create", "title=A", r#"labels=["a"#], "INVALID_ARGUMENT", "labels"),
        (&["ticket::list", "limit=many"], "INVALID_ARGUMENT", "limit"),
        (&["ticket::creat", "title=A"], "FUNCTION_NOT_FOUND", "kanban::ticket::create"),
        (&["ticket::get", "id=KAN-9"], "TICKET_NOT_FOUND", "KAN-9"),
    ] {
        expect_failure(call(&project, arguments), code, phrase);
    }
    assert_eq!(serve.call("kanban::ticket::list", json!({}))["count"], 0);
}

#[test]
fn with_no_owner_it_says_what_to_start() {
    let project = Project::new();
    expect_failure(call(&project, &["ticket::list"]), "BOARD_UNAVAILABLE", "kanban serve");

    drop(Serve::start(&project));
    expect_failure(call(&project, &["ticket::list"]), "BOARD_UNAVAILABLE", "not running");
}

#[test]
fn the_board_is_found_from_a_subfolder_wherever_its_data_is() {
    let outside = Project::new();
    for data_path in ["data/kanban", "boards/main", outside.root.to_str().unwrap()] {
        let project = Project::new();
        project.write("kanban.yaml", json!({ "data_path": data_path }).to_string());
        project.write("src/deep/file", "");
        let serve = Serve::start(&project);
        create(&serve, data_path);

        let mut command = call(&project, &["ticket::get", "id=1"]);
        command.current_dir(project.root.join("src/deep"));
        assert_eq!(answer(command)["title"], data_path);
    }
}

#[test]
fn the_url_option_overrides_the_nearest_board() {
    let near = Project::new();
    let far = near.beside();
    let servers = [&near, &far].map(Serve::start);
    create(&servers[0], "Near");
    create(&servers[1], "Far");

    for url in [servers[1].url.clone(), format!("{}/", servers[1].url)] {
        assert_eq!(answer(call(&near, &["ticket::get", "id=1", "--url", &url]))["title"], "Far");
    }
    let bare = servers[1].url.trim_start_matches("http://");
    expect_failure(call(&near, &["ticket::list", "--url", bare]), "INVALID_ARGUMENT", "http://");
}

#[test]
fn functions_and_their_schemas_are_shown_with_no_board() {
    let project = Project::new();

    let listed = String::from_utf8(call(&project, &[]).output().unwrap().stdout).unwrap();
    assert_mentions(&listed, "kanban::ticket::claim");
    let described = answer(call(&project, &["ticket::get", "--schema"]));
    assert_eq!(described["request_schema"]["required"], json!(["id"]));
}

#[test]
fn the_actor_from_the_environment_signs_writes_and_filters_nothing() {
    let project = Project::new();
    let serve = Serve::start(&project);
    serve.call("kanban::ticket::create", json!({ "title": "T", "acceptance": "Works" }));
    let call = |arguments: &[&str]| {
        let mut command = project.command(&[&["call"], arguments].concat());
        let output = command.env("KANBAN_ACTOR", "ann").output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };

    assert_mentions(&call(&["ticket::move", "id=1", "status=done"]), "ACCEPTANCE_UNMET");
    for author in ["ticket=summary", "author=", "actor=bob"] {
        call(&["comment::create", "id=1", "body=Hi", author]);
    }

    let listed: serde_json::Value =
        serde_json::from_str(&call(&["comment::list", "id=1"])).unwrap();
    assert_eq!(crate::support::pluck(&listed["comments"], "author"), json!(["ann", "ann", "bob"]));
}
