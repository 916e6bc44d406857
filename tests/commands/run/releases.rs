//! Working a release off, and reading its notes.

use serde_json::json;

use super::Night;

const AGENT: &str = r#"commit $KEY.txt
kanban call ticket::update status=in_review result="Try $TRY of $KEY" > /dev/null"#;

/// With `#` for each commit.
fn notes(night: &Night, flags: &[&str]) -> (String, String) {
    let outcome = night.board.run(&[&["report"], flags].concat());
    assert_eq!(outcome.code, Some(0), "{}", outcome.stderr);
    let commits = regex::Regex::new(r"\b[0-9a-f]{7}\)").unwrap();
    (commits.replace_all(&outcome.stdout, "#)").into(), outcome.stderr)
}

#[test]
fn a_release_is_worked_off_and_its_notes_list_what_the_base_has() {
    let night = Night::with(json!({}), AGENT);
    let kanban = |words: &str| night.board.run(&words.split(' ').collect::<Vec<_>>());
    kanban("release add 1.0 -d Welcome.").success();
    kanban("add Epic --release 1.0").success();
    for parent in [Some("KAN-1"), None, None, None] {
        night.add(json!({ "release": "1.0", "parent_id": parent }));
    }
    night.add(json!({}));
    assert_eq!(night.once(&["--release", "2.0"]).code, Some(1));
    night.once(&["--release", "1.0"]).success();
    kanban("reject 2 Again").success();
    night.once(&["--release", "1.0"]).success();
    assert_eq!([night.starts("KAN-2"), night.starts("KAN-6")], [2, 0]);

    kanban("edit 3 --release-note Faster.").success();
    kanban("accept 3").success();
    night.git("tag 7d");
    kanban("accept 2 4").success();
    assert_eq!(
        night.git("log -1 --skip=1 --format=%b main"),
        "Try 1 of KAN-2\n\nKanban: KAN-2\n\n"
    );
    night.git("revert --no-edit main");
    night.configure(json!({ "land": "off" }));
    kanban("accept 5").success();
    // No run touches these: one is committed by hand, one only on a branch, and one not at all.
    night.shell("git commit -qam 'Turn landing off (KAN-7)'; git branch side $(git commit-tree -p main -m KAN-8 main^{tree})");
    for title in ["Manual", "Aside", "Talk"] {
        kanban(&format!("add {title} --release 1.0 --status done")).success();
    }

    assert!(kanban("release ship 1.0").stderr.contains("--move-open-to"));
    let shipped = night.board.run(&["release", "ship", "1.0", "--move-open-to", ""]);
    assert!(
        shipped.stderr.contains("not landed, and so not in the base: KAN-5")
            && shipped.stderr.contains("reverted, and so not in the base: KAN-4\n"),
        "{}",
        shipped.stderr
    );
    let epic = "## Epic (KAN-1, 1/1 done)\n\n- Work: Try 1 of KAN-2 (KAN-2, #)\n\n## Other\n";
    let by_hand = "- Manual (KAN-7, #)\n- Talk (KAN-9)\n";
    let (text, remarks) = notes(&night, &["--release", "1.0"]);
    assert_eq!(text, format!("# 1.0\n\nWelcome.\n\n{epic}\n- Faster. (KAN-3, #)\n{by_hand}"));
    assert!(
        remarks.contains("not in main: KAN-5, KAN-8\n") && remarks.contains("reverted: KAN-4\n"),
        "{remarks}"
    );

    night.git("revert --no-edit 7d");
    let (text, remarks) = notes(&night, &["--since", "7d"]);
    assert!(text.starts_with(&format!("# Since 7d\n\n{epic}\n- Manual (KAN-7, #)\n")), "{text}");
    assert!(
        text.ends_with("## Taken out\n\n- Work (#)\n") && remarks.contains("names a tag"),
        "{text}"
    );
}

#[test]
fn a_merge_that_was_reverted_takes_its_ticket_out_and_one_that_lands_again_is_not_taken_out() {
    let night = Night::with(json!({}), AGENT);
    night.add(json!({}));
    night.add(json!({}));
    night.once(&[]).success();
    night.board.run(&["accept", "1"]).success();
    night.shell("git tag v1; git merge -q --no-ff -m Merge kanban/KAN-2");
    night.board.run(&["accept", "2"]).success();
    night.git("revert --no-edit -m 1 main");
    night.board.run(&["revert", "1", "No"]).success();
    night.once(&[]).success();
    night.board.run(&["accept", "1"]).success();
    let (text, remarks) = notes(&night, &["--since", "v1"]);
    assert_eq!(text, "# Since v1\n\n- Work: Try 2 of KAN-1 (KAN-1, #)\n");
    assert!(remarks.contains("reverted: KAN-2"), "{remarks}");
}
