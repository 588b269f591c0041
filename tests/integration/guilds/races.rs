//! Requests that race on two nodes. Only PostgreSQL runs them side by side.

use futures::future::join_all;

use super::game::*;
use crate::support::*;

fn count(outcomes: &[String], wanted: &str) -> usize {
    outcomes.iter().filter(|outcome| *outcome == wanted).count()
}

#[tokio::test]
async fn whoever_races_a_guild_keeps_its_name_its_cap_and_one_leader() {
    let stack = game(Engine::Postgres).await;
    let launch = || stack.serve().set("guilds.max_members", "4").ready();
    let (a, b) = tokio::join!(launch(), launch());
    let on_either = async |n: usize, id: String| [&a, &b][n % 2].user(&id).await;
    let mut crowd = join_all((0..8).map(|n| on_either(n, format!("p{n}")))).await;

    let names = ["Wolves", "WOLVES", "WoIves", "Wo1ves"].into_iter().cycle();
    let creations = crowd.iter_mut().zip(names).map(|(one, name)| outcome(one, "guild.create", json!({"name": name})));
    let outcomes = join_all(creations).await;
    let listed = a.api_get("/guilds").await["guilds"].take();
    assert_eq!((count(&outcomes, "ok"), count(&outcomes, "conflict guild_name_taken")), (1, 7), "{listed}");

    let wolves = ids(&listed)[0];
    let outcomes = join_all(crowd.iter_mut().map(|one| join(one, wolves))).await;
    assert_eq!((count(&outcomes, "ok"), count(&outcomes, "conflict guild_full")), (4, 4));

    let mut guilds = Vec::new();
    for name in ["Ants", "Bees", "Cats", "Dogs"] {
        guilds.push(post(&a, "/guilds", json!({"name": name, "leader": name})).await["guild"]["id"].take());
    }
    let mut devices = join_all((0..4).map(|n| on_either(n, "ana".into()))).await;
    let outcomes = join_all(devices.iter_mut().zip(&guilds).map(|(ana, id)| join(ana, id.as_str().unwrap()))).await;
    assert_eq!((count(&outcomes, "ok"), count(&outcomes, "conflict in_guild")), (1, 3));

    for round in 0..4 {
        the_leader_hands_over_and_leaves_while_the_heir_leaves_and_is_kicked(&a, &b, round).await;
    }
}

async fn the_leader_hands_over_and_leaves_while_the_heir_leaves_and_is_kicked(a: &Node, b: &Node, round: usize) {
    let [lead, heir, officer, last] = ["lead", "heir", "officer", "last"].map(|stem| format!("{stem}{round}"));
    let [mut leader, mut kicker] = players(a, [&lead, &officer]).await;
    let [mut second_device, mut successor, mut stayer] = players(b, [&lead, &heir, &last]).await;
    let guild = found(&mut leader, &lead, &mut [&mut successor, &mut kicker, &mut stayer]).await;
    assert_eq!(set_role(&mut leader, &officer, "officer").await, "ok");

    let (_, _, left, _) = tokio::join!(
        set_role(&mut leader, &heir, "leader"),
        leave(&mut successor),
        leave(&mut second_device),
        toward(&mut kicker, "guild.kick", &heir),
    );

    assert_eq!(left, "ok");
    assert_eq!(roles(a, &guild).await, json!({officer: "leader", last: "member"}));
    let both_left = tokio::join!(leave(&mut kicker), leave(&mut stayer));
    assert_eq!([both_left.0, both_left.1], ["ok"; 2]);
    assert_eq!(refusal(a, &format!("GET /guilds/{guild}"), Value::Null).await, "404 no_such_guild");
}
