//! Python: an environment in the worktree's `.venv`, with the project installed from there.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::{Itertools, chain};
use toml_edit::{DocumentMut, Item};

use super::{Files, Proposal};

const REQUIREMENTS: [&str; 9] = [
    "requirements.txt",
    "requirements-dev.txt",
    "requirements_dev.txt",
    "dev-requirements.txt",
    "requirements-test.txt",
    "requirements_test.txt",
    "test-requirements.txt",
    "requirements/test.txt",
    "requirements/tests.txt",
];
/// The usual names of the extra or group that tests need, best first.
const FOR_TESTS: [&str; 4] = ["test", "tests", "testing", "dev"];
/// Before 3.13, `venv` leaves its folder for git to see.
const VENV: &str = "python3 -m venv .venv && echo '*' > .venv/.gitignore";
const PYTEST: &str = "pytest";

pub(super) fn propose(files: &Files) -> Option<Proposal> {
    let mut manifests =
        chain(["uv.lock", "poetry.lock", "pyproject.toml", "setup.py"], REQUIREMENTS);
    let manifest = manifests.find(|name| files.has(name))?;
    let project: DocumentMut = files.read("pyproject.toml").unwrap_or_default().parse().ok()?;
    let at = |path: &str| path.split('.').try_fold(project.as_item(), |item, name| item.get(name));
    let for_tests = |path| {
        FOR_TESTS.into_iter().find(|name| at(path).is_some_and(|it: &Item| it.get(name).is_some()))
    };
    let (extra, group) =
        (for_tests("project.optional-dependencies"), for_tests("dependency-groups"));
    let flag = |flag: &str, name: Option<&str>| {
        name.map(|name| format!(" {flag} {name}")).unwrap_or_default()
    };
    let runner = runner(files);
    let needs_pytest = runner.as_deref() == Some(PYTEST);

    let (prepare, python) = if manifest == "uv.lock"
        || manifest != "poetry.lock" && at("tool.uv").is_some()
    {
        let lock = files.read("uv.lock");
        let locked = if lock.is_some() { " --locked" } else { "" };
        let is_missing = needs_pytest && !lock.is_some_and(|it| it.contains("name = \"pytest\""));
        (
            format!("uv sync{locked}{}{}", flag("--extra", extra), flag("--group", group)),
            format!("uv run{} python", flag("--with", is_missing.then_some(PYTEST))),
        )
    } else if manifest == "poetry.lock" || at("tool.poetry").is_some() {
        // Poetry would use an active environment, or else one outside the tree.
        let poetry = "env -u VIRTUAL_ENV POETRY_VIRTUALENVS_IN_PROJECT=true poetry";
        let group = for_tests("tool.poetry.group").or(group);
        (
            format!("{poetry} install{}{}", flag("--extras", extra), flag("--with", group)),
            ". .venv/bin/activate && python".into(),
        )
    } else {
        let is_package = files.has("setup.py") || at("project").or(at("build-system")).is_some();
        let own = extra.map_or("-e .".into(), |extra| format!("-e '.[{extra}]'"));
        let listed = REQUIREMENTS.into_iter().filter(|name| files.has(name));
        let wanted = chain!(
            is_package.then_some(own),
            listed.map(|name| format!("-r {name}")),
            group.map(|group| format!("--group {group}")),
            needs_pytest.then(|| PYTEST.into())
        );
        // Only a recent pip knows groups.
        let installs = chain(group.map(|_| "-U pip".into()), [{ wanted }.join(" ")]);
        let installs = installs.filter(|words| !words.is_empty());
        (
            chain([VENV.into()], installs.map(|words| format!(".venv/bin/pip install {words}")))
                .join(" && "),
            ". .venv/bin/activate && python".into(),
        )
    };
    let tests = match &runner {
        None => "no tests",
        Some(_) if needs_pytest => "tests for pytest",
        Some(_) => "tests for unittest",
    };
    let check = runner.map(|runner| format!("{python} -m {runner}"));
    Some(Proposal { prepare: Some(prepare), check, reason: format!("{manifest}, and {tests}") })
}

