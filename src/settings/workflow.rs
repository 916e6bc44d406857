//! What the columns' roles and their order say about a move.

use super::{Role, Settings};

impl Settings {
    /// By its exact id. Tickets can lie in a column that the settings no longer have.
    pub fn has_column(&self, status: &str) -> bool {
        self.columns.iter().any(|column| column.id == status)
    }

    pub fn wip_limit(&self, status: &str) -> Option<usize> {
        self.columns[self.place(status)?].wip_limit
    }

    /// A move from review or beyond to an earlier column.
    pub fn is_sending_back(&self, from: &str, to: &str) -> bool {
        let is_earlier = self.has_role(to, &[Role::Ready, Role::Active])
            || self.place(to).is_some_and(|to| Some(to) < self.place(from));
        self.is_handed_in(from)
            && is_earlier
            && !self.is_finished(to)
            && !self.has_role(to, &[Role::Canceled])
    }

    /// A move by which work is handed in.
    pub fn is_handoff(&self, from: &str, to: &str) -> bool {
        self.is_handed_in(to) && !self.is_handed_in(from)
    }

    /// The ready column or the active one.
    pub fn is_workable(&self, status: &str) -> bool {
        self.has_role(status, &[Role::Ready, Role::Active])
    }

    /// The done column, or one after it that has no role, such as Deployed.
    pub fn is_finished(&self, status: &str) -> bool {
        let roles = [Role::Ready, Role::Active, Role::Review, Role::Canceled];
        status == self.done_status
            || !self.has_role(status, &roles)
                && self.place(&self.done_status).is_some_and(|done| Some(done) < self.place(status))
    }

    /// The review column, a finished one, or one between them.
    pub fn is_handed_in(&self, status: &str) -> bool {
        self.has_role(status, &[Role::Review])
            || self.is_finished(status)
            || self.lies_between(Role::Review, Role::Done, status)
    }

    /// A column such as the backlog: it has no role, and is not on the way from ready to done.
    pub fn holds_drafts(&self, status: &str) -> bool {
        let roles = [Role::Ready, Role::Active, Role::Review, Role::Done, Role::Canceled];
        self.ready_status.is_some()
            && !self.has_role(status, &roles)
            && !self.is_finished(status)
            && !self.lies_between(Role::Ready, Role::Done, status)
    }

    /// The active column, the review column, or another between active and done.
    pub fn is_in_progress(&self, status: &str) -> bool {
        self.has_role(status, &[Role::Active, Role::Review]) && status != self.done_status
            || self.lies_between(Role::Active, Role::Done, status)
    }

    fn lies_between(&self, first: Role, last: Role, status: &str) -> bool {
        let place = |role| self.place(self.role(role)?);
        let places = place(first).zip(place(last)).zip(self.place(status));
        !self.has_role(status, &[Role::Ready, Role::Active, Role::Canceled])
            && places.is_some_and(|((first, last), own)| first < own && own < last)
    }

    fn has_role(&self, status: &str, roles: &[Role]) -> bool {
        roles.iter().any(|role| self.role(*role) == Some(status))
    }

    fn place(&self, status: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.id == status)
    }
}
