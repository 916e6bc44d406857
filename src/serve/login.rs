//! Who may come in: the check of a request's token, and the links that log a browser in.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, header};
use axum::middleware::Next;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use url::form_urlencoded::byte_serialize;

use super::Server;
use crate::api::Call;
use crate::board::rules::Caller;
use crate::error::{Code, Error, Result};
use crate::tokens::{self, digest};

const CODE_LASTS: Duration = Duration::from_secs(3600);

/// Asks for the code of a link.
#[derive(Serialize)]
pub struct NewLogin {}

impl Call for NewLogin {
    const FUNCTION: &'static str = "serve::login";
    type Reply = LoginCode;
}

/// It works once, so that one which was left in a history or a log is worth nothing.
#[derive(Serialize, Deserialize)]
pub struct LoginCode {
    code: String,
}

impl LoginCode {
    /// The code lies in the fragment, which a browser sends nowhere.
    pub fn link(&self, url: &str, ticket: Option<&str>) -> String {
        let place = ticket.map(|key| String::from_iter(byte_serialize(key.as_bytes())));
        let place = place.map(|key| format!("ticket/{}", key.replace('+', "%20")));
        format!("{}/#/{}?login={}", url.trim_end_matches('/'), place.unwrap_or_default(), self.code)
    }
}

#[derive(Serialize)]
pub struct Login {
    /// Boards take turns on a port, and a page keeps a token for each under this name.
    board: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<String>,
}

pub struct Logins {
    token: String,
    /// When each code runs out, by its digest.
    codes: Mutex<HashMap<String, Instant>>,
}

impl Logins {
    pub fn new(token: String) -> Self {
        Self { token, codes: Mutex::default() }
    }

    pub fn new_code(&self) -> LoginCode {
        let code = tokens::new_secret()[..32].to_owned();
        self.codes().insert(digest(&code), Instant::now() + CODE_LASTS);
        LoginCode { code }
    }

    fn redeem(&self, LoginCode { code }: &LoginCode) -> Option<Login> {
        self.codes().remove(&digest(code))?;
        Some(Login { board: self.board(), token: Some(self.token.clone()) })
    }

    fn board(&self) -> String {
        digest(&self.token)[..16].into()
    }

    fn codes(&self) -> MutexGuard<'_, HashMap<String, Instant>> {
        let mut codes = self.codes.lock().unwrap_or_else(PoisonError::into_inner);
        codes.retain(|_, end| *end > Instant::now());
        codes
    }
}

pub(super) async fn name_board(State(server): State<Server>) -> Json<Login> {
    Json(Login { board: server.logins.board(), token: None })
}

pub(super) async fn log_in(
    State(server): State<Server>,
    code: Result<Json<LoginCode>, JsonRejection>,
) -> Result<Json<Login>> {
    code.ok().and_then(|Json(code)| server.logins.redeem(&code)).map(Json).ok_or_else(|| {
        Error::new(
            Code::Unauthorized,
            "this link was used already, or is too old; run `kanban open` for a new one",
        )
    })
}

/// Runs before the body is read, so that a stranger's costs nothing.
pub(super) async fn require_token(
    State(server): State<Server>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    // Commands no longer find the token then, and must hear that they can try again.
    if server.service.stopping.is_cancelled() {
        return Err(Error::stopping());
    }
    let caller = server.caller(request.headers())?;
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}

impl Server {
    pub(super) fn caller(&self, headers: &HeaderMap) -> Result<Caller> {
        let sent = headers
            .get(header::AUTHORIZATION)
            .and_then(|value| value.to_str().ok()?.split_once(' '));
        let token = sent.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let problem = match token.map(|(_, token)| token.trim()) {
            Some(token) if digest(token) == digest(&self.logins.token) => return Ok(Caller::Owner),
            Some(token) if tokens::is_of_attempt(token) => return self.service.attempt_with(token),
            Some(_) => "that token is not this board's",
            None => "this board needs a token",
        };
        Err(Error::new(Code::Unauthorized, problem).advising(
            ": its owner gets it from `kanban token`, in the project. Send it as `Authorization: \
             Bearer TOKEN`, or give it to a command in KANBAN_TOKEN",
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_code_works_once_and_for_an_hour() {
        let logins = Logins::new("secret".into());
        let [used, late] = [(); 2].map(|()| logins.new_code());
        tokio::time::sleep(CODE_LASTS - Duration::from_secs(1)).await;
        assert_eq!(logins.redeem(&used).unwrap().token.unwrap(), "secret");
        assert!(logins.redeem(&used).is_none());
        tokio::time::sleep(Duration::from_secs(2)).await;
        assert!(logins.redeem(&late).is_none());
    }
}
