//! Side doors: cursors, counts, signals and lists must not show what is hidden, or carry a muted player's words.

use crate::support::*;

async fn signal(client: &mut Client, channel: &str, kind: &str) {
    client.ok("chat.signal", json!({"channel": channel, "type": kind})).await;
}

async fn next_signal(client: &mut Client) -> Value {
    client.expect_event("chat.signal").await["type"].take()
}

#[tokio::test]
async fn no_page_cursor_or_count_of_members_shows_a_blocker() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut players = node.users("p", 5).await;
    for (index, player) in players.iter_mut().enumerate() {
        player.join(WORLD).await;
        if index % 2 == 0 {
            player.toward("user.block", "bo").await;
        }
    }
    let mut bo = node.user("bo").await;

    let first = bo.ok("chat.members", json!({"channel": WORLD, "limit": 1})).await;
    let second = bo.ok("chat.members", json!({"channel": WORLD, "limit": 1, "cursor": first["next"]})).await;

    assert_eq!(first, json!({"members": [{"id": "p1", "name": "p1"}], "count": 2, "next": "p1"}));
    assert_eq!(second, json!({"members": [{"id": "p3", "name": "p3"}], "count": 2, "next": null}));
}

#[tokio::test]
async fn a_channel_too_large_to_check_whole_has_a_round_count_and_full_pages() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let mut players = node.users("p", 213).await;
    for player in &mut players {
        player.join(WORLD).await;
    }
    for blocker in [0, 1, 10, 99] {
        players[blocker].toward("user.block", "bo").await;
    }
    let mut bo = node.user("bo").await;

    let page = bo.ok("chat.members", json!({"channel": WORLD, "limit": 1})).await;

    assert_eq!(page, json!({"members": [{"id": "p100", "name": "p100"}], "count": 210, "next": "p100"}));
    let all = bo.all_pages("chat.members", json!({"channel": WORLD}), "members").await;
    assert_eq!(ids(&all).len(), 209);
}

#[tokio::test]
async fn signals_reach_only_those_who_may_see_that_their_sender_is_online() {
    let stack = Stack::start().await;
    let (a, b) = stack.two_nodes().await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, b.user("cy").await);
    let (dm, room) = (ana.dm("bo").await, ana.create_room(json!({})).await);
    let room_chat = format!("room:{room}");
    bo.join_room(&room).await;
    for channel in [WORLD, &dm, &room_chat] {
        bo.join(channel).await;
    }
    cy.join(WORLD).await;
    // A signal is not stored, so it misses a node that has yet to subscribe.
    for channel in [WORLD, &dm, &format!("{room_chat}:chat")] {
        eventually("B listens", async || stack.redis.subscribed_channels().await.concat().contains(channel)).await;
    }

    for hiding in [json!({"status": "invisible"}), json!({"presence": "friends"})] {
        for channel in [WORLD, &dm] {
            ana.ok("status.set", hiding.clone()).await;
            signal(&mut ana, channel, "hidden").await;
            ana.ok("status.set", json!({"status": "online", "presence": "everyone"})).await;
            signal(&mut ana, channel, "shown").await;
            assert_eq!(next_signal(&mut bo).await, "shown");
        }
        assert_eq!(next_signal(&mut cy).await, "shown");
    }
    ana.ok("status.set", json!({"status": "invisible"})).await;
    signal(&mut ana, &room_chat, "seated").await;
    assert_eq!(next_signal(&mut bo).await, "seated");

    ana.ok("status.set", json!({"status": "online"})).await;
    ana.toward("user.block", "bo").await;
    signal(&mut ana, WORLD, "blocking").await;
    assert_eq!(next_signal(&mut cy).await, "blocking");
    signal(&mut cy, WORLD, "later").await;
    assert_eq!(next_signal(&mut bo).await, "later");
}

