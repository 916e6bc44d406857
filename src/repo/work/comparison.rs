//! The files that differ between two trees, and their patches. Git's output is read as it comes,
//! so a huge change takes little memory.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow::{self, Break, Continue};
use std::os::unix::ffi::OsStringExt;
use std::process::Stdio;

use itertools::{Itertools, chain};

use super::candidate::{Index, Patch};
use super::repository::Repository;
use crate::repo::command::{Arguments, Git};
use crate::text;

const DIFF: &str = "-c diff.suppressBlankEmpty=false diff-tree -r --find-renames --no-ext-diff \
                    --no-textconv --ignore-submodules=none";
const SUBMODULE: &str = "160000";
/// A longer line is read in pieces.
const LONGEST_PIECE: u64 = 16 << 10;
const LOCK_FILES: &str = "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml packages.lock.json \
                          go.sum go.work.sum Package.resolved .terraform.lock.hcl";
const GENERATED_ENDINGS: &str =
    ".lock .lockb .lockfile .min.js .min.css .js.map .css.map .pb.go _pb2.py _pb2_grpc.py .g.dart";

pub struct Comparison {
    git: Git,
    patch: Patch,
    /// In git's order, without the board's own.
    pub files: Vec<ComparedFile>,
}

pub struct ComparedFile {
    pub before: Option<Version>,
    pub after: Option<Version>,
    pub path: String,
    /// Added and removed; `None` for a binary file.
    pub lines: Option<(usize, usize)>,
    name: Vec<u8>,
    /// Among all that git lists.
    place: usize,
}

pub struct Version {
    pub path: String,
    pub mode: String,
    object: String,
}

/// Lines that others have replaced. With a count of 0, the start is the line before the place.
pub struct Replacement {
    pub old: (usize, usize),
    pub new: (usize, usize),
}

impl Repository {
    pub fn compare(&self, patch: &Patch) -> io::Result<Comparison> {
        let flags = ["-z", "--raw", "--numstat", &patch.from, &patch.to];
        let listing = self.git.bytes(DIFF.split(' ').chain(flags))?;
        let mut files = read_listing(&listing)
            .ok_or_else(|| io::Error::other("git has listed the change in an unknown form"))?;
        files.retain(|file| !self.is_boards(&file.path));
        Ok(Comparison { git: self.git.clone(), patch: patch.clone(), files })
    }
}

fn read_listing(listing: &[u8]) -> Option<Vec<ComparedFile>> {
    let (mut fields, mut files) = (listing.split(|byte| *byte == 0).peekable(), Vec::new());
    while let Some(facts) = fields.next_if(|field| field.starts_with(b":")) {
        let (old_mode, mode, old_object, object, status) =
            str::from_utf8(&facts[1..]).ok()?.split(' ').collect_tuple()?;
        let old_name = fields.next()?;
        let name = if status.starts_with('R') { fields.next()? } else { old_name };
        let version = |name, mode: &str, object: &str| {
            let path = text::of_bytes(name);
            (mode != "000000").then(|| Version { path, mode: mode.into(), object: object.into() })
        };
        files.push(ComparedFile {
            before: version(old_name, old_mode, old_object),
            after: version(name, mode, object),
            path: text::of_bytes(name),
            lines: None,
            name: name.into(),
            place: files.len(),
        });
    }
    for file in &mut files {
        let counts = String::from_utf8_lossy(fields.next()?);
        let (added, removed, name) = counts.splitn(3, '\t').collect_tuple()?;
        file.lines = added.parse().ok().zip(removed.parse().ok());
        // The two names of a rename follow.
        if name.is_empty() {
            fields.nth(1)?;
        }
    }
    Some(files)
}

impl Comparison {
    /// By its name now, or else by the one that it had.
    pub fn file(&self, path: &str) -> Option<&ComparedFile> {
        self.files.iter().find(|file| file.path == path).or_else(|| self.file_once_at(path))
    }

    pub fn file_once_at(&self, path: &str) -> Option<&ComparedFile> {
        self.files.iter().find(|file| file.before.as_ref().is_some_and(|old| old.path == path))
    }

    /// Shows `take` the patches of `files` line by line, each line with its file's place in `files`.
    pub fn read_patches(
        &self,
        files: &[ComparedFile],
        context: usize,
        mut take: impl FnMut(usize, &[u8], bool) -> ControlFlow<()>,
    ) -> io::Result<()> {
        let Some(first) = files.first() else { return Ok(()) };
        // A path to match would part a rename from its source.
        let start = OsString::from_vec([b"--skip-to=", &first.name[..]].concat());
        let unified = format!("--unified={context}");
        let flags = DIFF.split(' ').chain(["--patch", &unified]).map(OsString::from);
        let trees = [&self.patch.from, &self.patch.to].map(OsString::from);
        let (mut heading, mut place, mut own) = (Vec::new(), first.place, 0);
        self.read_lines(chain!(flags, [start], trees), |piece, starts_line| {
            // A file that has become a link has two patches, under the same heading.
            if starts_line && piece.starts_with(b"diff --git ") && piece != heading {
                place += usize::from(!heading.is_empty());
                own += usize::from(place > files[own].place);
                heading = piece.into();
            }
            match files.get(own) {
                Some(file) if file.place == place => take(own, piece, starts_line),
                Some(_) => Continue(()),
                None => Break(()),
            }
        })
    }

