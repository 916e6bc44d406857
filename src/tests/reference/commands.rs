//! `docs/commands.md`, from the commands' help.

use clap::{Arg, Command};
use itertools::Itertools;

use super::{expect_current, page, table};
use crate::cli::{self, GROUPS};

fn shown(command: &Command) -> impl Iterator<Item = &Command> {
    command.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help")
}

/// Help is plain text, so nothing in it may become markup.
fn plain(text: &str) -> String {
    let escape = |part: &str| part.replace('<', "\\<").replace('*', "\\*").replace("![", "!\\[");
    let parts = text.split('`').zip([false, true].into_iter().cycle());
    parts.map(|(part, is_code)| if is_code { part.into() } else { escape(part) }).join("`")
}

fn row(argument: &Arg) -> [String; 2] {
    let short = argument.get_short().map(|letter| format!("`-{letter}`, ")).unwrap_or_default();
    let mut meaning = Vec::from_iter(argument.get_help().map(ToString::to_string));
    if argument.get_action().takes_values() {
        let values = argument.get_possible_values().into_iter().filter(|it| !it.is_hide_set());
        let values = values.map(|value| {
            let help = value.get_help().map(|help| format!(" ({help})")).unwrap_or_default();
            format!("`{}`{help}", value.get_name())
        });
        let defaults = argument.get_default_values().iter().map(|it| it.to_string_lossy());
        let variable = argument.get_env().unwrap_or_default().to_string_lossy().into();
        let facts = [
            ("one of", { values }.join(", ")),
            ("default", { defaults }.join(" ")),
            ("env", variable),
        ];
        let facts = facts.into_iter().filter(|(_, value)| !value.is_empty());
        meaning.extend(facts.map(|(name, value)| format!("[{name}: {value}]")));
    }
    [format!("{short}`{argument}`"), plain(&meaning.join(" "))]
}

/// What is indented stays as it is laid out.
fn notes(command: &Command) -> Vec<String> {
    let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let text = text.replace("Examples:\n", "");
    let paragraph = |text: &str| match text.starts_with("  ") {
        true => format!("```text\n{}\n```", textwrap::dedent(text)),
        false => plain(text),
    };
    text.split("\n\n").filter(|text| !text.is_empty()).map(paragraph).collect()
}

fn arguments(command: &Command, is_wanted: impl Fn(&Arg) -> bool) -> Option<String> {
    let listed = command.get_arguments().filter(|it| !it.is_hide_set() && it.get_id() != "help");
    let listed = listed.filter(|it| is_wanted(it)).sorted_by_key(|it| !it.is_positional());
    let rows = listed.map(row).collect_vec();
    (!rows.is_empty()).then(|| table(["Argument", "Meaning"], rows))
}

fn sections(command: &Command, root: &Command, depth: usize) -> Vec<String> {
    let name = command.get_bin_name().unwrap();
    let usage = command.clone().render_usage().to_string();
    let mut parts = vec![
        format!("{} `{name}`", "#".repeat(depth)),
        format!("{}.", plain(&command.get_about().unwrap().to_string())),
        format!("```text\n{usage}\n```"),
    ];
    let is_inherited = |argument: &Arg| {
        root.get_arguments().any(|it| it.is_global_set() && it.get_id() == argument.get_id())
    };
    parts.extend(arguments(command, |argument| !is_inherited(argument)));
    parts.extend(notes(command));
    parts.extend(shown(command).flat_map(|inner| sections(inner, root, depth + 1)));
    parts
}

#[test]
fn the_page_of_commands_is_current() {
    let mut root = cli::definition();
    root.build();
    let grouped = |names: &'static [&str]| names.iter().filter_map(|it| root.find_subcommand(it));
    let links = GROUPS.map(|(title, names)| {
        let link = |it: &Command| format!("[{0}](#kanban-{0})", it.get_name());
        [title.into(), grouped(names).map(link).join(", ")]
    });
    let mut parts = vec![table(["Group", "Commands"], links)];
    parts.extend(notes(&root));
    parts.extend(arguments(&root, |_| true));
    for (title, names) in GROUPS {
        parts.push(format!("## {title}"));
        parts.extend(grouped(names).flat_map(|command| sections(command, &root, 3)));
    }
    expect_current("docs/commands.md", &page("Commands", parts));
}

#[test]
fn the_help_lists_every_command_once() {
    let mut root = cli::definition();
    let help = root.render_help().to_string();
    for name in shown(&root).map(Command::get_name) {
        let lines = help.lines().filter(|line| line.starts_with(&format!("  {name} ")));
        assert_eq!(lines.count(), 1, "{name} belongs in one of the GROUPS of src/cli/help.rs");
    }
}
