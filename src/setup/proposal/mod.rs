//! `run.prepare` and `run.check` for a project, from its files. They work in a fresh worktree, and
//! install nothing outside it.

mod python;

use std::fs;
use std::path::Path;

use itertools::Itertools;
use serde_json::Value;

use crate::repo;

#[derive(Default)]
pub struct Proposal {
    pub prepare: Option<String>,
    pub check: Option<String>,
    /// What was found, such as `Cargo.toml`.
    pub reason: String,
}

/// A project's files as a worktree will have them: without the ignored ones.
struct Files<'a>(&'a Path);

impl Proposal {
    /// For each language in the folder. Make is for a project whose languages give no check.
    pub fn for_project(root: &Path) -> Option<Self> {
        let files = Files(root);
        let mut found =
            [cargo, node, python::propose, go].iter().filter_map(|kind| kind(&files)).collect_vec();
        if found.iter().all(|proposal| proposal.check.is_none()) {
            found.extend(make(&files));
        }
        let all = |part: fn(&Self) -> Option<&String>| {
            Some(found.iter().filter_map(part).join(" && ")).filter(|joined| !joined.is_empty())
        };
        (!found.is_empty()).then(|| Self {
            prepare: all(|proposal| proposal.prepare.as_ref()),
            check: all(|proposal| proposal.check.as_ref()),
            reason: found.iter().map(|proposal| &proposal.reason).join("; "),
        })
    }

    fn new(prepare: &str, check: &str, reason: &str) -> Self {
        Self { prepare: Some(prepare.into()), check: Some(check.into()), reason: reason.into() }
    }
}

impl Files<'_> {
    fn has(&self, name: &str) -> bool {
        let file = self.0.join(name);
        file.is_file() && !repo::is_ignored(&file).unwrap_or(false)
    }

    fn read(&self, name: &str) -> Option<String> {
        let content = self.has(name).then(|| fs::read(self.0.join(name)))?.ok()?;
        Some(String::from_utf8_lossy(&content).trim_start_matches('\u{feff}').into())
    }
}

fn cargo(files: &Files) -> Option<Proposal> {
    let is_workspace = files.read("Cargo.toml")?.lines().any(|line| line.starts_with("[workspace"));
    let check = if is_workspace { "cargo test --workspace" } else { "cargo test" };
    Some(Proposal::new("cargo fetch", check, "Cargo.toml"))
}

fn go(files: &Files) -> Option<Proposal> {
    files.has("go.mod").then(|| Proposal::new("go mod download", "go test ./...", "go.mod"))
}

fn node(files: &Files) -> Option<Proposal> {
    const LOCKS: [(&str, &str); 6] = [
        ("pnpm", "pnpm-lock.yaml"),
        ("yarn", "yarn.lock"),
        ("bun", "bun.lock"),
        ("bun", "bun.lockb"),
        ("npm", "package-lock.json"),
        ("npm", "npm-shrinkwrap.json"),
    ];
    let package: Value = serde_json::from_str(&files.read("package.json")?).ok()?;
    let named = package["packageManager"].as_str().and_then(|named| named.split_once('@'));
    let named = named.filter(|(name, _)| LOCKS.iter().any(|(manager, _)| manager == name));
    let lock = LOCKS
        .into_iter()
        .find(|(manager, lock)| named.is_none_or(|(name, _)| name == *manager) && files.has(lock));
    let manager = lock.or(named).map_or("npm", |(manager, _)| manager);
    let is_later_yarn = named.map_or(files.has(".yarnrc.yml"), |(_, it)| !it.starts_with("1."));
    let prepare = match (manager, lock) {
        ("npm", Some(_)) => "npm ci".into(),
        ("npm", None) => "npm install --no-package-lock".into(),
        ("yarn", Some(_)) if is_later_yarn => "yarn install --immutable".into(),
        (_, Some(_)) => format!("{manager} install --frozen-lockfile"),
        (_, None) => format!("{manager} install"),
    };
    let script = package["scripts"]["test"].as_str().map(str::trim);
    let script =
        script.filter(|script| !script.is_empty() && !script.contains("no test specified"));
    let check = script.map(|script| match manager {
        // `bun test` is its own runner, and not the script.
        "bun" => "bun run test".into(),
        // It would watch for changes.
        _ if script.contains("react-scripts") => format!("CI=true {manager} test"),
        _ => format!("{manager} test"),
    });
    let tests = if check.is_some() { "a" } else { "no" };
    let lock = lock.map(|(_, lock)| format!(", and {lock}")).unwrap_or_default();
    let reason = format!("package.json with {tests} test script{lock}");
    Some(Proposal { prepare: Some(prepare), check, reason })
}

fn make(files: &Files) -> Option<Proposal> {
    let (name, rules) = ["GNUmakefile", "Makefile", "makefile"]
        .into_iter()
        .find_map(|name| Some((name, files.read(name)?)))?;
    let heads = rules.lines().filter(|line| !line.starts_with(['\t', '#']));
    let heads = heads.filter_map(|line| line.split_once(':')).filter(|(before, after)| {
        !before.contains('=') && !after.trim_start_matches(':').starts_with('=')
    });
    let targets = heads.flat_map(|(before, _)| before.split_whitespace()).collect_vec();
    let target = ["test", "check"].into_iter().find(|target| targets.contains(target))?;
    let reason = format!("{name} with a {target} target");
    Some(Proposal { prepare: None, check: Some(format!("make {target}")), reason })
}

#[cfg(test)]
mod tests {
    use super::*;

    const TESTED: (&str, &str) = ("package.json", r#"{"scripts": {"test": "node --test"}}"#);

    /// `prepare | check`
    pub fn proposed(files: &[(&str, &str)]) -> String {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let file = folder.path().join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, content).unwrap();
        }
        let found = Proposal::for_project(folder.path());
        found
            .into_iter()
            .flat_map(|it| [it.prepare, it.check])
            .map(Option::unwrap_or_default)
            .join(" | ")
    }

    #[test]
    fn each_kind_of_project_gets_its_commands() {
        let placeholder = r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
        let pinned = r#"{"packageManager": "yarn@4.1.0", "scripts": {"test": "jest"}}"#;
        let cases: &[(&[_], _)] = &[
            (&[("Cargo.toml", "[workspace]")], "cargo fetch | cargo test --workspace"),
            (&[("go.mod", ""), ("Makefile", "test:")], "go mod download | go test ./..."),
            (&[TESTED], "npm install --no-package-lock | npm test"),
            (&[TESTED, ("pnpm-lock.yaml", "")], "pnpm install --frozen-lockfile | pnpm test"),
            (&[TESTED, ("yarn.lock", "")], "yarn install --frozen-lockfile | yarn test"),
            (&[TESTED, ("bun.lock", "")], "bun install --frozen-lockfile | bun run test"),
            (
                &[("package.json", pinned), ("pnpm-lock.yaml", ""), ("yarn.lock", "")],
                "yarn install --immutable | yarn test",
            ),
            (
                &[TESTED, ("package-lock.json", ""), ("Cargo.toml", "")],
                "cargo fetch && npm ci | cargo test && npm test",
            ),
            (&[("package.json", placeholder), ("package-lock.json", "")], "npm ci | "),
            (
                &[("Makefile", "test := 1\nA = test:\n# test:\nall check: a\n\ttest : b")],
                " | make check",
            ),
            (&[("Makefile", ".PHONY: test"), ("package.json", "{")], ""),
        ];
        for (files, expected) in cases {
            assert_eq!(proposed(files), *expected);
        }
    }
}
