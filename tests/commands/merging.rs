//! Two clones of a board, merged by real git.

use serde_json::json;

use crate::commands::workspace::Workspace;
use crate::support::{assert_mentions, pluck};

const FILE: &str = "data/kanban/board.json";

/// `main` and `clone` have each created, edited and commented, and know each other's commit.
fn diverged() -> Workspace {
    let work = Workspace::with_repository(&["Shared"]);
    work.git("", "clone main clone");
    for side in ["main", "clone"] {
        work.add(side, &format!("From-{side}"));
        work.kanban(
            side,
            &format!("call ticket::update id=1 title=By-{side} add_labels={side} comment={side}"),
        )
        .success();
        work.commit(side);
    }
    work.git("main", "fetch ../clone main:other");
    work.git("clone", "fetch ../main main:other");
    work
}

#[track_caller]
fn assert_merged(work: &Workspace, side: &str) {
    assert_eq!(work.titles(side), json!(["By-clone", "From-main", "From-clone"]));
    let shared = work.kanban(side, "call ticket::get id=1").json();
    assert_eq!(
        [&shared["labels"], &pluck(&shared["comments"], "body")],
        [&json!(["main", "clone"]); 2]
    );
    assert_eq!(work.status(side)["problems"], json!([]));
}

#[test]
fn two_clones_merge_each_other_into_the_same_board() {
    let work = diverged();
    work.kanban("clone", "setup git").success();

    for side in ["main", "clone"] {
        let merge = work.try_git(side, "merge --no-edit other");
        assert_mentions(&merge.stderr, r#""From-clone" is now KAN-3"#);
        merge.success();
        assert_merged(&work, side);
    }

    assert_eq!(work.0.read(format!("main/{FILE}")), work.0.read(format!("clone/{FILE}")));
    assert_eq!(work.add("main", "Next"), "KAN-4");
}

#[test]
fn a_rebase_loses_nothing_and_leaves_no_notice() {
    let work = diverged();
    work.git("main", "rebase other");
    assert_merged(&work, "main");
}

#[test]
fn a_conflict_that_git_has_left_is_resolved_also_after_it_was_committed() {
    for is_committed in [false, true] {
        let work = diverged();
        assert_eq!(work.try_git("clone", "merge other").code, Some(1));
        assert_mentions(
            &work.kanban("clone", "progress").failure("BOARD_UNAVAILABLE"),
            "kanban merge",
        );
        if is_committed {
            work.commit("clone");
        }

        assert_mentions(&work.kanban("clone/deep", "merge").success(), "git add");

        assert_merged(&work, "clone");
        work.commit("clone");
        assert_mentions(&work.kanban("clone", "merge").success(), "no conflict");
    }
}

#[test]
fn the_driver_refuses_a_broken_side_and_leaves_ours_alone() {
    let work = Workspace::new();
    for (name, text) in [("base", ""), ("ours", "{}"), ("theirs", "{\n\"tickets\": [")] {
        work.0.write(name, text);
    }
    let message = work.kanban("", "merge base ours theirs").failure("INVALID_ARGUMENT");
    assert_mentions(&message, "their version");
    assert_eq!(work.0.read("ours"), "{}");
}

#[test]
fn two_clones_that_imported_the_same_backlog_do_not_double_it() {
    let work = Workspace::with_repository(&["Shared"]);
    work.git("", "clone main clone");
    let sheet = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&sheet, "ID,Title,Comment\nT-1,Imported,Said once\n").unwrap();
    work.add("clone", "Own");
    for side in ["main", "clone"] {
        work.kanban(side, &format!("import {}", sheet.path().display())).success();
        work.commit(side);
    }
    work.git("main", "fetch ../clone main:other");
    work.kanban("main", "setup git").success();
    work.git("main", "merge other");
    assert_eq!(work.titles("main").as_array().unwrap().len(), 3);
    let ticket = work.kanban("main", "call ticket::get id=T-1").json();
    assert_eq!(pluck(&ticket["comments"], "body"), json!(["Said once"]));
    assert_eq!(ticket["source"], json!({ "system": "csv", "id": "T-1" }));
}
