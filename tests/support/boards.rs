//! A project's board files: seeded ones of any size, and what the binary has made of them.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use serde_json::Value;

use super::Project;
use super::seeding::Seeder;

pub const FILE: &str = "data/kanban/board.json";
pub const WORK_FOLDER: &str = "data/kanban/.kanban";
/// This many seeded tickets pass 1 MiB, above which writes go to the journal.
pub const JOURNALED: usize = 300;

/// Writes a board of about 3.8 KB a ticket, the same each time, and returns its size in bytes.
pub fn seed(project: &Project, tickets: usize) -> u64 {
    write(project, tickets, false)
}

/// The same with releases and projects, and with an attempt on a fifth of the tickets.
pub fn seed_with_runs(project: &Project, tickets: usize) -> u64 {
    write(project, tickets, true)
}

fn write(project: &Project, tickets: usize, has_runs: bool) -> u64 {
    project.write(FILE, "");
    let mut file = BufWriter::new(File::create(project.root.join(FILE)).unwrap());
    let mut seeder = Seeder::new();
    let next = tickets + 1;
    write!(file, "{{\n  \"version\": 1,\n  \"next_number\": {next},\n  \"tickets\": {{").unwrap();
    for number in 1..=tickets {
        let mut ticket = seeder.ticket(number);
        if has_runs {
            seeder.use_with_runs(number, tickets, &mut ticket);
        }
        let indented = format!("{ticket:#}").replace('\n', "\n    ");
        let comma = if number < tickets { "," } else { "" };
        write!(file, "\n    {}: {indented}{comma}", ticket["id"]).unwrap();
    }
    write!(file, "\n  }}").unwrap();
    for (kind, listed) in Seeder::groupings().into_iter().filter(|_| has_runs) {
        write!(file, ",\n  \"{kind}s\": {listed}").unwrap();
    }
    writeln!(file, "\n}}").unwrap();
    let file = file.into_inner().unwrap();
    file.sync_all().unwrap();
    file.metadata().unwrap().len()
}

pub fn read(project: &Project) -> Value {
    serde_json::from_str(&project.read(FILE)).unwrap()
}

/// Replaces the file in one step, as editors and git do.
pub fn replace(project: &Project, board: &Value) {
    project.write("edited.json", format!("{board:#}"));
    fs::rename(project.root.join("edited.json"), project.root.join(FILE)).unwrap();
}

#[track_caller]
pub fn ticket<'a>(board: &'a mut Value, key: &str) -> &'a mut Value {
    let mut tickets = board["tickets"].as_object_mut().unwrap().values_mut();
    tickets.find(|ticket| ticket["key"] == key).expect("the file has that ticket")
}

/// The text of every comment in the file. None may be there twice.
pub fn comments(project: &Project) -> HashSet<String> {
    let (board, mut bodies) = (read(project), HashSet::new());
    for ticket in board["tickets"].as_object().unwrap().values() {
        for comment in ticket["comments"].as_array().unwrap() {
            let body = comment["body"].as_str().unwrap();
            assert!(bodies.insert(body.to_owned()), "the comment {body:?} is there twice");
        }
    }
    bodies
}

/// The working files of a kind: `journal`, `draft` or `marker`.
pub fn work_files(project: &Project, kind: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(project.root.join(WORK_FOLDER)).unwrap().flatten();
    let of_kind = files.filter(|file| file.file_name().to_string_lossy().starts_with(kind));
    of_kind.map(|file| file.path()).collect()
}
