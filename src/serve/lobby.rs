//! The connections that have shown no login, which are bounded in number and in time.
//!
//! A full lobby turns out one who is there, and not the newcomer. So those who hold connections open
//! cannot keep out a caller who shows a login straight away.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use parking_lot::{Mutex, MutexGuard};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

const MOST_SEATS: usize = 256;
/// For a request and its reply. The page's script has to get through a slow mobile link in it.
const LONGEST_STAY: Duration = Duration::from_secs(30);
/// Nobody is turned out sooner, so that a burst of callers with logins loses none.
const GRACE: Duration = Duration::from_millis(250);
const LOOK_EVERY: Duration = Duration::from_millis(5);

/// One for each listener.
pub struct Lobby {
    capacity: usize,
    /// By the connection's number.
    seats: Mutex<BTreeMap<u64, Seat>>,
}

struct Seat {
    source: IpAddr,
    since: Instant,
    dismissed: CancellationToken,
}

/// One connection, in the lobby or past it.
pub struct Guest {
    lobby: Arc<Lobby>,
    number: u64,
    source: IpAddr,
    /// Cancelled when the connection has to end.
    pub dismissed: CancellationToken,
}

impl Lobby {
    pub fn new() -> Arc<Self> {
        Self::with_capacity(MOST_SEATS.min(most_open_files() / 4).max(1))
    }

    fn with_capacity(capacity: usize) -> Arc<Self> {
        Arc::new(Self { capacity, seats: Mutex::default() })
    }

    /// Waits for a seat. No two connections have the same `number`.
    pub async fn receive(self: &Arc<Self>, number: u64, peer: IpAddr) -> Guest {
        while !self.make_room() {
            sleep(LOOK_EVERY).await;
        }
        let (source, dismissed) = (source_of(peer), CancellationToken::new());
        let guest = Guest { lobby: self.clone(), number, source, dismissed };
        guest.sit_down();
        guest
    }

    /// Ends the stays that have lasted too long. Runs until it is dropped.
    pub async fn keep_time(&self) {
        loop {
            let mut next = LONGEST_STAY;
            self.seats().retain(|_, seat| {
                let left = LONGEST_STAY.saturating_sub(seat.since.elapsed());
                if left.is_zero() {
                    seat.dismissed.cancel();
                } else {
                    next = next.min(left);
                }
                !left.is_zero()
            });
            sleep(next).await;
        }
    }

    /// The oldest connection of the source that has the most gives way.
    fn make_room(&self) -> bool {
        let mut seats = self.seats();
        if seats.len() < self.capacity {
            return true;
        }
        let held = seats.values().counts_by(|seat| seat.source);
        let first = seats
            .iter()
            .max_by_key(|(_, seat)| (held[&seat.source], std::cmp::Reverse(seat.since)));
        let due =
            first.filter(|(_, seat)| seat.since.elapsed() >= GRACE).map(|(number, _)| *number);
        due.and_then(|number| seats.remove(&number)).map(|seat| seat.dismissed.cancel()).is_some()
    }

    fn seats(&self) -> MutexGuard<'_, BTreeMap<u64, Seat>> {
        self.seats.lock()
    }
}

impl Guest {
    /// Also for each later request: a proxy sends anyone's over a connection that once bore a login.
    pub fn sit_down(&self) {
        let (source, dismissed) = (self.source, self.dismissed.clone());
        let seat = Seat { source, since: Instant::now(), dismissed };
        self.lobby.seats().entry(self.number).or_insert(seat);
    }

    pub fn is_seated(&self) -> bool {
        self.lobby.seats().contains_key(&self.number)
    }

    pub fn leave_lobby(&self) {
        self.lobby.seats().remove(&self.number);
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.leave_lobby();
    }
}

/// One machine has a whole /64 of IPv6.
fn source_of(peer: IpAddr) -> IpAddr {
    match peer.to_canonical() {
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
        ip => ip,
    }
}

/// The board's own files need some of them.
fn most_open_files() -> usize {
    #[cfg(unix)]
    {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: `limit` outlives the call, which only writes to it.
        if unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &raw mut limit) } == 0 {
            return limit.rlim_cur.try_into().unwrap_or(usize::MAX);
        }
    }
    usize::MAX
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn the_greediest_source_gives_way_and_only_a_login_stays_for_long() {
        let (lobby, start) = (Lobby::with_capacity(3), Instant::now());
        let visitors = async {
            let mut guests = Vec::new();
            for (number, peer) in (0..).zip(["::1", "fd00::1", "fd00::2", "127.0.0.1"]) {
                guests.push(lobby.receive(number, peer.parse().unwrap()).await);
                sleep(LOOK_EVERY).await;
            }
            let dismissed = || guests.iter().map(|it| it.dismissed.is_cancelled()).collect_vec();
            assert!(start.elapsed() >= GRACE);
            assert_eq!(dismissed(), [false, true, false, false]);

            guests[3].leave_lobby();
            guests[0].dismissed.cancelled().await;
            assert_eq!(start.elapsed(), LONGEST_STAY);
            sleep(LONGEST_STAY * 10).await;
            assert_eq!(dismissed(), [true, true, true, false]);

            guests[3].sit_down();
            guests[3].dismissed.cancelled().await;
            assert_eq!(start.elapsed(), LONGEST_STAY * 12);
        };
        tokio::select! {
            () = visitors => {}
            () = lobby.keep_time() => {}
        }
    }
}
