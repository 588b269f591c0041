//! Getting ready: teams and their chat, ready flags, member data and versions.

use futures::future::join_all;

use crate::support::*;

/// Ana, Bo and Cy in a room of two against two, on red, blue and red.
async fn three_in_teams(a: &Node, b: &Node) -> (String, [Client; 3]) {
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, b.user("cy").await);
    let room = ana.create_room(json!({"teams": {"red": 2, "blue": 2}, "meta": {"map": "dunes"}})).await;
    ana.set_member(json!({"team": "red"})).await;
    bo.join_room(&room).await;
    cy.join_room(&room).await;
    assert_eq!(of_members(&cy.set_member(json!({"team": "red"})).await, "team"), json!(["red", "blue", "red"]));
    (room, [ana, bo, cy])
}

#[tokio::test]
async fn newcomers_get_the_emptiest_team_that_has_a_seat() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut others) = (a.user("ana").await, b.users("player", 3).await);
    let room = ana.create_room(json!({"teams": {"beast": 1, "hunters": 3}})).await;

    for player in &mut others {
        player.join_room(&room).await;
    }

    let full = ana.room().await;
    assert_eq!(full["teams"], json!({"beast": 1, "hunters": 3}));
    assert_eq!(of_members(&full, "team"), json!(["hunters", "beast", "hunters", "hunters"]));
}

#[tokio::test]
async fn team_sizes_always_add_up_to_the_capacity() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut ana = node.user("ana").await;
    let many: Value = (0..26).map(|n| (format!("t{n}"), 1)).collect();

    for (capacity, teams) in [(4, json!({"red": 2, "blue": 1})), (4, json!({"red": 4, "blue": 0})), (26, many)] {
        let request = json!({"bucket": BUCKET, "name": "Odd", "capacity": capacity, "teams": teams});
        ana.refused("room.create", request, "bad_request").await;
    }

    ana.create_room(json!({"teams": {"red": 2, "blue": 2}})).await;
    ana.refused("room.update", json!({"capacity": 6}), "bad_request").await;
}

#[tokio::test]
async fn of_players_who_race_for_a_teams_last_seat_one_gets_it() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let mut ana = a.user("ana").await;
    let room = ana.create_room(json!({"capacity": 12, "teams": {"beast": 1, "hunters": 11}})).await;
    let mut crowd = a.users("near", 5).await;
    crowd.extend(b.users("far", 5).await);
    for player in &mut crowd {
        player.join_room(&room).await;
        player.set_member(json!({"team": "hunters"})).await;
    }

    let wish = json!({"team": "beast", "data": "roar"});
    let replies = join_all(crowd.iter_mut().map(|player| player.request("room.set_member", wish.clone()))).await;

    assert_eq!(replies.iter().filter(|reply| reply["error"]["code"] == "team_full").count(), 9);
    let after = ana.room().await;
    for (player, reply) in crowd.iter().zip(&replies) {
        let (seat, won) = (member(&after, player.id()), reply.get("ok").is_some());
        assert_eq!((seat["team"] == "beast", seat["data"] == "roar"), (won, won), "{seat}");
    }
}

#[tokio::test]
async fn the_host_may_set_anothers_team_and_nothing_else() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (_, [mut ana, mut bo, mut cy]) = three_in_teams(&a, &b).await;
    let before = ana.room().await;

    bo.refused("room.set_member", json!({"user": "cy", "team": "blue"}), "forbidden").await;
    ana.refused("room.set_member", json!({"user": "cy", "ready": true}), "forbidden").await;
    ana.refused("room.set_member", json!({"user": "cy", "data": 1}), "forbidden").await;
    ana.refused("room.set_member", json!({"user": "bo", "team": "red"}), "team_full").await;
    ana.refused("room.set_member", json!({"user": "cy", "team": "green"}), "bad_request").await;
    ana.refused("room.set_member", json!({"user": "di", "team": "blue"}), "not_found").await;
    assert_eq!(ana.room().await, before);

    ana.set_member(json!({"user": "cy", "team": "blue"})).await;
    cy.expect_room("Cy to be moved", |room| of_members(room, "team") == json!(["red", "blue", "blue"])).await;
}

