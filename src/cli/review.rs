//! `kanban review`

use std::collections::HashSet;

use anyhow::ensure;
use itertools::Itertools;

use super::diff::{self, head_of};
use super::input::{asking, remarks};
use super::print::pager::Pager;
use super::print::{output, rows};
use super::{following, shown};
use crate::api::batch::{Batch, CallResult};
use crate::api::diff::{Diff, GetDiff};
use crate::api::inbox::GetInbox;
use crate::board::reads::view::{FullTicket, TicketSummary};
use crate::board::remark::{LineRemark, Side};
use crate::board::rules::Signer;
use crate::board::rules::verdicts::{Accept, Reject, Verdict};
use crate::client::{Client, Target, host};
use crate::error::{Error, Reason};

const CHOICES: &str = "[a]ccept, send [b]ack, [r]emark, [d]iff, [w]hole diff, [s]kip, [q]uit?";

#[derive(clap::Args)]
#[command(after_help = "\
For each ticket it shows the change and asks whether to accept it, send it back, remark on a
line or skip it. If you gave the last verdict, you first see what has changed since.
At the end it waits until what you accepted has landed, and exits with 1 if some did not.")]
pub struct Options {
    /// Who acts [default: user]
    #[arg(long, env = "KANBAN_ACTOR", value_name = "NAME")]
    actor: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Outcome {
    Accepted,
    SentBack,
    Skipped,
    Quit,
}

pub async fn run(Options { actor }: Options, target: &Target) -> anyhow::Result<()> {
    ensure!(
        asking::is_possible(),
        "kanban review needs a terminal; a script has `kanban diff`, `accept` and `reject`"
    );
    let mut client = Client::connect(target).await?;
    let (mut seen, mut outcomes, mut accepted) = (HashSet::new(), Vec::new(), Vec::new());
    while outcomes.last() != Some(&Outcome::Quit) {
        // Each verdict can change the queue: what stands on work that went back is stale.
        let queue = client
            .call(&GetInbox { limit: Some(0), ..GetInbox::default() })
            .await?
            .tickets
            .review
            .tickets;
        let left = queue.into_iter().filter(|row| !seen.contains(&row.id)).collect_vec();
        let Some(row) = left.first() else { break };
        seen.insert(row.id.clone());
        let mut turn = Turn {
            full: client.ticket(&row.id.to_string()).await?,
            title: format!("({} of {})", seen.len(), seen.len() + left.len() - 1),
            row,
            signer: Signer { actor: actor.clone(), claim_id: None },
            old_side: Side::Old,
            remarks: Vec::new(),
            accepted: &mut accepted,
            client: &mut client,
        };
        let outcome = turn.settle().await;
        for remark in &turn.remarks {
            output::remark(format_args!("Not sent: {} {}", remark.place(), remark.body));
        }
        outcomes.push(outcome?);
    }
    let count = |outcome| outcomes.iter().filter(|it| **it == outcome).count();
    let [taken, sent_back, skipped] =
        [Outcome::Accepted, Outcome::SentBack, Outcome::Skipped].map(count);
    output::line(match outcomes.len() {
        0 => "Nothing waits for your review.".into(),
        _ => format!("{taken} accepted, {sent_back} sent back, {skipped} skipped."),
    })?;
    following::expect_none(following::see_through(&mut accepted, &mut client, target).await?)
}

/// The review of one ticket.
struct Turn<'a> {
    client: &'a mut Client,
    row: &'a TicketSummary,
    /// As it was shown.
    full: FullTicket,
    title: String,
    signer: Signer,
    /// Where the diff that was last shown counts removed lines.
    old_side: Side,
    remarks: Vec<LineRemark>,
    /// The board's answer to each acceptance of the session.
    accepted: &'a mut Vec<CallResult>,
}

