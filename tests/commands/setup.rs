//! `kanban setup claude|codex`

use std::fs;
use std::path::{Path, PathBuf};

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::commands::harness::{Board, Outcome, run, tree};
use crate::support::{Project, program};

const SETTINGS: &str = ".claude/settings.json";
const SKILL: &str = ".claude/skills/kanban/SKILL.md";

const LIVED_IN: &str = r#"// Shared by the team
{
	"zeta": 1.50, /* kept as typed */
	"permissions": {
		"defaultMode": "plan",
		"allow": [
			"Bash(npm test:*)", // theirs
		],
	},
	"hooks": {
		"PostToolUse": [
			{ "matcher": "Edit", "hooks": [{ "type": "command", "command": "fmt \u00e9" }] }
		],
		"SessionStart": [
			{ "hooks": [{ "type": "command", "command": "\"/opt/my bin/kanban\" hook --actor me" }] }
		],
		"PreCompact": [{ "hooks": [{ "type": "command", "command": "kanban", "args": ["hook"] }] }]
	}
}
"#;

pub fn setup(project: &Project, arguments: &[&str]) -> Outcome {
    let mut command = project.command(&[&["setup"], arguments].concat());
    command.env("PATH", "");
    run(command, "")
}

fn backups(folder: &Path) -> Vec<PathBuf> {
    let files = tree(folder).into_keys();
    files.filter(|file| file.extension().is_some_and(|end| end == "bak")).collect()
}

