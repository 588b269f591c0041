//! A guest who owns one of everything, and the check that an account has it all.

use crate::support::*;

pub const SETTINGS: &[(&str, &str)] = &[
    ("api.key", API_KEY),
    ("boards.wins.keep", "sum"),
    ("cards.coins.max", "1000000"),
    ("cards.level.min", "1"),
    ("cards.level.max", "99"),
];

pub fn account_token(account: &str) -> Value {
    json!({"token": token(account), "nonce": "link"})
}

pub async fn link(node: &Node, guest: &mut Client, account: &str, more: Value) {
    let linked = link_with(node, guest, account_token(account), more).await;
    assert_eq!(linked, json!({"user": {"id": account, "name": account}}));
}

/// Gives the reply's `ok`. On a busy machine the move can outlast the request.
pub async fn link_with(node: &Node, guest: &mut Client, credentials: Value, more: Value) -> Value {
    let credentials = merged(credentials, json!({"nonce": "link"}));
    let mut reply = guest.request("account.link", merged(credentials.clone(), more)).await;
    if reply["error"]["code"] == "unavailable" {
        reply["ok"] = ask_again_with(node, credentials).await;
    }
    assert!(reply["ok"].is_object(), "{reply}");
    guest.expect_close(4003).await;
    reply["ok"].take()
}

/// As a client does whose socket has closed with 4003 before it got an `ok`.
pub async fn ask_again_as(node: &Node, account: &str) -> Value {
    ask_again_with(node, account_token(account)).await
}

async fn ask_again_with(node: &Node, credentials: Value) -> Value {
    let mut client = node.connect().await;
    eventually("the account can log in", async || {
        client = node.connect().await;
        client.request("hello", credentials.clone()).await["ok"].is_object()
    })
    .await;
    client.ok_with_retries("account.link", credentials).await
}

pub async fn post(node: &Node, route: &str, body: Value) -> Value {
    node.api(&format!("POST {route}"), body).await.ok()
}

pub async fn export(node: &Node, user: &str) -> Value {
    node.api_get(&format!("/users/{user}/export")).await
}

/// A friend, a score, a card and a save, all marked with `amount`.
pub async fn make_progress(node: &Node, player: &mut Client, amount: i64) {
    let id = player.id().to_owned();
    befriend(player, &mut node.user(&format!("friend{amount}")).await).await;
    node.score("wins", &id, amount).await;
    post(node, &format!("/users/{id}/card"), json!({"add": {"coins": amount}})).await;
    player.ok("save.put", json!({"key": format!("slot{amount}"), "value": amount})).await;
}

/// The user has what [`make_progress`] gives for `amount`, and no other progress.
pub async fn assert_progress(node: &Node, user: &str, amount: i64) {
    let owned = export(node, user).await;
    let column =
        |list: &str, field: &str| Value::from_iter(owned[list].as_array().unwrap().iter().map(|it| it[field].clone()));
    assert_eq!(owned["friends"], json!([format!("friend{amount}")]));
    assert_eq!(export(node, &format!("friend{amount}")).await["friends"], json!([user]));
    assert_eq!((column("scores", "score"), column("saves", "value")), (json!([amount]), json!([amount])));
    assert_eq!(owned["card"], json!({"coins": amount, "level": 1}));
}

pub struct RichGuest {
    pub client: Client,
    pub id: String,
    notice: Value,
}

impl RichGuest {
    pub async fn new(node: &Node) -> Self {
        let mut client = node.guest("Gil").await;
        let id = client.id().to_owned();
        node.score("wins", "earlier", 7).await;
        make_progress(node, &mut client, 7).await;
        node.score("wins", "later", 7).await;
        client.toward("friend.request", "asked").await;
        node.user("asker").await.toward("friend.request", &id).await;
        client.toward("user.block", "pest").await;
        client.ok("status.set", json!({"text": "Gone fishing", "invitations": "friends"})).await;
        node.api(&format!("PUT /users/{id}/groups/owls"), Value::Null).await.ok();
        post(node, &format!("/users/{id}/inbox"), json!({"data": {"gift": 9007199254740993_u64, "of": []}})).await;
        let notice = json!({"type": "notice", "user": id, "data": {"for": id, "of": []}, "delay_ms": 3_600_000});
        let notice = post(node, "/jobs", notice).await;
        post(node, "/mod/mute", json!({"user": id, "channel": WORLD, "reason": "spam"})).await;
        node.user("blocker").await.toward("user.block", &id).await;
        Self { client, id, notice }
    }

    /// What the database records.
    pub async fn assert_lasting_data_moved(&self, node: &Node) {
        assert_progress(node, "ana", 7).await;
        let ana = export(node, "ana").await;
        assert_eq!(node.top("wins").await, ["1 earlier 7", "2 ana 7", "3 later 7"]);
        assert_eq!((&ana["name"], &ana["scores"][0]["name"]), (&json!("ana"), &json!("ana")));
        assert_eq!(
            (ids(&ana["requests"]["outgoing"]), ids(&ana["requests"]["incoming"])),
            (vec!["asked"], vec!["asker"])
        );
        assert_eq!(ids(&export(node, "asked").await["requests"]["incoming"]), ["ana"]);
        assert_eq!(ids(&export(node, "asker").await["requests"]["outgoing"]), ["ana"]);
        assert_eq!((&ana["blocks"], &ana["groups"]), (&json!(["pest"]), &json!(["owls"])));
        assert_eq!(export(node, "blocker").await["blocks"], json!(["ana", self.id]));
        assert_eq!(
            (&ana["profile"]["text"], &ana["profile"]["invitations"]),
            (&json!("Gone fishing"), &json!("friends"))
        );
        assert_eq!((&ana["mutes"][0]["channel"], &ana["mutes"][0]["reason"]), (&json!(WORLD), &json!("spam")));
        let notice = json!({"type": "notice", "user": "ana", "data": {"for": self.id, "of": []}, "attempts": 0});
        assert_eq!(ana["jobs"], json!([merged(notice, self.notice.clone())]));
        assert_eq!(ana["guests"], json!([self.id]));

        let (mut left, mut nothing) = (export(node, &self.id).await, export(node, "guest:0").await);
        for field in ["id", "name", "online", "last_seen"] {
            left[field] = nothing[field].take();
            nothing[field] = left[field].clone();
        }
        assert_eq!(left, nothing);
        let mut again = node.connect().await;
        again.refused("hello", json!({"session": self.client.welcome["session"]}), "unauthorized").await;
        again.expect_close(4003).await;
    }

    pub async fn assert_all_moved(&self, node: &Node) {
        self.assert_lasting_data_moved(node).await;
        let inbox = export(node, "ana").await["inbox"].take();
        let types: Vec<_> = inbox.as_array().unwrap().iter().map(|item| item["type"].as_str().unwrap()).collect();
        assert_eq!(types, ["friend.request", "friend.accepted", "notice"]);
        assert_eq!(inbox[2]["data"], json!({"gift": 9007199254740993_u64, "of": []}));
    }
}
