//! What the settings of boards must keep to, at a node's start and in a live change.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, ensure};

use super::{
    boards::{Board, pattern_name},
    calendar::Calendar,
    values::within,
};
use crate::protocol::PatternName;

/// So that one message lists them all.
const MAX_BOARDS: usize = 100;
const MOST: u64 = 1_000_000_000;

pub(super) fn check(boards: &BTreeMap<String, Board>) -> Result<()> {
    ensure!(boards.len() <= MAX_BOARDS, "boards: at most {MAX_BOARDS}; a pattern such as \"laps@*\" counts as one");
    for (name, board) in boards {
        check_name(name)?;
        // An erasure goes through a board's periods in one script.
        within(&format!("boards.{name}.past_periods"), board.past_periods, 1..=100)?;
        within(&format!("boards.{name}.max_entries"), board.max_entries, 1..=MOST)?;
        within(&format!("boards.{name}.max_boards"), board.max_boards, 0..=MOST)?;
        within(&format!("boards.{name}.max_boards_per_player"), board.max_boards_per_player, 1..=MOST)?;
        Calendar::new(board).map_err(|cause| anyhow!("boards.{name}.{cause:#}"))?;
        if pattern_name(name).is_some() {
            ensure!(
                board.rewards.is_empty(),
                "boards.{name}.rewards: a pattern's boards cannot pay rewards; grant them when `board.ended` arrives"
            );
            ensure!(board.rating.is_none(), "boards.{name}.rating: a pattern's boards cannot follow a rating");
        }
    }
    Ok(())
}

fn check_name(name: &str) -> Result<()> {
    let plain = pattern_name(name).unwrap_or(name);
    ensure!(!plain.contains(['@', '*']), "boards: the name {name:?} is no pattern, which is written as \"laps@*\"");
    plain.parse::<PatternName>().map_err(|cause| anyhow!("boards: the name {name:?} {cause}"))?;
    ensure!(name.len() <= 64, "boards: the pattern {name:?} leaves no room in a board's name of 64 characters");
    Ok(())
}

/// Refuses a change that the scores which a board has by the time `now` could not follow.
pub(super) fn check_change(before: &BTreeMap<String, Board>, after: &BTreeMap<String, Board>, now: u64) -> Result<()> {
    for (name, new) in after {
        let Some(old) = before.get(name) else { continue };
        for (setting, is_same) in [
            ("order", old.order == new.order),
            ("rating", old.rating == new.rating),
            ("period", old.period == new.period),
        ] {
            ensure!(
                is_same,
                "boards.{name}.{setting} cannot change, since the board's scores were stored under the present \
                 value: add a board with another name"
            );
        }
        let (old_calendar, new_calendar) = (Calendar::new(old)?, Calendar::new(new)?);
        let (was, is) = (old_calendar.period_at(now)?, new_calendar.period_at(now)?);
        let begun = old_calendar.seasons_begun(now);
        ensure!(
            new_calendar.seasons_begun(now).starts_with(&begun),
            "boards.{name}.season_ends: scores are stored under the dates that have passed, so keep those, and add \
             or move only later ones"
        );
        // The ids of days, weeks and months sort by date.
        ensure!(
            !new.season_ends.is_empty() || is.id >= was.id,
            "boards.{name}: this would go back from the period {} to {}, and leave the present scores behind: make \
             the change at another time, or add a board with another name",
            was.id,
            is.id
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 2027-03-10T02:00Z, a Wednesday.
    const NOW: u64 = 1_804_644_000_000;

    fn boards(name: &str, settings: &str) -> BTreeMap<String, Board> {
        let file = config::File::from_str(settings, config::FileFormat::Toml);
        let board = config::Config::builder().add_source(file).build().unwrap().try_deserialize().unwrap();
        BTreeMap::from([(name.into(), board)])
    }

    #[test]
    fn a_pattern_is_refused_what_it_cannot_do() {
        check(&boards("laps@*", "period = 'daily'")).unwrap();
        for (name, settings, error) in [
            ("laps.*", "", "is no pattern"),
            ("laps@monza", "", "is no pattern"),
            ("@*", "", "the name \"@*\""),
            ("laps@*", "rating = 'skill'", "cannot follow a rating"),
            ("laps@*", "rewards = [{ top = 1, reward = { gold = 1 } }]", "cannot pay rewards"),
        ] {
            let refusal = check(&boards(name, settings)).unwrap_err().to_string();
            assert!(refusal.contains(error), "{refusal}");
        }
    }

    #[test]
    fn a_live_change_must_leave_the_stored_scores_in_their_place() {
        let change = |old: &str, new: &str| check_change(&boards("a", old), &boards("a", new), NOW);
        let seasons = |ends: &str| format!("period = 'seasonal'\nseason_ends = [{ends}]");
        let past = seasons("'2027-01-01', '2027-06-01'");

        change("", "keep = 'sum'\nties = 'shared'\nsubmit = 'players'").unwrap();
        change("period = 'daily'", "period = 'daily'\nturn_at = '01:00'").unwrap();
        change(&past, &seasons("'2027-01-01', '2027-03-09', '2027-07-01'")).unwrap();
        for (old, new, error) in [
            ("", "order = 'lowest'", "boards.a.order cannot change"),
            ("", "rating = 'skill'", "boards.a.rating cannot change"),
            ("period = 'daily'", "period = 'weekly'", "boards.a.period cannot change"),
            ("period = 'daily'", "period = 'daily'\nturn_at = '04:00'", "from the period day-2027-03-10 to"),
            (&past, &seasons("'2027-01-02', '2027-06-01'"), "boards.a.season_ends"),
        ] {
            let refusal = change(old, new).unwrap_err().to_string();
            assert!(refusal.contains(error), "{refusal}");
        }
    }
}