#[test]
fn a_fresh_project_is_set_up_for_claude() {
    let project = Project::new();
    assert_snapshot!(setup(&project, &["claude", "--dry-run"]), @r"
    The plan for [project]; nothing was written:
      create  .claude/skills/kanban/SKILL.md  the skill
      create  .claude/settings.json           the hook; allows the tools
      create  .mcp.json                       the MCP server

    Still to do:
      1. Put kanban on your PATH: the hook and the MCP server call it by that name.
      2. Start the board: `kanban serve` in this folder, or the kanban worker.
      3. Start a new Claude Code session in this folder, and trust the folder if it asks.
      4. Tell it to work on the board, or to listen for tickets.
    [exit 0]
    ");
    assert!(tree(&project.root).is_empty());
    assert_snapshot!(setup(&project, &["claude"]), @r"
    Set up [project]:
      created  .claude/skills/kanban/SKILL.md  the skill
      created  .claude/settings.json           the hook; allows the tools
      created  .mcp.json                       the MCP server

    Still to do:
      1. Put kanban on your PATH: the hook and the MCP server call it by that name.
      2. Start the board: `kanban serve` in this folder, or the kanban worker.
      3. Start a new Claude Code session in this folder, and trust the folder if it asks.
      4. Tell it to work on the board, or to listen for tickets.
    [exit 0]
    ");
    #[cfg(unix)]
    assert_snapshot!("claude_settings", project.read(SETTINGS));
    assert_eq!(project.read(SKILL), include_str!("../../src/setup/skill.md"));
    assert!(tree(&project.root.with_file_name("home")).is_empty());
}

#[test]
fn a_fresh_project_is_set_up_for_codex() {
    let project = Project::new();
    assert_snapshot!(setup(&project, &["codex"]), @r"
    Set up [project]:
      created  .agents/skills/kanban/SKILL.md  the skill
      created  .codex/hooks.json               the hook
      created  .codex/config.toml              the MCP server

    Still to do:
      1. Put kanban on your PATH: the hook and the MCP server call it by that name.
      2. Start the board: `kanban serve` in this folder, or the kanban worker.
      3. Start a new Codex session in this folder and trust the project, or .codex/ is ignored.
      4. Trust the hook in /hooks; Codex skips it until then.
      5. Tell it to work on the board, or to listen for tickets.
    [exit 0]
    ");
    #[cfg(unix)]
    assert_snapshot!("codex_hooks", project.read(".codex/hooks.json"));
}

#[test]
fn a_second_run_changes_nothing() {
    let project = Project::new();
    project.write(SETTINGS, LIVED_IN);
    let each = || ["claude", "codex", "iii"].map(|target| setup(&project, &[target]).success());
    each();
    let before = tree(&project.root);
    assert!(each().iter().all(|report| report.starts_with("Nothing to change")));
    assert_eq!(tree(&project.root), before);
}

#[test]
fn from_then_on_the_folder_is_a_project() {
    let project = Project::new();
    setup(&project, &["codex"]).success();
    project.write("src/main.rs", "");
    let inside = |arguments: &[&str], input: &str| {
        let mut command = project.command(arguments);
        command.current_dir(project.root.join("src"));
        run(command, input)
    };
    let start = json!({ "hook_event_name": "SessionStart" }).to_string();
    assert!(inside(&["hook"], &start).success().contains("KANBAN_ERROR BOARD_UNAVAILABLE"));
    inside(&["setup", "claude"], "").success();
    assert!(project.root.join(SETTINGS).exists());
    assert_eq!(project.read(".kanban/.gitignore"), "*\n");
}

#[test]
fn a_board_in_the_home_folder_does_not_draw_the_setup_there() {
    let home = Project::new();
    home.write("kanban.yaml", "");
    home.write("code/README.md", "");
    let mut command = home.command(&["setup", "claude"]);
    command.current_dir(home.root.join("code")).env("HOME", &home.root);
    run(command, "").success();
    assert!(home.root.join("code").join(SETTINGS).exists() && !home.root.join(".claude").exists());
}

#[test]
fn what_is_done_is_not_advised() {
    let board = Board::served();
    let mut command = board.project.command(&["setup", "claude"]);
    command.env("PATH", Path::new(program()).parent().unwrap());
    let report = run(command, "").success();
    assert!(report.contains("  1. Start a new Claude Code session"), "{report}");
}

#[test]
fn existing_settings_are_kept_and_backed_up() {
    let project = Project::new();
    project.write(SETTINGS, LIVED_IN);
    let report = setup(&project, &["claude"]).success();
    #[cfg(unix)]
    assert_snapshot!("lived_in_settings", project.read(SETTINGS));

    let [backup] = &backups(&project.root)[..] else { panic!("one backup") };
    assert_eq!(project.read(backup), LIVED_IN);
    assert!(report.contains(backup.to_str().unwrap()), "{report}");
}

#[test]
fn line_ends_and_a_byte_order_mark_are_kept() {
    let after = |settings: &[u8]| {
        let project = Project::new();
        project.write(SETTINGS, settings);
        setup(&project, &["claude"]).success();
        project.read(SETTINGS)
    };
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for clean in [LIVED_IN, "{}\n", "{\n  \"hooks\": {\n    \"PreCompact\": []\n  }\n}\n"] {
        assert_eq!(after(windows(clean).as_bytes()), windows(&after(clean.as_bytes())));
    }
    let utf16: Vec<u8> = "\u{feff}{}\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let fresh: Value = serde_json::from_str(&after(b"{}")).unwrap();
    for blank in [&utf16[..], b"", b" \n"] {
        assert_eq!(serde_json::from_str::<Value>(&after(blank)).unwrap(), fresh);
    }
}

#[test]
fn unusable_settings_stop_it_before_any_write() {
    let broken: [&[u8]; 9] = [
        b"{\n  \"model\": \"opus\"\n",
        b"{\n  \"a\": 1\n  \"b\": 2\n}",
        b"{ 'a': 1 }",
        b"<<<<<<< HEAD\n{}",
        b"{ \"a\": \"\xe9\" }",
        b"[]",
        br#"{ "hooks": [] }"#,
        br#"{ "permissions": { "allow": "Bash" } }"#,
        br#"{ "hooks": {}, "hooks": {} }"#,
    ];
    let messages = broken.map(|settings| {
        let project = Project::new();
        project.write(SETTINGS, settings);
        let before = tree(&project.root);
        let message = setup(&project, &["claude"]).failure("SETUP_FAILED");
        assert_eq!(setup(&project, &["claude", "--dry-run"]).failure("SETUP_FAILED"), message);
        assert_eq!(tree(&project.root), before);
        message
    });
    assert_snapshot!(messages.join("\n"), @r#"
    SETUP_FAILED: cannot use [project]/.claude/settings.json: invalid JSON: Unterminated object on line 1 column 1. Nothing was written; fix that and run it again
    SETUP_FAILED: cannot use [project]/.claude/settings.json: invalid JSON: Expected comma on line 2 column 9. Nothing was written; fix that and run it again
    SETUP_FAILED: cannot use [project]/.claude/settings.json: invalid JSON: Single-quoted strings are not allowed on line 1 column 3. Nothing was written; fix that and run it again
    SETUP_FAILED: cannot use [project]/.claude/settings.json: invalid JSON: Unexpected token on line 1 column 1. Nothing was written; fix that and run it again
    SETUP_FAILED: cannot use [project]/.claude/settings.json: stream did not contain valid UTF-8. Nothing was written; fix that and run it again
    SETUP_FAILED: cannot use [project]/.claude/settings.json: it must hold a JSON object. Nothing was written; fix that and run it again
    SETUP_FAILED: cannot use [project]/.claude/settings.json: "hooks" must be an object. Nothing was written; fix that and run it again
    SETUP_FAILED: cannot use [project]/.claude/settings.json: "allow" in "permissions" must be a list. Nothing was written; fix that and run it again
    SETUP_FAILED: cannot use [project]/.claude/settings.json: it has the key "hooks" twice. Nothing was written; fix that and run it again
    "#);
}

#[test]
fn a_file_in_the_way_or_a_read_only_one_stops_it() {
    let project = Project::new();
    project.write(".codex/rules", "a file where the folder belongs");
    project.write(SETTINGS, "{}");
    let mut permissions = fs::metadata(project.root.join(SETTINGS)).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(project.root.join(SETTINGS), permissions).unwrap();
    let before = tree(&project.root);

    assert!(setup(&project, &["codex"]).failure("SETUP_FAILED").contains("kanban.rules"));
    assert!(setup(&project, &["claude"]).failure("SETUP_FAILED").contains("read-only"));
    assert_eq!(tree(&project.root), before);
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn the_file_behind_a_link_is_edited_and_stays_private() {
        let project = Project::new();
        project.write("dotfiles/claude.json", "{}");
        let real = project.root.join("dotfiles/claude.json");
        fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
        fs::create_dir(project.root.join(".claude")).unwrap();
        symlink("../dotfiles/claude.json", project.root.join(SETTINGS)).unwrap();
        setup(&project, &["claude"]).success();

        assert!(project.root.join(SETTINGS).is_symlink());
        assert!(project.read("dotfiles/claude.json").contains("kanban hook"));
        for file in [real, project.root.join(&backups(&project.root)[0])] {
            assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o600);
        }
    }

    #[test]
    fn both_hosts_can_share_a_skills_folder() {
        let project = Project::new();
        setup(&project, &["claude"]).success();
        symlink(".claude", project.root.join(".agents")).unwrap();
        let report = setup(&project, &["codex"]).success();
        assert!(report.contains("unchanged  .agents/skills/kanban/SKILL.md"), "{report}");
    }

    #[test]
    fn a_link_to_nothing_stops_it() {
        let project = Project::new();
        symlink("gone", project.root.join(".codex")).unwrap();
        assert_snapshot!(setup(&project, &["codex"]).failure("SETUP_FAILED"), @r"SETUP_FAILED: cannot use [project]/.codex/hooks.json: cannot follow the link [project]/.codex: No such file or directory (os error 2). Nothing was written; fix that and run it again");
        assert_eq!(tree(&project.root).len(), 1);
    }

    #[test]
    fn a_write_that_fails_takes_back_the_earlier_ones() {
        let project = Project::new();
        // No backup can be named after a file whose name is as long as a name can be.
        let long = "s".repeat(255);
        project.write(format!(".claude/{long}"), "{}");
        symlink(long, project.root.join(SETTINGS)).unwrap();
        let before = tree(&project.root);

        let message = setup(&project, &["claude"]).failure("SETUP_FAILED");
        assert!(message.contains("cannot write") && message.ends_with("nothing changed"));
        assert_eq!(tree(&project.root), before);
    }
}

#[test]
fn the_server_joins_those_that_a_user_has_and_one_named_kanban_is_left_alone() {
    let project = Project::new();
    let config = "# Mine\r\nmodel = \"m\"\r\n\r\n[mcp_servers.other]\r\ncommand = \"other\"\r\n";
    let own = r#"{ "mcpServers": { "kanban": { "command": "/opt/kanban" } } }"#;
    project.write(".codex/config.toml", config);
    project.write(".mcp.json", own);
    for host in ["claude", "codex"] {
        setup(&project, &[host]).success();
    }
    let added = project.read(".codex/config.toml");
    assert!(
        added.starts_with(&format!("{config}\r\n[mcp_servers.kanban]\r\ncommand = \"kanban\"")),
        "{added}"
    );
    assert_eq!(project.read(".mcp.json"), own);
}

#[test]
fn a_clone_of_a_project_that_the_first_release_set_up_is_brought_up_to_date() {
    let (project, fresh) = (Project::new(), Project::new());
    project.write(SKILL, include_str!("../fixtures/format-1/SKILL.md"));
    project.write(SETTINGS, include_str!("../fixtures/format-1/claude-settings.json"));
    for each in [&project, &fresh] {
        setup(each, &["claude"]).success();
    }
    for file in [SKILL, SETTINGS, ".mcp.json"] {
        assert_eq!(project.read(file), fresh.read(file));
    }
}

#[test]
fn a_clone_of_a_project_that_the_third_release_set_up_is_brought_up_to_date() {
    let (project, fresh) = (Project::new(), Project::new());
    project.write(SKILL, include_str!("../fixtures/format-3/SKILL.md"));
    project.write(SETTINGS, include_str!("../fixtures/format-3/claude-settings.json"));
    project.write(".codex/config.toml", include_str!("../fixtures/format-3/codex-config.toml"));
    for (each, host) in
        [&project, &fresh].into_iter().flat_map(|it| [(it, "claude"), (it, "codex")])
    {
        setup(each, &[host]).success();
    }
    for file in [SKILL, SETTINGS, ".codex/config.toml"] {
        assert_eq!(project.read(file), fresh.read(file));
    }
}

#[test]
fn the_shell_grants_of_the_second_release_are_named_until_setup_takes_them_away() {
    const RULES: &str = ".codex/rules/kanban.rules";
    let rules = include_str!("../fixtures/format-2/kanban.rules");
    let (project, fresh) = (Project::new(), Project::new());
    project.write("kanban.yaml", "{}");
    project.write(SKILL, include_str!("../fixtures/format-2/SKILL.md"));
    project.write(SETTINGS, include_str!("../fixtures/format-2/claude-settings.json"));
    project.write(".codex/config.toml", include_str!("../fixtures/format-2/codex-config.toml"));
    project.write(RULES, rules);
    for host in ["claude", "codex"] {
        let is_named = || {
            run(project.command(&["status"]), "")
                .success()
                .contains(&format!("`kanban setup {host}`"))
        };
        assert!(is_named());
        for each in [&project, &fresh] {
            setup(each, &[host]).success();
        }
        assert!(!is_named());
    }
    for file in [SKILL, SETTINGS, ".codex/config.toml"] {
        assert_eq!(project.read(file), fresh.read(file));
    }
    assert!(!project.root.join(RULES).exists() && !project.read(SETTINGS).contains("Bash("));

    let theirs = "prefix_rule(pattern = [\"make\"], decision = \"allow\")\n";
    project.write(RULES, format!("{rules}{theirs}"));
    setup(&project, &["codex"]).success();
    assert!(project.read(RULES).ends_with(&format!("outside it.\n{theirs}")));
}

#[cfg(unix)]
#[test]
fn the_hook_is_silent_where_kanban_is_not_installed() {
    let project = Project::new();
    setup(&project, &["claude"]).success();
    let settings: serde_json::Value = serde_json::from_str(&project.read(SETTINGS)).unwrap();
    let mut shell = std::process::Command::new("/bin/sh");
    shell
        .args(["-c", settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"].as_str().unwrap()]);
    shell.env("PATH", "/usr/bin:/bin");
    assert_eq!(run(shell, "{}").to_string(), "[exit 0]");
}
