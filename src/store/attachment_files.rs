//! The bytes of attachments: files beside `board.json`, named by their SHA-256.
//!
//! None is ever removed, since the `board.json` of another git branch may refer to it.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use sha2::{Digest, Sha256};

use super::State;
use super::folder::{ATTACHMENTS, Folder};
use crate::board::attachment::{Attachment, LARGEST_FILE};
use crate::error::{Code, Error, Reason, Result};
use crate::text;

/// One name, so that crashes cannot pile drafts up. Uploads therefore take turns.
const DRAFT: &str = "upload";
static UPLOADING: Mutex<()> = Mutex::new(());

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
    pub fn keep_file(&self, content: &Content) -> Result<()> {
        let _turn = UPLOADING.lock().unwrap_or_else(PoisonError::into_inner);
        let (draft, home) = (self.folder.work.join(DRAFT), self.folder.data.join(ATTACHMENTS));
        write(&self.folder, &draft, &home, content).map_err(|cause| {
            self.folder.disk.remove(&draft).ok();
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
        if sha256.len() != 64 || !sha256.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Err(lost("is unknown: its sha256 in board.json is not 64 hex digits".into()));
        }
        let file = self.folder.data.join(ATTACHMENTS).join(sha256);
        let mut bytes = Vec::new();
        let input = self.folder.disk.open(&file);
        let read = input.and_then(|input| input.take(LARGEST_FILE as u64).read_to_end(&mut bytes));
        let state = match read.map(|_| Content::new(bytes)) {
            Ok(content) if content.sha256 == *sha256 => return Ok(content),
            Ok(_) => "has been altered",
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => "is missing",
            Err(cause) => {
                return Err(Error::unavailable(format!("cannot read {}: {cause}", file.display())));
            }
        };
        Err(lost(format!("{state}: restore {}, or attach it again", file.display())))
    }
}

fn write(folder: &Folder, draft: &Path, home: &Path, content: &Content) -> io::Result<()> {
    let disk = &folder.disk;
    disk.create_folder(home)?;
    disk.create_folder(&folder.work)?;
    disk.sync(&folder.data)?;
    let mut file = disk.create(draft)?;
    file.write_all(&content.bytes)?;
    file.sync()?;
    drop(file);
    let _replaced = disk.rename(draft, &home.join(&content.sha256))?;
    disk.sync(home)
}
