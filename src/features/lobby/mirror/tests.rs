use parking_lot::RwLock;
use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::features::lobby::{Query, view::View};

/// More than a search passes over from the top, so that the index is used too.
const ROOMS: u16 = 700;

fn listing(room: u16, score: u64, level: &Value) -> Listing {
    let id: RoomId = format!("duel.{room:012x}").parse().unwrap();
    let meta = json!({"level": level}).to_string();
    let listing = json!({"id": id, "bucket": "duel", "name": format!("Room {level}"), "players": 1, "capacity": 2,
        "score": score, "created": 0, "has_password": false, "meta": meta});
    serde_json::from_value(listing).unwrap()
}

fn level() -> impl Strategy<Value = Value> {
    let levels = json!([-2, -0.5, -0.0, 0, 1, 1.0, 2.5, 76561198012345678_u64, 76561198012345679_u64, "1", [1], [1.0]]);
    prop::sample::select(levels.as_array().unwrap().clone())
}

fn filter() -> impl Strategy<Value = Filter> {
    let bound = || level().prop_map(|level| level.as_number().cloned());
    let written = prop_oneof![
        Just(json!({})),
        Just(json!({"name": "ROOM 1"})),
        level().prop_map(|level| json!({"meta": {"level": level}})),
        prop::collection::vec(level(), 0..4).prop_map(|levels| json!({"meta": {"level": {"in": levels}}})),
        (bound(), bound()).prop_map(|(gte, lte)| json!({"meta": {"level": {"gte": gte, "lte": lte}}})),
    ];
    written.prop_map(|written| serde_json::from_value(written).unwrap())
}

/// A room with its new score and level, or none to remove it.
type RoomChange = (u16, Option<(u64, Value)>);

fn batches() -> impl Strategy<Value = Vec<Vec<RoomChange>>> {
    let change = (prop_oneof![0..ROOMS, ROOMS - 60..ROOMS], prop::option::of((0..20u64, level())));
    prop::collection::vec(prop::collection::vec(change, 0..200), 1..5)
}

fn crowded() -> Mirror {
    let mut mirror = Mirror::default();
    mirror.extend_coverage(None, false);
    for listing in (0..ROOMS).map(|room| listing(room, 10, &json!("common"))) {
        mirror.put(&listing.id.clone(), Some(listing));
    }
    mirror
}

fn checking_every_room(mirror: &Mirror, filter: &Filter, after: Option<&PageCursor>) -> Vec<SharedListing> {
    mirror.best_first(after).filter(|entry| entry.fits(filter)).take(5).map(|entry| entry.listing.clone()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..crate::seeded() })]

    #[test]
    fn searches_and_views_give_what_checking_every_room_gives(filter in filter(), batches in batches()) {
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let (mirror, mut view) = (RwLock::new(crowded()), View::new(filter.clone(), 5, None));
        runtime.block_on(view.search(&mirror));
        for batch in batches {
            let mut changes = ChangedRooms::new();
            for (room, new) in batch {
                let id = listing(room, 0, &Value::Null).id;
                let old = mirror.write().put(&id, new.map(|(score, level)| listing(room, score, &level)));
                changes.entry(id).or_insert(old.map(|old| old.position()));
            }
            view.apply(&mirror.read(), Some(&changes));
            if view.needs_search() {
                runtime.block_on(view.search(&mirror));
            }

            let first_page = checking_every_room(&mirror.read(), &filter, None);
            prop_assert_eq!(view.window(), Some(first_page.clone()));
            for after in [None, first_page.last().map(|room| room.position())] {
                let query = Query { filter: &filter, after: after.as_ref(), limit: 5, skip: &|_| false };
                let found = runtime.block_on(query.run(&mirror, None)).rooms;
                prop_assert_eq!(found, checking_every_room(&mirror.read(), &filter, after.as_ref()));
            }
        }
    }
}

#[test]
fn a_mirror_cut_short_takes_no_room_below_its_floor_and_frees_what_it_drops() {
    let mut mirror = crowded();
    while mirror.drop_last().is_some() {}
    let (low, best) = (listing(1, 9, &json!(1)), mirror.floor().unwrap().room.clone());

    mirror.put(&low.id.clone(), Some(low));
    mirror.put(&best, None);

    assert_eq!((mirror.len(), mirror.bytes(), mirror.by_term.len(), mirror.by_position.len()), (0, 0, 0, 0));
}
