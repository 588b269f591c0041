//! Boards rank members within their guild, and guilds against each other.

use jiff::Timestamp;

use super::game::*;
use crate::support::*;

const POINTS: &str = "/boards/points/guilds";

fn with_boards(stack: &Stack, season_ends: &str) -> Launch {
    let launch = stack.serve().set("boards.laps.order", "lowest");
    let launch = launch.set("ratings.arena.initial", "1500").set("boards.ladder.rating", "arena");
    launch.set("boards.points.period", "seasonal").set("boards.points.season_ends", season_ends)
}

#[tokio::test]
async fn scores_follow_their_players_from_guild_to_guild_until_the_period_ends() {
    let stack = game(Engine::Sqlite).await;
    let mut node = with_boards(&stack, "2999-01-01").ready().await;
    let [mut ana, mut bo, mut cy, mut di] = players(&node, ["ana", "bo", "cy", "di"]).await;
    node.score("points", "bo", 20).await;
    let (owls, bats) = (found(&mut ana, "Owls", &mut [&mut bo]).await, found(&mut cy, "Bats", &mut []).await);
    for (user, score) in [("ana", 10), ("cy", 25), ("di", 99)] {
        node.score("points", user, score).await;
        node.score("laps", user, score).await;
        node.api(&format!("PUT /ratings/arena/users/{user}"), json!({"rating": 1000 + score})).await.ok();
    }
    node.score("laps", "bo", 30).await;

    standings_become(&node, POINTS, &["Owls 30 2", "Bats 25 1"]).await;
    standings_become(&node, "/boards/laps/guilds", &["Owls 10 2", "Bats 25 1"]).await;
    standings_become(&node, "/boards/ladder/guilds", &["Bats 1025 1", "Owls 1010 1"]).await;
    let among_owls = json!({"board": "points", "guild": owls});
    assert_eq!(rows(&ana.ok("board.top", among_owls.clone()).await), ["1 bo 20", "2 ana 10"]);
    let around = di.ok("board.guilds", json!({"board": "points", "around": bats, "limit": 1})).await;
    let second = json!({"guild": bats, "name": "Bats", "tag": "", "score": 25, "members": 1, "rank": 2});
    assert_eq!((&around["entries"], &around["total"]), (&json!([second]), &json!(2)));
    let first = di.ok("board.guilds", json!({"board": "points", "limit": 1})).await;
    assert_eq!(di.ok("board.guilds", json!({"board": "points", "cursor": first["next"]})).await, around);

    ana.toward("guild.kick", "bo").await;
    standings_become(&node, POINTS, &["Bats 25 1", "Owls 10 1"]).await;
    assert_eq!(rows(&ana.ok("board.top", among_owls).await), ["1 ana 10"]);

    // A label of the backend's stays through a join, and through a score that names none.
    post(&node, "/boards/points/scores", json!({"user": "di", "score": 1, "guild": "elves"})).await;
    assert_eq!([join(&mut di, &bats).await, join(&mut bo, &bats).await], ["ok"; 2]);
    standings_become(&node, "/boards/ladder/guilds", &["Bats 2124 2", "Owls 1010 1"]).await;
    node.score("points", "di", 1).await;
    node.score("points", "bo", 5).await;
    standings_become(&node, POINTS, &["Bats 50 2", "Owls 10 1"]).await;
    assert_eq!(rows(&node.api_get("/boards/points/scores?guild=elves").await), ["1 di 101"]);

    // A sum that has been too large to be exact is exact again once it has shrunk.
    let most = (1 << 53) - 1;
    node.score("points", "cy", most - 25).await;
    node.score("points", "bo", 1).await;
    standings_become(&node, POINTS, &[&format!("Bats {most} 2"), "Owls 10 1"]).await;
    node.api("DELETE /boards/points/scores/cy", Value::Null).await.ok();
    standings_become(&node, POINTS, &["Bats 26 1", "Owls 10 1"]).await;

    node.terminate().await;
    let node = with_boards(&stack, &format!("{},2999-01-01", Timestamp::now())).ready().await;
    node.score("points", "bo", 3).await;
    standings_become(&node, POINTS, &["Bats 3 1"]).await;
    node.api(&format!("DELETE /guilds/{bats}"), Value::Null).await.ok();
    standings_become(&node, POINTS, &[]).await;
    standings_become(&node, &format!("{POINTS}?period=previous"), &["- 26 1", "Owls 10 1"]).await;
}
