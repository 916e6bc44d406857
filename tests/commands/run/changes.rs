//! Reading a ticket's change, and remarks on its lines.

use itertools::Itertools;
use serde_json::{Value, json};

use super::Night;
use super::landing::reviewed;

fn diff(night: &Night, mut request: Value) -> Value {
    request["id"] = request.get("id").cloned().unwrap_or(json!("KAN-1"));
    night.board.call("ticket::diff", request)
}

/// The lines that its patches add and remove.
fn changed(diff: &Value) -> String {
    let patches = diff["files"].as_array().unwrap().iter().map(|it| it["patch"].as_str().unwrap());
    let hunks = patches.filter_map(|patch| Some(patch.split_once("\n@@")?.1));
    hunks.flat_map(str::lines).filter(|line| line.starts_with(['+', '-'])).join(" ")
}

#[test]
fn odd_files_come_out_right_and_a_huge_one_in_pages() {
    let night = Night::with(
        json!({}),
        r#"git mv old.txt 'new "name".txt'; chmod +x mode.sh; rm link; ln -s /etc/passwd link
        printf 'a\r\n' > ./-crlf; printf 'caf\351\n' > latin; printf '\0\1' > blob; seq 150000 > huge
        echo 1 > Cargo.lock; echo 1 > made.ts; printf '\033[2Jx\n' > 'z*'
        echo 'made.ts linguist-generated' > .gitattributes
        mkdir -p data/kanban; echo '{}' > data/kanban/board.json; git add -f .; git commit -qm Work; hand_in"#,
    );
    night.shell(
        "seq 20 > old.txt; echo a > mode.sh; echo b > link; git add .; git commit -qm More
        git config diff.external 'touch $OUT/ran'; git config diff.x.textconv 'touch $OUT/ran'
        echo '* diff=x' > .git/info/attributes",
    );
    night.add(json!({}));
    night.once(&[]).success();
    let whole = diff(&night, json!({}));
    let files = whole["files"].as_array().unwrap();
    let file = |path: &str| files.iter().find(|file| file["path"] == path).unwrap();
    assert_eq!(
        files.iter().map(|file| file["path"].as_str().unwrap()).join("|"),
        "-crlf|.gitattributes|Cargo.lock|blob|huge|latin|link|made.ts|mode.sh|new \"name\".txt|z*"
    );
    for (path, end) in [
        ("-crlf", "+a\r\n"),
        ("latin", "+caf\\xE9\n"),
        ("mode.sh", "new mode 100755\n"),
        ("z*", "x\n"),
    ] {
        assert!(file(path)["patch"].as_str().unwrap().ends_with(end), "{}", file(path));
    }
    assert_eq!(
        (&file("blob")["binary"], &file("new \"name\".txt")["old_path"]),
        (&json!(true), &json!("old.txt"))
    );
    for path in ["Cargo.lock", "made.ts"] {
        assert_eq!((&file(path)["folded"], &file(path)["more_from"]), (&json!(true), &json!(0)));
        assert_eq!(changed(&diff(&night, json!({ "path": path }))), "+1");
    }
    assert!(file("huge")["more_from"].as_u64() < Some(100_000));

    let printed = night.board.run(&["diff", "1"]).success();
    assert!(printed.contains(&(1..=150_000).map(|number| format!("+{number}\n")).join("")));
    assert!(printed.contains("+<U+001B>[2Jx") && printed.contains("# \"made.ts\""));
    for path in ["agent.sh", "../out", "*", "--output=x", "data/kanban/board.json"] {
        let refused = night.board.run(&["diff", "1", &format!("--path={path}")]);
        assert!(refused.stderr.contains("has no file"), "{refused}");
    }
    assert!(!night.out("ran").exists());
}

#[test]
fn a_change_is_its_own_in_a_stack_and_after_any_way_of_landing() {
    for way in ["squash", "merge", "by hand"] {
        let settings = if way == "merge" { json!({ "land_as": way }) } else { json!({}) };
        let night =
            reviewed(settings, "commit $KEY.txt; commit a.txt; hand_in", &[&[], &["KAN-1"]]);
        let both = || ["KAN-1", "KAN-2"].map(|id| changed(&diff(&night, json!({ "id": id }))));
        let own = ["+KAN-1 1 +KAN-1 1", "+KAN-2 1 +KAN-2 1"];
        assert_eq!(both(), own);
        if way == "by hand" {
            night.git("merge --ff-only kanban/KAN-2");
        }
        night.shell("echo later > later.txt; git add later.txt; git commit -qm Later");
        night.board.run(&["accept", "1", "2"]).success();
        assert_eq!(both(), own, "{way}");
    }
}

#[test]
fn a_remark_reaches_the_agent_and_the_next_round_shows_only_the_fix() {
    let night = Night::with(
        json!({}),
        r#"if [ $TRY = 1 ]; then printf 'one\nmine\n3\n4\n5\n6\n7\neval(x)\n9\n' > a.txt
        else git merge -q main || true; printf 'zero\none\ntheirs\nmine\n3\n4\n5\n6\n7\nparse(x)\n9\n' > a.txt; fi
        git commit -qam Work; hand_in"#,
    );
    night.shell("(echo one; seq 2 9) > a.txt; git add .; git commit -qm More");
    night.add(json!({}));
    night.once(&[]).success();
    assert_eq!(diff(&night, json!({ "since_review": true }))["since_review"], false);
    for (place, problem) in [("a.txt:10", "ends at line 9"), ("agent.sh:1", "no such file")] {
        let refused = night.board.run(&["reject", "1", "--at", place, "No"]);
        assert!(refused.stderr.contains(problem), "{refused}");
    }
    let remarks = ["--at", "a.txt:8", "No eval here", "--at", "a.txt:-2-3", "Why hunter2?"];
    night.board.run(&[&["reject", "1"], &remarks[..]].concat()).success();
    night.shell("(echo zero; echo one; echo theirs; seq 3 9) > a.txt; echo b > b.txt; git add .; git commit -qm Base");
    night.once(&[]).success();
    let brief = night.noted("KAN-1.brief");
    assert!(brief.contains(r"At `a.txt:8`:\n```\neval(x)\n```\nNo eval here"), "{brief}");

    night.board.call("ticket::redact", json!({ "id": "KAN-1", "text": "hunter2" }));
    let round = diff(&night, json!({ "since_review": true }));
    assert_eq!(changed(&round), "-eval(x) +parse(x)");
    assert_eq!(
        round["remarks"][0]["now"],
        json!({ "fate": "changed", "path": "a.txt", "line": 10, "code": "parse(x)" })
    );
    assert_eq!(
        (&round["remarks"][1]["code"], &round["remarks"][1]["body"]),
        (&json!("2\n3"), &json!("Why [redacted]?"))
    );
    let comments = night.ticket("KAN-1")["comments"].take();
    let comment = comments.as_array().unwrap().iter().find(|it| it["remarks"].is_array()).unwrap();
    night.board.call("comment::redact", json!({ "id": comment["id"] }));
    assert!(!night.ticket("KAN-1").to_string().contains("No eval"));
}
