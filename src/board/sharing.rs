//! Work that several clones have a hand in: what a ticket stores of that, and whose job it is.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ticket::Ticket;
use super::work::{WorkFacts, place_of};

/// `run.land`
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum LandBy {
    #[default]
    Local,
    Push,
    Pr,
    #[value(alias = "false")]
    Off,
}

/// Of work that was made in another clone than the board's, or that has left its clone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Share {
    /// How the run that made it lands work.
    pub land: LandBy,
    /// The remote has its branch.
    pub pushed: bool,
    /// The latest commit of the base that its branch has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_commit: Option<String>,
}

/// A clone in which a run or a command is at work.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Post {
    /// What the ids of its runs start with.
    pub place: String,
    pub land: LandBy,
    /// It pushes branches.
    pub shares: bool,
    /// Of a run: what it builds on.
    pub base: Option<String>,
    /// It is the board's own lander, which leaves to a run what that can do.
    #[serde(default)]
    pub stands_by: bool,
}

/// The clones of one board at one moment.
#[derive(Default)]
pub struct Posts {
    /// The place of the board's own.
    pub own: String,
    /// Those with a run, the oldest first.
    pub living: Vec<Post>,
    /// The place that was given the turn at landing last.
    pub turn: Option<String>,
}

impl LandBy {
    /// Work lands on the remote's base, and so is built on that.
    pub fn is_remote(self) -> bool {
        matches!(self, Self::Push | Self::Pr)
    }

    /// A pull request may take the place of a push, since it only asks one more person.
    pub fn stands_in_for(self, wanted: Self) -> bool {
        (self, wanted) == (Self::Pr, Self::Push)
    }
}

impl WorkFacts {
    pub fn is_pushed(&self) -> bool {
        self.share.as_ref().is_some_and(|share| share.pushed)
    }

    /// For a repository that lacks its head.
    pub fn way_to_head(&self) -> &'static str {
        match &self.share {
            Some(share) if share.pushed => {
                "the remote's branch has changed, or is yet to be fetched"
            }
            Some(_) => {
                "only the clone that made it has that, until a run there pushes it, as with --share-branches"
            }
            None => "fetch its branch",
        }
    }

    /// Then a local base says nothing of it.
    pub fn lands_on_remote(&self) -> bool {
        self.share.as_ref().is_some_and(|share| share.land.is_remote())
    }

    /// The commits in its branch that any clone knows to be not its own.
    pub fn foreign(&self) -> impl Iterator<Item = &String> {
        let base = self.share.iter().flat_map(|share| &share.base_commit);
        self.stands_on.iter().map(|footing| &footing.commit).chain(base)
    }
}

impl Ticket {
    /// The place of the last agent that has worked on its branch.
    pub fn home(&self) -> Option<&str> {
        let last = self.workers().rfind(|attempt| attempt.began_on.is_some());
        last.or(self.last_worker()).map(|attempt| place_of(&attempt.runner))
    }

    fn pushed_share(&self) -> Option<&Share> {
        self.work()?.facts.share.as_ref().filter(|share| share.pushed)
    }
}

impl Posts {
    /// Whether `post` checks the ticket's work and looks after its branch. That falls to the clone
    /// that made it, and once that has no run, to one that can get it.
    pub fn keeps(&self, post: &Post, ticket: &Ticket) -> bool {
        let home = ticket.home();
        if self.living_home(ticket).is_some() {
            home == Some(&post.place)
        } else if ticket.pushed_share().is_some() {
            self.is_first_of(post, |other| other.shares)
        } else {
            home == Some(&post.place) || post.place == self.own
        }
    }

    /// Whether `post` may land the ticket's work, when it has the turn.
    pub fn lands(&self, post: &Post, ticket: &Ticket) -> bool {
        if post.stands_by
            && self.living.iter().any(|run| run.place != post.place && self.lands(run, ticket))
        {
            return false;
        }
        if ticket.open_pull().is_some() {
            // One run asks GitHub for all, and a command asks for itself.
            let is_command = self.living.iter().all(|run| run.place != post.place);
            return is_command && post.land == LandBy::Pr
                || self.is_first_of(post, |other| other.land == LandBy::Pr);
        }
        let Some(Share { land, .. }) = ticket.pushed_share() else {
            return self.keeps(post, ticket);
        };
        // With nobody to do it, the board's own clone says why it cannot.
        let is_left = !land.is_remote() || self.living.iter().all(|other| other.land != *land);
        post.land.is_remote() && (post.land == *land || ticket.home() == Some(&post.place))
            || is_left && (post.place == self.own || post.land.stands_in_for(*land))
    }

    /// A run in another clone will go on with it: the only one that has its commits, or one that
    /// shares them or builds on its base, as the run at `place` does not.
    pub fn is_out_of_reach(&self, place: &str, ticket: &Ticket) -> bool {
        if ticket.pushed_share().is_none() {
            return ticket.branch().is_some()
                && self.living_home(ticket).is_some_and(|home| home.place != place);
        }
        let base = ticket.work().and_then(|work| work.facts.base.as_ref());
        let is_fit =
            |run: &&Post| (run.shares || run.place == self.own) && run.base.as_ref() == base;
        let fit = || self.living.iter().filter(is_fit);
        fit().any(|run| run.shares) && fit().all(|run| run.place != place)
    }

    pub fn has_lost_turn(&self, place: &str) -> bool {
        self.turn.as_ref().is_some_and(|holder| holder != place)
    }

    fn living_home(&self, ticket: &Ticket) -> Option<&Post> {
        self.living.iter().find(|post| ticket.home() == Some(&post.place))
    }

    /// Also true if no run is fit.
    fn is_first_of(&self, post: &Post, is_fit: impl Fn(&&Post) -> bool) -> bool {
        self.living.iter().find(is_fit).is_none_or(|first| first.place == post.place)
    }
}
