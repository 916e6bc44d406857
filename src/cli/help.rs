//! `kanban --help`, which lists the commands by what they are for.

use clap::Command;

use super::print::aligned_text::STRONG;

/// A command that this system lacks is passed over.
pub const GROUPS: [(&str, &[&str]); 7] = [
    ("Getting started", &["demo", "init", "doctor", "import", "open", "setup"]),
    (
        "Tickets",
        &[
            "add", "list", "board", "show", "edit", "move", "comment", "attach", "redact",
            "release", "project",
        ],
    ),
    ("Running agents", &["plan", "run", "status", "logs", "worktree", "check"]),
    (
        "Reviewing and landing",
        &["inbox", "answer", "review", "diff", "accept", "reject", "land", "revert"],
    ),
    ("Keeping people informed", &["log", "report", "notify", "invite"]),
    ("The board itself", &["serve", "stop", "export", "recover", "merge"]),
    (
        "For agents and scripts",
        &["progress", "wait", "ask", "call", "token", "mcp", "hook", "completions"],
    ),
];

const CLOSING: &str = "\
With no command, kanban runs as a worker of the iii engine at --url, else at III_URL, else at
ws://127.0.0.1:49134.

A TICKET is a key such as KAN-7, or its number. A TIME is seconds, or has a unit, as in 5m.
A command exits with 1 if it fails, and with 2 if a flag is wrong.

Start with `kanban init` in your repository. `kanban COMMAND --help` explains a command.";

pub const OF_SERVE: &str = "\
You need this only to choose a port or to serve other people, since any command starts the
board in the background. That one keeps its last port, or else takes one from 20000 to 29999.
It logs to .kanban/serve.log, stops after 30 idle minutes, and makes way for this command, the
iii worker or a newer kanban with no call lost.

Behind a proxy, --listen answers another machine only if the request has X-Forwarded-Proto:
https. A connection with no login gets one request and 30 seconds, and a port holds 256 of
them. Restart the board when its certificate is renewed.";

/// Clap has one heading for all commands, so the list goes into its template.
pub fn with_overview(cli: Command) -> Command {
    let heading = *cli.get_styles().get_header();
    let mut overview = String::new();
    for (title, names) in GROUPS {
        overview += &format!("{heading}{title}:{heading:#}\n");
        for name in names {
            let Some(about) = cli.find_subcommand(name).and_then(Command::get_about) else {
                continue;
            };
            overview += &format!("  {STRONG}{name:<12}{STRONG:#} {about}\n");
        }
        overview.push('\n');
    }
    cli.after_help(CLOSING).help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n\
         {overview}{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    ))
}
