//! Agents that fail, and commands that cannot work.

use serde_json::json;

use super::Night;
use crate::commands::harness::Board;

#[test]
fn a_failure_is_retried_with_its_log_and_then_goes_to_a_person() {
    let night = Night::new(Board::served(), r#"echo "Broke $TRY" >&2; [ $TRY = 3 ]; hand_in"#);
    night.add(json!({}));
    let log = night.once(&["--attempts", "2"]).success();
    assert!(log.contains("a person is asked. Its last output: Broke 2\n"), "{log}");
    assert!(!night.thread("KAN-1").contains("Broke"));
    assert_eq!((night.starts("KAN-1"), &night.ticket("KAN-1")["waiting"]), (2, &json!(true)));
    assert!(night.noted("KAN-1.brief").contains(r#""last_log": "Broke 1""#));
    assert_eq!(night.answer_all("Again"), 1);
    night.once(&[]).success();
    assert_eq!(night.ticket("KAN-1")["status"], "in_review");
}

#[test]
fn an_agent_that_hangs_or_gives_up_is_not_started_for_ever() {
    for (script, seconds, said) in [
        ("linger", "0.5", "ran out of time"),
        ("kanban call ticket::unclaim", "60", "given back"),
        ("kanban call ticket::update status=todo", "60", "given back"),
    ] {
        let night = Night::new(Board::served(), script);
        night.add(json!({}));
        let log = night.once(&["--attempts", "2", "--timeout", seconds]).success();
        assert!(
            log.contains(said) && log.contains("attempt 2 of 2, so a person is asked"),
            "{log}"
        );
    }
}

#[test]
fn a_command_that_always_fails_stops_the_run_and_leaves_the_tickets_ready() {
    for flags in
        [["--agents", "1"], ["--agents", "3"], ["--attempts", "1"], ["--prepare", "./agent.sh"]]
    {
        let night = Night::new(Board::served(), "echo Please log in; exit 1");
        (0..10).for_each(|_| night.add(json!({})));
        let outcome = night.once(&flags);
        assert_eq!(outcome.code, Some(1), "{outcome}");
        assert!(outcome.stdout.trim_end().ends_with("Please log in"), "{outcome}");
        let ready = night.board.call("ticket::list", json!({ "ready": true }));
        assert_eq!((&ready["total"], night.starts("KAN-7")), (&json!(10), 0), "{outcome}");
    }
}

#[test]
fn what_cannot_start_is_named_and_costs_no_ticket() {
    let night = Night::new(Board::served(), "");
    night.add(json!({}));
    night.board.project.write("agent.sh", "#!/no/such/shell\n");
    for (outcome, cause) in [
        (night.once(&[]), "cannot start"),
        (night.board.run(&["run", "--", "no-such-agent"]), "cannot start no-such-agent"),
        (night.board.run(&["run"]), "name the agent"),
        (night.once(&["--base", "nowhere"]), "there is no branch nowhere; name one, such as main"),
        (night.once(&["--parent", "KAN-9"]), "TICKET_NOT_FOUND"),
        (night.once(&["--no-worktree", "--agents", "2"]), "runs one agent"),
        (Board::served().run(&["run", "--", "true"]), "need a git repository"),
    ] {
        assert!(outcome.code == Some(1) && outcome.to_string().contains(cause), "{outcome}");
    }
    assert_eq!(night.ticket("KAN-1")["status"], "todo");
}

#[test]
fn the_count_outlasts_the_run_and_each_start_has_a_new_claim() {
    let night = Night::new(
        Board::served(),
        r#"echo $KANBAN_CLAIM >> "$OUT/claims"; [ $TRY != 2 ] || linger; exit 1"#,
    );
    night.add(json!({}));
    let mut run = night.start(&[]);
    night.child("KAN-1");
    run.kill();
    assert!(night.once(&[]).success().contains("attempt 3 of 3, so a person is asked"));
    let claims = night.noted("claims");
    assert_eq!(claims.lines().collect::<std::collections::HashSet<_>>().len(), 3);
    assert_eq!(night.work("KAN-1")["state"], "failed");
    assert!(
        night
            .board
            .run(&["show", "1"])
            .success()
            .contains("agent.sh as run-1: The agent ended with its run.")
    );
}

#[test]
fn nothing_starts_while_the_board_lacks_answered_writes() {
    let night = Night::new(Board::served(), "commit a.txt; hand_in");
    night.add(json!({}));
    let file = night.path("data/kanban/board.json");
    crate::support::until("it is in the file", || {
        std::fs::read_to_string(&file).is_ok_and(|text| text.contains("KAN-1"))
    });
    night.shell("git add -f data/kanban/board.json; git commit -qm Board");
    let mut run = night.start(&[]);
    run.wait_for_log("Handed in");
    crate::support::until("so is its work", || {
        std::fs::read_to_string(&file).is_ok_and(|text| text.contains("handed_in"))
    });
    night.git("reset --hard");
    run.wait_for_log("On hold");
    assert!(night.once(&[]).stdout.contains("kanban recover"));
    assert!(night.once(&["--dry-run"]).success().contains("kanban recover"));
    assert!(night.board.run(&["list", "nothing"]).stderr.contains("kanban recover"));
    night.board.run(&["recover"]).success();
    night.add(json!({}));
    run.wait_for_log("KAN-2 run-1: Handed in");
    assert_eq!(
        (night.starts("KAN-1"), &night.work("KAN-1")["head"]),
        (1, &json!(night.tip("KAN-1")))
    );
}

#[test]
fn nothing_starts_if_work_could_not_be_committed_or_landed() {
    let night = Night::new(Board::served(), "commit a.txt; hand_in");
    night.add(json!({}));
    night.git("update-ref refs/remotes/origin/main main");
    let outcome = night.once(&["--base", "origin/main"]);
    assert!(outcome.code == Some(1) && outcome.stdout.contains("nothing could land"), "{outcome}");
    night.once(&["--base", "origin/main", "--land", "off", "--dry-run"]).success();

    let forget_name = "git config user.useConfigOnly true; git config --unset user.email";
    night.shell(forget_name);
    assert!(night.once(&[]).stdout.contains("set `user.name` and `user.email`"));
    assert_eq!(night.starts("KAN-1"), 0);

    night.git("config user.email test@example.com");
    night.once(&[]).success();
    night.shell(forget_name);
    let held = night.board.run(&["accept", "1"]);
    assert!(held.stderr.contains("set `user.name`") && night.landed().is_empty(), "{held}");
}

#[test]
fn too_few_open_files_are_said_and_fewer_agents_work() {
    let night = Night::new(Board::served(), "hand_in");
    (0..6).for_each(|_| night.add(json!({})));
    let run = night.command(&["--agents", "64", "--once"]);
    let mut limited = std::process::Command::new("sh");
    limited
        .args(["-c", r#"ulimit -n 96; exec "$@""#, "sh"])
        .arg(run.get_program())
        .args(run.get_args());
    limited.env_clear().envs(run.get_envs().filter_map(|(name, value)| Some((name, value?))));
    limited.current_dir(night.path(""));
    let outcome = crate::commands::harness::run(limited, "");
    assert!(outcome.stderr.contains("the limit of 96 open files allows 4 agents"), "{outcome}");
    assert_eq!(night.review_queue().len(), 6, "{outcome}");
}
