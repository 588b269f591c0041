//! The moderators' log: who did what to whom. An entry is a JSON object, whose fields depend on its action.

use std::sync::Arc;

use futures::future::{join_all, try_join_all};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    scripts::{APPEND_TO_LOG, AppendToLog, ERASE_FROM_LOG, EraseFromLog, FIND_QUOTES, FindQuotes, Quotes, log_prefix},
    types::{LogPage, Report},
};
use crate::{
    context::Context,
    delivery::log::Source,
    features::presence::{Presence, UserPresence},
    jobs::{Job, UserJobs},
    personal_data::{needle, rewrite, scrub_erased},
    protocol::{Channel, Cursor, Empty, MAX_MESSAGE_BYTES, Paging, Result, User, UserId, text::cut},
    redis::{IdempotencyKey, KeyPrefix, NONCE_TTL_MS, Redis, decode},
};

pub(super) const MAX_ENTRIES: usize = 100_000;
const QUOTED_CHARACTERS: usize = 500;
/// When an action's job falls due. It is longer than a request may take, and a long erasure postpones it.
const UNCONFIRMED_AFTER_MS: u64 = 6000;
const ERASE: &str = "erase";

/// Logs an action whose node died before logging it. The fields are the entry and its nonce.
#[derive(Serialize, Deserialize)]
pub struct RecordAction(pub Value, pub String);

impl Job for RecordAction {
    const KIND: &'static str = "record";
}

/// Who acts, and the nonce of their request.
pub struct Actor {
    pub user: User,
    pub nonce: Option<IdempotencyKey>,
}

impl Actor {
    /// `name` is that of the API's caller.
    pub fn backend(name: Arc<str>, nonce: Option<IdempotencyKey>) -> Self {
        Self { user: User { name, ..User::server() }, nonce }
    }
}

/// What an entry says beyond its request's fields. `lua/moderation/erase_from_log.lua` must know each of these.
#[derive(Default, Serialize)]
pub struct Details {
    /// Whom the action is about.
    pub subject: Option<User>,
    message: Option<Quote>,
}

#[derive(Serialize)]
struct Quote {
    from: Value,
    ts: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

impl Details {
    /// From a `chat.message` event.
    pub fn of_message(event: &Value) -> Self {
        let text = event["text"].as_str().map(|text| cut(text, QUOTED_CHARACTERS).into());
        let quote = Quote { from: event["from"].clone(), ts: event["ts"].clone(), text };
        Self { subject: User::deserialize(&event["from"]).ok(), message: Some(quote) }
    }

    pub fn of_report(report: Report) -> Self {
        let target = json!(report.target);
        let message = report.messages.iter().find(|message| message["cursor"] == target);
        Self { subject: Some(report.user), ..message.map(Self::of_message).unwrap_or_default() }
    }
}

pub struct ActionLog {
    redis: Arc<Redis>,
    presence: Arc<Presence>,
    user_jobs: UserJobs,
    source: Source,
    prefix: KeyPrefix,
    ttl_ms: u64,
}

impl ActionLog {
    pub(super) fn new(Context { config, redis, .. }: &Context, presence: &Arc<Presence>) -> Self {
        let ttl_ms = config.moderation.retention_ms;
        Self {
            redis: redis.clone(),
            presence: presence.clone(),
            user_jobs: UserJobs::new(redis),
            source: Source::new(redis, ttl_ms, ttl_ms),
            prefix: log_prefix(redis),
            ttl_ms,
        }
    }

    /// Runs `erase` and logs it.
    pub async fn record_erasure(
        &self,
        actor: &Actor,
        user: &UserId,
        erase: impl Future<Output = Result<Empty>>,
    ) -> Result<Empty> {
        #[derive(Serialize)]
        struct Erasure<'a> {
            user: &'a UserId,
        }
        self.record(actor, ERASE, Erasure { user }, erase).await
    }

    pub(super) async fn record(
        &self,
        actor: &Actor,
        action: &str,
        request: impl Serialize,
        act: impl Future<Output = Result<Empty>>,
    ) -> Result<Empty> {
        self.record_with(actor, action, request, Details::default(), act).await
    }

    /// Runs `act` and logs it, unless it is refused.
    ///
    /// A crash between the two would leave the action unlogged. So a job is stored first, which then logs the action
    /// as `unconfirmed`.
    pub(super) async fn record_with(
        &self,
        actor: &Actor,
        action: &str,
        request: impl Serialize,
        details: Details,
        act: impl Future<Output = Result<Empty>>,
    ) -> Result<Empty> {
        let mut entry = json!({"by": actor.user, "action": action});
        add_fields(&mut entry, request);
        let attempt = hex::encode(rand::random::<[u8; 16]>());
        let nonce = actor.nonce.as_ref().map_or(&attempt, |nonce| &nonce.digest);
        let mut unconfirmed = entry.clone();
        unconfirmed["unconfirmed"] = true.into();
        let job = RecordAction(unconfirmed, nonce.clone()).id();
        // Names and quotes are kept out of the job, because an erasure does not search jobs.
        add_fields(&mut entry, details);
        self.add_names(&mut entry).await;
        let mut lease = self.user_jobs.add(self.redis.shard(&attempt), job, UNCONFIRMED_AFTER_MS).await?;

        let outcome = self.user_jobs.hold(&mut lease, Box::pin(act)).await;
        let is_left_to_job = match &outcome {
            Ok(_) => self.append(&entry, nonce.clone()).await.is_err(),
            Err(error) => error.is_uncertain(),
        };
        if !is_left_to_job {
            self.user_jobs.finish(&lease).await.ok();
        }
        outcome
    }

