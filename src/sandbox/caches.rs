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
    let xdg = named("XDG_CACHE_HOME").unwrap_or(home.join(".cache"));
    let native = if is_mac { home.join("Library/Caches") } else { xdg.clone() };
    // Node's tools heed the variables on macOS too.
    let node = named("XDG_CACHE_HOME").unwrap_or(native.clone());
    let data = named("XDG_DATA_HOME");
    let pnpm = data.clone().unwrap_or(home.join(if is_mac { "Library" } else { ".local/share" }));
    let pnpm = named("PNPM_HOME").unwrap_or(pnpm.join("pnpm"));
    let berry = data.map_or(home.join(".yarn/berry"), |data| data.join("yarn/berry"));
    let bun = named("BUN_INSTALL").unwrap_or(home.join(".bun"));
    let go = env::var_os("GOPATH").and_then(|list| env::split_paths(&list).next());
    let go = go.filter(|path| path.is_absolute()).unwrap_or(home.join("go"));

    // A tool, the variable that moves its folder, the folder, and the parts of it (or all).
    let table: [(&str, &str, PathBuf, &[&str]); 18] = [
        ("cargo", "CARGO_HOME", home.join(".cargo"), &["registry", "git"]),
        ("npm", "npm_config_cache", home.join(".npm"), &["_cacache", "_logs", "_prebuilds"]),
        ("npm", "npm_config_devdir", native.join("node-gyp"), &[]),
        ("pnpm", "npm_config_store_dir", pnpm.join("store"), &[]),
        ("pnpm", "npm_config_cache_dir", node.join("pnpm"), &[]),
        ("yarn", "YARN_CACHE_FOLDER", native.join(if is_mac { "Yarn" } else { "yarn" }), &[]),
        ("yarn", "YARN_GLOBAL_FOLDER", berry, &[]),
        ("bun", "BUN_INSTALL_CACHE_DIR", bun.join("install/cache"), &[]),
        ("deno", "DENO_DIR", node.join("deno"), &[]),
        ("python3", "PIP_CACHE_DIR", native.join("pip"), &[]),
        ("uv", "UV_CACHE_DIR", xdg.join("uv"), &[]),
        ("poetry", "POETRY_CACHE_DIR", native.join("pypoetry"), &["cache", "artifacts"]),
        ("go", "GOMODCACHE", go.join("pkg/mod"), &[]),
        ("go", "GOPATH", go, &["pkg/sumdb"]),
        ("go", "GOCACHE", native.join("go-build"), &[]),
        ("golangci-lint", "GOLANGCI_LINT_CACHE", native.join("golangci-lint"), &[]),
        ("ccache", "CCACHE_DIR", native.join("ccache"), &[]),
        ("composer", "COMPOSER_CACHE_DIR", native.join("composer"), &[]),
    ];
    let mut folders = Vec::new();
    for (tool, variable, usual, parts) in table {
        let top = named(variable).unwrap_or(usual);
        let own = parts.iter().map(|part| top.join(part)).pad_using(1, |_| top.clone());
        folders.extend(own.filter(|folder| {
            folder.is_dir() || which::which(tool).is_ok() && fs::create_dir_all(folder).is_ok()
        }));
    }
    folders
}

/// Cargo's locks lie beside its settings. Without them, two builds would unpack over each other.
pub(super) fn cargo_locks() -> Vec<PathBuf> {
    let home = named("CARGO_HOME").or_else(|| Some(env::home_dir()?.join(".cargo")));
    let files = home.iter().cartesian_product([".package-cache", ".package-cache-mutate"]);
    let files = files.map(|(home, name)| home.join(name));
    files.filter(|file| file.exists() || File::create_new(file).is_ok()).collect()
}

/// npm reads its variables in either case.
fn named(variable: &str) -> Option<PathBuf> {
    let value = env::var_os(variable).or_else(|| env::var_os(variable.to_uppercase()));
    value
        .map(PathBuf::from)
        .filter(|path| path.is_absolute() && !path.to_string_lossy().contains(':'))
}
