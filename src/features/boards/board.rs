//! One board: its periods, and how its scripts are run.

use std::sync::Arc;

use futures::future::try_join_all;
use serde::{Serialize, de::DeserializeOwned};

use super::{
    register::Register,
    scripts::{BoardScript, CurrentScript, IfCurrent, InCurrent, OnBoard, Row, SelectedPeriod, board_partition},
    types::Entry,
};
use crate::{
    config::{self, Calendar, Order, Period, Ties, pattern_name},
    features::{accounts::Links, guilds::Memberships, presence::Presence, sanctions::Sanctions},
    protocol::{Code, Error, ErrorReason, Result, User},
    redis::{IdempotencyKey, KeyPrefix, Poller, Redis, ScriptRunner},
};

/// What every board uses, whatever its settings.
pub struct Services {
    pub redis: Arc<Redis>,
    pub runner: ScriptRunner,
    pub poller: Poller,
    pub presence: Arc<Presence>,
    pub sanctions: Arc<Sanctions>,
    pub links: Links,
    /// None if guilds are off.
    pub memberships: Option<Arc<Memberships>>,
}

/// A single board, a whole pattern such as `laps@*`, or one board of a pattern such as `laps@monza`.
#[derive(Clone)]
pub struct Board {
    pub name: String,
    pub settings: Arc<config::Board>,
    /// A pattern's boards all have the same.
    pub partition: KeyPrefix,
    pub services: Arc<Services>,
    pub register: Arc<Register>,
    pub is_of_pattern: bool,
    calendar: Arc<Calendar>,
}

impl Board {
    pub fn new(
        table: &str,
        settings: config::Board,
        services: &Arc<Services>,
        register: &Arc<Register>,
    ) -> anyhow::Result<Self> {
        Ok(Self {
            name: table.into(),
            calendar: Arc::new(Calendar::new(&settings)?),
            settings: Arc::new(settings),
            partition: board_partition(&services.redis, table),
            services: services.clone(),
            register: register.clone(),
            is_of_pattern: false,
        })
    }

    pub fn is_pattern(&self) -> bool {
        pattern_name(&self.name).is_some()
    }

    /// One of this pattern's boards.
    pub fn board_named(&self, name: &str) -> Self {
        Self { name: name.into(), is_of_pattern: true, ..self.clone() }
    }

    /// Where changes to the top are announced. `lua/boards/lib/pattern.lua` agrees.
    pub fn channel(&self) -> KeyPrefix {
        if self.is_of_pattern { self.partition.child(format_args!("({})", self.name)) } else { self.partition.clone() }
    }

    /// A nonce counts once on each board, and a pattern's boards keep theirs in one place.
    pub fn own_nonce(&self, nonce: &IdempotencyKey) -> IdempotencyKey {
        if self.is_of_pattern { IdempotencyKey::new(&[&nonce.digest, &self.name], nonce.ttl_ms) } else { nonce.clone() }
    }

    pub fn shares_ranks(&self) -> bool {
        self.settings.ties == Ties::Shared
    }

    pub fn is_descending(&self) -> bool {
        self.settings.order == Order::Highest
    }

    pub fn period_at(&self, time: u64) -> Result<Period> {
        self.calendar.period_at(time).map_err(Error::internal)
    }

    pub fn current_period(&self) -> Result<Period> {
        self.period_at(self.services.redis.now_ms())
    }

    /// Reads a request's `period`.
    pub fn select(&self, period: Option<&str>) -> Result<SelectedPeriod> {
        let current = self.current_period()?;
        let period = match period {
            None | Some("current") => current,
            Some("previous") => {
                let none = || {
                    Code::NotFound
                        .because("period: this board has not turned over yet")
                        .reason(ErrorReason::NoSuchPeriod)
                };
                self.period_at(current.starts.checked_sub(1).ok_or_else(none)?)?
            }
            Some(id) => return Ok(SelectedPeriod { period: id.into(), named: id != current.id }),
        };
        Ok(SelectedPeriod { period: period.id, named: false })
    }

    pub async fn run<Request: Serialize, Reply: DeserializeOwned>(
        &self,
        script: &BoardScript<Request, Reply>,
        request: Request,
    ) -> Result<Reply> {
        let (descending, shares_ranks) = (self.is_descending(), self.shares_ranks());
        let board = self.is_of_pattern.then(|| self.name.clone());
        let request = OnBoard { descending, shares_ranks, board, request };
        Ok(self.services.runner.run(script, &self.partition, &request).await?.0)
    }

    /// Runs a script in the period that is current by the clock of the board's own Redis, and gives that period too.
    pub async fn run_in_current<Request: Serialize + Clone, Reply: DeserializeOwned>(
        &self,
        script: &CurrentScript<Request, Reply>,
        request: Request,
    ) -> Result<(Period, Reply)> {
        let mut current = self.current_period()?;
        // The first call may fail because this node's clock is off, and the second because the period has just ended.
        for _ in 0..3 {
            match self.run(script, InCurrent { current: current.clone(), request: request.clone() }).await? {
                IfCurrent::WrongPeriod { now } => current = self.period_at(now)?,
                IfCurrent::Done(reply) => return Ok((current, reply)),
            }
        }
        Err(Error::unavailable())
    }

    /// Fills in the names that were not known when their users scored.
    pub async fn entries(&self, rows: Vec<Row>) -> Result<Vec<Entry>> {
        try_join_all(rows.into_iter().map(|row| self.entry(row))).await
    }

    async fn entry(&self, row: Row) -> Result<Entry> {
        let Row { user, mut name, score, rank, position, guild, .. } = row;
        if name.is_empty() {
            name = self.services.presence.user(&user).await?.name.to_string();
        } else if name.contains('@') {
            // Version 0.1.0 stored email addresses as names.
            name = User::new(user.clone(), &name).name.to_string();
        }
        Ok(Entry { user, name, score, rank, position, guild })
    }
}
