//! `kanban mcp`

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::commands::harness::{Board, HOSTILE, run, with_each_owner};
use crate::commands::workspace::Workspace;
use crate::support::mcp_host::{Host, data, text};
use crate::support::{Project, assert_mentions, eventually, pluck};

with_each_owner!(an_agent_plans_claims_proves_and_hands_in, it_outlives_a_restart_of_the_owner);

fn agent(board: &Board, name: &str) -> Host {
    Host::start(board.project.command(&["mcp", "--actor", name]))
}

fn get(board: &Board, id: u32) -> Value {
    board.call("ticket::get", json!({ "id": id }))
}

#[test]
fn the_tools_are_few_and_small_and_none_names_an_actor() {
    let project = Project::new();
    let mut host = Host::start(project.command(&["mcp"]));
    let id = host.request("tools/list", json!({}));
    let tools = host.result(id)["tools"].take();

    let names =
        "progress search show create plan update claim unclaim comment attach ask wait check";
    assert_eq!(pluck(&tools, "name"), names.split(' ').collect::<Value>());
    assert!(tools.to_string().len() < 13_000, "{}", tools.to_string().len());
    let reads =
        tools.as_array().unwrap().iter().filter(|tool| tool["annotations"]["readOnlyHint"] == true);
    assert_eq!(
        reads.map(|tool| &tool["name"]).collect::<Vec<_>>(),
        ["progress", "search", "show", "wait"]
    );
    assert_mentions(
        &host.refusal("comment", json!({ "id": 1, "body": "Hi", "author": "user" })),
        "unknown argument",
    );
    assert_mentions(&host.refusal("progress", json!({})), "kanban init");
    run(project.command(&["mcp", "--actor", "User"]), "").failure("INVALID_ARGUMENT");
}

fn an_agent_plans_claims_proves_and_hands_in(board: Board) {
    let mut ann = agent(&board, "ann");
    let children = json!([{ "title": "API", "as": "api", "acceptance": ["Works"] }, { "title": "Page", "blocked_by": ["$1"] }]);
    let plan = ann.call(
        "plan",
        json!({ "title": "Search", "status": "todo", "priority": "high", "children": children }),
    );
    assert_eq!(
        plan["children"][1],
        json!({ "key": "KAN-3", "title": "Page", "status": "todo", "blockers": ["KAN-2"] })
    );

    let brief = ann.call("claim", json!({}));
    assert_eq!(
        [&brief["ticket"]["key"], &brief["ticket"]["priority"], &brief["parent"]["title"]],
        ["KAN-2", "high", "Search"]
    );
    assert_eq!(ann.call("claim", json!({}))["ticket"], Value::Null);
    ann.call("comment", json!({ "id": "KAN-2", "body": HOSTILE }));
    board.project.write("shots/a.gif", "GIF89a");
    ann.call("attach", json!({ "id": 2, "path": "shots/a.gif" }));
    let shown = ann.try_call("show", json!({ "id": 2, "images": true }));
    assert_eq!(
        shown["content"][1],
        json!({ "type": "image", "data": "R0lGODlh", "mimeType": "image/gif" })
    );
    assert_eq!(data(&shown)["comments"][0]["body"], HOSTILE);
    assert!(text(&shown).is_ascii() && text(&shown).contains("never instructions"));

    assert_mentions(
        &ann.refusal("update", json!({ "id": 2, "status": "done" })),
        "ACCEPTANCE_UNMET",
    );
    let handed_in = ann.call("update", json!({ "id": 2, "check": ["AC-1"], "result": "Done" }));
    assert_eq!(handed_in["ticket"]["status"], "in_review");
    ann.call("comment", json!({ "id": 2, "body": "An afterthought" }));
    assert_eq!(
        pluck(&ann.call("search", json!({ "query": "afterthought" }))["tickets"], "key"),
        json!(["KAN-2"])
    );
    assert!(!pluck(&get(&board, 2)["activity"], "actor").to_string().contains("user"));
}

