//! Every function. A description is all the manual that an agent gets.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::Audience::{Agents, Internal, People};
use super::function::{Call, Row, Write, Written};
use super::{
    Function, activity, agent, attachment, attempt, batch, board, column, comment, config,
    decision, diff, exchange, grouping, inbox, mention, person, recovery, redaction, runner,
    shipping, steering, ticket, transcript, triggers, ui, undo, work,
};
use crate::board::reads::briefing::Briefing;
use crate::board::reads::groupings::{ProjectView, ReleaseView};
use crate::board::reads::held_back::Readiness;
use crate::board::reads::landing::Queue;
use crate::board::reads::metrics::{Metrics, Survey};
use crate::board::reads::outlook::Outlook;
use crate::board::reads::release_notes::Notes;
use crate::board::reads::run_queue::WorkOrder;
use crate::board::reads::view::TicketPayload;
use crate::board::rules::attachments::{Detach, NewAttachment};
use crate::board::rules::attempts::{EndAttempt, StartAttempt, StopAttempt};
use crate::board::rules::claims::{NewClaim, Unclaim};
use crate::board::rules::columns::ColumnMove;
use crate::board::rules::comments::NewComment;
use crate::board::rules::corrections::{Correction, Redaction};
use crate::board::rules::create::NewTicket;
use crate::board::rules::decisions::{NewAnswer, Question, Withdrawal};
use crate::board::rules::gate::ReportStep;
use crate::board::rules::groupings::Ship;
use crate::board::rules::import::Report;
use crate::board::rules::label_conversion::Conversion;
use crate::board::rules::landing::{Land, Revert};
use crate::board::rules::moves::Move;
use crate::board::rules::retries::Forgive;
use crate::board::rules::reviews::SetPolicy;
use crate::board::rules::undo::Undo;
use crate::board::rules::unread_news::Heard;
use crate::board::rules::update::Update;
use crate::board::rules::verdicts::{Accept, Reject};
use crate::board::rules::work::ReportWork;
use crate::board::run_report::Steering;
use crate::error::{Code, Error, Result};
use crate::events::filter::Trigger;
use crate::text;

pub fn functions() -> &'static [Function] {
    static TABLE: LazyLock<Vec<Function>> = LazyLock::new(table);
    &TABLE
}

pub fn find(id: &str) -> Result<&'static Function> {
    functions().iter().find(|function| function.id == id).ok_or_else(|| {
        let id = text::excerpt(id);
        let ids = functions().iter().map(|function| function.id);
        let closest = ids.min_by_key(|known| strsim::damerau_levenshtein(known, &id));
        let message =
            format!("function not found: {id} (the closest is {})", closest.unwrap_or_default());
        Error::new(Code::FunctionNotFound, message)
    })
}

/// The whole contract, from which the pages' types are generated.
pub fn schemas() -> Value {
    let functions = functions().iter().map(|function| {
        let (request, response) = (function.request_schema(), function.response_schema());
        (function.id, json!({ "description": function.description, "request": request, "response": response }))
    });
    let triggers = Trigger::ALL.map(|trigger| {
        let (config, payload) = triggers::schemas(trigger);
        (
            trigger.id(),
            json!({ "description": trigger.description(), "config": config, "payload": payload }),
        )
    });
    json!({ "functions": Value::from_iter(functions), "triggers": Value::from_iter(triggers) })
}

/// Each row is `audience "id": request => reply = kind(handlers).options;`. It gives the server
/// its function, and the clients the reply that goes with the request.
macro_rules! table {
    ($($audience:ident $id:literal: $request:ty => $reply:ty =
        $kind:ident $handlers:tt $(.$option:ident $values:tt)*;)*) => {
        fn table() -> Vec<Function> {
            vec![$(Row::<$request, $reply>::new($id, $audience).$kind $handlers $(.$option $values)*),*]
        }

        $(impl Call for $request {
            const FUNCTION: &'static str = $id;
            type Reply = reply!($kind, $reply);
        })*
    };
}

macro_rules! reply {
    (write, $reply:ty) => { Written<$reply> };
    (staged, $reply:ty) => { Written<$reply> };
    (alone, $reply:ty) => {
        Written<$reply>
    };
    ($read:ident, $reply:ty) => { $reply };
}

