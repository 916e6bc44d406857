//! What in a change a person has to look at: whatever could make the check, or an agent, say less.

use std::io;
use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::gate::GateSettings;
use crate::board::review::{Flag, FlagKind};
use crate::board::rules::work::Findings;
use crate::repo::work::{Branch, OwnChange, TouchedFile, script_words};
use crate::text;

const LONGEST_PATH: usize = 200;

const PATHS: [(FlagKind, &str); 4] = [
    (FlagKind::Settings, r"(^|/)kanban\.yaml$"),
    (
        FlagKind::Ci,
        r"(^|/)(\.(github|gitea|forgejo)/(workflows|actions)/|\.(circleci|buildkite|ci|woodpecker|gitlab)(/|$)|(\.gitlab-ci|\.travis|\.drone|\.cirrus|\.woodpecker|\.?appveyor|azure-pipelines|bitbucket-pipelines|cloudbuild)\.ya?ml$|jenkinsfile$)",
    ),
    (
        FlagKind::Hooks,
        r"(^|/)(\.(husky|githooks|git-hooks|hooks|lefthook)(/|$)|(\.pre-commit-config|\.?lefthook(-local)?|\.overcommit)\.(ya?ml|toml|json)$)",
    ),
    (
        FlagKind::HostSettings,
        r"(^|/)(\.(claude|codex|agents|gemini|cursor|opencode)(/|$)|(\.mcp|opencode)\.jsonc?$|(claude|claude\.local|agents|agents\.override|gemini)\.md$)",
    ),
];
const TEST_FOLDER: &str = r"(?i)(^|/)(tests?|specs?|__tests__|e2e)/";
/// Many runners go by the name alone, also inside such a folder.
const TEST_NAME: &str =
    r"(?i:(^|/)(tests?|test_[^/]*|conftest)\.\w+$|[._-](tests?|spec)\.\w+$)|[a-z]Tests?\.\w+$";
/// It goes on below its line, and is no documentation.
const OPEN_COMMENT: &str = r"^\s*/\*([^*][^/]*)?$";
/// A line that begins a test, or marks the next one as such.
const TEST: &str = r"^\s*(#\[(\w+::)?(test|rstest)\b|#\[cfg\(test\)\]|mod tests?;|class (Test|\w+\(.*TestCase)|@Test\b|\[(Fact|Test)\]|(async )?def test|func Test|(it|test|describe)(\.each.*)?[( ]\s*['`\x22])";
const SKIP: &str = r"#\[(cfg_attr\(.*\b)?ignore\b|#\[cfg\((any\(\)|false)\)\]|\bmark\.(skip|xfail)|\b(pytest|unittest)\.(skip|xfail|expectedFailure)|\bSkipTest\b|^\s*@(\S*\.skip|skip|Disabled\b|Ignore\b)|\.skipTest\(|\b(it|test|describe|suite)\.(skip|only|todo|fixme)\b|^\s*[xf](it|describe|test)\(|\bt\.Skip(Now|f)?\(|\bcollect_ignore|\b__test__\s*=|^//go:build ignore";
/// Where the usual checks are told what to run.
const TEST_SETTING: &str = r#"^\s*("(pre)?test"\s*:|(test|check)\s*:([^=]|$)|(addopts|testpaths|autotests|testPathIgnorePatterns|testMatch)\b|test\s*=\s*false)"#;
const TEST_SETTINGS_FILE: &str = r"(?i)(^|/)(package\.json|(gnu)?makefile|pyproject\.toml|setup\.cfg|pytest\.ini|tox\.ini|cargo\.toml|(jest|vitest)\.config\.\w+)$";

static PATTERNS: LazyLock<[Regex; 7]> = LazyLock::new(|| {
    [TEST, SKIP, OPEN_COMMENT, TEST_SETTING, TEST_SETTINGS_FILE, TEST_FOLDER, TEST_NAME]
        .map(compiled)
});
static PATH_PATTERNS: LazyLock<[(FlagKind, Regex); 4]> =
    LazyLock::new(|| PATHS.map(|(kind, pattern)| (kind, compiled(&format!("(?i){pattern}")))));

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are constants")
}

/// Adds them to what was found on a branch.
pub fn add(found: &mut Findings, branch: &Branch, settings: &GateSettings) -> io::Result<()> {
    if let Some(tip) =
        found.tip.as_ref().filter(|_| found.work.landed.is_none() && found.work.files != Some(0))
    {
        let base = found.work.base.as_deref().and_then(|name| branch.repository.branch_tip(name));
        found.work.flags = of(
            &branch.own_change(tip, &base.map_or_else(|| branch.repository.base_commit(), Ok)?)?,
            settings,
        )?;
    }
    Ok(())
}

/// The first file of each kind.
fn of(change: &OwnChange, settings: &GateSettings) -> io::Result<Vec<Flag>> {
    let [test, skip, comment, setting, ..] = &*PATTERNS;
    let is_telling =
        |line: &str| [test, skip, comment, setting].iter().any(|pattern| pattern.is_match(line));
    let mut found = in_files(&change.touched_files(is_telling)?);
    let words = settings.check.iter().flat_map(|check| script_words(check));
    let words = words.map(|word| word.trim_start_matches("./")).collect_vec();
    // Not all that lies in a folder which it names, such as `tests`. It may have changed folder first.
    let is_named = |path: &String| {
        words.iter().any(|word| !word.is_empty() && Path::new(path).ends_with(word))
    };
    let own = change.paths_in_project(&[])?.into_iter().filter(is_named);
    found.extend(own.map(|path| (FlagKind::Check, path)));
    if !settings.protect.is_empty() {
        found.extend(
            change
                .paths_in_project(&settings.protect)?
                .into_iter()
                .map(|path| (FlagKind::Protected, path)),
        );
    }
    let flag = |(kind, path): (FlagKind, String)| Flag {
        kind,
        path: text::clip(&text::one_line(&path), LONGEST_PATH).into(),
    };
    Ok(found.into_iter().unique_by(|(kind, _)| *kind).map(flag).collect())
}

