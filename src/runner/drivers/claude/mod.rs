//! Claude Code's stream of JSON.

mod flags;
mod launching;
mod placeholders;

use std::collections::VecDeque;
use std::path::PathBuf;

use itertools::Itertools;
use serde_json::{Value, json};

use super::{
    Driver, Event, Outbox, Request, Tally, TurnEnd, Verdict, content_text, from_unix, gained,
    items, remember, replacement, shortened, sum, text,
};
use crate::logs::transcript::{Step, StepKind};
use crate::runner::pulse::{Trouble, Window};
use crate::sandbox;
pub use flags::Flags;
pub use launching::launch;
use placeholders::Placeholders;

const SETTINGS_REQUEST: &str = "settings";
const IN_A_MESSAGE: [&str; 4] =
    ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
const IN_A_RESULT: [&str; 4] =
    ["inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"];

#[derive(Default)]
pub struct Claude {
    folder: PathBuf,
    /// What the session had counted when this attempt began.
    before: Tally,
    own: Tally,
    total: Tally,
    /// The tokens of the latest messages, each of which comes once for each of its blocks.
    counted: VecDeque<(String, u64)>,
    /// The calls that it has asked about, whose refusals are therefore known.
    asked: VecDeque<String>,
    /// Its settings say that each command runs in its sandbox, unless that asks not to.
    confines_all: bool,
    /// Its settings name commands that the person wants to be asked about.
    has_rules_to_ask: bool,
    /// The limit on its money is the run's, and not a flag of the person's.
    has_run_budget: bool,
    is_interrupted: bool,
    _placeholders: Option<Placeholders>,
}

impl Driver for Claude {
    fn begin(&mut self, prompt: &str, out: &mut Outbox) {
        control(SETTINGS_REQUEST, json!({ "subtype": "get_settings" }), out);
        self.steer(prompt, out);
    }

    fn receive(&mut self, message: &Value, out: &mut Outbox) {
        match (text(&message["type"]), text(&message["subtype"])) {
            ("system", "init") => {
                out.events
                    .extend(message["session_id"].as_str().map(|id| Event::Session(id.into())));
                out.events
                    .extend(message["model"].as_str().map(|model| Event::Model(model.into())));
            }
            ("system", "api_retry") => {
                let (error, status) = (&message["error"], &message["error_status"]);
                out.record(Step::failure(format!(
                    "The request to the model failed: {} ({status}).",
                    text(error)
                )));
                tell_trouble(error, out);
            }
            ("assistant", _) => self.take_message(message, out),
            ("user", _) if message["isReplay"] == true => {
                out.tell(Event::Heard(content_text(&message["message"]["content"])));
            }
            ("user", _) => {
                for block in items(&message["message"]["content"])
                    .filter(|block| block["type"] == "tool_result")
                {
                    let output = content_text(&block["content"]);
                    out.record(Step::result(
                        text(&block["tool_use_id"]),
                        output,
                        block["is_error"] == true,
                    ));
                }
            }
            ("rate_limit_event", _) => take_limits(&message["rate_limit_info"], out),
            ("control_request", _) => {
                self.take_request(&message["request_id"], &message["request"], out)
            }
            ("control_cancel_request", _) => {
                out.tell(Event::RequestDropped(message["request_id"].clone()))
            }
            ("control_response", _) if message["response"]["request_id"] == SETTINGS_REQUEST => {
                let settings = &message["response"]["response"]["effective"];
                let (sandbox, mut rules) =
                    (&settings["sandbox"], items(&settings["permissions"]["ask"]));
                self.has_rules_to_ask = rules.any(|rule| text(rule).starts_with("Bash"));
                let is_on = |name: &&str| sandbox[name] == true;
                self.confines_all =
                    ["enabled", "failIfUnavailable", "autoAllowBashIfSandboxed"].iter().all(is_on)
                        && items(&sandbox["excludedCommands"]).next().is_none();
            }
            ("result", _) => self.take_result(message, out),
            _ => {}
        }
    }

