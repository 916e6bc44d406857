//! The built pages, embedded in the binary.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use include_dir::{Dir, include_dir};

static BUILT: Dir<'_> = include_dir!("$KANBAN_UI_DIST");

/// What the console loads.
pub const CONSOLE_PATHS: [&str; 2] = ["kanban/page.js", "kanban/styles.css"];

pub struct Asset {
    pub text: Cow<'static, str>,
    pub content_type: &'static str,
}

pub fn console(path: &str) -> Option<Asset> {
    load(path.strip_prefix("kanban/").filter(|_| CONSOLE_PATHS.contains(&path))?)
}

/// A file of the page that stands in for the console.
pub fn host(name: &str) -> Option<Asset> {
    let is_plain =
        name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter));
    is_plain.then(|| load(&format!("host/{name}"))).flatten()
}

/// The folder that `III_KANBAN_UI_WATCH` names, whose files replace the embedded ones.
pub fn watched_folder() -> Option<&'static Path> {
    static FOLDER: LazyLock<Option<PathBuf>> =
        LazyLock::new(|| folder_named(&env::var("III_KANBAN_UI_WATCH").ok()?));
    FOLDER.as_deref()
}

fn folder_named(setting: &str) -> Option<PathBuf> {
    match setting.trim().to_lowercase().as_str() {
        "" | "0" | "false" => None,
        "1" | "true" => Some("ui/dist".into()),
        script if script.ends_with(".js") => Path::new(setting.trim()).parent().map(Path::to_owned),
        _ => Some(setting.trim().into()),
    }
}

fn load(path: &str) -> Option<Asset> {
    let content_type = match path.rsplit_once('.')?.1 {
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "html" => "text/html; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => return None,
    };
    let watched = watched_folder().and_then(|folder| fs::read_to_string(folder.join(path)).ok());
    let embedded = || BUILT.get_file(path)?.contents_utf8().map(Cow::from);
    Some(Asset { text: watched.map(Cow::from).or_else(embedded)?, content_type })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_watch_setting_names_a_folder() {
        for (setting, folder) in [
            ("", None),
            ("0", None),
            ("False", None),
            ("1", Some("ui/dist")),
            ("Out/page.js", Some("Out")),
            ("Out", Some("Out")),
        ] {
            assert_eq!(folder_named(setting), folder.map(PathBuf::from), "{setting:?}");
        }
    }
}