#[tokio::test]
async fn team_chat_is_for_the_team_and_ends_for_whoever_leaves_it() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (room, [mut ana, mut bo, mut cy]) = three_in_teams(&a, &b).await;
    let (red, blue) = (format!("team:{room}:red"), format!("team:{room}:blue"));
    ana.join(&red).await;
    cy.join(&red).await;

    ana.send(&red, "go left").await;
    cy.expect_text(&red, "go left").await;
    for op in ["chat.join", "chat.history", "chat.send"] {
        bo.refused(op, json!({"channel": red, "text": "psst"}), "forbidden").await;
    }

    ana.set_member(json!({"user": "cy", "team": "blue"})).await;
    ana.send(&red, "go right instead").await;

    assert_eq!(cy.next_in(&red).await["ev"], "chat.left");
    cy.refused("chat.history", json!({"channel": red}), "forbidden").await;
    cy.join(&blue).await;
    bo.send(&blue, "welcome").await;
    cy.expect_text(&blue, "welcome").await;
    cy.expect_no_event("chat.message").await;
}

#[tokio::test]
async fn changing_what_was_agreed_to_clears_everybodys_ready() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (_, [mut ana, mut bo, mut cy]) = three_in_teams(&a, &b).await;

    for (change, still_ready) in [
        (json!({"name": "Renamed", "locked": true}), true),
        (json!({"meta": {"map": "dunes"}}), true),
        (json!({"meta": {"map": "reef"}}), false),
        (json!({"data": {"rounds": 3}}), false),
    ] {
        bo.set_member(json!({"ready": true})).await;
        cy.set_member(json!({"ready": true})).await;
        let room = ana.update_room(change.clone()).await;
        assert_eq!(of_members(&room, "ready"), json!([false, still_ready, still_ready]), "after {change}");
    }
}

#[tokio::test]
async fn changing_team_or_disconnecting_clears_only_that_members_ready() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (_, [mut ana, mut bo, mut cy]) = three_in_teams(&a, &b).await;
    for player in [&mut ana, &mut bo, &mut cy] {
        player.set_member(json!({"ready": true})).await;
    }

    assert_eq!(of_members(&cy.set_member(json!({"team": "blue"})).await, "ready"), json!([true, true, false]));

    drop(bo);
    let room = ana.expect_room("Bo to be away", |room| member(room, "bo")["connected"] == false).await;
    assert_eq!(of_members(&room, "ready"), json!([true, false, false]));
}

#[tokio::test]
async fn member_data_is_replaced_whole_and_reaches_the_others_intact() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (_, [mut ana, mut bo, _cy]) = three_in_teams(&a, &b).await;
    let data = json!({"steam": 76561198012345678u64, "perks": [], "skin": {}, "title": "勇者"});

    bo.set_member(json!({"data": {"old": true}, "ready": true})).await;
    bo.set_member(json!({"data": data})).await;

    let seen = ana.expect_room("Bo's data", |room| member(room, "bo")["data"] == data).await;
    assert_eq!(member(&seen, "bo")["ready"], true);
    bo.refused("room.set_member", json!({"data": "x".repeat(255)}), "too_large").await;
    assert_eq!(member(&bo.set_member(json!({"ready": false})).await, "bo")["data"], data);
}

#[tokio::test]
async fn of_updates_that_name_the_same_version_one_wins() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let mut tabs = join_all((0..10).map(|n| [&a, &b][n % 2].user("ana"))).await;
    tabs[0].create_room(json!({})).await;
    let version = tabs[0].room().await["version"].take();

    let updates = tabs.iter_mut().enumerate();
    let replies =
        join_all(updates.map(|(n, tab)| tab.request("room.update", json!({"data": n, "if_version": version})))).await;

    assert_eq!(replies.iter().filter(|reply| reply["error"]["code"] == "conflict").count(), 9);
    let winner = replies.iter().position(|reply| reply.get("ok").is_some()).unwrap();
    assert_eq!(tabs[0].room().await["data"], winner);
}
