use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use reqwest::blocking::Client;
use serde_json::Value;

use super::{Failure, Project};

/// A running `kanban serve`, killed when dropped.
pub struct Serve {
    pub url: String,
    pub process: Child,
    http: Client,
}

impl Serve {
    pub fn start(project: &Project) -> Self {
        let mut command = project.command(&["serve", "--port", "0"]);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = line.split_whitespace().last().expect("serve prints its address").to_owned();
        Self { url, process, http: Client::builder().no_proxy().build().unwrap() }
    }

    pub fn try_call(&self, function: &str, payload: Value) -> Result<Value, Failure> {
        let response =
            self.http.post(format!("{}/call/{function}", self.url)).json(&payload).send().unwrap();
        if response.status().is_success() {
            Ok(response.json().unwrap())
        } else {
            Err(response.json().unwrap())
        }
    }

    #[track_caller]
    pub fn call(&self, function: &str, payload: Value) -> Value {
        self.try_call(function, payload).unwrap()
    }
}

impl Drop for Serve {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
