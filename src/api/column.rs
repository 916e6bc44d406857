//! `kanban::column::move`

use schemars::JsonSchema;
use serde::Serialize;

use crate::board::Draft;
use crate::board::rules::columns::ColumnMove;
use crate::error::Result;

#[derive(Serialize, JsonSchema)]
pub struct ColumnMoved {
    /// How many tickets were in the column, deleted ones included.
    moved: usize,
}

pub fn move_all(draft: &mut Draft<'_>, request: &ColumnMove) -> Result<ColumnMoved> {
    Ok(ColumnMoved { moved: draft.move_column(request)? })
}
