//! Attachments through the engine.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use crate::worker::rig::Rig;

#[test]
fn the_largest_file_goes_in_and_out() {
    let rig = Rig::start();
    rig.create("A");
    let mut content = vec![0; 10 << 20];
    fastrand::Rng::with_seed(1).fill(&mut content);
    let data = STANDARD.encode(content);

    let added = rig.call("attachment::add", json!({ "ticket_id": 1, "name": "a", "data": data }));
    let fetched = rig.call("attachment::get", json!({ "id": added["attachment"]["id"] }));

    assert_eq!(added["attachment"]["bytes"], 10 << 20);
    assert!(fetched["data"] == data);
}
