//! Which board a command reaches, with real git.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::commands::harness::run;
use crate::commands::workspace::Workspace;
use crate::support::{Serve, assert_mentions};

#[test]
fn three_worktrees_claim_from_one_board_and_leave_their_own_copies_alone() {
    let work = Workspace::new();
    work.git("main", "init -b main");
    work.kanban("main/app", "init").success();
    ["A", "B", "C"].iter().for_each(|title| drop(work.add("main/app", title)));
    work.commit("main");
    work.kanban("main/app", "stop").success();
    let trees = ["beside", "main/inside", "far/away"];
    for (tree, branch) in trees.iter().zip(["one", "two", "three"]) {
        work.git("main", &format!("worktree add -b {branch} {}", work.path(tree).display()));
    }
    symlink(work.path("far/away/app"), work.path("link")).unwrap();

    let claimed = ["beside/app", "main/inside/app/src", "link"].map(|folder| {
        work.kanban(folder, "call ticket::claim actor=ann").json()["ticket"]["key"].take()
    });

    assert_eq!(claimed, ["KAN-1", "KAN-2", "KAN-3"]);
    for tree in trees {
        assert_eq!(work.git(tree, "status --short --ignored"), "", "{tree}");
    }
    work.kanban("link", "stop").success();
    let serve = Serve::start_with(work.command("beside/app", "serve --port 0"));
    assert_eq!(
        serve.call("kanban::config::info", json!({}))["project_root"],
        json!(work.path("main/app"))
    );
}

#[test]
fn the_worktrees_of_a_bare_repository_share_a_board_with_the_committed_settings() {
    let work = Workspace::new();
    work.git("main", "init -b main");
    work.kanban("main", "init --prefix web").success();
    work.commit("main");
    work.git("", "clone --bare main bare.git");
    work.git("bare.git", "worktree add -b one ../one");
    work.git("bare.git", "worktree add -b two ../two");

    assert_eq!([work.add("one", "A"), work.add("two", "B")], ["WEB-1", "WEB-2"]);
    assert!(!work.path("one/data").exists());
}

#[test]
fn a_sparse_checkout_keeps_the_board_of_a_bare_repository_and_of_a_submodule() {
    let work = Workspace::with_repository(&["Committed"]);
    work.git("", "clone --bare main layout/.git");
    work.git("layout", "worktree add -b one one");
    work.add("layout/one", "Shared");
    work.git("outer", "init");
    work.git("outer", "-c protocol.file.allow=always submodule add ../main inner");
    work.git("outer/inner", "worktree add -b two ../../two");
    work.add("outer/inner", "Inner");

    for tree in ["layout/one", "two"] {
        work.git(tree, "sparse-checkout set src");
    }

    assert_eq!(work.titles("layout/one"), json!(["Shared"]));
    assert_eq!(work.titles("two"), json!(["Committed", "Inner"]));
}

#[test]
fn what_is_only_called_dot_git_is_no_repository() {
    let work = Workspace::new();
    fs::create_dir(work.path(".git")).unwrap();
    work.0.write("outer/.git", "");
    work.kanban("outer/app", "init").success();
    work.add("outer/app", "A");
    assert!(work.path("outer/app/data/kanban/.kanban/last.json").exists());
    assert_eq!(fs::read_dir(work.path(".git")).unwrap().count(), 0);

    work.git("main", "init -b main");
    work.kanban("main/app", "init").success();
    work.commit("main");
    work.git("main", "worktree add ../tree");
    fs::create_dir(work.path("tree/app/.git")).unwrap();
    work.add("tree/app", "Shared");
    assert_eq!(work.titles("main/app"), json!(["Shared"]));
}

#[test]
fn a_repository_is_found_in_any_of_gits_formats() {
    let work = Workspace::new();
    work.git("main", "init --object-format=sha256");
    work.kanban("main", "init").success();
    work.commit("main");
    work.git("main", "checkout --detach");
    work.git("main", "worktree add --detach ../tree");
    work.add("tree", "Shared");
    assert_eq!(work.titles("main"), json!(["Shared"]));
}

#[test]
fn a_worktree_whose_repository_has_moved_says_so_and_forks_nothing() {
    let work = Workspace::with_repository(&["A"]);
    work.git("main", "worktree add ../tree");
    fs::rename(work.path("main"), work.path("moved")).unwrap();
    assert_mentions(
        &work.kanban("tree", "progress").failure("BOARD_UNAVAILABLE"),
        "git worktree repair",
    );
}

#[test]
fn a_flag_or_a_variable_names_the_project() {
    let work = Workspace::new();
    for folder in ["one", "two"] {
        work.kanban(folder, &format!("init --prefix {folder}")).success();
    }
    let create = |flags: &str| {
        let mut command = work.command("", &format!("call ticket::create title=T{flags}"));
        command.env("KANBAN_PROJECT", "one");
        run(command, "")
    };
    assert_eq!(create("").json()["key"], "ONE-1");
    assert_eq!(create(" --project two").json()["key"], "TWO-1");
    assert_mentions(&create(" --project three").failure("INVALID_ARGUMENT"), "no folder three");
}

