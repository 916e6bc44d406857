//! Landing, against the git commands that a person would type for the same.

use std::process::Command;
use std::time::Instant;

use serde_json::json;

use crate::figures::Figures;
use crate::programs::succeed;
use crate::support::{Project, Serve, program};
use crate::timing::{milliseconds, percentile};

const AGENT: &str = r#"echo x > $KANBAN_TICKET; git add $KANBAN_TICKET; git commit -qm Work; "$0" move $KANBAN_TICKET in_review"#;
const TABLE: &str = "Landing, by the repository's files";
/// For each way of landing.
const EACH: usize = 5;

pub fn measure(figures: &mut Figures) {
    for files in [20, 20_000] {
        figures.tickets = files;
        let (project, _serve) = handed_in(files, 3 * EACH);
        let keys = |part: usize| {
            (part * EACH + 1..=(part + 1) * EACH).map(|number| format!("KAN-{number}"))
        };
        let queued =
            timed(|| drop(succeed(project.command(&["accept"]).args(keys(0))))) / EACH as f64;
        let alone = keys(1).map(|key| {
            settled(&project, || drop(succeed(&mut project.command(&["accept", &key]))))
        });
        let alone = percentile(alone.collect(), 50);
        let bare = keys(2).map(|key| {
            let (branch, worktree) =
                (format!("kanban/{key}"), succeed(&mut project.command(&["worktree", &key])));
            let commands: [&[&str]; 4] = [
                &["merge", "--squash", &branch],
                &["commit", "-m", &key],
                &["worktree", "remove", worktree.trim()],
                &["branch", "-D", &branch],
            ];
            settled(&project, || commands.iter().for_each(|words| git(&project, words)))
        });
        let bare = percentile(bare.collect(), 50);
        figures.note(TABLE, "The bare git commands, ms", bare);
        figures.note(TABLE, "A ticket among five, in those", queued / bare);
        figures.note(TABLE, "`kanban accept` of one, in those", alone / bare);
    }
    figures.tickets = 20;
    let (project, _serve) = handed_in(20, 20);
    project.write("kanban.yaml", "run: { check: sleep 2, checks_at_once: 4 }");
    let keys = (1..=20).map(|number| number.to_string());
    let time = timed(|| drop(succeed(project.command(&["accept"]).args(keys))));
    figures.note(TABLE, "Twenty with a check of 2 s, four at once, s", time / 1000.0);
}

fn handed_in(files: usize, tickets: usize) -> (Project, Serve) {
    let project = Project::new();
    (0..files).for_each(|number| {
        project.write(format!("src/{}/{number}.txt", number / 100), number.to_string())
    });
    project.write(".gitignore", "data\nkanban.yaml\n");
    for words in [
        "init -b main",
        "config user.name Bench",
        "config user.email bench@example.com",
        "config gc.auto 0",
        "add --all",
        "commit -m Start",
    ] {
        git(&project, &Vec::from_iter(words.split(' ')));
    }
    let serve = Serve::start(&project);
    for number in 1..=tickets {
        serve.call(
            "kanban::ticket::create",
            json!({ "title": format!("Part {number}"), "status": "todo" }),
        );
    }
    succeed(&mut project.command(&[
        "run",
        "--once",
        "--agents",
        "2",
        "--",
        "sh",
        "-c",
        AGENT,
        program(),
    ]));
    (project, serve)
}

/// Times it once the board's own `kanban land` has ended.
fn settled(project: &Project, work: impl FnOnce()) -> f64 {
    let notes = project.root.join(".git/kanban/queued");
    crate::support::until("nothing else is landing", || notes.read_dir().unwrap().next().is_none());
    timed(work)
}

fn timed(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    milliseconds(start.elapsed())
}

fn git(project: &Project, words: &[&str]) {
    succeed(Command::new("git").args(words).current_dir(&project.root).env("HOME", project.home()));
}
