//! `kanban review`, with a terminal as its input.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::FromRawFd;
use std::ptr::null_mut;
use std::thread;

use serde_json::json;

use super::Night;
use super::landing::reviewed;
use crate::support::assert_mentions;

impl Night {
    /// Its exit status, and all that the terminal has shown.
    fn review(&self, typed: &str) -> (Option<i32>, String) {
        let (mut outer, mut inner) = (0, 0);
        // SAFETY: on success both are open descriptors that nothing else owns.
        let (mut outer, inner) = unsafe {
            assert_eq!(
                libc::openpty(&mut outer, &mut inner, null_mut(), null_mut(), null_mut()),
                0
            );
            (File::from_raw_fd(outer), File::from_raw_fd(inner))
        };
        outer.write_all(typed.as_bytes()).unwrap();
        let screen = thread::spawn(move || {
            let mut shown = Vec::new();
            // Linux ends a terminal's output with an error.
            outer.read_to_end(&mut shown).ok();
            String::from_utf8(shown).unwrap()
        });
        let terminal = || inner.try_clone().unwrap();
        let mut command = self.board.project.command(&["review"]);
        command.env("GIT_PAGER", "cat").stdin(terminal()).stdout(terminal()).stderr(terminal());
        let status = command.status().unwrap();
        drop((command, inner));
        (status.code(), screen.join().unwrap())
    }
}

#[test]
fn it_ends_by_saying_what_has_landed_and_what_is_in_the_way() {
    let night = reviewed(json!({}), "commit $KEY.txt; hand_in", &[&[], &[]]);
    night.board.project.write("KAN-2.txt", "Mine");
    let (code, shown) = night.review("a\na\n");
    assert_eq!((code, night.landed()), (Some(1), vec!["KAN-1".into()]), "{shown}");
    for phrase in [
        "Waiting for",
        "KAN-1: Landed, at",
        "KAN-2: It would overwrite `KAN-2.txt`",
        "1 ticket did not land",
    ] {
        assert_mentions(&shown, phrase);
    }
}

#[test]
fn a_wrong_place_is_refused_at_once_and_the_other_remarks_are_sent() {
    let night = reviewed(json!({}), "commit a.txt; hand_in", &[&[]]);
    let (code, shown) = night.review("r\na.txt:99\nr\na.txt:1\nNot so\nb\nAgain\n");
    assert_eq!(code, Some(0), "{shown}");
    assert_mentions(&shown, "that file ends at line 1");
    assert_mentions(&night.thread("KAN-1"), "Not so");
}
