//! What can be checked by reading the files.

use std::collections::BTreeSet;

use regex::Regex;
use serde::Deserialize;
use serde_json::json;

use crate::skills::documents::{Document, examples, profiles, skills};

const PROMPT_BYTES: usize = 40_000;
const ICONS: [&str; 9] =
    ["agent", "code", "search", "terminal", "database", "test", "review", "docs", "design"];
const COLORS: [&str; 7] = ["neutral", "blue", "purple", "teal", "green", "amber", "rose"];

// The directory ignores a mistyped key, so these refuse it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Profile {
    name: String,
    description: String,
    logo: String,
    icon: String,
    color: String,
    extends: String,
    skills: Vec<String>,
    functions: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Skill {
    title: String,
    r#type: String,
    description: String,
}

fn find_skill(id: &str) -> Document {
    let found = skills().into_iter().find(|skill| format!("kanban/{}", skill.id) == id);
    found.unwrap_or_else(|| panic!("no skill has the id {id}"))
}

fn preloaded(profile: &Document) -> Vec<Document> {
    profile.parts::<Profile>().0.skills.iter().map(|id| find_skill(id)).collect()
}

/// The first group of `pattern`, wherever a profile or skill has it.
fn mentions(pattern: &str) -> BTreeSet<String> {
    let pattern = Regex::new(pattern).unwrap();
    let documents = profiles().into_iter().chain(skills());
    let text = documents.map(|document| document.text).collect::<String>();
    let found: BTreeSet<_> =
        pattern.captures_iter(&text).map(|found| found[1].to_owned()).collect();
    assert!(!found.is_empty(), "nothing matches {pattern}");
    found
}

#[test]
fn the_five_profiles_have_valid_front_matter() {
    let ids: Vec<_> = profiles().into_iter().map(|profile| profile.id).collect();
    assert_eq!(
        ids,
        [
            "ade-worker-designer",
            "backend-engineer",
            "frontend-engineer",
            "product-manager",
            "tech-lead"
        ]
    );
    for document in profiles() {
        let (id, (profile, body)) = (&document.id, document.parts::<Profile>());
        assert!(!profile.name.is_empty() && !profile.description.is_empty(), "{id}");
        assert!(
            (1..=16).contains(&profile.logo.len()) && !profile.logo.chars().any(|c| c.is_ascii()),
            "{id}: logo"
        );
        assert!(ICONS.contains(&profile.icon.as_str()), "{id}: icon");
        assert!(COLORS.contains(&profile.color.as_str()), "{id}: color");
        assert_eq!(profile.extends, "iii-minimal", "{id}");
        assert!(
            body.contains(&format!("Your id on the board is `{id}`")),
            "{id} is not told its id"
        );
    }
}

#[test]
fn the_skills_have_valid_ids_and_front_matter() {
    let valid_id = Regex::new("^(SKILL|[a-z0-9_-]{1,64}/[a-z0-9_-]{1,64})$").unwrap();
    assert_eq!(skills().len(), 22);
    for document in skills() {
        let (id, (skill, body)) = (&document.id, document.parts::<Skill>());
        assert!(valid_id.is_match(id), "{id}");
        assert!(
            !skill.title.is_empty() && !skill.description.is_empty() && !body.trim().is_empty(),
            "{id}"
        );
        assert!(["index", "how-to", "reference"].contains(&skill.r#type.as_str()), "{id}: type");
    }
}

#[test]
fn each_profile_with_its_skills_stays_small() {
    for profile in profiles() {
        let bytes = profile.text.len()
            + preloaded(&profile).iter().map(|skill| skill.text.len()).sum::<usize>();
        assert!(bytes < PROMPT_BYTES, "{} has {bytes} bytes", profile.id);
    }
}

#[test]
fn each_profile_preloads_the_functions_of_its_examples() {
    for profile in profiles() {
        let functions = profile.parts::<Profile>().0.functions;
        for example in preloaded(&profile).iter().flat_map(Document::examples) {
            // The Tech Lead reviews too, but is not handed the call that accepts.
            let allowed = example.section != "Accept" || profile.id == "product-manager";
            assert_eq!(
                functions.contains(&example.function),
                allowed,
                "{}: {}",
                profile.id,
                example.function
            );
        }
    }
}

#[test]
fn the_functions_that_are_named_are_exactly_those_for_agents() {
    let rules = include_str!("../../iii-permissions.yaml").lines();
    let allowed = rules.filter_map(|rule| rule.strip_prefix("  - kanban::"));
    assert_eq!(mentions(r"kanban::([\w-]+(?:::[\w-]+)*)"), allowed.map(str::to_owned).collect());
}

#[test]
fn every_skill_that_is_named_exists() {
    for id in mentions(r"`(kanban/[\w/-]+)`") {
        find_skill(&id);
    }
}

#[test]
fn links_resolve_and_reach_every_skill() {
    let link = Regex::new(r"\]\(([^)]+)\)").unwrap();
    let mut linked = BTreeSet::new();
    for document in profiles().into_iter().chain(skills()) {
        for target in link.captures_iter(&document.text) {
            let path = document.path.with_file_name(&target[1]).canonicalize();
            linked.insert(
                path.unwrap_or_else(|_| {
                    panic!("{} links to the missing {}", document.id, &target[1])
                }),
            );
        }
    }
    let below_the_index = skills().into_iter().filter(|skill| skill.id != "SKILL");
    assert_eq!(linked, below_the_index.map(|skill| skill.path.canonicalize().unwrap()).collect());
}

#[test]
fn every_role_arms_a_lasting_comment_wake_and_then_reads() {
    for profile in profiles() {
        let examples: Vec<_> = preloaded(&profile).iter().flat_map(Document::examples).collect();
        let wake =
            examples.iter().position(|example| example.payload["trigger_type"] == "kanban:comment");
        let wake = wake.unwrap_or_else(|| panic!("{} arms no comment wake", profile.id));
        let config = json!({"ticket_id": "<key>", "exclude_author": "<you>", "ticket": "summary"});
        assert_eq!(examples[wake].payload["config"], config);
        assert_eq!(examples[wake].payload["once"], false);
        assert_eq!(examples[wake + 1].function, "kanban::ticket::get");
    }
}

#[test]
fn every_example_write_is_signed_and_asks_for_a_summary() {
    let write =
        Regex::new("^kanban::.+::(create|update|move|claim|unclaim|ask|withdraw|accept|reject)$")
            .unwrap();
    for example in examples().iter().filter(|example| write.is_match(&example.function)) {
        let payload = &example.payload;
        assert!(payload["actor"] == "<you>" || payload["author"] == "<you>", "{example:?}");
        assert_eq!(payload["ticket"], "summary", "{example:?}");
    }
}
