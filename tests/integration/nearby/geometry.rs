//! Searches through real Redis give what a plain scan gives. The locations are random, from a fixed seed.

use futures::future::join_all;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::*;

const PLAYERS: usize = 60;
const PLACES: usize = 120;
const SEARCHES: usize = 15;
const EARTH_RADIUS: f64 = 6_371_008.8;

/// A centre, and how far things lie from it: in metres, or in the map's units.
#[derive(Clone, Copy, Debug)]
enum Region {
    Globe { lat: f64, lon: f64, spread: f64 },
    Map { x: f64, y: f64, spread: f64 },
}

fn direction(location: &Value) -> [f64; 3] {
    let [lat, lon] = ["lat", "lon"].map(|name| location[name].as_f64().unwrap().to_radians());
    [lat.cos() * lon.cos(), lat.cos() * lon.sin(), lat.sin()]
}

/// From the chord, which is not how the server computes it.
fn distance(one: &Value, other: &Value) -> f64 {
    if one["map"].is_string() {
        let [across, up] = ["x", "y"].map(|axis| one[axis].as_f64().unwrap() - other[axis].as_f64().unwrap());
        return across.hypot(up);
    }
    let chord = direction(one).iter().zip(direction(other)).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
    2.0 * EARTH_RADIUS * (chord / 2.0).asin()
}

/// As docs/internals/nearby.md describes it.
fn snapped(location: &Value) -> Value {
    let (Some(lat), Some(lon)) = (location["lat"].as_f64(), location["lon"].as_f64()) else { return location.clone() };
    let centre = |value: f64, span: f64, cells: f64| {
        let cell = ((value / span + 0.5) * cells).floor().min(cells - 1.0);
        (((cell + 0.5) / cells - 0.5) * span * 1e4).round() / 1e4
    };
    let lat = centre(lat, 180.0, 20_000.0);
    json!({"lat": lat, "lon": centre(lon, 360.0, (40_000.0 * lat.to_radians().cos()).round())})
}

impl Region {
    /// Most are short, so that there is a crowd as well as outliers.
    fn length(self, random: &mut StdRng) -> f64 {
        let (Self::Globe { spread, .. } | Self::Map { spread, .. }) = self;
        spread * random.random::<f64>().powi(2)
    }

    fn location(self, random: &mut StdRng) -> Value {
        let (length, mut offset) = (self.length(random), || random.random_range(-0.57..0.57));
        match self {
            Self::Map { x, y, .. } => on_map(x + length * offset(), y + length * offset()),
            Self::Globe { lat, lon, .. } => {
                let centre = direction(&json!({"lat": lat, "lon": lon}));
                let [x, y, z] = centre.map(|part| part + length / EARTH_RADIUS * offset());
                json!({"lat": z.atan2(x.hypot(y)).to_degrees(), "lon": y.atan2(x).to_degrees()})
            }
        }
    }
}

/// `all` has each id's location. Which of several equally near ones is returned is left open.
#[track_caller]
fn assert_as_a_scan(found: &Value, all: &[(String, Value)], origin: &Value, search: &Value) {
    let (radius, limit) = (search["radius"].as_f64().unwrap(), search["limit"].as_u64().unwrap() as usize);
    let tolerance = if origin["map"].is_string() { 0.001 } else { 0.501 };
    let mut scan: Vec<_> = all.iter().map(|(_, location)| distance(origin, location)).collect();
    scan.retain(|&distance| distance <= radius);
    scan.sort_by(f64::total_cmp);
    scan.truncate(limit);

    let distinct: std::collections::HashSet<_> = ids(found).into_iter().collect();
    assert_eq!(distinct.len(), scan.len(), "{search} at {origin} gave {found}, and not {scan:?}");
    for (result, expected) in found.as_array().unwrap().iter().zip(scan) {
        let (_, location) = all.iter().find(|(id, _)| result["id"] == *id).unwrap();
        for actual in [result["distance"].as_f64().unwrap(), distance(origin, location)] {
            assert!((actual - expected).abs() < tolerance, "{search} at {origin} gave {result}, and not {expected}");
        }
    }
}

/// The same players, rooms and places move from region to region.
async fn searches_match_a_scan(regions: &[Region]) {
    let (stack, mut random) = (Stack::with(ON).await, StdRng::seed_from_u64(19));
    let node = stack.node().await;
    let mut players = node.users("p", PLAYERS).await;
    let room_ids = join_all(players.iter_mut().take(20).map(|host| host.create_room(json!({})))).await;
    for &region in regions {
        let mut scatter =
            |ids: Vec<String>| Vec::from_iter(ids.into_iter().map(|id| (id, region.location(&mut random))));
        let users = scatter(players.iter().map(|player| player.id().into()).collect());
        let (rooms, places) = (scatter(room_ids.clone()), scatter((0..PLACES).map(|n| n.to_string()).collect()));
        join_all(players.iter_mut().zip(&users).map(|(player, (_, at))| locate(player, at.clone()))).await;
        join_all(players.iter_mut().zip(&rooms).map(|(host, (_, at))| host.update_room(json!({"location": at})))).await;
        for (id, location) in &places {
            node.api(&format!("PUT /places/{id}"), json!({"location": location})).await.ok();
        }
        let [users, rooms] =
            [users, rooms].map(|all| Vec::from_iter(all.iter().map(|(id, at)| (id.clone(), snapped(at)))));

        for (nth, player) in players.iter_mut().enumerate().take(SEARCHES) {
            let (radius, limit) = (region.length(&mut random), [1, 7, 50][nth % 3]);
            let (search, origin) = (json!({"radius": radius, "limit": limit}), region.location(&mut random));
            let mut others = users.clone();
            let (_, own) = others.remove(nth);
            assert_as_a_scan(&player.ok("user.nearby", search.clone()).await["users"], &others, &own, &search);
            let search = merged(search, json!({"location": origin, "bucket": BUCKET}));
            assert_as_a_scan(&player.ok("place.nearby", search.clone()).await["places"], &places, &origin, &search);
            let found = player.ok("lobby.nearby", search.clone()).await;
            assert_as_a_scan(&found["rooms"], &rooms, &snapped(&origin), &search);
        }
    }
}

#[tokio::test]
async fn on_the_globe() {
    let regions = [
        // A corner of four areas, and then the date line.
        (0.0, 0.0, 30_000.0),
        (-16.5, 180.0, 200_000.0),
        (65.0, -180.0, 20_000.0),
        // Where areas start to be turned, and where Redis's own coordinates end.
        (60.3, 25.0, 150_000.0),
        (-85.05, 100.0, 60_000.0),
        (90.0, 0.0, 8_000.0),
        (-90.0, 0.0, 200_000.0),
        // So many places in one cell that it is quartered.
        (48.86, 2.35, 600.0),
    ];
    searches_match_a_scan(&regions.map(|(lat, lon, spread)| Region::Globe { lat, lon, spread })).await;
}

#[tokio::test]
async fn on_a_map() {
    let regions = [(0.0, 0.0, 10_000.0), (-4096.0, 8192.0, 50.0), (700.0, -900.0, 2000.0), (-9.9e8, 9.9e8, 5.0)];
    searches_match_a_scan(&regions.map(|(x, y, spread)| Region::Map { x, y, spread })).await;
}
