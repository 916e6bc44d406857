//! Pull requests, through GitHub's `gh`. It blocks.

use std::process::Command;
use std::time::Duration;
use std::{env, io};

use itertools::Itertools;
use serde::Deserialize;
use url::Url;

use crate::processes::{in_own_session, input_of, output_within};
use crate::repo::work::Repository;

const ANSWER_WITHIN: Duration = Duration::from_secs(60);
const FAILED: [&str; 6] =
    ["FAILURE", "ERROR", "TIMED_OUT", "CANCELLED", "ACTION_REQUIRED", "STARTUP_FAILURE"];

pub struct Gh {
    /// `GH_REPO`, or else the remote's address, with no login in it.
    pub repository: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Standing {
    /// OPEN, CLOSED or MERGED
    pub state: String,
    /// MERGEABLE, CONFLICTING or UNKNOWN
    pub mergeable: String,
    pub head_ref_name: String,
    pub head_ref_oid: String,
    pub merge_commit: Option<Commit>,
    status_check_rollup: Option<Vec<CheckRun>>,
}

#[derive(Deserialize)]
pub struct Commit {
    pub oid: String,
}

/// Or a commit status, whose fields have other names.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CheckRun {
    #[serde(alias = "context")]
    name: String,
    workflow_name: String,
    #[serde(alias = "state")]
    conclusion: Option<String>,
    started_at: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    url: String,
    /// A fork's branch can have any name.
    #[serde(default)]
    is_cross_repository: bool,
}

impl Standing {
    /// Of each check, only the latest run counts.
    pub fn failed_checks(&self) -> Vec<String> {
        let runs = self.status_check_rollup.iter().flatten();
        let latest = runs.sorted_by_key(|run| &run.started_at).rev();
        let latest = latest.unique_by(|run| (&run.workflow_name, &run.name));
        let failed = latest.filter(|run| run.conclusion.iter().any(|it| FAILED.contains(&&**it)));
        failed.map(|run| run.name.clone()).sorted().collect()
    }
}

impl Gh {
    pub fn of(repository: &Repository) -> io::Result<Self> {
        let written = env::var("GH_REPO").or_else(|_| repository.remote_url())?;
        let web = Url::parse(&written).ok().filter(|url| url.scheme().starts_with("http"));
        let bare = web.map(|mut url| {
            url.set_username("").and(url.set_password(None)).ok();
            url.into()
        });
        Ok(Self { repository: bare.unwrap_or(written) })
    }

    /// Returns its address. One that is open for the branch already, as after a kill, is taken.
    pub fn open(&self, base: &str, branch: &str, title: &str, body: &str) -> io::Result<String> {
        let place = ["--repo", &self.repository, "--base", base, "--head", branch];
        let listing =
            [&["list"], &place[..], &["--state", "open", "--json", "url,isCrossRepository"]];
        let listed: Vec<Listed> = serde_json::from_str(&run(&listing.concat(), "")?)?;
        if let Some(open) = listed.into_iter().find(|open| !open.is_cross_repository) {
            return Ok(open.url);
        }
        let creation = [&["create"], &place[..], &["--title", title, "--body-file", "-"]];
        Ok(run(&creation.concat(), body)?.lines().last().unwrap_or_default().into())
    }

    pub fn view(&self, url: &str) -> io::Result<Standing> {
        let fields = "state,mergeable,headRefName,headRefOid,mergeCommit,statusCheckRollup";
        let words = ["view", number_in(url)?, "--repo", &self.repository, "--json", fields];
        Ok(serde_json::from_str(&run(&words, "")?)?)
    }

    pub fn close(&self, url: &str, comment: &str) -> io::Result<()> {
        let words = ["close", number_in(url)?, "--repo", &self.repository, "--comment", comment];
        run(&words, "").map(drop)
    }
}

/// The address is the board's word, and must lead `gh` to no other repository.
fn number_in(url: &str) -> io::Result<&str> {
    let last = url.rsplit('/').next().filter(|last| last.bytes().all(|it| it.is_ascii_digit()));
    last.filter(|last| !last.is_empty())
        .ok_or_else(|| io::Error::other("the address of its pull request has no number"))
}

fn run(words: &[&str], input: &str) -> io::Result<String> {
    // Outside the repository, it changes no branch here.
    let (mut command, folder) = (Command::new("gh"), tempfile::tempdir()?);
    command.arg("pr").args(words).current_dir(&folder).stdin(input_of(input.as_bytes())?);
    command.envs([("GH_PROMPT_DISABLED", "1"), ("GH_NO_UPDATE_NOTIFIER", "1"), ("NO_COLOR", "1")]);
    in_own_session(command.env_remove("GH_FORCE_TTY").env_remove("CLICOLOR_FORCE"));
    output_within(command, ANSWER_WITHIN)
        .map_err(|cause| io::Error::other(format!("`gh pr {}` failed: {cause}", words[0])))
}
