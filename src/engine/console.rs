//! Offers the pages to the console, and again when they change during development.

use std::time::Duration;

use iii_sdk::protocol::RegisterTriggerInput;
use iii_sdk::trigger::Trigger;
use serde_json::json;

use super::link::Link;
use crate::assets::{self, CONSOLE_PATHS};

const POLL_EVERY: Duration = Duration::from_secs(1);

pub async fn offer_assets(link: &Link) {
    let text = |path: &str| assets::console(path).map(|asset| asset.text);
    let mut offers = CONSOLE_PATHS.map(|path| (path, text(path), bind(link, path)));
    while assets::watched_folder().is_some() {
        tokio::time::sleep(POLL_EVERY).await;
        for (path, offered, binding) in &mut offers {
            let current = text(path);
            if current != *offered {
                *offered = current;
                // The new binding comes first, or the console would unload the pages between.
                let former = std::mem::replace(binding, bind(link, path));
                former.inspect(Trigger::unregister);
                tracing::info!("reloaded {path}");
            }
        }
    }
}

/// With no console, the engine keeps the binding until one comes.
fn bind(link: &Link, path: &str) -> Option<Trigger> {
    let trigger = if path.ends_with(".css") { "console:style" } else { "console:script" };
    let binding = RegisterTriggerInput::new(trigger, "kanban::ui-content", json!({ "path": path }));
    let bound = link.client.register_trigger(binding);
    bound.inspect_err(|cause| tracing::warn!("cannot offer {path} to the console: {cause}")).ok()
}
