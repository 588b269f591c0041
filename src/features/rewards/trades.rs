//! Trades between two players. An offer holds nothing back and never changes; accepting it moves both sides at once.

use futures::future::try_join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    service::Rewards,
    tables::{AFTER_EVERY_ID, TRADES, from_json, to_json},
};
use crate::{
    config::Amounts,
    database::{Connection, sortable_id, values},
    features::{
        accounts::Links,
        items::{GivenAmounts, Grant, ItemTransaction, Source},
        offline::{MissedKind, note_in_transaction},
    },
    protocol::{Code, Error, ErrorReason, Paging, RecordId, Result, User, UserId},
    redis::IdempotencyKey,
    session::{Session, Topic},
    write_through::unless_repeat,
};

const FIND: &str = "SELECT trade_id, from_id, to_id, give, take, state, created_at, expires_at FROM trades \
    WHERE trade_id = $1 AND $2 IN (from_id, to_id)";
const LIST: &str = "SELECT trade_id, from_id, to_id, give, take, state, created_at, expires_at FROM trades \
    WHERE (from_id = $1 OR to_id = $1) AND trade_id < $2 AND ($3 = 1 OR state = 'open' AND expires_at > $4) \
    ORDER BY trade_id DESC LIMIT $5";
const COUNT_OPEN: &str = "SELECT COUNT(*) FROM trades WHERE from_id = $1 AND state = 'open' AND expires_at > $2";
// A cancellation holds the lock of only one of the two users, so the row decides who was first.
const CLOSE: &str = "UPDATE trades SET state = $2 WHERE trade_id = $1 AND state = 'open' AND expires_at > $3";

#[derive(Deserialize, JsonSchema)]
pub struct TradeOffer {
    /// The player who can accept it.
    user: UserId,
    /// What the caller gives, by item: at most 100 items.
    give: Option<GivenAmounts>,
    /// What the caller gets. One of the two may be empty.
    take: Option<GivenAmounts>,
}

#[derive(Deserialize, JsonSchema)]
pub struct OfTrade {
    /// The trade's id.
    trade: RecordId,
}

#[derive(Deserialize, JsonSchema)]
pub struct TradeFilter {
    /// True also lists the trades that are no longer open. Each is kept until 30 days after its `expires`.
    pub closed: Option<bool>,
}

/// The trade that a request has made or closed.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct TradeId {
    /// Its id.
    trade: String,
}

/// What has become of a trade. Its sender cancels it, and its recipient declines it.
#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema, strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum TradeState {
    Open,
    Accepted,
    Cancelled,
    Declined,
    Expired,
}

/// An offer from one player to another.
#[derive(Serialize, JsonSchema)]
pub struct Trade {
    id: String,
    from: User,
    to: User,
    /// What `from` gives.
    give: Amounts,
    /// What `from` gets.
    take: Amounts,
    state: TradeState,
    /// When it was offered, in Unix milliseconds.
    ts: u64,
    /// When it can no longer be accepted.
    expires: u64,
}

/// A page of the trades from and to a player.
#[derive(Serialize, JsonSchema)]
pub struct TradePage {
    /// Newest first.
    trades: Vec<Trade>,
    /// Null at the end.
    next: Option<String>,
}

/// The columns of [`FIND`].
type TradeRow = (String, String, String, String, String, String, i64, i64);

impl Trade {
    /// Its users have their ids as their names.
    fn read((id, from, to, give, take, state, ts, expires): TradeRow, now_ms: u64) -> Result<Self> {
        let user = |id: String| id.parse().map(|id| User::new(id, "")).map_err(Error::internal);
        let (ts, expires) = (ts as u64, expires as u64);
        let state = match state.parse().map_err(Error::internal)? {
            TradeState::Open if expires <= now_ms => TradeState::Expired,
            stored => stored,
        };
        Ok(Self {
            id,
            from: user(from)?,
            to: user(to)?,
            give: from_json(&give)?,
            take: from_json(&take)?,
            state,
            ts,
            expires,
        })
    }
}

