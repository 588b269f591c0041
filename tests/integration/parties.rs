//! Parties, and how they enter rooms as one.

use crate::support::*;

const RULES: &str = r#"
parties.max_size = 3

[[buckets]]
name = "veterans"
enter.min_rating = 1800

[[buckets]]
name = "*"
"#;

async fn two_nodes(stack: &Stack) -> (Node, Node) {
    stack.nodes_with_parties(RULES, |node| node).await
}

#[tokio::test]
async fn an_invitation_leads_into_the_party_and_its_chat_and_leaving_ends_both() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo, mut cy, mut di) =
        (a.user("ana").await, b.user("bo").await, b.user("cy").await, a.user("di").await);
    ana.refused("party.invite", json!({"user": "bo"}), "not_found").await;
    let party = ana.lead(&mut [&mut cy]).await;
    let (join, channel) = (json!({"party": party}), format!("party:{party}"));
    bo.refused("party.join", join.clone(), "not_found").await;
    bo.refused("chat.join", json!({"channel": channel}), "forbidden").await;
    bo.refused("chat.send", json!({"channel": channel, "text": "hi"}), "forbidden").await;

    cy.toward("party.invite", "bo").await;
    cy.toward("party.invite", "di").await;
    let item = bo.inbox(1).await.remove(0);
    assert_eq!(
        (&item["type"], &item["from"]["id"], &item["party"]),
        (&json!("party.invite"), &json!("cy"), &json!(party))
    );
    bo.ok("party.join", join.clone()).await;
    di.refused("party.join", join.clone(), "room_full").await;
    bo.refused("party.create", json!({}), "conflict").await;
    ana.expect_party(|party| ids(&party["members"]) == ["ana", "cy", "bo"]).await;
    bo.join(&channel).await;
    ana.send(&channel, "hello, party").await;
    bo.expect_text(&channel, "hello, party").await;

    assert_eq!(
        bo.refused("party.kick", json!({"user": "cy"}), "forbidden").await["message"],
        "only the leader may do this"
    );
    ana.toward("party.kick", "bo").await;
    assert_eq!(bo.expect_event("party.left").await["reason"], "kicked");
    assert_eq!(bo.expect_event("chat.left").await["channel"], channel);
    bo.refused("party.join", join.clone(), "not_found").await;
    ana.toward("party.invite", "bo").await;
    bo.ok("party.join", join).await;
    assert_eq!(ana.toward("party.transfer", "bo").await["party"]["leader"], "bo");
    bo.ok("party.leave", json!({})).await;
    assert_eq!(bo.expect_event("party.left").await["reason"], "left");
    assert_eq!(cy.ok("party.get", json!({})).await["party"]["leader"], "ana");
}

#[tokio::test]
async fn a_party_takes_seats_on_one_team_or_none_at_all() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, a.user("cy").await);
    let (mut host, mut guest) = (b.user("host").await, b.user("guest").await);
    ana.lead(&mut [&mut bo, &mut cy]).await;
    let room = host.create_room(json!({"capacity": 6, "teams": {"red": 3, "blue": 3}})).await;
    let join = json!({"room": room});
    guest.join_room(&room).await;

    ana.refused("room.join", join.clone(), "team_full").await;
    ana.refused("room.create", json!({"bucket": BUCKET, "name": "Small", "capacity": 2}), "room_full").await;
    bo.refused("room.join", join.clone(), "forbidden").await;
    guest.set_member(json!({"team": "red"})).await;
    for bucket in [BUCKET, "elsewhere"] {
        bo.create_room(json!({"bucket": bucket, "solo": true})).await;
        assert_eq!(ana.refused("room.join", join.clone(), "already_in_room").await["message"], "bo is in a room");
        bo.leave_room().await;
    }
    assert_eq!(ids(&host.room().await["members"]), ["host", "guest"]);

    let seated = ana.join_room(&room).await;
    assert_eq!(of_members(&seated, "team"), json!(["red", "red", "blue", "blue", "blue"]));
    for companion in [&mut bo, &mut cy] {
        companion.expect_room("they are taken along", |state| state["id"] == room).await;
    }
}

