//! Other accounts can read `board.json` if its owner lets them, and nothing else.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::{Path, PathBuf};

use crate::commands::harness::tree;
use crate::commands::workspace::Workspace;
use crate::support::boards;

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().mode() & 0o777
}

fn chmod(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

/// The files with the word, apart from `board.json`.
fn copies(work: &Workspace, word: &str) -> Vec<PathBuf> {
    let files = tree(&work.path("")).into_iter().filter(|(file, bytes)| {
        !file.ends_with("board.json")
            && bytes.as_ref().is_some_and(|bytes| String::from_utf8_lossy(bytes).contains(word))
    });
    files.map(|(file, _)| work.path("").join(file)).collect()
}

#[test]
fn every_copy_is_private_from_the_start_and_one_left_open_is_closed() {
    let work = Workspace::new();
    work.git("", "init");
    boards::seed(&work.0, 2);
    work.add("", "Confidential");
    let stale = work.0.read(boards::FILE);
    // "Confidential" in base64.
    work.kanban("", "call attachment::add id=1 name=notes data=Q29uZmlkZW50aWFs").success();
    work.0.write(boards::FILE, &stale);
    work.add("", "Later");
    work.kanban("", "stop").success();
    let made = copies(&work, "Confidential");
    assert!(made.len() >= 3, "the attachment, the last copy and the kept one: {made:?}");
    for file in &made {
        assert_eq!([mode(file), mode(file.parent().unwrap())], [0o600, 0o700], "{file:?}");
    }
    for file in &made {
        chmod(file, 0o644);
        chmod(file.parent().unwrap(), 0o755);
    }
    work.0.write("data/kanban/board.edited-0.json", &stale);
    work.0.write("data/kanban/.kanban/damaged-journal-1", "Confidential");
    chmod(&work.path(".kanban"), 0o755);

    work.titles("");

    for file in copies(&work, "Confidential") {
        assert_eq!(mode(&file), 0o600, "{file:?}");
    }
    let folders = made.iter().map(|file| file.parent().unwrap().to_owned());
    for folder in folders.chain([".kanban", boards::WORK_FOLDER].map(|name| work.path(name))) {
        assert_eq!(mode(&folder), 0o700, "{folder:?}");
    }
}

#[test]
fn the_board_starts_like_any_file_and_keeps_its_mode_and_its_group() {
    let work = Workspace::new();
    work.kanban("", "init").success();
    work.0.write("plain", "");
    work.add("", "First");
    let file = work.path(boards::FILE);
    assert_eq!(mode(&file), mode(&work.path("plain")));
    chmod(&file, 0o640);
    // Only some accounts may give a file to another group.
    chown(&file, None, Some(1)).ok();
    let group = fs::metadata(&file).unwrap().gid();

    work.add("", "Second");

    assert_eq!([mode(&file), fs::metadata(&file).unwrap().gid()], [0o640, group]);
}

#[test]
fn a_link_among_the_boards_files_changes_no_permissions_elsewhere() {
    let work = Workspace::new();
    boards::seed(&work.0, 1);
    work.0.write("public/page.html", "");
    let before = ["public", "public/page.html"].map(|name| mode(&work.path(name)));
    symlink(work.path("public"), work.path("data/kanban/attachments")).unwrap();
    symlink(work.path("public/page.html"), work.path("data/kanban/board.edited-0.json")).unwrap();

    work.add("", "Second");

    assert_eq!(["public", "public/page.html"].map(|name| mode(&work.path(name))), before);
}
