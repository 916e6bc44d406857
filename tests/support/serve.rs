use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, Command, Stdio};
use std::time::Instant;
use std::{fs, thread};

use reqwest::blocking::{Client, ClientBuilder, Response};
use reqwest::header::{AUTHORIZATION, HeaderMap};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::{Failure, PATIENCE, Project};

/// A running `kanban serve`, killed when dropped.
pub struct Serve {
    pub url: String,
    pub process: Child,
    /// It sends the token.
    pub http: Client,
    pub token: String,
    log: NamedTempFile,
}

/// The body of `GET /events`.
pub struct Events(Lines<BufReader<Response>>);

fn plain_client() -> ClientBuilder {
    Client::builder().no_proxy().tls_built_in_root_certs(false).timeout(PATIENCE)
}

/// A client that has no token.
pub fn stranger() -> Client {
    plain_client().build().unwrap()
}

/// The token that a browser gets for the link.
pub fn log_in(link: &str) -> Option<String> {
    let (url, code) = (link.split_once("/#")?.0, link.split_once("login=")?.1.trim());
    let reply = stranger().post(format!("{url}/login")).json(&json!({ "code": code })).send();
    Some(reply.unwrap().json::<Value>().unwrap()["token"].as_str()?.into())
}

impl Serve {
    pub fn start(project: &Project) -> Self {
        Self::start_with(Self::command(project))
    }

    /// The command that [`Self::start`] runs, to add arguments or variables to.
    pub fn command(project: &Project) -> Command {
        project.command(&["serve", "--port", "0"])
    }

    pub fn start_with(mut command: Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        command.stdout(Stdio::piped()).stderr(log.as_file().try_clone().unwrap());
        let mut process = command.spawn().unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines().take(2);
        let words: Vec<String> =
            lines.map(|line| line.unwrap().rsplit(' ').next().unwrap().into()).collect();
        let mut serve =
            Self { url: String::new(), process, http: stranger(), token: String::new(), log };
        let [url, link] = &words[..] else { panic!("serve prints its address and a link") };
        serve.url.clone_from(url);
        serve.token = log_in(link).expect("the link logs in");
        let header = (AUTHORIZATION, format!("Bearer {}", serve.token).parse().unwrap());
        serve.http =
            plain_client().default_headers(HeaderMap::from_iter([header])).build().unwrap();
        serve
    }

    pub fn try_call(&self, function: &str, payload: Value) -> Result<Value, Failure> {
        self.caller()(function, payload).expect("the server answers")
    }

    #[track_caller]
    pub fn call(&self, function: &str, payload: Value) -> Value {
        self.try_call(function, payload).unwrap()
    }

    /// Calls that may outlive the server: `None` means that no answer came.
    pub fn caller(&self) -> impl Fn(&str, Value) -> Option<Result<Value, Failure>> + use<> {
        let (http, url) = (self.http.clone(), self.url.clone());
        move |function, payload| {
            let response =
                http.post(format!("{url}/call/{function}")).json(&payload).send().ok()?;
            let is_success = response.status().is_success();
            let body: Value = response.json().ok()?;
            Some(if is_success { Ok(body) } else { Err(serde_json::from_value(body).unwrap()) })
        }
    }

    /// Returns when the binding is in place.
    #[track_caller]
    pub fn events(&self, trigger: &str, config: Value) -> Events {
        let query = [("type", trigger), ("config", &config.to_string())];
        let response = self.http.get(format!("{}/events", self.url)).query(&query).send().unwrap();
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        Events(BufReader::new(response).lines())
    }

    /// All that it has written to stderr.
    pub fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }

    /// Sends SIGTERM and waits.
    #[track_caller]
    pub fn terminate(&mut self) -> std::process::ExitStatus {
        super::process::terminate(&mut self.process)
    }
}

impl Drop for Serve {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
        if thread::panicking() {
            eprintln!("output of kanban serve:\n{}", self.log());
        }
    }
}

impl Iterator for Events {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        // Keep-alive lines would otherwise let a test wait for ever.
        let deadline = Instant::now() + PATIENCE;
        self.0.find_map(|line| {
            assert!(Instant::now() < deadline, "no event came");
            Some(serde_json::from_str(line.unwrap().strip_prefix("data: ")?).unwrap())
        })
    }
}
