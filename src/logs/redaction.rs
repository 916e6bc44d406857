//! Taking a text out of a ticket's logs, and keeping it out: its agent still knows it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64;

use super::transcript::TranscriptEvent;
use super::{TicketLogs, is_file, is_transcript, older_part};
use crate::board::secret::{REDACTED, Secret};
use crate::files;

const FINGERPRINTS: &str = "redacted";
/// A shorter line of a text, or piece of one that was cut, could be anyone's.
const SHORTEST_PIECE: usize = 8;
const MOST_FINGERPRINTS: usize = 100;
const CUT: char = '…';

/// How a text can stand in a log: as it is, inside JSON, and line by line. Longest first.
struct Spellings(Vec<String>);

/// The length and the hash of each spelling that was redacted on a ticket.
pub(super) struct Fingerprints {
    file: PathBuf,
    read_bytes: u64,
    by_length: BTreeMap<usize, HashSet<u64>>,
}

impl TicketLogs {
    pub fn count(&self, secret: &Secret) -> usize {
        let spellings = Spellings::of(secret);
        let count = |part: PathBuf| {
            let content = fs::read(&part).unwrap_or_default();
            spellings.take_out_of_log(&part, &String::from_utf8_lossy(&content)).1
        };
        self.parts().map(count).sum()
    }

    pub fn redact(&self, secret: &Secret) -> io::Result<()> {
        if self.all().next().is_none() {
            return Ok(());
        }
        let spellings = Spellings::of(secret);
        let mut notes =
            files::open_private(&self.named(FINGERPRINTS), File::options().append(true))?;
        let lines = spellings.0.iter().take(MOST_FINGERPRINTS);
        let lines = lines.map(|text| format!("{} {}\n", text.len(), xxh3_64(text.as_bytes())));
        notes.write_all(lines.collect::<String>().as_bytes())?;
        self.parts().try_for_each(|part| match spellings.rewrite(&part) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        })?;
        // For a reader that came in between.
        notes.write_all(b"\n")
    }

    /// Changes with each redaction.
    pub fn edition(&self) -> u64 {
        fs::metadata(self.named(FINGERPRINTS)).map_or(0, |notes| notes.len())
    }

    /// The older part last, since the newest may become it.
    fn parts(&self) -> impl Iterator<Item = PathBuf> {
        self.all().flat_map(|log| [log.clone(), older_part(&log)]).filter(|part| is_file(part))
    }
}

impl Spellings {
    fn of(secret: &Secret) -> Self {
        let whole = secret.reveal();
        let lines = whole.lines().map(str::trim).filter(|line| line.len() >= SHORTEST_PIECE);
        let quoted = |text: &str| {
            let json = serde_json::Value::from(text).to_string();
            json[1..json.len() - 1].to_owned()
        };
        let all = [whole].into_iter().chain(lines).flat_map(|text| [text.to_owned(), quoted(text)]);
        Self(all.unique().sorted_by_key(|text| Reverse(text.len())).collect())
    }

    /// In place, so that whoever appends to the file keeps it.
    fn rewrite(&self, part: &Path) -> io::Result<()> {
        let (mut file, mut content) =
            (File::options().read(true).write(true).open(part)?, Vec::new());
        file.lock().ok();
        file.read_to_end(&mut content)?;
        let (clean, places) = self.take_out_of_log(part, &String::from_utf8_lossy(&content));
        if places > 0 {
            file.rewind()?;
            file.write_all(clean.as_bytes())?;
            file.set_len(clean.len() as u64)?;
            files::sync(&file, File::sync_data)?;
        }
        Ok(())
    }

    fn take_out_of_log(&self, part: &Path, content: &str) -> (String, usize) {
        let (mut clean, mut places) = (String::new(), 0);
        for line in content.split_inclusive('\n') {
            let event = is_transcript(part).then(|| serde_json::from_str::<TranscriptEvent>(line));
            if let Some(Ok(mut event)) = event {
                places += event.step.texts().map(|text| self.take_out_of(text)).sum::<usize>();
                clean += &(event.to_line() + "\n");
            } else {
                let mut line = line.to_owned();
                places += self.take_out_of(&mut line);
                clean += &line;
            }
        }
        (clean, places)
    }

    /// Earlier marks stay whole.
    fn take_out_of(&self, text: &mut String) -> usize {
        let marks = text.matches(REDACTED).count();
        for spelling in &self.0 {
            if text.contains(spelling) || text.contains(CUT) {
                let clean = |part: &str| match part.replace(spelling, REDACTED) {
                    part if part.contains(CUT) => without_stumps(&part, spelling),
                    part => part,
                };
                *text = text.split(REDACTED).map(clean).join(REDACTED);
            }
        }
        text.matches(REDACTED).count() - marks
    }
}

