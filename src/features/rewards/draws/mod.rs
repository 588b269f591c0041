//! Draws: a prize by weight, with a pity counter for each player and draw.

mod odds;

use rand::{
    SeedableRng,
    rngs::{StdRng, SysRng},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::odds::RareChance;
use super::{
    mail,
    service::{Rewards, named, page_of},
    tables::{DRAW_PULLS, from_json, to_json},
};
use crate::{
    config::{Amounts, Draw, Game},
    database::{Connection, values},
    features::items::{Grant, Source},
    protocol::{Error, ErrorReason, Paging, Result, RewardName, UserId},
    redis::IdempotencyKey,
    write_through::unless_repeat,
};

const PULLS: &str = "SELECT draw, number, reward, since_rare, pulled_at FROM draw_pulls \
    WHERE user_id = $1 AND draw = $2 AND number < $3 ORDER BY number DESC LIMIT $4";
const FORGET: &str = "DELETE FROM draw_pulls WHERE user_id = $1 AND draw = $2 AND number <= $3";
/// Of each draw, so that a link or an erasure can take them all in one transaction. The ledger has the older ones.
const KEPT_PULLS: u64 = 5000;

#[derive(Deserialize, JsonSchema)]
pub struct OfDraw {
    /// The draw's name in the settings.
    draw: RewardName,
}

/// The prize of a pull.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Pulled {
    reward: Amounts,
    rare: bool,
    /// True if the prize did not fit, and waits in the caller's mail.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    mailed: bool,
}

/// A draw of the game's settings.
#[derive(Serialize, JsonSchema)]
pub struct DrawSummary {
    draw: String,
    cost: Amounts,
    /// The pull with this number since a rare prize is rare. Null if there is no such promise.
    pity: Option<u64>,
}

/// A page of the game's draws.
#[derive(Serialize, JsonSchema)]
pub struct DrawList {
    /// In order of name.
    draws: Vec<DrawSummary>,
    /// Null at the end.
    next: Option<String>,
}

/// How likely something is, from 0 to 1.
#[derive(Serialize, JsonSchema)]
pub struct Chances {
    /// By the weights alone.
    base: f64,
    /// In this player's next pull.
    next_pull: f64,
    /// Over many pulls, with those that pity makes rare.
    overall: f64,
}

/// One of a draw's prizes.
#[derive(Serialize, JsonSchema)]
pub struct PrizeOdds {
    /// Its place in the settings, from 1.
    number: usize,
    reward: Amounts,
    rare: bool,
    chance: Chances,
}

/// A draw's odds for one player, with a page of its prizes.
#[derive(Serialize, JsonSchema)]
pub struct DrawOdds {
    #[serde(flatten)]
    summary: DrawSummary,
    /// How many pulls the player has made since their last rare prize.
    since_rare: u64,
    /// Of any rare prize.
    rare_chance: Chances,
    prizes: Vec<PrizeOdds>,
    /// Null at the end.
    next: Option<String>,
}

/// One of a player's pulls.
#[derive(Serialize, JsonSchema)]
pub struct Pull {
    draw: String,
    /// Counts the player's pulls of the draw from 1.
    number: u64,
    /// When it was made, in Unix milliseconds.
    ts: u64,
    reward: Amounts,
    rare: bool,
}

/// A page of a player's pulls of one draw.
#[derive(Serialize, JsonSchema)]
pub struct PullPage {
    /// Newest first.
    pulls: Vec<Pull>,
    /// Null at the end.
    next: Option<String>,
}

/// The columns of [`PULLS`].
pub(super) type PullRow = (String, i64, String, i64, i64);

impl Pull {
    pub(super) fn read((draw, number, reward, since_rare, ts): PullRow) -> Result<Self> {
        Ok(Self { draw, number: number as u64, ts: ts as u64, reward: from_json(&reward)?, rare: since_rare == 0 })
    }
}

