//! A score, and what orders a ranking.

use std::{fmt, str::FromStr};

use schemars::json_schema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::value::RawValue;

use crate::protocol::{input::MAX_SAFE_INTEGER, schemas::inline_schema};

const MAX: i64 = MAX_SAFE_INTEGER as i64;

/// An integer that a ZSet holds exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Score(i64);

impl FromStr for Score {
    type Err = String;

    /// Checks the digits themselves, because a double would round `4503599627370496.5` to an integer.
    fn from_str(number: &str) -> Result<Self, String> {
        let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = format!("{whole}{fraction}");
        let digits = digits.trim_end_matches('0');
        let (is_zero, places) = (matches!(digits, "" | "-"), digits.len() as i64 - whole.len() as i64);
        let is_whole = is_zero || exponent.parse().is_ok_and(|exponent: i64| places <= exponent);
        let exact = number.parse().ok().filter(|value: &f64| is_whole && value.abs() <= MAX as f64);
        exact.map(|value| Self(value as i64)).ok_or_else(|| format!("must be an integer from -{MAX} to {MAX}"))
    }
}

impl<'de> Deserialize<'de> for Score {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Box::<RawValue>::deserialize(input)?.get().parse().map_err(D::Error::custom)
    }
}

impl From<u32> for Score {
    fn from(score: u32) -> Self {
        Self(score.into())
    }
}

impl From<Score> for i64 {
    fn from(score: Score) -> Self {
        score.0
    }
}

inline_schema!(for Score = json_schema!({"type": "integer", "minimum": -MAX, "maximum": MAX}));

/// Reads a number that a script gives as text. Some Redis servers write a large one with an exponent.
pub fn from_text<'de, D: Deserializer<'de>>(input: D) -> Result<i64, D::Error> {
    String::deserialize(input)?.parse::<Score>().map(i64::from).map_err(D::Error::custom)
}

/// What orders a ranking, as its ZSet does. It is a page's cursor.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SortKey {
    pub score: i64,
    /// When the score was reached, which breaks ties.
    pub stamp: i64,
}

impl FromStr for SortKey {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (score, stamp) = text.split_once(':').ok_or(())?;
        let number = |text: &str| text.parse::<Score>().map(i64::from).map_err(drop);
        Ok(Self { score: number(score)?, stamp: number(stamp)? })
    }
}

impl fmt::Display for SortKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.score, self.stamp)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_is_read_exactly_or_refused() {
        let read = |json| serde_json::from_str::<Score>(json).ok().map(i64::from);
        for (json, score) in
            [("0", 0), ("-0.0", 0), ("4.0", 4), ("1.5e3", 1500), ("1200E-2", 12), ("1e+15", 10_i64.pow(15))]
        {
            assert_eq!(read(json), Some(score), "{json}");
        }
        // As Java and Python write the zero of a decimal column.
        assert_eq!(read("0E-8"), Some(0));
        assert_eq!((read("9007199254740991"), read("-9007199254740991.0")), (Some(MAX), Some(-MAX)));
        let inexact = ["1.5", "9007199254740992", "-9007199254740993", "4503599627370496.5", "1.00000000000000001"];
        for json in inexact.into_iter().chain(["1e-400", "1e400", "\"5\"", "null", "[1]"]) {
            assert_eq!(read(json), None, "{json}");
        }
    }
}