#[test]
fn a_board_in_the_home_folder_does_not_reach_into_a_repository() {
    let work = Workspace::new();
    work.kanban("../home", "init").success();
    work.git("../home/code", "init");
    assert_eq!(work.add("../home/notes", "Private"), "KAN-1");
    assert_mentions(
        &work.kanban("../home/code", "progress").failure("BOARD_UNAVAILABLE"),
        "kanban init",
    );
}

#[test]
fn setup_in_a_nested_repository_works_in_the_inner_one() {
    let work = Workspace::with_repository(&["Outer"]);
    work.git("main/inner", "init");
    assert_eq!(work.titles("main/inner"), json!(["Outer"]));
    work.kanban("main/inner", "setup claude").success();
    assert!(work.path("main/inner/.claude").exists() && !work.path("main/.claude").exists());
}

#[test]
fn serve_in_a_subfolder_names_the_outer_board_and_hides_it_only_once_written_to() {
    let work = Workspace::with_repository(&["Outer"]);
    let serve = Serve::start_with(work.command("main/sub", "serve --port 0"));
    assert_mentions(
        &serve.log(),
        &format!("kanban open --project {}", work.path("main").display()),
    );
    assert_eq!(work.titles("main/sub"), json!([]));
    drop(serve);
    assert_eq!(work.titles("main/sub"), json!(["Outer"]));

    let serve = Serve::start_with(work.command("main/sub", "serve --port 0"));
    work.add("main/sub", "Inner");
    drop(serve);
    assert_eq!(work.titles("main/sub"), json!(["Inner"]));
}

#[test]
fn a_moved_project_keeps_its_board_and_its_cursors_running_or_not() {
    let work = Workspace::with_repository(&["A"]);
    let cursor = work.kanban("main", "progress --json").json()["cursor"].take();
    let owner = work.status("main")["owner"].take();

    fs::rename(work.path("main"), work.path("second")).unwrap();
    assert_eq!(work.add("second", "B"), "KAN-2");
    assert_eq!(work.status("second")["owner"], owner);
    work.0.write("second/kanban.yaml", "id_prefix: NEW");
    crate::support::until("the settings follow", || {
        work.kanban("second", "call config::info").json()["id_prefix"] == "NEW"
    });
    work.kanban("second", "stop").success();
    fs::rename(work.path("second"), work.path("third")).unwrap();

    let news =
        work.kanban("third", &format!("wait --json --after {}", cursor.as_str().unwrap())).json();
    assert_eq!(json!([news["count"], news["reset"]]), json!([1, null]));
    assert!(!work.path("main").exists() && !work.path("second").exists());
}

#[test]
fn init_is_safe_to_run_twice_and_its_settings_have_no_problems() {
    let work = Workspace::new();
    work.git("", "init");
    work.0.write(".gitattributes", "*.png binary");
    assert_mentions(&work.kanban("", "init --prefix 9x").failure("INVALID_ARGUMENT"), "--prefix");
    work.kanban("", "init --prefix null").success();
    let settings = work.0.read("kanban.yaml");

    let again = work.kanban("", "init --prefix WEB").success();

    assert_mentions(&again, "Nothing to change");
    assert_mentions(&again, "The prefix is still NULL");
    assert_eq!(work.0.read("kanban.yaml"), settings);
    assert_eq!(
        work.0.read(".gitattributes"),
        "*.png binary\n/data/kanban/board.json merge=kanban\n"
    );
    let info = work.kanban("", "call config::info").json();
    assert_eq!(
        json!([info["problems"], info["canceled_status"], info["accept_by"]]),
        json!([[], "canceled", "other"])
    );
}

#[test]
fn init_proposes_commands_from_the_files_that_a_worktree_will_have() {
    let work = Workspace::new();
    work.git("", "init");
    work.0.write("package.json", r#"{"scripts": {"test": "node --test"}}"#);
    work.0.write("package-lock.json", "{}");
    work.0.write(".gitignore", "package-lock.json");
    let lines = ["\n  prepare: npm install --no-package-lock\n", "\n  check: npm test\n"];
    let said = work.kanban("", "init").success();
    assert!(said.contains("Found package.json with a test script"), "{said}");
    assert!(lines.iter().all(|it| said.contains(it) && work.0.read("kanban.yaml").contains(it)));
    assert!(!work.kanban("", "init").success().contains("npm"));

    let own = "run: { prepare: make }";
    work.0.write("kanban.yaml", own);
    let said = work.kanban("", "init").success();
    assert_eq!(
        (lines.map(|it| said.contains(it)), &*work.0.read("kanban.yaml")),
        ([false, true], own)
    );
}
