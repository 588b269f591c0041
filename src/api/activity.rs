//! Activity figures.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answer::Answer,
    extract::{Body, Key, Path, Query, integer},
    route::routes,
};
use crate::{
    app::Node,
    features::activity::{Actives, OnlineSeries, Participants, Reaches, Subject},
    protocol::{
        ActivityName, Empty,
        input::{Int, blank_is_none, page_size},
    },
};

routes! {
    tag = "activity";
    /// Read the players online over time
    get "/activity/online" [Read] => read_online, "The most players who were online at once, in each step of time";
    /// Read daily and monthly actives, and retention
    get "/activity/actives" [Read] => read_actives, "Exact counts for each day and month";
    /// Read how many distinct players took a seat in each bucket
    get "/activity/buckets" [Read] => read_buckets_players,
        "Estimated counts, for the busiest buckets or the one in `name`";
    /// Read how many distinct players each event had
    get "/activity/events" [Read] => read_events_players,
        "Estimated counts, for the busiest events or the one in `name`";
    /// Count users among today's players of an event
    post "/activity/events/{event}" [Scores] => record_event,
        "The users are counted. Each counts once a day, however often they are named";
}

#[derive(Deserialize, JsonSchema)]
struct Hours {
    /// How many hours to cover: 24 by default. More than 2,160 counts as 2,160.
    #[serde(default, deserialize_with = "integer")]
    hours: Option<Int<1>>,
}

#[derive(Deserialize, JsonSchema)]
struct Days {
    /// How many days to cover, including today: 30 by default, and at most 366 or `activity.keep_days`.
    #[serde(default, deserialize_with = "integer")]
    days: Option<Int<1>>,
}

#[derive(Deserialize, JsonSchema)]
struct Names {
    /// How many days to cover, including today: 7 by default. More than 31 counts as 31.
    #[serde(default, deserialize_with = "integer")]
    days: Option<Int<1>>,
    /// Count only the bucket or event with this name.
    #[serde(default, deserialize_with = "blank_is_none")]
    name: Option<ActivityName>,
    /// How many of the busiest to return: 20 by default. More than 100 counts as 100.
    #[serde(default, deserialize_with = "integer")]
    limit: Option<Int<1>>,
}

#[derive(Deserialize, JsonSchema)]
struct OfEvent {
    /// A name that the game chooses for the event.
    event: ActivityName,
}

async fn read_online(node: State<Arc<Node>>, Query(span): Query<Hours>) -> Answer<OnlineSeries> {
    node.features.activity.online(span.hours.map_or(24, |hours| hours.0)).await.map(Json)
}

async fn read_actives(node: State<Arc<Node>>, Query(span): Query<Days>) -> Answer<Actives> {
    node.features.activity.actives(page_size(span.days, 30, 366) as u64).await.map(Json)
}

async fn read_buckets_players(node: State<Arc<Node>>, Query(names): Query<Names>) -> Answer<Reaches> {
    reach(&node, Subject::Buckets, names).await
}

async fn read_events_players(node: State<Arc<Node>>, Query(names): Query<Names>) -> Answer<Reaches> {
    reach(&node, Subject::Events, names).await
}

async fn record_event(
    node: State<Arc<Node>>,
    Path(path): Path<OfEvent>,
    Key(key): Key,
    body: Body<Participants>,
) -> Answer<Empty> {
    // Before the body is read, so that a bad body does not hide that activity is off.
    node.features.activity.check_enabled()?;
    node.features.activity.record_event(&path.event, body.fields()?, key).await.map(Json)
}

async fn reach(node: &Node, subject: Subject, Names { days, name, limit }: Names) -> Answer<Reaches> {
    let (days, limit) = (days.map_or(7, |days| days.0), page_size(limit, 20, 100));
    node.features.activity.reach(subject, days, name.as_deref(), limit).await.map(Json)
}
