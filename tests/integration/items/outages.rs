//! While the database is away nothing is granted, and a retry pays once.

use super::game::*;
use crate::support::*;

const SETTINGS: &str = "
[checkins.daily]
rewards = [{ gold = 1 }]
[quests.hunter]
event = 'kill'
reward = { gold = 1 }
[shop.potion]
cost = { gold = 10 }
reward = { potion = 1 }
stock = 1
[draws.chest]
cost = {}
prizes = [{ weight = 1, reward = { gold = 1 } }]
";

#[tokio::test]
async fn an_outage_gives_unavailable_and_a_retry_pays_once() {
    let game = Game::new(Engine::Postgres, SETTINGS).await;
    let (database, (proxy, url)) = (game.database(), game.database().proxy().await);
    let node = game.serve().set("database.url", &url).ready().await;
    let (mut ana, mut bo) = (node.user("ana").await, node.user("bo").await);
    let (finish, id) = start_match(&mut ana, &mut bo).await;
    let result = json!({"match": id, "grants": [{"user": "bo", "add": {"gold": 5}}]});
    grant(&node, "ana", json!({"gold": 100})).await;
    let request = json!({"checkin": "daily", "quest": "hunter", "offer": "potion", "draw": "chest", "code": "gift",
        "mail": "0", "trade": "0", "user": "bo", "give": {"gold": 1}, "nonce": "n"});

    // The purchase is committed, and the node never learns that.
    proxy.trap_commit("shop:potion");
    let purchase = ana.post("shop.buy", request.clone()).await;
    database.comes_to_have(1, "shop_stock").await;
    database.postgres().kill();
    proxy.cut();
    proxy.heal();

    assert_eq!(ana.reply(purchase).await["error"]["code"], "unavailable");
    let ops = ["item.list", "checkin.claim", "quest.claim", "shop.buy", "draw.pull", "code.redeem", "mail.list"];
    let mut replies = Vec::new();
    for op in ops.into_iter().chain(["mail.claim", "trade.offer", "trade.accept"]) {
        replies.push((op, ana.post(op, request.clone()).await));
    }
    let gift = json!({"add": {"badge": 1}});
    let (granted, finished) =
        tokio::join!(node.api_once("gift", "POST /users/ana/items", &gift), node.api(&finish, result.clone()));
    assert_eq!([granted.status, finished.status], [503; 2]);
    for (op, id) in replies {
        assert_eq!(ana.reply(id).await["error"]["code"], "unavailable", "{op}");
    }

    database.postgres().start().await;
    assert_eq!(ana.ok_with_retries("shop.buy", request).await, json!({"reward": {"potion": 1}}));
    eventually("the grant is made", async || node.api_once("gift", "POST /users/ana/items", &gift).await.status == 200)
        .await;
    eventually("the match is paid", async || node.api(&finish, result.clone()).await.status == 200).await;
    assert_eq!(items(&node, "ana").await, json!({"badge": 1, "gold": 90, "potion": 1}));
    assert_eq!(items(&node, "bo").await, json!({"gold": 5}));
    ana.expect("the purchase's update", |event| event["ev"] == "item.update" && event["items"]["potion"] == 1).await;
}
