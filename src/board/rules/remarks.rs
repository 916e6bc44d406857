//! A rejection's remarks on lines, which its comment gets with their code.

use std::sync::Arc;

use itertools::{Itertools, chain};

use super::receipts::KeyedCall;
use super::verdicts::Reject;
use super::{Draft, limits};
use crate::board::remark::{LineRemark, QuotedRemark};
use crate::board::ticket::Ticket;
use crate::board::{Loose, Reader, Slot};
use crate::error::{Error, Result};

/// Only the project's repository has the code.
pub type QuoteCode =
    Arc<dyn Fn(Reader<'_>, &Ticket, &[LineRemark]) -> Result<Vec<QuotedRemark>> + Send + Sync>;

impl Draft<'_> {
    pub(super) fn reject_with_remarks(
        &mut self,
        request: &Reject,
        keyed: KeyedCall,
    ) -> Result<Slot> {
        let Reject { comment, remarks, .. } = request;
        limits::count("remarks", remarks.len(), limits::MOST_PER_TICKET)?;
        remarks.iter().try_for_each(expect_sound)?;
        // Whoever may not reject it, or has seen another head, hears that and not of a line.
        let plain = Reject { comment: remarks[0].body.clone(), ..request.clone() };
        let slot = self.rehearse(|draft| draft.reject_by_comment(&plain, KeyedCall::NONE))?;
        let quoted = (self.quote_code)(self.reader(), &self.board[slot], remarks)?;
        let parts = chain([comment.clone()], quoted.iter().map(ToString::to_string));
        let body = parts.format("\n\n").to_string().trim().to_owned();
        self.reject_by_comment(&Reject { comment: body.clone(), ..plain }, keyed)?;

        let mut ticket = self.board[slot].clone();
        if let Some(place) = ticket.comments.iter().rposition(|posted| posted.body == body) {
            Arc::make_mut(&mut ticket.comments[place]).remarks = Loose::Known(quoted);
            self.put(ticket);
        }
        Ok(slot)
    }
}

fn expect_sound(remark: &LineRemark) -> Result<()> {
    limits::prose("remarks", &remark.body)?;
    let problem = match remark.span() {
        _ if remark.body.trim().is_empty() => "it has no body",
        (0, _) => "lines count from 1",
        (first, last) if last < first => "its range ends before it begins",
        _ => return Ok(()),
    };
    Err(refusal(remark, problem))
}

pub fn refusal(remark: &LineRemark, problem: &str) -> Error {
    let place = remark.place();
    Error::invalid(format!("invalid remark at {}: {problem}", crate::text::excerpt(&place)))
        .of_argument("remarks")
}
