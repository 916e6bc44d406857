//! Writing a small file that a person also edits.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

/// Writes the file whole or not at all, through any link, keeping its permissions.
pub fn replace(file: &Path, content: &[u8]) -> io::Result<()> {
    let file = dunce::canonicalize(file).unwrap_or_else(|_| file.to_owned());
    draft(&Builder::new(), &file, content)?.persist(&file).map(drop).map_err(io::Error::from)
}

/// Writes the file whole or not at all, and fails if there is one already.
pub fn create(file: &Path, content: &[u8]) -> io::Result<()> {
    let draft = draft(&Builder::new(), file, content)?;
    draft.persist_noclobber(file).map(drop).map_err(io::Error::from)
}

/// Saves `content` beside the file as `NAME.XXXXXX.bak`, which is removed again unless it is kept.
pub fn back_up(file: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let mut prefix = file.file_name().unwrap_or_default().to_owned();
    prefix.push(".");
    draft(Builder::new().prefix(&prefix).suffix(".bak"), file, content)
}

fn draft(name: &Builder<'_, '_>, file: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let folder = file.parent().unwrap_or(file);
    let mut draft = name.make_in(folder, |path| fs::File::create_new(path))?;
    if let Ok(original) = fs::metadata(file) {
        draft.as_file().set_permissions(original.permissions())?;
    }
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
