//! Kanban's folders in the account's home.

use std::env;
use std::path::PathBuf;

/// It holds the tokens, and all else that outlasts a command and belongs to no project's folder.
pub fn state_folder() -> PathBuf {
    folder("XDG_STATE_HOME", ".local/state")
}

/// It holds the targets of notifications. Never relative, since that would be in the project.
pub fn config_folder() -> Option<PathBuf> {
    Some(folder("XDG_CONFIG_HOME", ".config")).filter(|folder| folder.is_absolute())
}

fn folder(variable: &str, usual: &str) -> PathBuf {
    let named = env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    named.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(usual)).join("kanban")
}
