use std::fs;

use serde_json::{Value, json};

use crate::board::rules::import::Backlog;
use crate::error::{Code, Result};
use crate::exchange::{Options, read};

fn try_records(files: &[(&str, &str)]) -> Result<(String, Value)> {
    try_reading(files, &[]).map(|(kind, records, _)| (kind, records))
}

/// Reads the only file, or else the folder. Gives the kind, the fields that were filled, and the
/// warnings. What is untold or superseded is left to the tests of a further import.
fn try_reading(files: &[(&str, &str)], columns: &[&str]) -> Result<(String, Value, Vec<String>)> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }
    let path = folder.path().join(if files.len() == 1 { files[0].0 } else { "" });
    let columns: Vec<_> = columns.iter().map(|choice| choice.parse().unwrap()).collect();
    let options = Options { kind: None, dates: None, columns: &columns, progress: &|_, _| {} };
    let (kind, backlog, findings) = read(&path, options)?;
    let mut records = match backlog {
        Backlog::Records { records, .. } => json!(records),
        Backlog::Board { tickets, .. } => json!(tickets),
    };
    let blanks = [json!(null), json!(""), json!([]), json!(false)];
    for record in records.as_array_mut().unwrap() {
        let fields = record.as_object_mut().unwrap();
        fields.retain(|name, value| {
            !blanks.contains(value) && name != "untold" && name != "superseded"
        });
    }
    Ok((kind.to_string(), records, findings.warnings))
}

/// The ids of the records that have this flag.
fn flagged<'a>(records: &'a Value, flag: &str) -> Vec<&'a str> {
    let flagged = records.as_array().unwrap().iter().filter(|record| record[flag] == true);
    flagged.map(|record| record["id"].as_str().unwrap()).collect()
}

#[track_caller]
fn records(kind: &str, text: &str) -> Value {
    let (found, records) = try_records(&[("input", text)]).unwrap();
    assert_eq!(found, kind);
    records
}

const MARCH_14: &str = "2026-03-14T09:30:00.000Z";

#[test]
fn a_backlog_md_project() {
    let task = "---\nid: APP-2.01\ntitle: Search: by word\nstatus: Done\nassignee: @ann\n\
        created_date: '2026-03-14 09:30'\nparent_task_id: task-2\nmilestone: m-1\n---\n\
        ## Description\n<!-- SECTION:DESCRIPTION:BEGIN -->\nText\n## Inner\n<!-- SECTION:DESCRIPTION:END -->\n\
        ## Acceptance Criteria\n- [x] #1 Finds\n  a word\n- [ ] #2 Is fast\n\nAsk Bob.\n\
        ## Notes\n```\n## Acceptance Criteria\n```\n\
        ## Comments\nauthor: @bob\ncreated: 2026-03-14 09:30\n---\nFine\n---\n";
    let stub = |id: &str| format!("---\nid: {id}\ntitle: T\n---\n");
    for task in [task.to_owned(), format!("\u{feff}{}", task.replace('\n', "\r\n"))] {
        let (_, found) = try_records(&[
            ("backlog/completed/b.md", &task),
            ("backlog/tasks/z.md", &stub("APP-2")),
            ("backlog/tasks/README.md", &stub("EXAMPLE-1")),
            ("backlog/archive/milestones/m.md", "---\nid: m-1\ntitle: Beta\n---\n"),
            ("backlog/drafts/d.md", &stub("DRAFT-2")),
            ("backlog/archive/tasks/a.md", &stub("APP-1")),
        ])
        .unwrap();
        let task = json!({
            "id": "APP-2.01", "title": "Search: by word", "status": "Done", "assignees": ["ann"],
            "description": "Text\n## Inner\n\n## Notes\n\n```\n## Acceptance Criteria\n```",
            "created_at": MARCH_14, "parent": "APP-2", "is_finished": true, "release": "Beta",
            "conditions": [["Finds\na word", true], ["Is fast", false]],
            "comments": [{ "author": "bob", "at": MARCH_14, "body": "Fine" }],
            "extras": [["Acceptance Criteria", "Ask Bob."], ["milestone", "m-1"]],
        });
        let draft = json!({ "id": "DRAFT-2", "title": "T", "status": "Draft" });
        let archived = json!({ "id": "APP-1", "title": "T", "is_deleted": true });
        assert_eq!(found, json!([{ "id": "APP-2", "title": "T" }, task, draft, archived]));
    }
}