impl Rewards {
    pub async fn offer_trade(
        &self,
        session: &Session,
        offer: TradeOffer,
        nonce: Option<IdempotencyKey>,
    ) -> Result<TradeId> {
        let player = &session.user.id;
        let [give, take] = [offer.give, offer.take].map(|side| side.unwrap_or_default().0);
        let send = async {
            self.items.admit(player).await?;
            let other = Links::new(&self.context).current_id(&offer.user).await?;
            if other == *player {
                return Err(Error::yourself());
            } else if give.is_empty() && take.is_empty() {
                return Err(Error::invalid_field("give", "give: this or take must have an item"));
            }
            self.check_tradable(&give, &take)?;
            let store = self.store_offer(player, &other, &give, &take, nonce.clone());
            self.social.invitations.approach(session, &other, store).await
        };
        match send.await {
            Err(refusal) => self.items.unless_repeated(refusal, &nonce).await,
            sent => sent,
        }
    }

    async fn store_offer(
        &self,
        from: &UserId,
        to: &UserId,
        give: &Amounts,
        take: &Amounts,
        nonce: Option<IdempotencyKey>,
    ) -> Result<TradeId> {
        let mut transaction = unless_repeat!(self.items.begin(from, &[to], nonce).await?);
        let (settings, now_ms) = (&self.context.config.rewards, transaction.now_ms);
        let (open,) = transaction.fetch::<(i64,)>(COUNT_OPEN, values![from, now_ms]).await?.pop().unwrap_or_default();
        if open as u64 >= settings.max_open_trades {
            let cause = format!("you have {open} open offers, which is the most (rewards.max_open_trades)");
            return Err(Code::Conflict.because(cause).reason(ErrorReason::TooManyTrades));
        }
        let id = sortable_id(now_ms);
        // Only the caller's side, so that an offer tells nothing of what the other player has.
        transaction.check(&Grant::new(from, Source::Trade, &id).spend(give).gain(take)).await?;
        let (state, expires) = (<&str>::from(TradeState::Open), now_ms + settings.trade_ttl_ms);
        let row = values![&id, from, to, to_json(give), to_json(take), state, now_ms, expires];
        transaction.upsert(&TRADES, &[row]).await?;
        for user in [from, to] {
            transaction.announce(Some(user), Topic::Trades);
        }
        note_in_transaction(&self.context, &mut transaction, to, MissedKind::Trade, Some(from), &id).await?;
        transaction.commit(TradeId { trade: id }).await
    }

    pub async fn accept_trade(&self, player: &UserId, of: OfTrade, nonce: Option<IdempotencyKey>) -> Result<TradeId> {
        let trade = match self.acceptable(player, &of.trade).await {
            Ok(trade) => trade,
            Err(refusal) => return self.items.unless_repeated(refusal, &nonce).await,
        };
        let Trade { id, from: User { id: sender, .. }, give, take, .. } = &trade;
        let mut transaction = unless_repeat!(self.items.begin(player, &[sender], nonce).await?);
        close(&mut transaction, &trade, TradeState::Accepted).await?;
        transaction.load(&[player, sender]).await?;
        transaction.grant(Grant::new(player, Source::Trade, id).spend(take).gain(give)).await?;
        transaction.grant(Grant::new(sender, Source::Trade, id).spend(give).gain(take)).await.map_err(|_| {
            let cause = "the other player no longer has what they offered, or has no room for what they asked for";
            Code::Conflict.because(cause).reason(ErrorReason::TradeUnmet)
        })?;
        transaction.commit(TradeId { trade: id.clone() }).await
    }

    async fn acceptable(&self, player: &UserId, id: &str) -> Result<Trade> {
        self.items.admit(player).await?;
        let trade = find(&mut self.items.database()?.connect().await?, id, player, self.now_ms()).await?;
        if trade.to.id != *player {
            return Err(Code::Forbidden
                .because("trade: only its recipient can accept it")
                .reason(ErrorReason::NoSuchTrade));
        } else if trade.state != TradeState::Open {
            return Err(closed());
        }
        self.check_tradable(&trade.give, &trade.take)?;
        let (sender, pairs) = (&trade.from.id, [[&trade.from.id, player], [player, &trade.from.id]]);
        let (is_blocked, sanctions) = tokio::try_join!(self.blocks.any(&pairs, None), self.sanctions.of_user(sender))?;
        if is_blocked || sanctions.ban.is_some() {
            return Err(Code::Forbidden.because("you cannot trade with this user").reason(ErrorReason::Unwelcome));
        }
        Ok(trade)
    }

