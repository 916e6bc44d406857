//! This program's own file, from which it starts its other processes.
//!
//! An upgrade can replace that file under a running owner or run, and cleaning the cache of `npx` or
//! `uvx` removes it. So it is held open, and copied to the state folder once it has lost its name.

use std::io::{self, Read, Seek};
use std::path::{self, Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use parking_lot::Mutex;
use same_file::Handle;

use crate::{files, home};

/// Absent if the file cannot be read, in which case its name has to do.
static HELD: LazyLock<Mutex<Option<Held>>> =
    LazyLock::new(|| env::current_exe().and_then(Held::at).ok().into());

struct Held {
    path: PathBuf,
    file: Handle,
}

/// For the start of the process, while the name still leads to this program.
pub fn hold() {
    LazyLock::force(&HELD);
}

/// Where this very version can be started now. Ask again for each start.
pub fn path() -> io::Result<PathBuf> {
    let mut held = HELD.lock();
    let Some(held) = &mut *held else { return env::current_exe() };
    if !Handle::from_path(&held.path).is_ok_and(|present| present == held.file) {
        *held = held.copy()?;
    }
    Ok(held.path.clone())
}

/// Where this version's copy is, once there is one.
pub fn path_of_copy() -> io::Result<PathBuf> {
    let folder = home::state_folder().join("versions").join(env!("CARGO_PKG_VERSION"));
    path::absolute(folder.join("kanban").with_extension(env::consts::EXE_EXTENSION))
}

/// Makes that copy now.
pub fn keep_copy() -> io::Result<()> {
    let unreadable = || io::Error::other("cannot read kanban's own file");
    HELD.lock().as_mut().ok_or_else(unreadable)?.copy().map(drop)
}

impl Held {
    fn at(path: PathBuf) -> io::Result<Self> {
        Ok(Self { file: Handle::from_path(&path)?, path })
    }

    fn copy(&mut self) -> io::Result<Self> {
        let path = path_of_copy()?;
        self.write_to(&path).map_err(|cause| {
            let problem = format!("cannot keep a copy of kanban at {}: {cause}", path.display());
            io::Error::new(cause.kind(), problem)
        })?;
        Self::at(path)
    }

    fn write_to(&mut self, path: &Path) -> io::Result<()> {
        let (file, mut content) = (self.file.as_file_mut(), Vec::new());
        file.rewind()?;
        file.read_to_end(&mut content)?;
        if !fs::read(path).is_ok_and(|present| present == content) {
            files::create_private_folder(&home::state_folder())?;
            path.parent().map(fs::create_dir_all).transpose()?;
            files::replace(path, &content)?;
        }
        #[cfg(unix)]
        fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        Ok(())
    }
}
