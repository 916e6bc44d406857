//! macOS: a profile for `sandbox-exec`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use itertools::{Itertools, chain};

use super::Rules;

const PROGRAM: &str = "/usr/bin/sandbox-exec";
pub(super) const DEVICES: [&str; 7] = [
    "/dev/null",
    "/dev/zero",
    "/dev/random",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/fd",
    "/dev/dtracehelper",
];
const OPENING: &str = r#"(version 1)
(allow default)
(deny signal)
(allow signal (target same-sandbox))
(deny file-write*)
(allow file-write* (regex #"^/dev/ttys[0-9]+$"))
"#;

pub(super) fn launcher() -> anyhow::Result<PathBuf> {
    ensure!(Path::new(PROGRAM).exists(), "this system has neither Landlock nor {PROGRAM}");
    Ok(PROGRAM.into())
}

/// Paths are parameters, so that none can be read as a part of the profile.
pub(super) fn arguments(Rules { writable, guarded, hidden }: &Rules) -> Vec<OsString> {
    // The last rule that matches decides, so the inner paths come later.
    let writes = chain(
        writable.iter().map(|path| ("allow file-write*", "subpath", path.as_path())),
        guarded.iter().map(|path| ("deny file-write*", "subpath", path.as_path())),
    );
    let writes = writes.sorted_by_key(|(.., path)| path.components().count());
    let reads = hidden.iter().map(|path| ("deny file-read* file-write*", "subpath", &**path));
    // Rules go by name, so a folder above must keep its name.
    let above = chain(guarded, hidden).flat_map(|path| path.ancestors().skip(1)).unique();
    let renames = above.map(|path| ("deny file-write-unlink", "literal", path));
    let (mut profile, mut words) = (OPENING.to_owned(), Vec::new());
    for (number, (verdict, reach, path)) in chain!(writes, reads, renames).enumerate() {
        profile += &format!("({verdict} ({reach} (param \"P{number}\")))\n");
        let mut parameter = OsString::from(format!("-DP{number}="));
        parameter.push(path);
        words.push(parameter);
    }
    words.extend(["-p".into(), profile.into()]);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inner_paths_decide_and_none_is_part_of_the_profile() {
        let words = arguments(&Rules {
            writable: vec!["/w/p/target".into(), "/w".into()],
            guarded: vec!["/w/p".into()],
            hidden: vec![r#"/a "b") \"#.into()],
        });
        let (profile, parameters) = words.split_last().unwrap();
        assert_eq!(
            parameters,
            [
                "-DP0=/w",
                "-DP1=/w/p",
                "-DP2=/w/p/target",
                r#"-DP3=/a "b") \"#,
                "-DP4=/w",
                "-DP5=/",
                "-p"
            ]
        );
        assert_eq!(
            profile.to_str().unwrap().strip_prefix(OPENING).unwrap().lines().collect_vec(),
            [
                r#"(allow file-write* (subpath (param "P0")))"#,
                r#"(deny file-write* (subpath (param "P1")))"#,
                r#"(allow file-write* (subpath (param "P2")))"#,
                r#"(deny file-read* file-write* (subpath (param "P3")))"#,
                r#"(deny file-write-unlink (literal (param "P4")))"#,
                r#"(deny file-write-unlink (literal (param "P5")))"#,
            ]
        );
    }
}