#[tokio::test]
async fn a_quick_join_passes_over_rooms_too_small_for_the_party_and_rules_hold_for_every_member() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo) = (a.user_with("ana", json!({"rating": 2000})).await, b.user("bo").await);
    let (mut host, veterans) =
        (b.user("host").await, json!({"bucket": "veterans", "name": "Old hands", "capacity": 4}));
    let small = host.create_room(json!({"capacity": 2})).await;
    ana.lead(&mut [&mut bo]).await;

    let refusal = ana.refused("room.create", veterans.clone(), "forbidden").await;
    assert_eq!(refusal["message"], "bo may not enter rooms in this bucket");
    let wish = json!({"bucket": BUCKET, "create": {"name": "Ours", "capacity": 4}});
    let room = ana.ok("room.quick_join", wish).await["room"].take();
    assert_ne!(room["id"], small);
    assert_eq!(ids(&room["members"]), ["ana", "bo"]);

    ana.leave_room().await;
    bo.leave_room().await;
    bo.ok("auth.refresh", json!({"token": token_with("bo", json!({"rating": 1900}))})).await;
    eventually("the new rating counts", async || ana.request("room.create", veterans.clone()).await["ok"].is_object())
        .await;
}

#[tokio::test]
async fn a_leaders_repeat_succeeds_whatever_the_members_have_done_since() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    ana.lead(&mut [&mut bo]).await;
    let create = json!({"bucket": BUCKET, "name": "Ours", "capacity": 4, "nonce": "n"});
    let room = ana.ok("room.create", create.clone()).await["room"]["id"].take();

    assert_eq!(bo.ok("room.join", json!({"room": room})).await["room"]["id"], room);
    bo.leave_room().await;
    bo.create_room(json!({"bucket": "elsewhere", "solo": true})).await;

    assert_eq!(ana.ok("room.create", create).await["room"]["id"], room);
}

#[tokio::test]
async fn a_party_outlasts_a_node_and_waits_for_a_member_until_the_grace_time_is_over() {
    let stack = Stack::with(BRISK).await;
    let (a, mut b) = stack.nodes_with_parties("parties.grace_ms = 2000", |node| node).await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, b.user("cy").await);
    let party = ana.lead(&mut [&mut bo, &mut cy]).await;

    b.kill();
    let bo = a.resume(&bo).await;
    assert_eq!(bo.welcome["party"]["id"], party);
    ana.expect_party(|party| member(party, "cy")["connected"] == false).await;
    ana.expect_party(|party| ids(&party["members"]) == ["ana", "bo"]).await;
    assert_eq!(a.resume(&cy).await.welcome.get("party"), None);
}

#[tokio::test]
async fn a_party_takes_no_seats_while_a_member_has_just_dropped() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut cy) = (a.user("ana").await, b.user("cy").await);
    ana.lead(&mut [&mut cy]).await;

    cy.close().await;
    ana.expect_party(|party| member(party, "cy")["connected"] == false).await;

    let new = json!({"bucket": BUCKET, "name": "Ours", "capacity": 4});
    assert_eq!(ana.refused("room.create", new, "not_ready").await["message"], "cy is not connected");
}

#[tokio::test]
async fn the_backend_reads_removes_exports_and_erases_members() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, b.user("cy").await);
    let party = ana.lead(&mut [&mut bo, &mut cy]).await;
    let channel = format!("party:{party}");
    bo.send(&channel, "a secret").await;

    assert_eq!(a.api_get("/users/cy/party").await["party"]["id"], party);
    a.api("DELETE /users/cy/party", Value::Null).await.ok();
    cy.expect_event("party.left").await;
    a.api("DELETE /users/cy/party", Value::Null).await.refused(404, "not_found");
    let export = a.api_get("/users/bo/export").await;
    assert_eq!((&export["party"]["id"], &export["messages"][0]["text"]), (&json!(party), &json!("a secret")));
    a.api("DELETE /users/bo", Value::Null).await.ok();
    assert_eq!(ids(&ana.ok("party.get", json!({})).await["party"]["members"]), ["ana"]);
    assert!(!ana.ok("chat.history", json!({"channel": channel})).await.to_string().contains("a secret"));
    assert_eq!(a.api_get("/buckets").await["buckets"], json!([]));
}

#[tokio::test]
async fn parties_are_off_until_they_are_enabled() {
    let stack = Stack::start().await;
    let node = stack.node().await;

    let refusal = node.user("ana").await.refused("party.create", json!({}), "not_found").await;

    assert_eq!(refusal["message"], "this game has no parties: set parties.enabled");
}

