//! A match's result finishes the match in its room, posts its scores to boards, and pays its grants.
//!
//! The room and each board are in different slots, and items are in the database, so no one script can do it all. The
//! whole result is first stored as a job, which the same node carries out and removes within the request. Every step
//! has the match as its nonce, so any node can repeat the job after a crash.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    config::DAY_MS,
    features::{
        boards::{Boards, MatchScore, MatchScores, UnknownBoard},
        rewards::{MatchGrant, MatchGrants, Rewards},
        rooms::{Outcome, RoomUnlessEnded, Rooms},
    },
    jobs::{Job, JobHandlers, ScheduledJobs},
    protocol::{Error, Result, RoomId},
    redis::{IdempotencyKey, Redis, decode},
};

/// During a deploy, some nodes may lack one of a result's boards. For this long they leave its job to the others.
const DEPLOY_MS: u64 = 10 * 60_000;

/// How a match ended, with any scores for boards and grants of items.
#[derive(Deserialize, JsonSchema)]
pub struct MatchResult {
    #[serde(flatten)]
    pub outcome: Outcome,
    #[serde(flatten)]
    pub scores: MatchScores,
    #[serde(flatten)]
    pub grants: MatchGrants,
}

/// Holds the JSON of a [`StoredResult`].
#[derive(Serialize, Deserialize)]
struct FinishMatch(String);

impl Job for FinishMatch {
    const KIND: &'static str = "finish";
}

#[derive(Serialize, Deserialize)]
struct StoredResult {
    room: RoomId,
    outcome: Outcome,
    scores: Vec<MatchScore>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    grants: Vec<MatchGrant>,
}

impl StoredResult {
    fn nonce(&self) -> IdempotencyKey {
        IdempotencyKey::new(&["result", &self.room, &self.outcome.match_id], DAY_MS)
    }

    fn to_job(&self) -> Result<FinishMatch> {
        serde_json::to_string(self).map(FinishMatch).map_err(Error::internal)
    }
}

/// The features that a result reaches.
#[derive(Clone)]
pub struct MatchResults {
    pub(super) redis: Arc<Redis>,
    pub(super) jobs: Arc<ScheduledJobs>,
    pub(super) rooms: Arc<Rooms>,
    pub(super) boards: Arc<Boards>,
    pub(super) rewards: Arc<Rewards>,
}

impl MatchResults {
    pub async fn finish(
        &self,
        room: RoomId,
        result: MatchResult,
        key: Option<IdempotencyKey>,
    ) -> Result<RoomUnlessEnded> {
        let MatchResult { outcome, scores: MatchScores { scores }, grants: MatchGrants { grants } } = result;
        let (scores, grants, posted_ms) = (scores.unwrap_or_default(), grants.unwrap_or_default(), self.redis.now_ms());
        if scores.is_empty() && grants.is_empty() {
            return self.rooms.finish(&room, outcome, key).await;
        }
        let result = StoredResult { room, outcome, scores, grants };
        self.rewards.check_match_grants(&result.grants)?;
        self.boards.check_match_scores(&result.scores, &result.nonce()).await?;
        let id = format!("result_{}", hex::encode(rand::random::<[u8; 12]>()));
        self.jobs.add(&id, &result.to_job()?, self.jobs.lease_ms()).await?;
        let answer = self.apply(result, posted_ms, UnknownBoard::Fail).await?;
        // If this fails, the job runs and changes nothing.
        self.jobs.finish(&id).await.ok();
        answer
    }

    pub(super) fn register_jobs(&self, handlers: &mut JobHandlers) {
        handlers.scheduled_job(self.clone(), |this, FinishMatch(stored), record| async move {
            let is_recent = this.redis.now_ms() < record.at + DEPLOY_MS;
            let unknown = if is_recent { UnknownBoard::Fail } else { UnknownBoard::Skip };
            // The job was first due a lease after its request.
            let posted_ms = record.at.saturating_sub(this.jobs.lease_ms());
            this.apply(decode(stored.as_bytes())?, posted_ms, unknown).await.map(drop)
        });
    }

    /// The outer error leaves work for the job. The inner one is the room's refusal, which no repeat would change.
    async fn apply(
        &self,
        result: StoredResult,
        posted_ms: u64,
        unknown: UnknownBoard,
    ) -> Result<Result<RoomUnlessEnded>> {
        let (nonce, StoredResult { room, outcome, scores, grants }) = (result.nonce(), result);
        let (key, match_id) = (Some(nonce.clone()), outcome.match_id.clone());
        let answer = self.rooms.finish(&room, outcome, key.clone()).await;
        match &answer {
            Err(error) if error.is_uncertain() => return Err(error.clone()),
            // If an earlier attempt finished the match, the scores and the grants may still be to come.
            Err(_) if !self.rooms.was_finished(&room, &key).await? => return Ok(answer),
            _ => {}
        }
        self.boards.post_match_scores(&scores, &nonce, unknown).await?;
        self.rewards.pay_match(&match_id, &grants, posted_ms).await?;
        Ok(answer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_job_keeps_its_stored_form() {
        let result = concat!(
            r#"{"room":"main.0123456789ab","outcome":{"match":"m1","result":{"won":"ann"}},"#,
            r#""scores":[{"board":"wins","user":"ann","score":3,"name":null,"guild":"red"}]}"#,
        );

        let job = decode::<StoredResult>(result.as_bytes()).unwrap().to_job().unwrap();

        assert_eq!(job.to_json(), format!(r#"{{"finish":{result:?}}}"#));
    }
}
