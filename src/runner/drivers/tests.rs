//! The drivers against streams that the real hosts sent, in `tests/streams`. A line with an
//! `order` is what the run did at that point.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::*;

fn launch(
    host: &str,
    flags: &str,
    folder: &Path,
    session: Option<&Session>,
) -> anyhow::Result<Launch> {
    let flags = shlex::split(flags).unwrap().into_iter().map_into().collect();
    let kind = match host {
        "claude" => Kind::of_host(Host::Claude, flags)?,
        "codex" => Kind::of_host(Host::Codex, flags)?,
        _ => Kind::Acp(flags),
    };
    let path = |name: &str| vec![PathBuf::from(name)];
    Ok(kind.launch(&Scene {
        program: host.as_ref(),
        kanban: "kanban".as_ref(),
        folder,
        is_in_worktree: true,
        variables: &[],
        bounds: &Bounds {
            writable: path("/cache"),
            hidden: path("/tokens"),
            guarded: path("/hooks"),
        },
        lacks_sandbox: false,
        timeout: Duration::from_secs(3600),
        most_usd: Some(2.0),
        session,
    })?)
}

/// A line for each event, and for each message to the host.
fn replay(host: &str, stream: &str, mut between: impl FnMut(&mut dyn Driver)) -> String {
    let lines =
        stream.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect_vec();
    let session = Session::deserialize(&lines[0]["session"]).ok();
    let mut driver = launch(host, "", "/project".as_ref(), session.as_ref()).unwrap().driver;
    let (mut out, mut requests, mut told) = (Outbox::default(), Vec::new(), Vec::new());
    for line in &lines {
        match line["order"].as_str() {
            Some("begin") => driver.begin("The prompt", &mut out),
            Some("steer") => driver.steer("The news", &mut out),
            Some("interrupt") => driver.interrupt(&mut out),
            Some("allow") => driver.reply(&requests.pop().unwrap(), Ok(()), &mut out),
            Some(_) => driver.reply(&requests.pop().unwrap(), Err("No."), &mut out),
            None => driver.receive(line, &mut out),
        }
        for event in out.events.drain(..) {
            told.push(match &event {
                Event::Step(step) => json!(step).to_string(),
                Event::Spent { own, .. } => format!("Spent {:?} {:.4?}", own.tokens, own.usd),
                Event::Request(asked) => {
                    format!("Asks to {}: {} {}", asked.action, asked.subject, asked.detail)
                        .trim()
                        .into()
                }
                other => format!("{other:?}"),
            });
            if let Event::Request(request) = event {
                requests.push(request);
            }
        }
        // Those that start it hold this release's version, or its environment.
        let is_start = |message: &Value| {
            message["id"].as_u64().is_some_and(|id| id <= 2) && message["method"].is_string()
        };
        told.extend(out.messages.drain(..).map(|message| match is_start(&message) {
            true => format!("  -> {}", message["method"]),
            false => format!("  -> {message}"),
        }));
        between(&mut *driver);
    }
    told.iter().dedup().join("\n")
}

#[test]
fn recorded_streams_become_events_whatever_unknown_comes_between() {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/streams")).unwrap();
    let files = files.map(|file| file.unwrap().path()).sorted().collect_vec();
    let unknown = [
        json!({}),
        json!({ "type": "novel", "method": "novel/thing", "params": 7 }),
        json!({ "type": "system", "subtype": "novel", "id": 999, "error": { "message": "stray" } }),
        json!({ "method": "item/completed", "params": { "item": { "type": "error" } } }),
        json!({ "method": "session/update", "params": { "update": { "sessionUpdate": "novel" } } }),
    ];
    for host in ["claude", "codex", "acp"] {
        let own = files
            .iter()
            .filter(|file| file.file_name().unwrap().to_string_lossy().starts_with(host));
        let told = own.map(|file| {
            let stream = fs::read_to_string(file).unwrap();
            let told = replay(host, &stream, |_| {});
            let noise = |driver: &mut dyn Driver| {
                let mut out = Outbox::default();
                unknown.iter().for_each(|message| driver.receive(message, &mut out));
                assert!(out.events.is_empty() && out.messages.is_empty());
            };
            assert_eq!(replay(host, &stream, noise), told);
            format!("# {}\n{told}", file.file_stem().unwrap().display())
        });
        insta::assert_snapshot!(host, { told }.join("\n\n"));
    }
}

#[test]
fn a_request_that_is_unknown_is_answered_and_allows_nothing() {
    let request = r#"{"type":"control_request","request_id":"r","request":{"subtype":"novel"},"id":7,"method":"novel"}"#;
    for host in ["claude", "codex", "acp"] {
        let told = replay(host, request, |_| {});
        assert!(
            told.starts_with("  -> ") && told.contains("\"error\"") && told.lines().count() == 1,
            "{told}"
        );
    }
}

