//! Whether what setup records will find a `kanban` later, when a host or git calls it.

use std::env;
use std::path::Path;

use itertools::Itertools;

/// How to install for good the package that this program runs from, if that lies in a cache.
pub fn lasting_install() -> Option<&'static str> {
    in_place_of_cache(&env::current_exe().ok()?)
}

/// That, as advice, unless a `kanban` is installed besides.
pub fn advice_to_install() -> Option<String> {
    let command = lasting_install().filter(|_| lasting().next().is_none())?;
    Some(format!("Install kanban, which now runs from a cache: give its package to `{command}`."))
}

/// Each `kanban` on the `PATH`, without those that are there for this one command.
pub fn lasting() -> impl Iterator<Item = std::path::PathBuf> {
    which::which_all("kanban").into_iter().flatten().filter(|found| {
        in_place_of_cache(found).is_none()
            && !found.with_file_name("").ends_with("node_modules/.bin")
    })
}

fn in_place_of_cache(program: &Path) -> Option<&'static str> {
    let folders = program.iter().map(|name| name.to_string_lossy().to_lowercase());
    folders.tuple_windows().find_map(|(outer, inner)| match (&*outer, &*inner) {
        ("_npx", _) => Some("npm install -g"),
        ("pnpm", "dlx") => Some("pnpm add -g"),
        (".cache" | "caches", "pipx") | ("pipx", ".cache" | "cache") => Some("pipx install"),
        _ if outer.starts_with("bunx-") => Some("bun add -g"),
        _ if outer.starts_with("archive-v") || outer.starts_with("environments-v") => {
            Some("uv tool install")
        }
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cache_is_told_from_an_installation() {
        for (folder, command) in [
            (".npm/_npx/1f/node_modules/iii-kanban-linux-x64", Some("npm install -g")),
            (".cache/pnpm/dlx/1f/node_modules/iii-kanban-linux-x64", Some("pnpm add -g")),
            ("tmp/bunx-501-iii-kanban@latest/node_modules/.bin", Some("bun add -g")),
            (".cache/uv/archive-v0/1f/bin", Some("uv tool install")),
            (".cache/pipx/1f/bin", Some("pipx install")),
            ("Library/Caches/pipx/1f/bin", Some("pipx install")),
            (".local/share/pipx/venvs/iii-kanban/bin", None),
            (".local/share/uv/tools/iii-kanban/bin", None),
            ("lib/node_modules/iii-kanban/bin", None),
            (".cargo/bin", None),
        ] {
            assert_eq!(in_place_of_cache(&Path::new(folder).join("kanban")), command, "{folder}");
        }
    }
}
