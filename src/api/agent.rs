//! `kanban::agent::list`

use std::fs;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Service;
use super::function::NoArguments;
use crate::error::{Error, Result};
use crate::text;

#[derive(Serialize, JsonSchema)]
struct AgentProfile {
    id: String,
    name: String,
    description: Option<String>,
    logo: Option<String>,
    icon: Option<String>,
    color: Option<String>,
    model: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Agents {
    agents: Vec<AgentProfile>,
    /// directory, agents-folder or unavailable.
    source: &'static str,
    /// Why the directory could not be asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

pub async fn list(service: Arc<Service>, _: NoArguments) -> Result<Agents> {
    let (answer, error) = match service.front_end.directory().await.transpose() {
        Ok(answer) => (answer.unwrap_or_default(), None),
        Err(error) => (Value::Null, Some(error)),
    };
    let rows = answer["agents"].as_array().into_iter().flatten();
    let agents = rows.filter_map(|row| Some(profile(field(row, "id")?, row))).collect_vec();
    if !agents.is_empty() {
        return Ok(Agents { agents, source: "directory", error });
    }
    let paths = service.store.peek().state.paths.clone();
    let agents = tokio::task::spawn_blocking(move || from_folder(&paths.agents));
    let agents = agents.await.map_err(Error::internal)?;
    let source = if agents.is_empty() { "unavailable" } else { "agents-folder" };
    Ok(Agents { agents, source, error })
}

fn from_folder(folder: &Path) -> Vec<AgentProfile> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let profiles = files.filter_map(|file| {
        let id = file.file_name()?.to_str()?.strip_suffix(".md")?;
        let skip = |cause: &dyn std::fmt::Display| {
            tracing::warn!("agent profile {}: {cause}", file.display())
        };
        let markdown = text::read(&file).inspect_err(|cause| skip(cause)).ok()?;
        let fields = front_matter(&markdown).inspect_err(|cause| skip(cause)).unwrap_or_default();
        Some(profile(id.into(), &fields))
    });
    profiles.sorted_by(|one, other| one.id.cmp(&other.id)).collect()
}

fn front_matter(markdown: &str) -> Result<Value, serde_norway::Error> {
    let is_fence = |line: &str| line.starts_with("---");
    let mut lines = markdown.trim_start().lines();
    if !lines.next().is_some_and(is_fence) || !lines.clone().any(is_fence) {
        return Ok(Value::Null);
    }
    let lines = lines.take_while(|line| !is_fence(line)).collect_vec();
    serde_norway::from_str(&lines.join("\n")).or_else(|cause| {
        // `description: Plans: then checks` is no YAML, but people write it and mean the text.
        let quoted = lines.iter().map(|line| match line.split_once(": ") {
            Some((key, value)) if serde_norway::from_str::<Value>(line).is_err() => {
                format!("{key}: {}", Value::from(value))
            }
            _ => (*line).to_owned(),
        });
        serde_norway::from_str(&quoted.collect_vec().join("\n")).or(Err(cause))
    })
}

fn profile(id: String, fields: &Value) -> AgentProfile {
    AgentProfile {
        name: field(fields, "name").unwrap_or_else(|| id.clone()),
        description: field(fields, "description"),
        logo: field(fields, "logo"),
        icon: field(fields, "icon"),
        color: field(fields, "color"),
        model: field(fields, "model"),
        id,
    }
}

fn field(fields: &Value, name: &str) -> Option<String> {
    text::given(&text::of_scalar(&fields[name])).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn front_matter_is_yaml_however_it_was_saved() {
        let folder = tempfile::tempdir().unwrap();
        let folded = "\u{feff}---\r\nname: \"A\\tB\" # note\r\ndescription: >-\r\n  one\r\n  two\r\nlimits:\r\n  model: no\r\n---\r\n";
        fs::write(folder.path().join("a.md"), folded).unwrap();
        fs::write(
            folder.path().join("b.md"),
            "---\nname: 2027\ndescription: Plans: then checks\n---",
        )
        .unwrap();
        let found =
            from_folder(folder.path()).into_iter().map(|p| json!([p.name, p.description, p.model]));
        assert_eq!(
            found.collect_vec(),
            [json!(["A\tB", "one two", null]), json!(["2027", "Plans: then checks", null])]
        );
    }
}
