//! Files on their way to a ticket, and images on their way to the agent.

use std::fs;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::reads::Show;
use super::session::Session;
use super::tools::Arguments;
use crate::agent::expect_attachable;
use crate::api::attachment;
use crate::board::attachment::{Attachment, LARGEST_FILE};
use crate::board::ticket::Ticket;
use crate::error::{Code, Error, Result};
use crate::project::Project;
use crate::{project, text};

const MOST_IMAGES: usize = 4;
/// Models take an image of up to 5 MB in base64.
const LARGEST_IMAGE: usize = 3_700_000;

impl Session {
    /// Turns `path` into `data`. This process runs outside the agent's sandbox, so it reads
    /// nothing for the agent that lies outside the project.
    pub fn read_file(&self, arguments: &mut Arguments) -> Result<()> {
        let typed = arguments.shift_remove("path").unwrap_or_default();
        let typed = Path::new(typed.as_str().unwrap_or_default());
        let unusable = |cause: &dyn std::fmt::Display| {
            Error::invalid(format!("invalid path {}: {cause}", typed.display()))
        };
        let file = dunce::canonicalize(project::working_folder()?.join(typed))
            .map_err(|cause| unusable(&cause))?;
        let root = self.pool.target.project()?.root;
        let folder = Project::at(file.parent().unwrap_or(&file))?;
        if !folder.root.starts_with(&root) && !file.starts_with(&root) {
            return Err(unusable(
                &"it lies outside the project and its worktrees; copy it into one",
            ));
        }
        let found = fs::metadata(&file).map_err(|cause| unusable(&cause))?;
        if !found.is_file() {
            return Err(unusable(&"it is not a file"));
        }
        if found.len() > LARGEST_FILE as u64 {
            let message =
                format!("{} is too large: at most {LARGEST_FILE} bytes fit", typed.display());
            return Err(Error::new(Code::TooLarge, message));
        }
        let content = fs::read(&file).map_err(|cause| unusable(&cause))?;
        expect_attachable(&file, &content)?;
        arguments.insert("data".into(), STANDARD.encode(content).into());
        let name = arguments.entry("name").or_insert(Value::Null);
        if name.is_null() {
            *name = typed.file_name().unwrap_or_default().to_string_lossy().into();
        }
        Ok(())
    }

    /// The images that `show` was asked for, and why any was left out.
    pub async fn images(
        &self,
        ticket: &Ticket,
        asked: &Show,
    ) -> Result<(Vec<(String, String)>, Vec<String>)> {
        let mut all =
            ticket.attachments().iter().filter(|file| file.media_type.starts_with("image/"));
        let mut wanted: Vec<&Attachment> = match &asked.attachment {
            Some(name) => {
                let named = all.rfind(|file| file.id.to_string() == *name || file.name == *name);
                vec![named.ok_or_else(|| {
                    let problem = format!("this ticket has no image {:?}", text::excerpt(name));
                    Error::new(Code::AttachmentNotFound, problem)
                })?]
            }
            None => all.filter(|_| asked.images).collect(),
        };
        let (mut images, mut warnings) = (Vec::new(), Vec::new());
        let earlier = wanted.drain(..wanted.len().saturating_sub(MOST_IMAGES)).count();
        if earlier > 0 {
            warnings
                .push(format!("{earlier} earlier images were left out; name one as attachment"));
        }
        for file in wanted {
            if file.bytes > LARGEST_IMAGE {
                warnings.push(format!("{:?} is too large to show", file.name));
                continue;
            }
            match self.pool.call(&attachment::Get { id: file.id.to_string() }).await {
                Ok(got) => images.push((got.data, got.attachment.media_type)),
                Err(missing) => warnings.push(missing.message),
            }
        }
        Ok((images, warnings))
    }
}
