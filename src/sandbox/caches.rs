//! Where package managers keep what they download. Never where they keep settings, installed
//! programs or environments, which a later command would run unconfined.

use std::env;
use std::fs::{self, File};
use std::path::PathBuf;

use itertools::Itertools;

/// The folders that exist. Those of an installed tool are made, since it could not make them itself.
pub fn package_caches() -> Vec<PathBuf> {
    let Some(home) = env::home_dir() else { return Vec::new() };
    let is_mac = cfg!(target_os = "macos");
    let native = if is_mac { home.join("Library/Caches") } else { cache_home() };
    // Deno heeds the variable on macOS too.
    let deno = named("XDG_CACHE_HOME").unwrap_or(native.clone());
    let berry =
        named("XDG_DATA_HOME").map_or(home.join(".yarn/berry"), |data| data.join("yarn/berry"));
    let go = env::var_os("GOPATH").and_then(|list| env::split_paths(&list).next());
    let go = go.filter(|path| path.is_absolute()).unwrap_or(home.join("go"));

    // A tool, the variable that moves its folder, the folder, and the parts of it (or all).
    let table: [(&str, &str, PathBuf, &[&str]); 14] = [
        ("cargo", "CARGO_HOME", home.join(".cargo"), &["registry", "git"]),
        ("npm", "npm_config_cache", home.join(".npm"), &["_cacache", "_logs", "_prebuilds"]),
        ("npm", "npm_config_devdir", native.join("node-gyp"), &[]),
        ("yarn", "YARN_CACHE_FOLDER", native.join(if is_mac { "Yarn" } else { "yarn" }), &[]),
        ("yarn", "YARN_GLOBAL_FOLDER", berry, &[]),
        ("deno", "DENO_DIR", deno.join("deno"), &[]),
        ("python3", "PIP_CACHE_DIR", native.join("pip"), &[]),
        ("poetry", "POETRY_CACHE_DIR", native.join("pypoetry"), &["cache", "artifacts"]),
        ("go", "GOMODCACHE", go.join("pkg/mod"), &[]),
        ("go", "GOPATH", go, &["pkg/sumdb"]),
        ("go", "GOCACHE", native.join("go-build"), &[]),
        ("golangci-lint", "GOLANGCI_LINT_CACHE", native.join("golangci-lint"), &[]),
        ("ccache", "CCACHE_DIR", native.join("ccache"), &[]),
        ("composer", "COMPOSER_CACHE_DIR", native.join("composer"), &[]),
    ];
    let mut folders = Vec::from_iter(Some(own_cache()).filter(|it| fs::create_dir_all(it).is_ok()));
    for (tool, variable, usual, parts) in table {
        let top = named(variable).unwrap_or(usual);
        let own = parts.iter().map(|part| top.join(part)).pad_using(1, |_| top.clone());
        folders.extend(own.filter(|folder| {
            folder.is_dir() || which::which(tool).is_ok() && fs::create_dir_all(folder).is_ok()
        }));
    }
    folders
}

/// Sends to a cache of kanban's own the tools that link cached files into the person's projects, or
/// run them from there.
pub fn cache_variables() -> [(&'static str, PathBuf); 4] {
    [
        ("PNPM_HOME", "pnpm"),
        ("BUN_INSTALL_CACHE_DIR", "bun"),
        ("UV_CACHE_DIR", "uv"),
        ("COREPACK_HOME", "corepack"),
    ]
    .map(|(variable, folder)| (variable, own_cache().join(folder)))
}

fn own_cache() -> PathBuf {
    cache_home().join("kanban/packages")
}

fn cache_home() -> PathBuf {
    named("XDG_CACHE_HOME").unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".cache"))
}

/// Cargo's locks lie beside its settings. Without them, two builds would unpack over each other.
pub(super) fn cargo_locks() -> Vec<PathBuf> {
    let home = named("CARGO_HOME").or_else(|| Some(env::home_dir()?.join(".cargo")));
    let files = home.iter().cartesian_product([".package-cache", ".package-cache-mutate"]);
    let files = files.map(|(home, name)| home.join(name));
    files.filter(|file| file.exists() || File::create_new(file).is_ok()).collect()
}

/// npm reads its variables in either case. A list, as `GOPATH` may be, names no folder.
fn named(variable: &str) -> Option<PathBuf> {
    let value = env::var_os(variable).or_else(|| env::var_os(variable.to_uppercase()));
    value
        .map(PathBuf::from)
        .filter(|path| path.is_absolute() && !path.to_string_lossy().contains(':'))
}
