use proptest::prelude::*;

use super::*;
use crate::config::settings::Config;

fn calendar(settings: &str) -> Result<Calendar> {
    Calendar::new(&Config::from_sources(&format!("[boards.b]\n{settings}"), std::iter::empty())?.game.boards["b"])
}

fn ms(instant: &str) -> u64 {
    unix_ms(instant.parse().unwrap())
}

#[track_caller]
fn assert_period(settings: &str, now: &str, id: &str, [starts, ends]: [&str; 2]) {
    let expected = Period { id: id.into(), starts: ms(starts), ends: Some(ms(ends)) };
    assert_eq!(calendar(settings).unwrap().period_at(ms(now)).unwrap(), expected);
}

#[test]
fn a_day_has_23_or_25_hours_when_the_clocks_change() {
    let berlin = "period = 'daily'\ntime_zone = 'Europe/Berlin'";
    assert_period(berlin, "2027-03-28T12:00Z", "day-2027-03-28", ["2027-03-27T23:00Z", "2027-03-28T22:00Z"]);
    assert_period(berlin, "2027-10-31T22:59Z", "day-2027-10-31", ["2027-10-30T22:00Z", "2027-10-31T23:00Z"]);
}

#[test]
fn a_time_that_the_clocks_skip_or_repeat_turns_the_board_once() {
    let york = "period = 'daily'\ntime_zone = 'America/New_York'\nturn_at =";
    let (skipped, repeated) = (&format!("{york} '02:30'"), &format!("{york} '01:30'"));
    assert_period(skipped, "2027-03-14T07:15Z", "day-2027-03-13", ["2027-03-13T07:30Z", "2027-03-14T07:30Z"]);
    // The second 01:15 of that night.
    assert_period(repeated, "2027-11-07T06:15Z", "day-2027-11-07", ["2027-11-07T05:30Z", "2027-11-08T06:30Z"]);
}

#[test]
fn weeks_and_months_start_on_their_local_day() {
    let week = "period = 'weekly'\ntime_zone = 'Europe/Berlin'\nweek_starts = 'thursday'\nturn_at = '04:00'";
    assert_period(week, "2027-04-01T01:59Z", "week-2027-03-25", ["2027-03-25T03:00Z", "2027-04-01T02:00Z"]);
    let month = "period = 'monthly'\ntime_zone = 'Asia/Seoul'";
    assert_period(month, "2028-01-31T15:00Z", "month-2028-02", ["2028-01-31T15:00Z", "2028-02-29T15:00Z"]);
}

#[test]
fn each_season_ends_where_the_next_begins_and_the_last_is_open() {
    let seasons = "period = 'seasonal'\ntime_zone = 'Europe/Berlin'\nseason_ends = ['2027-01-01', 2027-07-01T10:00:00]";
    assert_period(seasons, "2026-06-01T00:00Z", "first", ["1970-01-01T00:00Z", "2026-12-31T23:00Z"]);
    assert_period(seasons, "2026-12-31T23:00Z", "season-2027-01-01", ["2026-12-31T23:00Z", "2027-07-01T08:00Z"]);
    let last = calendar(seasons).unwrap().period_at(ms("2030-01-01T00:00Z")).unwrap();
    assert_eq!((&*last.id, last.ends), ("season-2027-07-01T10:00:00", None));
}

#[test]
fn a_bad_setting_is_named() {
    for (settings, key) in [
        ("time_zone = 'Europe/Atlantis'", "boards.b.time_zone"),
        ("period = 'hourly'", "boards.b.period"),
        ("keep = 'most'", "boards.b.keep"),
        ("period = 'daily'\nturn_at = '25:00'", "boards.b.turn_at"),
        ("period = 'daily'\nturn_at = '04:00+09:00'", "boards.b.turn_at"),
        ("period = 'seasonal'\nseason_ends = ['2027-02-01T10:00[Asia/Seoul]']", "boards.b.season_ends"),
        ("turn_at = '04:00'", "boards.b.turn_at"),
        ("period = 'weekly'\nweek_starts = 'payday'", "boards.b.week_starts"),
        ("period = 'seasonal'", "boards.b.season_ends"),
        ("period = 'seasonal'\nseason_ends = ['2027-02-30']", "boards.b.season_ends"),
        ("period = 'seasonal'\nseason_ends = ['2027-02-01', '2027-01-01']", "boards.b.season_ends"),
        ("past_periods = 0", "boards.b.past_periods"),
        ("kep = 'best'", "boards.b.kep"),
    ] {
        let complaint = format!("{:#}", calendar(settings).err().expect(settings));
        assert!(complaint.contains(key), "{complaint}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    /// Apia skipped a whole day, São Paulo skipped midnights, and Lord Howe moves by half an hour.
    #[test]
    fn periods_follow_one_another_without_a_gap(
        zone in prop::sample::select(&["Pacific/Apia", "America/Sao_Paulo", "Australia/Lord_Howe", "America/Havana"]),
        period in prop::sample::select(&["daily", "weekly", "monthly"]),
        turn_at in prop::sample::select(&["00:00", "00:30", "02:15", "23:30"]),
        mut now in ms("2011-09-01T00:00Z")..ms("2012-04-01T00:00Z"),
    ) {
        let calendar = calendar(&format!("period = '{period}'\ntime_zone = '{zone}'\nturn_at = '{turn_at}'")).unwrap();
        for _ in 0..5 {
            let period = calendar.period_at(now).unwrap();
            let ends = period.ends.unwrap();
            prop_assert!((period.starts..ends).contains(&now));
            prop_assert_eq!(&calendar.period_at(ends - 1).unwrap(), &period);
            let next = calendar.period_at(ends).unwrap();
            prop_assert!(next.starts == ends && next.id > period.id);
            now = ends;
        }
    }
}