    pub async fn cancel_trade(&self, player: &UserId, of: OfTrade, nonce: Option<IdempotencyKey>) -> Result<TradeId> {
        let mut transaction = unless_repeat!(self.begin(player, nonce).await?);
        let now_ms = transaction.now_ms;
        let trade = find(&mut transaction, &of.trade, player, now_ms).await?;
        let state = if trade.from.id == *player { TradeState::Cancelled } else { TradeState::Declined };
        close(&mut transaction, &trade, state).await?;
        transaction.commit(TradeId { trade: trade.id }).await
    }

    /// Without the offers of those whom the player blocks.
    pub async fn own_trades(&self, session: &Session, filter: TradeFilter, paging: Paging) -> Result<TradePage> {
        self.items.admit(&session.user.id).await?;
        let mut page = self.trades(&session.user.id, filter, paging).await?;
        if let Some(restrictions) = session.restrictions() {
            page.trades.retain(|trade| !restrictions.blocks.contains(&trade.from.id));
        }
        Ok(page)
    }

    pub async fn trades(&self, user: &UserId, filter: TradeFilter, paging: Paging) -> Result<TradePage> {
        self.items.check_on()?;
        let before = paging.cursor.as_deref().unwrap_or(AFTER_EVERY_ID);
        let trades = self.read_trades(user, before, filter.closed == Some(true), paging.size() as u64 + 1).await?;
        let (trades, next) = paging.cut(trades, |trade| trade.id.clone());
        Ok(TradePage { trades, next })
    }

    pub(super) async fn read_trades(&self, user: &UserId, before: &str, closed: bool, most: u64) -> Result<Vec<Trade>> {
        let now_ms = self.now_ms();
        let rows = self.context.database()?.fetch(LIST, values![user, before, closed, now_ms, most]).await?;
        let with_names = async |row| {
            let trade = Trade::read(row, now_ms)?;
            let (from, to) = tokio::try_join!(self.presence.user(&trade.from.id), self.presence.user(&trade.to.id))?;
            Ok(Trade { from, to, ..trade })
        };
        try_join_all(Vec::from_iter(rows.into_iter().map(with_names))).await
    }

    fn check_tradable(&self, give: &Amounts, take: &Amounts) -> Result<()> {
        for (field, amounts) in [("give", give), ("take", take)] {
            for name in amounts.keys() {
                if !self.items.item(name).map_err(|unknown| unknown.field(field))?.tradable {
                    let refusal = Code::Forbidden.because(format!("{field}: {name} is not tradable"));
                    return Err(refusal.reason(ErrorReason::NotTradable).field(field));
                }
            }
        }
        Ok(())
    }
}

/// A trade between two others looks like one that does not exist.
async fn find(connection: &mut Connection, id: &str, player: &UserId, now_ms: u64) -> Result<Trade> {
    let unknown = || Code::NotFound.because("trade: you have no such trade").reason(ErrorReason::NoSuchTrade);
    Trade::read(connection.fetch(FIND, values![id, player]).await?.pop().ok_or_else(unknown)?, now_ms)
}

async fn close(transaction: &mut ItemTransaction<'_>, trade: &Trade, state: TradeState) -> Result<()> {
    let now_ms = transaction.now_ms;
    if transaction.execute(CLOSE, values![&trade.id, <&str>::from(state), now_ms]).await? == 0 {
        return Err(closed());
    }
    for user in [&trade.from, &trade.to] {
        transaction.announce(Some(&user.id), Topic::Trades);
    }
    Ok(())
}

fn closed() -> Error {
    Code::Conflict.because("the trade is no longer open").reason(ErrorReason::TradeClosed)
}
