//! Who gets in, and under which name.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};

use super::harness::{Board, Outcome, run, tree};
use crate::support::{Process, Project, Serve, assert_mentions, log_in, stranger};

fn in_shell(board: &Board, variable: &str, arguments: &[&str]) -> Outcome {
    let mut command = board.project.command(arguments);
    command.env(variable, "1");
    run(command, "")
}

#[test]
fn no_route_to_the_board_answers_without_its_token() {
    let (board, other) = (Board::served(), Board::served());
    let token = |board: &Board| board.run(&["token"]).success().trim().to_owned();
    let url = |path: &str| format!("{}{path}", board.url());
    let calls = [
        "kanban::ticket::create",
        "kanban::ticket::list",
        "configuration::get",
        "serve::stop",
        "serve::login",
        "nonsense",
    ];
    for header in [
        None,
        Some("Bearer".into()),
        Some(token(&board)),
        Some(format!("Bearer {}", token(&other))),
    ] {
        let posts = calls
            .map(|id| stranger().post(url(&format!("/call/{id}"))).json(&json!({ "title": "x" })));
        for request in posts.into_iter().chain([stranger().get(url("/events?type=kanban:change"))])
        {
            let response = header
                .iter()
                .fold(request, |request, header| request.header("authorization", header))
                .send()
                .unwrap();
            assert_eq!(
                (response.status().as_u16(), &response.headers()["www-authenticate"]),
                (401, &"Bearer".parse().unwrap())
            );
            let refusal: Value = response.json().unwrap();
            assert_eq!(refusal["code"], "UNAUTHORIZED");
            assert_mentions(refusal["message"].as_str().unwrap(), "`kanban token`");
        }
    }
    let list = stranger().post(url("/call/kanban::ticket::list")).bearer_auth(token(&board));
    assert_eq!(list.json(&json!({})).send().unwrap().json::<Value>().unwrap()["total"], 0);

    // Another account has another home folder, and cannot read the owner's.
    let refusal = run(other.project.command(&["list", "--url", board.url()]), "");
    refusal.failure("UNAUTHORIZED");
    let mut invited = other.project.command(&["list", "--url", board.url()]);
    invited.env("KANBAN_TOKEN", token(&board));
    run(invited, "").success();
}

#[test]
fn the_token_is_private_lies_outside_the_project_and_outlasts_a_restart() {
    let mut board = Board::served();
    board.add("Work", json!({}));
    let token = board.run(&["token"]).success();
    let (link, ticket) = (board.run(&["open"]).success(), board.run(&["open", "1"]).success());
    assert!(
        ticket.contains("/#/ticket/KAN-1?login=") && !ticket.contains(token.trim()),
        "{ticket}"
    );
    assert_eq!((log_in(&link), log_in(&link)), (Some(token.trim().into()), None));

    let has_token = |content: Vec<u8>| String::from_utf8_lossy(&content).contains(token.trim());
    assert!(!tree(&board.project.root).into_values().flatten().any(has_token));
    let state = board.project.home().join(".local/state/kanban");
    let files =
        tree(&state).into_iter().filter(|(_, content)| content.clone().is_some_and(has_token));
    for path in files.map(|(file, _)| state.join(file)).chain([state.clone()]) {
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }

    board.kill();
    assert_eq!(board.run(&["token"]).success(), token);
    board.revive();
    assert_eq!(board.run(&["token"]).success(), token);
    // A host may start a command with another environment than the owner's.
    let mut elsewhere = board.project.command(&["list"]);
    elsewhere.env("XDG_STATE_HOME", board.project.root.join("../other"));
    run(elsewhere, "").success();
}

#[test]
fn the_token_is_sent_only_to_a_port_on_which_its_board_listens() {
    let project = Project::new();
    let mut serve = Serve::start(&project);
    let localhost = serve.url.replace("127.0.0.1", "localhost");
    run(project.command(&["list", "--url", &localhost]), "").success();

    let head_sent_to = |listener: TcpListener| {
        let url = format!("http://{}", listener.local_addr().unwrap());
        let _command = Process::spawn(project.command(&["list", "--url", &url]));
        let lines = BufReader::new(listener.accept().unwrap().0).lines().map(Result::unwrap);
        lines.take_while(|line| !line.is_empty()).collect::<String>().to_lowercase()
    };
    let another = head_sent_to(TcpListener::bind("127.0.0.1:0").unwrap());
    drop((serve.process.kill(), serve.process.wait()));
    let successor =
        head_sent_to(TcpListener::bind(serve.url.trim_start_matches("http://")).unwrap());
    for head in [another, successor] {
        assert!(head.contains("ticket::list") && !head.contains("authorization"), "{head}");
    }
}

#[test]
fn in_a_hosts_shell_a_write_that_names_nobody_is_that_hosts() {
    let board = Board::served();
    board.add("Work", json!({ "acceptance": ["It works"] }));
    for (variable, host) in [("CLAUDECODE", "claude"), ("CODEX_THREAD_ID", "codex")] {
        let shell = |arguments: &[&str]| in_shell(&board, variable, arguments);
        shell(&["call", "ticket::update", "id=1", "status=done"]).failure("ACCEPTANCE_UNMET");
        shell(&["move", "1", "done"]).failure("ACCEPTANCE_UNMET");
        assert_eq!(shell(&["comment", "1", "Hello", "--json"]).json()["comment"]["author"], host);
        shell(&["ask", "1", &format!("May {host} drop the table?"), "--no-wait"]).success();
        shell(&["answer", "1", "Yes", "--question", host]).failure("FORBIDDEN");
    }
    assert_eq!(board.run(&["comment", "1", "Hello", "--json"]).json()["comment"]["author"], "user");
}

#[test]
fn an_agent_attaches_nothing_that_git_ignores_but_a_picture() {
    let board = Board::served();
    board.add("Work", json!({}));
    let mut git = Command::new("git");
    git.args(["init", "-q"]).current_dir(&board.project.root);
    run(git, "").success();
    board.project.write(".gitignore", ".env\nout/\n");
    for (name, content) in [
        (".env", "KEY=1"),
        ("out/deep/[a].log", "x"),
        ("out/shot.png", "GIF89a"),
        ("notes.md", "x"),
    ] {
        board.project.write(name, content);
    }
    std::os::unix::fs::symlink(".env", board.project.root.join("harmless.png")).unwrap();
    for (file, is_allowed) in [
        (".env", false),
        ("harmless.png", false),
        ("out/deep/[a].log", false),
        (".git/config", false),
        ("out/shot.png", true),
        ("notes.md", true),
    ] {
        let data = format!("data={file}");
        let outcomes = [
            in_shell(&board, "CLAUDECODE", &["attach", "1", file]),
            board.run(&[
                "call",
                "attachment::add",
                "ticket_id=1",
                "name=x",
                "actor=ann",
                "--file",
                &data,
            ]),
        ];
        for outcome in outcomes {
            drop(if is_allowed { outcome.success() } else { outcome.failure("FORBIDDEN") });
        }
    }
    board.run(&["attach", "1", ".env"]).success();
}
