//! `kanban plan`

use serde_json::json;

use super::Night;
use crate::support::{Process, until};

const PLANNER: &str = r#"
[ $KANBAN_ROLE = plan ] || { commit $KEY.txt; hand_in; exit; }
[ $TRY != 1 ] || { kanban ask $KEY 'Cards too?' --no-wait; exit; }
commit scribble.txt
first=$(kanban add Cart --status todo --acceptance 'It adds up' | cut -d ' ' -f 1)
kanban add Pay --blocked-by $first
! kanban move $first todo; ! kanban move $KEY todo; ! kanban accept $KEY"#;

fn planned() -> Night {
    let night = Night::with(json!({}), PLANNER);
    let mut command = night.board.project.command(&["plan", "Guest checkout", "--", "./agent.sh"]);
    command.env("OUT", night.out(""));
    let mut planning = Process::spawn(command);
    until("it is answered", || night.answer_all("Only cards") == 1);
    assert!(
        planning.wait().success() && planning.log().contains("after KAN-2"),
        "{}",
        planning.log()
    );
    night
}

#[test]
fn nothing_starts_until_the_epic_is_accepted() {
    let night = planned();
    assert!(night.noted("KAN-1.brief").contains("Only cards"));
    assert_eq!(
        (&*night.git("status --porcelain"), night.git("log --all --oneline").lines().count()),
        ("", 2)
    );
    night.once(&[]).success();
    let proposed = night.board.call("board::inbox", json!({}))["proposed"].take();
    assert_eq!(
        (&proposed["total"], &proposed["tickets"][0]["key"], night.starts("KAN-2")),
        (&json!(1), &json!("KAN-1"), 0)
    );

    night.board.run(&["accept", "1"]).success();
    night.once(&[]).success();
    assert_eq!(night.review_queue(), ["KAN-2", "KAN-3"]);
}

#[test]
fn a_rejected_plan_takes_its_children_along() {
    let night = planned();
    night.board.run(&["reject", "1", "Not now"]).success();
    assert_eq!(["1", "2", "3"].map(|key| night.ticket(key)["status"].take()), ["canceled"; 3]);
}
