use super::*;
use crate::board::grouping::GroupingKind::Release;

/// Each release's name and target, and the name of each ticket's release.
#[track_caller]
fn merged_releases(base: &Side, one: &Side, other: &Side) -> (Value, Vec<String>) {
    let settled = merged(base, one, other).1;
    let board = merge(&base.0, &one.0, &other.0).board;
    // Either clone takes the result in without a word of lost writes.
    assert_eq!([one, other].map(|side| Missing::between(&side.0, &board)), [None; 2]);
    let releases = board.groupings().listed(Release).map(|it| json!([it.name, it.target_at]));
    let filed = board.tickets().map(|(_, ticket)| board.grouping_name(ticket, Release));
    (json!([releases.collect_vec(), filed.collect_vec()]), settled)
}

#[test]
fn releases_that_both_sides_made_under_one_name_become_one() {
    let base = Side::with(&["A", "B", "C"]);
    let one = base.at(1, "add_release", json!({ "name": "v1" })).at(
        2,
        "update",
        json!({ "id": "1", "release": "v1" }),
    );
    let other = base.at(3, "add_release", json!({ "name": "V1", "target_at": "2027-01-01" })).at(
        4,
        "update",
        json!({ "id": "2", "release": "v1" }),
    );
    let (found, settled) = merged_releases(&base, &one, &other);
    assert_eq!((found, settled.len()), (json!([[["v1", "2027-01-01"]], ["v1", "v1", null]]), 1));

    let joined = Side(merge(&base.0, &one.0, &other.0).board);
    let straggler = other.at(5, "update", json!({ "id": "3", "release": "v1" }));
    assert_eq!(merged_releases(&other, &joined, &straggler).0[1], json!(["v1", "v1", "v1"]));
}

#[test]
fn a_deleted_release_stays_deleted_unless_the_other_side_uses_it() {
    let base = Side::with(&["A"]).at(1, "add_release", json!({ "name": "v1" }));
    let deleted = base.at(9, "delete_release", json!("v1"));
    let retitled = base.at(2, "update", json!({ "id": "1", "title": "B" }));
    assert_eq!(merged_releases(&base, &deleted, &retitled).0, json!([[], [null]]));
    let used = base.at(2, "update", json!({ "id": "1", "release": "v1" }));
    assert_eq!(merged_releases(&base, &deleted, &used).0, json!([[["v1", null]], ["v1"]]));
}

#[test]
fn the_later_name_of_a_release_stands_and_two_that_end_with_one_name_stay_two() {
    let base = Side::default().at(1, "add_release", json!({ "name": "a" })).at(
        2,
        "add_release",
        json!({ "name": "b" }),
    );
    let rename =
        |second, id, name| base.at(second, "edit_release", json!({ "id": id, "name": name }));
    let earlier =
        rename(3, "a", "x").at(9, "edit_release", json!({ "id": "x", "target_at": "2027-01-01" }));
    let (found, settled) = merged_releases(&base, &earlier, &rename(4, "a", "y"));
    assert_eq!((&found[0], settled.len()), (&json!([["y", "2027-01-01"], ["b", null]]), 1));
    let found = merged_releases(&base, &rename(3, "a", "x"), &rename(4, "b", "x")).0;
    assert_eq!(found[0], json!([["x", null], ["x (2)", null]]));
}
