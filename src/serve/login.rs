//! Who may come in: the check of a request's token, and the links that log a browser in.

use std::collections::HashMap;
use std::time::Duration;

use axum::extract::rejection::JsonRejection;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, header};
use axum::middleware::Next;
use axum::response::Response;
use axum::{Extension, Json};
use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use url::form_urlencoded::byte_serialize;

use super::Server;
use super::connections::Arrival;
use crate::api::Call;
use crate::board::rules::Caller;
use crate::error::{Code, Error, Result};
use crate::tokens::invitations::{self, Invitations};
use crate::tokens::{self, digest};

const CODE_LASTS: Duration = Duration::from_secs(3600);
const MOST_CODES: usize = 1000;
/// How soon a call or a stream that waits learns that its login was revoked.
const LOOK_EVERY: Duration = Duration::from_millis(200);

/// Asks for the code of a link that logs a browser in as the caller.
#[derive(Serialize)]
pub struct NewLogin {}

impl Call for NewLogin {
    const FUNCTION: &'static str = "serve::login";
    type Reply = LoginCode;
}

/// It works once, so that one which was left in a history or a log is worth nothing.
#[derive(Serialize, Deserialize)]
pub struct LoginCode {
    pub code: String,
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
    /// When each code runs out, and the token that it gives, by its digest.
    codes: Mutex<HashMap<String, (Instant, String)>>,
}

impl Logins {
    pub fn new(token: String) -> Self {
        Self { token, codes: Mutex::default() }
    }

    /// For a named person's `token`, or else for the owner's.
    pub fn new_code(&self, token: Option<&str>) -> LoginCode {
        let (code, mut codes) = (tokens::new_code(), self.codes());
        if codes.len() >= MOST_CODES {
            let earliest = codes.values().map(|(end, _)| *end).min();
            codes.retain(|_, (end, _)| Some(*end) != earliest);
        }
        let token = token.unwrap_or(&self.token).to_owned();
        codes.insert(digest(&code), (Instant::now() + CODE_LASTS, token));
        LoginCode { code }
    }

    fn redeem(&self, LoginCode { code }: &LoginCode) -> Option<String> {
        self.codes().remove(&digest(code)).map(|(_, token)| token)
    }

    fn board(&self) -> String {
        digest(&self.token)[..16].into()
    }

    fn codes(&self) -> MutexGuard<'_, HashMap<String, (Instant, String)>> {
        let mut codes = self.codes.lock();
        codes.retain(|_, (end, _)| *end > Instant::now());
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
    let redeem = |Json(sent): Json<LoginCode>| {
        server.logins.redeem(&sent).or_else(|| server.invitations().redeem(&sent.code))
    };
    let token = code.ok().and_then(redeem).ok_or_else(|| {
        Error::new(
            Code::Unauthorized,
            "this link was used already, or is too old; run `kanban open` for a new one, or ask for a new invitation",
        )
    })?;
    Ok(Json(Login { board: server.logins.board(), token: Some(token) }))
}

/// Runs before the body is read, so that a stranger's costs nothing.
pub(super) async fn require_token(
    State(server): State<Server>,
    Extension(arrival): Extension<Arrival>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    // Commands no longer find the token then, and must hear that they can try again.
    if server.service.stopping.is_cancelled() {
        return Err(Error::stopping());
    }
    let caller = server.caller(request.headers())?;
    arrival.guest.leave_lobby();
    let headers = caller.person().map(|_| request.headers().clone());
    request.extensions_mut().insert(caller);
    let Some(headers) = headers else { return Ok(next.run(request).await) };
    tokio::select! {
        response = next.run(request) => server.end_of_login(&headers).map_or(Ok(response), Err),
        refusal = server.clone().await_end_of_login(headers.clone()) => Err(refusal),
    }
}

pub(super) fn token_in(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

impl Server {
    pub(super) fn caller(&self, headers: &HeaderMap) -> Result<Caller> {
        let problem = match token_in(headers) {
            Some(token) if digest(token) == digest(&self.logins.token) => return Ok(Caller::Owner),
            Some(token) if tokens::is_of_attempt(token) => return self.service.attempt_with(token),
            Some(token) if invitations::name_in(token).is_some() => return self.person_with(token),
            Some(_) => "that token is not this board's",
            None => "this board needs a token",
        };
        Err(Error::new(Code::Unauthorized, problem).advising(
            ": its owner gets it from `kanban token`, in the project, and one for anybody else from \
             `kanban invite NAME --token`. Send it as `Authorization: Bearer TOKEN`, or give it to a command in KANBAN_TOKEN",
        ))
    }

    /// Resolves only for a named person.
    pub(super) async fn await_end_of_login(self, headers: HeaderMap) -> Error {
        if token_in(&headers).and_then(invitations::name_in).is_none() {
            return std::future::pending().await;
        }
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            if let Some(refusal) = self.end_of_login(&headers) {
                return refusal;
            }
        }
    }

    fn end_of_login(&self, headers: &HeaderMap) -> Option<Error> {
        self.caller(headers).err().filter(|refusal| refusal.code == Code::Unauthorized)
    }

    fn person_with(&self, token: &str) -> Result<Caller> {
        let name = self.invitations().holder(token)?.ok_or_else(|| {
            Error::new(Code::Unauthorized, "this login was revoked, or is of another board")
                .advising("; ask the board's owner for a new one")
        })?;
        Ok(Caller::Person(name.into()))
    }

    /// By where the project is now, as `kanban invite --revoke` looks for them.
    fn invitations(&self) -> Invitations {
        self.tokens.invitations(&self.service.store.peek().state.paths.root)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_code_works_once_and_for_an_hour() {
        let logins = Logins::new("secret".into());
        let [used, late] = [(); 2].map(|()| logins.new_code(None));
        tokio::time::sleep(CODE_LASTS - Duration::from_secs(1)).await;
        assert_eq!(logins.redeem(&used).unwrap(), "secret");
        assert!(logins.redeem(&used).is_none());
        tokio::time::sleep(Duration::from_secs(2)).await;
        assert!(logins.redeem(&late).is_none());
    }
}