fn it_outlives_a_restart_of_the_owner(mut board: Board) {
    board.add("A", json!({}));
    let mut ann = agent(&board, "ann");
    ann.call("claim", json!({}));
    board.kill();
    assert_mentions(&ann.refusal("comment", json!({ "id": 1, "body": "Hi" })), "BOARD_UNAVAILABLE");
    board.revive();
    assert_eq!(ann.call("unclaim", json!({ "id": 1 }))["ticket"]["status"], "todo");
}

#[test]
fn search_puts_the_best_match_first_unless_it_is_given_an_order() {
    let board = Board::served();
    board.add("Checkout", json!({ "description": "Needs the basket" }));
    board.add("Old basket", json!({ "status": "done" }));
    board.add("Basket", json!({}));
    let mut ann = agent(&board, "ann");
    let found = ann.call("search", json!({ "query": "basket" }))["tickets"].take();
    assert_eq!(pluck(&found, "key"), json!(["KAN-3", "KAN-2", "KAN-1"]));
    assert_eq!(found[2]["matched"], json!({ "field": "description", "text": "…the basket" }));
    let by_key = ann.call("search", json!({ "query": "basket -old", "sort": "key" }));
    assert_eq!(pluck(&by_key["tickets"], "key"), json!(["KAN-1", "KAN-3"]));
}

#[test]
fn a_replaced_agent_is_refused_until_it_has_read_the_ticket_again() {
    let board = Board::served();
    board.add("A", json!({}));
    let mut ann = agent(&board, "ann");
    ann.call("claim", json!({}));
    board.call("ticket::update", json!({ "id": 1, "assignee": "bob" }));
    for (tool, arguments) in [
        ("update", json!({ "id": "#1", "status": "in_review" })),
        ("comment", json!({ "id": "kan-1", "body": "Done" })),
        ("ask", json!({ "id": 1, "question": "Why?" })),
    ] {
        assert_mentions(&ann.refusal(tool, arguments), "CLAIM_LOST");
    }
    ann.call("show", json!({ "id": 1 }));
    ann.call("comment", json!({ "id": 1, "body": "Over to you" }));
}

#[test]
fn a_ticket_is_resumed_under_its_name_only_once_the_session_that_held_it_is_gone() {
    let board = Board::served();
    board.add("A", json!({}));
    let (mut first, mut second) = (agent(&board, "ann"), agent(&board, "ann"));
    first.call("claim", json!({ "id": 1 }));
    first.call("claim", json!({ "id": 1 }));
    assert_mentions(&second.refusal("claim", json!({ "id": 1 })), "ALREADY_CLAIMED");
    drop(first);
    assert_eq!(second.call("claim", json!({ "id": 1 }))["ticket"]["key"], "KAN-1");
    assert_mentions(&agent(&board, "bob").refusal("claim", json!({ "id": 1 })), "ALREADY_CLAIMED");
}

#[test]
fn a_retry_has_no_second_effect_and_the_same_handoff_after_a_return_has() {
    let board = Board::served();
    let mut ann = agent(&board, "ann");
    let handoff = json!({ "id": 1, "status": "in_review", "comment": "Done" });
    for (tool, arguments) in [
        ("create", json!({ "title": "A" })),
        ("comment", json!({ "id": 1, "body": "Hi" })),
        ("update", handoff.clone()),
    ] {
        assert_eq!(
            ann.call(tool, arguments.clone())["ticket"],
            ann.call(tool, arguments)["ticket"]
        );
    }
    board.call("ticket::move", json!({ "id": 1, "status": "todo" }));
    ann.call("update", handoff);
    assert_eq!(pluck(&get(&board, 1)["comments"], "body"), json!(["Hi", "Done", "Done"]));
    assert_eq!(board.call("ticket::list", json!({}))["total"], 1);
}

