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
}

pub async fn recover(service: Arc<Service>, request: Request) -> Result<Recovered> {
    let Recovery { missing, settled } = service.store.recover(request.discard).await?;
    Ok(Recovered { missing, settled })
}
