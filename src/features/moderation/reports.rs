//! Players' reports. Each keeps a copy of the reported message and its context, until a moderator resolves it.

use std::sync::Arc;

use futures::future::try_join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    scripts::{
        DELETED_AT, FILE_REPORT, FileReport, LIST_REPORTS, ListReports, NOTE_DELETION, NoteDeletion, READ_REPORT,
        RESOLVE_REPORT, ResolveReport, StoredReport, reports_prefix,
    },
    types::{Filed, Report, ReportPage, ReportRequest},
};
use crate::{
    context::Context,
    features::{chat::Chat, presence::Presence, sanctions::address_digest},
    personal_data::{Search, needle, scrub_erased},
    protocol::{
        Channel, Code, Cursor, Empty, Error, ErrorReason, MAX_MESSAGE_BYTES, Paging, ReportId, Result, User, UserId,
    },
    redis::{Each, IdempotencyKey, KeyPrefix, Quota, Quotas, Redis, decode, digest},
    session::Session,
};

/// A search for one user's reports gives an empty page after this many calls that found none.
const SEARCH_STEPS: usize = 40;
/// What Redis takes for a report beside its JSON.
const INDEX_BYTES: usize = 512;

pub struct Reports {
    redis: Arc<Redis>,
    presence: Arc<Presence>,
    chat: Arc<Chat>,
    prefix: KeyPrefix,
    ttl_ms: u64,
    quotas: Quotas,
    quota: Quota,
}

impl Reports {
    pub(super) fn new(context: &Context, presence: &Arc<Presence>, chat: &Arc<Chat>) -> Self {
        let Context { config, redis, quotas, .. } = context;
        Self {
            redis: redis.clone(),
            presence: presence.clone(),
            chat: chat.clone(),
            prefix: reports_prefix(redis),
            ttl_ms: config.moderation.retention_ms,
            quotas: quotas.clone(),
            quota: Quota {
                name: "reports",
                limit: config.limits.reports_per_hour,
                window_ms: 3_600_000,
                reason: ErrorReason::TooManyReports,
                exceeded: "you have filed too many reports",
            },
        }
    }

    pub async fn file(
        &self,
        session: &Session,
        request: ReportRequest,
        nonce: Option<IdempotencyKey>,
    ) -> Result<Filed> {
        let (ReportRequest { user, channel, target, reason }, by) = (request, session.user.current());
        self.quotas.check(&self.quota, &by.id).await?;
        self.quotas.storage.check(&by.id).await?;
        let (user, messages) = match (user, &channel, target) {
            (user, Some(channel), Some(target)) => self.evidence(session, user, channel, target).await?,
            (Some(user), _, None) => (self.presence.user(&user).await?, Vec::new()),
            _ => return Err(Error::invalid_field("user", "user: give a user, or a message's channel and target")),
        };
        if user.id == by.id {
            return Err(Error::yourself());
        }
        // The id follows from what is reported, so reporting the same thing twice files one report.
        let id = digest(&[&by.id, &user.id, &json!([channel, target]).to_string()]);
        // A guest can get new ids at will, so a guest's reports count against their address.
        let source = if by.id.is_guest() { address_digest(session.address) } else { digest(&[&by.id]) };
        let report = Report { id: id.clone(), ts: self.redis.now_ms(), by, user, reason, channel, target, messages };
        let (record, by) = (serde_json::to_string(&report).map_err(Error::internal)?, &session.user.id);
        let request = FileReport { id: &id, record: &record, source: &source, ttl_ms: self.ttl_ms, nonce };
        self.quotas.spend(&self.quota, by, FILE_REPORT.run(&self.redis, &self.prefix, &request)).await?;
        self.quotas.storage.charge(by, session.address, record.len() + INDEX_BYTES);
        Ok(Filed { report: id })
    }

