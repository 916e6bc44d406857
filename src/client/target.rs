//! Which board a command means.

use std::env;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::owner::{Address, Owner};
use crate::project;
use crate::project::Project;
use crate::repo::Checkout;
use crate::tokens::{self, Tokens};

const HEADING: &str = "Global options";

#[derive(Clone, clap::Args)]
pub struct Target {
    /// The address of a board elsewhere, or of its iii engine [default: KANBAN_URL]
    #[arg(long, global = true, help_heading = HEADING, value_name = "URL")]
    pub url: Option<String>,
    /// The project's folder [default: KANBAN_PROJECT, else found from the working directory]
    #[arg(long, global = true, help_heading = HEADING, value_name = "DIR")]
    project: Option<PathBuf>,
}

impl Target {
    /// The project that was named, or else the working directory itself.
    pub fn here(&self) -> Result<Project> {
        self.named()?.map_or_else(|| Project::at(&project::working_folder()?), Ok)
    }

    /// The project that was named, or else the nearest one from `start`.
    pub fn find_from(&self, start: &Path) -> Result<Option<Project>> {
        self.named()?.map_or_else(|| Project::find(start), |named| Ok(Some(named)))
    }

    pub fn project(&self) -> Result<Project> {
        let start = project::working_folder()?;
        self.find_from(&start)?.ok_or_else(|| {
            Error::unavailable(format!(
                "there is no board in {} or above it; make one with `kanban init` or `kanban serve` in your project's folder",
                start.display()
            ))
        })
    }

    /// The project in which runs and checks work. A clone needs no sign of a board that `--url` names.
    pub fn workplace(&self) -> Result<Project> {
        self.project()
            .or_else(|none| if self.url.is_some() { self.clone_here() } else { Err(none) })
    }

    fn clone_here(&self) -> Result<Project> {
        let here = self.here()?;
        Checkout::around(&here.checkout)?.map_or(Ok(here), |tree| Project::at(&tree.top))
    }

    /// Whether the board is another project's than the one at `root`.
    pub fn is_afar(&self, root: &Path) -> Result<bool> {
        let url = |(Address::Serve { url } | Address::Worker { url, .. }): &Address| {
            url.trim_end_matches('/').replace("//localhost:", "//127.0.0.1:")
        };
        let is_own = |named| Owner::find(root).is_some_and(|it| url(&it.address) == url(named));
        Ok(self.address()?.as_ref().is_some_and(|named| !is_own(named)))
    }

    /// By which the board tells the project at `root` from its other clones.
    pub fn place(&self, root: &Path) -> Result<String> {
        let machine = Tokens::at(root).machine()?;
        let clone = [machine.as_bytes(), root.as_os_str().as_encoded_bytes()].concat();
        Ok(if self.is_afar(root)? {
            tokens::digest(clone)[..machine.len()].into()
        } else {
            machine
        })
    }

    /// The project to install files in.
    pub fn to_set_up(&self) -> Result<Project> {
        let found = if self.named()?.is_some() {
            None
        } else {
            Project::find_to_set_up(&project::working_folder()?)?
        };
        found.map_or_else(|| self.here(), Ok)
    }

    /// What `--url` names.
    pub fn address(&self) -> Result<Option<Address>> {
        let Some(url) = self.url.as_deref().map(|url| url.trim().to_owned()) else {
            return Ok(None);
        };
        match url.split_once("://").map(|(scheme, _)| scheme) {
            Some("http" | "https") => Ok(Some(Address::Serve { url })),
            Some("ws" | "wss") => {
                let namespace = env::var("III_NAMESPACE").ok().filter(|name| !name.is_empty());
                Ok(Some(Address::Worker { url, namespace }))
            }
            _ => Err(Error::invalid(format!(
                "invalid --url {url}: use http://127.0.0.1:PORT or https://HOST for `kanban serve`, or ws://HOST:PORT for an engine"
            ))),
        }
    }

    fn named(&self) -> Result<Option<Project>> {
        let variable = env::var_os(super::assignment::PROJECT).filter(|folder| !folder.is_empty());
        let folder = self.project.clone().or(variable.map(PathBuf::from));
        let project = folder.map(|folder| match dunce::canonicalize(&folder) {
            Ok(real) if real.is_dir() => Project::at(&real),
            _ => Err(Error::invalid(format!(
                "invalid project: there is no folder {}",
                folder.display()
            ))),
        });
        project.transpose()
    }
}
