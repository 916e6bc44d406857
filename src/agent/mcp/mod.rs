//! `kanban mcp`: the board as tools for one agent, over stdin and stdout.

mod attachments;
mod check;
mod claims;
mod plan;
mod reads;
mod reply;
mod session;
mod tools;
mod transport;
mod waits;
mod writes;

use std::sync::OnceLock;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::client::host::{self, Host};
use crate::client::{Target, assignment};
use crate::error::Error;
use crate::{project, text};
use session::Session;
use tools::Tool;

const PROGRESS_EVERY: Duration = Duration::from_secs(5);

pub struct ToolServer {
    actor: Option<String>,
    host: Option<Host>,
    longest_wait: Duration,
    target: Target,
    /// Begun by the first call, when the host has said who it is.
    session: OnceLock<Session>,
}

pub async fn serve(server: ToolServer) -> anyhow::Result<()> {
    server.serve(transport::stdio()).await?.waiting().await?;
    Ok(())
}

impl ToolServer {
    pub fn new(
        actor: Option<String>,
        host: Option<Host>,
        longest_wait: Duration,
        target: &Target,
    ) -> Self {
        Self { actor, host, longest_wait, target: target.clone(), session: OnceLock::new() }
    }

    fn session(&self, context: &RequestContext<RoleServer>) -> &Session {
        self.session.get_or_init(|| {
            let actor = self.actor.clone().unwrap_or_else(|| {
                let client = context.client_info().map(|client| client.name.clone());
                let name = self
                    .host
                    .map_or_else(|| host::name_of_client(client), |host| host.name().into());
                host::actor_in(&name, &project::working_folder().unwrap_or_default())
            });
            Session::new(actor, &self.target, self.longest_wait)
        })
    }
}

impl ServerHandler for ToolServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("kanban", env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(Tool::all().map(Tool::describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = Tool::all().find(|tool| tool.to_string() == request.name).ok_or_else(|| {
            ErrorData::invalid_params(
                format!("unknown tool: {}", text::excerpt(&request.name)),
                None,
            )
        })?;
        let call = async {
            self.session(&context)
                .run(tool, tool.read(request.arguments.unwrap_or_default())?)
                .await
        };
        let outcome = tokio::select! {
            outcome = call => outcome,
            () = context.ct.cancelled() => Err(Error::unavailable("the call was cancelled")),
            never = report_progress(&context) => match never {},
        };
        Ok(outcome.map_or_else(reply::refusal, reply::Reply::into_result).into())
    }
}

fn instructions() -> &'static str {
    if assignment::role().is_some() {
        return "This project's kanban board. Your prompt says what to do on your ticket.";
    }
    "This project's kanban board. Claim a ticket before you work on it, record progress in \
     comments, put questions for a person to ask, run check, and hand the work in with update. \
     Someone else accepts it."
}

/// Shows the host that a call which waits is alive.
async fn report_progress(context: &RequestContext<RoleServer>) -> std::convert::Infallible {
    let mut waited = Duration::ZERO;
    loop {
        tokio::time::sleep(PROGRESS_EVERY).await;
        waited += PROGRESS_EVERY;
        if let Some(token) = context.meta.get_progress_token() {
            let progress = ProgressNotificationParam::new(token, waited.as_secs_f64());
            context.peer.notify_progress(progress.with_message("Waiting on the board")).await.ok();
        }
    }
}
