//! The tokens by which a board knows who calls. They are kept in the user's state folder.

pub mod invitations;
mod notices;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use uuid::Uuid;

use crate::error::{Error, Result};
use crate::owner::Owner;
use crate::{files, home, text};
pub use notices::Notice;

pub const VARIABLE: &str = "KANBAN_TOKEN";
const STORED: &str = "tokens";
const OF_OWNER: &str = "kanban_owner_";
const OF_ATTEMPT: &str = "kanban_attempt_";

/// One account's tokens.
#[derive(Clone)]
pub struct Tokens {
    pub folder: PathBuf,
}

pub fn from_environment() -> Option<String> {
    text::given(&env::var(VARIABLE).ok()).map(str::to_owned)
}

pub fn is_of_attempt(token: &str) -> bool {
    token.starts_with(OF_ATTEMPT)
}

pub fn new_for_attempt() -> String {
    format!("{OF_ATTEMPT}{}", new_secret())
}

/// An attempt's id is a hash of its token. So a board knows the token of any machine's attempt,
/// and stores none.
pub fn attempt_of(token: &str) -> Uuid {
    let mut bytes = uuid::Bytes::default();
    bytes.copy_from_slice(&Sha256::digest(token)[..size_of::<uuid::Bytes>()]);
    uuid::Builder::from_random_bytes(bytes).into_uuid()
}

/// Whether this process has an attempt's token.
pub fn is_under_run() -> bool {
    from_environment().is_some_and(|token| is_of_attempt(&token))
}

/// For a command that would hand out, or use, more than an attempt's rights.
pub fn expect_no_attempt(command: &str) -> Result<()> {
    if is_under_run() {
        let problem = format!("an agent under `kanban run` cannot use `kanban {command}`");
        return Err(Error::forbidden(problem));
    }
    Ok(())
}

/// The named person whose token this process has.
pub fn person_of_environment() -> Option<String> {
    invitations::name_in(&from_environment()?)
}

/// For a command that acts by the owner's files, whatever token it was given.
pub fn expect_owner(command: &str) -> Result<()> {
    expect_no_attempt(command)?;
    person_of_environment().map_or(Ok(()), |person| {
        Err(Error::forbidden(format!(
            "only the board's owner can use `kanban {command}`, and {VARIABLE} is a login of {person}"
        )))
    })
}

/// Short enough for a link.
pub fn new_code() -> String {
    new_secret()[..32].into()
}

pub fn new_secret() -> String {
    format!("{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple())
}

/// Secrets are compared by this, so that the time of a comparison tells nothing of them.
pub fn digest(secret: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(secret))
}

impl Tokens {
    pub fn of_this_account() -> Self {
        Self { folder: home::state_folder() }
    }

    /// Those that the owner uses. A host may start a command with less of the environment.
    pub fn of(owner: Option<&Owner>) -> Self {
        let folder = owner.and_then(|owner| owner.state_folder.clone());
        folder.map_or_else(Self::of_this_account, |folder| Self { folder })
    }

    /// Those of whoever has owned the project's board last.
    pub fn at(root: &Path) -> Self {
        Self::of(Owner::last(root).as_ref())
    }

    /// What no confined command may read.
    pub fn secret_folders(&self) -> Vec<PathBuf> {
        let own = [STORED, notices::FOLDER].map(|name| self.folder.join(name));
        own.into_iter().chain(home::config_folder()).collect()
    }

    /// The owner's token for the project in `root`, made on first use.
    pub fn for_project(&self, root: &Path) -> Result<String> {
        self.secret(&name_of_project(root))
    }

    /// A name for this account on this machine, which a board can store.
    pub fn machine(&self) -> Result<String> {
        Ok(digest(self.secret("machine")?)[..12].into())
    }

    fn secret(&self, name: &str) -> Result<String> {
        let folder = self.folder.join(STORED);
        let file = folder.join(name);
        let read = || {
            files::create_private_folder(&self.folder)?;
            if !file.exists() {
                fs::create_dir_all(&folder)?;
                let mut draft = NamedTempFile::new_in(&folder)?;
                writeln!(draft, "{OF_OWNER}{}", new_secret())?;
                draft.as_file().sync_all()?;
                // Of two that race, the first wins.
                draft.persist_noclobber(&file).ok();
            }
            let token = text::read(&file)?.trim().to_owned();
            let is_whole = token.strip_prefix(OF_OWNER).is_some_and(|secret| secret.len() >= 32);
            is_whole.then_some(token).ok_or_else(|| io::Error::other("it holds no token"))
        };
        read().map_err(|cause| {
            Error::unavailable(format!(
                "cannot use the board's token {}: {cause}; remove that file, or set XDG_STATE_HOME to a folder of yours",
                file.display()
            ))
        })
    }

    /// Tells this account's commands which token to send to the port. Drop it before the port.
    pub fn announce(&self, port: u16, token: &str) -> io::Result<Notice> {
        Notice::post(
            &self.folder,
            &format!("port-{port}-{}-", std::process::id()),
            token.as_bytes(),
        )
    }

    /// The token of the board that this account serves on the port at this moment, if it does.
    pub fn for_port(&self, port: u16, pid: Option<u32>) -> Option<String> {
        let pid = pid.map(|pid| format!("{pid}-")).unwrap_or_default();
        String::from_utf8(Notice::read(&self.folder, &format!("port-{port}-{pid}"))?).ok()
    }

    /// On this machine, the attempt is alive for as long as the notice is held.
    pub fn announce_attempt(&self, attempt: &str) -> io::Result<Notice> {
        Notice::post(&self.folder, &subject_of(attempt), b"")
    }

    pub fn is_alive(&self, attempt: &str) -> bool {
        Notice::is_posted(&self.folder, &subject_of(attempt))
    }

    /// The run is at work for as long as the notice is held.
    pub fn announce_run(&self, runner: &str) -> io::Result<Notice> {
        Notice::post(&self.folder, &subject_of_run(runner), b"")
    }

    pub fn is_running(&self, runner: &str) -> bool {
        Notice::is_posted(&self.folder, &subject_of_run(runner))
    }
}

fn name_of_project(root: &Path) -> String {
    digest(root.as_os_str().as_encoded_bytes())[..32].into()
}

fn subject_of(attempt: &str) -> String {
    format!("attempt-{attempt}-")
}

fn subject_of_run(runner: &str) -> String {
    format!("run-{}-", &digest(runner)[..16])
}
