use proptest::prelude::*;
use serde_json::json;

use super::*;

const HOUR_MS: u64 = 3_600_000;

fn settings(time_zone: &str, turn_at: &str) -> Checkin {
    let rewards = json!([{"gold": 1}, {"gold": 2}, {"gold": 3}]);
    serde_json::from_value(json!({"time_zone": time_zone, "turn_at": turn_at, "rewards": rewards})).unwrap()
}

fn ms(instant: &str) -> u64 {
    instant.parse::<jiff::Timestamp>().unwrap().as_millisecond() as u64
}

#[derive(Default)]
struct Player(Option<LastClaim>);

impl Player {
    /// The streak and the gold, unless the claim is refused.
    fn claim(&mut self, settings: &Checkin, now_ms: u64) -> Option<(u64, u64)> {
        let found = Some(status("daily", settings, self.0.clone(), now_ms).unwrap()).filter(|found| !found.claimed)?;
        self.0 = Some((found.today, found.streak as i64 + 1, found.ends as i64));
        Some((found.streak + 1, found.reward["gold"]))
    }
}

#[test]
fn a_streak_runs_over_a_leap_day_and_into_the_next_month() {
    let (seoul, mut player) = (settings("Asia/Seoul", "04:00"), Player::default());
    let times = ["02-28T03:59", "02-28T04:00", "02-29T03:59", "02-29T23:00", "03-02T03:59", "03-03T04:00"];

    let claims = times.map(|time| player.claim(&seoul, ms(&format!("2028-{time}+09:00"))));

    assert_eq!(claims, [Some((1, 1)), Some((2, 2)), None, Some((3, 3)), Some((4, 1)), Some((1, 1))]);
}

#[test]
fn a_day_of_23_or_25_hours_is_one_day() {
    let berlin = settings("Europe/Berlin", "00:00");
    for times in [
        ["03-27T00:00+01:00", "03-28T00:00+01:00", "03-28T23:59+02:00", "03-29T23:59+02:00"],
        ["10-30T00:00+02:00", "10-31T00:00+02:00", "10-31T23:59+01:00", "11-01T23:59+01:00"],
    ] {
        let mut player = Player::default();
        let claims = times.map(|time| player.claim(&berlin, ms(&format!("2027-{time}"))));
        assert_eq!(claims, [Some((1, 1)), Some((2, 2)), None, Some((3, 3))]);
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_new_zone_gives_no_second_claim_and_breaks_no_streak(
        zones in prop::array::uniform2(prop::sample::select(&["Pacific/Honolulu", "UTC", "Asia/Kolkata", "Asia/Seoul"])),
        hours in prop::array::uniform2(prop::sample::select(&["00:00", "04:00"])),
        now in ms("2027-01-01T00:00Z")..ms("2028-01-01T00:00Z"),
    ) {
        let (old, new, mut player) = (settings(zones[0], hours[0]), settings(zones[1], hours[1]), Player::default());
        let day = status("daily", &old, None, now).unwrap();
        player.claim(&old, now).unwrap();

        let (at, claim) = (0..60).find_map(|hour| {
            let at = now + hour * HOUR_MS;
            Some((at, player.claim(&new, at)?))
        }).unwrap();

        prop_assert!(at >= day.ends && player.0.unwrap().0 > day.today);
        prop_assert_eq!(claim, (2, 2));
    }
}
