//! A disk that knows what has been synced, can fail any one operation, and can lose power.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use crate::store::disk::{Disk, Fingerprint, Input, Output, Replaced};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fault {
    /// The operation fails and does nothing.
    Fails,
    /// It fails after doing part of its work: half a write, or a whole sync.
    CutShort,
    /// It and everything after it never happen.
    Dies,
}

#[derive(Clone, Default)]
pub struct MemoryDisk(Arc<Mutex<State>>);

type Names = BTreeMap<PathBuf, usize>;

#[derive(Clone, Default)]
struct State {
    inodes: Vec<Inode>,
    names: Names,
    durable_names: Names,
    /// Changes to folders that no sync has covered. Each is atomic, and any may be lost.
    unsynced: Vec<Vec<(PathBuf, Option<usize>)>>,
    operations: usize,
    fault: Option<(usize, Fault)>,
    largest_file: Option<usize>,
    time: u64,
    paused: Duration,
    /// Another program saves this file just before the operation with this number.
    ambush: Option<(usize, PathBuf, Vec<u8>)>,
}

#[derive(Clone, Default)]
struct Inode {
    bytes: Vec<u8>,
    durable: Vec<u8>,
    modified: u64,
}

impl MemoryDisk {
    pub fn plan(&self, operations_from_now: usize, fault: Fault) {
        let mut state = self.lock();
        state.fault = Some((state.operations + operations_from_now, fault));
    }

    pub fn ambush(&self, operations_from_now: usize, file: &str, content: Vec<u8>) {
        let mut state = self.lock();
        state.ambush = Some((state.operations + operations_from_now, file.into(), content));
    }

    pub fn has_struck(&self) -> bool {
        let state = self.lock();
        state.fault.is_some_and(|(at, _)| state.operations > at)
    }

    pub fn is_ambush_pending(&self) -> bool {
        self.lock().ambush.is_some()
    }

    pub fn limit_file_size(&self, bytes: Option<usize>) {
        self.lock().largest_file = bytes;
    }

    pub fn paused(&self) -> Duration {
        self.lock().paused
    }

    /// What the next process finds after this one is killed.
    pub fn after_kill(&self) -> Self {
        Self(Arc::new(Mutex::new(State { fault: None, ..self.lock().clone() })))
    }

    /// What is left after a power cut. The bits of `luck` choose the unsynced changes that last.
    pub fn after_power_cut(&self, mut luck: u64) -> Self {
        let mut lucky = || {
            luck = luck.rotate_right(1);
            luck >> 63 == 1
        };
        let old = self.lock().clone();
        let mut names = old.durable_names;
        old.unsynced.iter().filter(|_| lucky()).for_each(|change| apply(&mut names, change));
        let inodes = old.inodes.into_iter().map(|inode| {
            let bytes = match inode.bytes.strip_prefix(&*inode.durable) {
                Some(tail) if lucky() => [&inode.durable, &tail[..tail.len() / 2]].concat(),
                _ => inode.durable,
            };
            Inode { durable: bytes.clone(), bytes, ..inode }
        });
        let inodes = inodes.collect();
        let state = State {
            inodes,
            durable_names: names.clone(),
            names,
            time: old.time,
            ..State::default()
        };
        Self(Arc::new(Mutex::new(state)))
    }

    /// All that tells two disks apart after a power cut.
    pub fn image(&self) -> Vec<(PathBuf, usize, Vec<u8>)> {
        let state = self.lock();
        state
            .names
            .iter()
            .map(|(path, inode)| (path.clone(), *inode, state.inodes[*inode].bytes.clone()))
            .collect()
    }

    pub fn content(&self, file: &str) -> Option<Vec<u8>> {
        let state = self.lock();
        Some(state.inodes[*state.names.get(Path::new(file))?].bytes.clone())
    }

    /// Saves a file durably, as another program would.
    pub fn put(&self, file: &str, content: impl Into<Vec<u8>>) {
        self.lock().put(file.into(), content.into());
    }

    pub fn delete(&self, file: &str) {
        self.lock().change(vec![(file.into(), None)]);
    }

    pub fn files(&self) -> Vec<String> {
        self.lock().names.keys().map(|path| path.to_string_lossy().replace('\\', "/")).collect()
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    /// Counts one operation. `work` is told whether it is being cut short.
    fn operate<T>(&self, work: impl FnOnce(&mut State, bool) -> io::Result<T>) -> io::Result<T> {
        let mut state = self.lock();
        let number = state.operations;
        state.operations += 1;
        if let Some((_, file, content)) = state.ambush.take_if(|(at, ..)| *at == number) {
            state.put(file, content);
        }
        let failure = Err(io::Error::other("injected fault"));
        match state.fault {
            Some((at, Fault::Dies)) if number >= at => failure,
            Some((at, Fault::Fails)) if number == at => failure,
            Some((at, Fault::CutShort)) if number == at => work(&mut state, true).and(failure),
            _ => work(&mut state, false),
        }
    }

    /// An operation that cannot be done in part.
    fn atomically<T>(&self, work: impl FnOnce(&mut State) -> io::Result<T>) -> io::Result<T> {
        self.operate(
            |state, is_cut| {
                if is_cut { Err(io::Error::other("injected fault")) } else { work(state) }
            },
        )
    }
}

fn apply(names: &mut Names, change: &[(PathBuf, Option<usize>)]) {
    for (path, inode) in change {
        match inode {
            Some(inode) => names.insert(path.clone(), *inode),
            None => names.remove(path),
        };
    }
}

impl State {
    fn inode(&self, file: &Path) -> io::Result<usize> {
        self.names.get(file).copied().ok_or(io::ErrorKind::NotFound.into())
    }

