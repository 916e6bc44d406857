//! The CPU time that `kanban run` itself spends on a ticket, without git's and the agent's. Linux only.

use serde_json::json;

use crate::figures::Figures;
use crate::programs::make_repository;
use crate::support::{Process, Project, Serve, program};

const AGENT: &str = r#"echo x > $KANBAN_TICKET; git add -A; git commit -qm Work; "$0" move $KANBAN_TICKET in_review"#;

pub fn measure(figures: &mut Figures) {
    for tickets in [30, 300] {
        let project = Project::new();
        make_repository(&project);
        let serve = Serve::start(&project);
        for number in 1..=tickets {
            serve.call(
                "kanban::ticket::create",
                json!({ "title": format!("Part {number}"), "status": "todo" }),
            );
        }
        let agent = ["run", "--agents", "3", "--", "sh", "-c", AGENT, program()];
        let mut run = Process::spawn(project.command(&agent));
        (1..=tickets)
            .step_by(10)
            .for_each(|number| run.wait_for_log(&format!("Started. Part {number}\n")));
        run.wait_for_log("No ticket is ready");
        assert_eq!(run.log().matches("Handed in").count(), tickets);
        if let Some(seconds) = run.cpu_seconds() {
            figures.tickets = tickets;
            figures.note(
                "`kanban run`, ms",
                "Its own CPU time for a ticket",
                1000.0 * seconds / tickets as f64,
            );
        }
        run.terminate();
    }
}
