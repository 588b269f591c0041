//! When a board, a quest or a check-in turns over, or a season ends. Nothing here does I/O or reads a clock.

use anyhow::{Context, Result, ensure};
use jiff::{
    Span, Timestamp,
    civil::{Date, DateTime, Time, Weekday},
    tz::TimeZone,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::boards::{Board, Frequency};

const FIRST: &str = "first";
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// A day, week, month or season of a leaderboard. Each period has its own ranking.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "BoardPeriod")]
pub struct Period {
    // Part of the stored format.
    pub id: String,
    /// When it starts, in Unix milliseconds. 0 for the first season, and on a board that never resets.
    pub starts: u64,
    /// When it ends, in Unix milliseconds. Null while no end is set.
    pub ends: Option<u64>,
}

pub struct CalendarSettings<'a> {
    pub period: Option<Frequency>,
    pub time_zone: &'a str,
    pub turn_at: Option<&'a str>,
    pub week_starts: Option<&'a str>,
    pub season_ends: &'a [String],
}

impl<'a> From<&'a Board> for CalendarSettings<'a> {
    fn from(Board { period, time_zone, turn_at, week_starts, season_ends, .. }: &'a Board) -> Self {
        Self {
            period: *period,
            time_zone,
            turn_at: turn_at.as_deref(),
            week_starts: week_starts.as_deref(),
            season_ends,
        }
    }
}

pub enum Calendar {
    Regular {
        unit: Unit,
        zone: TimeZone,
        turn_at: Time,
    },
    /// The id and the start of each after the first, in order.
    Seasons(Vec<(String, u64)>),
}

#[derive(Clone, Copy)]
pub enum Unit {
    Day,
    Week(Weekday),
    Month,
}

impl Calendar {
    /// An error starts with the name of the setting.
    pub fn new<'a>(settings: impl Into<CalendarSettings<'a>>) -> Result<Self> {
        let CalendarSettings { period, time_zone, turn_at, week_starts, season_ends } = settings.into();
        let zone = zone_named(time_zone)?;
        let is_seasonal = period == Some(Frequency::Seasonal);
        ensure!(season_ends.is_empty() != is_seasonal, "season_ends goes together with period = \"seasonal\"");
        ensure!(week_starts.is_none() || period == Some(Frequency::Weekly), "week_starts needs period = \"weekly\"");
        let unit = match period {
            Some(Frequency::Daily) => Unit::Day,
            Some(Frequency::Weekly) => Unit::Week(week_starts.map_or(Ok(Weekday::Monday), weekday)?),
            Some(Frequency::Monthly) => Unit::Month,
            Some(Frequency::Seasonal) | None => {
                ensure!(turn_at.is_none(), "turn_at needs a period that is daily, weekly or monthly");
                return seasons(season_ends, &zone).map(Self::Seasons);
            }
        };
        Ok(Self::Regular { unit, zone, turn_at: turn_at.map_or(Ok(Time::midnight()), time_of_day)? })
    }

    /// The ids of the seasons after the first that have begun by this time.
    pub(super) fn seasons_begun(&self, now: u64) -> Vec<&str> {
        let Self::Seasons(seasons) = self else { return Vec::new() };
        seasons.iter().filter(|(_, starts)| *starts <= now).map(|(id, _)| id.as_str()).collect()
    }

    /// Fails only for a time beyond the year 9999.
    pub fn period_at(&self, now: u64) -> Result<Period> {
        match self {
            Self::Seasons(seasons) => {
                let (begun, to_come) = seasons.split_at(seasons.partition_point(|(_, starts)| *starts <= now));
                let (id, starts) = begun.last().cloned().unwrap_or_else(|| (FIRST.into(), 0));
                Ok(Period { id, starts, ends: to_come.first().map(|(_, starts)| *starts) })
            }
            Self::Regular { unit, zone, turn_at } => {
                // A time that the clocks skip moves on by the jump, and one that they repeat counts the first time.
                let turn = |day: Date| zone.to_timestamp(day.to_datetime(*turn_at)).map(unix_ms);
                let today = zone.to_datetime(Timestamp::from_millisecond(now.try_into()?)?).date();
                let mut day = unit.first_day(today)?.checked_add(unit.length())?;
                let mut ends = turn(day.checked_add(unit.length())?)?;
                while turn(day)? > now {
                    (ends, day) = (turn(day)?, day.checked_sub(unit.length())?);
                }
                Ok(Period { id: unit.id(day), starts: turn(day)?, ends: Some(ends) })
            }
        }
    }
}

