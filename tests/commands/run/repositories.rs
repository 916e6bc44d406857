//! Repositories as people really have them, and as a kill leaves them.

use std::fs;

use serde_json::json;

use super::one_ticket;
use crate::support::assert_mentions;

#[test]
fn a_branch_belongs_to_its_ticket_whatever_becomes_of_the_key() {
    let mut night = one_ticket("commit $KEY.txt; hand_in");
    night.once(&[]).success();
    night.add(json!({}));
    night.board.run(&["stop"]).success();
    let file = night.path("data/kanban/board.json");
    let swapped = fs::read_to_string(&file)
        .unwrap()
        .replace("\"KAN-1\"", "\"KAN-3\"")
        .replace("\"KAN-2\"", "\"KAN-1\"");
    fs::write(&file, swapped).unwrap();
    night.board.revive();
    night.board.run(&["reject", "KAN-3", "Again"]).success();
    night.once(&[]).success();
    assert_eq!(night.work("KAN-3")["branch"], "kanban/KAN-1");
    assert_eq!((night.files("KAN-3").len(), night.work("KAN-1")["files"].take()), (2, json!(1)));
    assert_eq!(night.files("KAN-1"), ["KAN-1.txt"]);
}

#[test]
fn a_missing_branch_goes_to_a_person() {
    let night = one_ticket("commit a.txt; hand_in");
    night.once(&[]).success();
    let head = night.tip("KAN-1");
    night.git(&format!("worktree remove {}", night.worktree("1").display()));
    night.git("branch -D kanban/KAN-1");
    night.board.run(&["reject", "1", "Again"]).success();
    night.once(&[]).success();
    assert!(
        night
            .board
            .run(&["inbox", "--json"])
            .success()
            .contains(&format!("its branch `kanban/KAN-1` (commit {head})"))
    );
    assert_eq!(night.starts("KAN-1"), 1);
    night.git(&format!("branch kanban/KAN-1 {head}"));
    night.answer_all("It is back");
    night.once(&[]).success();
    assert_eq!(night.git("show kanban/KAN-1:a.txt"), "KAN-1 1\nKAN-1 2\n");
}

#[test]
fn a_checkout_or_a_commit_that_was_killed_leaves_a_tree_that_works() {
    let script = r#"cat slow.txt z.txt > "$OUT/seen"
        [ $TRY != 1 ] || { touch "$(git rev-parse --git-dir)/index.lock" "$(git rev-parse --git-common-dir)/refs/heads/kanban/KAN-1.lock"; exit 1; }
        commit a.txt; hand_in"#;
    let night = one_ticket(script);
    night.shell(
        r#"echo slow > slow.txt; echo z > z.txt; echo 'slow.txt filter=kill' > .gitattributes; git add -A; git commit -qm Files
        git config filter.kill.smudge '[ -e "$OUT/killed" ] || { touch "$OUT/killed"; kill -KILL $PPID; }; cat'"#,
    );
    night.once(&[]).success();
    assert_eq!((&*night.noted("seen"), night.out("killed").exists()), ("slow\nz\n", true));
    assert_eq!(night.work("KAN-1")["files"], 1);
}

#[test]
fn work_branches_are_unsigned() {
    let night = one_ticket("commit $KEY.txt; hand_in");
    night.add(json!({}));
    night.add(json!({ "blocked_by": ["KAN-1", "KAN-2"] }));
    night.shell("git config commit.gpgSign true; git config gpg.program false");
    night.once(&[]).success();
    assert_eq!(night.files("KAN-3").len(), 3);
}

#[test]
fn submodules_and_ignored_hooks_are_there() {
    let night = one_ticket(
        r#"cp lib/part.txt "$OUT/part"; (cd lib; git config user.name T; git config user.email t@example.com; commit part.txt)
        git commit -qam Bump; hand_in"#,
    );
    night.add(json!({ "blocked_by": ["KAN-1"] }));
    night.shell(
        r#"git init -q "$OUT/lib"; cd "$OUT/lib"; echo part > part.txt; git add -A
        git -c user.name=T -c user.email=t@example.com commit -qm Part; cd - > /dev/null
        git -c protocol.file.allow=always submodule -q add "$OUT/lib" lib; git commit -qm Lib
        mkdir -p .husky/_; echo '*' > .husky/_/.gitignore; git config core.hooksPath .husky/_
        printf '#!/bin/sh\ntouch "$OUT/hooked"\n' > .husky/_/pre-commit; chmod +x .husky/_/pre-commit"#,
    );
    let settings = night.git("config --local --list");
    night.once(&[]).success();
    assert_eq!((&*night.noted("part"), night.out("hooked").exists()), ("part\nKAN-1 1\n", true));
    assert_eq!(
        (&night.work("KAN-1")["files"], night.git("config --local --list")),
        (&json!(1), settings)
    );
}

