//! What an agent's own token lets it do.

use serde_json::json;

use super::Night;
use crate::commands::harness::{Board, Outcome, run, with_each_owner};
use crate::support::{Process, Project, stranger, until};

/// An agent at work on KAN-1, whose commands the test gives.
struct Puppet {
    night: Night,
    run: Process,
    token: String,
}

impl Puppet {
    fn on(board: Board) -> Self {
        let night = Night::new(board, r#"echo "$KANBAN_TOKEN" > "$OUT/token"; linger"#);
        night.add(json!({ "acceptance": ["It works"] }));
        night.add(json!({ "assignee": "ann" }));
        night.board.add("Of another", json!({ "status": "in_review" }));
        let run = night.start(&[]);
        night.child("KAN-1");
        Self { token: night.noted("token").trim().into(), night, run }
    }

    /// With the token alone, as if it had dropped the other variables.
    fn says(&self, words: &str) -> Outcome {
        let mut command =
            self.night.board.project.command(
                &shlex::split(words).unwrap().iter().map(String::as_str).collect::<Vec<_>>(),
            );
        command.env("KANBAN_TOKEN", &self.token).env("CLAUDECODE", "1");
        run(command, "")
    }
}

impl Drop for Puppet {
    fn drop(&mut self) {
        if self.run.is_running() {
            self.run.terminate();
        }
    }
}

with_each_owner!(an_attempt_works_on_its_own_ticket_under_its_own_name_until_it_ends);

fn an_attempt_works_on_its_own_ticket_under_its_own_name_until_it_ends(board: Board) {
    let mut agent = Puppet::on(board);
    let asked = agent.says("ask 1 'May I drop the table?' --no-wait --json").json();
    let theirs = json!({ "ticket_id": "KAN-1", "question": "Is it late?", "author": "ann" });
    let theirs = agent.night.board.call("decision::ask", theirs)["decision"]["id"].take();
    let own = asked["decision"]["id"].as_str().unwrap();
    agent.night.change("KAN-2", json!({ "parent_id": "KAN-1" }));
    let before = agent.night.board.run(&["export"]).success();
    for forbidden in [
        "call ticket::update id=1 status=done actor=user",
        "call comment::create ticket_id=1 body=Fine author=user",
        "comment 1 Fine --actor USER",
        r#"call batch calls='[{"function": "ticket::update", "args": {"id": 1, "title": "x", "actor": "user"}}]'"#,
        r#"call batch calls='[{"function": "ticket::delete", "args": {"id": 1}}]'"#,
        "move 1 done",
        "add Finished --status done",
        "accept 3",
        "reject 3 No",
        "move 3 done",
        "edit 2 --title Mine",
        "edit 1 --priority high --cascade",
        "call ticket::claim id=2 actor=run-1",
        "answer 1 Yes --question drop",
        &format!("call decision::withdraw id={}", theirs.as_str().unwrap()),
        "call ticket::delete id=1",
        "recover",
        "export",
        "token",
        "stop",
        "run -- true",
    ] {
        agent.says(forbidden).failure("FORBIDDEN");
    }
    assert_eq!(agent.night.board.run(&["export"]).success(), before);

    for allowed in [
        "list",
        "comment 2 'Seen from KAN-1'",
        "ask 3 Why? --no-wait",
        "add Found",
        "edit 4 --label bug",
        &format!("call decision::withdraw id={own}"),
        "call ticket::update id=1 result=Built",
    ] {
        agent.says(allowed).success();
    }
    assert_eq!(agent.night.ticket("KAN-4")["created_by"], "run-1");
    assert_eq!(agent.night.ticket("KAN-2")["comments"][0]["author"], "run-1");

    agent.says("move 1 in_review").success();
    agent.says("move 1 done").failure("CLAIM_LOST");
    agent.run.terminate();
    agent.says("list").failure("UNAUTHORIZED");
}

#[test]
fn its_token_opens_no_other_door_and_ends_with_a_killed_run() {
    let mut agent = Puppet::on(Board::served());
    let other = Board::served_in(Project::new());
    let status = |board: &Board, function: &str| {
        let request = stranger().post(format!("{}/call/{function}", board.url()));
        request.bearer_auth(&agent.token).json(&json!({ "id": "kanban" })).send().unwrap().status()
    };
    assert_eq!(status(&agent.night.board, "kanban::board::progress"), 200);
    for function in
        ["serve::stop", "serve::login", "configuration::set", "kanban::on-config-change"]
    {
        assert_eq!(status(&agent.night.board, function), 403, "{function}");
    }
    assert_eq!(status(&other, "kanban::board::progress"), 401);
    agent.run.kill();
    until("its token is void", || status(&agent.night.board, "kanban::board::progress") == 401);
    let child = agent.night.child("KAN-1");
    until("the agent is gone", || !super::is_alive(&child));
}
