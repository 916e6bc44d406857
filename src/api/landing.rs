//! What accepting has to know of the project's files. It is asked only of work on a branch.

use std::path::Path;

use crate::board::rules::landing::Way;
use crate::board::work::WorkFacts;
use crate::project::Project;
use crate::settings::{self, RUN};
use crate::{repo, text};

/// What cannot be told here is left to the queue, which says what is wrong.
pub fn way(root: &Path, WorkFacts { branch, base, head, .. }: &WorkFacts) -> Way {
    let run = settings::stored_in(root).unwrap_or_default()[RUN].clone();
    let flags = Project::at(root).map(|project| project.run_flags(&run)).unwrap_or_default();
    let land = text::of_scalar(flags.get("land").unwrap_or(&run["land"]));
    if cfg!(not(unix)) || land.is_some_and(|word| settings::is_off(&word)) {
        return Way::ByHand;
    }
    let is_needless = match (head, base, branch) {
        (Some(head), Some(base), _) => repo::branch_contains(root, base, head),
        (None, _, Some(branch)) => repo::lacks_branch(root, branch),
        _ => false,
    };
    if is_needless { Way::Needless } else { Way::Queue }
}
