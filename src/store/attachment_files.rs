//! The bytes of attachments: files beside `board.json`, named by their SHA-256.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use super::State;
use super::folder::Folder;
use crate::board::attachment::{Attachment, LARGEST_FILE};
use crate::error::{Code, Error, Reason, Result};
use crate::text;

/// One name, so that crashes cannot pile drafts up. Uploads therefore take turns.
const DRAFT: &str = "upload";
static UPLOADING: Mutex<()> = Mutex::new(());
/// The files whose records are on their way to the board.
pub(super) static ARRIVING: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Keeps a file from being removed, although nothing refers to it yet.
pub struct Reservation(PathBuf);

impl Drop for Reservation {
    fn drop(&mut self) {
        let mut arriving = ARRIVING.lock();
        if let Some(place) = arriving.iter().position(|file| *file == self.0) {
            arriving.swap_remove(place);
        }
    }
}

/// Bytes with their hash.
pub struct Content {
    bytes: Vec<u8>,
    sha256: String,
}

impl Content {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { sha256: format!("{:x}", Sha256::digest(&bytes)), bytes }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn sha256(&self) -> &str {
        &self.sha256
    }
}

impl State {
    /// Blocks until the file is durable. It replaces, and so repairs, one of the same name.
    pub fn keep_file(&self, content: &Content) -> Result<Reservation> {
        let home = self.folder.attachments();
        let reservation = Reservation(home.join(&content.sha256));
        ARRIVING.lock().push(reservation.0.clone());
        write(&self.folder, content).map(|()| reservation).map_err(|cause| {
            Error::unavailable(format!(
                "cannot write the attachment to {}: {cause}",
                home.display()
            ))
        })
    }

    /// Only ever gives bytes that have the recorded hash, whatever a link or an edit points at.
    pub fn read_file(&self, attachment: &Attachment) -> Result<Content> {
        let (name, sha256) = (text::excerpt(&attachment.name), &attachment.sha256);
        let lost = |cause: String| {
            Error::new(
                Code::AttachmentNotFound,
                format!("the file of the attachment {name:?} {cause}"),
            )
            .because(Reason::FileLost)
        };
        if !is_hash(sha256) {
            return Err(lost("is unknown: its sha256 in board.json is not 64 hex digits".into()));
        }
        let file = self.folder.attachments().join(sha256);
        let state = match read(&self.folder, &file) {
            Ok(content) if content.sha256 == *sha256 => return Ok(content),
            Ok(_) => "has been altered",
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                "is missing, and `kanban recover` may have a copy"
            }
            Err(cause) => {
                return Err(Error::unavailable(format!("cannot read {}: {cause}", file.display())));
            }
        };
        Err(lost(format!("{state}: restore {}, or attach it again", file.display())))
    }
}

pub(super) fn is_hash(name: &str) -> bool {
    name.len() == 64 && name.bytes().all(|digit| digit.is_ascii_hexdigit())
}

pub(super) fn read(folder: &Folder, file: &Path) -> io::Result<Content> {
    let mut bytes = Vec::new();
    folder.disk.open(file)?.take(LARGEST_FILE as u64).read_to_end(&mut bytes)?;
    Ok(Content::new(bytes))
}

pub(super) fn write(folder: &Folder, content: &Content) -> io::Result<()> {
    let _turn = UPLOADING.lock();
    let (disk, draft, home) = (&folder.disk, folder.work.join(DRAFT), folder.attachments());
    disk.create_folder(&home)?;
    disk.create_folder(&folder.work)?;
    disk.sync(&folder.data)?;
    let drafted = disk
        .create(&draft)
        .and_then(|mut file| file.write_all(&content.bytes).and_then(|()| file.sync()));
    let renamed = drafted.and_then(|()| disk.rename(&draft, &home.join(&content.sha256)));
    let _replaced = renamed.inspect_err(|_| drop(disk.remove(&draft)))?;
    keep_spare(folder, &content.sha256);
    disk.sync(&home)
}

/// Without the spare, `recover` names the file as lost.
pub(super) fn keep_spare(folder: &Folder, hash: &str) {
    if let Some(home) = folder.spare_attachments() {
        let (disk, file) = (&folder.disk, folder.attachments().join(hash));
        disk.create_folder(&home).and_then(|()| disk.duplicate(&file, &home.join(hash))).ok();
    }
}