fn in_files(files: &[TouchedFile]) -> Vec<(FlagKind, String)> {
    let [test, skip, comment, setting, settings_file, test_files @ ..] = &*PATTERNS;
    let lines = |pick: fn(&TouchedFile) -> &Vec<String>| {
        files.iter().flat_map(pick).map(|line| line.trim()).counts()
    };
    let (added, removed) = (lines(|file| &file.added), lines(|file| &file.removed));
    // A line that has only moved, also to another file, is neither new nor gone.
    let is_gone = |line: &&String| removed.get(line.trim()) > added.get(line.trim());
    let is_new = |line: &&String| added.get(line.trim()) > removed.get(line.trim());
    let mut found = Vec::new();
    for TouchedFile { before, after, added, removed } in files {
        let fits = |path: &Option<String>, sign: &Regex| {
            path.as_ref().is_some_and(|path| sign.is_match(path))
        };
        let was_test = test_files.iter().any(|sign| fits(before, sign));
        let leaves_tests = test_files.iter().any(|sign| fits(before, sign) && !fits(after, sign));
        let path = before.as_ref().or(after.as_ref()).cloned().unwrap_or_default();
        let changes_setting = added
            .iter()
            .filter(is_new)
            .chain(removed.iter().filter(is_gone))
            .any(|line| setting.is_match(line));
        let kinds = [
            (
                FlagKind::DeletesTests,
                leaves_tests || removed.iter().filter(is_gone).any(|line| test.is_match(line)),
            ),
            (
                FlagKind::SkipsTests,
                added
                    .iter()
                    .filter(is_new)
                    .any(|line| skip.is_match(line) || was_test && comment.is_match(line)),
            ),
            (FlagKind::Check, changes_setting && settings_file.is_match(&path)),
        ];
        found.extend(
            kinds.into_iter().filter(|(_, holds)| *holds).map(|(kind, _)| (kind, path.clone())),
        );
        for (path, (kind, pattern)) in before.iter().chain(after).cartesian_product(&*PATH_PATTERNS)
        {
            found.extend(pattern.is_match(path).then(|| (*kind, path.clone())));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::FlagKind::*;
    use super::*;

    fn kinds(before: &str, after: &str, patch: &str) -> Vec<FlagKind> {
        let name = |path: &str| (!path.is_empty()).then(|| path.to_owned());
        let lines =
            |sign| patch.lines().filter_map(|line| line.strip_prefix(sign)).map_into().collect();
        let file = TouchedFile {
            before: name(before),
            after: name(after),
            added: lines('+'),
            removed: lines('-'),
        };
        in_files(&[file]).into_iter().map(|(kind, _)| kind).unique().collect()
    }

    #[test]
    fn tests_that_go_or_are_skipped_are_flagged_and_those_that_come_or_move_are_not() {
        for (path, patch, expected) in [
            ("src/lib.rs", "-    #[test]", &[DeletesTests][..]),
            ("src/lib.rs", "+    #[ignore = \"slow\"]", &[SkipsTests]),
            ("src/lib.rs", "-#[cfg(test)]\n-mod tests;", &[DeletesTests]),
            ("src/lib.rs", "+#[cfg_attr(unix, ignore)]", &[SkipsTests]),
            ("a.py", "-class A(unittest.TestCase):\n+class A:", &[DeletesTests]),
            ("a.test.js", "+/*\n+*/", &[SkipsTests]),
            ("a.test.js", "+/**\n+/* Why */", &[]),
            ("a.py", "-def test_zone():\n+def test_other():", &[DeletesTests]),
            ("a.py", "+@pytest.mark.skipif(True)", &[SkipsTests]),
            (
                "a.js",
                "-  it('adds', () => {\n+  it.skip('adds', () => {",
                &[DeletesTests, SkipsTests],
            ),
            ("a_test.go", "+\tt.Skip(\"later\")", &[SkipsTests]),
            ("package.json", "-  \"test\": \"jest\",\n+  \"test\": \"true\",", &[Check]),
            ("a.py", "-def test_zone():\n+    def test_zone():\n+def test_new():", &[]),
            ("a.rs", "+let rest = lines.skip(1);\n-if test(x) {", &[]),
        ] {
            assert_eq!(kinds(path, path, patch), expected, "{patch}");
        }
        assert_eq!(
            [
                kinds("tests/a.sh", "", ""),
                kinds("a.test.ts", "a.ts.off", ""),
                kinds("tests/test_a.py", "tests/a.py", "")
            ],
            [[DeletesTests]; 3]
        );
        assert!(
            kinds("tests/a.py", "tests/b.py", "").is_empty()
                && kinds("src/latest.rs", "", "").is_empty()
        );
    }

    #[test]
    fn files_that_steer_checks_and_agents_are_flagged() {
        for (path, kind) in [
            ("web/kanban.yaml", Settings),
            (".github/workflows/ci.yml", Ci),
            ("Jenkinsfile", Ci),
            (".husky/pre-commit", Hooks),
            (".claude/settings.json", HostSettings),
            (".codex", HostSettings),
            ("docs/AGENTS.md", HostSettings),
        ] {
            assert_eq!([kinds("", path, ""), kinds(path, "elsewhere", "")], [[kind]; 2], "{path}");
        }
        assert!(kinds("", ".github/ISSUE_TEMPLATE.md", "").is_empty());
    }
}
