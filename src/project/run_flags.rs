//! The flags of the last run, under which its work is checked and landed after it has ended.

use std::{fs, io};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Project;
use crate::settings::{self, RUN};
use crate::{files, text};

const KIND: &str = "flags";

#[derive(Serialize, Deserialize)]
struct Flag {
    name: String,
    value: Value,
    /// What `kanban.yaml` said then. A change there is the later word.
    overrode: Value,
}

impl Project {
    pub fn note_run_flags(&self, flags: &Map<String, Value>) -> io::Result<()> {
        let (stored, Some(file)) = (settings::stored_in(&self.root)?, self.private_file(KIND))
        else {
            return Ok(());
        };
        let flags = flags.clone().into_iter();
        let flags =
            flags.map(|(name, value)| Flag { overrode: stored[RUN][&name].clone(), name, value });
        file.parent().map(fs::create_dir_all).transpose()?;
        files::replace(&file, &serde_json::to_vec_pretty(&Vec::from_iter(flags))?)
    }

    /// One value under `run`, for the board's owner.
    pub fn run_setting(&self, name: &str) -> Option<String> {
        let run = settings::stored_in(&self.root).unwrap_or_default()[RUN].clone();
        let value = text::of_scalar(self.run_flags(&run).get(name).unwrap_or(&run[name]));
        text::given(&value).map(str::to_owned)
    }

    /// Those that still hold against `run`, the section of `kanban.yaml`.
    pub fn run_flags(&self, run: &Value) -> Map<String, Value> {
        let noted = self.private_file(KIND).and_then(|file| fs::read(file).ok());
        let flags: Vec<Flag> =
            noted.and_then(|noted| serde_json::from_slice(&noted).ok()).unwrap_or_default();
        let holding = flags.into_iter().filter(|flag| run[&flag.name] == flag.overrode);
        holding.map(|flag| (flag.name, flag.value)).collect()
    }
}
