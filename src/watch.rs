//! Hearing that a file has changed.

use std::path::Path;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

/// Calls `on_change` for as long as the result is kept. The folder is watched, not the file,
/// because editors and git replace files.
pub fn file(file: &Path, on_change: impl Fn() + Send + 'static) -> Option<RecommendedWatcher> {
    let name = file.file_name()?.to_owned();
    let folder = file.parent()?;
    let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        let concerns_file = |event: Event| {
            !event.kind.is_access()
                && event.paths.iter().any(|path| path.file_name() == Some(&name))
        };
        if event.map_or(true, concerns_file) {
            on_change();
        }
    });
    let watching = watcher.and_then(|mut watcher| {
        watcher.watch(folder, RecursiveMode::NonRecursive).map(|()| watcher)
    });
    watching.inspect_err(|cause| tracing::warn!("cannot watch {}: {cause}", file.display())).ok()
}