    fn steer(&mut self, text: &str, out: &mut Outbox) {
        out.messages
            .push(json!({ "type": "user", "message": { "role": "user", "content": text } }));
    }

    fn reply(&mut self, request: &Request, verdict: Verdict, out: &mut Outbox) {
        let response = match verdict {
            Ok(()) => json!({ "behavior": "allow", "updatedInput": request.asked }),
            Err(words) => json!({ "behavior": "deny", "message": words }),
        };
        let response =
            json!({ "subtype": "success", "request_id": request.id, "response": response });
        out.messages.push(json!({ "type": "control_response", "response": response }));
    }

    fn interrupt(&mut self, out: &mut Outbox) {
        self.is_interrupted = true;
        control("interrupt", json!({ "subtype": "interrupt", "cancel_queued": true }), out);
    }
}

impl Claude {
    fn take_message(&mut self, event: &Value, out: &mut Outbox) {
        let message = &event["message"];
        if !event["error"].is_null() {
            // The host's own words, which the result repeats.
            return tell_trouble(&event["error"], out);
        }
        for block in items(&message["content"]) {
            match text(&block["type"]) {
                "text" => out.say(StepKind::Message, text(&block["text"])),
                "tool_use" => {
                    out.record(self.step(text(&block["id"]), text(&block["name"]), &block["input"]))
                }
                _ => {}
            }
        }
        let (id, tokens) = (text(&message["id"]), sum(&message["usage"], &IN_A_MESSAGE));
        let known =
            self.counted.iter().filter(|(own, _)| own == id).map(|(_, tokens)| *tokens).max();
        remember(&mut self.counted, (id.into(), tokens));
        let own =
            self.own.tokens.unwrap_or(0).saturating_add(tokens.saturating_sub(known.unwrap_or(0)));
        self.own.tokens = Some(own);
        self.total.tokens = Some(own.saturating_add(self.before.tokens.unwrap_or(0)));
        out.tell(Event::Spent { own: self.own, total: self.total });
    }

    fn step(&self, id: &str, tool: &str, input: &Value) -> Step {
        let file = input["file_path"].as_str().map(|file| shortened(file, &self.folder));
        match (tool, file) {
            ("Write", Some(file)) => {
                Step::edit(id, file, replacement(&Value::Null, &input["content"]))
            }
            ("Edit", Some(file)) => {
                Step::edit(id, file, replacement(&input["old_string"], &input["new_string"]))
            }
            ("Read", Some(file)) => Step::call(id, tool, file),
            ("Bash", _) => Step::call(id, tool, text(&input["command"])),
            _ => Step::call(
                id,
                &tool.trim_start_matches("mcp__").replace("__", "."),
                input.to_string(),
            ),
        }
    }

    fn take_request(&mut self, id: &Value, asked: &Value, out: &mut Outbox) {
        if asked["subtype"] != "can_use_tool" {
            let response =
                json!({ "subtype": "error", "request_id": id, "error": "not supported" });
            return out.messages.push(json!({ "type": "control_response", "response": response }));
        }
        remember(&mut self.asked, text(&asked["tool_use_id"]).into());
        let (tool, input) = (text(&asked["tool_name"]), &asked["input"]);
        let is_confined = self.confines_all && input["dangerouslyDisableSandbox"] != true;
        let step = self.step("", tool, input);
        // A link would make a file elsewhere look like one of the worktree.
        let file =
            || sandbox::resolved(&self.folder.join(&step.text)).to_string_lossy().into_owned();
        let (action, subject) = match (tool, step.kind) {
            ("Bash", _) if is_confined => ("run this command in its sandbox", step.text),
            ("Bash", _) => ("run this command with no sandbox", step.text),
            ("SandboxNetworkAccess", _) => ("connect to", text(&input["host"]).into()),
            ("Read", _) => ("read", file()),
            (_, StepKind::Edit) => ("change", file()),
            _ => ("use a tool", format!("{tool} {input}")),
        };
        let detail = step.diff.unwrap_or_default();
        let request = Request { detail, asked: input.clone(), ..Request::new(id, action, subject) };
        // It asks about each command that it cannot judge, such as a loop. The sandbox holds those too.
        let is_only_unsure = match text(&asked["decision_reason_type"]) {
            "other" => true,
            "subcommandResults" => !self.has_rules_to_ask,
            _ => false,
        };
        if tool == "Bash" && is_confined && is_only_unsure {
            self.reply(&request, Ok(()), out);
        } else {
            out.tell(Event::Request(request));
        }
    }