table! {
    Agents "kanban::board::get": board::Get => board::BoardView =
        scan(board::get).described(
            "The columns, left to right, with their tickets' rows. Keep it small with statuses, \
             limit and compact. To read only what changed, pass the last reply's updated_at as \
             updated_since.",
        );
    Agents "kanban::board::progress": board::Progress => board::ProgressTable =
        scan(board::progress).described(
            "What there is to work on: the tickets of the active and ready columns, grouped by \
             parent, your own first, without bodies or history. stuck names what holds work \
             up that no agent will take. Pass its cursor to \
             kanban::activity::feed to follow what happens next.",
        );
    Agents "kanban::board::inbox": inbox::GetInbox => inbox::Inbox =
        asynchronous(inbox::inbox).described(
            "All that waits for a person: open questions, work in review or on its way into the \
             base, what is stuck or stalled, proposals and overdue tickets, and how the runs stand. \
             A ticket is in one of the lists at most.",
        );
    Agents "kanban::board::readiness": inbox::GetReadiness => Readiness =
        scan(inbox::readiness).described(
            "How many tickets can be claimed now, and what holds back the rest of the ready \
             column. Ask it when a claim finds nothing.",
        );
    Agents "kanban::board::metrics": Survey => Metrics =
        scan(board::metrics).described(
            "How work has flowed, by default in the last 30 days: what was finished and how long \
             it took, the columns day by day, the age of what is in progress, and each actor's \
             share. Times are in seconds.",
        );
    Agents "kanban::board::notes": board::GetNotes => Notes =
        scan(board::notes).described(
            "The release notes of done tickets, with their parents and commits. `kanban report` \
             prints those that git shows to be in the base.",
        );
    People "kanban::board::recover": recovery::Request => recovery::Recovered =
        asynchronous(recovery::recover).described(
            "Merge back the answered writes that board.json lost when it was replaced, as by git \
             reset. kanban::config::info counts them under missing. Later writes stay.",
        );
    People "kanban::board::undo": Undo => undo::Undone =
        alone(undo::undo).described(
            "Take back, in one commit, a batch that was sent with undoable: true. Tickets get their \
             earlier values, places and claims, and those that others have changed since are left \
             and named. This is for people.",
        );
    People "kanban::board::import": exchange::Import => Report =
        staged(exchange::unpack, exchange::import).described(
            "Add another tool's backlog, or another board's tickets, in one commit, and report what \
             was mapped to what. The command `kanban import` reads the files and makes this call.",
        );
    People "kanban::board::export": exchange::Export => exchange::Exported =
        scan(exchange::export).described(
            "The tickets that match kanban::ticket::list's filters, as the text of one file. It can \
             be as large as the board, so this is for people and the command `kanban export`.",
        );
    People "kanban::column::move": ColumnMove => column::ColumnMoved =
        alone(column::move_all).described(
            "Give the tickets of a column that was renamed or removed to another, in their order \
             and with their claims. None counts as moved today.",
        );
    Agents "kanban::project::list": grouping::ListProjects => grouping::Projects =
        read(grouping::list_projects).described(
            "The projects by name, each with its counts. A ticket is put into one with project, \
             and lists filter by project_id.",
        );
    People "kanban::project::create": grouping::NewProject => ProjectView =
        alone(grouping::create_project).described("Create a project: a lasting area of work that tickets can be in.");
    People "kanban::project::update": grouping::UpdateProject => ProjectView =
        alone(grouping::update_project).without_alias("ticket_id").described("Change the fields of a project that you send.");
    People "kanban::project::archive": grouping::ArchiveProject => ProjectView =
        alone(grouping::archive_project).without_alias("ticket_id").idempotent().described("Have a project take no new tickets. It keeps those that it has.");
    People "kanban::project::restore": grouping::RestoreProject => ProjectView =
        alone(grouping::restore_project).without_alias("ticket_id").idempotent().described("Make an archived project active again.");
    Agents "kanban::release::list": grouping::ListReleases => grouping::Releases =
        read(grouping::list_releases).described(
            "The releases by target day, undated ones last, each with its counts. A ticket is put \
             into one with release, and lists and claims filter by release_id.",
        );
    Agents "kanban::release::outlook": grouping::GetOutlook => Outlook =
        scan(grouping::outlook).without_alias("ticket_id").described(
            "How one release stands: what is in its way, its burn-up, and the days between which \
             it will likely be done.",
        );
    People "kanban::release::create": grouping::NewRelease => ReleaseView =
        alone(grouping::create_release).described("Create a release: tickets that are to be shipped together.");
    People "kanban::release::update": grouping::UpdateRelease => ReleaseView =
        alone(grouping::update_release).without_alias("ticket_id").described("Change the fields of a release that you send.");
    People "kanban::release::ship": Ship => grouping::Shipped =
        staged(shipping::inspect, shipping::ship).without_alias("ticket_id").described(
            "Mark a release as released, and move its open tickets on. It warns of done work \
             that has not landed, or was reverted.",
        );
    People "kanban::release::reopen": grouping::ReopenRelease => ReleaseView =
        alone(grouping::reopen_release).without_alias("ticket_id").idempotent().described("Take the shipping of a release back. The tickets that left it stay where they are.");
    People "kanban::release::delete": grouping::DeleteRelease => grouping::ReleaseDeleted =
        alone(grouping::delete_release).without_alias("ticket_id").described("Delete a release that no ticket is in, not even a deleted one.");
    People "kanban::label::convert": Conversion => grouping::LabelConverted =
        alone(grouping::convert_label).without_alias("ticket_id").described("Put the tickets that have a label into a project or a release, in one commit.");
    Agents "kanban::ticket::create": NewTicket => TicketPayload =
        write(ticket::create).described(
            "Create a ticket and return it with its key. Agents take work only from the ready \
             column (todo), so a draft belongs in the backlog. Put what must be true at the end \
             in acceptance, not in the description.",
        );
    Agents "kanban::ticket::get": ticket::Get => ticket::GetReply =
        read(ticket::get).described(
            "One ticket with its description, conditions, decisions, comments and activity. On a \
             long thread, pass include_activity: false and last_comments.",
        );
    Agents "kanban::ticket::brief": ticket::Brief => Briefing =
        scan(ticket::brief).described(
            "All that you need to start on a ticket, in under 40 KB: the project's guidance, the \
             ticket, why it was last sent back, what people and then agents said, its parent, the \
             answers given under that parent, and its blockers' results. Read it after you claim.",
        );
    Agents "kanban::ticket::diff": diff::GetDiff => diff::Diff =
        scan(diff::get).described(
            "The change that a run has handed in for a ticket, as a patch for each file, also \
             after it has landed. Read on while there is a next_offset, or a file has more_from. \
             Send its head with your verdict.",
        );
    Agents "kanban::ticket::list": ticket::List => ticket::ListReply =
        scan(ticket::list).described(
            "Ticket rows that match every filter, by their order in their column. total counts \
             the matches before offset and limit. ready: true lists what can be claimed now.",
        );
    Agents "kanban::ticket::update": Update => TicketPayload =
        write(ticket::update).described(
            "Change the fields that you send and no others. With status and comment it hands a \
             ticket off, or sends it back, in one call. Only a person can make a ticket done while \
             a condition is unchecked, or a decision or child is open (ACCEPTANCE_UNMET).",
        );
    Agents "kanban::ticket::move": Move => TicketPayload =
        write(ticket::move_to).described(
            "Move a ticket to a column and a place in it, with an optional comment in the same \
             commit. Leaving the active column ends a claim. Only a person can make a ticket done \
             while a condition is unchecked, or a decision or child is open (ACCEPTANCE_UNMET).",
        );
    Agents "kanban::ticket::claim": NewClaim => ticket::ClaimReply =
        write(ticket::claim).described(
            "Take a ticket: it is assigned to you and moves to the active column. Of callers that \
             race, one wins; the others get ALREADY_CLAIMED. Without id it takes the next ready \
             ticket, or returns ticket: null. Each write of yours renews the claim; pass \
             ticket.claim.id as claim_id on them to learn if it was taken over (CLAIM_LOST). \
             Their replies carry news: what others said or changed meanwhile.",
        );
    Agents "kanban::ticket::unclaim": Unclaim => ticket::ClaimReply =
        write(ticket::unclaim).described(
            "Give back a ticket that you will not finish: it becomes unassigned and returns to \
             the ready column. Say in comment how far you got.",
        );
    Agents "kanban::ticket::accept": Accept => TicketPayload =
        write(ticket::accept).described(
            "Make work in review done, or a proposal ready. Any other ticket is refused. Work on \
             a run's branch stays in review, as landing, and is done once it is in the base. The \
             setting accept_by says who may accept work.",
        );
    Agents "kanban::ticket::reject": Reject => TicketPayload =
        write(ticket::reject).described(
            "Send work in review back to its assignee, or with none to the ready column, with the \
             reason. A proposal is canceled, or deleted on a board with no canceled column.",
        );
    People "kanban::ticket::land": Land => TicketPayload =
        write(ticket::land).described(
            "Queue the work of a ticket that is done and not in the base, or try a held landing \
             again at once. This is for people.",
        );
    People "kanban::ticket::revert": Revert => TicketPayload =
        write(ticket::revert).described(
            "Take a ticket's landed work out of the base, through the landing queue and its \
             check, and then reopen the ticket. This is for people.",
        );
    People "kanban::ticket::delete": ticket::Delete => TicketPayload =
        write(ticket::delete).described(
            "Take a ticket off the board; it stays in the file and can be restored. This is for \
             people: an agent moves a ticket, or says in a comment why it should go.",
        );
    People "kanban::ticket::restore": ticket::Restore => TicketPayload =
        write(ticket::restore).described("Put a deleted ticket back, at the end of its column and with the claim that it had. This is for people.");
    People "kanban::ticket::redact": Write<redaction::TextRedaction> => redaction::TextRedacted =
        staged(redaction::search, redaction::redact).described(
            "Take a text, such as a pasted secret, out of everything on a ticket, its history \
             and the board's copies included, for good. Git history and what subscribers were \
             sent are beyond its reach. This is for people.",
        ).with_metadata(json!({ "trace_hidden": true }));
    Agents "kanban::comment::create": NewComment => comment::Commented =
        write(comment::create).described(
            "Comment on a ticket, or reply with parent_id. It wakes those who wait for the \
             ticket's comments. Pass your profile id as author, so that your own wake can exclude it.",
        );
    Agents "kanban::comment::update": Correction => comment::Commented =
        write(comment::update).without_alias("ticket_id").described(
            "Replace the body of a comment of yours, which is then marked as edited. A person may \
             edit an agent's. A question or an answer cannot be edited.",
        );
    People "kanban::comment::redact": Redaction => comment::CommentRedacted =
        write(comment::redact).without_alias("ticket_id").described(
            "Take a comment's text, such as a pasted secret, out of the board, its journal and its \
             kept copies for good. Git history and what subscribers were sent are beyond its \
             reach. This is for people.",
        );
    Agents "kanban::comment::list": comment::List => comment::ListReply =
        read(comment::list).without_alias("actor").described(
            "A ticket's comments, oldest first. With since and exclude_author it returns what \
             others have said meanwhile. An unknown ticket gives an empty list.",
        );
    Agents "kanban::decision::ask": Question => decision::Decided =
        write(decision::ask).without_alias("id").described(
            "Put a question to a person; it appears in their inbox and returns at once. The ticket \
             shows waiting, and its claim does not lapse, until the answer, which arrives as a \
             comment and so fires a comment wake.",
        );
    People "kanban::decision::answer": NewAnswer => decision::Decided =
        write(decision::answer).without_alias("ticket_id").described(
            "Answer an open decision with a choice, words or both. The first answer stands \
             (DECISION_CLOSED).",
        );
    Agents "kanban::decision::withdraw": Withdrawal => decision::Decided =
        write(decision::withdraw).without_alias("ticket_id")
        .described("Close a decision that no longer needs an answer.");
    Agents "kanban::decision::list": decision::List => decision::ListReply =
        scan(decision::list).without_alias("id").described(
            "Decisions with their answers, oldest first. With open: true it is the inbox of what \
             waits on a person.",
        );
    Agents "kanban::attachment::add": Write<NewAttachment> => attachment::Attached =
        staged(attachment::upload, attachment::add).described(
            "Attach a file to a ticket, such as a screenshot that proves a visual change. A PNG, \
             JPEG, GIF or WebP shows on the ticket, and in Markdown as ![what](attachment:ID).",
        );
    Agents "kanban::attachment::get": attachment::Get => attachment::Download =
        scan(attachment::get).without_alias("ticket_id")
        .described("An attached file, in base64. Look at its bytes in the ticket's attachments first: it can be large.");
    Agents "kanban::attachment::remove": Detach => attachment::Attached =
        write(attachment::remove).without_alias("ticket_id")
        .described("Take an attachment off its ticket. Its file is deleted, unless another attachment has the same content.");
    Agents "kanban::attempt::list": attempt::List => attempt::Attempts =
        read(attempt::list).described(
            "The starts of an agent that `kanban run` made on a ticket, each with how it ended and \
             the commits that it began and ended on.",
        );
    People "kanban::attempt::transcript": transcript::GetTranscript => transcript::TranscriptPage =
        scan(transcript::get).described(
            "What the agent of one attempt said and did, as events after a cursor. This is for \
             people.",
        ).with_metadata(json!({ "trace_hidden": true }));
    People "kanban::attempt::stop": StopAttempt => TicketPayload =
        write(attempt::stop).described(
            "Stop the agent that a run has on a ticket. The ticket is paused, so that no other \
             starts until a person resumes it. Its worktree keeps what was done.",
        );
    Agents "kanban::work::order": work::GetOrder => WorkOrder =
        read(work::order).described(
            "A ticket's branch, head and base, and the other tickets' commits that it has to be built on.",
        );
    Agents "kanban::runner::list": runner::List => runner::Listed =
        asynchronous(runner::list).described(
            "The runs that are at work, each with its slots, holds, budget and cost, and what it \
             has handed in. With none, the last one and why it ended.",
        );
    People "kanban::runner::pause": runner::Pause => runner::Steered =
        asynchronous(runner::pause).described("Have a run start no further agent. Those at work go on.");
    People "kanban::runner::resume": runner::Resume => runner::Steered =
        asynchronous(runner::resume).described(
            "End a run's pause or drain, and have it try again the hosts that it holds for a limit \
             or a login.",
        );
    People "kanban::runner::stop": runner::Stop => runner::Steered =
        asynchronous(runner::stop).described(
            "End a run. Its agents are stopped and their tickets are ready again, or with drain \
             they finish first.",
        );
    People "kanban::runner::start": runner::Start => runner::Steered =
        asynchronous(runner::start).for_owner().described(
            "Start the run that kanban.yaml describes, as `kanban run --detach` does. Only the \
             owner may, and not through an engine.",
        );
    Agents "kanban::batch": batch::Batch => batch::BatchReply =
        staged(batch::plan, batch::run).described(
            "Make up to 1,000 writes as one commit: all of them, or none and an error that names \
             the failing call. Give a call as: \"epic\", and later ones can pass \"$epic\" as id, \
             ticket_id, parent_id or in blocked_by, so a whole plan is one call.",
        );
    Agents "kanban::activity::list": activity::List => activity::ListReply =
        read(activity::list).described(
            "One ticket's timeline, oldest first: who changed what, and when. An unknown ticket \
             gives an empty list.",
        );
    Agents "kanban::activity::feed": activity::Feed => activity::FeedReply =
        asynchronous(activity::feed).described(
            "Catch up on the whole board: its timeline after a cursor or a time, oldest first, \
             with the comments' texts. Pass the reply's cursor as after next time, and nothing is \
             skipped or repeated. reset: true means that the file was edited meanwhile, so read \
             the board again.",
        );
    Agents "kanban::agent::list": agent::List => agent::Agents =
        asynchronous(agent::list).described("The agent profiles that tickets can be assigned to. Use a profile's id as assignee.");
    People "kanban::person::add": person::Add => person::Added =
        asynchronous(person::add).for_owner().described(
            "Make a name a person's, as `kanban invite` does before it gives them a login. Only \
             the owner may, and not through an engine.",
        );
    Agents "kanban::config::info": config::GetInfo => config::Info =
        asynchronous(config::info).described(
            "The settings in force: columns and their roles, priorities, key prefix and paths, \
             with the number of bindings and any problems. It answers even when the board file \
             is broken.",
        );
    Internal "kanban::mention::search": mention::Search => mention::Suggestions =
        scan(mention::search).described("Tickets to offer for a chat mention, best first: by key, title, then description and labels.")
        .with_metadata(json!({ "trace_hidden": true }));
    Internal "kanban::mention::get": mention::Get => Option<mention::MentionView> =
        read(mention::get).described("How a mentioned ticket is shown in a chat and summed up for an agent; null if there is none.")
        .with_metadata(json!({
                "trace_hidden": true,
                "mention": {
                    "v": 1,
                    "name": "kanban",
                    "label": "Tickets",
                    "description": "Tickets on the kanban board, by key or title.",
                    "icon": "ticket",
                    "color": "blue",
                    "search": "kanban::mention::search",
                    "details": { "function_id": "kanban::ticket::get", "id_field": "id" },
                },
            }));
    Internal "kanban::attempt::start": StartAttempt => attempt::Started =
        alone(attempt::start).idempotent().described("Picks a ticket for a run's next agent, and claims it.");
    Internal "kanban::attempt::watch": attempt::Watch => attempt::Watched =
        read(attempt::watch).described("Whether an attempt's agent is to go on.");
    Internal "kanban::attempt::digest": attempt::GetDigest => attempt::Digest =
        read(attempt::digest).described("A text that changes with the tickets of a run's open attempts.");
    Internal "kanban::attempt::news": steering::GetNews => steering::AttemptNews =
        read(steering::news).described("What others have done on a ticket, for its run to bring to the agent.");
    Internal "kanban::attempt::heard": Heard => attempt::Done =
        alone(steering::heard).idempotent().described("Notes how far an attempt's agent has had the news.");
    Internal "kanban::attempt::say": steering::Say => steering::Said =
        alone(steering::say).idempotent().described("Asks for a permission, or tells of a refusal, for a run's agent.");
    Internal "kanban::attempt::end": EndAttempt => attempt::Ended =
        alone(attempt::end).idempotent().described("Ends an attempt: pins its hand-in, or applies the retry rule.");
    Internal "kanban::attempt::forgive": Forgive => attempt::Done =
        alone(attempt::forgive).idempotent().described("Takes back the failures that a run's broken command caused.");
    Internal "kanban::runner::report": runner::Report => attempt::Done =
        with_caller(runner::report).described("Takes a run's sign of life, with all that it knows of itself.")
        .with_metadata(json!({ "trace_hidden": true }));
    Internal "kanban::runner::watch": runner::Watch => Steering =
        asynchronous(runner::watch).described("Waits until a run is to pause, resume or stop.")
        .with_metadata(json!({ "trace_hidden": true }));
    Internal "kanban::work::upcoming": work::GetUpcoming => work::Upcoming =
        scan(work::upcoming).described("The tickets on which a run would start agents, in order.");
    Internal "kanban::work::agenda": work::GetAgenda => work::Agenda =
        asynchronous(work::agenda).described("The branches that a run has to watch, and the worktrees that can go.");
    Internal "kanban::work::report": ReportWork => attempt::Done =
        alone(work::report).idempotent().described("Takes what a run has found on a ticket's branch.");
    Internal "kanban::work::policy": SetPolicy => attempt::Done =
        alone(attempt::set_policy).idempotent().described("Takes a run's word on who reviews and accepts the work that is in review.");
    Internal "kanban::work::queue": work::GetQueue => Queue =
        asynchronous(work::queue).described("The hand-ins that are to be checked, and the accepted work in the order of landing.");
    Internal "kanban::work::landings": work::GetLandings => work::Landings =
        scan(work::landings).described("The latest commits that a remote's base has to have.");
    Internal "kanban::work::turn": work::AskForTurn => work::Turn =
        asynchronous(work::turn).described("Gives one clone at a time the turn at landing.");
    Internal "kanban::work::log": transcript::KeepLog => attempt::Done =
        scan(transcript::keep).described("Takes the transcripts and the output of checks of a run in another clone.")
        .with_metadata(json!({ "trace_hidden": true }));
    Internal "kanban::work::output": transcript::GetOutput => transcript::CheckOutput =
        scan(transcript::output).described("The output of a ticket's checks, for another clone.")
        .with_metadata(json!({ "trace_hidden": true }));
    Internal "kanban::work::step": ReportStep => work::Stepped =
        alone(work::step).idempotent().described("Takes what a check or a landing has come to.");
    Internal "kanban::on-config-change": config::ConfigurationEvent => config::Reloaded =
        asynchronous(config::reload).described("Reads the stored settings again and applies them.");
    Internal "kanban::configuration-id": config::GetId => config::ConfigurationId =
        asynchronous(config::id).described("The id under which this worker's settings are stored.");
    Internal "kanban::ui-content": ui::Request => ui::Content =
        asynchronous(ui::content).described("The script or the styles of the console pages.");
}
