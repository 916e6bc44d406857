//! Landing, and the person who works where the base is checked out.

use serde_json::json;

use super::Night;
use super::landing::reviewed;
use crate::support::until;

impl Night {
    #[track_caller]
    fn waits(&self, number: &str, words: &str) {
        let held = self.board.run(&["accept", number]);
        assert!(held.code == Some(1) && held.stderr.contains(words), "{held}");
    }
}

#[test]
fn edits_stay_and_one_in_the_way_holds_up_only_its_ticket() {
    let agent = "case $KEY in KAN-1) commit agent.sh ;; KAN-2) mkdir data; touch data/x; git add -f data; commit b.txt ;; *) commit c.txt ;; esac; hand_in";
    let mut night = reviewed(json!({}), agent, &[&[], &[], &[]]);
    night.shell("echo '# mine' >> agent.sh; echo mine > data/x; echo staged > s.txt; git add s.txt; touch new.txt
        git config merge.autoStash true; git config branch.main.mergeOptions --squash");
    let before = night.git("status --porcelain");
    night.waits("1", "uncommitted changes in `agent.sh`");
    night.waits("2", "would overwrite `data/x`");
    night.board.run(&["accept", "3"]).success();
    assert_eq!(
        (night.git("status --porcelain"), &*night.board.project.read("data/x")),
        (before, "mine\n")
    );
    assert_eq!(night.board.call("board::inbox", json!({}))["total"], 2);

    night.board.kill();
    night.board.revive();
    night.shell("git checkout -q agent.sh");
    until("it has landed by itself", || night.state("KAN-1") == "landed");
    assert_eq!(night.landed(), ["KAN-3", "KAN-1"]);
}

#[test]
fn a_merge_or_a_rebase_is_never_disturbed() {
    let night = reviewed(json!({}), "commit $KEY.txt; hand_in", &[&[]]);
    night.shell(
        "git checkout -qb side; echo a > x; git add x; git commit -qm A
        git checkout -q main; echo b > x; git add x; git commit -qm B; git merge side || true",
    );
    night.waits("1", "git merge on main");
    night.board.run(&["move", "1", "done"]).success();
    night.shell("git merge --abort; git rebase side || true");
    assert!(night.board.run(&["land", "1"]).stderr.contains("git rebase on main"));
    night.board.run(&["move", "1", "in_review"]).success();

    night.shell("git rebase --abort; git checkout -q side");
    night.board.run(&["accept", "1"]).success();
    assert_eq!(
        (night.landed().len(), &*night.git("status --porcelain"), night.path("KAN-1.txt").exists()),
        (1, "", false)
    );
}

#[test]
fn a_base_that_moves_during_the_check_is_checked_again() {
    let check = "ls *.txt | xargs >> $OUT/checked; [ ! -e one.txt ] || until [ -e $OUT/go ]; do sleep 0.05; done";
    let night = reviewed(json!({ "check": check }), "commit $KEY.txt; hand_in", &[&[]]);
    night.shell("touch one.txt; git add one.txt; git commit -qm One");
    let mut accepting = night.board.spawn(&["accept", "1"]);
    until("it is being checked", || night.noted("checked").contains("one.txt"));
    night.shell(r#"touch two.txt; git add two.txt; git commit -qm Two; touch "$OUT/go""#);
    assert!(accepting.wait().success());
    assert_eq!(night.noted("checked").lines().last(), Some("KAN-1.txt one.txt two.txt"));
    assert_eq!(night.git("log -3 --format=%s main"), "Work\nTwo\nOne\n");
}

#[test]
fn a_ticket_that_is_taken_back_during_the_check_stays_out() {
    let check =
        "[ ! -e one.txt ] || { touch $OUT/began; until [ -e $OUT/go ]; do sleep 0.05; done; }";
    let night = reviewed(json!({ "check": check }), "commit $KEY.txt; hand_in", &[&[]]);
    night.shell("touch one.txt; git add one.txt; git commit -qm One");
    let mut accepting = night.board.spawn(&["accept", "1"]);
    until("it is being checked", || night.out("began").exists());
    night.board.run(&["reject", "1", "On second thought"]).success();
    night.shell(r#"touch "$OUT/go""#);
    assert_eq!(accepting.wait().code(), Some(1));
    night.change("KAN-1", json!({ "status": "in_review" }));
    night.board.run(&["land"]).success();
    assert!(night.landed().is_empty());
}

#[test]
fn the_boards_own_files_never_land() {
    let agent = "echo '{}' > data/kanban/board.json; mkdir -p .kanban data/kanban/attachments
        touch .kanban/setup.json data/kanban/attachments/x data/kanban/notes; git add -Af; commit a.txt; hand_in";
    let night = Night::with(json!({}), agent);
    night.add(json!({}));
    night.shell("git rm -q .gitignore; git add data; git commit -qm Board");
    night.once(&[]).success();
    night.shell("git commit -qam 'The board has moved on'");
    assert_eq!(night.work("KAN-1")["files"], 2);
    night.board.run(&["accept", "1"]).success();
    assert_eq!(night.git("show --format= --name-only main"), "a.txt\ndata/kanban/notes\n");
    assert_eq!(night.git("status --porcelain"), " M data/kanban/board.json\n");
}

#[test]
fn it_is_signed_as_the_persons_commits_are_or_it_waits() {
    let night = reviewed(json!({}), "commit $KEY.txt; hand_in", &[&[]]);
    night.shell(r#"git config commit.gpgSign yes; git config gpg.program "$OUT/gpg""#);
    night.waits("1", "gpg");
    night.shell(r#"printf '#!/bin/sh\ncat > /dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo SEAL\n' > "$OUT/gpg"; chmod +x "$OUT/gpg""#);
    night.board.run(&["accept", "1"]).success();
    assert!(night.git("cat-file commit main").contains("gpgsig SEAL"));
}

#[test]
fn a_checkout_that_fails_half_way_is_taken_back() {
    let night = Night::with(
        json!({}),
        "touch 0.new; for n in 1 2 3; do echo new$n > $n.dat; done; git add .; git commit -qm New; hand_in",
    );
    night.shell("echo '*.dat filter=far' > .gitattributes; echo old | tee 1.dat 2.dat > 3.dat; git add .; git commit -qm Data");
    night.add(json!({}));
    night.once(&[]).success();
    night.shell("git config filter.far.smudge 'grep -v new2'; git config filter.far.clean cat; git config filter.far.required true");
    night.waits("1", "smudge filter far failed");
    assert_eq!(night.git("status --porcelain"), "");
}
