//! The file operations that the store needs, behind a trait so that tests can fail each one.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::thread;
use std::time::{Duration, SystemTime};

use crate::files::{self, unless_missing};

/// The coarsest tick of file times on the usual file systems.
const TICK: Duration = Duration::from_millis(20);
/// Freeing a file's blocks takes noticeable time from about here.
const LARGE_FILE: u64 = 128 << 10;

/// What `stat` tells about a file: enough to see that it has changed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fingerprint {
    pub inode: u64,
    pub len: u64,
    pub modified: SystemTime,
    /// The inode's change time, which no tool can set back, and which a rename also moves.
    pub touched: (i64, i64),
}

impl Fingerprint {
    /// `None` when there is no such file.
    pub fn of(file: &Path) -> io::Result<Option<Self>> {
        RealDisk.stat(file)
    }

    pub fn is_renamed(&self, original: &Self) -> bool {
        Self { touched: original.touched, ..*self } == *original
    }
}

pub trait Disk: Send + Sync {
    /// `None` when there is no such file.
    fn stat(&self, file: &Path) -> io::Result<Option<Fingerprint>>;
    fn open(&self, file: &Path) -> io::Result<Box<dyn Input>>;
    /// Like all that the store creates, it is for this account alone.
    fn create(&self, file: &Path) -> io::Result<Box<dyn Output>>;
    /// Succeeds when it exists.
    fn create_folder(&self, folder: &Path) -> io::Result<()>;
    /// Shuts other accounts out of what git or an earlier release made.
    fn make_private(&self, _path: &Path) {}
    /// Gives a plain file a second name, or else a copy, in place of what is at `to`.
    fn duplicate(&self, _from: &Path, _to: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
    /// Overwrites a file in place, with no sync: cheap, and not safe from a crash.
    fn jot(&self, file: &Path, bytes: &[u8]) -> io::Result<()>;
    fn rename(&self, from: &Path, to: &Path) -> io::Result<Replaced>;
    /// Succeeds when there is no such file.
    fn remove(&self, file: &Path) -> io::Result<()>;
    /// Makes a file's content, or a folder's entries, durable.
    fn sync(&self, path: &Path) -> io::Result<()>;
    fn list(&self, folder: &Path) -> io::Result<Vec<String>>;
    fn pause(&self, duration: Duration);
    /// Waits until a further edit of the file would show in its fingerprint.
    fn settle(&self, file: &Fingerprint);
}

pub trait Input: Read + Seek + Send {}

impl<T: Read + Seek + Send> Input for T {}

pub trait Output: Write + Send {
    fn sync(&mut self) -> io::Result<()>;
    fn truncate(&mut self, len: u64) -> io::Result<()>;
    /// Readies the finished file to take the place of `original`.
    fn stand_in_for(&mut self, original: &Path) -> io::Result<()>;
}

/// The file that a rename displaced. Freeing it delays a sync, so keep this until after that.
#[derive(Default)]
pub struct Replaced(Option<File>);

impl Drop for Replaced {
    fn drop(&mut self) {
        // Whoever closes the file last pays for freeing it, and that must not be the writer.
        if let Some(file) = self.0.take() {
            drop(thread::Builder::new().spawn(move || drop(file)));
        }
    }
}

pub struct RealDisk;

impl Disk for RealDisk {
    fn stat(&self, file: &Path) -> io::Result<Option<Fingerprint>> {
        let Some(metadata) = unless_missing(fs::metadata(file))? else {
            return Ok(None);
        };
        #[cfg(unix)]
        let (inode, touched) = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), (metadata.ctime(), metadata.ctime_nsec()))
        };
        #[cfg(not(unix))]
        let (inode, touched) = (0, (0, 0));
        Ok(Some(Fingerprint {
            inode,
            len: metadata.len(),
            modified: metadata.modified()?,
            touched,
        }))
    }

    fn open(&self, file: &Path) -> io::Result<Box<dyn Input>> {
        Ok(Box::new(File::open(file)?))
    }

    fn create(&self, file: &Path) -> io::Result<Box<dyn Output>> {
        Ok(Box::new(files::open_private(file, File::options().write(true).truncate(true))?))
    }

    fn create_folder(&self, folder: &Path) -> io::Result<()> {
        files::create_private_folder(folder)
    }

    fn make_private(&self, path: &Path) {
        files::make_private(path);
    }

    fn duplicate(&self, from: &Path, to: &Path) -> io::Result<()> {
        if !fs::symlink_metadata(from)?.is_file() {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        self.remove(to)?;
        let linked = fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop));
        linked.inspect_err(|_| drop(self.remove(to)))
    }

    fn jot(&self, file: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut file = files::open_private(file, File::options().write(true))?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<Replaced> {
        let is_large = fs::metadata(to).is_ok_and(|replaced| replaced.len() > LARGE_FILE);
        let replaced = (cfg!(unix) && is_large).then(|| File::open(to).ok()).flatten();
        files::rename_when_free(to, || fs::rename(from, to)).map(|()| Replaced(replaced))
    }

    fn remove(&self, file: &Path) -> io::Result<()> {
        unless_missing(fs::remove_file(file)).map(drop)
    }

    #[cfg(not(windows))]
    fn sync(&self, path: &Path) -> io::Result<()> {
        files::sync(&File::open(path)?, File::sync_all)
    }

    /// Windows flushes only what is open for writing, and opens a folder only with this flag.
    #[cfg(windows)]
    fn sync(&self, path: &Path) -> io::Result<()> {
        use std::os::windows::fs::OpenOptionsExt;
        const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
        let opened =
            File::options().write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path);
        // NTFS can flush a folder; not every share can.
        opened
            .and_then(|file| file.sync_all())
            .or_else(|cause| path.is_dir().then_some(()).ok_or(cause))
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(folder)?;
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }

    fn pause(&self, duration: Duration) {
        thread::sleep(duration);
    }

    fn settle(&self, file: &Fingerprint) {
        thread::sleep(TICK.saturating_sub(file.modified.elapsed().unwrap_or(TICK)));
    }
}

impl Output for File {
    fn sync(&mut self) -> io::Result<()> {
        files::sync(self, Self::sync_data)
    }

    fn truncate(&mut self, len: u64) -> io::Result<()> {
        self.set_len(len)
    }

    fn stand_in_for(&mut self, original: &Path) -> io::Result<()> {
        let model = unless_missing(fs::metadata(original))?.map_or_else(|| new_file(original), Ok);
        // Some mounts refuse both; the board is still right without them.
        model.and_then(|model| files::share_like(self, &model)).ok();
        // Dated a tick back, so that an edit within this very tick changes the fingerprint.
        self.set_modified(SystemTime::now() - TICK).ok();
        Ok(())
    }
}

/// What the umask and the folder make of a file that is created beside `place`.
fn new_file(place: &Path) -> io::Result<fs::Metadata> {
    let folder = place.parent().unwrap_or(place);
    tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?.as_file().metadata()
}
