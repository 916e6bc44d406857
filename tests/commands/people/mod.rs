//! The commands for people, as transcripts.

#[cfg(unix)]
mod editor;
mod reading;
mod writing;

use regex::Regex;

use crate::commands::harness::{Board, Outcome, run};

impl Board {
    /// Runs each line as a shell would split it. `NAME=VALUE` ahead of the command sets a variable.
    fn transcript(&self, lines: &[&str]) -> String {
        let each = lines.iter().map(|line| format!("$ {line}\n{}", self.typed(line, "")));
        let whole = each.collect::<Vec<_>>().join("\n\n").replace("\n[exit 0]", "");
        let minute = Regex::new(r"\d{4}-\d\d-\d\d \d\d:\d\d").unwrap();
        minute.replace_all(&whole, "[date and time ]").into()
    }

    fn typed(&self, line: &str, input: impl AsRef<[u8]>) -> Outcome {
        let words = shlex::split(line).unwrap();
        let variables: Vec<_> = words.iter().map_while(|word| word.split_once('=')).collect();
        let mut command = self.project.command(&[]);
        command.args(&words[variables.len()..]).env("TZ", "UTC").envs(variables);
        run(command, input)
    }
}
