//! Finds by counting alone where on the scale of ratings a match could be.
//!
//! A *run* is a shortest stretch of neighbours in rating that has enough players for every role. A match spans at
//! least one run, so an anchor whose window reaches none needs no search.

use std::{collections::VecDeque, mem::take, ops::RangeInclusive};

use super::{
    pool::{Choice, Pool},
    seating::{Roles, Team, bits, role_set},
};

/// A team whose size is no multiple of one of these needs an entry whose size is none: pairs cannot fill five seats.
const DIVISORS: [usize; 2] = [2, 3];
/// With more roles than this, too many combinations of them exist to count them all.
const FEW_ROLES: usize = 4;

/// Every match needs `count` players who have one of these roles or remainders.
pub struct Demand {
    roles: Roles,
    remainders: u8,
    pub count: usize,
}

impl Demand {
    /// What every match with teams of one of these sizes needs.
    pub fn all(pool: &Pool, sizes: &RangeInclusive<usize>) -> Vec<Self> {
        let (teams, all_roles) = (pool.teams(*sizes.start()), role_set(&[], pool.role_count));
        let all = Team::merge(&teams);
        let is_counted =
            |set: &Roles| pool.role_count <= FEW_ROLES || set.count_ones() == 1 || (all_roles & !set).count_ones() <= 1;
        let players = (1..=all_roles).filter(is_counted).map(|roles| {
            let seats: usize = bits(roles.into()).map(|role| all.seats[role]).sum();
            Self { roles, remainders: 0, count: seats.saturating_sub(all.empty_seats()) }
        });
        let remainders = (0..DIVISORS.len()).filter(|_| sizes.start() == sizes.end()).map(|bit| {
            let count = teams.iter().filter(|team| remainders(team.size) >> bit & 1 == 1).count();
            Self { roles: 0, remainders: 1 << bit, count }
        });
        players.chain(remainders).filter(|demand| demand.count > 0).collect()
    }

    pub fn supplied_by(&self, pool: &Pool, position: usize) -> usize {
        Member::all(pool, position, 0).filter(|member| self.is_supplied_by(member)).count()
    }

    fn is_supplied_by(&self, member: &Member) -> bool {
        (member.roles & self.roles) | (member.remainders & self.remainders) != 0
    }
}

/// What one player brings to a match.
struct Member {
    /// The index of their entry in the order of ratings.
    entry: u32,
    roles: Roles,
    /// A bit for each of `DIVISORS` that does not divide the entry's size. Only its first player has any.
    remainders: u8,
}

impl Member {
    fn all(pool: &Pool, position: usize, entry: u32) -> impl Iterator<Item = Self> {
        let mut remainders = remainders(pool.entries[position].size);
        pool.roles(position, Choice::Any).map(move |roles| Self { entry, roles, remainders: take(&mut remainders) })
    }
}

fn remainders(size: usize) -> u8 {
    DIVISORS.iter().enumerate().fold(0, |set, (bit, &divisor)| set | u8::from(!size.is_multiple_of(divisor)) << bit)
}

#[derive(Default)]
pub struct Runs {
    /// Of all the entries, in order.
    ratings: Vec<i64>,
    /// For each entry at which a run begins, the rating at which it ends.
    ends: Vec<i64>,
    /// For each entry, the least span of ratings that holds both it and a run.
    narrowest: Vec<i64>,
}

impl Runs {
    pub fn new(pool: &Pool, by_rating: &[usize], demands: &[Demand]) -> Self {
        let ratings: Vec<i64> = by_rating.iter().map(|&position| pool.entries[position].rating).collect();
        let mut players = Vec::with_capacity(by_rating.len());
        (0..).zip(by_rating).for_each(|(entry, &position)| players.extend(Member::all(pool, position, entry)));
        let (mut ends, mut suppliers) = (ratings.clone(), vec![0; players.len()]);
        // For each entry, how many suppliers come before it.
        let mut before = vec![0; ratings.len() + 1];
        for demand in demands {
            // Every rating is written and only some are kept, since a branch here would be mispredicted too often.
            let mut count = 0;
            for member in &players {
                suppliers[count] = ratings[member.entry as usize];
                count += usize::from(demand.is_supplied_by(member));
                before[member.entry as usize + 1] = count;
            }
            ends.truncate(before.partition_point(|&skipped| skipped + demand.count <= count));
            for (end, skipped) in ends.iter_mut().zip(&before) {
                *end = suppliers[skipped + demand.count - 1].max(*end);
            }
        }
        let narrowest = narrowest(&ratings, &ends);
        Self { ratings, ends, narrowest }
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The difference between the highest rating and the lowest.
    pub fn span(&self) -> i64 {
        self.ratings.last().zip(self.ratings.first()).map_or(0, |(highest, lowest)| highest - lowest)
    }

    /// No match of an entry with this rating fits a narrower window. None if it can have no match.
    pub fn narrowest(&self, rating: i64) -> Option<i64> {
        self.narrowest.get(self.ratings.partition_point(|&other| other < rating)).copied()
    }

    /// The ranges of ratings that fit the window and hold both `rating` and a run, in order. None lies within another.
    pub fn ranges(&self, rating: i64, window: i64) -> Vec<RangeInclusive<i64>> {
        let first = self.ratings.partition_point(|&low| low < rating - window);
        let (mut ranges, mut beyond) = (Vec::new(), self.ratings.partition_point(|&high| high < rating));
        let runs = self.ratings.iter().zip(&self.ends).skip(first).take_while(|(low, _)| **low <= rating);
        for (&low, _) in runs.filter(|&(low, end)| end - low <= window) {
            let gained = self.ratings[beyond..].iter().take_while(|&high| high - low <= window).count();
            beyond += gained;
            if gained > 0 {
                ranges.push(low..=self.ratings[beyond - 1]);
            }
            if beyond == self.ratings.len() {
                break;
            }
        }
        ranges
    }
}

fn narrowest(ratings: &[i64], ends: &[i64]) -> Vec<i64> {
    let span = |run: usize| ends[run] - ratings[run];
    // The runs before `below` end below the rating, and those from `above` on begin above it.
    // Of those between, `around` has each that is narrower than all later ones.
    let (mut below, mut above, mut around) = (0, 0, VecDeque::new());
    let of_rating = |&rating: &i64| {
        while above < ends.len() && ratings[above] <= rating {
            while around.back().is_some_and(|&run| span(run) >= span(above)) {
                around.pop_back();
            }
            around.push_back(above);
            above += 1;
        }
        below += ends[below..].iter().take_while(|&&end| end < rating).count();
        while around.front().is_some_and(|&run| run < below) {
            around.pop_front();
        }
        let down = below.checked_sub(1).map(|run| rating - ratings[run]);
        let up = ends.get(above).map(|end| end - rating);
        [down, around.front().map(|&run| span(run)), up].into_iter().flatten().min()
    };
    ratings.iter().map_while(of_rating).collect()
}