    pub fn replacements(&self, file: &ComparedFile) -> io::Result<Vec<Replacement>> {
        let span = |text: &str| {
            let (start, count) = text.get(1..)?.split_once(',').unwrap_or((text.get(1..)?, "1"));
            start.parse().ok().zip(count.parse().ok())
        };
        let read = |line: &[u8]| {
            let line = String::from_utf8_lossy(line.strip_prefix(b"@@ ")?);
            let (old, new) = line.split(' ').next_tuple()?;
            Some(Replacement { old: span(old)?, new: span(new)? })
        };
        let mut found = Vec::new();
        self.read_patches(std::slice::from_ref(file), 0, |_, piece, starts_line| {
            found.extend(read(piece).filter(|_| starts_line));
            Continue(())
        })?;
        Ok(found)
    }

    /// For each of `files`, whether a program wrote it. `linguist-generated` overrules its name.
    pub fn are_generated(&self, files: &[ComparedFile]) -> io::Result<Vec<bool>> {
        let names = files.iter().flat_map(|file| chain(&file.name, b"\0")).copied().collect_vec();
        let question = ["check-attr", "--cached", "-z", "--stdin", "linguist-generated"];
        let answers = Index::of(&self.git, &self.patch.to)?.run(question, &names)?;
        let values = answers.split(|byte| *byte == 0).skip(2).step_by(3);
        let is_generated = |(file, value): (&ComparedFile, &[u8])| match (
            file.path.rsplit('/').next().unwrap_or_default(),
            value,
        ) {
            (".gitattributes", _) | (_, b"unset" | b"false") => false,
            (_, b"set" | b"true") => true,
            (name, _) => {
                LOCK_FILES.split(' ').contains(name)
                    || GENERATED_ENDINGS.split(' ').any(|ending| name.ends_with(ending))
            }
        };
        Ok(files.iter().zip(values).map(is_generated).collect())
    }

    /// `None` if it has more than `most` bytes.
    pub fn content(&self, version: &Version, most: usize) -> io::Result<Option<Vec<u8>>> {
        let mut content = Vec::new();
        self.read_version(version, |piece, _| {
            content.extend(piece);
            if content.len() > most { Break(()) } else { Continue(()) }
        })?;
        Ok(Some(content).filter(|content| content.len() <= most))
    }

    /// The first `most` of those lines, each cut if it is huge. The error is the number of lines
    /// that the file has.
    pub fn lines(
        &self,
        version: &Version,
        (first, last): (usize, usize),
        most: usize,
    ) -> io::Result<Result<Vec<String>, usize>> {
        let (mut lines, mut number) = (Vec::new(), 0);
        self.read_version(version, |piece, starts_line| {
            number += usize::from(starts_line);
            if starts_line && number >= first && lines.len() < most {
                lines.push(text::of_bytes(piece).trim_end_matches(['\r', '\n']).to_owned());
            }
            if number < last { Continue(()) } else { Break(()) }
        })?;
        Ok(if number < last { Err(number) } else { Ok(lines) })
    }

    fn read_version(
        &self,
        Version { mode, object, .. }: &Version,
        mut take: impl FnMut(&[u8], bool) -> ControlFlow<()>,
    ) -> io::Result<()> {
        if mode == SUBMODULE {
            let _ = take(format!("Subproject commit {object}\n").as_bytes(), true);
            return Ok(());
        }
        self.read_lines(["cat-file", "blob", object], take)
    }

    /// `take` also hears whether a piece starts a line. No piece ends inside a character.
    fn read_lines(
        &self,
        arguments: impl Arguments,
        mut take: impl FnMut(&[u8], bool) -> ControlFlow<()>,
    ) -> io::Result<()> {
        let mut command = self.git.command(arguments)?;
        command.env_remove("GIT_DIFF_OPTS").stdout(Stdio::piped()).stderr(Stdio::null());
        let mut git = command.spawn()?;
        let mut output = BufReader::new(git.stdout.take().expect("it is piped"));
        let (mut piece, mut starts_line) = (Vec::new(), true);
        let mut read_all = || -> io::Result<bool> {
            while output.by_ref().take(LONGEST_PIECE).read_until(b'\n', &mut piece)? > 0 {
                let ends_line = piece.ends_with(b"\n");
                if !ends_line {
                    for _ in 1..char::MAX.len_utf8() {
                        if let [byte @ 0x80..0xC0, ..] = *output.fill_buf()? {
                            piece.push(byte);
                            output.consume(1);
                        }
                    }
                }
                if take(&piece, starts_line).is_break() {
                    return Ok(false);
                }
                starts_line = ends_line;
                piece.clear();
            }
            Ok(true)
        };
        let is_whole = read_all();
        if !matches!(is_whole, Ok(true)) {
            git.kill().ok();
        }
        match (git.wait()?, is_whole?) {
            (status, true) if !status.success() => {
                Err(io::Error::other(format!("git failed ({status})")))
            }
            _ => Ok(()),
        }
    }
}
