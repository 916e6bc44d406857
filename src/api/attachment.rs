//! `kanban::attachment::*`

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::function::Write;
use super::ticket::written;
use crate::board::attachment::{Attachment, LARGEST_FILE, media_type};
use crate::board::reads::view::{TicketDetail, TicketPayload};
use crate::board::rules::Caller;
use crate::board::rules::attachments::{Detach, NewAttachment};
use crate::board::{Draft, Id};
use crate::error::{Code, Error, Result};
use crate::store::{Content, Reservation, Snapshot};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Attached {
    pub attachment: Attachment,
    ticket: TicketPayload,
}

pub struct Upload {
    request: Write<NewAttachment>,
    content: Content,
    _reservation: Option<Reservation>,
}

/// Makes the file durable before its record, unless the record would be refused.
pub fn upload(
    caller: &Caller,
    snapshot: &Snapshot,
    mut request: Write<NewAttachment>,
) -> Result<Upload> {
    let content = Content::new(decode(&std::mem::take(&mut request.change.data))?);
    let mut draft = Draft::new(snapshot.reader(), snapshot.now, Id::random);
    draft.caller = caller.clone();
    let (slot, _) = draft.attach(&request.change, content.bytes(), content.sha256())?;
    // A retry may bring another file, or one that has been removed since.
    let is_needed =
        draft.reader().board[slot].attachments().iter().any(|held| held.sha256 == content.sha256());
    let _reservation = is_needed.then(|| snapshot.state.keep_file(&content)).transpose()?;
    Ok(Upload { request, content, _reservation })
}

pub fn add(draft: &mut Draft<'_>, Upload { request, content, .. }: &Upload) -> Result<Attached> {
    let (slot, attachment) = draft.attach(&request.change, content.bytes(), content.sha256())?;
    Ok(Attached { attachment, ticket: written(draft, slot, request.detail()) })
}

pub fn remove(draft: &mut Draft<'_>, request: &Detach, detail: TicketDetail) -> Result<Attached> {
    let (slot, attachment) = draft.detach(request)?;
    Ok(Attached { attachment, ticket: written(draft, slot, detail) })
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Get {
    /// The attachment's id, from its ticket's attachments.
    pub id: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Download {
    pub attachment: Attachment,
    /// The file in base64.
    pub data: String,
}

pub fn get(snapshot: &Snapshot, request: Get) -> Result<Download> {
    let (_, recorded) = snapshot.state.board.attachment(&request.id)?;
    let content = snapshot.state.read_file(recorded)?;
    // An edit of the record must not pass a file off as an image.
    let media_type = media_type(content.bytes()).into();
    let attachment = Attachment { media_type, ..recorded.clone() };
    Ok(Download { attachment, data: STANDARD.encode(content.bytes()) })
}

/// Base64 as tools write it: wrapped, unpadded, in the URL alphabet, or as a `data:` URL.
fn decode(data: &str) -> Result<Vec<u8>> {
    let in_url = data.trim_start().strip_prefix("data:").and_then(|url| url.split_once(";base64,"));
    let mut digits = in_url
        .map_or(data, |(_, digits)| digits)
        .trim_end()
        .trim_end_matches('=')
        .as_bytes()
        .to_vec();
    digits.retain_mut(|digit| {
        *digit = match *digit {
            b'-' => b'+',
            b'_' => b'/',
            other => other,
        };
        !digit.is_ascii_whitespace()
    });
    // Wrapping can part the two marks of the padding.
    digits.pop_if(|last| *last == b'=');
    let size = digits.len() * 3 / 4;
    if size > LARGEST_FILE {
        let message = format!("data is too large: {size} bytes, and at most {LARGEST_FILE} fit");
        return Err(Error::new(Code::TooLarge, message));
    }
    if digits.is_empty() {
        return Err(Error::invalid("invalid data: it is empty; send the file in base64"));
    }
    STANDARD_NO_PAD.decode(digits).map_err(|cause| {
        Error::invalid(format!("invalid data: expected the file's content in base64: {cause}"))
    })
}
