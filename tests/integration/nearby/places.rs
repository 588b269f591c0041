//! The backend's own places.

use super::*;

#[tokio::test]
async fn the_backend_puts_moves_lists_and_deletes_places_that_players_find_exactly() {
    let stack = Stack::with(ON).await;
    let node = stack.serve().set("nearby.max_places", "3").ready().await;
    let mut ana = user_at(&node, "ana", on_map(0.0, 0.0)).await;
    let put = async |id: &str, fields| node.api(&format!("PUT /places/{id}"), fields).await;
    let meta = json!({"seed": 9_007_199_254_740_993_u64, "loot": []});

    let tower = put("tower", json!({"location": home(), "meta": meta})).await.ok()["place"].take();
    assert_eq!(tower, json!({"id": "tower", "location": home(), "meta": meta, "expires": null}));
    let found = ana.ok("place.nearby", json!({"location": {"lat": 52.5209, "lon": 13.409_427}, "radius": 20})).await;
    assert_eq!(found["places"], json!([merged(tower.clone(), json!({"distance": 10.0}))]));
    assert_eq!(node.api_get("/nearby/places?lat=52.5209&lon=13.409427&radius=20").await, found);
    assert_eq!(node.api_get("/places/tower").await["place"], tower);

    put("smith", json!({"location": on_map(9000.0, 0.0), "ttl_ms": 600_000})).await.ok();
    put("witch", json!({"location": on_map(6.0, 8.0)})).await.ok();
    assert_eq!(put("fourth", json!({"location": home()})).await.body["error"]["reason"], "too_many_places");
    assert_eq!(put("smith", json!({"location": on_map(3.0, 4.0)})).await.ok()["place"]["expires"], Value::Null);
    assert_eq!(ids(&ana.ok("place.nearby", json!({"radius": 10_000})).await["places"]), ["smith", "witch"]);
    let page = node.api_get("/places?limit=2").await;
    assert_eq!((ids(&page["places"]), &page["next"]), (vec!["smith", "tower"], &json!("tower")));
    assert_eq!(ids(&node.api_get("/places?cursor=tower").await["places"]), ["witch"]);

    for id in ["smith", "witch", "witch"] {
        node.api(&format!("DELETE /places/{id}"), Value::Null).await.ok();
    }
    assert_eq!(node.api("GET /places/witch", Value::Null).await.body["error"]["reason"], "no_such_place");
    assert!(put("tower", json!({"location": home(), "ttl_ms": 1})).await.ok()["place"]["expires"].is_u64());
    eventually("the last place has expired", async || {
        stack.redis.keys("*{n:places:*").await.is_empty() && stack.redis.keys("*{places}:records").await.is_empty()
    })
    .await;
}

#[tokio::test]
async fn the_largest_results_are_cut_to_fit_one_message() {
    let stack = Stack::with(ON).await;
    let node = stack.serve().set("nearby.max_results", "200").ready().await;
    for n in 0..100 {
        let place = json!({"location": on_map(n.into(), 0.0), "meta": {"k": "x".repeat(504)}});
        node.api(&format!("PUT /places/{n:064}"), place).await.ok();
    }

    let search = json!({"location": on_map(0.0, 0.0), "radius": 100, "limit": 200});
    let found = node.user("ana").await.ok("place.nearby", search).await;

    let found = ids(&found["places"]);
    assert!((80..100).contains(&found.len()));
    assert_eq!(found, Vec::from_iter((0..found.len()).map(|n| format!("{n:064}"))));
}
