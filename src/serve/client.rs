//! Calls a board that `kanban serve` owns, for the commands.

use std::net::Ipv4Addr;

use reqwest::redirect::Policy;
use serde_json::Value;
use url::Url;

use super::guard::OWNER_HEADER;
use crate::error::{CallFailure, Error, Reason, Result};
use crate::owner::Owner;
use crate::tokens::Tokens;

pub struct HttpClient {
    http: reqwest::Client,
    url: String,
    pid: Option<u32>,
    tokens: Tokens,
    /// Sent in place of the owner's.
    token: Option<String>,
}

impl HttpClient {
    /// With an `owner`, no other process runs the calls, should one have taken the port.
    pub fn new(url: &str, owner: Option<&Owner>, token: Option<String>) -> Result<Self> {
        // The board is on this machine, whatever proxy the environment names, and on 127.0.0.1:
        // another account could listen on the same port of ::1.
        let http = reqwest::Client::builder()
            .no_proxy()
            .resolve("localhost", (Ipv4Addr::LOCALHOST, 0).into())
            .redirect(Policy::none())
            .tls_built_in_root_certs(false);
        Ok(Self {
            http: http.build().map_err(Error::internal)?,
            url: url.trim_end_matches('/').into(),
            pid: owner.map(|owner| owner.pid),
            tokens: Tokens::of(owner),
            token,
        })
    }

    /// Looked up for each call, since a port can pass to a stranger between two.
    pub fn owners_token(&self) -> Option<String> {
        let url = Url::parse(&self.url).ok()?;
        let is_here = matches!(url.host_str()?, "127.0.0.1" | "localhost");
        self.tokens.for_port(url.port_or_known_default().filter(|_| is_here)?, self.pid)
    }

    pub async fn call(&self, function: &str, payload: &Value) -> Result<Value, CallFailure> {
        let lost = |cause: reqwest::Error| {
            let is_unreachable = cause.is_connect();
            let what = if is_unreachable { "cannot reach" } else { "lost the connection to" };
            let cause = anyhow::Error::from(cause);
            let problem = format!("{what} the board at {}: {}", self.url, cause.root_cause());
            let error = Error::unavailable(problem).advising("; is `kanban serve` running?");
            if is_unreachable {
                CallFailure::NotRun(error.because(Reason::Unreachable))
            } else {
                CallFailure::Lost(error)
            }
        };
        let mut request = self.http.post(format!("{}/call/{function}", self.url)).json(payload);
        if let Some(pid) = self.pid {
            request = request.header(OWNER_HEADER, pid);
        }
        if let Some(token) = self.token.clone().or_else(|| self.owners_token()) {
            request = request.bearer_auth(token);
        }
        let request = request.build().map_err(|_| {
            CallFailure::Refused(Error::invalid(
                "invalid --url or KANBAN_TOKEN: no request can be made of them",
            ))
        })?;
        let response = self.http.execute(request).await.map_err(lost)?;
        if response.status().is_success() {
            response.json().await.map_err(lost)
        } else {
            Err(response.json::<Error>().await.map_err(lost)?.into())
        }
    }
}