/// The module that runs the tests, with its arguments. Pytest runs those of unittest too.
fn runner(files: &Files) -> Option<String> {
    let settings = chain(["pyproject.toml", "setup.cfg", "setup.py", "tox.ini"], REQUIREMENTS);
    let is_named = settings.filter_map(|name| files.read(name)).any(|it| it.contains(PYTEST))
        || ["pytest.ini", "conftest.py", "tests/conftest.py"].iter().any(|name| files.has(name));
    if is_named {
        return Some(PYTEST.into());
    }
    let at_top = ["tests", "test", "."].into_iter().find_map(|folder| {
        let tests = tests_in(&files.0.join(folder));
        let is_for_unittest = tests.iter().all(|test| is_for_unittest(test));
        (!tests.is_empty()).then(|| match folder {
            _ if !is_for_unittest => PYTEST.into(),
            _ if folder == "." || files.has(&format!("{folder}/__init__.py")) => "unittest".into(),
            // It passes over a folder that is no package.
            _ => format!("unittest discover -s {folder}"),
        })
    });
    at_top.or_else(|| {
        let folders = ["", "src", "tests"].into_iter().flat_map(|top| entries(&files.0.join(top)));
        let mut folders = folders.flat_map(|folder| [folder.join("tests"), folder]);
        folders.any(|folder| !tests_in(&folder).is_empty()).then(|| PYTEST.into())
    })
}

fn tests_in(folder: &Path) -> Vec<PathBuf> {
    let is_test = |name: &str| {
        name.starts_with("test") && name.ends_with(".py") || name.ends_with("_test.py")
    };
    entries(folder).into_iter().filter(|file| is_test(&name_of(file))).collect()
}

/// Unittest passes over plain functions, and over files with other names.
fn is_for_unittest(test: &Path) -> bool {
    let code = fs::read_to_string(test).unwrap_or_default();
    name_of(test).starts_with("test")
        && code.contains("unittest")
        && !code.contains(PYTEST)
        && !code.lines().any(|line| line.starts_with("def test"))
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn name_of(file: &Path) -> Cow<'_, str> {
    file.file_name().unwrap_or_default().to_string_lossy()
}

#[cfg(test)]
mod tests {
    use super::super::tests::proposed;
    use super::*;

    #[test]
    fn the_tool_and_the_runner_are_the_projects_own() {
        let (case, plain) =
            (("tests/test_a.py", "import unittest"), ("tests/test_b.py", "def test_b():"));
        let extra = ("pyproject.toml", "[project.optional-dependencies]\ntest = ['pytest']");
        let group = ("pyproject.toml", "[dependency-groups]\ndev = ['pytest']");
        let cases: &[(&[_], _)] = &[
            (&[extra], "VENV && pip install -e '.[test]' pytest | python -m pytest"),
            (
                &[group],
                "VENV && pip install -U pip && pip install --group dev pytest | python -m pytest",
            ),
            (
                &[("setup.py", ""), case],
                "VENV && pip install -e . | python -m unittest discover -s tests",
            ),
            (
                &[("setup.py", ""), case, plain],
                "VENV && pip install -e . pytest | python -m pytest",
            ),
            (
                &[("setup.py", ""), ("a/tests/a_test.py", "")],
                "VENV && pip install -e . pytest | python -m pytest",
            ),
            (&[("requirements.txt", "")], "VENV && pip install -r requirements.txt | "),
            (
                &[extra, ("uv.lock", "name = \"pytest\"")],
                "uv sync --locked --extra test | uv run python -m pytest",
            ),
            (&[("uv.lock", ""), plain], "uv sync --locked | uv run --with pytest python -m pytest"),
            (
                &[("poetry.lock", ""), case, ("tests/__init__.py", "")],
                "env -u VIRTUAL_ENV POETRY_VIRTUALENVS_IN_PROJECT=true poetry install | python -m unittest",
            ),
        ];
        for (files, expected) in cases {
            let short =
                proposed(files).replace(VENV, "VENV").replace(". .venv/bin/activate && ", "");
            assert_eq!(short.replace(".venv/bin/", ""), *expected);
        }
    }
}