impl Unit {
    fn length(self) -> Span {
        match self {
            Self::Day => Span::new().days(1),
            Self::Week(_) => Span::new().weeks(1),
            Self::Month => Span::new().months(1),
        }
    }

    fn first_day(self, within: Date) -> Result<Date, jiff::Error> {
        match self {
            Self::Day => Ok(within),
            Self::Week(first) => within.checked_sub(Span::new().days(within.weekday().since(first))),
            Self::Month => Ok(within.first_of_month()),
        }
    }

    fn id(self, first_day: Date) -> String {
        match self {
            Self::Day => format!("day-{first_day}"),
            Self::Week(_) => format!("week-{first_day}"),
            Self::Month => format!("month-{}", first_day.strftime("%Y-%m")),
        }
    }
}

/// When each season after the first starts. An error starts with the name of the setting.
pub(super) fn season_starts(season_ends: &[String], time_zone: &str) -> Result<Vec<u64>> {
    Ok(seasons(season_ends, &zone_named(time_zone)?)?.into_iter().map(|(_, starts)| starts).collect())
}

fn seasons(ends: &[String], zone: &TimeZone) -> Result<Vec<(String, u64)>> {
    let seasons = ends.iter().map(|end| season_from(end, zone)).collect::<Result<Vec<_>>>()?;
    ensure!(seasons.is_sorted_by(|a, b| a.1 < b.1), "season_ends must each be later than the one before");
    Ok(seasons)
}

fn zone_named(name: &str) -> Result<TimeZone> {
    let zone = TimeZone::get(name).ok().filter(|zone| !zone.is_unknown());
    zone.with_context(|| format!("time_zone: {name:?} is no IANA time zone, such as Asia/Seoul"))
}

fn weekday(name: &str) -> Result<Weekday> {
    let index = WEEKDAYS.iter().position(|day| day.eq_ignore_ascii_case(name));
    let index = index.with_context(|| format!("week_starts: {name:?} is not one of {}", WEEKDAYS.join(", ")))?;
    Ok(Weekday::from_monday_zero_offset(index as i8)?)
}

/// jiff would take a date, an offset or a time zone with it, and ignore them.
fn time_of_day(text: &str) -> Result<Time> {
    let is_bare = text.bytes().all(|byte| byte.is_ascii_digit() || byte == b':');
    let time = text.parse().ok().filter(|_| is_bare);
    time.with_context(|| format!("turn_at: {text:?} is no time of day, such as 04:00; its zone is time_zone"))
}

/// The id leaves the time zone out, so that changing that keeps the scores.
fn season_from(start: &str, zone: &TimeZone) -> Result<(String, u64)> {
    // jiff would ignore it.
    ensure!(!start.contains('['), "season_ends: {start:?} names a time zone, which belongs in time_zone");
    let local = || {
        let local: DateTime = start.parse().ok()?;
        Some((local.to_string().replace("T00:00:00", ""), zone.to_timestamp(local).ok()?))
    };
    let read = start.parse().ok().map(|instant: Timestamp| (instant.to_string(), instant)).or_else(local);
    let (name, instant) = read
        .filter(|(_, instant)| unix_ms(*instant) > 0)
        .with_context(|| format!("season_ends: {start:?} is no date after 1970, such as 2027-04-01T10:00"))?;
    Ok((format!("season-{name}"), unix_ms(instant)))
}

fn unix_ms(instant: Timestamp) -> u64 {
    instant.as_millisecond().try_into().unwrap_or(0)
}

#[cfg(test)]
mod tests;
