//! A guest signs in to an account, and keeps what they own.

mod crashes;
pub mod guest;

use std::cell::Cell;

use self::guest::*;
use crate::support::*;

on_both_engines!(
    the_account_gets_all_that_the_guest_owned,
    keep_says_whose_progress_stays_and_sanctions_and_blocks_always_do,
    two_devices_cannot_link_one_guest_to_two_accounts,
    of_two_guests_who_link_one_account_at_once_the_second_must_choose,
    no_write_to_the_guest_is_lost_during_the_link_or_after_it,
    erasing_the_account_reaches_what_was_written_as_the_guest,
);

async fn on_sqlite() -> (Stack, Node) {
    let stack = Stack::with_database(Engine::Sqlite, SETTINGS).await;
    let node = stack.node().await;
    (stack, node)
}

async fn the_account_gets_all_that_the_guest_owned(engine: Engine) {
    let (stack, mut hook) = (Stack::with_database(engine, SETTINGS).await, Webhook::start().await);
    let (a, b) = tokio::join!(hook.attach(stack.serve()).ready(), hook.attach(stack.serve()).ready());
    let (mut guest, mut host) = (RichGuest::new(&a).await, b.user("host").await);
    host.create_room_with(&mut [&mut guest.client], json!({})).await;
    let mut other_device = b.resume(&guest.client).await;

    link(&a, &mut guest.client, "ana", json!({})).await;

    guest.assert_all_moved(&b).await;
    other_device.expect_close(4003).await;
    assert_eq!(ids(&host.room().await["members"]), ["host"]);
    let event = hook.next_of("user.linked").await.answer(200);
    assert_eq!(event["data"], json!({"user": "ana", "guest": guest.id, "kept": null}));
    assert_eq!(a.metric(r#"lobbyd_links_total{kept="all"}"#).await, 1.0);
    let mut ana = b.user("ana").await;
    ana.join("group:owls").await;
    ana.refused("chat.send", json!({"channel": WORLD, "text": "unmuted?"}), "forbidden").await;
    ana.refused("friend.request", json!({"user": "blocker"}), "forbidden").await;
    assert_eq!(ana.toward("friend.request", "asker").await["friends"], true);
}

#[tokio::test]
async fn the_account_gets_the_results_of_the_guests_matches_that_end_before_the_link_and_after_it() {
    use futures::SinkExt;
    let (stack, node) = on_sqlite().await;
    let (mut host, mut guest) = (node.user("host").await, node.guest("Gil").await);
    let room = host.create_room_with(&mut [&mut guest], json!({})).await;
    guest.set_member(json!({"ready": true})).await;
    let played = host.ok("room.start", json!({"relay": true})).await["room"]["match"].take();
    guest.close().await;
    host.ok("room.finish", json!({"result": "before"})).await;
    eventually("the result waits", async || export(&node, guest.id()).await["results"][0].is_object()).await;

    // This socket is never read, so the guest does not confirm the result.
    let mut unread = open_socket(node.address, &[]).await;
    let hello = json!({"id": 1, "op": "hello", "session": guest.welcome["session"]});
    for request in [hello, merged(account_token("ana"), json!({"id": 2, "op": "account.link"}))] {
        unread.send(request.to_string().into()).await.unwrap();
    }
    // An export waits for the move, but only until its own deadline.
    stack.database().comes_to_have(1, "links WHERE stage = 'done'").await;
    eventually("the guest has linked", async || export(&node, "ana").await["results"][0].is_object()).await;

    let mut ana = node.user("ana").await;
    assert_eq!(ana.expect_event("match.result").await["result"], "before");
    post(&node, &format!("/rooms/{room}/finish"), json!({"match": played, "result": "after"})).await;
    ana.expect("the later result", |event| event["result"] == "after").await;
}

async fn keep_says_whose_progress_stays_and_sanctions_and_blocks_always_do(engine: Engine) {
    let stack = Stack::with_database(engine, SETTINGS).await;
    let node = stack.node().await;
    for (keep, [guests, own], [stays, goes]) in [("guest", [1, 2], [1, 2]), ("token", [3, 4], [4, 3])] {
        let (mut guest, mut account) = (node.guest("Gil").await, node.user(keep).await);
        for (player, amount, mute_ms) in [(&mut guest, guests, 7_200_000), (&mut account, own, 3_600_000)] {
            make_progress(&node, player, amount).await;
            player.ok("status.set", json!({"text": amount.to_string()})).await;
            player.toward("user.block", &format!("pest{amount}")).await;
            post(&node, "/mod/mute", json!({"user": player.id(), "duration_ms": mute_ms})).await;
            post(&node, "/mod/mute", json!({"user": player.id(), "channel": format!("public:{amount}")})).await;
        }
        let mut blocker = node.user("blocker").await;
        befriend(&mut blocker, &mut account).await;
        blocker.toward("user.block", guest.id()).await;
        let refusal = guest.refused("account.link", account_token(keep), "conflict").await;
        assert_eq!(refusal["reason"], "both_have_progress");
        assert_progress(&node, guest.id(), guests).await;

        link(&node, &mut guest, keep, json!({"keep": keep})).await;

        assert_progress(&node, keep, stays).await;
        assert_eq!(export(&node, &format!("friend{goes}")).await["friends"], json!([]));
        assert_eq!(blocker.friends().await, json!([]));
        let owned = export(&node, keep).await;
        assert_eq!(owned["profile"]["text"], stays.to_string());
        assert_eq!(owned["blocks"], json!([format!("pest{guests}"), format!("pest{own}")]));
        let mutes = owned["mutes"].as_array().unwrap();
        let everywhere = mutes.iter().find(|mute| mute["channel"].is_null()).unwrap();
        let lasts_ms = everywhere["until"].as_u64().unwrap() - everywhere["since"].as_u64().unwrap();
        assert_eq!((mutes.len(), lasts_ms), (3, 7_200_000));
    }
    assert_eq!(node.top("wins").await, ["1 token 4", "2 guest 1"]);
}

#[tokio::test]
async fn keep_costs_nothing_where_only_one_side_has_progress() {
    let (_stack, node) = on_sqlite().await;
    let mut guest = node.guest("Gil").await;
    make_progress(&node, &mut guest, 5).await;
    befriend(&mut guest, &mut node.user("ana").await).await;

    link(&node, &mut guest, "ana", json!({"keep": "token"})).await;
    link(&node, &mut node.guest("Newcomer").await, "ana", json!({"keep": "guest"})).await;

    assert_progress(&node, "ana", 5).await;
}

#[tokio::test]
async fn a_refused_link_leaves_the_guest_as_they_were() {
    let (_stack, node) = on_sqlite().await;
    let (mut guest, before_revocation) = (node.guest("Gil").await, token_with("cy", json!({"iat": unix_seconds()})));
    make_progress(&node, &mut guest, 5).await;
    post(&node, "/mod/ban", json!({"user": "bo"})).await;
    post(&node, "/users/cy/revoke", Value::Null).await;

    for (token, reason) in [
        (token("bo"), "banned"),
        (before_revocation, "revoked"),
        (token_with("ana", json!({"exp": 1})), "credentials_expired"),
        (token(node.guest("Other").await.id()), "invalid_credentials"),
    ] {
        assert_eq!(guest.refused("account.link", json!({"token": token}), "unauthorized").await["reason"], reason);
    }
    let unknown_side = merged(account_token("ana"), json!({"keep": "both"}));
    assert_eq!(guest.refused("account.link", unknown_side, "bad_request").await["field"], "keep");
    for account in ["ana", "di"] {
        node.user("di").await.refused("account.link", account_token(account), "forbidden").await;
    }

    assert_progress(&node, node.resume(&guest).await.id(), 5).await;
}

#[tokio::test]
async fn linking_needs_a_database() {
    let stack = Stack::without_database(&[]).await;
    let node = stack.node().await;

    let refusal = node.guest("Gil").await.refused("account.link", account_token("ana"), "not_found").await;

    assert!(refusal["message"].as_str().unwrap().contains("database.url"));
}

async fn two_devices_cannot_link_one_guest_to_two_accounts(engine: Engine) {
    let stack = Stack::with_database(engine, SETTINGS).await;
    let (a, b) = stack.two_nodes().await;
    let mut phone = a.guest("Gil").await;
    make_progress(&a, &mut phone, 5).await;
    let mut desk = b.resume(&phone).await;

    tokio::join!(phone.post("account.link", account_token("ana")), desk.post("account.link", account_token("bo")));

    // The loser's socket may close before its request is read.
    let frames = [phone.expect_close(4003).await, desk.expect_close(4003).await].concat();
    let winner = stack.database().column("SELECT user_id FROM links").await[0].take();
    for frame in frames.iter().filter(|frame| frame["ev"].is_null() && frame["error"]["code"] != "unavailable") {
        assert!(frame["ok"]["user"]["id"] == winner || frame["error"]["reason"] == "guest_linked", "{frame}");
    }
    ask_again_as(&a, winner.as_str().unwrap()).await;
    assert_progress(&a, winner.as_str().unwrap(), 5).await;
    assert_eq!(stack.database().count("saves").await, 1);
}

async fn of_two_guests_who_link_one_account_at_once_the_second_must_choose(engine: Engine) {
    let stack = Stack::with_database(engine, SETTINGS).await;
    let (a, b) = stack.two_nodes().await;
    let (mut one, mut two) = (a.guest("One").await, b.guest("Two").await);
    // Only in Redis, where the transaction's lock does not reach.
    for (guest, coins) in [(&one, 1), (&two, 2)] {
        post(&a, &format!("/users/{}/card", guest.id()), json!({"add": {"coins": coins}})).await;
    }

    tokio::join!(one.post("account.link", account_token("ana")), two.post("account.link", account_token("ana")));

    stack.database().comes_to_have(1, "links WHERE stage = 'done'").await;
    let winner = stack.database().column("SELECT guest_id FROM links").await[0].take();
    let (coins, mut loser) = if winner == one.id() { (1, two) } else { (2, one) };
    assert!(loser.expect("the reply", |frame| frame["ev"].is_null()).await["ok"].is_null());
    assert_eq!(loser.refused("account.link", account_token("ana"), "conflict").await["reason"], "both_have_progress");
    assert_eq!(a.api_get("/users/ana/card").await["coins"], coins);
}

#[tokio::test]
async fn guests_who_link_at_the_same_time_keep_their_friendship_and_their_block() {
    let (_stack, node) = on_sqlite().await;
    let [mut ana, mut bo, mut cy] = [node.guest("Ana").await, node.guest("Bo").await, node.guest("Cy").await];
    befriend(&mut ana, &mut bo).await;
    ana.toward("user.block", cy.id()).await;

    tokio::join!(
        link(&node, &mut ana, "ana", json!({})),
        link(&node, &mut bo, "bo", json!({})),
        link(&node, &mut cy, "cy", json!({}))
    );

    let (ana, bo) = (export(&node, "ana").await, export(&node, "bo").await);
    assert_eq!((&ana["friends"], &bo["friends"]), (&json!(["bo"]), &json!(["ana"])));
    assert_eq!(ana["blocks"], json!(["cy", cy.id()]));
}

async fn no_write_to_the_guest_is_lost_during_the_link_or_after_it(engine: Engine) {
    let stack = Stack::with_database(engine, SETTINGS).await;
    let (a, b) = stack.two_nodes().await;
    let mut guest = a.guest("Gil").await;
    let (id, is_linked) = (guest.id().to_owned(), Cell::new(false));
    let keep_writing = async |route: String, body: Value| {
        let mut written = 0;
        loop {
            let (is_last, key) = (is_linked.get(), format!("{route} {written}"));
            eventually("the write is taken", async || b.api_once(&key, &route, &body).await.status == 200).await;
            written += 1;
            if is_last {
                return written;
            }
        }
    };

    let (coins, wins, saves, ()) = tokio::join!(
        keep_writing(format!("POST /users/{id}/card"), json!({"add": {"coins": 1}})),
        keep_writing("POST /boards/wins/scores".into(), json!({"user": id, "score": 1})),
        keep_writing(format!("PUT /users/{id}/saves/slot"), json!({"value": 1})),
        async {
            stack.database().comes_to_have(1, "scores").await;
            link(&a, &mut guest, "ana", json!({})).await;
            is_linked.set(true);
        },
    );

    eventually("every score has moved", async || a.top("wins").await == [format!("1 ana {wins}")]).await;
    assert_eq!(a.api_get("/users/ana/card").await["coins"], coins);
    assert_eq!(a.api_get("/users/ana/saves/slot").await["version"], saves);
}

#[tokio::test]
async fn what_is_done_to_the_old_id_reaches_the_account() {
    let (_stack, node) = on_sqlite().await;
    let (mut guest, mut bo) = (node.guest("Gil").await, node.user("bo").await);
    let id = guest.id().to_owned();
    guest.ok("save.put", json!({"key": "slot", "value": 5})).await;
    link(&node, &mut guest, "ana", json!({})).await;
    let mut ana = node.user("ana").await;

    assert_eq!(node.api_get(&format!("/users/{id}/saves/slot")).await["value"], 5);
    assert!(node.api(&format!("DELETE /users/{id}"), Value::Null).await.refused(409, "conflict").contains("ana"));
    ana.refused("account.link", json!({"token": token("ana"), "nonce": "of another guest"}), "forbidden").await;
    post(&node, &format!("/users/{id}/inbox"), json!({"text": "A gift"})).await;
    assert_eq!(ana.inbox(1).await[0]["text"], "A gift");
    assert_eq!(bo.dm(&id).await, ana.dm("bo").await);
    for unblocked in [&id, "ana"] {
        bo.toward("user.block", &id).await;
        ana.refused("friend.request", json!({"user": "bo"}), "forbidden").await;
        bo.toward("user.unblock", unblocked).await;
        assert_eq!(export(&node, "bo").await["blocks"], json!([]));
    }

    post(&node, "/mod/ban", json!({"user": id, "address": true})).await;
    ana.expect_close(4501).await;
    post(&node, "/mod/unban", json!({"user": id})).await;
    node.user("ana").await;
}

#[tokio::test]
async fn a_write_that_is_repeated_across_the_link_takes_effect_once() {
    let (stack, node) = on_sqlite().await;
    let mut guest = node.guest("Gil").await;
    let id = guest.id().to_owned();
    let write_all = async || {
        for (route, body) in [
            (format!("POST /users/{id}/inbox"), json!({"text": "A gift"})),
            (format!("POST /users/{id}/card"), json!({"add": {"coins": 5}})),
            ("POST /jobs".into(), json!({"type": "notice", "user": id, "text": "Later", "delay_ms": 3_600_000})),
        ] {
            node.api_once(&route, &route, &body).await.ok();
        }
    };
    write_all().await;
    // As if the node had died before it stored the answers.
    for answer in stack.redis.keys("*{i:*").await {
        stack.redis.query::<u64>(&["DEL", &answer]).await;
    }
    link(&node, &mut guest, "ana", json!({})).await;

    write_all().await;

    let ana = export(&node, "ana").await;
    assert_eq!([&ana["inbox"], &ana["jobs"]].map(|list| list.as_array().unwrap().len()), [1, 1]);
    assert_eq!(ana["card"]["coins"], 5);
}

#[tokio::test]
async fn a_conflict_changes_nothing_of_the_account() {
    let (stack, node) = on_sqlite().await;
    let (mut guest, nameless) = (node.guest("Gil").await, json!({"token": token_with("u1", json!({"name": null}))}));
    make_progress(&node, &mut guest, 1).await;
    make_progress(&node, &mut node.hello(nameless.clone()).await, 2).await;

    guest.refused("account.link", nameless.clone(), "conflict").await;

    assert_eq!(export(&node, "u1").await["name"], "u1");
    let sessions = stack.redis.keys("*:sessions:u1").await.remove(0);
    assert_eq!(stack.redis.query::<u64>(&["HLEN", &sessions]).await, 1);
    link_with(&node, &mut guest, nameless, json!({"keep": "token"})).await;
    assert_eq!(export(&node, "u1").await["name"], "Gil");
}

#[tokio::test]
async fn a_link_that_an_erasure_has_overtaken_is_refused() {
    let (stack, node) = on_sqlite().await;
    let mut guest = node.guest("Gil").await;
    let later_ms = (unix_seconds() + 3600) * 1000;
    stack.database().run(&format!("INSERT INTO erasures VALUES ('ana', {later_ms}, {later_ms})")).await;

    guest.refused("account.link", account_token("ana"), "not_found").await;

    assert_eq!(stack.database().count("links").await, 0);
}

#[tokio::test]
async fn a_conversation_goes_on_under_the_new_id() {
    let (_stack, node) = on_sqlite().await;
    let (mut guest, mut bo) = (node.guest("Gil").await, node.user("bo").await);
    bo.ok("status.set", json!({"whispers": "friends"})).await;
    let old = bo.dm(guest.id()).await;
    let first = bo.send(&old, "Hello").await;
    guest.send(&old, "Hi").await;
    let rude = bo.send(&old, "Rude").await;
    bo.send(&old, "Unread").await;
    guest.ok("dm.read", json!({"channel": old, "cursor": first["cursor"]})).await;
    post(&node, "/mod/delete", json!({"channel": old, "target": rude["cursor"]})).await;
    let before = guest.whole_history(&old, 50).await;

    link(&node, &mut guest, "ana", json!({})).await;

    let mut ana = node.user("ana").await;
    let new = ana.dm("bo").await;
    let renamed = Value::from(before).to_string().replace(&old, &new).replace(guest.id(), "ana");
    assert_eq!(Value::from(ana.whole_history(&new, 50).await).to_string(), renamed);
    for (player, read) in [(&mut ana, &first["cursor"]), (&mut bo, &Value::Null)] {
        let [conversation] = &player.conversations().await.as_array().unwrap().clone()[..] else { panic!("not one") };
        assert_eq!(
            [&conversation["channel"], &conversation["unread"], &conversation["read"]],
            [&json!(new), &json!(1), read]
        );
    }
    ana.send(&new, "Still me").await;
    bo.expect_unread(2).await;
    let refusal = bo.refused("chat.send", json!({"channel": old, "text": "Lost"}), "not_found").await;
    assert_eq!(refusal["reason"], "guest_linked");
}

#[tokio::test]
async fn scores_move_in_past_periods_and_in_guilds_and_on_retired_boards() {
    let stack = Stack::with_database(Engine::Sqlite, SETTINGS).await;
    let seasonal = |ends: &str| stack.serve().set("boards.cup.period", "seasonal").set("boards.cup.season_ends", ends);
    let mut node = seasonal("2999-01-01").set("boards.retired.keep", "best").set("cards.gems.max", "9").ready().await;
    let guest = node.guest("Gil").await;
    post(&node, "/boards/cup/scores", json!({"user": guest.id(), "score": 3, "guild": "owls", "name": "Given"})).await;
    node.score("retired", guest.id(), 4).await;
    post(&node, &format!("/users/{}/card", guest.id()), json!({"set": {"gems": 8}})).await;
    node.terminate().await;
    let node = seasonal(&format!("{},2999-01-01", jiff::Timestamp::now())).ready().await;
    node.score("cup", guest.id(), 5).await;

    link(&node, &mut node.resume(&guest).await, "ana", json!({})).await;

    let past = node.api_get("/boards/cup/scores?period=first&guild=owls").await;
    assert_eq!(past["entries"], json!([{"user": "ana", "name": "Given", "score": 3, "rank": 1, "guild": "owls"}]));
    assert_eq!(node.top("cup").await, ["1 ana 5"]);
    let ana = export(&node, "ana").await;
    assert_eq!((&ana["scores"][2]["board"], &ana["card"]["gems"]), (&json!("retired"), &json!(8)));
}

#[tokio::test]
async fn an_account_whose_tokens_have_no_name_or_groups_keeps_the_guests() {
    let (stack, key) = (Stack::with_database(Engine::Sqlite, SETTINGS).await, SigningKey::es256("key"));
    let keys = KeyServer::start(&[&key]).await;
    let launch = stack.serve().set("auth.providers.apple.jwks_url", &keys.url);
    let node = launch.set("auth.providers.apple.audience", "*").ready().await;
    let token = |iat: u64| json!({"token": key.sign(&json!({"sub": "001.abc.02", "iat": iat, "exp": iat + 600}))});
    let mut guest = node.guest("Gil").await;
    node.api(&format!("PUT /users/{}/groups/owls", guest.id()), Value::Null).await.ok();

    let linked = link_with(&node, &mut guest, token(unix_seconds()), json!({})).await;

    let mut gil = node.hello(token(unix_seconds() + 30)).await;
    assert_eq!([&linked["user"], &gil.welcome["user"]], [&json!({"id": "apple:001.abc.02", "name": "Gil"}); 2]);
    gil.join("group:owls").await;
}

async fn erasing_the_account_reaches_what_was_written_as_the_guest(engine: Engine) {
    let stack = Stack::with_database(engine, SETTINGS).await;
    let node = stack.node().await;
    let (mut guest, mut bo) = (node.guest("Gil zq7").await, node.user("bo").await);
    let whispers = guest.dm("bo").await;
    guest.send(&whispers, "whisper zq7").await;
    let said = guest.send(WORLD, "public zq7").await;
    bo.ok("user.report", json!({"channel": WORLD, "target": said["cursor"]})).await;
    guest.ok("save.put", json!({"key": "slot", "value": "save zq7"})).await;
    link(&node, &mut guest, "ana", json!({})).await;

    node.api("DELETE /users/ana", Value::Null).await.ok();

    for channel in [WORLD, &whispers, &bo.dm("ana").await] {
        let history = bo.whole_history(channel, 50).await;
        assert_eq!(
            (&history[0]["from"]["name"], &history[0]["deleted"]),
            (&json!("Erased"), &json!(true)),
            "{channel}"
        );
    }
    let stored = format!("{} {}", node.api_get("/mod/reports").await, stack.database().dump().await);
    assert!(!stored.contains("zq7"), "{stored}");
    // The link goes in the erasure's last pass, which a slow request leaves to a job.
    stack.database().comes_to_have(0, "links").await;
}
