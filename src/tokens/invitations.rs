//! The logins of a project's named people: a file for each link and token, named by its hash.
//!
//! The folder is the only state, so a command changes it with or without a server, and a server
//! sees each change at its next look.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};

use super::{STORED, Tokens, digest, name_of_project, new_secret};
use crate::error::{Error, Result};
use crate::files::{self, unless_missing};

pub const LINK_LASTS: Duration = Duration::from_secs(3 * 24 * 3600);
const OF_PERSON: &str = "kanban_person_";
const LINK: &str = "link-";
const TOKEN: &str = "token-";
const PUBLIC_URL: &str = "public-url";

pub struct Invitations {
    state: PathBuf,
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Record {
    name: String,
    made: SystemTime,
}

impl Record {
    fn read(file: &Path) -> io::Result<Self> {
        Ok(serde_json::from_slice(&fs::read(file)?)?)
    }

    fn is_fresh(&self) -> bool {
        !self.made.elapsed().is_ok_and(|age| age >= LINK_LASTS)
    }
}

/// What one person has.
#[derive(Default, Serialize)]
pub struct Access {
    /// Tokens, and browsers that are logged in.
    pub logins: usize,
    pub unused_links: usize,
}

/// The name that a person's token bears, for its holder's commands. A board goes by its own record.
pub fn name_in(token: &str) -> Option<String> {
    let (name, _) = token.strip_prefix(OF_PERSON)?.rsplit_once('_')?;
    String::from_utf8(URL_SAFE_NO_PAD.decode(name).ok()?).ok()
}

fn new_token(name: &str) -> String {
    format!("{OF_PERSON}{}_{}", URL_SAFE_NO_PAD.encode(name), new_secret())
}

impl Tokens {
    pub fn invitations(&self, root: &Path) -> Invitations {
        let folder = self.folder.join(STORED).join(format!("{}-people", name_of_project(root)));
        Invitations { state: self.folder.clone(), folder }
    }
}

impl Invitations {
    pub fn issue_token(&self, name: &str) -> Result<String> {
        let token = new_token(name);
        self.keep(TOKEN, &token, name, SystemTime::now()).map(|()| token)
    }

    /// The code of a link.
    pub fn issue_code(&self, name: &str) -> Result<String> {
        let code = super::new_code();
        self.keep(LINK, &code, name, SystemTime::now()).map(|()| code)
    }

    /// Turns a link into a token. It is one rename, so of two who race, one gets it.
    pub fn redeem(&self, code: &str) -> Option<String> {
        let link = self.file(LINK, code);
        let token = new_token(&Record::read(&link).ok().filter(Record::is_fresh)?.name);
        fs::rename(link, self.file(TOKEN, &token)).ok()?;
        self.sync();
        Some(token)
    }

    /// Whose token it is. An error says nothing of that, and so must log nobody out.
    pub fn holder(&self, token: &str) -> Result<Option<String>> {
        unless_missing(Record::read(&self.file(TOKEN, token)).map(|record| record.name))
            .map_err(|cause| Error::unavailable(format!("cannot check the login: {cause}")))
    }

    pub fn list(&self) -> Result<BTreeMap<String, Access>> {
        let mut people = BTreeMap::<_, Access>::new();
        for (file, record) in self.records()? {
            if file.starts_with(TOKEN) {
                people.entry(record.name).or_default().logins += 1;
            } else if record.is_fresh() {
                people.entry(record.name).or_default().unused_links += 1;
            }
        }
        Ok(people)
    }

    pub fn revoke(&self, name: &str) -> Result<()> {
        // The second pass finds the token of a link that was redeemed during the first.
        for _ in 0..2 {
            for (file, _) in self.records()?.into_iter().filter(|(_, own)| own.name == name) {
                unless_missing(fs::remove_file(self.folder.join(file)))
                    .map_err(|cause| self.unusable(&cause))?;
            }
        }
        self.sync();
        Ok(())
    }

    /// Where links lead while no server says so.
    pub fn last_public_url(&self) -> Option<String> {
        fs::read_to_string(self.folder.join(PUBLIC_URL)).ok()
    }

    pub fn note_public_url(&self, url: Option<&str>) -> io::Result<()> {
        let file = self.folder.join(PUBLIC_URL);
        match url {
            Some(url) => self.prepare().and_then(|()| files::replace(&file, url.as_bytes())),
            None => unless_missing(fs::remove_file(file)).map(drop),
        }
    }

    fn keep(&self, kind: &str, secret: &str, name: &str, made: SystemTime) -> Result<()> {
        let write = || {
            self.prepare()?;
            let record = serde_json::to_vec(&Record { name: name.into(), made })?;
            files::create(&self.file(kind, secret), &record)
        };
        write().inspect(|()| self.sync()).map_err(|cause| self.unusable(&cause))
    }

    fn records(&self) -> Result<Vec<(String, Record)>> {
        let read = || {
            let mut records = Vec::new();
            for entry in unless_missing(fs::read_dir(&self.folder))?.into_iter().flatten() {
                let file = entry?.file_name().to_string_lossy().into_owned();
                if file.starts_with(LINK) || file.starts_with(TOKEN) {
                    let record = unless_missing(Record::read(&self.folder.join(&file)))?;
                    records.extend(record.map(|record| (file, record)));
                }
            }
            Ok(records)
        };
        read().map_err(|cause| self.unusable(&cause))
    }

    fn prepare(&self) -> io::Result<()> {
        files::create_private_folder(&self.state)?;
        files::create_private_folder(&self.folder)
    }

    /// Lest a power cut bring a revoked login back. Not every system can sync a folder.
    fn sync(&self) {
        fs::File::open(&self.folder).and_then(|folder| folder.sync_all()).ok();
    }

    fn file(&self, kind: &str, secret: &str) -> PathBuf {
        self.folder.join(format!("{kind}{}", digest(secret)))
    }

    fn unusable(&self, cause: &io::Error) -> Error {
        Error::unavailable(format!("cannot use the logins in {}: {cause}", self.folder.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_works_once_and_for_three_days() {
        let state = tempfile::tempdir().unwrap();
        let invitations = Tokens { folder: state.path().into() }.invitations(Path::new("project"));
        let start = SystemTime::now() - LINK_LASTS;
        invitations.keep(LINK, "late", "Zoë", start).unwrap();
        invitations.keep(LINK, "in time", "Zoë", start + Duration::from_secs(3600)).unwrap();

        assert_eq!(invitations.holder("in time").unwrap(), None);
        let token = invitations.redeem("in time").unwrap();
        assert_eq!(invitations.holder(&token).unwrap().as_deref(), Some("Zoë"));
        assert_eq!(name_in(&token).as_deref(), Some("Zoë"));
        assert_eq!(
            ["in time", "late", &token].map(|code| invitations.redeem(code)),
            [None, None, None]
        );
    }
}