/// Without the start or the end of `spelling`, where a text was cut in the middle of it.
fn without_stumps(text: &str, spelling: &str) -> String {
    let last = text.matches(CUT).count();
    let clean = |(place, part): (usize, &str)| {
        let lengths = || (SHORTEST_PIECE..=spelling.len().min(part.len())).rev();
        let mut ends = lengths().filter_map(|length| spelling.get(spelling.len() - length..));
        let rest = ends.find_map(|end| part.strip_prefix(end)).filter(|_| place > 0);
        let part = rest.map_or_else(|| part.to_owned(), |rest| format!("{REDACTED}{rest}"));
        let mut starts = lengths().filter_map(|length| spelling.get(..length));
        let rest = starts.find_map(|start| part.strip_suffix(start)).filter(|_| place < last);
        rest.map_or_else(|| part.clone(), |rest| format!("{rest}{REDACTED}"))
    };
    text.split(CUT).enumerate().map(clean).join(&CUT.to_string())
}

impl Fingerprints {
    pub fn beside(log: &Path) -> Self {
        let file = log.with_file_name(log.file_prefix().unwrap_or_default());
        Self { file: file.with_extension(FINGERPRINTS), read_bytes: 0, by_length: BTreeMap::new() }
    }

    pub fn refresh(&mut self) {
        if fs::metadata(&self.file).is_ok_and(|notes| notes.len() != self.read_bytes)
            && let Ok(notes) = fs::read_to_string(&self.file)
        {
            self.read_bytes = notes.len() as u64;
            for (length, hash) in notes.lines().filter_map(|line| line.split_once(' ')) {
                if let (Ok(length @ 1..), Ok(hash)) = (length.parse(), hash.parse()) {
                    self.by_length.entry(length).or_default().insert(hash);
                }
            }
        }
    }

    pub fn take_out_of(&self, text: &str) -> String {
        let found = self.by_length.iter().rev().flat_map(|(length, hashes)| {
            let windows =
                text.char_indices().filter_map(|(start, _)| text.get(start..start + *length));
            windows.filter(|window| hashes.contains(&xxh3_64(window.as_bytes())))
        });
        found.unique().fold(text.to_owned(), |text, secret| {
            text.split(REDACTED).map(|part| part.replace(secret, REDACTED)).join(REDACTED)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Stamp;
    use crate::logs::Appender;
    use crate::logs::transcript::{Step, StepKind, Writer, read_after};

    #[test]
    fn a_text_leaves_every_log_of_its_ticket_and_stays_out() {
        let root = tempfile::tempdir().unwrap();
        let [logs, other] =
            ["a", "b"].map(|id| TicketLogs::of(root.path(), &id.into(), &format!("K-{id}")));
        fs::create_dir_all(&logs.folder).unwrap();
        let (secret, now) = ("key \"0123456789\"\nsecond line of it", Stamp::default());
        let mut transcript = Writer::open(logs.transcript(now)).unwrap();
        let mut say =
            |text: &str| drop(transcript.write(Step::new(StepKind::Message, text), now).unwrap());
        let mut check = Appender::open(logs.named("check.log"), 20).unwrap();
        let mut print = || check.append(|clean| clean("so: second line of it")).unwrap();
        for file in [&logs, &other].map(|logs| logs.plain_logs()[0].clone()) {
            fs::write(file, "was key \"0123456…\n").unwrap();
        }
        say(secret);
        say(&serde_json::json!([secret]).to_string());
        print();

        let secret_text = Secret::new(secret).unwrap();
        assert_eq!(logs.count(&secret_text), 4);
        logs.redact(&secret_text).unwrap();
        say(&format!("Again: {secret}."));
        let older = || fs::read_to_string(older_part(&logs.named("check.log"))).unwrap();
        assert_eq!(older(), "so: [redacted]\n");
        (0..2).for_each(|_| print());
        assert_eq!(older(), "so: [redacted]\n".repeat(2));
        let texts = read_after(&logs.transcript(now), 0).unwrap().map(|event| event.step.text);
        assert_eq!(texts.collect_vec(), ["[redacted]", "[\"[redacted]\"]", "Again: [redacted]."]);
        assert_eq!(fs::read_to_string(&logs.plain_logs()[0]).unwrap(), "was [redacted]…\n");
        assert_eq!((logs.count(&secret_text), other.count(&secret_text)), (0, 1));
    }
}
