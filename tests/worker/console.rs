//! The pages, as the worker offers them to the console.

use serde_json::{Value, json};

use crate::support::{assert_mentions, eventually};
use crate::worker::rig::Rig;

const SCRIPT: &str = "kanban/page.js";
const STYLES: &str = "kanban/styles.css";

/// The worker's one binding of that type, once that is no longer `former`.
fn offer(rig: &Rig, trigger: &str, former: &Value) -> Value {
    eventually(&format!("one new {trigger} is bound"), || {
        let request = json!({ "trigger_type": trigger, "include_internal": true });
        let listed = rig.client.call("engine::registered-triggers::list", request);
        let all = listed["registered_triggers"].as_array().unwrap().iter();
        match all.filter(|it| it["function_id"] == "kanban::ui-content").collect::<Vec<_>>()[..] {
            [only] if only["id"] != former["id"] => Some(only.clone()),
            _ => None,
        }
    })
}

/// Plays the console, which fetches what a binding names.
fn fetch(rig: &Rig, offer: &Value) -> Value {
    rig.client.call(offer["function_id"].as_str().unwrap(), offer["config"].clone())
}

fn open_console(rig: &Rig) {
    rig.client.provide_trigger_type("console:script");
    rig.client.provide_trigger_type("console:style");
}

#[test]
fn a_console_that_comes_later_is_offered_both_assets() {
    let rig = Rig::start();
    open_console(&rig);

    for (trigger, path, content_type, phrase) in [
        ("console:script", SCRIPT, "text/javascript; charset=utf-8", "kanban-ticket"),
        ("console:style", STYLES, "text/css; charset=utf-8", "display:"),
    ] {
        let offer = offer(&rig, trigger, &Value::Null);
        assert_eq!(offer["config"], json!({ "path": path }));
        let asset = fetch(&rig, &offer);
        assert_eq!(asset["content_type"], content_type);
        assert_mentions(asset["content"].as_str().unwrap(), phrase);
    }
    let unknown = rig.client.try_call("kanban::ui-content", json!({ "path": "kanban/other.js" }));
    assert_eq!(unknown.unwrap_err().code, "UNKNOWN_UI_ASSET");
}

#[test]
fn a_rebuilt_asset_is_offered_anew_and_the_other_is_left_alone() {
    let rig = Rig::start_with(|project, command| {
        project.write("built/page.js", "first()");
        command.env("III_KANBAN_UI_WATCH", "built");
    });
    open_console(&rig);
    let [script, styles] =
        ["console:script", "console:style"].map(|it| offer(&rig, it, &Value::Null));
    assert_eq!(fetch(&rig, &script)["content"], "first()");

    rig.project.write("built/page.js", "second()");

    assert_eq!(fetch(&rig, &offer(&rig, "console:script", &script))["content"], "second()");
    assert_eq!(offer(&rig, "console:style", &Value::Null)["id"], styles["id"]);
}