#[test]
fn conditions_inside_a_description_are_conditions() {
    let task = "---\nid: A-1\ntitle: T\n---\n## Description\n<!-- SECTION:DESCRIPTION:BEGIN -->\nWhy\n\
        ## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [x] #1 Works\n<!-- AC:END -->\nHow\n\
        <!-- SECTION:DESCRIPTION:END -->\n";
    let read = json!({ "id": "A-1", "title": "T", "description": "Why\n\nHow", "conditions": [["Works", true]] });
    assert_eq!(records("backlog", &task.replace('\n', "\r")), json!([read]));
}

#[test]
fn conditions_keep_their_subheadings() {
    let task = "---\nid: A-1\ntitle: T\n---\n## Acceptance Criteria\n- [ ] #1 Builds\n\
        ### Docs\n\n- [x] #2 Saves\n\n### Decisions:\n- [ ] #3 Saves\n### Later\n\nAsk Bob.\n### Never\n";
    let found = &records("backlog", task)[0];
    assert_eq!(
        found["conditions"],
        json!([["Builds", false], ["Docs: Saves", true], ["Decisions: Saves", false]])
    );
    assert_eq!(
        found["extras"],
        json!([["Acceptance Criteria", "### Later\n\nAsk Bob.\n### Never"]])
    );
}

#[test]
fn beads() {
    let link = |kind, id| json!({ "issue_id": "bd-1", "depends_on_id": id, "type": kind });
    let issue = json!({
        "id": "bd-1", "title": "T", "status": "open", "priority": 0, "issue_type": "bug",
        "created_at": "2026-03-14T02:30:00.000123-07:00", "acceptance_criteria": "- One\n- Two",
        "dependencies": [link("blocks", "bd-2"), link("parent-child", "bd-3"), link("related", "bd-4")],
        "comments": [{ "id": 1, "author": "bob", "text": "Hi", "created_at": MARCH_14 }],
    });
    let tombstone = json!({ "id": "bd-2", "title": "", "status": "tombstone" });
    let issue_read = json!({
        "id": "bd-1", "title": "T", "status": "open", "priority": "P0", "created_at": MARCH_14,
        "parent": "bd-3", "blockers": ["bd-2"], "other_links": [["related", "bd-4"]],
        "conditions": [["One", false], ["Two", false]], "extras": [["issue_type", "bug"]],
        "comments": [{ "author": "bob", "at": MARCH_14, "body": "Hi" }],
    });
    assert_eq!(
        records("beads", &format!("{issue}\n\n{tombstone}\n")),
        json!([issue_read, { "id": "bd-2", "title": "bd-2", "is_deleted": true }])
    );
}

#[test]
fn github_from_the_command_and_from_pages_of_the_api() {
    let url = "https://github.com/o/r/issues/7";
    let gh = json!([{
        "number": 7, "title": "T", "state": "CLOSED", "stateReason": "NOT_PLANNED", "url": url,
        "author": { "login": "ann", "name": "Ann" }, "labels": [{ "name": "a, b" }],
        "closedAt": MARCH_14, "parent": { "number": 3, "url": "https://github.com/o/r/issues/3" },
    }]);
    let rest = json!([{
        "id": 99, "number": 7, "title": "T", "state": "closed", "state_reason": "not_planned",
        "url": "https://api.github.com/repos/o/r/issues/7", "html_url": url, "locked": false,
        "user": { "login": "ann" }, "labels": [{ "name": "a, b" }], "comments": 2,
        "closed_at": MARCH_14, "parent_issue_url": "https://api.github.com/repos/o/r/issues/3",
    }]);
    let pull = json!([{ "number": 8, "title": "P", "pull_request": { "url": "x" } }]);
    let read = json!([{
        "id": "7", "title": "T", "status": "not_planned", "labels": ["a, b"], "author": "ann",
        "closed_at": MARCH_14, "parent": "3", "extras": [["url", url]], "is_untrusted": true,
    }]);
    for text in [format!("{gh:#}"), format!("{rest}{pull}"), json!([rest, pull]).to_string()] {
        assert_eq!(records("github", &text), read);
    }
    assert_eq!(records("github", &json!([{ "title": "T", "url": url }]).to_string())[0]["id"], "7");
}

