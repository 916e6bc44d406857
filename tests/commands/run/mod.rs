//! `kanban run`, with shell scripts as agents and real git.

mod attempts;
mod carrying;
mod changes;
mod chaos;
mod checks;
mod clones;
mod conversations;
mod epic;
mod failures;
mod hand_ins;
mod landing;
mod landing_night;
mod leaving;
mod main_tree;
mod planning;
mod releases;
mod repositories;
mod reviewer;
mod stacks;
mod stopping;
mod terminal_review;
mod upgrade;
mod work;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::commands::harness::{Board, Outcome, run};
use crate::support::{Process, Project, program, until};

/// Ahead of every agent. `$OUT` is a folder that outlasts it, and `$TRY` counts a ticket's starts.
const PRELUDE: &str = r#"#!/bin/sh
set -e
KEY=$KANBAN_TICKET
echo "$KANBAN_ACTOR" >> "$OUT/$KEY.starts"
TRY=$(($(wc -l < "$OUT/$KEY.starts")))
cat > "$OUT/$KEY.brief"
commit() { echo "$KEY $TRY" >> "$1"; git add "$1"; git commit -qm "Work on $KEY"; }
hand_in() { kanban call ticket::update status=in_review result="Built $KEY" > /dev/null; }
linger() { sleep 300 & echo $! > "$OUT/$KEY.pid"; mv "$OUT/$KEY.pid" "$OUT/$KEY.child"; wait; }
"#;

pub struct Night {
    board: Board,
}

impl Night {
    /// A repository on `main`, whose agent is `script`.
    fn new(board: Board, script: &str) -> Self {
        use std::os::unix::fs::PermissionsExt;
        let night = Self { board };
        fs::create_dir(night.out("")).unwrap();
        night.board.project.write("agent.sh", format!("{PRELUDE}{script}\n"));
        fs::set_permissions(night.path("agent.sh"), fs::Permissions::from_mode(0o755)).unwrap();
        night.board.project.write(".gitignore", "data\n");
        for words in ["init -b main", "config user.name Test", "config user.email test@example.com"]
        {
            night.git(words);
        }
        night.git("add --all");
        night.git("commit -m Start");
        night
    }

    /// With these settings under `run`. In them, `$OUT` is that folder, which they may write.
    fn with(run: Value, script: &str) -> Self {
        let night = Self::new(new_board(), script);
        night.configure(run);
        night.git("commit -am Settings");
        night
    }

    fn configure(&self, mut run: Value) {
        (run["base"], run["writable"]) = (json!("main"), json!(["$OUT"]));
        let settings = self.board.project.read("kanban.yaml");
        let (before, _) = settings.split_once("\nrun:").unwrap();
        let run =
            run.to_string().replace("$OUT", self.path("").with_file_name("out").to_str().unwrap());
        self.board.project.write("kanban.yaml", format!("{before}\nrun: {run}\n"));
    }

    fn state(&self, key: &str) -> String {
        self.work(key)["state"].as_str().unwrap_or_default().into()
    }

    /// Those that landing has put on the base, in order.
    fn landed(&self) -> Vec<String> {
        let log =
            self.git("log --reverse --first-parent --format=%(trailers:key=Kanban,valueonly) main");
        log.split_whitespace().map(str::to_owned).collect()
    }

    fn path(&self, inside: &str) -> PathBuf {
        self.board.project.root.join(inside)
    }

    fn out(&self, name: &str) -> PathBuf {
        self.path("../out").join(name)
    }

    fn noted(&self, name: &str) -> String {
        fs::read_to_string(self.out(name)).unwrap_or_default()
    }

    fn starts(&self, key: &str) -> usize {
        self.noted(&format!("{key}.starts")).lines().count()
    }

    #[track_caller]
    fn git(&self, words: &str) -> String {
        let mut git = Command::new("git");
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(self.path("")).args(words.split(' '));
        run(git, "").success()
    }

