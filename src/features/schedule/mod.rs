//! The jobs that the backend schedules: notices to players, and calls of its own webhook.

mod scripts;
mod types;

use std::sync::Arc;

use futures::future::try_join_all;
pub use types::{Cancelled, DueJob, Job, JobPage, NewJob, Scheduled};

use self::{
    scripts::{ADD, Add, CANCEL, Cancel, LIST, List, OF_USER, OfUser, Readdress, Records, TRANSFER},
    types::{JobOrder, JobType},
};
use crate::{
    config::DAY_MS,
    context::Context,
    features::{
        accounts::{Links, mark_guest_as_owner},
        chat::{Chat, Post},
        social::{Notice, Social},
    },
    jobs::{self, Job as _, JobHandlers, JobRecord, Outcome, ScheduledJobs},
    personal_data::{Erase, Export, Link, Transfer},
    protocol::{Error, Paging, Result, UserId},
    redis::{IdempotencyKey, Redis},
    webhooks::{Event, EventData, EventType, EventTypes, Storage, Webhooks},
};

const MOST_PER_SHARD: usize = 125_000;
const MOST_PER_USER: usize = 100;

const JOB_DUE: EventType = EventType { name: "job.due", storage: Storage::Job, is_result: true, expiry: None };

impl jobs::Job for JobOrder {
    const KIND: &'static str = "order";
}

impl EventData for DueJob {
    fn subject(&self) -> [String; 2] {
        [self.job.clone(), String::new()]
    }
}

pub struct Schedule {
    redis: Arc<Redis>,
    jobs: Arc<ScheduledJobs>,
    webhooks: Arc<Webhooks>,
    chat: Arc<Chat>,
    social: Arc<Social>,
    links: Links,
}

impl Schedule {
    pub fn new(
        context: &Context,
        jobs: &Arc<ScheduledJobs>,
        webhooks: &Arc<Webhooks>,
        chat: &Arc<Chat>,
        social: &Arc<Social>,
    ) -> Arc<Self> {
        let (redis, jobs, webhooks) = (context.redis.clone(), jobs.clone(), webhooks.clone());
        Arc::new(Self { redis, jobs, webhooks, chat: chat.clone(), social: social.clone(), links: Links::new(context) })
    }

    pub fn register_events(types: &mut EventTypes) {
        types.register::<DueJob>(JOB_DUE);
    }

    pub fn register_jobs(self: &Arc<Self>, handlers: &mut JobHandlers) {
        handlers.scheduled_job(self.clone(), |this, order: JobOrder, record| async move {
            match order.kind {
                JobType::Notice => this.send_notice(&record.id, order).await,
                JobType::Webhook => this.call_webhook(record, order).await,
            }
        });
        handlers.scheduled_subkind("notice");
        handlers.scheduled_subkind(JOB_DUE.name);
    }

    pub async fn add(&self, NewJob { mut order, when }: NewJob, nonce: Option<IdempotencyKey>) -> Result<Scheduled> {
        order.check()?;
        if when.at.is_some() == when.delay_ms.is_some() {
            return Err(Error::invalid_field("at", "at: a job needs one of at and delay_ms"));
        } else if matches!(order.kind, JobType::Webhook) {
            self.webhooks.check_receiver()?;
        }
        order.channel.as_ref().map_or(Ok(()), |channel| self.chat.channels.check_exists(channel))?;
        if let Some(user) = &mut order.user {
            *user = self.links.id_for_write(user, &nonce, self.jobs.shard(user)).await?;
            mark_guest_as_owner(&self.redis, user).await?;
        }
        // A user's notices are counted in one shard, and a repeat must come to the shard that knows its nonce.
        let id = self.new_id(order.user.as_deref().or(nonce.as_ref().map(|nonce| &*nonce.digest)));
        let request = Add {
            id: &id,
            task: order.to_json(),
            at: when.at.map(|at| at.0),
            delay_ms: when.delay_ms.map(|delay| delay.0),
            user: order.user.as_ref(),
            most_per_shard: MOST_PER_SHARD,
            most_per_user: MOST_PER_USER,
            nonce,
        };
        ADD.run(&self.redis, self.jobs.shard(&id), &request).await
    }

    pub async fn cancel(&self, id: &str, nonce: Option<IdempotencyKey>) -> Result<Cancelled> {
        CANCEL.run(&self.redis, self.jobs.shard(id), &Cancel { id, nonce }).await
    }

