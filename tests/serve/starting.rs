//! Usage, and starts that are refused.

use crate::serve::create;
use crate::support::{Process, Project, Serve, assert_mentions};

/// The exit code and the output.
fn run(project: &Project, arguments: &[&str]) -> (i32, String) {
    let mut process = Process::spawn(project.command(arguments));
    (process.wait().code().unwrap(), process.log())
}

#[test]
fn help_and_version_answer_and_touch_nothing() {
    let project = Project::new();

    assert_eq!(
        run(&project, &["--version"]),
        (0, format!("kanban {}\n", env!("CARGO_PKG_VERSION")))
    );
    for (arguments, code, phrase) in [
        (&["--help"][..], 0, "serve"),
        (&["serve", "--help"], 0, "--port"),
        (&["call", "--help"], 0, "NAME=VALUE"),
        (&["--nonsense"], 2, "--help"),
    ] {
        let (actual, output) = run(&project, arguments);
        assert_eq!(actual, code, "{arguments:?}");
        assert_mentions(&output, phrase);
    }
    assert_eq!(project.root.read_dir().unwrap().count(), 0);
}

#[test]
fn help_lists_the_global_flags_after_those_of_the_command() {
    for command in ["list", "edit", "wait"] {
        let help = run(&Project::new(), &[command, "--help"]).1;
        let (own, global) = help.split_once("Global options:").unwrap();
        assert!(own.contains("--json") && !own.contains("--url"), "{help}");
        assert!(global.contains("--url") && global.contains("--project"), "{help}");
    }
}

#[test]
fn a_second_process_on_one_folder_exits_and_names_the_first() {
    let (project, other) = (Project::new(), Project::new());
    let first = Serve::start(&project);
    other.write("kanban.yaml", format!("data_path: {}/data/kanban", project.root.display()));

    for from in [&project, &other] {
        let (code, output) = run(from, &["serve", "--port", "0"]);
        assert_eq!(code, 1);
        assert_mentions(&output, &format!("{} (pid {})", first.url, first.process.id()));
    }
    assert_eq!(create(&first, "Undisturbed")["key"], "KAN-1");
    assert_mentions(&run(&project, &["call", "ticket::list"]).1, "Undisturbed");
}

#[test]
fn a_port_that_is_taken_is_named() {
    let (project, other) = (Project::new(), Project::new());
    let first = Serve::start(&project);
    let port = first.url.strip_prefix("http://127.0.0.1:").unwrap();

    let (code, output) = run(&other, &["serve", "--port", port]);

    assert_eq!(code, 1);
    assert_mentions(&output, &format!("port {port}"));
}