    /// A page of the open reports, oldest first.
    pub async fn list(&self, about: Option<UserId>, paging: Paging) -> Result<ReportPage> {
        let mut request = ListReports {
            after: paging.number()?.unwrap_or(0),
            count: paging.size(),
            bytes: MAX_MESSAGE_BYTES,
            ttl_ms: self.ttl_ms,
            user: about.as_ref(),
            needle: about.as_ref().map(needle),
        };
        let mut found = LIST_REPORTS.run(&self.redis, &self.prefix, &request).await?;
        for _ in 1..SEARCH_STEPS {
            let Some(after) = found.next.filter(|_| found.reports.is_empty()) else { break };
            request.after = after;
            found = LIST_REPORTS.run(&self.redis, &self.prefix, &request).await?;
        }
        let mut reports = try_join_all(found.reports.into_iter().map(|stored| self.without_erased(stored))).await?;
        self.mark_deleted(reports.iter_mut().flat_map(|(_, report)| &mut report.messages).collect()).await?;
        let (page, next) = paging.cut(reports, |(time, _)| time.to_string());
        let next = next.or(found.next.map(|time| time.to_string()));
        Ok(ReportPage { reports: page.into_iter().map(|(_, report)| report).collect(), next })
    }

    /// None unless the report is open.
    pub(super) async fn read(&self, id: &ReportId) -> Result<Option<Report>> {
        let Some(record) = READ_REPORT.run(&self.redis, &self.prefix, &&**id).await? else { return Ok(None) };
        let record: Value = decode(record.as_bytes())?;
        let time = record["ts"].as_u64().unwrap_or_default();
        Ok(Some(self.without_erased(StoredReport { time, record }).await?.1))
    }

    pub(super) async fn resolve(&self, id: &ReportId, nonce: &Option<IdempotencyKey>) -> Result<Empty> {
        RESOLVE_REPORT.run(&self.redis, &self.prefix, &ResolveReport { id, nonce }).await
    }

    /// Lets the reports that have a copy of the message show that it has been deleted.
    pub(super) async fn note_deletion(&self, channel: &Channel, target: Cursor) -> Result<Empty> {
        let request = NoteDeletion { message: message_digest(&json!(channel), &json!(target)), ttl_ms: self.ttl_ms };
        NOTE_DELETION.run(&self.redis, &self.prefix, &request).await
    }

    /// Goes through the reports that may name the user.
    pub(super) fn search<'a>(&'a self, user: &'a UserId) -> Search<'a> {
        Search::new(&self.redis, &self.prefix, user).recorded_in("reports")
    }

    async fn mark_deleted(&self, messages: Vec<&mut Value>) -> Result<()> {
        if messages.is_empty() {
            return Ok(());
        }
        let digests: Vec<_> =
            messages.iter().map(|event| message_digest(&event["channel"], &event["cursor"])).collect();
        let times = DELETED_AT.run(&self.redis, &self.prefix, &Each(&digests)).await?;
        for (message, _) in messages.into_iter().zip(times).filter(|(_, time)| time.is_some()) {
            message["deleted"] = true.into();
        }
        Ok(())
    }

    /// The reported message's author, and the message with those around it.
    async fn evidence(
        &self,
        session: &Session,
        named: Option<UserId>,
        channel: &Channel,
        target: Cursor,
    ) -> Result<(User, Vec<Value>)> {
        self.chat.channels.check_reader(session, channel).await?;
        let found = self.chat.moderation.read_in_context(channel, target).await?;
        let messages: Vec<Value> =
            found.messages.iter().map(|json| decode(json.get().as_bytes())).collect::<Result<_>>()?;
        match User::deserialize(&messages[found.index]["from"]) {
            Ok(author) if named.is_none_or(|named| named == author.id) => Ok((author, messages)),
            Ok(_) => Err(Error::invalid_field("user", "user: did not send that message")),
            Err(_) => {
                Err(Code::BadRequest.because("target: is the game's own message").reason(ErrorReason::GameMessage))
            }
        }
    }

    /// An erasure rewrites the reports that it finds, but it misses one that is filed while it runs.
    async fn without_erased(&self, StoredReport { time, mut record }: StoredReport) -> Result<(u64, Report)> {
        scrub_erased(&self.redis, &mut record, time).await?;
        Ok((time, serde_json::from_value(record).map_err(Error::internal)?))
    }
}

/// The digest is stored, and is taken of the two values' JSON.
fn message_digest(channel: &Value, cursor: &Value) -> String {
    digest(&[&channel.to_string(), &cursor.to_string()])
}