#[test]
fn taskmaster_with_and_without_tags() {
    let subtasks =
        json!([{ "id": 1, "title": "A" }, { "id": 2, "title": "B", "dependencies": [1, "4.1"] }]);
    let list = json!({ "tasks": [{ "id": 3, "title": "T", "dependencies": [1], "details": "How", "subtasks": subtasks }, { "id": 1, "title": "C" }] });
    assert_eq!(
        records("taskmaster", &list.to_string()),
        json!([
            { "id": "3", "title": "T", "blockers": ["1"], "extras": [["Details", "How"]] },
            { "id": "3.1", "title": "A", "parent": "3" },
            { "id": "3.2", "title": "B", "parent": "3", "blockers": ["3.1", "4.1"], "is_withheld": true },
            { "id": "1", "title": "C" },
        ])
    );
    assert_eq!(
        records("taskmaster", &json!({ "master": list, "v2": list }).to_string())[6],
        json!({ "id": "v2/3.2", "title": "B", "labels": ["v2"], "parent": "v2/3", "blockers": ["v2/3.1", "v2/4.1"], "is_withheld": true })
    );
}

#[test]
fn jira_and_linear() {
    let jira = "Summary,Issue key,Issue id,Status,Resolution,Labels,Labels,Comment,Parent,Outward issue link (Blocks)\n\
        Epic,J-1,100,Done,Won't Do,a,b,14/Mar/26 9:30 AM;bob;Yes; now,,J-2\nPart,J-2,101,,,,,,100,\n";
    let found = records("csv", jira);
    assert_eq!(
        found[0],
        json!({
            "id": "J-1", "title": "Epic", "status": "Won't Do", "labels": ["a", "b"], "blocks": ["J-2"],
            "comments": [{ "author": "bob", "at": MARCH_14, "body": "Yes; now" }],
            "extras": [["Status", "Done"]],
        })
    );
    assert_eq!(found[1]["parent"], "J-1");
    let linear = format!(
        "ID,Title,Labels,Started,Canceled,Parent issue,Estimate\nL-2,'-1 day,\"a, b\",{MARCH_14},{MARCH_14},L-1\n"
    );
    assert_eq!(
        records("csv", &linear),
        json!([{ "id": "L-2", "title": "-1 day", "labels": ["a", "b"], "started_at": MARCH_14, "closed_at": MARCH_14, "parent": "L-1", "is_untrusted": true }])
    );
}

#[test]
fn a_sheet_reads_the_same_however_it_was_saved() {
    let clean = records("csv", "Title,Description,Created\nA,\"x\ny\",2026-03-02\nB,,2026-03-14\n");
    for sheet in [
        "\u{feff}Summary;;\r\n;;\r\nTITLE;Description ;Created\r\nA;\"x\r\ny\";02.03.2026\r\n;;\r\nB;;14.03.2026\r\n",
        "Title\tDescription\tCreated\nA\t\"x\ny\"\t3/2/26\nB\t\t3/14/26",
        "sep=;\nTitle;Description;Created\nA;\"x\ny\";02/03/2026\nB;;14/03/2026\n",
        "Title, Description, Created\nA,\"x\ny\", 2 Mar 2026\nB, , 46095\n",
    ] {
        assert_eq!(records("csv", sheet), clean, "{sheet}");
    }
}

