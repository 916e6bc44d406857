//! Commands that meet something endless.

use std::fs::File;
use std::process::Command;

use crate::support::{Project, Serve, assert_mentions};

fn complaint(mut command: Command) -> String {
    String::from_utf8(command.output().unwrap().stderr).unwrap()
}

#[test]
fn stop_gives_up_on_a_suspended_owner() {
    let project = Project::new();
    let serve = Serve::start(&project);
    // SAFETY: the child has not been reaped, so the id is still its own.
    unsafe { libc::kill(serve.process.id().cast_signed(), libc::SIGSTOP) };
    assert_mentions(&complaint(project.command(&["stop"])), "if it is suspended");
}

#[test]
fn the_hook_and_a_merge_read_only_so_much() {
    let project = Project::new();
    let mut hook = project.command(&["hook"]);
    hook.stdin(File::open("/dev/zero").unwrap());
    assert_mentions(&complaint(hook), "larger than");
    File::create(project.root.join("huge")).unwrap().set_len(3 << 30).unwrap();
    for file in ["/dev/zero", "huge"] {
        assert_mentions(&complaint(project.command(&["merge", file, file, file])), "at most 2 GiB");
    }
}

#[test]
fn the_list_of_functions_cuts_no_description_inside_a_word() {
    let listed = Project::new().command(&["call"]).output().unwrap().stdout;
    assert_mentions(
        &String::from_utf8(listed).unwrap(),
        "that board.json lost when it was replaced, as by git reset\n",
    );
}
