//! Players, rooms and the backend's places nearby.

mod geometry;
mod places;
mod players;
mod rooms;

use crate::support::*;

const ON: &[(&str, &str)] = &[("nearby.enabled", "true"), ("api.key", API_KEY)];

/// In Berlin. The digits are ones that nothing else in a reply, a key or a log has.
fn home() -> Value {
    json!({"lat": 52.520_813, "lon": 13.409_427})
}

/// Whether the text has a coordinate of [`home`], as it is or snapped.
fn shows_home(text: &str) -> bool {
    ["52.5208", "13.4094", "52.5195", "13.4076"].iter().any(|coordinate| text.contains(coordinate))
}

fn on_map(x: f64, y: f64) -> Value {
    json!({"map": "forest", "x": x, "y": y})
}

async fn locate(client: &mut Client, location: Value) {
    client.ok("location.set", json!({"location": location})).await;
}

async fn user_at(node: &Node, id: &str, location: Value) -> Client {
    let mut client = node.user(id).await;
    locate(&mut client, location).await;
    client
}

/// The ids of those whom a player finds within 5000 metres or units.
async fn around(client: &mut Client) -> Vec<String> {
    ids(&client.ok("user.nearby", json!({"radius": 5000})).await["users"]).into_iter().map(String::from).collect()
}

#[tokio::test]
async fn nothing_works_until_it_is_enabled() {
    let stack = Stack::with(&[("api.key", API_KEY)]).await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    let fields = json!({"location": home(), "radius": 1, "bucket": BUCKET, "name": "Dunes", "capacity": 2});

    for op in ["location.set", "user.nearby", "lobby.nearby", "place.nearby", "room.create", "room.update"] {
        let error = ana.refused(op, fields.clone(), "not_found").await;
        assert_eq!(error["reason"], "feature_off", "{op}");
        assert!(error["message"].as_str().unwrap().contains("nearby.enabled"));
    }

    assert!(node.api("GET /places", Value::Null).await.refused(404, "not_found").contains("nearby.enabled"));
    assert!(!node.metrics().await.contains("\"nearby_sweeper\""));
}

#[tokio::test]
async fn bad_input_and_excess_are_refused_without_quoting_a_coordinate() {
    let stack = Stack::with(ON).await;
    let limited = stack.serve().set("nearby.updates_per_minute", "2").set("nearby.searches_per_minute", "5");
    let node = limited.set("nearby.maps", "forest,cave").ready().await;
    let mut ana = node.user("ana").await;

    assert_eq!(ana.refused("user.nearby", json!({"radius": 1}), "conflict").await["reason"], "no_location");
    for location in [
        json!({}),
        json!(52.520_813),
        json!([52.520_813, 13.409_427]),
        json!({"lat": 52.520_813}),
        json!({"lat": "52.520813", "lon": 13.409_427}),
        json!({"lat": 152.520_813, "lon": 0}),
        json!({"lat": 0, "lon": 213.409_427}),
        merged(home(), on_map(1.0, 1.0)),
        on_map(1e10, 0.0),
        json!({"map": "{forest}", "x": 0, "y": 0}),
        json!({"map": "desert", "x": 0, "y": 0}),
    ] {
        let error = ana.refused("location.set", json!({"location": location}), "bad_request").await;
        assert!(error["field"] == "location" && !shows_home(&error.to_string()), "{error}");
    }
    for (location, most) in [(home(), 200_000), (on_map(0.0, 0.0), 10_000)] {
        locate(&mut ana, location).await;
        ana.ok("user.nearby", json!({"radius": most})).await;
        assert_eq!(ana.refused("user.nearby", json!({"radius": most + 1}), "bad_request").await["field"], "radius");
    }

    assert_eq!(ana.refused("user.nearby", json!({"radius": 1}), "rate_limited").await["reason"], "too_many_searches");
    let too_often = ana.refused("location.set", json!({"location": home()}), "rate_limited").await;
    assert_eq!(too_often["reason"], "too_many_locations");
    locate(&mut ana, Value::Null).await;
}
