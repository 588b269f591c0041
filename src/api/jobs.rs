//! Scheduled notices and webhook calls.

use std::sync::Arc;

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    answer::Answer,
    extract::{self, Body, Key, Path, Query},
    route::routes,
};
use crate::{
    app::Node,
    features::schedule::{Cancelled, JobPage, NewJob, Scheduled},
    protocol::{
        Paging,
        input::{Int, blank_is_none},
    },
};

routes! {
    tag = "jobs";
    /// Schedule a notice or a webhook call
    post "/jobs" [Settings] => schedule_job, "The job is scheduled. It runs at least once, unless it is cancelled";
    /// List the jobs that have yet to run or to succeed
    get "/jobs" [Read] => list_jobs, "A page of jobs, soonest first";
    /// Cancel a job
    delete "/jobs/{id}" [Settings] => cancel_job, "The job is no longer scheduled";
}

#[derive(Deserialize, JsonSchema)]
struct OfJob {
    /// The job's id.
    id: String,
}

#[derive(Deserialize, JsonSchema)]
struct Page {
    /// The `next` of the previous page.
    #[serde(default, deserialize_with = "blank_is_none")]
    cursor: Option<String>,
    /// The most items to return: 20 by default. More than 50 counts as 50.
    #[serde(default, deserialize_with = "extract::integer")]
    limit: Option<Int<1>>,
}

async fn schedule_job(node: State<Arc<Node>>, Key(key): Key, body: Body<NewJob>) -> Answer<Scheduled> {
    node.features.schedule.add(NewJob { order: body.part()?, when: body.part()? }, key).await.map(Json)
}

async fn list_jobs(node: State<Arc<Node>>, Query(Page { cursor, limit }): Query<Page>) -> Answer<JobPage> {
    node.features.schedule.list(Paging { cursor, limit }).await.map(Json)
}

async fn cancel_job(node: State<Arc<Node>>, Path(job): Path<OfJob>, Key(key): Key) -> Answer<Cancelled> {
    node.features.schedule.cancel(&job.id, key).await.map(Json)
}
