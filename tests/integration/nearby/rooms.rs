//! Rooms that have a location.

use super::*;

async fn rooms_near(client: &mut Client, fields: Value) -> Value {
    let search = merged(json!({"bucket": BUCKET, "location": home(), "radius": 20_000}), fields);
    client.ok("lobby.nearby", search).await["rooms"].take()
}

#[tokio::test]
async fn a_search_finds_the_listed_rooms_that_fit_and_whose_hosts_are_not_blocked() {
    let stack = Stack::with(ON).await;
    let (node, other) = stack.two_nodes().await;
    let [mut ana, mut cy, mut di] = [node.user("ana").await, node.user("cy").await, node.user("di").await];
    let mut bo = other.user("bo").await;
    let near = ana.create_room(json!({"location": home(), "meta": {"mode": "duel"}})).await;
    di.create_room(json!({"location": home(), "visibility": "private"})).await;
    cy.create_room(json!({})).await;
    let fields = json!({"bucket": BUCKET, "name": "Arcade", "capacity": 4, "location": {"lat": 52.6, "lon": 13.41}});
    let far = node.api("POST /rooms", fields).await.ok()["room"]["id"].as_str().unwrap().to_owned();

    let found = rooms_near(&mut bo, json!({})).await;
    assert_eq!(ids(&found), [&near, &far]);
    assert_eq!((&found[0]["distance"], &found[0]["host"]), (&json!(0.0), &json!("ana")));
    assert_eq!(ids(&rooms_near(&mut bo, json!({"filter": {"meta": {"mode": "duel"}}})).await), [&near]);
    locate(&mut bo, json!({"lat": 52.6, "lon": 13.41})).await;
    assert_eq!(ids(&rooms_near(&mut bo, json!({"location": null, "limit": 1})).await), [&far]);

    node.api(&format!("PATCH /rooms/{far}"), json!({"location": {}})).await.ok();
    assert_eq!(ids(&rooms_near(&mut bo, json!({})).await), [&near]);
    ana.update_room(json!({"locked": true})).await;
    assert_eq!(rooms_near(&mut bo, json!({})).await, json!([]));
    ana.update_room(json!({"locked": false, "location": null})).await;
    bo.toward("user.block", "ana").await;
    assert_eq!(rooms_near(&mut bo, json!({})).await, json!([]));
    bo.toward("user.unblock", "ana").await;
    assert_eq!(ids(&rooms_near(&mut bo, json!({})).await), [&near]);
    ana.toward("user.block", "bo").await;
    assert_eq!(rooms_near(&mut bo, json!({})).await, json!([]));
}

#[tokio::test]
async fn only_the_export_of_its_author_shows_a_rooms_location_and_their_erasure_clears_it() {
    let (stack, mut hook) = (Stack::with(ON).await, Webhook::start().await);
    let node = hook.attach(stack.serve()).ready().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    bo.ok("lobby.watch", json!({"bucket": BUCKET})).await;
    let room = ana.create_room(json!({"location": home()})).await;

    let shown = [
        hook.next().await.answer(200),
        bo.expect("the listing", |event| event.to_string().contains(&room)).await,
        bo.list().await,
        rooms_near(&mut bo, json!({})).await,
        bo.join_room(&room).await,
        bo.expect_event("room.state").await,
        node.api_get(&format!("/rooms/{room}")).await,
        node.api_get(&format!("/rooms?bucket={BUCKET}")).await,
    ];

    for answer in shown.map(|answer| answer.to_string()) {
        assert!(answer.contains(&room) && !answer.contains("location") && !shows_home(&answer), "{answer}");
    }
    let exported = node.api_get("/users/ana/export").await;
    assert_eq!(exported["rooms"][0]["location"], json!({"lat": 52.5195, "lon": 13.4076}));
    node.api("DELETE /users/ana", Value::Null).await.ok();
    assert_eq!((rooms_near(&mut bo, json!({})).await, ids(&bo.list().await)), (json!([]), vec![&*room]));
}
