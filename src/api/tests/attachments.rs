use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::{TestBoard, text};
use crate::error::Code;
use crate::store::Content;

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\xff\xff\xfe\xfb\xf0";

fn upload(content: &[u8]) -> Value {
    json!({ "ticket_id": 1, "name": "../shot.png", "data": STANDARD.encode(content) })
}

async fn with_ticket() -> (TestBoard, PathBuf) {
    let board = TestBoard::new().await;
    board.create(json!([{}])).await;
    let data = board.folder.path().join("data/kanban");
    (board, data)
}

#[tokio::test]
async fn a_file_goes_in_and_out_and_its_bytes_stay_out_of_the_board() {
    let (board, data) = with_ticket().await;
    let heard = board.watch();
    let mut request = upload(b"abc");
    (request["comment"], request["idempotency_key"]) = (json!("Proof."), json!("k"));

    let added = board.call("attachment::add", request.clone()).await;

    let attachment = &added["attachment"];
    let sha256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(fs::read(data.join("attachments").join(sha256)).unwrap(), b"abc");
    assert_eq!(added["ticket"]["attachments"], json!([attachment]));
    assert_eq!(heard.lines(), ["ticket.updated KAN-1 attachments", "comment.created KAN-1"]);
    assert!(!fs::read_to_string(data.join("board.json")).unwrap().contains("YWJj"));

    let board = board.restart().await;
    let id = json!({ "id": attachment["id"] });
    let fetched = board.call("attachment::get", id.clone()).await;
    assert_eq!(fetched, json!({ "attachment": attachment, "data": "YWJj" }));

    let calls = json!([{ "function": "attachment::remove", "args": id }]);
    let removed = board.call("batch", json!({ "calls": calls })).await;
    assert_eq!(removed["results"][0]["attachment"], *attachment);
    let retried = board.call("attachment::add", request).await;
    assert_eq!((&retried["attachment"], retried["ticket"].get("attachments")), (attachment, None));
    board.refusal("attachment::get", id, Code::AttachmentNotFound).await;
    assert!(!data.join("attachments").join(sha256).exists());
}

fn file_count(data: &Path) -> usize {
    fs::read_dir(data.join("attachments")).unwrap().count()
}

async fn attach(board: &TestBoard, ticket: u32) -> Value {
    let mut request = upload(PNG);
    request["ticket_id"] = ticket.into();
    json!({ "id": board.call("attachment::add", request).await["attachment"]["id"] })
}

#[tokio::test]
async fn a_file_stays_for_a_deleted_ticket_and_one_of_another_branch_is_left_alone() {
    let (board, data) = with_ticket().await;
    board.create(json!([{}])).await;
    let ids = [attach(&board, 1).await, attach(&board, 2).await];
    let foreign = data.join("attachments").join("0".repeat(64));
    fs::write(&foreign, "").unwrap();
    board.call("ticket::delete", json!({ "id": 2 })).await;

    board.call("attachment::remove", ids[0].clone()).await;
    board.call("attachment::get", ids[1].clone()).await;
    board.call("attachment::remove", ids[1].clone()).await;

    assert_eq!((file_count(&data), foreign.exists()), (1, true));
}

#[tokio::test]
async fn a_file_stays_for_as_long_as_a_recovery_can_need_it() {
    for discard in [false, true] {
        let (board, data) = with_ticket().await;
        let (removed, stale) = (attach(&board, 1).await, board.stored());
        board.update(json!({ "id": 1, "title": "Lost" })).await;
        board.create(json!([{}])).await;
        attach(&board, 2).await;
        fs::write(data.join("board.json"), stale).unwrap();

        board.call("attachment::remove", removed.clone()).await;
        assert_eq!(file_count(&data), 1);
        board.call("board::recover", json!({ "discard": discard })).await;

        assert_eq!(file_count(&data), usize::from(!discard));
        board.refusal("attachment::get", removed, Code::AttachmentNotFound).await;
    }
}

#[tokio::test]
async fn a_removal_spares_the_same_content_on_its_way_in() {
    let (board, data) = with_ticket().await;
    let id = attach(&board, 1).await;
    let on_its_way = board.service.store.peek().state.keep_file(&Content::new(PNG.into()));

    board.call("attachment::remove", id).await;
    assert_eq!(file_count(&data), 1);

    drop(on_its_way);
    let _restarted = board.restart().await;
    assert_eq!(file_count(&data), 0);
}

