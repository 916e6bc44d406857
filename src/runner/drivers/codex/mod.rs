//! Codex's app server.

mod flags;
mod launching;

use std::collections::VecDeque;
use std::path::PathBuf;

use itertools::Itertools;
use serde_json::{Value, json};

use super::rpc::{self, Message, Rpc};
use super::{
    Driver, Event, Outbox, Request, Tally, TurnEnd, Verdict, content_text, from_unix, items,
    remember, replacement, shortened, text,
};
use crate::board::Stamp;
use crate::logs::transcript::{Step, StepKind};
use crate::runner::pulse::{Trouble, Window};
pub use flags::Flags;
pub use launching::launch;

/// They repeat in pieces what comes whole.
const UNWANTED: [&str; 5] = [
    "item/agentMessage/delta",
    "item/commandExecution/outputDelta",
    "item/reasoning/summaryTextDelta",
    "item/reasoning/textDelta",
    "turn/diff/updated",
];
const LONGEST_KEPT_DIFF: usize = 10_000;

#[derive(Default)]
pub struct Codex {
    rpc: Rpc,
    folder: PathBuf,
    /// For starting the thread, or with a `threadId` for resuming it.
    thread_params: Value,
    prompt: String,
    thread: String,
    turn: Option<String>,
    /// Its own thread and those of its subagents, each with its tokens before this attempt and now.
    counts: VecDeque<(String, u64, u64)>,
    /// A request about an edit names only its item.
    edits: VecDeque<Step>,
    /// The items that it has asked about, whose refusals are therefore known.
    asked: VecDeque<String>,
    /// Of the windows that are used up, the last end.
    limit_ends_at: Option<Stamp>,
    is_interrupted: bool,
}

fn input(text: &str) -> Value {
    json!([{ "type": "text", "text": text }])
}

impl Driver for Codex {
    fn begin(&mut self, prompt: &str, out: &mut Outbox) {
        self.prompt = prompt.into();
        let params = json!({
            "clientInfo": { "name": "kanban", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": { "experimentalApi": true, "optOutNotificationMethods": UNWANTED },
        });
        self.rpc.request("initialize", params, out);
    }

    fn receive(&mut self, message: &Value, out: &mut Outbox) {
        match self.rpc.read(message) {
            Some(Message::Response { method, outcome }) => self.take_response(method, outcome, out),
            Some(Message::Request { id, method, params }) => match self.request(id, method, params)
            {
                Some(request) => out.tell(Event::Request(request)),
                None => rpc::decline_unknown(id, out),
            },
            Some(Message::Notification { method, params }) => {
                self.take_notification(method, params, out)
            }
            None => {}
        }
    }

    fn steer(&mut self, text: &str, out: &mut Outbox) {
        let params =
            json!({ "threadId": self.thread, "expectedTurnId": self.turn, "input": input(text) });
        self.rpc.request("turn/steer", params, out);
    }

    fn reply(&mut self, request: &Request, verdict: Verdict, out: &mut Outbox) {
        let (is_allowed, word) =
            (verdict.is_ok(), if verdict.is_ok() { "accept" } else { "decline" });
        let result = match text(&request.asked["method"]) {
            "item/permissions/requestApproval" => {
                let granted =
                    if is_allowed { request.asked["permissions"].clone() } else { json!({}) };
                json!({ "permissions": granted, "scope": "turn" })
            }
            "mcpServer/elicitation/request" => {
                json!({ "action": word, "content": is_allowed.then(|| json!({})) })
            }
            _ => json!({ "decision": word }),
        };
        rpc::respond(&request.id, result, out);
    }

    fn interrupt(&mut self, out: &mut Outbox) {
        self.is_interrupted = true;
        match &self.turn {
            Some(turn) => self.rpc.request(
                "turn/interrupt",
                json!({ "threadId": self.thread, "turnId": turn }),
                out,
            ),
            None => out.tell(Event::TurnEnded(TurnEnd::Finished)),
        }
    }
}

impl Codex {
    fn take_response(&mut self, method: &str, outcome: Result<&Value, &Value>, out: &mut Outbox) {
        match (method, outcome) {
            // News that came too late for this turn is kept for the next.
            ("turn/steer" | "turn/interrupt", _) => {}
            (_, Err(error)) => out.fail(rpc::error_words(method, error)),
            _ if self.is_interrupted => {}
            ("initialize", _) => {
                rpc::notify("initialized", json!({}), out);
                let is_new = self.thread_params["threadId"].is_null();
                self.rpc.request(
                    if is_new { "thread/start" } else { "thread/resume" },
                    self.thread_params.clone(),
                    out,
                );
            }
            ("turn/start", Ok(result)) => {
                self.turn = result["turn"]["id"].as_str().map(str::to_owned)
            }
            (_, Ok(result)) => self.start_turn(result, out),
        }
    }