    pub(super) async fn append(&self, entry: &Value, nonce: String) -> Result<()> {
        let nonce = IdempotencyKey { digest: nonce, ttl_ms: NONCE_TTL_MS };
        let request = AppendToLog { body: entry.to_string(), max_entries: MAX_ENTRIES, ttl_ms: self.ttl_ms, nonce };
        APPEND_TO_LOG.run(&self.redis, &self.prefix, &request).await.map(|Empty {}| ())
    }

    /// A page of entries, newest first.
    pub async fn read(&self, paging: Paging) -> Result<LogPage> {
        let (before, count) = (paging.parsed::<Cursor>()?, paging.size() + 1);
        // Reads more than a page can hold, so that `paging` gives a cursor whenever an entry is left.
        let (stored, _) = self.source.read_back(&self.prefix, before, count, 2 * MAX_MESSAGE_BYTES).await?;
        let mut entries = Vec::new();
        for stored in &stored {
            let mut entry: serde_json::Map<_, _> = decode(&stored.body)?;
            entry.insert("ts".into(), stored.cursor.unix_ms().into());
            entries.push((stored.cursor, Value::from(entry)));
        }
        self.scrub_erased(&mut entries).await?;
        // Version 0.1.0 and unconfirmed entries stored no names.
        join_all(entries.iter_mut().map(|(_, entry)| self.add_names(entry)).collect::<Vec<_>>()).await;
        let (page, next) = paging.cut(entries, |(cursor, _)| cursor.to_string());
        Ok(LogPage { entries: page.into_iter().map(|(_, entry)| entry).collect(), next })
    }

    /// The user's messages that entries quote.
    pub(super) async fn quotes_of(&self, user: &UserId) -> Result<Vec<Value>> {
        let (mut found, mut request) = (Vec::new(), FindQuotes { user, needle: needle(user), after: None });
        loop {
            let Quotes { messages, after } = FIND_QUOTES.run(&self.redis, &self.prefix, &request).await?;
            found.extend(messages);
            if after.is_none() {
                return Ok(found);
            }
            request.after = after;
        }
    }

    pub(super) async fn erase(&self, user: &UserId) -> Result<()> {
        rewrite(&self.redis, &ERASE_FROM_LOG, &self.prefix, user, EraseFromLog { needle: needle(user) }).await
    }

    /// An erasure rewrites the log, but it misses an entry that is written while it runs.
    async fn scrub_erased(&self, entries: &mut [(Cursor, Value)]) -> Result<()> {
        let oldest = entries.last().map_or(0, |(cursor, _)| cursor.unix_ms());
        let mut page = entries.iter().map(|(_, entry)| entry.clone()).collect();
        // Most pages name nobody who was erased, and one check of the whole page shows that.
        if scrub_erased(&self.redis, &mut page, oldest).await? {
            let each = entries.iter_mut().map(|(cursor, entry)| scrub_erased(&self.redis, entry, cursor.unix_ms()));
            try_join_all(each.collect::<Vec<_>>()).await?;
        }
        Ok(())
    }

    /// Adds the names of the entry's `user`, and of a whisper's two users. A name that cannot be read is left out.
    async fn add_names(&self, entry: &mut Value) {
        let lacks = |field| entry.get(field).is_none();
        let user = UserId::deserialize(&entry["user"]).ok().filter(|_| lacks("subject") && entry["action"] != ERASE);
        let channel = Channel::deserialize(&entry["channel"]).ok().filter(|_| lacks("between"));
        if let Some(user) = user
            && let Some(presence) = self.presence.read(&user, None).await.ok().filter(UserPresence::exists)
        {
            entry["subject"] = json!(presence.user);
        }
        if let Some(Channel::Direct(users)) = channel
            && let Ok(both) = tokio::try_join!(self.presence.user(&users[0]), self.presence.user(&users[1]))
        {
            entry["between"] = json!(both);
        }
    }
}

/// Adds the fields that are not null.
fn add_fields(entry: &mut Value, fields: impl Serialize) {
    for (field, value) in json!(fields).as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        entry[field] = value.clone();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_keeps_the_id_under_which_older_nodes_store_it() {
        let job = RecordAction(json!({"action": "unban"}), "nonce".into());
        assert_eq!(job.id(), r#"{"record":[{"action":"unban"},"nonce"]}"#);
    }
}
