//! Knowing a refused write by the words in which programs report it.

use crate::text;

/// Landlock answers EACCES, and macOS answers EPERM.
const SIGNS: [&str; 2] = if cfg!(target_os = "linux") {
    ["permission denied", "eacces"]
} else {
    ["operation not permitted", "eperm"]
};
/// A login that ssh refused, and what is hidden for good.
const NO_WRITES: [&str; 4] = ["denied (publickey", "/kanban/tokens/", "/kanban/live/", "/proc/"];
const QUOTES: [char; 5] = ['\'', '"', '`', '‘', '’'];

/// If this line of a command's output looks like a refused write: a sentence on how to allow it.
pub fn explain(line: &str) -> Option<String> {
    let lower = line.to_lowercase();
    let is_in = |phrase: &&str| lower.contains(phrase);
    if !SIGNS.iter().any(is_in) || NO_WRITES.iter().any(is_in) {
        return None;
    }
    let is_of_git = lower.contains(".git/") || lower.contains("could not lock config file");
    Some(match last_path(line) {
        _ if is_of_git => "The sandbox probably refused a write to git's own files, which `run.writable` cannot allow: leave that step out, as `HUSKY=0` does for husky.".into(),
        Some(path) => format!(
            "The sandbox probably refused a write to {}: to allow it, add that path or its folder to `run.writable` in kanban.yaml.",
            text::excerpt(path)
        ),
        None if lower.contains("(os error ") || lower.contains("[errno ") => "The sandbox probably refused a write: to allow it, add the folder to `run.writable` in kanban.yaml.".into(),
        // Such as the name of a test, or a script that is not executable.
        None => return None,
    })
}

/// The last absolute one, since a line may begin with the program's own.
fn last_path(line: &str) -> Option<&str> {
    let mut starts = line.rmatch_indices('/').map(|(at, _)| line.split_at(at));
    starts.find_map(|(before, rest)| {
        let path = if before.ends_with(QUOTES) {
            rest.split(QUOTES).next()?
        } else if before.ends_with(' ') {
            rest.split(": ").next()?.split(" (").next()?
        } else {
            return None;
        };
        Some(path.trim_end())
    })
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_is_known_by_its_words_and_names_its_path() {
        for (line, expected) in [
            ("/bin/sh: 1: cannot create /h/a b: Permission denied", "to /h/a b: to allow"),
            ("mkdir: cannot create directory ‘/h/.m2’: Permission denied", "to /h/.m2: to"),
            ("Error: EACCES: permission denied, mkdir '/h/.npm/_npx'", "to /h/.npm/_npx: to"),
            ("PermissionError: [Errno 13] Permission denied: '/tmp/x'", "to /tmp/x: to"),
            ("go: open /h/go/bin/x: permission denied", "to /h/go/bin/x: to"),
            ("java.io.FileNotFoundException: /h/x (Permission denied)", "to /h/x: to"),
            ("  Permission denied (os error 13)", "a write: to allow"),
            ("error: could not lock config file /p/.git/config: Permission denied", "HUSKY=0"),
        ] {
            assert!(explain(line).is_some_and(|it| it.contains(expected)), "{:?}", explain(line));
        }
        for line in [
            "git@example.com: Permission denied (publickey).",
            "cat: /h/.local/state/kanban/tokens/a: Permission denied",
            "ok 3 - says permission denied to a guest",
            "/bin/sh: 1: ./test.sh: Permission denied",
            "cannot open /h/x: No such file or directory",
        ] {
            assert_eq!(explain(line), None, "{line}");
        }
    }
}
