//! Finding out which landed work a base has lost, as by `git reset`, and which it has under a new commit.

use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use super::{Gate, GateSettings, blocking};
use crate::api::work::{GetAgenda, GetLandings};
use crate::board::sharing::LandBy;
use crate::repo::work::{Repository, rewritten_bases};
use crate::runner::looking;

impl Gate {
    /// It runs nothing but git.
    pub async fn look_for_losses(&self) -> anyhow::Result<()> {
        for name in rewritten_bases(&self.project.checkout) {
            let local = GateSettings { land: LandBy::Local, ..self.settings()? };
            let repository = self.repository(Some(&name), &local).await?;
            let base = repository.base_commit()?;
            let lost = repository.lost_commits(&base);
            let mut orders = self
                .board
                .call(&GetAgenda { worktrees: Vec::new(), with_landed: true, post: None })
                .await?
                .watched;
            orders.retain(|order| {
                let is_lost = |landed| lost.as_ref().is_none_or(|lost| lost.contains(landed));
                order.work.base.as_ref() == Some(&name)
                    && !order.work.lands_on_remote()
                    && order.work.landed.as_ref().is_some_and(is_lost)
            });
            for order in orders {
                let branch = super::moving::branch(self, &repository, &order.id).await?;
                looking::look_at(self, branch, &order, &base, None).await??;
            }
            repository.note_base(&base)?;
        }
        Ok(())
    }

    /// For a command, which has no repository at hand.
    pub async fn look_for_losses_afar(&self) -> anyhow::Result<()> {
        let settings = self.settings()?;
        if settings.land.is_remote() {
            let repository = self.repository(None, &settings).await?;
            let own = repository.clone();
            // What was fetched before a forced push still has everything.
            blocking(move || own.fetch(&[], Duration::ZERO)).await?;
            self.look_for_remote_losses(&repository).await?;
        }
        Ok(())
    }

    /// After a forced push. The board is read before the remote, which therefore has all that it should.
    pub async fn look_for_remote_losses(&self, repository: &Arc<Repository>) -> anyhow::Result<()> {
        if !repository.remote().has_base {
            return Ok(());
        }
        let name = repository.base_name();
        let missing = async |commits: Vec<String>| {
            let own = repository.clone();
            blocking(move || {
                let lacks = || {
                    own.missing_from(
                        &own.base_commit()?,
                        &commits.iter().map(String::as_str).collect_vec(),
                    )
                };
                if lacks()?.is_empty() {
                    return Ok(Vec::new());
                }
                // It may have landed since the last fetch.
                own.fetch(&[], Duration::ZERO)?;
                Ok(lacks()?.into_iter().map(str::to_owned).collect_vec())
            })
            .await
        };
        let latest = self.board.call(&GetLandings { base: name.into() }).await?.commits;
        if missing(latest).await?.is_empty() {
            return Ok(());
        }
        let request =
            GetAgenda { worktrees: Vec::new(), with_landed: true, post: Some(self.post()?) };
        let mut orders = self.board.call(&request).await?.watched;
        orders.retain(|it| it.work.lands_on_remote() && it.work.base.as_deref() == Some(name));
        let lost = missing(orders.iter().flat_map(|it| it.work.landed.clone()).collect()).await?;
        for order in orders.iter().filter(|it| it.work.landed.iter().any(|it| lost.contains(it))) {
            let (branch, mut own) =
                (super::moving::branch(self, repository, &order.id).await?, order.clone());
            own.work.landed = None;
            looking::look_as(self, branch, order, own, &repository.base_commit()?, None).await??;
        }
        Ok(())
    }
}
