//! Daily check-ins. A claim stores when its day ends, so that no change of the settings opens that day again.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    service::{Rewards, already_claimed, named, period_at},
    tables::CHECKINS,
};
use crate::{
    config::{Amounts, Checkin, Game},
    database::{Connection, values},
    features::items::{Grant, Source},
    protocol::{Error, ErrorReason, Result, RewardName, UserId, input::blank_is_none},
    redis::IdempotencyKey,
    write_through::unless_repeat,
};

const LAST: &str =
    "SELECT day, streak, ends_at FROM checkins WHERE user_id = $1 AND checkin = $2 ORDER BY day DESC LIMIT 1";
const BETWEEN: &str =
    "SELECT day FROM checkins WHERE user_id = $1 AND checkin = $2 AND day BETWEEN $3 AND $4 ORDER BY day";

#[derive(Deserialize, JsonSchema)]
pub struct OfCheckin {
    /// The check-in's name in the settings.
    checkin: RewardName,
}

#[derive(Deserialize, JsonSchema)]
pub struct InMonth {
    /// As in `2027-03`. The default is the month of `today`.
    #[serde(default, deserialize_with = "blank_is_none")]
    month: Option<String>,
}

/// A check-in that has just been claimed.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CheckinClaimed {
    /// The days in a row that the caller has claimed, with this one.
    streak: u64,
    reward: Amounts,
}

/// Where a player stands in a check-in.
#[derive(Debug, PartialEq, Serialize, JsonSchema)]
pub struct CheckinStatus {
    checkin: String,
    /// The date by the check-in's time zone and hour, as in `2027-03-28`.
    today: String,
    /// True while the player must wait for `ends` to claim again.
    claimed: bool,
    /// When the day ends, in Unix milliseconds.
    ends: u64,
    /// The days in a row that the player has claimed. 0 once they have missed one.
    streak: u64,
    /// What the next claim gives, if the streak holds.
    reward: Amounts,
}

/// Every check-in of the game, in order of name.
#[derive(Serialize, JsonSchema)]
pub struct CheckinList {
    checkins: Vec<CheckinStatus>,
}

/// One month of a player's check-in.
#[derive(Serialize, JsonSchema)]
pub struct CheckinCalendar {
    #[serde(flatten)]
    status: CheckinStatus,
    month: String,
    /// How many days the month has.
    days: u8,
    /// The weekday of its first day, from 1 for Monday to 7 for Sunday.
    first_weekday: u8,
    /// The days of the month on which the player claimed.
    claimed_days: Vec<u8>,
    /// By the day of the streak. After the last, they begin again.
    rewards: Vec<Amounts>,
}

/// A row of [`LAST`].
type LastClaim = (String, i64, i64);

impl Rewards {
    pub async fn claim_checkin(
        &self,
        player: &UserId,
        OfCheckin { checkin: name }: OfCheckin,
        nonce: Option<IdempotencyKey>,
    ) -> Result<CheckinClaimed> {
        let mut transaction = unless_repeat!(self.begin(player, nonce).await?);
        let game = self.context.game.get();
        let (settings, now_ms) = (checkin_named(&game, &name)?, transaction.now_ms);
        let CheckinStatus { today, claimed, ends, streak, reward, .. } =
            read_status(&mut transaction, player, &name, settings, now_ms).await?;
        if claimed {
            return Err(already_claimed("you have claimed this check-in today"));
        }
        let streak = streak + 1;
        transaction.grant(Grant::new(player, Source::Checkin, &name).gain(&reward)).await?;
        transaction.upsert(&CHECKINS, &[values![player, &*name, today, streak, ends, now_ms]]).await?;
        transaction.commit(CheckinClaimed { streak, reward }).await
    }

    pub async fn checkins(&self, user: &UserId) -> Result<CheckinList> {
        let (mut connection, mut checkins) = (self.items.database()?.connect().await?, Vec::new());
        for (name, settings) in &self.context.game.get().checkins {
            checkins.push(read_status(&mut connection, user, name, settings, self.now_ms()).await?);
        }
        Ok(CheckinList { checkins })
    }

    pub async fn checkin_calendar(&self, user: &UserId, of: OfCheckin, month: InMonth) -> Result<CheckinCalendar> {
        let mut connection = self.items.database()?.connect().await?;
        let game = self.context.game.get();
        let (name, settings) = (&of.checkin, checkin_named(&game, &of.checkin)?);
        let status = read_status(&mut connection, user, name, settings, self.now_ms()).await?;
        let first = match month.month {
            Some(month) => Date::strptime("%Y-%m-%d", format!("{}-01", month.trim()))
                .map_err(|_| Error::invalid_field("month", "month: must be a year and a month, as in 2027-03"))?,
            None => status.today.parse::<Date>().map_err(Error::internal)?.first_of_month(),
        };
        let range = values![user, &**name, first.to_string(), first.last_of_month().to_string()];
        let claimed = connection.fetch::<(String,)>(BETWEEN, range).await?;
        Ok(CheckinCalendar {
            status,
            month: first.strftime("%Y-%m").to_string(),
            days: first.days_in_month() as u8,
            first_weekday: first.weekday().to_monday_one_offset() as u8,
            claimed_days: claimed.iter().filter_map(|(day,)| Some(day.parse::<Date>().ok()?.day() as u8)).collect(),
            rewards: settings.rewards.clone(),
        })
    }
}

fn checkin_named<'a>(game: &'a Game, name: &RewardName) -> Result<&'a Checkin> {
    named(&game.checkins, "checkin", name, ErrorReason::NoSuchCheckin)
}

async fn read_status(
    connection: &mut Connection,
    user: &UserId,
    name: &str,
    settings: &Checkin,
    now_ms: u64,
) -> Result<CheckinStatus> {
    status(name, settings, connection.fetch(LAST, values![user, name]).await?.pop(), now_ms)
}

fn status(name: &str, settings: &Checkin, last: Option<LastClaim>, now_ms: u64) -> Result<CheckinStatus> {
    let period = period_at(settings.calendar(), now_ms)?;
    let yesterday = period_at(settings.calendar(), period.starts.saturating_sub(1))?;
    let (today, ends) = (period.id.trim_start_matches("day-").to_owned(), period.ends.unwrap_or(u64::MAX));
    let (last_day, last_streak, last_ends) = last.unwrap_or_default();
    let (last_ends, has_this_date) = (last_ends as u64, today <= last_day);
    // The three cases differ only after a change of the time zone or the hour.
    let (claimed, ends) = match (has_this_date, now_ms < last_ends) {
        (true, _) => (true, ends.max(last_ends)),
        (false, true) => (true, last_ends),
        (false, false) => (false, ends),
    };
    let streak = if claimed || last_ends > yesterday.starts { last_streak as u64 } else { 0 };
    let reward = settings.rewards[(streak % settings.rewards.len() as u64) as usize].clone();
    Ok(CheckinStatus { checkin: name.into(), today, claimed, ends, streak, reward })
}

#[cfg(test)]
mod tests;
