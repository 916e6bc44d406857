//! `kanban::ui-content`

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Service;
use crate::assets::{self, CONSOLE_PATHS};
use crate::error::{Code, Error, Result};
use crate::text;

#[derive(Deserialize, JsonSchema)]
pub struct Request {
    /// kanban/page.js or kanban/styles.css.
    path: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Content {
    content: String,
    content_type: &'static str,
}

pub async fn content(_: Arc<Service>, request: Request) -> Result<Content> {
    let asset = assets::console(&request.path).ok_or_else(|| {
        let (path, known) = (text::excerpt(&request.path), CONSOLE_PATHS.join(", "));
        Error::new(Code::UnknownUiAsset, format!("UNKNOWN_UI_ASSET: {path} (there are {known})"))
    })?;
    Ok(Content { content: asset.text.into(), content_type: asset.content_type })
}