#[test]
fn a_bad_record_names_its_file_its_line_and_the_cause() {
    for (text, message) in [
        (
            "{\"id\":\"a\",\"title\":\"A\"}\n{\"id\":\"b\",\n{\"id\":\"c\"}\n",
            "line 2: this is no JSON",
        ),
        ("{\"id\":\"a\",\"title\":\"A\"}\n\n{\"id\":\"b\"}\n", "line 3: the title is missing"),
        ("[\n{\"number\":1,\"title\":\"A\"},\n{\"title\":\"B\"}]", "line 3: the number is missing"),
        (
            "{\"tasks\":[{\"id\":1,\"title\":\"A\",\"subtasks\":[\n{\"id\":1}]}]}",
            "line 2: the title",
        ),
        ("{\"tickets\":{\"a\":\n{\"id\":\"a\",\n\"key\":3}}}", "line 3: invalid type"),
        ("{\"version\":9,\"tickets\":{}}", "line 1: this version needs a newer kanban"),
        (
            "Title,Created\r\n\"A\r\nB\",\r\n\r\nC,01/02/2026\r\n",
            "line 5: Created \"01/02/2026\" could have",
        ),
        ("Title,Status\nA,\"open\nB,done\n", "line 2: a quote in this row is never closed"),
        ("Title,Status\nA, or B,open\n", "line 2: this row has 3 cells"),
        ("Name,Status\nA,open\n", "line 1: no header row has a column named Title or Summary"),
        (
            "---\nid: a\nlabels:\n  - [\n---\n",
            "line 1: the front matter that starts here is no YAML",
        ),
    ] {
        let found = try_records(&[("input", text)]).unwrap_err().message;
        assert!(found.contains(&format!("input, {message}")), "{found}");
    }
    let found = try_records(&[("board.json", "// Ours\n{}")]).unwrap_err().message;
    assert!(found.contains("board.json, line 1: this is no JSON"), "{found}");
}

#[test]
fn taskmaster_offers_subtasks_only_of_a_task_that_is_to_be_done() {
    let tasks = ["pending", "in-progress", "done", "cancelled", "deferred", "review"].map(|status| {
        json!({ "id": status, "title": "T", "status": status, "subtasks": [{ "id": 1, "title": "S", "status": "pending" }] })
    });
    let found = records("taskmaster", &json!({ "tasks": tasks }).to_string());
    assert_eq!(flagged(&found, "is_withheld"), ["done.1", "cancelled.1", "deferred.1", "review.1"]);
}

#[test]
fn beads_withholds_what_is_no_work_and_waits_as_it_does_there() {
    let link = |kind, id| json!({ "depends_on_id": id, "type": kind });
    let links = [link("waits-for", "epic"), link("conditional-blocks", "gate"), link("blocks", "")];
    let issues = [
        json!({ "id": "task", "issue_type": "task", "pinned": false, "dependencies": links }),
        json!({ "id": "epic", "status": "closed" }),
        json!({ "id": "part", "dependencies": [link("parent-child", "epic")] }),
        json!({ "id": "wisp", "ephemeral": true }),
        json!({ "id": "pin", "pinned": true }),
        json!({ "id": "agent", "issue_type": "agent" }),
        json!({ "id": "gate", "issue_type": "gate" }),
        json!({ "id": "mail", "issue_type": "message" }),
        json!({ "id": "leaf", "parent": "twig" }),
        json!({ "id": "twig", "parent": "far" }),
        json!({ "id": "far", "dependencies": [link("blocks", "external:auth:login")] }),
        json!({ "id": "past", "status": "closed", "dependencies": [link("blocks", "external:a:b")] }),
        json!({ "id": "akin", "parent": "past", "dependencies": [link("related", "external:a:b")] }),
    ];
    let lines = issues.map(|mut issue| {
        issue["title"] = "T".into();
        format!("{issue}\n")
    });
    let found = records("beads", &format!("{{\"_schema\":\"beads-jsonl/1\"}}\n{}", lines.concat()));
    assert_eq!(
        flagged(&found, "is_withheld"),
        ["wisp", "pin", "agent", "gate", "mail", "leaf", "twig", "far"]
    );
    assert_eq!(found[0]["blockers"], json!(["epic", "gate", "part"]));
}

