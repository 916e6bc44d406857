//! `kanban::board::recover`

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Service;
use crate::board::merge::loss::Missing;
use crate::error::Result;
use crate::store::Recovery;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Request {
    /// Forget the missing writes instead. This cannot be undone.
    #[serde(default)]
    pub discard: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Recovered {
    /// What was merged back or forgotten; null if nothing was missing.
    pub missing: Option<Missing>,
    /// What the merge had to decide.
    pub settled: Vec<String>,
    /// How many attached files were put back.
    pub files: usize,
    /// Up to 50 attached files of which no copy is left, each as its ticket's key and its name.
    pub lost_files: Vec<String>,
}

pub async fn recover(service: Arc<Service>, request: Request) -> Result<Recovered> {
    let Recovery { missing, settled, attached } = service.store.recover(request.discard).await?;
    Ok(Recovered { missing, settled, files: attached.files, lost_files: attached.lost })
}
