//! Replacing a small file that a person also edits.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// Writes the file whole or not at all, through any link, keeping its permissions.
pub fn replace(file: &Path, content: &[u8]) -> io::Result<()> {
    let file = dunce::canonicalize(file).unwrap_or_else(|_| file.to_owned());
    let folder = file.parent().unwrap_or(&file);
    let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Ok(original) = fs::metadata(&file) {
        draft.as_file().set_permissions(original.permissions())?;
    }
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    draft.persist(&file).map(drop).map_err(io::Error::from)
}
