//! `kanban.yaml`, and the calls by which the settings form reads and saves it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use async_trait::async_trait;
use notify::RecommendedWatcher;
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use tokio::sync::{Notify, watch};

use crate::api::{FrontEnd, Service};
use crate::error::{Code, Error, Result};
use crate::settings::{self, Settings};
use crate::store::Fingerprint;
use crate::{files, text, yaml};

/// An editor's save is several events, and the file is empty or missing between them.
const SETTLE: Duration = Duration::from_millis(100);
const LOOK_EVERY: Duration = Duration::from_secs(2);

pub struct SettingsFile {
    first_root: PathBuf,
    /// Knows where the project is now.
    service: OnceLock<Weak<Service>>,
    has_existed: AtomicBool,
    /// The file as it was last loaded.
    seen: Mutex<Option<Fingerprint>>,
    reloads: watch::Sender<()>,
}

#[async_trait]
impl FrontEnd for SettingsFile {
    fn configuration_id(&self) -> &str {
        "kanban"
    }

    async fn stored_settings(&self) -> Result<Value, String> {
        let stored = self.stored().map_err(|cause| cause.to_string())?;
        // A file that is away for a moment must not turn the server to the default board.
        if self.has_existed.fetch_or(stored.is_some(), Ordering::Relaxed) && stored.is_none() {
            return Err(format!(
                "{} is missing or empty; restart to use the defaults",
                self.file().display()
            ));
        }
        Ok(stored.unwrap_or_default())
    }

    async fn directory(&self) -> Option<Result<Value, String>> {
        None
    }
}

impl SettingsFile {
    pub fn new(root: &Path) -> Self {
        Self {
            first_root: root.to_owned(),
            service: OnceLock::new(),
            has_existed: false.into(),
            seen: Mutex::default(),
            reloads: watch::Sender::new(()),
        }
    }

    /// The file's value; the defaults while there is none.
    pub fn read(&self) -> io::Result<Value> {
        Ok(self.stored()?.unwrap_or_else(|| Settings::default().to_stored()))
    }

    fn file(&self) -> PathBuf {
        self.root().join(settings::FILE_NAME)
    }

    fn root(&self) -> PathBuf {
        let service = self.service.get().and_then(Weak::upgrade);
        let root = service.map(|service| service.store.peek().state.paths.root.clone());
        root.unwrap_or_else(|| self.first_root.clone())
    }

    fn stored(&self) -> io::Result<Option<Value>> {
        Ok(Some(settings::stored_in(&self.root())?).filter(|stored| !stored.is_null()))
    }

    /// Creates the file from `--config`, on the first start only.
    pub fn seed(&self, seed_file: &Path) -> io::Result<()> {
        if self.file().exists() {
            tracing::info!(
                "{} exists, so {} is not used",
                self.file().display(),
                seed_file.display()
            );
            return Ok(());
        }
        yaml::read(seed_file)?;
        self.write(&settings::seed(Some(seed_file)))
    }

    /// Is marked changed after each reload.
    pub fn reloads(&self) -> watch::Receiver<()> {
        self.reloads.subscribe()
    }

    /// Reloads on every change, for as long as the result is kept.
    pub fn follow(self: &Arc<Self>, service: Arc<Service>) -> Vec<RecommendedWatcher> {
        self.service.get_or_init(|| Arc::downgrade(&service));
        *self.seen() = self.fingerprint();
        let file = self.file();
        let changed = Arc::new(Notify::new());
        let target = dunce::canonicalize(&file).ok().filter(|target| *target != file);
        let watchers = target.iter().chain([&file]).filter_map(|file| {
            let changed = changed.clone();
            crate::watch::file(file, move || changed.notify_one())
        });
        let watchers = watchers.collect();
        let settings = self.clone();
        tokio::spawn(async move {
            loop {
                if tokio::time::timeout(LOOK_EVERY, changed.notified()).await.is_ok() {
                    tokio::time::sleep(SETTLE).await;
                    settings.reload(&service).await;
                }
                settings.catch_up(&service).await;
            }
        });
        watchers
    }

    /// Loads an edit that no event has told of: some mounts have none.
    pub async fn catch_up(&self, service: &Service) {
        if self.fingerprint() != *self.seen() {
            tokio::time::sleep(SETTLE).await;
            self.reload(service).await;
        }
    }

    /// Answers `configuration::<verb>` as an engine would.
    pub async fn answer(&self, verb: &str, request: Value, service: &Service) -> Result<Value> {
        let id = self.configuration_id();
        if request["id"] != id {
            return Err(Error::invalid(format!(
                "invalid id: the only configuration here is {id:?}"
            )));
        }
        let unusable = |cause: io::Error| Error::unavailable(cause.to_string());
        match (verb, &request["value"]) {
            ("schema", _) => Ok(json!({ "id": id, "schema": Settings::schema() })),
            ("get", _) => Ok(json!({ "id": id, "value": self.read().map_err(unusable)? })),
            ("set", value @ Value::Object(_)) => {
                // Reading first also spares a file that someone has half edited.
                let old = self.read().map_err(unusable)?;
                if request.get("expected").is_some_and(|expected| *expected != old) {
                    let message = format!(
                        "{} has changed since it was read; read it again",
                        self.file().display()
                    );
                    return Err(Error::new(Code::Conflict, message));
                }
                if value.get(settings::RUN).is_some_and(|run| *run != old[settings::RUN]) {
                    return Err(Error::forbidden(
                        "run names commands, so it is changed only in the file",
                    ));
                }
                let mut value = value.clone();
                old.get(settings::RUN).inspect(|run| value[settings::RUN] = Value::clone(run));
                let value = &value;
                // Applied before it is saved, or the next start would fail on refused settings.
                yaml::print(value)
                    .map_err(|cause| Error::invalid(format!("invalid value: {cause}")))?;
                service.apply(value).await.map_err(Error::invalid)?;
                let saved = self.write(value);
                self.reload(service).await;
                saved.map_err(unusable)?;
                Ok(json!({ "old_value": old, "new_value": value }))
            }
            ("set", _) => Err(Error::invalid("invalid value: expected the settings as an object")),
            _ => Err(Error::new(
                Code::FunctionNotFound,
                "function not found: configuration has get, set and schema",
            )),
        }
    }

    async fn reload(&self, service: &Service) {
        let file = self.fingerprint();
        service.reload_settings().await;
        *self.seen() = file;
        self.reloads.send_replace(());
    }

    fn fingerprint(&self) -> Option<Fingerprint> {
        Fingerprint::of(&self.file()).ok().flatten()
    }

    fn seen(&self) -> MutexGuard<'_, Option<Fingerprint>> {
        self.seen.lock()
    }

    fn write(&self, value: &Value) -> io::Result<()> {
        let original = files::unless_missing(text::read(&self.file()))?.unwrap_or_default();
        files::replace(&self.file(), yaml::edit(&original, value)?.as_bytes()).map_err(|cause| {
            io::Error::new(cause.kind(), format!("cannot write {}: {cause}", self.file().display()))
        })
    }
}
