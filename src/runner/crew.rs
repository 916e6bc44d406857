//! The agents that a run can start: its own, and the profiles that tickets are routed to.

use std::sync::Arc;

use itertools::Itertools;

use super::program::Program;
use super::settings::Profile;
use crate::board::budget::Budget;
use crate::board::reads::profiles::{ProfileRoute, Routing};
use crate::board::run_report::HostHold;
use crate::client::host::Host;

pub struct Crew {
    pub routing: Routing,
    /// The run's own agent comes first.
    members: Vec<Member>,
}

pub struct Member {
    pub name: String,
    profile: Profile,
    /// A profile's program may be missing on this machine. Only its own tickets then wait.
    pub program: anyhow::Result<Arc<Program>>,
}

impl Crew {
    /// `name` is that of the run's `own` agent, unless it is a bare command.
    pub fn new(
        name: Option<String>,
        own: Profile,
        profiles: Vec<(ProfileRoute, Profile)>,
    ) -> anyhow::Result<Self> {
        let program = Program::find(own.clone())?;
        let agent = name.unwrap_or_else(|| program.name());
        let mut members =
            vec![Member { name: agent.clone(), profile: own, program: Ok(program.into()) }];
        let (routes, profiles): (Vec<_>, Vec<_>) = profiles.into_iter().unzip();
        for (route, profile) in routes.iter().zip(profiles).filter(|(route, _)| route.name != agent)
        {
            let program = Program::find(profile.clone()).map(Arc::new);
            members.push(Member { name: route.name.clone(), profile, program });
        }
        Ok(Self { routing: Routing { agent, profiles: routes }, members })
    }

    pub fn hire(&mut self, name: &str, profile: Profile) -> anyhow::Result<()> {
        let program = Ok(Program::find(profile.clone())?.into());
        if self.member(name).is_none() {
            self.members.push(Member { name: name.into(), profile, program });
        }
        Ok(())
    }

    pub fn members(&self) -> &[Member] {
        &self.members
    }

    pub fn member(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name == name)
    }

    pub fn look_for_missing(&mut self) {
        for member in self.members.iter_mut().filter(|member| member.program.is_err()) {
            member.program = Program::find(member.profile.clone()).map(Arc::new);
        }
    }

    /// What a person would otherwise learn only the next morning.
    pub fn warnings(&self, budget: Budget) -> Vec<String> {
        let missing = self.members.iter().filter_map(|member| {
            let cause = member.program.as_ref().err()?;
            Some(format!("the tickets of the profile {} will wait: {cause:#}", member.name))
        });
        let programs = self.members.iter().flat_map(|member| &member.program);
        self.unbound_by(budget)
            .chain(missing)
            .chain(programs.filter_map(|program| program.warning()).unique())
            .collect()
    }

    /// A warning for each part of the budget that some member cannot keep to.
    pub fn unbound_by(&self, budget: Budget) -> impl Iterator<Item = String> {
        type Binds = fn(&Member) -> bool;
        let kinds: [(bool, &str, Binds); 3] = [
            (budget.usd.or(budget.ticket_usd).is_some(), "money", Member::reports_money),
            (budget.tokens.or(budget.ticket_tokens).is_some(), "tokens", Member::is_known_host),
            (budget.window_percent.is_some(), "a plan's window", Member::is_known_host),
        ];
        kinds.into_iter().filter(|(is_set, ..)| *is_set).filter_map(|(_, what, is_bound)| {
            let names = self.members.iter().filter(|member| !is_bound(member));
            let names = names.map(|member| &member.name).join(", ");
            (!names.is_empty()).then(|| {
                format!("the budget in {what} does not bind {names}, for which no such figure is reported")
            })
        })
    }
}

impl Member {
    /// Those with the same one share a limit and a login.
    pub fn host(&self) -> &str {
        self.profile.host.map_or(&self.name, |host| host.name())
    }

    pub fn is_held_by(&self, hold: &HostHold) -> bool {
        hold.host == if self.program.is_ok() { self.host() } else { &self.name }
    }

    pub fn reports_money(&self) -> bool {
        self.profile.host == Some(Host::Claude)
    }

    fn is_known_host(&self) -> bool {
        self.profile.host.is_some()
    }
}
