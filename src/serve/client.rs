//! Calls a board that `kanban serve` owns, for the commands.

use serde_json::Value;

use crate::error::{Error, Result};

pub struct HttpClient {
    http: reqwest::Client,
    url: String,
}

impl HttpClient {
    pub fn new(url: &str) -> Result<Self> {
        // The board is on this machine, whatever proxy the environment names.
        let http = reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).build();
        Ok(Self { http: http.map_err(Error::internal)?, url: url.trim_end_matches('/').into() })
    }

    pub async fn call(&self, function: &str, payload: Value) -> Result<Value> {
        let lost = |cause: reqwest::Error| {
            let what = if cause.is_connect() { "cannot reach" } else { "lost the connection to" };
            let cause = anyhow::Error::from(cause);
            Error::unavailable(format!(
                "{what} the board at {}: {}; is `kanban serve` running?",
                self.url,
                cause.root_cause()
            ))
        };
        let request = self.http.post(format!("{}/call/{function}", self.url)).json(&payload);
        let response = request.send().await.map_err(lost)?;
        if response.status().is_success() {
            response.json().await.map_err(lost)
        } else {
            Err(response.json().await.map_err(lost)?)
        }
    }
}