#[tokio::test]
async fn a_party_gets_a_new_leader_and_plays_on_without_one_who_stays_away() {
    let stack = Stack::with(&[("presence.heartbeat_ms", "500"), ("presence.timeout_ms", "3000")]).await;
    let (a, b) = stack.nodes_with_parties("queues.pairs.teams = { red = 2, blue = 2 }", |node| node).await;
    let (mut ana, mut bo, mut cy) = (a.user("ana").await, b.user("bo").await, a.user("cy").await);
    let party = ana.lead(&mut [&mut bo, &mut cy]).await;

    ana.close().await;
    bo.expect_party(|party| member(party, "ana")["connected"] == false).await;
    let mut ana = b.resume(&ana).await;
    assert_eq!(ana.welcome["party"]["leader"], "ana");
    ana.close().await;

    bo.expect_party(|party| party["leader"] == "bo").await;
    assert_eq!(ids(&bo.queue("pairs").await["members"]), ["bo", "cy"]);
    bo.ok("party.get", json!({})).await;
    let ana = a.resume(&ana).await;
    assert_eq!((&ana.welcome["party"]["id"], ana.welcome.get("entry")), (&json!(party), None));
    assert_eq!(a.api_get("/queues").await["queues"][0]["waiting"], 1);
}

#[tokio::test]
async fn a_rule_that_keeps_guests_out_of_every_bucket_lets_them_into_a_party() {
    let stack = Stack::start().await;
    let (a, b) = stack.nodes_with_parties("[[buckets]]\nname = \"*\"\nenter.guests = false\n", |node| node).await;
    let (mut ana, mut guest) = (a.user("ana").await, b.guest("Gil").await);
    let party = ana.lead(&mut []).await;

    ana.ok("party.invite", json!({"user": guest.id()})).await;
    guest.ok("party.join", json!({"party": party})).await;

    let room = json!({"bucket": BUCKET, "name": "Ours", "capacity": 4});
    assert_eq!(ana.refused("room.create", room, "forbidden").await["reason"], "user_barred");
}

/// The error of a `party.join` that finds no party.
async fn turned_away(client: &mut Client, fields: Value) -> Value {
    client.refused("party.join", fields, "not_found").await
}

#[tokio::test]
async fn friends_see_and_join_an_open_party_and_no_refusal_tells_why() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo, mut cy, mut di) =
        (a.user("ana").await, b.user("bo").await, a.user("cy").await, b.user("di").await);
    befriend(&mut bo, &mut cy).await;
    cy.ok("friend.watch", json!({})).await;
    let party = ana.lead(&mut [&mut bo]).await;
    let (by_id, by_friend) = (json!({"party": party}), json!({"user": "bo"}));
    let unknown = turned_away(&mut cy, json!({"party": "nonsense"})).await;
    let both_refused = async |client: &mut Client| {
        assert_eq!(turned_away(client, by_id.clone()).await, unknown);
        assert_eq!(turned_away(client, by_friend.clone()).await, unknown);
    };
    let comes_to_see = async |client: &mut Client, party: Value| {
        client.expect_update("friend.update", "friend", |bo| bo["party"] == party).await;
        assert_eq!(client.friends().await[0]["party"], party);
    };
    comes_to_see(&mut cy, Value::Null).await;
    both_refused(&mut cy).await;

    assert_eq!(bo.refused("party.update", json!({"open": true}), "forbidden").await["reason"], "not_leader");
    ana.ok("party.update", json!({"open": true})).await;
    comes_to_see(&mut cy, json!(party)).await;
    both_refused(&mut di).await;
    bo.ok("status.set", json!({"status": "invisible"})).await;
    comes_to_see(&mut cy, Value::Null).await;
    both_refused(&mut cy).await;
    bo.ok("status.set", json!({"status": "online"})).await;
    comes_to_see(&mut cy, json!(party)).await;
    ana.toward("user.block", "cy").await;
    both_refused(&mut cy).await;
    ana.toward("user.unblock", "cy").await;

    cy.ok("party.join", by_id.clone()).await;
    // The party is full now.
    comes_to_see(&mut cy, Value::Null).await;
    cy.ok("party.leave", json!({})).await;
    let once = merged(by_friend.clone(), json!({"nonce": "n"}));
    cy.ok("party.join", once.clone()).await;
    ana.ok("party.update", json!({"open": false})).await;
    assert_eq!(cy.ok("party.join", once).await["party"]["id"], party);

    ana.ok("party.update", json!({"open": true})).await;
    ana.toward("party.kick", "cy").await;
    assert_eq!(cy.refused("party.join", by_friend, "forbidden").await["reason"], "kicked");
    assert_eq!(di.ok("party.create", json!({"open": true})).await["party"]["open"], true);
}