    fn change(&mut self, change: Vec<(PathBuf, Option<usize>)>) {
        apply(&mut self.names, &change);
        self.unsynced.push(change);
    }

    fn create(&mut self, file: &Path, bytes: Vec<u8>) -> usize {
        self.time += 1;
        self.inodes.push(Inode { bytes, durable: Vec::new(), modified: self.time });
        self.change(vec![(file.into(), Some(self.inodes.len() - 1))]);
        self.inodes.len() - 1
    }

    fn put(&mut self, file: PathBuf, content: Vec<u8>) {
        let inode = self.create(&file, content.clone());
        self.inodes[inode].durable = content;
        self.sync_folder(file.parent().unwrap());
    }

    fn sync_folder(&mut self, folder: &Path) {
        let is_in_folder = |change: &mut Vec<(PathBuf, _)>| {
            change.iter().any(|(path, _)| path.parent() == Some(folder))
        };
        let synced: Vec<_> = self.unsynced.extract_if(.., is_in_folder).collect();
        for change in synced {
            apply(&mut self.durable_names, &change);
            // A rename that lasts cannot be followed by the earlier creation of its source.
            if let [(source, None), _] = &change[..] {
                self.unsynced.retain(|earlier| earlier[0].0 != *source);
            }
        }
    }
}

impl Disk for MemoryDisk {
    fn stat(&self, file: &Path) -> io::Result<Option<Fingerprint>> {
        self.atomically(|state| {
            Ok(state.names.get(file).map(|number| Fingerprint {
                inode: *number as u64,
                len: state.inodes[*number].bytes.len() as u64,
                modified: SystemTime::UNIX_EPOCH
                    + Duration::from_secs(state.inodes[*number].modified),
                touched: (0, 0),
            }))
        })
    }

    fn open(&self, file: &Path) -> io::Result<Box<dyn Input>> {
        let inode = self.atomically(|state| state.inode(file))?;
        Ok(Box::new(OpenForReading { disk: self.clone(), inode, position: 0 }))
    }

    fn create(&self, file: &Path) -> io::Result<Box<dyn Output>> {
        let inode = self.operate(|state, _| Ok(state.create(file, Vec::new())))?;
        Ok(Box::new(OpenForWriting(self.clone(), inode)))
    }

    fn create_folder(&self, _: &Path) -> io::Result<()> {
        self.atomically(|_| Ok(()))
    }

    fn jot(&self, file: &Path, bytes: &[u8]) -> io::Result<()> {
        self.atomically(|state| {
            let inode = state.inode(file).unwrap_or_else(|_| state.create(file, Vec::new()));
            state.inodes[inode].bytes = bytes.into();
            Ok(())
        })
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<Replaced> {
        self.atomically(|state| {
            let inode = state.inode(from)?;
            state.change(vec![(from.into(), None), (to.into(), Some(inode))]);
            Ok(Replaced::default())
        })
    }

    fn remove(&self, file: &Path) -> io::Result<()> {
        self.atomically(|state| {
            state.change(vec![(file.into(), None)]);
            Ok(())
        })
    }

    fn sync(&self, path: &Path) -> io::Result<()> {
        self.operate(|state, _| {
            match state.inode(path) {
                Ok(inode) => state.inodes[inode].durable = state.inodes[inode].bytes.clone(),
                Err(_) => state.sync_folder(path),
            }
            Ok(())
        })
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.atomically(|state| {
            let inside = state.names.keys().filter(|path| path.parent() == Some(folder));
            Ok(inside.map(|path| path.file_name().unwrap().to_string_lossy().into()).collect())
        })
    }

    fn pause(&self, duration: Duration) {
        self.lock().paused += duration;
    }

    fn settle(&self, _: &Fingerprint) {}
}

struct OpenForReading {
    disk: MemoryDisk,
    inode: usize,
    position: usize,
}

impl Read for OpenForReading {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self
            .disk
            .atomically(|state| (&state.inodes[self.inode].bytes[self.position..]).read(buffer))?;
        self.position += count;
        Ok(count)
    }
}

impl Seek for OpenForReading {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        assert_eq!(to, SeekFrom::Start(0));
        self.position = 0;
        Ok(0)
    }
}

struct OpenForWriting(MemoryDisk, usize);

impl Write for OpenForWriting {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.operate(|state, is_cut| {
            let held = &mut state.inodes[self.1].bytes;
            let room =
                state.largest_file.map_or(usize::MAX, |largest| largest.saturating_sub(held.len()));
            let count = room.min(if is_cut { bytes.len() / 2 } else { bytes.len() });
            held.extend(&bytes[..count]);
            if room == 0 { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(count) }
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Output for OpenForWriting {
    fn sync(&mut self) -> io::Result<()> {
        self.0.operate(|state, _| {
            state.inodes[self.1].durable = state.inodes[self.1].bytes.clone();
            Ok(())
        })
    }

    fn truncate(&mut self, len: u64) -> io::Result<()> {
        self.0.atomically(|state| {
            state.inodes[self.1].bytes.truncate(len as usize);
            Ok(())
        })
    }

    fn stand_in_for(&mut self, _: &Path) -> io::Result<()> {
        self.0.atomically(|_| Ok(()))
    }
}
