//! The shop: offers with a limit for each player, and a stock for all.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::SemaphorePermit;

use super::{
    counters::{CounterKind, Counters},
    service::{Rewarded, Rewards, named, page_of, period_at},
    tables::SHOP_STOCK,
};
use crate::{
    config::{Amounts, Game, Offer},
    database::{Connection, Row, values},
    features::items::{GivenAmounts, Grant, Source},
    protocol::{Code, Error, ErrorReason, Paging, Result, RewardName, UserId, input::Int},
    redis::IdempotencyKey,
    write_through::unless_repeat,
};

const SOLD: &str = "SELECT sold FROM shop_stock WHERE offer = $1 AND period = $2";
// The condition is checked again once the row's lock is free, so no two buyers get the last one.
const SELL: &str = "INSERT INTO shop_stock (offer, period, sold) VALUES ($1, $2, $3) ON CONFLICT (offer, period) \
    DO UPDATE SET sold = shop_stock.sold + excluded.sold WHERE shop_stock.sold + excluded.sold <= $4";

#[derive(Deserialize, JsonSchema)]
pub struct Purchase {
    /// The offer's name in the settings.
    offer: RewardName,
    /// How many times to buy it, all or none: 1 by default.
    count: Option<Int<1, 1000>>,
    /// The `cost` of one, as the player saw it. If the offer now costs more of any item, the purchase is refused.
    max_cost: Option<GivenAmounts>,
}

/// An offer in the shop, in its current period.
#[derive(Serialize, JsonSchema)]
pub struct ShopOffer {
    offer: String,
    cost: Amounts,
    reward: Amounts,
    /// How often one player may buy it. Null if there is no limit.
    limit: Option<u64>,
    /// How often this player has.
    bought: u64,
    /// How many are left for all players. Null if there is no end to them.
    stock: Option<u64>,
    /// When the limit and the stock start again, in Unix milliseconds. Null if they never do.
    ends: Option<u64>,
}

/// A page of the shop.
#[derive(Serialize, JsonSchema)]
pub struct ShopPage {
    /// In order of name.
    offers: Vec<ShopOffer>,
    /// Null at the end.
    next: Option<String>,
}

impl Rewards {
    pub async fn shop(&self, user: &UserId, paging: Paging) -> Result<ShopPage> {
        let (mut connection, now_ms) = (self.items.database()?.connect().await?, self.now_ms());
        let (game, mut page) = (self.context.game.get(), Vec::new());
        for (name, offer) in page_of(&game.shop, &paging) {
            page.push((name, offer, period_at(offer.calendar(), now_ms)?));
        }
        let counters = Counters::read(&mut connection, CounterKind::Shop, &[user], now_ms).await?;
        let keys = Vec::from_iter(page.iter().map(|(name, _, period)| [&***name, &*period.id]));
        let rows = connection.select(&SHOP_STOCK, 2, &keys).await?;
        let sold: HashMap<_, _> = rows.iter().filter_map(|row: &Row| row[0].as_str().zip(row[2].as_i64())).collect();
        let offers = page.iter().map(|(name, offer, period)| {
            let counter = counters.current(user, name, period);
            ShopOffer {
                offer: name.to_string(),
                cost: offer.cost.clone(),
                reward: offer.reward.clone(),
                limit: offer.limit,
                bought: counter.count,
                stock: offer.stock.map(|stock| stock.saturating_sub(sold.get(&***name).map_or(0, |sold| *sold as u64))),
                ends: counter.ends,
            }
        });
        let (offers, next) = paging.cut(offers.collect(), |offer| offer.offer.clone());
        Ok(ShopPage { offers, next })
    }

    pub async fn buy(&self, player: &UserId, purchase: Purchase, nonce: Option<IdempotencyKey>) -> Result<Rewarded> {
        let (name, count) = (&purchase.offer, purchase.count.map_or(1, |Int(count)| count));
        let game = self.context.game.get();
        let (offer, _turn) = match self.wait_for_offer(&game, player, name, count).await {
            Ok(found) => found,
            Err(refusal) => return self.items.unless_repeated(refusal, &nonce).await,
        };
        let mut transaction = unless_repeat!(self.items.begin(player, &[], nonce).await?);
        if let Some(GivenAmounts(most)) = &purchase.max_cost
            && let Some((item, cost)) = offer.cost.iter().find(|(item, cost)| *cost > most.get(*item).unwrap_or(&0))
        {
            let cause = format!("max_cost: the offer now costs {cost} of {item}");
            return Err(Code::Conflict.because(cause).reason(ErrorReason::PriceRaised));
        }
        let now_ms = transaction.now_ms;
        let period = period_at(offer.calendar(), now_ms)?;
        let mut counters = Counters::read(&mut transaction, CounterKind::Shop, &[player], now_ms).await?;
        let mut counter = counters.current(player, name, &period);
        if let Some(limit) = offer.limit.filter(|limit| counter.count + count > *limit) {
            let cause = format!("you have bought {} of this offer, whose limit is {limit}", counter.count);
            return Err(Code::Conflict.because(cause).reason(ErrorReason::PurchaseLimit));
        }
        let (cost, reward) = (times(&offer.cost, count), times(&offer.reward, count));
        transaction.grant(Grant::new(player, Source::Shop, name).spend(&cost).gain(&reward)).await?;
        counter.count += count;
        counters.set(player, name, counter);
        counters.write(&mut transaction).await?;
        if let Some(stock) = offer.stock
            && transaction.execute(SELL, values![&**name, period.id, count, stock]).await? == 0
        {
            return Err(sold_out());
        }
        transaction.commit(Rewarded { reward }).await
    }

    /// Refuses an offer that is sold out with one read, since most buyers of a scarce one come too late.
    async fn wait_for_offer<'a>(
        &self,
        game: &'a Game,
        player: &UserId,
        name: &RewardName,
        count: u64,
    ) -> Result<(&'a Offer, Option<SemaphorePermit<'_>>)> {
        self.items.admit(player).await?;
        let offer = named(&game.shop, "offer", name, ErrorReason::NoSuchShopOffer)?;
        let Some(stock) = offer.stock else { return Ok((offer, None)) };
        let turn = self.wait_for_row(name).await?;
        let period = period_at(offer.calendar(), self.now_ms())?;
        if sold(&mut self.items.database()?.connect().await?, name, &period.id).await? + count > stock {
            return Err(sold_out());
        }
        Ok((offer, Some(turn)))
    }
}

async fn sold(connection: &mut Connection, offer: &str, period: &str) -> Result<u64> {
    Ok(connection.fetch::<(i64,)>(SOLD, values![offer, period]).await?.pop().map_or(0, |(sold,)| sold as u64))
}

/// The largest amount times the largest count fits in 63 bits.
fn times(amounts: &Amounts, count: u64) -> Amounts {
    amounts.iter().map(|(item, amount)| (item.clone(), amount * count)).collect()
}

fn sold_out() -> Error {
    Code::Conflict.because("the offer has too little stock left").reason(ErrorReason::SoldOut)
}