impl Turn<'_> {
    async fn settle(&mut self) -> anyhow::Result<Outcome> {
        let mut choice = "d".to_owned();
        loop {
            match self.act(&choice).await.map_err(anyhow::Error::downcast::<Error>) {
                Ok(Some(outcome)) => return Ok(outcome),
                Ok(None) => {}
                Err(Ok(refusal)) if refusal.is(Reason::HeadMoved) => {
                    output::remark(format_args!("{}; d shows it", refusal.details.problem))
                }
                Err(Ok(refusal)) => output::remark(&refusal.details.problem),
                Err(Err(failure)) => return Err(failure),
            }
            let undo = if self.remarks.is_empty() { "" } else { "[u]ndo a remark, " };
            let prompt = format!("{}: {undo}{CHOICES}", self.full.ticket.key);
            choice = asking::line(&prompt)?.map_or("q".into(), |typed| typed.to_lowercase());
        }
    }

    async fn act(&mut self, choice: &str) -> anyhow::Result<Option<Outcome>> {
        match choice {
            "a" | "accept" if !self.remarks.is_empty() => {
                output::remark("You have made remarks: send it back, or undo them.")
            }
            "a" | "accept" if asking::is_to_accept(&self.full)? => {
                let accept = Accept { verdict: self.verdict(), comment: None };
                let reply = self.client.call(&Batch::of([accept])).await?.reply;
                output::warnings(
                    &reply.call_warnings.into_iter().map(|it| it.warning).collect_vec(),
                );
                self.accepted.extend(reply.results);
                return Ok(Some(Outcome::Accepted));
            }
            "b" | "back" => return self.send_back().await,
            "r" | "remark" => self.remark().await?,
            "u" | "undo" => {
                if let Some(LineRemark { body, .. }) = self.remarks.pop() {
                    output::remark(format_args!("Taken back: {body}"));
                }
            }
            "d" | "diff" => self.show(true).await?,
            "w" | "whole" => self.show(false).await?,
            "s" | "skip" => return Ok(Some(Outcome::Skipped)),
            "q" | "quit" => return Ok(Some(Outcome::Quit)),
            _ => {}
        }
        Ok(None)
    }

    async fn remark(&mut self) -> anyhow::Result<()> {
        let Some(place) = asking::line("Where, as FILE:LINE?")? else { return Ok(()) };
        let mut remark = remarks::read(&place, "To come")?;
        remark.side = remark.side.and(Some(self.old_side));
        // A wrong place is refused before anything is written for it.
        let trial =
            Reject { verdict: self.verdict(), remarks: vec![remark.clone()], ..Reject::default() };
        self.client.call(&Batch { dry_run: true, ..Batch::of([trial]) }).await?;
        let body = asking::line("Remark:")?.filter(|body| !body.is_empty());
        self.remarks.extend(body.map(|body| LineRemark { body, ..remark }));
        Ok(())
    }

    async fn send_back(&mut self) -> anyhow::Result<Option<Outcome>> {
        let prompt = if self.remarks.is_empty() { "What has to change?" } else { "Anything else?" };
        let Some(comment) = asking::line(prompt)? else { return Ok(None) };
        let (verdict, remarks) = (self.verdict(), self.remarks.clone());
        let reject = Reject { verdict, comment, remarks, ..Reject::default() };
        output::warnings(&self.client.call(&reject).await?.warnings);
        self.remarks.clear();
        Ok(Some(Outcome::SentBack))
    }

    async fn show(&mut self, since_review: bool) -> anyhow::Result<()> {
        let full = self.client.ticket(&self.row.id.to_string()).await?;
        let (id, head) = (self.row.id.to_string(), head_of(&full));
        let diff = match self.diff(GetDiff { id, head, since_review, ..GetDiff::default() }).await {
            Err(unseen) if unseen.is(Reason::NoDiff) => Err(unseen.details.problem),
            diff => Ok(diff?),
        };
        if head_of(&full) != head_of(&self.full) && !self.remarks.is_empty() {
            output::remark("Its lines may have moved since you made your remarks.");
        }
        self.full = full;
        let is_round = diff.as_ref().is_ok_and(|diff| diff.since_review);
        self.old_side = if is_round { Side::Reviewed } else { Side::Old };
        let FullTicket { ticket, standing, .. } = &self.full;
        shown::note(self.client, &ticket.id, standing);

        let mut pager = Pager::new();
        output::line("")?;
        pager.note(&format!("{}  {}  {}", ticket.key, ticket.title, self.title));
        let work = standing.work.as_ref();
        let cost = work.and_then(|work| work.cost.known()).map(|cost| cost.to_string());
        let check = work.and_then(|work| work.check_words()).map(|words| words.to_string());
        // The notes have the size of the whole.
        let size = diff
            .as_ref()
            .map_or_else(|why| Some(why.clone()), |diff| is_round.then(|| diff::summary(diff)));
        pager.note(
            &size.into_iter().chain(check).chain(cost).chain(rows::notes(standing)).join("; "),
        );
        work.iter()
            .flat_map(|work| &work.facts.flags)
            .for_each(|flag| pager.note(&flag.to_string()));
        ticket.result.get().inspect(|result| pager.note(result.trim()));
        if let Some((work, verdict)) = work.and_then(|work| Some((work, work.review_words()?))) {
            let words = work.review.iter().flat_map(|advice| advice.words.as_deref());
            pager.note(&[verdict].into_iter().chain(words).join(": "));
        }
        for it in &ticket.acceptance {
            pager.note(&format!("[{}] {}  {}", if it.done { 'x' } else { ' ' }, it.id, it.text));
        }
        Ok(match diff {
            Ok(diff) => diff::show(pager, &diff),
            Err(_) => pager.show(),
        }?)
    }

    /// Only who gave the last verdict has seen what came before it.
    async fn diff(&mut self, request: GetDiff) -> Result<Diff, Error> {
        let diff = self.client.whole_diff(&request, usize::MAX).await?;
        let reader = self.signer.actor.clone().unwrap_or_else(host::own_name);
        if !diff.since_review || diff.reviewed_by == Some(reader) {
            return Ok(diff);
        }
        self.client.whole_diff(&GetDiff { since_review: false, ..request }, usize::MAX).await
    }

    fn verdict(&self) -> Verdict {
        let (id, signer) = (self.row.id.to_string(), self.signer.clone());
        Verdict { id, head: head_of(&self.full), signer, ..Verdict::default() }
    }
}