#[test]
fn claude_is_answered_with_no_person_only_for_a_command_that_its_sandbox_holds() {
    let is_put_to_person = |sandbox: Value, input: Value, reason: &str| {
        let settings = json!({ "request_id": "settings", "response": { "effective": { "sandbox": sandbox } } });
        let asked = json!({ "subtype": "can_use_tool", "tool_name": "Bash", "input": input, "decision_reason_type": reason });
        let stream = [
            json!({ "type": "control_response", "response": settings }),
            json!({ "type": "control_request", "request": asked }),
        ];
        replay("claude", &stream.iter().join("\n"), |_| {}).starts_with("Asks")
    };
    let on =
        json!({ "enabled": true, "failIfUnavailable": true, "autoAllowBashIfSandboxed": true });
    assert!(!is_put_to_person(on.clone(), json!({}), "other"));
    assert!(is_put_to_person(on.clone(), json!({}), "rule"));
    assert!(is_put_to_person(on.clone(), json!({ "dangerouslyDisableSandbox": true }), "other"));
    for (name, value) in [
        ("enabled", json!(false)),
        ("failIfUnavailable", json!(false)),
        ("excludedCommands", json!(["docker"])),
    ] {
        let mut sandbox = on.clone();
        sandbox[name] = value;
        assert!(is_put_to_person(sandbox, json!({}), "other"), "{name}");
    }
}

#[test]
fn an_acp_agent_edits_its_work_with_no_person_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(".git"), "").unwrap();
    std::os::unix::fs::symlink("/", folder.path().join("link")).unwrap();
    for (file, is_asked) in
        [("src/a.rs", false), ("src/../../a", true), (".git", true), ("link/a", true), ("/a", true)]
    {
        let (mut driver, mut out) =
            (launch("acp", "", folder.path(), None).unwrap().driver, Outbox::default());
        let call = json!({ "kind": "edit", "locations": [{ "path": folder.path().join(file) }] });
        driver.begin("", &mut out);
        for message in [
            json!({ "id": 1, "result": { "protocolVersion": 1 } }),
            json!({ "id": 2, "result": { "sessionId": "s" } }),
            json!({ "id": 0, "method": "session/request_permission", "params": { "toolCall": call } }),
        ] {
            driver.receive(&message, &mut out);
        }
        assert_eq!(matches!(out.events.back(), Some(Event::Request(_))), is_asked, "{file}");
    }
}

#[test]
fn flags_are_translated_or_refused_with_the_cause() {
    let launched = |host, flags| launch(host, flags, "/project".as_ref(), None);
    let thread = |flags| {
        let (mut driver, mut out) = (launched("codex", flags).unwrap().driver, Outbox::default());
        driver.begin("", &mut out);
        driver.receive(&json!({ "id": 1, "result": {} }), &mut out);
        out.messages.pop().unwrap()["params"].take()
    };
    let own = thread("--model=a -m b --sandbox workspace-write --add-dir /more --json");
    assert_eq!(
        (&own["model"], &own["config"]["features.network_proxy"]),
        (&json!("b"), &json!(true))
    );
    assert_eq!(
        own["config"]["permissions.kanban-run"]["filesystem"],
        json!({ "/cache": "write", "/more": "write", "/hooks": "read", "/tokens": "deny" })
    );
    assert_eq!(
        thread("-c sandbox_workspace_write.network_access=true")["config"]["features.network_proxy"],
        false
    );
    let confined = thread("-c sandbox_mode=read-only");
    assert_eq!(
        (&confined["sandbox"], &confined["permissions"]),
        (&json!("read-only"), &Value::Null)
    );

    let flags = r#"--settings '{"permissions":{"deny":["WebFetch"]}}' --allowedTools 'Bash(npm test:*)' --max-budget-usd 9"#;
    let command = launched("claude", flags).unwrap().command;
    let words = command.get_args().map(|word| word.to_str().unwrap()).collect_vec();
    assert!(
        words.ends_with(&["--allowedTools", "Bash(npm test:*)"])
            && words.contains(&"--max-budget-usd=2")
    );
    let settings: Value = serde_json::from_str(words[3]).unwrap();
    assert_eq!(settings["sandbox"]["enabled"], true);
    let denied = settings["permissions"]["deny"].as_array().unwrap();
    for rule in ["Read(//tokens/**)", "Edit(//hooks/**)", "Bash(git branch -D:*)", "WebFetch"] {
        assert!(denied.contains(&json!(rule)), "{rule}");
    }

    for (host, flags) in [
        ("claude", "--resume=x"),
        ("claude", "--output-format text"),
        ("codex", "--oss"),
        ("codex", "-c default_permissions=x"),
    ] {
        let refusal = launched(host, flags).err().unwrap().to_string();
        assert!(refusal.starts_with(&format!("{host} cannot have -")), "{refusal}");
    }
}
