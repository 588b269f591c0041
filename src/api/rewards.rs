//! Quests, mail, and what a user has claimed and traded.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answer::Answer,
    extract::{Body, Key, OfUser, Page, Path, Query},
    route::routes,
};
use crate::{
    app::Node,
    features::rewards::{CheckinList, MailPage, MailSent, NewMail, Progress, QuestPage, TradeFilter, TradePage},
    protocol::{Empty, RecordId, User},
};

routes! {
    tag = "items";
    /// Count an event for a user's quests
    post "/users/{id}/progress" [Grant] => add_progress, "The progress is in the database";
    /// Read a user's quests
    get "/users/{id}/quests" [Read] => list_quests, "A page of quests, in order of name";
    /// Read a user's check-ins
    get "/users/{id}/checkins" [Read] => list_checkins, "Where the user stands in each";
    /// List a user's trades, open and closed
    get "/users/{id}/trades" [Read] => list_trades, "A page of trades, newest first";
    /// Read a user's mailbox
    get "/users/{id}/mail" [Read] => list_user_mail, "A page of mail, newest first";
    /// Send mail to a user, or to everybody
    post "/mail" [Grant] => send_mail, "The mail is in the database";
    /// List the mail to everybody that has not expired
    get "/mail" [Read] => list_mail, "A page of mail, newest first";
    /// Withdraw a mail
    delete "/mail/{id}" [Grant] => withdraw_mail, "The mail has expired. Those who have claimed it keep its reward.";
}

#[derive(Deserialize, JsonSchema)]
struct OfMail {
    /// The mail's id.
    id: RecordId,
}

async fn add_progress(
    node: State<Arc<Node>>,
    Path(user): Path<OfUser>,
    Key(key): Key,
    body: Body<Progress>,
) -> Answer<Empty> {
    node.features.rewards.add_progress(&user.id, body.fields()?, key).await.map(Json)
}

async fn list_quests(node: State<Arc<Node>>, Path(user): Path<OfUser>, page: Query<Page>) -> Answer<QuestPage> {
    let user = node.features.accounts.links.current_id(&user.id).await?;
    node.features.rewards.quests(&user, page.into()).await.map(Json)
}

async fn list_checkins(node: State<Arc<Node>>, Path(user): Path<OfUser>) -> Answer<CheckinList> {
    let user = node.features.accounts.links.current_id(&user.id).await?;
    node.features.rewards.checkins(&user).await.map(Json)
}

async fn list_trades(node: State<Arc<Node>>, Path(user): Path<OfUser>, page: Query<Page>) -> Answer<TradePage> {
    node.features.rewards.trades(&user.id, TradeFilter { closed: Some(true) }, page.into()).await.map(Json)
}

async fn list_user_mail(node: State<Arc<Node>>, Path(user): Path<OfUser>, page: Query<Page>) -> Answer<MailPage> {
    let user = node.features.accounts.links.current_id(&user.id).await?;
    node.features.rewards.mail(&user, page.into()).await.map(Json)
}

async fn send_mail(node: State<Arc<Node>>, Key(key): Key, body: Body<NewMail>) -> Answer<MailSent> {
    node.features.rewards.send_mail(body.fields()?, key).await.map(Json)
}

async fn list_mail(node: State<Arc<Node>>, page: Query<Page>) -> Answer<MailPage> {
    node.features.rewards.mail(&User::server().id, page.into()).await.map(Json)
}

async fn withdraw_mail(node: State<Arc<Node>>, Path(mail): Path<OfMail>, Key(key): Key) -> Answer<Empty> {
    node.features.rewards.withdraw_mail(&mail.id, key).await.map(Json)
}
