//! The turn at landing, which the board gives to one clone at a time.

use std::convert::Infallible;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::Gate;
use super::settings::USUAL_LEASE;
use crate::api::work::AskForTurn;
use crate::error::Error;

const RENEWALS_PER_LEASE: u32 = 4;

impl Gate {
    /// `None`, with nothing done, while another clone has it. Should this one lose it on the way,
    /// the board takes none of its further steps.
    pub(super) async fn in_turn<T>(
        &self,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<Option<T>, Error> {
        let lease = self.settings().map_or(USUAL_LEASE, |settings| settings.lease);
        if !self.ask_for_turn(lease).await? {
            return Ok(None);
        }
        let outcome = tokio::select! {
            outcome = work => outcome,
            never = self.keep_turn(lease) => match never {},
        };
        self.ask_for_turn(Duration::ZERO).await.ok();
        outcome.map(Some)
    }

    async fn keep_turn(&self, lease: Duration) -> Infallible {
        let every = lease / RENEWALS_PER_LEASE;
        loop {
            sleep(every).await;
            timeout(every, self.ask_for_turn(lease)).await.ok();
        }
    }

    async fn ask_for_turn(&self, lease: Duration) -> Result<bool, Error> {
        let request = AskForTurn { place: self.place.clone()?, seconds: lease.as_secs() };
        Ok(self.board.call(&request).await?.is_given)
    }
}
