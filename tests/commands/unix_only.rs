//! The commands that Windows lacks.

use crate::commands::harness::run;
use crate::support::{Project, assert_mentions};

#[test]
fn they_name_wsl_whatever_their_arguments() {
    for words in [&["run", "--agents", "2", "--", "sh"][..], &["land"], &["logs", "KAN-1"]] {
        let outcome = run(Project::new().command(words), "");
        assert_ne!(outcome.code, Some(0));
        assert_mentions(&outcome.stderr, "WSL");
    }
}