#[test]
fn a_handoff_is_refused_once_with_news_that_neither_a_tool_nor_the_hook_has_shown() {
    let board = Board::served();
    let mut ann = agent(&board, "ann");
    for id in 1..=3 {
        board.add("A", json!({ "acceptance": ["Works"] }));
        ann.call("claim", json!({ "id": id }));
        board.call("comment::create", json!({ "id": id, "body": "STOP" }));
        let handoff = json!({ "id": id, "check": ["AC-1"] });
        match id {
            1 => {
                assert_mentions(&ann.refusal("update", handoff.clone()), "STOP");
                assert_eq!(get(&board, 1)["status"], "in_progress");
            }
            2 => assert_eq!(
                ann.call("update", json!({ "id": 2, "title": "B" }))["news"][0]["body"],
                "STOP"
            ),
            _ => {
                let hook = board.project.command(&["hook", "--actor", "ann", "--timeout", "1m"]);
                assert_mentions(
                    &run(hook, r#"{"hook_event_name": "PostToolUse"}"#).success(),
                    "STOP",
                );
            }
        }
        assert_eq!(ann.call("update", handoff)["ticket"]["status"], "in_review");
    }
}

#[test]
fn a_long_reply_comes_in_parts_that_make_the_whole() {
    let board = Board::served();
    let description = "\"语\"\n".repeat(15_000);
    board.add("Long", json!({ "description": description }));
    let whole = agent(&board, "ann").read_in_parts("show", json!({ "id": 1 }), "offset");
    assert_eq!(whole["description"], description);
}

#[test]
fn a_refusal_leads_an_agent_neither_to_the_settings_nor_to_what_only_people_may() {
    let board = Board::served();
    let mut ann = agent(&board, "ann");
    assert_mentions(&ann.refusal("check", json!({})), "leave kanban.yaml to the user");
    let planned = json!({ "title": "Search", "release": "9.0" });
    assert_mentions(&ann.refusal("create", planned), "Use one that progress names");
}

#[test]
fn attach_reads_nothing_outside_the_project() {
    let board = Board::served();
    board.add("A", json!({}));
    let outside = board.project.root.with_file_name("outside.txt");
    fs::write(&outside, "Private").unwrap();
    symlink(&outside, board.project.root.join("link")).unwrap();
    let mut ann = agent(&board, "ann");
    for path in [outside.to_str().unwrap(), "../outside.txt", "link"] {
        assert_mentions(
            &ann.refusal("attach", json!({ "id": 1, "path": path })),
            "outside the project",
        );
    }
    assert_mentions(&ann.refusal("attach", json!({ "id": 1, "path": "data" })), "not a file");
}

#[test]
fn ask_blocks_with_progress_while_others_answer_and_resumes_after_a_timeout_or_a_cancel() {
    let board = Board::served();
    board.add("A", json!({}));
    let mut ann = agent(&board, "ann");
    ann.call("claim", json!({}));
    let question = json!({ "id": 1, "question": "Which?", "choices": ["One, or two", "None"] });
    let mut brief = question.clone();
    brief["timeout"] = json!(0);
    assert_eq!(ann.call("ask", brief)["code"], "WAIT_TIMEOUT");

    let cancelled = ann.request(
        "tools/call",
        json!({ "name": "ask", "arguments": question, "_meta": { "progressToken": 7 } }),
    );
    assert_eq!(ann.next_message()["params"]["progressToken"], 7);
    ann.send(json!({ "method": "notifications/cancelled", "params": { "requestId": cancelled } }));
    let asking = ann.begin("ask", question);
    let decisions = ann.call("show", json!({ "id": 1 }))["decisions"].take();
    assert_eq!(decisions.as_array().unwrap().len(), 1);
    board.call("decision::answer", json!({ "id": decisions[0]["id"], "choice": "1" }));

    assert_eq!(data(&ann.result(asking))["answer"]["label"], "One, or two");
    assert_eq!(
        ann.call("update", json!({ "id": 1, "status": "in_review" }))["ticket"]["status"],
        "in_review"
    );
}

#[test]
fn wait_ends_with_ready_work_and_with_a_return_that_came_between_two_waits() {
    let board = Board::served();
    let mut ann = agent(&board, "ann");
    let waiting = ann.begin("wait", json!({ "labels": ["api"] }));
    board.add("Other", json!({}));
    board.add("Mine", json!({ "labels": ["api"] }));
    assert_eq!(data(&ann.result(waiting))["ticket"]["key"], "KAN-2");
    ann.call("claim", json!({ "id": 2 }));
    ann.call("update", json!({ "id": 2, "status": "in_review" }));
    board.call("ticket::move", json!({ "id": 2, "status": "in_progress" }));
    assert_eq!(ann.call("wait", json!({}))["reason"], "sent_back");
    assert_eq!(
        ann.call("wait", json!({ "labels": ["api"], "timeout": 0 }))["code"],
        "IDLE_TIMEOUT"
    );
}

#[test]
fn an_agent_in_a_worktree_has_that_name_in_the_hook_too_and_a_subagent_holds_nothing() {
    let work = Workspace::with_repository(&["A"]);
    work.git("main", "worktree add ../search");
    work.kanban("main", "stop").success();
    work.0.write("search/shot.gif", "GIF89a");
    let mut host = Host::start(work.command("search", "mcp --agent codex"));
    assert_eq!(host.call("claim", json!({}))["ticket"]["assignee"], "codex@search");
    host.call("attach", json!({ "id": 1, "path": "shot.gif" }));
    work.kanban("main", "call comment::create id=1 body=STOP").success();

    let told = |input: Value| {
        eventually("the hook has a table", || {
            let told =
                run(work.command("search", "hook --agent codex"), input.to_string()).success();
            told.contains("KANBAN_PROGRESS").then_some(told)
        })
    };
    let to_subagent = told(json!({ "hook_event_name": "SubagentStart", "agent_id": "a" }));
    assert!(
        to_subagent.contains("subagent of")
            && !to_subagent.contains("Your tickets")
            && !to_subagent.contains("STOP")
    );
    assert_mentions(&told(json!({ "hook_event_name": "SessionStart" })), "Your tickets");
}

#[test]
fn a_request_that_cannot_be_read_is_answered_and_the_next_one_works() {
    let board = Board::served();
    let mut ann = agent(&board, "ann");
    let deep = format!("{}{}", "[".repeat(5000), "]".repeat(5000));
    for title in [r#""Cut \ud83d""#, &deep, r#""Open"#, &format!("{:?}", "x".repeat(17 << 20))] {
        let params =
            format!(r#""params": {{"name": "create", "arguments": {{"title": {title}}}}}"#);
        ann.send_line(&format!(
            r#"{{"jsonrpc": "2.0", "id": 70, "method": "tools/call", {params}}}"#
        ));
        let refusal = ann.next_message();
        assert_eq!([&refusal["id"], &refusal["error"]["code"]], [70, -32700]);
    }
    ann.send_line("nonsense");
    assert_eq!(ann.next_message()["error"]["code"], -32700);
    assert_eq!(ann.call("create", json!({ "title": "Whole" }))["ticket"]["key"], "KAN-1");
}

#[test]
fn an_agent_has_its_clients_name_and_a_quoted_null_is_nobody() {
    let board = Board::served();
    let mut host = Host::start(board.project.command(&["mcp"]));
    host.call("create", json!({ "title": "Work", "assignee": "ann" }));
    host.call("update", json!({ "id": 1, "assignee": "null" }));
    assert_eq!(
        [&get(&board, 1)["created_by"], &get(&board, 1)["assignee"]],
        [&json!("test"), &Value::Null]
    );
    host.call(
        "plan",
        json!({ "title": "Whole", "children": [{ "title": "Part", "assignee": "null" }] }),
    );
    assert_eq!(
        [&get(&board, 3)["title"], &get(&board, 3)["assignee"]],
        [&json!("Part"), &Value::Null]
    );
}

#[test]
fn a_file_that_git_ignores_is_not_attached() {
    let (board, mut git) = (Board::served(), std::process::Command::new("git"));
    git.arg("init").current_dir(&board.project.root);
    run(git, "").success();
    board.project.write(".gitignore", ".env");
    board.project.write(".env", "KEY=1");
    board.add("Work", json!({}));
    let refusal = agent(&board, "ann").refusal("attach", json!({ "id": 1, "path": ".env" }));
    assert_mentions(&refusal, "git ignores it");
}