    pub async fn list(&self, paging: Paging) -> Result<JobPage> {
        let paging = paging.within(20, 50);
        let request = List { after: paging.after(), count: paging.size() + 1 };
        let found = try_join_all(self.jobs.shards().iter().map(|shard| LIST.run(&self.redis, shard, &request))).await?;
        let mut jobs: Vec<_> = found.into_iter().flat_map(listed).collect();
        let position = |job: &Job| scripts::position(job.at, &job.id);
        jobs.sort_by_cached_key(position);
        let (jobs, next) = paging.cut(jobs, position);
        Ok(JobPage { jobs, next })
    }

    /// A random id, in the same shard as `beside` if that is given.
    fn new_id(&self, beside: Option<&str>) -> String {
        loop {
            let id = format!("job_{}", hex::encode(rand::random::<[u8; 12]>()));
            if beside.is_none_or(|beside| self.jobs.shard(beside).name() == self.jobs.shard(&id).name()) {
                return id;
            }
        }
    }

    async fn call_webhook(&self, record: JobRecord, order: JobOrder) -> Result<Outcome> {
        let due = DueJob { job: record.id, data: order.data.map(|data| data.0) };
        self.webhooks.attempt(&Event::new(JOB_DUE.name, record.at, &due)?, record.attempts).await
    }

    /// The job's id is the nonce, so that a second run sends no second notice.
    async fn send_notice(&self, id: &str, JobOrder { user, channel, text, data, .. }: JobOrder) -> Result<Outcome> {
        let nonce = Some(IdempotencyKey::new(&["job", id], DAY_MS));
        let sent = match (user, channel, text) {
            (Some(user), _, text) => self.social.inboxes.notify(&user, Notice { text, data }, nonce).await.map(drop),
            (_, Some(channel), Some(text)) => {
                self.chat.messages.post(&channel, Post { text, data, from: None }, nonce).await.map(drop)
            }
            _ => Ok(()),
        };
        match sent {
            Ok(()) => Ok(Outcome::FINISHED),
            Err(error) if error.is_uncertain() => Err(error),
            Err(refusal) => {
                tracing::warn!(id, cause = %refusal, "scheduled notice refused");
                Ok(refusal.retry_after_ms.map_or(Outcome::FINISHED, Outcome::again_in))
            }
        }
    }

    /// A notice that came from the user's guest is in the guest's shard, so this reads them all.
    async fn of_user(&self, request: OfUser<'_>) -> Result<Records> {
        let found =
            try_join_all(self.jobs.shards().iter().map(|shard| OF_USER.run(&self.redis, shard, &request))).await?;
        let mut jobs: Vec<_> = found.into_iter().flat_map(|records| records.jobs).collect();
        jobs.sort_by_key(|job| job.at);
        Ok(Records { jobs })
    }
}

/// Leaves out any job that only a newer node can read.
fn listed(records: Records) -> impl Iterator<Item = Job> {
    records.jobs.into_iter().filter_map(|JobRecord { id, at, json, attempts }| {
        Some(Job { id, at, attempts, order: JobOrder::from_json(&json).ok()? })
    })
}

impl Export for Schedule {
    /// The notices that wait for the user.
    type Data = Vec<Job>;

    async fn export(&self, user: &UserId) -> Result<Vec<Job>> {
        Ok(listed(self.of_user(OfUser { user, erase: false }).await?).collect())
    }
}

impl Erase for Schedule {
    async fn erase(&self, user: &UserId) -> Result<()> {
        self.of_user(OfUser { user, erase: true }).await.map(drop)
    }
}

impl Transfer for Schedule {
    async fn transfer(&self, Link { guest, account, .. }: &Link) -> Result<()> {
        let json = |user: &UserId| serde_json::Value::from(&**user).to_string();
        let request = Readdress { guest, user: &account.id, guest_json: json(guest), user_json: json(&account.id) };
        TRANSFER.run(&self.redis, self.jobs.shard(guest), &request).await.map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_order_keeps_its_stored_form() {
        // `lua/jobs/claim.lua` reads the type from the start of these.
        for stored in [
            r#"{"order":{"type":"notice","user":"ann","text":"Hi","data":{"b":1,"a":[]}}}"#,
            r#"{"order":{"type":"notice","channel":"public:main","text":"Hi"}}"#,
            r#"{"order":{"type":"webhook"}}"#,
        ] {
            assert_eq!(JobOrder::from_json(stored).unwrap().to_json(), stored);
        }
    }
}