    fn take_result(&mut self, result: &Value, out: &mut Outbox) {
        self.count_result(result, out);
        for denial in items(&result["permission_denials"]) {
            if !self.is_interrupted && !self.asked.iter().any(|id| denial["tool_use_id"] == **id) {
                let step = self.step("", text(&denial["tool_name"]), &denial["tool_input"]);
                out.tell(Event::Refused(step.words(&step.text).trim_start_matches("> ").into()));
            }
        }
        // At a limit, the subtype is that of a success.
        let has_failed =
            result["is_error"] == true && (!self.is_interrupted || result["subtype"] == "success");
        if has_failed {
            out.record(Step::failure(
                items(&result["errors"]).chain(result.get("result")).map(text).join("\n"),
            ));
        }
        out.tell(Event::TurnEnded(
            match (text(&result["subtype"]), text(&result["startup_failure_reason"])) {
                (_, "sandbox_required_unavailable") => TurnEnd::NoSandbox,
                ("error_max_budget_usd", _) if self.has_run_budget => TurnEnd::OverBudget,
                _ if has_failed => TurnEnd::Failed,
                _ => TurnEnd::Finished,
            },
        ));
    }

    /// Its figures run over the whole session, and have what no message showed.
    fn count_result(&mut self, result: &Value, out: &mut Outbox) {
        let models =
            result["modelUsage"].as_object().into_iter().flat_map(|models| models.values());
        let tokens = models.map(|usage| sum(usage, &IN_A_RESULT)).fold(0, u64::saturating_add);
        if tokens > 0 {
            let usd = result["total_cost_usd"].as_f64();
            self.own.tokens =
                self.own.tokens.max(tokens.checked_sub(self.before.tokens.unwrap_or(0)));
            self.own.usd = usd.map(|usd| gained(usd, self.before.usd));
            self.total = Tally { tokens: Some(tokens), usd };
        }
        self.own.tokens.get_or_insert(0);
        out.tell(Event::Spent { own: self.own, total: self.total });
    }
}

fn control(id: &str, request: Value, out: &mut Outbox) {
    out.messages.push(json!({ "type": "control_request", "request_id": id, "request": request }));
}

fn tell_trouble(error: &Value, out: &mut Outbox) {
    match text(error) {
        "rate_limit" => out.tell(Event::Trouble(Trouble::Limit { until: None })),
        "authentication_failed" | "oauth_org_not_allowed" => {
            out.tell_logged_out("Log in with `claude auth login`.")
        }
        "billing_error" => out.tell_logged_out("Its account has no credit."),
        _ => {}
    }
}

fn take_limits(limits: &Value, out: &mut Outbox) {
    let windows =
        limits["unifiedWindows"].as_object().into_iter().flat_map(|windows| windows.values());
    out.tell_fullest(windows.chain([limits]).filter_map(|window| {
        Some(Window {
            used_percent: window["utilization"].as_f64()? * 100.0,
            resets_at: from_unix(&window["resetsAt"]),
        })
    }));
    let has_overage =
        limits["isUsingOverage"] == true || text(&limits["overageStatus"]).starts_with("allowed");
    if limits["status"] == "rejected" && !has_overage {
        out.tell(Event::Trouble(Trouble::Limit { until: from_unix(&limits["resetsAt"]) }));
    }
}
