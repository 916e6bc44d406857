//! Carries a plan out whole, or takes back what it did.

use std::path::{Path, PathBuf};
use std::{fs, io};

use itertools::Itertools;

use super::plan::{Action, Step, content_of};
use crate::error::{Code, Error, Result};
use crate::files;

#[derive(Default)]
struct Transaction<'a> {
    /// Each step that was written, with its backup.
    written: Vec<(&'a Step, Option<PathBuf>)>,
    /// The folders that did not exist, outermost first.
    folders: Vec<&'a Path>,
}

/// Returns the backups.
pub fn all<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Result<Vec<PathBuf>> {
    let changes = steps.into_iter().filter(|step| step.changes_file()).collect_vec();
    let mut transaction = Transaction::default();
    let outcome = changes
        .iter()
        .copied()
        .try_for_each(expect_unchanged)
        .and_then(|()| changes.into_iter().try_for_each(|step| transaction.write(step)));
    match outcome {
        Ok(()) => Ok(transaction.written.into_iter().filter_map(|(_, backup)| backup).collect()),
        Err(error) => {
            Err(Error::new(error.code, format!("{}. {}", error.message, transaction.undo())))
        }
    }
}

fn expect_unchanged(step: &Step) -> Result<()> {
    if content_of(&step.file.real).is_ok_and(|content| content == step.file.content) {
        return Ok(());
    }
    let message = format!("{} changed while setup ran; run it again", step.file.path.display());
    Err(Error::new(Code::Conflict, message))
}

impl<'a> Transaction<'a> {
    fn write(&mut self, step: &'a Step) -> Result<()> {
        let file = &step.file.real;
        let failed = |cause: io::Error| {
            let message = format!("cannot write {}: {cause}", step.file.path.display());
            Error::new(Code::SetupFailed, message)
        };
        let missing = file.ancestors().skip(1).take_while(|folder| !folder.exists()).collect_vec();
        for folder in missing.into_iter().rev() {
            fs::create_dir(folder).map_err(failed)?;
            self.folders.push(folder);
        }
        let original = step.file.content.as_ref();
        let precious = original.filter(|_| matches!(step.action, Action::Edit(_)));
        let backup = precious.map(|original| files::back_up(file, original));
        let backup = backup.transpose().map_err(failed)?;

        expect_unchanged(step)?;
        let put = if original.is_some() { files::replace } else { files::create };
        step.content()
            .map_or_else(|| fs::remove_file(file), |content| put(file, content))
            .map_err(failed)?;
        let backup = backup.map(|mut backup| {
            backup.disable_cleanup(true);
            backup.path().to_owned()
        });
        self.written.push((step, backup));
        Ok(())
    }

    /// Says how things stand afterwards.
    fn undo(self) -> String {
        let mut left = Vec::new();
        for (step, backup) in self.written.into_iter().rev() {
            match (restore(step), backup) {
                (Ok(()), backup) => drop(backup.map(fs::remove_file)),
                (Err(cause), backup) => {
                    let backup = backup.map(|file| format!("; its backup is {}", file.display()));
                    let file = step.file.path.display();
                    left.push(format!("{file} ({cause}{})", backup.unwrap_or_default()));
                }
            }
        }
        for folder in self.folders.iter().rev() {
            // Fails, as it should, if anything has been put there.
            fs::remove_dir(folder).ok();
        }
        if left.is_empty() {
            "Setup has left nothing changed".into()
        } else {
            format!("Setup took back its writes, except to {}", left.join(" and "))
        }
    }
}

fn restore(step: &Step) -> io::Result<()> {
    let file = &step.file.real;
    if content_of(file)?.as_deref() != step.content() {
        return Err(io::Error::other("it has been edited since"));
    }
    match &step.file.content {
        Some(original) => files::replace(file, original),
        None => fs::remove_file(file),
    }
}

#[cfg(test)]
mod tests {
    use super::super::plan::Found;
    use super::*;

    fn edit(file: &Path, text: &str) -> Step {
        Found::at(file.to_owned()).unwrap().step(Action::Edit(text.into()), "").unwrap()
    }

    fn folder_with_settings() -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let settings = folder.path().join("settings.json");
        fs::write(&settings, "old").unwrap();
        (folder, settings)
    }

    fn names(folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).unwrap().flatten();
        entries.map(|entry| entry.file_name().into_string().unwrap()).sorted().collect()
    }

    #[test]
    fn a_change_since_the_plan_stops_it_before_any_write() {
        let (folder, settings) = folder_with_settings();
        let steps = [edit(&folder.path().join("new/skill.md"), "skill"), edit(&settings, "ours")];
        fs::write(&settings, "theirs").unwrap();

        assert_eq!(all(&steps).unwrap_err().code, Code::Conflict);
        assert_eq!(names(folder.path()), ["settings.json"]);
        assert_eq!(fs::read_to_string(settings).unwrap(), "theirs");
    }

    #[test]
    fn a_change_between_two_writes_takes_back_the_earlier_ones() {
        let (folder, settings) = folder_with_settings();
        let skill = folder.path().join("new/deep/skill.md");
        // To the last step, the first one is somebody else's write.
        let steps = [edit(&settings, "first"), edit(&skill, "skill"), edit(&settings, "second")];

        let error = all(&steps).unwrap_err();
        assert_eq!(error.code, Code::Conflict);
        assert!(error.message.ends_with("left nothing changed"), "{error}");
        assert_eq!(names(folder.path()), ["settings.json"]);
        assert_eq!(fs::read_to_string(settings).unwrap(), "old");
    }

    #[test]
    fn undoing_spares_what_others_wrote_and_names_the_backup() {
        let (folder, settings) = folder_with_settings();
        let steps = [edit(&settings, "ours"), edit(&folder.path().join("new/skill.md"), "skill")];
        let mut transaction = Transaction::default();
        steps.iter().for_each(|step| transaction.write(step).unwrap());
        let backup = transaction.written[0].1.clone().unwrap();
        fs::write(&settings, "theirs").unwrap();
        fs::write(folder.path().join("new/theirs.md"), "").unwrap();

        let state = transaction.undo();
        assert!(state.contains(backup.to_str().unwrap()), "{state}");
        assert_eq!(fs::read_to_string(backup).unwrap(), "old");
        assert_eq!(fs::read_to_string(settings).unwrap(), "theirs");
        assert_eq!(names(&folder.path().join("new")), ["theirs.md"]);
    }
}