    fn command(&self, flags: &[&str]) -> Command {
        let writable = flags.contains(&"--prepare").then_some(["--writable", "../out"]);
        let arguments = [
            &["run", "--pause", "0.05"],
            flags,
            writable.as_slice().as_flattened(),
            &["--", "./agent.sh"],
        ]
        .concat();
        let mut command = self.board.project.command(&arguments);
        // The agent must find the binary under test, and no installed one.
        let built = PathBuf::from(program()).with_file_name("");
        let (own, rest) = (self.board.project.programs(), std::env::var("PATH").unwrap());
        command.env("PATH", format!("{}:{}:{rest}", own.display(), built.display()));
        command.env("OUT", self.out(""));
        command
    }

    fn once(&self, flags: &[&str]) -> Outcome {
        let mut process = self.start(&[flags, &["--once"]].concat());
        Outcome { code: process.wait().code(), stdout: process.log(), stderr: String::new() }
    }

    fn start(&self, flags: &[&str]) -> Process {
        Process::spawn(self.command(flags))
    }

    fn add(&self, mut fields: Value) {
        (fields["title"], fields["status"]) = (json!("Work"), json!("todo"));
        self.board.call("ticket::create", fields);
    }

    fn change(&self, key: &str, mut fields: Value) {
        fields["id"] = json!(key);
        self.board.call("ticket::update", fields);
    }

    fn ticket(&self, key: &str) -> Value {
        self.board.call("ticket::get", json!({ "id": key }))
    }

    fn thread(&self, key: &str) -> String {
        let comments = self.ticket(key)["comments"].as_array().unwrap().clone();
        comments.iter().map(|comment| format!("{}\n", comment["body"].as_str().unwrap())).collect()
    }

    fn work(&self, key: &str) -> Value {
        self.ticket(key)["work"].take()
    }

    fn tip(&self, key: &str) -> String {
        self.git(&format!("rev-parse {}", self.work(key)["branch"].as_str().unwrap())).trim().into()
    }

    /// What its branch has beyond the first commit's files.
    fn files(&self, key: &str) -> Vec<String> {
        let listed = self.git(&format!("ls-tree -r --name-only {}", self.tip(key)));
        listed.lines().filter(|file| file.ends_with(".txt")).map(str::to_owned).collect()
    }

    fn worktree(&self, key: &str) -> PathBuf {
        self.board.run(&["worktree", key]).success().trim().into()
    }

    /// In the main tree.
    #[track_caller]
    fn shell(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(self.path("")).env("OUT", self.out(""));
        shell.env("GIT_CONFIG_GLOBAL", "/dev/null");
        run(shell, "").success()
    }

    fn review_queue(&self) -> Vec<String> {
        let rows = self.board.call("board::inbox", json!({}))["review"]["tickets"].take();
        rows.as_array().unwrap().iter().map(|row| row["key"].as_str().unwrap().into()).collect()
    }

    /// Returns how many questions were open.
    fn answer_all(&self, text: &str) -> usize {
        let open = self.board.call("decision::list", json!({ "open": true }));
        let open = open["decisions"].as_array().unwrap();
        for decision in open {
            self.board.call("decision::answer", json!({ "id": decision["id"], "text": text }));
        }
        open.len()
    }

    /// The process that the agent's `linger` has started.
    fn child(&self, key: &str) -> String {
        let note = format!("{key}.child");
        until("the agent lingers", || !self.noted(&note).is_empty());
        self.noted(&note).trim().into()
    }
}

fn one_ticket(script: &str) -> Night {
    let night = Night::new(Board::served(), script);
    night.add(json!({}));
    night
}

/// As `kanban init` makes it, with a column for canceled tickets.
fn new_board() -> Board {
    let project = Project::new();
    run(project.command(&["init"]), "").success();
    Board::served_in(project)
}

fn is_alive(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|state| *state != b'Z')
}
