//! What happened in a season, and the figures that sum it up.

/// How many of each player's matches count.
pub const MATCHES: usize = 50;

/// One player's part in one match.
#[derive(Clone)]
pub struct Turn {
    pub skill: f64,
    /// After the match.
    pub rating: f64,
    pub wait_s: f64,
    /// The true chance of the stronger team.
    pub favourite: f64,
    /// The difference between the highest and the lowest skill in the match.
    pub spread: f64,
    pub has_first_choice: bool,
}

/// Every player's first turn, every player's second, and so on.
pub struct Record(Vec<Vec<Turn>>);

impl Default for Record {
    fn default() -> Self {
        Self(vec![Vec::new(); MATCHES])
    }
}

impl Record {
    /// `nth` counts from 1.
    pub fn add(&mut self, nth: usize, turn: Turn) {
        if let Some(turns) = self.0.get_mut(nth - 1) {
            turns.push(turn);
        }
    }

    /// The members of a JSON object. Waits and fairness are those of the later half, when ratings mean something.
    pub fn to_json(&self) -> String {
        let correlations: Vec<f64> = self.0.iter().map(|turns| correlation(turns)).collect();
        let favourites: Vec<f64> = self.0.iter().map(|turns| mean(turns, |turn| turn.favourite)).collect();
        let later = self.0[MATCHES / 2..].concat();
        let mut waits: Vec<f64> = later.iter().map(|turn| turn.wait_s).collect();
        waits.sort_unstable_by(f64::total_cmp);
        let figures = [
            ("median_wait_s", waits[waits.len() / 2]),
            ("p99_wait_s", waits[waits.len() * 99 / 100]),
            ("mean_wait_s", mean(&later, |turn| turn.wait_s)),
            ("favourite", mean(&later, |turn| turn.favourite)),
            ("spread", mean(&later, |turn| turn.spread)),
            ("first_choices", mean(&later, |turn| turn.has_first_choice.into())),
        ];
        let figures = figures.map(|(name, value)| format!(r#""{name}":{value}"#)).join(",");
        format!(r#""correlations":{correlations:?},"favourites":{favourites:?},{figures}"#)
    }
}

fn mean(turns: &[Turn], value: impl Fn(&Turn) -> f64) -> f64 {
    turns.iter().map(value).sum::<f64>() / turns.len() as f64
}

/// Pearson's, of skill and rating.
fn correlation(turns: &[Turn]) -> f64 {
    let (skill, rating) = (mean(turns, |turn| turn.skill), mean(turns, |turn| turn.rating));
    let variances =
        mean(turns, |turn| (turn.skill - skill).powi(2)) * mean(turns, |turn| (turn.rating - rating).powi(2));
    mean(turns, |turn| (turn.skill - skill) * (turn.rating - rating)) / variances.sqrt()
}
