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
    for (script, seconds, said) in
        [("linger", "0.5", "ran out of time"), ("kanban call ticket::unclaim", "60", "given back")]
    {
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
        (night.once(&["--base", "nowhere"]), "nowhere is not a commit"),
        (night.once(&["--parent", "KAN-9"]), "TICKET_NOT_FOUND"),
        (night.once(&["--no-worktree", "--agents", "2"]), "runs one agent"),
        (Board::served().run(&["run", "--", "true"]), "need a git repository"),
    ] {
        assert!(outcome.code == Some(1) && outcome.to_string().contains(cause), "{outcome}");
    }
    assert_eq!(night.ticket("KAN-1")["status"], "todo");
}
