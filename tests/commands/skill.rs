//! Types the installed skill's commands into a shell, as an agent would.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use regex::Regex;
use serde_json::{Value, json};

use crate::commands::harness::{Board, Outcome, run, with_each_owner};
use crate::support::program;

struct Agent<'a> {
    board: &'a Board,
    commands: Vec<String>,
    untried: RefCell<BTreeSet<String>>,
    claim: String,
}

impl Agent<'_> {
    /// Runs the one command of the skill that has `phrase`.
    #[track_caller]
    fn types(&self, phrase: &str) -> Outcome {
        let matching: Vec<_> = self.commands.iter().filter(|line| line.contains(phrase)).collect();
        let [line] = matching[..] else { panic!("{phrase} is in {matching:?}") };
        self.untried.borrow_mut().remove(line);
        let line = line.replace("<you>", "claude").replace("<key>", "KAN-1");
        let line = line.replace("<claim>", &self.claim).replace("--timeout 8", "--timeout 0");
        let line = Regex::new("<([^>]*)>").unwrap().replace_all(&line, "$1");
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &line]).current_dir(&self.board.project.root).env_clear();
        shell.env("HOME", self.board.project.home());
        shell.env("PATH", Path::new(program()).parent().unwrap());
        run(shell, "")
    }

    fn claims(&mut self) {
        let reply = self.types("ticket::claim").json();
        self.claim = reply["ticket"]["claim"]["id"].as_str().unwrap().into();
    }

    fn reads(&self) -> Value {
        self.types("ticket::get").json()
    }
}

with_each_owner!(every_command_of_the_skill_works);

fn every_command_of_the_skill_works(board: Board) {
    board.run(&["setup", "claude"]).success();
    let skill = board.project.read(".claude/skills/kanban/SKILL.md");
    let lines = skill.lines().map(str::trim).filter(|line| line.starts_with("kanban "));
    let commands: Vec<String> = lines.map(str::to_owned).collect();
    let untried = RefCell::new(commands.iter().cloned().collect());
    let mut agent = Agent { board: &board, commands, untried, claim: String::new() };

    board.project.write("note.md", "# It's $HOME");
    assert!(agent.types("kanban wait").success().starts_with("IDLE_TIMEOUT"));
    board.add("search??", json!({ "acceptance": ["finds a word", "ignores case"] }));
    assert!(agent.types("kanban wait").success().starts_with("KAN-1 is ready"));
    agent.claims();
    assert_eq!(agent.types("ticket::unclaim").json()["ticket"]["status"], "todo");
    agent.claims();
    assert_eq!(agent.types("ticket::brief").json()["ticket"]["acceptance"][1]["id"], "AC-2");
    board.call("comment::create", json!({ "id": "KAN-1", "body": "Mind accents" }));
    assert_eq!(agent.types("comment::create").json()["news"][0]["body"], "Mind accents");
    assert_eq!(agent.types("ticket::create").json()["proposed"], true);

    agent.types("kanban ask").failure("WAIT_TIMEOUT");
    assert!(agent.types("kanban progress").success().contains("asks: question"));
    let decision = &agent.reads()["decisions"][0];
    board.call("decision::answer", json!({ "id": decision["id"], "choice": "2" }));
    assert!(agent.types("kanban ask").success().contains("Choice 2: second"));
    board.project.write("shot.png", "GIF89a");
    assert_eq!(agent.types("attachment::add").json()["attachment"]["media_type"], "image/gif");
    assert_eq!(agent.types("check=").json()["status"], "in_review");

    board.call("ticket::move", json!({ "id": "KAN-1", "status": "in_progress" }));
    agent.types("comment::create").failure("CLAIM_LOST");
    agent.claim = agent.reads()["claim"]["id"].as_str().unwrap().into();
    assert_eq!(agent.types("check=").json()["status"], "in_review");
    assert_eq!(*agent.untried.borrow(), BTreeSet::new());
}
