//! Which prize a pull gives, and how likely each is. Nothing here does I/O.

use rand::{Rng, seq::IndexedRandom};

use crate::config::{Draw, Prize};

/// The pull that follows `since_rare` common prizes in a row must be rare.
fn is_certain(draw: &Draw, since_rare: u64) -> bool {
    draw.pity.is_some_and(|pity| since_rare + 1 >= pity)
}

/// None only if the settings have not been checked.
pub fn choose<'a>(draw: &'a Draw, since_rare: u64, random: &mut impl Rng) -> Option<&'a Prize> {
    let weight = |prize: &Prize| if is_certain(draw, since_rare) && !prize.rare { 0.0 } else { prize.weight };
    draw.prizes.choose_weighted(random, weight).ok()
}

/// How likely a pull is to be rare.
#[derive(Clone, Copy)]
pub struct RareChance {
    chance: f64,
    rare_weight: f64,
    common_weight: f64,
}

impl RareChance {
    /// By the weights alone.
    pub fn base(draw: &Draw) -> Self {
        let weight = |rare| draw.prizes.iter().filter(|prize| prize.rare == rare).fold(0.0, |sum, it| sum + it.weight);
        let (rare_weight, common_weight) = (weight(true), weight(false));
        Self { chance: rare_weight / (rare_weight + common_weight), rare_weight, common_weight }
    }

    pub fn of_next_pull(draw: &Draw, since_rare: u64) -> Self {
        let base = Self::base(draw);
        if is_certain(draw, since_rare) { Self { chance: 1.0, ..base } } else { base }
    }

    /// Over many pulls. With a base chance of `p`, a rare prize takes `(1 - (1 - p)^pity) / p` pulls on average.
    pub fn overall(draw: &Draw) -> Self {
        let base = Self::base(draw);
        let Some(pity) = draw.pity else { return base };
        let within_pity = -f64::exp_m1(pity as f64 * f64::ln_1p(-base.chance));
        Self { chance: (base.chance / within_pity).min(1.0), ..base }
    }

    pub fn get(self) -> f64 {
        self.chance
    }

    pub fn of_prize(self, prize: &Prize) -> f64 {
        if prize.rare {
            self.chance * prize.weight / self.rare_weight
        } else {
            (1.0 - self.chance) * prize.weight / self.common_weight
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, rngs::StdRng};

    use super::*;

    fn draw(prizes: &[(f64, bool)], pity: Option<u64>) -> Draw {
        let prizes = prizes.iter().map(|&(weight, rare)| Prize { weight, rare, reward: Default::default() }).collect();
        Draw { cost: Default::default(), prizes, pity }
    }

    #[test]
    fn each_prize_comes_as_often_as_its_published_chance_says() {
        const PULLS: usize = 40_000;
        let prizes = [(70.0, false), (28.5, false), (1.0, true), (0.5, true)];
        for pity in [None, Some(1), Some(2), Some(20)] {
            let (draw, mut random) = (draw(&prizes, pity), StdRng::seed_from_u64(18));
            let (mut counts, mut since_rare) = ([0; 4], 0);
            for _ in 0..PULLS {
                let prize = choose(&draw, since_rare, &mut random).unwrap();
                counts[draw.prizes.iter().position(|it| it.weight == prize.weight).unwrap()] += 1;
                since_rare = if prize.rare { 0 } else { since_rare + 1 };
                assert!(pity.is_none_or(|pity| since_rare < pity));
            }
            for (prize, count) in draw.prizes.iter().zip(counts) {
                let expected = RareChance::overall(&draw).of_prize(prize) * PULLS as f64;
                let error = (f64::from(count) - expected).abs();
                assert!(error <= 4.0 * expected.sqrt() + 1e-6, "{pity:?}: {count}, not {expected}");
            }
        }
    }

    #[test]
    fn the_chances_add_up_to_one() {
        for draw in
            [draw(&[(1.0, true)], Some(3)), draw(&[(2.0, false)], None), draw(&[(1e6, false), (0.001, true)], Some(9))]
        {
            for chance in [RareChance::base(&draw), RareChance::of_next_pull(&draw, 8), RareChance::overall(&draw)] {
                assert!((draw.prizes.iter().map(|prize| chance.of_prize(prize)).sum::<f64>() - 1.0).abs() < 1e-12);
            }
        }
    }
}
