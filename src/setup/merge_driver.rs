//! Registering `kanban merge` as git's way to merge `board.json`.

use std::path::{Path, PathBuf};

use super::plan::{Action, Found, Step, refusal, stored_settings};
use super::search_path;
use crate::error::{Code, Error, Result};
use crate::executable;
use crate::project::Project;
use crate::repo::{self, Checkout};
use crate::settings::Paths;

const DRIVER: &str = "merge.kanban.driver";

pub struct MergeDriver {
    top: PathBuf,
    /// The repository's config, as a step that git itself carries out.
    pub config: Step,
}

impl MergeDriver {
    /// With the step for `.gitattributes`. None unless the board lies in a repository.
    pub fn plan(project: &Project) -> Result<Option<(Step, Self)>> {
        let data = Paths::new(&project.checkout, &stored_settings(&project.root)?).data;
        let board = dunce::canonicalize(&data).unwrap_or(data).join("board.json");
        let Some(Checkout { top, common, .. }) = Checkout::around(&project.checkout)? else {
            return Ok(None);
        };
        let place = [&project.checkout, &top]
            .into_iter()
            .find_map(|from| Some((from, board.strip_prefix(from).ok()?)));
        let Some((folder, inside)) = place else {
            return Ok(None);
        };
        let attributes = attributes(Found::at(folder.join(".gitattributes"))?, inside)?;

        let registered = repo::local_setting(&top, DRIVER).map_err(refusal)?;
        let command = command().map_err(refusal)?;
        let action = if registered == command { Action::None } else { Action::Install(command) };
        let config = Found::at(common.join("config"))?.step(action, "the merge driver")?;
        Ok(Some((attributes, Self { top, config })))
    }

    pub fn register(&self) -> Result<()> {
        if search_path::lasting_install().is_some() {
            executable::keep_copy().map_err(refusal)?;
        }
        let Action::Install(command) = &self.config.action else {
            return Ok(());
        };
        repo::set_local_setting(&self.top, DRIVER, command)
            .map_err(|cause| Error::new(Code::SetupFailed, format!("{cause}. Nothing was written")))
    }
}

fn attributes(file: Found, board: &Path) -> Result<Step> {
    let purpose = "has git merge board.json with kanban";
    let rule = format!("{} merge=kanban", pattern(board));
    let text = file.text()?;
    if text.lines().any(|line| line.split_whitespace().eq(rule.split_whitespace())) {
        return file.step(Action::None, purpose);
    }
    let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let gap = if text.is_empty() || text.ends_with('\n') { "" } else { end };
    // It only adds a line to a file that git tracks, so a backup would be litter.
    file.step(Action::Install(format!("{text}{gap}{rule}{end}")), purpose)
}

/// A pattern that matches only this path.
fn pattern(path: &Path) -> String {
    let letters = path
        .iter()
        .flat_map(|part| format!("/{}", part.to_string_lossy()).chars().collect::<Vec<_>>());
    let escaped = letters.map(|letter| match letter {
        ' ' | '\t' => "[[:space:]]".into(),
        '*' | '?' | '[' | '\\' => format!("\\{letter}"),
        _ => letter.to_string(),
    });
    escaped.collect()
}

/// Git runs it in a shell. It names this binary by its path unless `kanban` finds it.
fn command() -> anyhow::Result<String> {
    // Git would take a percent sign for the start of a placeholder.
    let quoted =
        |path: &Path| shlex::try_quote(&path.to_string_lossy()).map(|word| word.replace('%', "%%"));
    let own = executable::path()?;
    let is_own = |found| same_file::is_same_file(found, &own).unwrap_or(false);
    let program = if search_path::lasting_install().is_some() {
        // Without its driver, git would leave one side of the board as if it were the merge.
        format!(r#"k=$(command -v kanban) || k={}; "$k""#, quoted(&executable::path_of_copy()?)?)
    } else if search_path::lasting().next().is_some_and(is_own) {
        "kanban".into()
    } else {
        quoted(&own)?
    };
    Ok(format!("{program} merge %O %A %B"))
}