#[tokio::test]
async fn the_content_gives_the_type_however_its_base64_is_written() {
    let (board, _) = with_ticket().await;
    for (content, media_type) in [
        (PNG, "image/png"),
        (b"\xff\xd8\xff\xe0", "image/jpeg"),
        (b"GIF89a..", "image/gif"),
        (b"RIFF....WEBPVP8 ", "image/webp"),
        (b"<svg onload='alert(1)'/>", "application/octet-stream"),
    ] {
        let added = board.call("attachment::add", upload(content)).await;
        assert_eq!(added["attachment"]["media_type"], media_type);
    }
    for data in [
        "iVBORw0KGgr///778A==",
        "iVBORw0K\r\nGgr///778A=\n=\n",
        "iVBORw0KGgr___778A",
        "data:image/png;base64,iVBORw0KGgr///778A==",
    ] {
        let added =
            board.call("attachment::add", json!({ "id": 1, "name": 1, "data": data })).await;
        let fetched =
            board.call("attachment::get", json!({ "id": added["attachment"]["id"] })).await;
        assert_eq!(fetched["data"], STANDARD.encode(PNG));
    }
}

#[tokio::test]
async fn a_refused_upload_leaves_no_file() {
    let (board, data) = with_ticket().await;
    for (name, value, code) in [
        ("ticket_id", "9".into(), Code::TicketNotFound),
        ("name", " ".into(), Code::InvalidArgument),
        ("claim_id", "lost".into(), Code::ClaimLost),
        ("data", String::new(), Code::InvalidArgument),
        ("data", "shot.png".into(), Code::InvalidArgument),
        ("data", "AAAA".repeat((10 << 20) / 3) + "AAA=", Code::TooLarge),
    ] {
        let mut request = upload(PNG);
        request[name] = value.into();
        assert_eq!(board.try_call("attachment::add", request).await.unwrap_err().code, code);
    }
    assert!(!data.join("attachments").exists());
    for _ in 0..100 {
        board.call("attachment::add", upload(PNG)).await;
    }
    board.refusal("attachment::add", upload(b"one more"), Code::TooLarge).await;
    assert_eq!(fs::read_dir(data.join("attachments")).unwrap().count(), 1);
}

#[tokio::test]
async fn a_lost_file_or_an_edited_hash_is_an_error_and_the_ticket_stays_whole() {
    let (board, data) = with_ticket().await;
    let attachment = board.call("attachment::add", upload(PNG)).await["attachment"].take();
    let (id, sha256) = (json!({ "id": attachment["id"] }), text(&attachment["sha256"]));
    let file = data.join("attachments").join(sha256);
    let expect = async |phrase: &str| {
        let message = board.refusal("attachment::get", id.clone(), Code::AttachmentNotFound).await;
        assert!(message.contains(phrase), "{message}");
        assert_eq!(board.get(1).await["attachments"][0]["id"], attachment["id"]);
    };

    fs::remove_file(&file).unwrap();
    expect("is missing").await;
    fs::write(&file, "other").unwrap();
    expect("has been altered").await;
    board.call("attachment::add", upload(PNG)).await;
    assert_eq!(board.call("attachment::get", id.clone()).await["data"], STANDARD.encode(PNG));

    let stored = fs::read_to_string(data.join("board.json")).unwrap();
    fs::write(data.join("board.json"), stored.replace(sha256, "../board.json")).unwrap();
    expect("not 64 hex digits").await;
}

#[tokio::test]
async fn a_field_of_this_name_that_a_person_wrote_is_kept() {
    let (board, data) = with_ticket().await;
    let file = data.join("board.json");
    let own = r#""attachments": ["notes.txt"], "title""#;
    fs::write(&file, fs::read_to_string(&file).unwrap().replace(r#""title""#, own)).unwrap();

    board.refusal("attachment::add", upload(PNG), Code::InvalidArgument).await;
    board.update(json!({ "id": 1, "title": "Renamed" })).await;

    assert!(fs::read_to_string(file).unwrap().contains("notes.txt"));
}
