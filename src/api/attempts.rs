//! Knowing an attempt by its token, for both front ends.

use std::sync::Arc;

use super::Service;
use crate::board::rules::Caller;
use crate::error::{Code, Error, Result};
use crate::tokens::Tokens;

impl Service {
    pub fn attempt_with(&self, token: &str) -> Result<Caller> {
        let board = self.store.peek().state.board.clone();
        let permit = Tokens::of_this_account().permit(token);
        let permit = permit.filter(|permit| board.by_id(&permit.ticket).is_some());
        permit.map(Arc::new).map(Caller::Attempt).ok_or_else(|| {
            let problem = "this token is of an attempt that has ended, or of another board's";
            Error::new(Code::Unauthorized, problem)
                .advising("; an agent stops here, and a person unsets KANBAN_TOKEN or takes one from `kanban token`")
        })
    }
}
