//! `kanban edit`

use super::input::editor;
use super::input::fields::{Fields, optional_text};
use super::input::filters::listed;
use super::input::writing::Writing;
use crate::board::rules::update::Update;
use crate::client::Target;
use crate::error::{Error, Result};

#[derive(clap::Args)]
#[command(after_help = "\
In the editor (VISUAL, EDITOR, or else vi or notepad) the first line is the title and the
rest is the description. If someone changes the same field meanwhile, nothing is written,
and your text is kept in a file.

Examples:
  kanban edit 7
  kanban edit 7 8 9 --priority high --label launch
  kanban edit 7 --replace --label bug,ui
  kanban edit 1 --pause --comment 'Waiting for legal.'")]
pub struct Options {
    /// Keys or numbers
    #[arg(required = true, value_name = "TICKET")]
    tickets: Vec<String>,
    /// A new title
    #[arg(short, long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    fields: Fields,
    /// --label, --blocked-by and --acceptance replace their list, which otherwise grows
    #[arg(long)]
    replace: bool,
    /// Labels to remove
    #[arg(long, value_name = "LABEL", value_delimiter = ',')]
    remove_label: Vec<String>,
    /// Blockers to remove
    #[arg(long, value_name = "TICKET", value_delimiter = ',')]
    remove_blocked_by: Vec<String>,
    /// Conditions that hold, such as AC-1
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    check: Vec<String>,
    /// Conditions that do not
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    uncheck: Vec<String>,
    /// Hold it and its children back
    #[arg(long, alias = "paused", conflicts_with = "resume")]
    pause: bool,
    /// End a pause
    #[arg(long)]
    resume: bool,
    /// Give the priority, or the canceled status, to its open children too
    #[arg(long)]
    cascade: bool,
    /// Cancel it, and move its dependents and children to that ticket
    #[arg(long, value_name = "TICKET")]
    duplicate_of: Option<String>,
    /// What it means to users, for the release notes; "" for the words of its first hand-in
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    release_note: Option<String>,
    /// A comment to post with the change
    #[arg(short = 'm', long, value_name = "TEXT", allow_hyphen_values = true)]
    comment: Option<String>,
    #[command(flatten)]
    writing: Writing,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let change = options.change()?;
    if change == Update::default() {
        let [ticket] = &options.tickets[..] else {
            let message = "the editor takes one ticket; to change several, give a flag";
            return Err(Error::invalid(message).into());
        };
        return editor::run(ticket, &options.writing, target).await;
    }
    options.writing.write_each(&options.tickets, |id| Update { id, ..change.clone() }, target).await
}

impl Options {
    fn change(&self) -> Result<Update> {
        let mut change = Update {
            title: optional_text(&self.title)?,
            remove_labels: listed(&self.remove_label),
            remove_blocked_by: listed(&self.remove_blocked_by),
            check: listed(&self.check),
            uncheck: listed(&self.uncheck),
            cascade: self.cascade,
            duplicate_of: self.duplicate_of.clone().map(Some),
            comment: optional_text(&self.comment)?,
            ..self.fields.update()?
        };
        change.schedule.paused = (self.pause || self.resume).then_some(self.pause);
        change.report.release_note = optional_text(&self.release_note)?.map(Some);
        if !self.replace {
            change.add_labels = change.labels.take();
            change.add_blocked_by = change.blocked_by.take();
            change.add_acceptance = change.acceptance.take();
        }
        Ok(change)
    }
}