    fn start_turn(&mut self, thread: &Value, out: &mut Outbox) {
        let wanted = &self.thread_params["permissions"];
        if !wanted.is_null() && thread["activePermissionProfile"]["id"] != *wanted {
            let cause = "codex did not take the run's permissions for its sandbox; update it, or choose one with `-- --sandbox`";
            return out.tell(Event::TurnEnded(TurnEnd::Unfit(cause.into())));
        }
        self.thread = text(&thread["thread"]["id"]).into();
        out.tell(Event::Session(self.thread.clone()));
        out.events.extend(thread["model"].as_str().map(|model| Event::Model(model.into())));
        self.tell_spent(out);
        self.rpc.request(
            "turn/start",
            json!({ "threadId": self.thread, "input": input(&self.prompt) }),
            out,
        );
    }

    fn take_notification(&mut self, method: &str, params: &Value, out: &mut Outbox) {
        let (item, is_own) = (&params["item"], params["threadId"] == *self.thread);
        match method {
            "turn/started" if is_own => {
                self.turn = params["turn"]["id"].as_str().map(str::to_owned)
            }
            "item/started" if item["type"] == "userMessage" && is_own => {
                out.tell(Event::Heard(content_text(&item["content"])));
            }
            "item/started" => {
                let Some(step) = self.step(item) else { return };
                if let Some(diff) = &step.diff {
                    // Its digest keeps an answer from holding for another edit with the same start.
                    let diff = match diff.len() > LONGEST_KEPT_DIFF {
                        true => format!(
                            "{} {}",
                            crate::text::clip(diff, LONGEST_KEPT_DIFF),
                            crate::tokens::digest(diff)
                        ),
                        false => diff.clone(),
                    };
                    remember(&mut self.edits, Step { diff: Some(diff), ..step.clone() });
                }
                out.record(step);
            }
            "item/completed" => self.take_completed(item, out),
            "serverRequest/resolved" => {
                out.tell(Event::RequestDropped(params["requestId"].clone()))
            }
            "thread/tokenUsage/updated" => self.count(params, is_own, out),
            "account/rateLimits/updated" => {
                let windows = ["primary", "secondary"].map(|name| &params["rateLimits"][name]);
                let windows = windows.into_iter().filter_map(|window| {
                    Some(Window {
                        used_percent: window["usedPercent"].as_f64()?,
                        resets_at: from_unix(&window["resetsAt"]),
                    })
                });
                let full = windows.clone().filter(|window| window.used_percent >= 100.0);
                self.limit_ends_at = full.filter_map(|window| window.resets_at).max();
                out.tell_fullest(windows);
            }
            "model/rerouted" => out
                .events
                .extend(params["toModel"].as_str().map(|model| Event::Model(model.into()))),
            "warning" => out.say(StepKind::Notice, text(&params["message"])),
            "error" => self.take_error(&params["error"], out),
            "turn/completed" if is_own => {
                let has_failed = params["turn"]["status"] == "failed";
                out.tell(Event::TurnEnded(if has_failed {
                    TurnEnd::Failed
                } else {
                    TurnEnd::Finished
                }));
            }
            _ => {}
        }
    }

    fn step(&self, item: &Value) -> Option<Step> {
        let id = text(&item["id"]);
        Some(match text(&item["type"]) {
            "commandExecution" => Step::call(id, "shell", without_shell(text(&item["command"]))),
            "mcpToolCall" => {
                let tool = format!("{}.{}", text(&item["server"]), text(&item["tool"]));
                Step::call(id, &tool, item["arguments"].to_string())
            }
            "webSearch" => Step::call(id, "search", text(&item["query"])),
            "fileChange" => {
                let changes = || items(&item["changes"]);
                let paths =
                    changes().flat_map(|change| [&change["path"], &change["kind"]["move_path"]]);
                let files = paths
                    .filter_map(Value::as_str)
                    .map(|file| shortened(file, &self.folder))
                    .join("\n");
                let diffs = changes().map(|change| match text(&change["kind"]["type"]) {
                    "add" => replacement(&Value::Null, &change["diff"]),
                    "delete" => replacement(&change["diff"], &Value::Null),
                    _ => text(&change["diff"]).into(),
                });
                Step::edit(id, files, { diffs }.join("\n"))
            }
            _ => return None,
        })
    }

    fn take_completed(&mut self, item: &Value, out: &mut Outbox) {
        if ["agentMessage", "plan"].contains(&text(&item["type"])) {
            return out.say(StepKind::Message, text(&item["text"]));
        }
        let (id, status) = (text(&item["id"]), text(&item["status"]));
        let Some(step) = self.step(item) else { return };
        if status == "declined"
            && !self.is_interrupted
            && !self.asked.iter().any(|asked| asked == id)
        {
            out.tell(Event::Refused(step.text));
        } else if let Some(blocked) = text(&item["aggregatedOutput"])
            .lines()
            .last()
            .filter(|line| line.starts_with("Network access to "))
        {
            // Its proxy ends the whole command, and asks nobody.
            out.tell(Event::Refused(format!("{}\n# {blocked}", step.text)));
        }
        let outputs =
            [&item["aggregatedOutput"], &item["result"]["content"], &item["error"]["message"]];
        let failed = ["failed", "declined"].contains(&status)
            || item["exitCode"].as_i64().is_some_and(|code| code != 0);
        out.record(Step::result(id, outputs.map(content_text).concat(), failed));
    }

