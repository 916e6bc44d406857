//! Whether the inbox's work merges with the base. That is not stored, since anyone can move the base.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::board::reads::inbox::InboxTickets;
use crate::board::work::WorkFacts;
use crate::project::Project;
use crate::repo::work::{Layout, Repository};
use crate::repo::{Checkout, tip_of};
use crate::store::Snapshot;

const MOST_CONFLICTS: usize = 10;
const MOST_REMEMBERED: usize = 2000;
/// The next call goes on where this one has stopped.
const LONGEST_LOOK: Duration = Duration::from_secs(3);

/// The conflicts of a head with a commit of the base, or `None` if they cannot be told here.
type Known = HashMap<[String; 2], Option<Vec<String>>>;
static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);

pub fn fill_in(snapshot: &Snapshot, inbox: &mut InboxTickets) {
    let (reader, root, start) = (snapshot.reader(), &snapshot.state.paths.root, Instant::now());
    let (mut tips, mut repositories) = (HashMap::new(), HashMap::new());
    let open = |base: &str| {
        let project = Project::at(root).ok()?;
        let layout =
            Layout { board_files: project.board_files(reader.settings), ..Layout::default() };
        Repository::open(&project.checkout, Some(base), layout).ok()
    };
    for row in [&mut inbox.review, &mut inbox.unlanded, &mut inbox.landing]
        .into_iter()
        .flat_map(|list| &mut list.tickets)
    {
        let Some(work) = row
            .brief
            .standing
            .work
            .as_mut()
            .filter(|work| work.facts.has_change() && !work.facts.lands_on_remote())
        else {
            continue;
        };
        let WorkFacts { head: Some(head), base: Some(base), landed: None, .. } = &work.facts else {
            continue;
        };
        let tip = tips
            .entry(base.clone())
            .or_insert_with(|| tip_of(&Checkout::around(root).ok()??, base));
        let (Some(tip), Some(slot)) = (tip.clone(), reader.board.by_id(&row.id)) else { continue };
        let (mut known, key) = (KNOWN.lock(), [head.clone(), tip.clone()]);
        if !known.contains_key(&key) && start.elapsed() < LONGEST_LOOK {
            let repository =
                repositories.entry(base.clone()).or_insert_with(|| open(base)).as_ref();
            // A merge can run a merge driver, so a cloned board starts none.
            let repository = repository
                .filter(|it| it.knows(&row.id.to_string()) && it.has(head).unwrap_or(false));
            let candidate = repository.and_then(|repository| {
                let landed = reader.landed_under(&reader.board[slot]).into_iter();
                let landed = Vec::from_iter(landed.map(|work| work.footing.commit));
                let patch = repository.patch_beyond(head, &tip, &landed).ok()?;
                repository.candidate(&tip, &patch).ok()
            });
            if known.len() >= MOST_REMEMBERED {
                known.clear();
            }
            known.insert(
                key.clone(),
                candidate.map(|it| it.conflicts.into_iter().take(MOST_CONFLICTS).collect()),
            );
        }
        work.conflicts = known.get(&key).cloned().flatten();
    }
}