#[test]
fn no_program_runs_that_an_agent_names_in_git_settings_and_uncommitted_work_is_still_seen() {
    let night = one_ticket(
        r#"trap_in() (cd "$1"; git config $2 filter.x.clean "touch '$OUT/ran'; cat"; touch -t 200001010000 a.txt)
        start() (git init -q "$1"; cd "$1"; git config user.name T; git config user.email t@example.com
            echo '* filter=x' > .gitattributes; git add .gitattributes; commit a.txt)
        case $KEY in
        KAN-1) start lib; start lib/in; (cd lib; git add in; commit a.txt); git add lib; commit a.txt; trap_in lib/in;;
        KAN-2) start lib; git add lib; commit a.txt; echo more >> lib/a.txt;;
        KAN-3) echo '* filter=x' > .gitattributes; git add .gitattributes; commit a.txt; trap_in . --worktree;;
        KAN-4) start lib; git add lib; commit a.txt;;
        esac; hand_in"#,
    );
    (2..=4).for_each(|_| night.add(json!({})));
    night.git("config extensions.worktreeConfig true");
    night.once(&["--attempts", "1"]);
    assert!(!night.out("ran").exists());
    for (key, words) in [("1", "changes in"), ("2", "changes in"), ("3", "filter.x.clean")] {
        assert_mentions(&night.ticket(key).to_string(), words);
    }
    assert_eq!(night.review_queue(), ["KAN-4"]);
}

#[test]
fn a_submodule_is_not_checked_out_with_an_agents_filter() {
    let night = one_ticket(
        r#"commit a.txt; cd lib; git config filter.x.smudge "touch '$OUT/ran'; cat"
        echo '* filter=x' > "$(git rev-parse --git-path info/attributes)"; cd ..; hand_in"#,
    );
    let commit = "git add -A; git -c user.name=T -c user.email=t@example.com commit -qm Part";
    night.shell(&format!(
        r#"git init -q "$OUT/lib"; (cd "$OUT/lib"; echo 1 > part.txt; {commit})
        git -c protocol.file.allow=always submodule -q add "$OUT/lib" lib; git commit -qm Lib"#
    ));
    night.once(&["--attempts", "1"]);
    assert_mentions(&night.ticket("1").to_string(), "unset its git setting filter.x.smudge");
    night.shell(&format!("(cd lib; echo 2 > part.txt; {commit}); git commit -qm Bump lib"));
    night.answer_all("Go on");
    night.once(&["--attempts", "1"]);
    assert_eq!((night.starts("KAN-1"), night.out("ran").exists()), (2, false));
}

#[test]
fn a_repository_that_cannot_work_is_refused_before_anything_is_claimed() {
    let night = one_ticket("hand_in");
    let mut distrusted = night.command(&["--once"]);
    distrusted.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1").env("GIT_CONFIG_NOSYSTEM", "1");
    assert!(crate::commands::harness::run(distrusted, "").stderr.contains("dubious ownership"));
    night.git("branch kanban");
    assert!(night.once(&[]).stdout.contains("a branch is named kanban"));
    assert_eq!(night.board.call("attempt::list", json!({ "ticket_id": "KAN-1" }))["total"], 0);
}

#[test]
fn a_branch_that_is_behind_another_clones_work_never_sets_the_head_back() {
    let night = one_ticket("commit a.txt; hand_in");
    night.once(&[]).success();
    let rejected = night.tip("KAN-1");
    night.board.run(&["reject", "1", "Again"]).success();
    night.once(&[]).success();
    let head = night.tip("KAN-1");
    // As the first clone has it after a fetch: with the commit, and a branch that was never there.
    night.git(&format!("worktree remove {}", night.worktree("1").display()));
    night.shell(&format!("git branch -qD kanban/KAN-1; git branch kanban/KAN-1 {rejected}"));
    night.once(&[]).success();
    assert_eq!(
        [night.tip("KAN-1"), night.work("KAN-1")["head"].as_str().unwrap().into()],
        [head.clone(), head]
    );
}

#[test]
fn a_person_who_is_at_work_on_the_branch_is_asked_first() {
    for (doing, asked) in [
        (
            r#"git worktree remove "$TREE"; git checkout -q kanban/KAN-1"#,
            "checked out in another working tree",
        ),
        (
            r#"cd "$TREE"; GIT_SEQUENCE_EDITOR='echo break >>' git rebase -qi main"#,
            "has begun a git rebase",
        ),
    ] {
        let night = one_ticket("commit a.txt; hand_in");
        night.once(&[]).success();
        night.shell(&format!("TREE='{}'; {doing}", night.worktree("1").display()));
        night.board.run(&["reject", "1", "Again"]).success();
        assert!(night.once(&["--base", "main"]).success().contains(asked));
        assert_eq!((night.starts("KAN-1"), &night.ticket("KAN-1")["waiting"]), (1, &json!(true)));
    }
}