#[tokio::test]
async fn a_muted_player_plays_on_and_publishes_no_words() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut mo, mut bo) = (node.moderator("mo").await, node.user("bo").await);
    mo.ok("mod.mute", json!({"user": "bo", "channel": WORLD})).await;
    bo.sends_come_to_give(WORLD, Some("forbidden")).await;
    bo.ok("status.set", json!({"text": "Muted in one channel"})).await;
    mo.toward("mod.mute", "bo").await;
    bo.sends_come_to_give("public:other", Some("forbidden")).await;

    bo.refused("status.set", json!({"text": "Insult"}), "forbidden").await;
    bo.ok("status.set", json!({"status": "away", "text": ""})).await;
    bo.create_room(json!({"name": "Insult"})).await;
    bo.refused("room.update", json!({"name": "Insult"}), "forbidden").await;
    assert_eq!(bo.update_room(json!({"capacity": 2})).await["name"], "bo");
    bo.leave_room().await;
    assert_eq!(bo.quick_join(json!({"create": {"name": "Insult", "capacity": 2}})).await["name"], "bo");
    bo.leave_room().await;

    bo.create_room(json!({"bucket": "insult"})).await;
    mo.create_room(json!({})).await;
    assert_eq!(first_trends(&mut mo).await, [BUCKET]);
}

async fn first_trends(client: &mut Client) -> Vec<Value> {
    let mut buckets = Vec::new();
    eventually("a bucket trends", async || {
        let top = client.ok("lobby.trending", json!({})).await;
        buckets = top["buckets"].as_array().unwrap().iter().map(|trend| trend["bucket"].clone()).collect();
        buckets.contains(&json!(BUCKET))
    })
    .await;
    buckets
}

#[tokio::test]
async fn a_bucket_with_only_private_rooms_does_not_trend() {
    let stack = Stack::start().await;
    let node = stack.node().await;
    let (mut ana, mut bo, mut cy) = (node.user("ana").await, node.user("bo").await, node.user("cy").await);

    ana.create_room(json!({"bucket": "secret", "visibility": "private"})).await;
    bo.ok("room.join", json!({"code": ana.room_code().await})).await;
    cy.create_room(json!({})).await;

    assert_eq!(first_trends(&mut cy).await, [BUCKET]);
}

/// What keeps a node from acting on the publish that takes a seat away, while it still gets a chat's publishes.
#[derive(Clone, Copy)]
enum Busy {
    /// The feed of the room or party waits for Redis.
    Feed,
    /// A request of the member waits for Redis, and has the lock on their seat.
    Member,
}

/// Ana takes Cy out of each kind of chat and then writes to it. Bo stays, and is on Cy's node.
async fn nothing_follows_a_removal(busy: Busy) {
    let stack = Stack::with(&[("parties.enabled", "true")]).await;
    let (a, b) = tokio::join!(stack.node(), stack.paused_node());
    for (kind, removal) in [("team", "room.set_member"), ("room", "room.kick"), ("party", "party.kick")] {
        let mut ana = a.user(&format!("ana-{kind}")).await;
        let [mut bo, mut cy, mut di]: [Client; 3] = b.users(kind, 3).await.try_into().ok().unwrap();
        let mut fields = json!({"user": cy.id()});
        let channel = if kind == "party" {
            format!("party:{}", ana.lead(&mut [&mut bo, &mut cy, &mut di]).await)
        } else {
            let teams = json!({"capacity": 8, "teams": {"red": 4, "blue": 4}});
            let room = ana.create_room_with(&mut [&mut bo, &mut cy, &mut di], teams).await;
            for player in [&mut ana, &mut bo, &mut cy] {
                player.set_member(json!({"team": "red"})).await;
            }
            if kind == "team" {
                fields["team"] = "blue".into();
                format!("team:{room}:red")
            } else {
                format!("room:{room}")
            }
        };
        bo.join(&channel).await;
        cy.join(&channel).await;
        b.settle().await;
        match busy {
            Busy::Feed => {
                b.link.trap(Hold::Request, &[r#""absent""#]);
                di.close().await;
            }
            Busy::Member => {
                b.link.trap(Hold::Request, &[r#""take_lease""#]);
                cy.post(if kind == "party" { "party.get" } else { "room.get" }, json!({})).await;
            }
        }
        b.link.trap_sprung().await;

        ana.ok(removal, fields).await;
        ana.send(&channel, "a secret").await;
        b.settle().await;
        b.link.heal();

        assert_eq!(cy.next_in(&channel).await["ev"], "chat.left", "in {channel}");
        bo.expect_text(&channel, "a secret").await;
        cy.expect_no_event("chat.message").await;
    }
}

#[tokio::test]
async fn a_removed_member_gets_no_later_message_while_their_groups_feed_waits_for_redis() {
    nothing_follows_a_removal(Busy::Feed).await;
}

#[tokio::test]
async fn a_removed_member_gets_no_later_message_while_their_own_request_waits_for_redis() {
    nothing_follows_a_removal(Busy::Member).await;
}