#[tokio::test]
async fn a_code_admits_until_it_is_replaced_but_nobody_who_is_blocked_or_was_kicked() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo, mut cy, mut di) =
        (a.user("ana").await, b.user("bo").await, a.user("cy").await, b.user("di").await);
    let created = ana.ok("party.create", json!({})).await["party"].take();
    assert_eq!((&created["open"], created.get("code")), (&json!(false), Some(&Value::Null)));
    let new_code = async |leader: &mut Client, nonce: &str| {
        let mut reply = leader.ok("party.update", json!({"code": true, "nonce": nonce})).await;
        json!({"code": reply["party"]["code"].take()})
    };
    let first = new_code(&mut ana, "first").await;
    assert_eq!(new_code(&mut ana, "first").await, first);
    bo.refused("room.join", first.clone(), "not_found").await;
    for fields in [json!({}), merged(first.clone(), json!({"user": "ana"}))] {
        bo.refused("party.join", fields, "bad_request").await;
    }
    let typed = format!(" {} ", first["code"].as_str().unwrap().to_lowercase());
    assert_eq!(bo.ok("party.join", json!({"code": typed})).await["party"]["code"], first["code"]);

    let code = new_code(&mut ana, "second").await;
    let wrong = turned_away(&mut cy, first).await;
    cy.ok("party.join", code.clone()).await;
    di.refused("party.join", code.clone(), "room_full").await;
    bo.toward("user.block", "di").await;
    assert_eq!(turned_away(&mut di, code.clone()).await, wrong);

    ana.toward("party.kick", "cy").await;
    assert_eq!(cy.refused("party.join", code.clone(), "forbidden").await["reason"], "kicked");
    bo.toward("party.invite", "cy").await;
    for _ in 0..2 {
        cy.ok("party.join", code.clone()).await;
        cy.ok("party.leave", json!({})).await;
    }
    assert_eq!(ana.ok("party.update", json!({"open": true})).await["party"]["code"], code["code"]);
    assert_eq!(ana.ok("party.update", json!({"code": false})).await["party"]["code"], Value::Null);
    assert_eq!(turned_away(&mut cy, code).await, wrong);

    new_code(&mut ana, "third").await;
    assert_eq!(stack.redis.keys("*}:code:*").await.len(), 1);
    for member in [&mut ana, &mut bo] {
        member.ok("party.leave", json!({})).await;
    }
    assert_eq!(stack.redis.keys("*}:code:*").await.len(), 0);
}

#[tokio::test]
async fn wrong_codes_of_parties_and_rooms_share_one_limit() {
    let stack = Stack::with(&[("parties.enabled", "true"), ("limits.failed_joins_per_minute", "3")]).await;
    let node = stack.node().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    ana.lead(&mut []).await;
    let code = ana.ok("party.update", json!({"code": true})).await["party"]["code"].take();

    for (op, guess) in [("party.join", "0000000000"), ("party.join", "short"), ("room.join", "0000000000")] {
        bo.refused(op, json!({"code": guess}), "not_found").await;
    }

    assert_eq!(bo.refused("party.join", json!({"code": code}), "rate_limited").await["reason"], "too_many_guesses");
}

#[tokio::test]
async fn a_member_sets_and_clears_their_own_roles_and_latency() {
    let stack = Stack::start().await;
    let (a, b) = two_nodes(&stack).await;
    let (mut ana, mut bo) = (a.user("ana").await, b.user("bo").await);
    bo.refused("party.set_member", json!({"roles": ["tank"]}), "not_found").await;
    ana.lead(&mut [&mut bo]).await;

    for (fields, shown) in [
        (json!({"roles": ["tank", "mid", "tank"]}), json!({"roles": ["tank", "mid"]})),
        (json!({"latency": {"1": 20.4, "us": null}}), json!({"roles": ["tank", "mid"], "latency": {"1": 20}})),
        (json!({"roles": []}), json!({"latency": {"1": 20}})),
        (json!({"latency": {}}), json!({})),
    ] {
        let version = bo.ok("party.set_member", fields).await["party"]["version"].take();
        let party = ana.expect_party(|party| party["version"] == version).await;
        let seat = |id| json!({"id": id, "name": id, "connected": true});
        assert_eq!(party["members"], json!([seat("ana"), merged(seat("bo"), shown)]));
    }
    for fields in [json!({"roles": ["a b"]}), json!({"latency": {"eu": -1}})] {
        bo.refused("party.set_member", fields, "bad_request").await;
    }
}