    /// A thread counts over all its turns, and repeats that count when it is resumed.
    fn count(&mut self, params: &Value, is_own: bool, out: &mut Outbox) {
        let tokens = |part: &str| params["tokenUsage"][part]["totalTokens"].as_u64().unwrap_or(0);
        let (thread, total) = (text(&params["threadId"]), tokens("total"));
        let is_earlier = self.turn.as_deref().is_none_or(|turn| is_own && params["turnId"] != turn);
        match self.counts.iter_mut().find(|(known, ..)| known == thread) {
            Some((_, _, now)) => *now = total,
            None => {
                let before = if is_earlier { total } else { total.saturating_sub(tokens("last")) };
                remember(&mut self.counts, (thread.into(), before, total));
            }
        }
        self.tell_spent(out);
    }

    fn tell_spent(&self, out: &mut Outbox) {
        let gains = self.counts.iter().map(|(_, before, now)| now.saturating_sub(*before));
        let own = Tally { tokens: Some(gains.fold(0, u64::saturating_add)), usd: None };
        out.tell(Event::Spent { own, total: Tally::default() });
    }

    fn take_error(&self, error: &Value, out: &mut Outbox) {
        let words = [&error["message"], &error["additionalDetails"]]
            .into_iter()
            .filter_map(Value::as_str)
            .join(": ");
        out.record(Step::failure(words));
        let info = &error["codexErrorInfo"];
        let status =
            info.as_object().and_then(|kinds| kinds.values().next()?["httpStatusCode"].as_u64());
        match (text(info), status) {
            // Only the words tell a spent balance, which no reset ends, from a window.
            ("usageLimitExceeded", _) if text(&error["message"]).starts_with("Quota exceeded") => {
                out.tell_logged_out("Its account has no credit.")
            }
            ("usageLimitExceeded" | "rateLimitExceeded", _) | (_, Some(429)) => {
                out.tell(Event::Trouble(Trouble::Limit { until: self.limit_ends_at }));
            }
            ("unauthorized", _) | (_, Some(401)) => {
                out.tell_logged_out("Log in with `codex login`.")
            }
            (kind, _) if kind.ends_with("SpendLimitExceeded") => {
                out.tell_logged_out("Its account may spend no more.")
            }
            _ => {}
        }
    }

    fn request(&mut self, id: &Value, method: &str, params: &Value) -> Option<Request> {
        let item = text(&params["itemId"]);
        remember(&mut self.asked, item.into());
        let request = match method {
            "item/commandExecution/requestApproval" => self.command_request(id, params),
            "item/fileChange/requestApproval" => {
                let edit = self.edits.iter().rfind(|edit| edit.call.as_deref() == Some(item))?;
                let subject =
                    [edit.text.as_str()].into_iter().chain(params["grantRoot"].as_str()).join("\n");
                Request { detail: edit.diff.clone()?, ..Request::new(id, "change", subject) }
            }
            "item/permissions/requestApproval" => Request::new(
                id,
                "have these permissions until its turn ends",
                params["permissions"].to_string(),
            ),
            // Codex asks in this way before it uses a tool of another server.
            "mcpServer/elicitation/request"
                if !params["_meta"]["codex_approval_kind"].is_null() =>
            {
                let arguments = &params["_meta"]["tool_params"];
                Request::new(id, "use a tool", format!("{}\n{arguments}", text(&params["message"])))
            }
            _ => return None,
        };
        Some(Request {
            asked: json!({ "method": method, "permissions": params["permissions"] }),
            ..request
        })
    }

    fn command_request(&self, id: &Value, params: &Value) -> Request {
        if let Some(host) = params["networkApprovalContext"]["host"].as_str() {
            return Request::new(id, "connect to", host);
        }
        let folder = params["cwd"]
            .as_str()
            .map(|cwd| shortened(cwd, &self.folder))
            .filter(|cwd| !cwd.is_empty());
        let rights = Some(&params["additionalPermissions"]).filter(|rights| !rights.is_null());
        let lines = folder.map(|folder| format!("# in {folder}")).into_iter();
        let lines = lines.chain(rights.map(|rights| format!("# with {rights}")));
        let action = match params["kind"].as_str() {
            None | Some("command") => "run this command with no sandbox",
            Some(_) => "send input to a command",
        };
        Request::new(id, action, lines.chain([text(&params["command"]).into()]).join("\n"))
    }
}

/// What it gave its login shell to run.
fn without_shell(command: &str) -> String {
    match shlex::split(command).as_deref() {
        Some([shell, flag, script])
            if shell.ends_with("sh") && ["-lc", "-c"].contains(&&**flag) =>
        {
            script.clone()
        }
        _ => command.into(),
    }
}
