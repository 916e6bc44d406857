//! The routes, and the guards that keep other web pages out.

use reqwest::Method;
use reqwest::blocking::Response;
use serde_json::{Value, json};

use crate::serve::create;
use crate::support::{Project, Serve, assert_mentions};

const CREATE: &str = "/call/kanban::ticket::create";
const JSON: (&str, &str) = ("content-type", "application/json");
const TICKET: &str = r#"{"title":"Sent"}"#;

fn send(
    serve: &Serve,
    method: Method,
    path: &str,
    headers: &[(&str, &str)],
    body: &str,
) -> Response {
    let request = serve.http.request(method, format!("{}{path}", serve.url)).body(body.to_owned());
    headers
        .iter()
        .fold(request, |request, (name, value)| request.header(*name, *value))
        .send()
        .unwrap()
}

/// The status, and the error's code.
fn refusal(response: Response) -> String {
    let status = response.status().as_u16();
    let error: Value = response.json().unwrap();
    assert!(error["message"].is_string(), "{error}");
    format!("{status} {}", error["code"].as_str().unwrap())
}

fn ticket_count(serve: &Serve) -> Value {
    serve.call("kanban::ticket::list", json!({}))["count"].take()
}

#[test]
fn a_failure_has_a_status_and_a_code() {
    let project = Project::new();
    let serve = Serve::start(&project);
    create(&serve, "Held");
    serve.call("kanban::ticket::claim", json!({ "id": 1, "actor": "ada" }));
    let too_long = json!({ "title": "x".repeat(1001) }).to_string();

    for (path, body, expected) in [
        ("/call/kanban::ticket::get", r#"{"id":"KAN-9"}"#, "404 TICKET_NOT_FOUND"),
        ("/call/kanban::ticket::claim", r#"{"id":1,"actor":"bo"}"#, "409 ALREADY_CLAIMED"),
        ("/call/kanban::ticket::nope", "{}", "404 FUNCTION_NOT_FOUND"),
        ("/elsewhere", "{}", "404 FUNCTION_NOT_FOUND"),
        (CREATE, "{}", "400 INVALID_ARGUMENT"),
        (CREATE, r#"{"title":"#, "400 INVALID_ARGUMENT"),
        (CREATE, &too_long, "413 TOO_LARGE"),
    ] {
        assert_eq!(refusal(send(&serve, Method::POST, path, &[JSON], body)), expected, "{path}");
    }
    assert_eq!(refusal(send(&serve, Method::GET, CREATE, &[], "")), "405 FUNCTION_NOT_FOUND");
}

#[test]
fn a_call_may_be_written_as_http_clients_write_it() {
    let project = Project::new();
    let serve = Serve::start(&project);
    let with_charset = ("content-type", "Application/JSON; charset=utf-8");

    for (path, content_type, body) in [
        (CREATE, with_charset, TICKET),
        (CREATE, JSON, &format!("\u{feff}{TICKET}\r\n")),
        ("/call/kanban%3A%3Aticket%3A%3Acreate", JSON, TICKET),
        ("/call/kanban::ticket::list", JSON, ""),
    ] {
        let response = send(&serve, Method::POST, path, &[content_type], body);
        assert_mentions(&response.error_for_status().unwrap().text().unwrap(), r#""title":"Sent""#);
    }
}

#[test]
fn a_foreign_host_or_origin_is_refused_on_every_route() {
    let project = Project::new();
    let serve = Serve::start(&project);
    let routes = [
        (Method::POST, CREATE),
        (Method::OPTIONS, CREATE),
        (Method::GET, "/"),
        (Method::GET, "/events?type=kanban:change"),
    ];

    for header in [
        ("host", "board.example"),
        ("host", "localhost.example"),
        ("host", "127.0.0.1.example:4747"),
        ("origin", "https://board.example"),
        ("origin", "null"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", &format!("{}.example", serve.url)),
    ] {
        for (method, path) in routes.clone() {
            let response = send(&serve, method, path, &[JSON, header], TICKET);
            assert!(!response.headers().contains_key("access-control-allow-origin"));
            assert_eq!(refusal(response), "403 FORBIDDEN", "{header:?} on {path}");
        }
    }
    assert_eq!(ticket_count(&serve), 0);
}

#[test]
fn the_boards_own_page_is_admitted_also_through_a_tunnel() {
    let project = Project::new();
    let serve = Serve::start(&project);

    for host in [serve.url.trim_start_matches("http://"), "localhost:8080", "[::1]:8080"] {
        let headers = [JSON, ("host", host), ("origin", &format!("http://{host}"))];
        assert_eq!(send(&serve, Method::POST, CREATE, &headers, TICKET).status(), 200, "{host}");
    }
}

#[test]
fn a_body_that_is_not_declared_json_is_refused() {
    let project = Project::new();
    let serve = Serve::start(&project);
    let declared =
        ["text/plain", "text/plain; application/json", "application/x-www-form-urlencoded"];

    for headers in declared.map(|it| vec![("content-type", it)]).into_iter().chain([vec![]]) {
        let response = send(&serve, Method::POST, CREATE, &headers, TICKET);
        assert_eq!(refusal(response), "415 INVALID_ARGUMENT", "{headers:?}");
    }
    assert_eq!(ticket_count(&serve), 0);
}

#[test]
fn the_page_is_served_with_the_consoles_own_assets() {
    let project = Project::new();
    let serve = Serve::start(&project);
    let fetch = |path: &str| send(&serve, Method::GET, path, &[], "");

    let page = fetch("/");
    assert_eq!(page.headers()["content-type"], "text/html; charset=utf-8");
    assert_eq!(page.headers()["content-security-policy"], "frame-ancestors 'none'");
    for path in ["kanban/page.js", "kanban/styles.css"] {
        let asset = serve.call("kanban::ui-content", json!({ "path": path }));
        let response = fetch(&format!("/ui/{path}"));
        assert_eq!(response.headers()["content-type"], asset["content_type"].as_str().unwrap());
        assert!(response.text().unwrap() == asset["content"], "{path} differs");
    }
    for path in ["/host/missing.js", "/host/..%2Fpage.js", "/ui/host/index.html"] {
        assert_eq!(fetch(path).status(), 404, "{path}");
    }
}
