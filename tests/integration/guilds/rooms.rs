//! A room for one guild only.

use super::{game::*, roster::Roster};
use crate::support::*;

#[tokio::test]
async fn a_guilds_room_is_shown_and_open_only_to_its_members() {
    let stack = game(Engine::Sqlite).await;
    let node = stack.node().await;
    let [mut ana, mut bo, mut cy, mut di, mut ed] = players(&node, ["ana", "bo", "cy", "di", "ed"]).await;
    let owls = found(&mut ana, "Owls", &mut [&mut bo, &mut cy]).await;
    found(&mut ed, "Bats", &mut []).await;
    befriend(&mut ana, &mut di).await;
    let new = json!({"bucket": BUCKET, "name": "Roost", "capacity": 4, "spectators": 2, "guild": owls});
    assert_eq!(outcome(&mut ed, "room.create", new.clone()).await, "forbidden not_in_guild");

    let room = ana.create_room(new.clone()).await;

    Roster::watch(node.user("bo").await).await.shows("ana", "room", &*room).await;
    assert_eq!(ana.room().await["guild"], owls);
    assert_eq!((di.list().await, &di.friends().await[0]["room"]), (json!([]), &Value::Null));
    di.refused("room.quick_join", json!({"bucket": BUCKET}), "not_found").await;
    let (as_player, as_spectator) = (json!({"room": room}), json!({"room": room, "spectate": true}));
    for request in [as_player.clone(), as_spectator.clone(), json!({"code": ana.room_code().await})] {
        for outsider in [&mut di, &mut ed] {
            assert_eq!(outcome(outsider, "room.join", request.clone()).await, "forbidden not_in_guild");
        }
    }

    bo.lead(&mut [&mut cy, &mut di]).await;
    for (op, request) in [("room.join", &as_player), ("room.create", &new)] {
        let error = bo.refused(op, request.clone(), "forbidden").await;
        assert_eq!([&error["reason"], &error["user"]["id"]], ["user_not_in_guild", "di"], "{op}");
    }
    di.ok("party.leave", json!({})).await;
    assert_eq!(ids(&bo.join_room(&room).await["members"]), ["ana", "bo", "cy"]);
    assert_eq!(join(&mut di, &owls).await, "ok");
    assert_eq!(ids(&di.ok("room.join", as_spectator).await["room"]["spectators"]), ["di"]);

    assert_eq!(toward(&mut ana, "room.invite", "ed").await, "forbidden user_not_in_guild");
    ana.toward("guild.kick", "di").await;
    expect_role(&mut di, Value::Null).await;
    di.expect_event("room.left").await;
    assert_eq!(outcome(&mut di, "room.join", as_player).await, "forbidden not_in_guild");
}