impl Rewards {
    pub async fn pull(&self, player: &UserId, of: OfDraw, nonce: Option<IdempotencyKey>) -> Result<Pulled> {
        let mut transaction = unless_repeat!(self.begin(player, nonce).await?);
        let (game, name) = (self.context.game.get(), &of.draw);
        let draw = draw_named(&game, name)?;
        let payment = Grant::new(player, Source::Draw, name).spend(&draw.cost);
        // Only before the roll. A player who could refuse a prize by having no room would pull until one suited them.
        let mut has_room = Ok(());
        for prize in &draw.prizes {
            has_room = transaction.check(&payment.clone().gain(&prize.reward)).await;
            if has_room.as_ref().err().is_none_or(|refusal| refusal.reason != Some(ErrorReason::InventoryFull)) {
                break;
            }
        }
        has_room?;
        let (pulls, since_rare) = last_pull(&mut transaction, player, name).await?;
        let mut random = StdRng::try_from_rng(&mut SysRng).map_err(Error::internal)?;
        let prize =
            odds::choose(draw, since_rare, &mut random).ok_or_else(|| Error::internal("a draw has no prize"))?;
        let mailed = match transaction.grant(payment.clone().gain(&prize.reward)).await {
            Err(refusal) if refusal.reason == Some(ErrorReason::InventoryFull) => {
                let text = payment.reason.clone().unwrap_or_default();
                transaction.grant(payment).await?;
                mail::post(&mut transaction, player, Source::Draw, &text, &prize.reward, None).await?;
                true
            }
            outcome => outcome.map(|()| false)?,
        };
        let since_rare = if prize.rare { 0 } else { since_rare + 1 };
        let row = values![player, &**name, pulls + 1, to_json(&prize.reward), since_rare, transaction.now_ms];
        transaction.upsert(&DRAW_PULLS, &[row]).await?;
        if pulls >= KEPT_PULLS {
            transaction.execute(FORGET, values![player, &**name, pulls + 1 - KEPT_PULLS]).await?;
        }
        let pulled = transaction.commit(Pulled { reward: prize.reward.clone(), rare: prize.rare, mailed }).await?;
        self.context.metrics.rewards_mailed.inc_by(mailed.into());
        Ok(pulled)
    }

    pub fn draws(&self, paging: Paging) -> Result<DrawList> {
        self.items.check_on()?;
        let game = self.context.game.get();
        let draws = page_of(&game.draws, &paging).into_iter().map(|(name, draw)| summary(name, draw));
        let (draws, next) = paging.cut(draws.collect(), |summary| summary.draw.clone());
        Ok(DrawList { draws, next })
    }

    pub async fn draw_odds(&self, user: &UserId, of: OfDraw, paging: Paging) -> Result<DrawOdds> {
        let (mut connection, game) = (self.items.database()?.connect().await?, self.context.game.get());
        let draw = draw_named(&game, &of.draw)?;
        let (_, since_rare) = last_pull(&mut connection, user, &of.draw).await?;
        let rare = [RareChance::base(draw), RareChance::of_next_pull(draw, since_rare), RareChance::overall(draw)];
        let chances = |[base, next_pull, overall]: [f64; 3]| Chances { base, next_pull, overall };
        let later = draw.prizes.iter().zip(1..).skip(paging.parsed()?.unwrap_or(0)).take(paging.size() + 1);
        let prizes = later.map(|(prize, number)| PrizeOdds {
            number,
            reward: prize.reward.clone(),
            rare: prize.rare,
            chance: chances(rare.map(|rare| rare.of_prize(prize))),
        });
        let (prizes, next) = paging.cut(prizes.collect(), |prize| prize.number.to_string());
        let (summary, rare_chance) = (summary(&of.draw, draw), chances(rare.map(RareChance::get)));
        Ok(DrawOdds { summary, since_rare, rare_chance, prizes, next })
    }

    /// It also reads a draw that has left the settings.
    pub async fn draw_history(&self, user: &UserId, of: OfDraw, paging: Paging) -> Result<PullPage> {
        let range = values![user, &*of.draw, paging.number()?.unwrap_or(u64::MAX), paging.size() as u64 + 1];
        let rows = self.items.database()?.fetch(PULLS, range).await?;
        if rows.is_empty() && paging.cursor.is_none() {
            draw_named(&self.context.game.get(), &of.draw)?;
        }
        let pulls = rows.into_iter().map(Pull::read).collect::<Result<_>>()?;
        let (pulls, next) = paging.cut(pulls, |pull: &Pull| pull.number.to_string());
        Ok(PullPage { pulls, next })
    }
}

fn draw_named<'a>(game: &'a Game, name: &RewardName) -> Result<&'a Draw> {
    named(&game.draws, "draw", name, ErrorReason::NoSuchDraw)
}

fn summary(name: &str, draw: &Draw) -> DrawSummary {
    DrawSummary { draw: name.into(), cost: draw.cost.clone(), pity: draw.pity }
}

/// How many pulls the user has made, and how many of them since a rare prize.
async fn last_pull(connection: &mut Connection, user: &UserId, draw: &str) -> Result<(u64, u64)> {
    let last = connection.fetch::<PullRow>(PULLS, values![user, draw, u64::MAX, 1_u64]).await?.pop();
    Ok(last.map_or((0, 0), |(_, number, _, since_rare, _)| (number as u64, since_rare as u64)))
}
