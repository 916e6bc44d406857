//! The same four commands in Backlog.md and here, on the same tasks, from start to exit.

use std::path::Path;
use std::process::Command;

use crate::figures::Figures;
use crate::programs::{make_repository, succeed, time_first};
use crate::support::{Project, Prose, Serve};
use crate::timing::{median, percentile, samples};

const TASKS: usize = 1000;
const TABLE: &str = "Beside Backlog.md, ms";
/// It has no other branches or remote to look at, and is told so.
const CONFIG: &str = "project_name: bench\ndefault_status: To Do\n\
    statuses: [To Do, In Progress, Done]\nremote_operations: false\ncheck_active_branches: false\n";
/// Backlog.md's words, and ours. Both lists and both searches print all that there is.
const COMMANDS: [(&str, &str, &str); 4] = [
    ("List", "task list --plain", "list --all --limit 0"),
    ("Search", "search webhook --plain", "list webhook --all --limit 0"),
    ("Edit", "task edit 7 --plain --title", "edit 7 --title"),
    ("Add", "task create --plain", "add"),
];

pub fn measure(backlog: &Path, figures: &mut Figures) {
    let (project, mut prose) = (Project::new(), Prose::new(1));
    make_repository(&project);
    project.write("backlog/config.yml", CONFIG);
    for number in 1..=TASKS {
        project.write(format!("backlog/tasks/task-{number} - Task.md"), task(number, &mut prose));
    }
    let mut serve = Serve::start(&project);
    succeed(&mut project.command(&["import", "backlog"]));
    figures.tickets = TASKS;

    let mut words = |row: &str, line: &str| {
        let title = ["Edit", "Add"].contains(&row).then(|| prose.text(6));
        line.split(' ').map(str::to_owned).chain(title).collect::<Vec<_>>()
    };
    for (row, theirs, ours) in COMMANDS {
        let in_backlog = median(|| {
            let mut command = Command::new(backlog);
            command.current_dir(&project.root).env("HOME", project.home());
            succeed(command.args(words(row, theirs)));
        });
        figures.note(TABLE, &format!("{row}: Backlog.md"), in_backlog);
        let here = median(|| succeed(project.command(&[]).args(words(row, ours))));
        figures.note(TABLE, &format!("{row}: kanban"), here);
    }
    serve.terminate();
    for (row, _, ours) in COMMANDS {
        let first = samples(|| time_first(&project, project.command(&[]).args(words(row, ours))));
        figures.note(TABLE, &format!("{row}: kanban, starting its board"), percentile(first, 50));
    }
}

fn task(number: usize, prose: &mut Prose) -> String {
    let status = ["To Do", "In Progress", "Done"][number % 3];
    format!(
        "---\nid: TASK-{number}\ntitle: '{}'\nstatus: {status}\nassignee: []\n\
         created_date: '2025-01-01 12:00'\nlabels: []\ndependencies: []\n---\n\n## Description\n\n\
         <!-- SECTION:DESCRIPTION:BEGIN -->\n{}\n<!-- SECTION:DESCRIPTION:END -->\n",
        prose.text(6),
        prose.text(160),
    )
}