#[test]
fn beads_in_a_database_need_an_export() {
    let database = [(".beads/embeddeddolt/x", ""), (".beads/config.yaml", "")];
    assert!(try_records(&database).unwrap_err().message.contains("bd export"));
    let file = (".beads/issues.jsonl", r#"{"id":"a","title":"A"}"#);
    assert!(try_reading(&[database[0], file], &[]).unwrap().2[0].contains("bd export"));
}

#[test]
fn the_last_status_of_a_backlog_md_project_is_its_done() {
    let task = |id, status| format!("---\nid: {id}\ntitle: T\nstatus: {status}\n---\n");
    for config in ["backlog/config.yml", "backlog.config.yml"] {
        let (_, found) = try_records(&[
            (config, "statuses: [\"To Do\", \"Live\"]\ndate_format: yyyy-mm-dd hh:mm\n"),
            ("backlog/tasks/a.md", &task("T-1", "To Do")),
            ("backlog/tasks/b.md", &task("T-2", "live")),
        ])
        .unwrap();
        assert_eq!(flagged(&found, "is_finished"), ["T-2"]);
    }
}

#[test]
fn github_withholds_an_issue_whose_open_blocker_is_not_in_the_file() {
    let issue = |repo, number, state| json!({ "number": number, "title": "T", "state": state, "url": format!("https://github.com/o/{repo}/issues/{number}") });
    let mut issues = [1, 2, 3, 4].map(|number| issue("r", number, "OPEN"));
    issues[0]["blockedBy"] = json!({ "nodes": [issue("r", 2, "OPEN")], "totalCount": 1 });
    issues[1]["blockedBy"] = json!({ "nodes": [issue("far", 9, "OPEN")], "totalCount": 1 });
    issues[2]["blockedBy"] = json!({ "nodes": [issue("far", 8, "CLOSED")], "totalCount": 1 });
    issues[3]["issue_dependencies_summary"] = json!({ "blocked_by": 1 });
    let found = records("github", &json!(issues).to_string());
    assert_eq!(flagged(&found, "is_withheld"), ["2", "4"]);
    assert_eq!(found[0]["blockers"], json!(["2"]));
}

#[test]
fn gitlab_as_json_and_as_a_sheet() {
    let issue = json!({
        "id": 900, "iid": 4, "project_id": 7, "title": "T", "description": "Why", "state": "closed",
        "issue_type": "issue", "labels": ["a, b"], "author": { "name": "Ann A.", "username": "ann" },
        "assignees": [{ "username": "bob" }], "assignee": { "username": "bob" }, "upvotes": 2,
        "closed_at": MARCH_14, "milestone": { "id": 1, "title": "v1" }, "confidential": false,
    });
    let twin = json!({ "iid": 5, "title": "U", "state": "closed", "_links": { "closed_as_duplicate_of": "x/4" } });
    let request = json!({ "iid": 6, "title": "M", "state": "merged", "source_branch": "b" });
    let found = records("gitlab", &json!([issue, twin, request]).to_string());
    let read = json!({
        "id": "4", "title": "T", "description": "Why", "status": "closed", "is_untrusted": true,
        "labels": ["a, b"], "assignees": ["bob"], "author": "ann", "closed_at": MARCH_14,
        "extras": [["milestone", "v1"]], "release": "v1",
    });
    assert_eq!(
        [&found[0], &found[1]["status"], &found[2]],
        [&read, &json!("duplicate"), &Value::Null]
    );
    let sheet =
        "Title,Issue ID,State,Author Username,Created At (UTC)\nT,4,Open,ann,2026-03-14 09:30:00\n";
    let found = records("csv", sheet);
    assert_eq!(flagged(&found, "is_untrusted"), ["4"]);
    assert_eq!(found[0]["created_at"], MARCH_14);
}

#[test]
fn a_trello_board() {
    let id = "69b52aa0aaaaaaaaaaaaaaaa";
    let board = json!({
        "id": "b", "name": "Board",
        "actions": [
            { "type": "commentCard", "date": MARCH_14, "memberCreator": { "username": "ann" }, "data": { "text": "Hi", "card": { "id": id } } },
            { "type": "updateCard", "data": { "card": { "id": id } } },
        ],
        "cards": [
            { "id": "c4", "idShort": 4, "name": "Lost", "idList": "gone", "pos": 40 },
            { "id": "c2", "idShort": 2, "name": "Dropped", "idList": "old", "pos": 20 },
            { "id": "c3", "idShort": 3, "name": "Shipped", "idList": "done", "closed": true, "pos": 30.5 },
            {
                "id": id, "idShort": 1, "name": "T", "desc": "Why", "idList": "todo", "pos": 9,
                "idMembers": ["m"], "labels": [{ "name": "", "color": "red" }], "email": "secret@x",
                "customFieldItems": [{ "idCustomField": "f", "idValue": "o" }], "badges": { "comments": 3 },
            },
        ],
        "lists": [{ "id": "todo", "name": "To Do" }, { "id": "done", "name": "Done" }, { "id": "old", "name": "Old", "closed": true }],
        "members": [{ "id": "m", "username": "bob", "fullName": "Bob B." }],
        "customFields": [{ "id": "f", "name": "Size", "options": [{ "id": "o", "value": { "text": "L" } }] }],
        "checklists": [{ "idCard": id, "name": "List", "checkItems": [
            { "name": "Second", "state": "incomplete", "pos": 2 }, { "name": "First", "state": "complete", "pos": 1 },
        ] }],
    });
    let (kind, found, warnings) = try_reading(&[("input", &board.to_string())], &[]).unwrap();
    let card = json!({
        "id": "1", "title": "T", "description": "Why", "status": "To Do", "labels": ["red"],
        "assignees": ["bob"], "created_at": "2026-03-14T09:30:08.000Z", "extras": [["Size", "L"]],
        "conditions": [["First", true], ["Second", false]],
        "comments": [{ "author": "ann", "at": MARCH_14, "body": "Hi" }],
    });
    assert_eq!((kind.as_str(), &found[0]), ("trello", &card));
    assert_eq!([flagged(&found, "is_deleted"), flagged(&found, "is_finished")], [["2"], ["3"]]);
    assert_eq!(flagged(&found, "is_withheld"), ["4"]);
    assert!(warnings[0].contains("only counts 2 of its comments"));
}

#[test]
fn our_export_is_known_as_a_list_too_and_other_json_is_refused_as_unknown() {
    let ticket = json!({ "id": "a", "key": "K-1", "title": "T", "status": "todo", "priority": "low", "created_at": MARCH_14, "updated_at": MARCH_14 });
    assert_eq!(records("kanban", &format!("{:#}", json!([ticket])))[0]["key"], "K-1");
    for other in [
        json!([{ "id": 1, "title": "T", "completed": true }]),
        json!([{ "id": "a", "title": "T", "state": "closed" }]),
        json!({ "issues": [{ "id": "1", "key": "J-1", "fields": {} }] }),
        json!([{ "id": "1", "key": "J-1", "fields": {} }]),
        json!({ "id": "card", "name": "T", "idList": "l" }),
        json!({ "items": [{ "title": "T" }] }),
        json!([0, 0]),
    ] {
        let message = try_records(&[("input", &other.to_string())]).unwrap_err().message;
        assert!(message.contains("of no kind that is known"), "{other}: {message}");
    }
}

#[test]
fn jira_reads_the_same_in_each_language_with_names_for_ids() {
    let (ann, bob) = ("5b10a2844c20165700ede21f", "712020:0a1b2c3d-0a1b-4c3d-8a1b-0a1b2c3d4e5f");
    for (header, category, month) in [
        (
            "Summary,Issue key,Issue id,Status,Status Category,Project name,Reporter,Reporter Id,Created,Inward issue link (Blocks),Custom field (Rank),Custom field (Team),Comment,Comment",
            "Done",
            "Aug",
        ),
        (
            "Resumen,Clave de incidencia,ID de la incidencia,Estado,Categoría de estado,Nombre del proyecto,Informador,ID del informador,Creada,Enlace a la incidencia interna (Blocks),Campo personalizado (Clasificación),Campo personalizado (Team),Comentario,Comentario",
            "Listo",
            "ago",
        ),
        (
            "Résumé,Clé de ticket,ID de ticket,État,Catégorie d'état,Nom du projet,Rapporteur,ID de rapporteur,Création,Lien du ticket entrant (Blocks),Champs personnalisés (Rank),Champs personnalisés (Team),Commentaire,Commentaire",
            "Terminé",
            "août",
        ),
        (
            "Resumo,Chave da item,ID da item,Status,Categoria do status,Nome do projeto,Relator,ID do relator,Criado,Link de item interno (Blocks),Campo personalizado (Rank),Campo personalizado (Team),Comentar,Comentar",
            "Itens concluídos",
            "ago",
        ),
        (
            "Zusammenfassung,Vorgangsschlüssel,Vorgangs-ID,Status,Statuskategorie,Projektname,Autor,ID des Autors,Erstellt,Eingehende Vorgangsverknüpfung (Blocks),Benutzerdefinierte Felder (Rank),Benutzerdefinierte Felder (Team),Kommentar,Kommentar",
            "Fertig",
            "Aug",
        ),
    ] {
        let (day, at) = (format!("14/{month}/26 9:30 AM"), "2026-08-14T09:30:00.000Z");
        let row = format!(
            "T,J-1,100,QA,{category},App,Ann,{ann},{day},J-2,0|i0001:,Web,{day};{ann};Hi,{day};{bob};[~accountid:{ann}] yes"
        );
        let read = json!([{
            "id": "J-1", "title": "T", "status": "QA", "category": category, "is_finished": true,
            "author": "Ann", "created_at": at, "project": "App", "blockers": ["J-2"], "extras": [["Team", "Web"]],
            "comments": [
                { "author": "Ann", "account": ann, "at": at, "body": "Hi" },
                { "author": "Jira user 4e5f", "account": bob, "at": at, "body": "@Ann yes" },
            ],
        }]);
        assert_eq!(records("csv", &format!("{header}\n{row}\n")), read, "{header}");
    }
}

#[test]
fn columns_can_be_named_and_a_missing_status_is_said() {
    let sheet = [("input", "Nr,Tehtävä,Tila,Notes\n1,A,Done,x\n")];
    let (_, found, warnings) = try_reading(&sheet, &["nr=ID", "tehtävä = title"]).unwrap();
    assert_eq!(flagged(&found, "is_untrusted"), ["1"]);
    assert!(warnings[0].starts_with("no status column was found; if it is one of Tila, Notes"));
    let choices = ["Nr=id", "Tehtävä=title", "Tila=status", "Notes=ignore"];
    let (_, found, warnings) = try_reading(&sheet, &choices).unwrap();
    assert_eq!((found, warnings), (json!([{ "id": "1", "title": "A", "status": "Done" }]), vec![]));
    let lost = try_reading(&sheet, &["Tehtävä=title", "State=status"]).unwrap_err().message;
    assert!(lost.contains("no column is named \"State\", among Nr, "), "{lost}");
    assert!(
        try_reading(&[("input", "Title,,\nA,,\n")], &[]).unwrap().2[0]
            .contains("has no status column")
    );
}

/// What follows the first item past a limit is broken, and must not be reached.
#[test]
fn the_first_item_past_a_limit_is_refused() {
    let links =
        json!({ "id": "a", "title": "A", "dependencies": vec![json!({ "id": "b" }); 30_000] });
    for (text, message) in [
        (
            format!("Title,{}\nA,b\n", "h".repeat(1001)),
            "line 1: this is too large: at most 1000 characters",
        ),
        (
            format!("Title,Status\nA\nB{}\n\"", ",".repeat(16_384)),
            "line 3: this is too large: at most 16384 columns",
        ),
        (
            format!("Title\n{}\"", "A\n".repeat(50_001)),
            "line 50002: the backlog is too large: at most 50000 tickets",
        ),
        (
            format!("Title,Labels\nA,\"{}\"\n\"", "a,".repeat(100_001)),
            "line 2: this is too large: at most 100000 values",
        ),
        (
            format!("{}\n{{", json!({ "id": "a", "title": "A", "labels": vec![0; 100_000] })),
            "line 1: this is too large: at most 100000 values",
        ),
        (
            format!("{links}\n").repeat(17) + "{",
            "line 17: the backlog is too large: at most 500000 links",
        ),
        (format!("ID,Title\n{},A\n\"", "i".repeat(201)), "line 2: an id is too large"),
    ] {
        let found = try_records(&[("input", &text)]).unwrap_err();
        assert!(found.code == Code::TooLarge && found.message.contains(message), "{found}");
    }
}
