//! One board of the settings: its periods, and how its scripts are run.

use std::{collections::BTreeMap, sync::Arc};

use futures::future::try_join_all;
use serde::{Serialize, de::DeserializeOwned};

use super::{
    register::Register,
    scripts::{BoardScript, CurrentScript, IfCurrent, InCurrent, OnBoard, Row, SelectedPeriod, board_prefix},
    types::Entry,
};
use crate::{
    config::{self, Calendar, Order, Period},
    context::Context,
    features::{accounts::Links, guilds::Memberships, presence::Presence},
    protocol::{Code, Error, ErrorReason, Result, User},
    redis::{KeyPrefix, Redis},
};

/// The boards of the settings.
pub struct BoardSet(BTreeMap<String, Arc<Board>>);

impl BoardSet {
    pub fn new(context: &Context, presence: &Arc<Presence>, register: &Arc<Register>) -> anyhow::Result<Self> {
        let (mut boards, memberships) = (BTreeMap::new(), context.has_guilds().then(|| Memberships::new(context)));
        for (name, settings) in &context.config.game.boards {
            let rating = settings.rating.as_ref().and_then(|rating| context.config.ratings.get(rating));
            let settings = &rating.map_or_else(|| settings.clone(), |rating| rating.followed_by(settings));
            let board = Board {
                name: name.clone(),
                settings: settings.clone(),
                prefix: board_prefix(&context.redis, name),
                redis: context.redis.clone(),
                presence: presence.clone(),
                links: Links::new(context),
                memberships: memberships.clone(),
                register: register.clone(),
                calendar: Calendar::new(settings)?,
            };
            boards.insert(name.clone(), Arc::new(board));
        }
        Ok(Self(boards))
    }

    pub fn get(&self, name: &str) -> Result<&Arc<Board>> {
        let unknown = || {
            Code::NotFound
                .because(format!("board: this game has no board named {name:.64}"))
                .reason(ErrorReason::NoSuchBoard)
        };
        self.0.get(name).ok_or_else(unknown)
    }

    /// In order of name.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Board>> {
        self.0.values()
    }
}

pub struct Board {
    pub name: String,
    pub settings: config::Board,
    pub prefix: KeyPrefix,
    pub redis: Arc<Redis>,
    pub presence: Arc<Presence>,
    pub links: Links,
    /// None if guilds are off.
    pub memberships: Option<Arc<Memberships>>,
    pub register: Arc<Register>,
    calendar: Calendar,
}

impl Board {
    pub fn is_descending(&self) -> bool {
        self.settings.order == Order::Highest
    }

    pub fn period_at(&self, time: u64) -> Result<Period> {
        self.calendar.period_at(time).map_err(Error::internal)
    }

    pub fn current_period(&self) -> Result<Period> {
        self.period_at(self.redis.now_ms())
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
        script.run(&self.redis, &self.prefix, &OnBoard { descending: self.is_descending(), request }).await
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
        let Row { user, mut name, score, rank, guild, .. } = row;
        if name.is_empty() {
            name = self.presence.user(&user).await?.name.to_string();
        } else if name.contains('@') {
            // Version 0.1.0 stored email addresses as names.
            name = User::new(user.clone(), &name).name.to_string();
        }
        Ok(Entry { user, name, score, rank, guild })
    }
}
