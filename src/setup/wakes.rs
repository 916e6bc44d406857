//! The prompts are written for triggers. This rewords their wakes for the harness of iii 0.26.

use crate::engine::Generation;

/// In order: an earlier phrase can contain a later one.
const REWORDINGS: [(&str, &str); 12] = [
    (r#""trigger_type": "timer", "config""#, r#""function_id": "harness::on-timer", "args""#),
    (r#""trigger_type": "kanban:change", "config""#, r#""function_id": "kanban:change", "args""#),
    (r#""trigger_type": "kanban:comment", "config""#, r#""function_id": "kanban:comment", "args""#),
    ("kanban:change", "kanban::on-change"),
    ("kanban:comment", "kanban::on-comment"),
    ("engine::register_trigger", "harness::observe"),
    ("harness::triggers::list", "harness::observers::list"),
    (
        r#"unregister {"subscription_id": "<subscription id>"}"#,
        r#"unregister {"id": "<observer id>"}"#,
    ),
    ("harness::triggers::unregister", "harness::unobserve"),
    ("| Trigger type | Fires on | Filters |", "| Function to observe | Fires on | Args |"),
    ("and a mistyped config fails silently", "and an event can be lost"),
    ("`iii trigger notes::list", "`iii call notes::list"),
];

pub fn with_observers(prompt: &str) -> String {
    REWORDINGS.iter().fold(prompt.to_owned(), |text, (old, new)| text.replace(old, new))
}

/// Of the installed index of the skills.
pub fn generation_of(index: &str) -> Generation {
    if index.contains("kanban::on-comment") { Generation::Observers } else { Generation::Triggers }
}

/// For when no engine could be asked.
pub fn advice(installed: Generation) -> &'static str {
    match installed {
        Generation::Triggers => {
            "The wakes are for iii up to 0.25. On a later one: kanban setup iii --wakes observers"
        }
        Generation::Observers => {
            "The wakes are for iii 0.26 and later. On an earlier one: kanban setup iii --wakes triggers"
        }
    }
}
