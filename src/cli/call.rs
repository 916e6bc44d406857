//! `kanban call`

use std::path::Path;

use serde_json::{Map, Value, json};

use super::input::file_arguments;
use super::input::file_arguments::STDIN;
use super::print::output;
use crate::api::arguments::{CLEARED_BY_WORD, Kind};
use crate::api::{Audience, Function};
use crate::client;
use crate::client::Client;
use crate::client::Target;
use crate::error::{Error, Result};
use crate::{api, text};

#[derive(clap::Args)]
#[command(after_help = "\
A list that is named again grows, and an unknown name is refused. KANBAN_ACTOR signs a write
that names nobody. --schema needs no board.

Examples:
  kanban call ticket::create title='Search notes' status=todo labels=api,search
  kanban call batch --file calls=plan.json
  kanban call attachment::get id=ID | jq -r .data | base64 -d > search.png")]
pub struct Options {
    /// Such as kanban::ticket::get, or just ticket::get. Leave it out to list them
    function: Option<String>,
    /// Arguments, each read as the type that the function declares: title=1.10 is text,
    /// labels=a,b and labels='["a","b"]' are lists, assignee=null clears
    #[arg(value_name = "NAME=VALUE")]
    arguments: Vec<String>,
    /// An argument from a file, or from stdin for a PATH of -. An attachment's data is encoded
    #[arg(long, value_name = "NAME=PATH")]
    file: Vec<String>,
    /// Arguments as one JSON object, or - to read it from stdin; the other arguments override it
    #[arg(long)]
    json: Option<String>,
    /// Print the function's description and schemas instead of calling it; with no function,
    /// those of all functions and triggers
    #[arg(long)]
    schema: bool,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let Some(name) = &options.function else {
        return Ok(if options.schema { output::json(&api::schemas()) } else { list_functions() }?);
    };
    let function = api::find(&format!("kanban::{}", name.trim().trim_start_matches("kanban::")))?;
    let answer = if options.schema {
        json!({
            "function_id": function.id,
            "description": function.description,
            "request_schema": function.request_schema(),
            "response_schema": function.response_schema(),
        })
    } else {
        let payload = payload(function, &options)?;
        Client::connect(target).await?.call_json(function.id, payload).await?
    };
    Ok(output::json(&answer)?)
}

fn list_functions() -> std::io::Result<()> {
    let public = api::functions().iter().filter(|function| function.audience != Audience::Internal);
    for function in public {
        let gist =
            [". ", ": ", "; "].iter().filter_map(|end| function.description.split(end).next());
        let gist = gist.min_by_key(|gist| gist.len()).unwrap_or_default().trim_end_matches('.');
        output::line(format_args!("{:<28}{gist}", function.id))?;
    }
    Ok(())
}

fn payload(function: &Function, options: &Options) -> Result<Value> {
    let object = match options.json.as_deref() {
        Some(STDIN) => &file_arguments::text(Path::new(STDIN))?,
        typed => typed.unwrap_or("{}"),
    };
    let mut sent: Map<String, Value> = serde_json::from_str(object)
        .map_err(|cause| Error::invalid(format!("invalid --json: expected an object: {cause}")))?;
    let mut typed = Map::new();
    for pair in &options.arguments {
        let (name, value) = split(pair, "write NAME=VALUE, and quote a value with spaces")?;
        if value == STDIN {
            output::remark(format_args!(
                "warning: {name}=- is a dash; --file {name}=- reads stdin"
            ));
        }
        add(&mut typed, function, name, value)?;
    }
    for pair in &options.file {
        let (name, path) = split(pair, "write --file NAME=PATH")?;
        let content = if name == "data" {
            let named =
                ["actor", "author"].iter().find_map(|name| typed.get(*name).or(sent.get(*name)));
            file_arguments::attachment(Path::new(path), named.and_then(Value::as_str))
        } else {
            file_arguments::text(Path::new(path))
        };
        add(&mut typed, function, name, &content?)?;
    }
    sent.extend(typed);
    client::fill_in(function, &mut sent);
    Ok(function.signature().read(sent.into())?.refuse_strangers()?.values.into())
}

fn split<'a>(pair: &'a str, advice: &str) -> Result<(&'a str, &'a str)> {
    pair.split_once('=').ok_or_else(|| {
        Error::invalid(format!("invalid argument {:?}: {advice}", text::excerpt(pair)))
    })
}

/// A list that is named again grows. For anything else one of the values would be lost.
fn add(typed: &mut Map<String, Value>, function: &Function, name: &str, text: &str) -> Result<()> {
    let value = match function.signature().parameter(name) {
        Some(parameter) if parameter.kind == Kind::Any => {
            serde_json::from_str(text).unwrap_or_else(|_| text.into())
        }
        Some(parameter) if text == "null" && matches!(parameter.kind, Kind::List { .. }) => {
            json!([])
        }
        _ if text == "null" && CLEARED_BY_WORD.contains(&name) => Value::Null,
        Some(parameter) => parameter.coerce(text.into())?,
        None => text.into(),
    };
    match (typed.get_mut(name), value) {
        (None, value) => drop(typed.insert(name.into(), value)),
        (Some(Value::Array(earlier)), Value::Array(more)) => earlier.extend(more),
        _ => return Err(Error::invalid(format!("invalid {name}: it is given twice"))),
    }
    Ok(())
}
