//! The game's rules for its buckets: which exist, and who may enter or make rooms in them.

use wildmatch::WildMatch;

use crate::{
    config::{Audience, BucketRule, Game},
    protocol::{Bucket, Code, ErrorReason, QueueName, Result},
    session::Session,
};

#[derive(Default)]
pub struct BucketRules {
    rules: Vec<(WildMatch, BucketRule)>,
    /// The buckets that other settings imply, and that exist even if no rule names them.
    implied: Vec<Bucket>,
    has_only_listed: bool,
}

impl BucketRules {
    pub(super) fn new(game: &Game) -> Self {
        Self {
            rules: game.buckets.iter().map(|rule| (WildMatch::new(&rule.name), rule.clone())).collect(),
            implied: game.queues.keys().map(QueueName::bucket).collect(),
            has_only_listed: game.has_only_listed_buckets,
        }
    }

    /// The first rule that fits. If the file has no rules, every bucket exists.
    pub fn rule(&self, bucket: &Bucket) -> Result<Option<&BucketRule>> {
        match self.rules.iter().find(|(pattern, _)| pattern.matches(bucket)) {
            None if self.has_only_listed && !self.implied.contains(bucket) => {
                Err(Code::NotFound.because("bucket: no bucket rule has this name").reason(ErrorReason::NoSuchBucket))
            }
            found => Ok(found.map(|(_, rule)| rule)),
        }
    }

    pub fn check_entry(&self, bucket: &Bucket, session: &Session) -> Result<()> {
        self.rule(bucket)?.map_or(Ok(()), |rule| admit(&rule.enter, session, "enter"))
    }

    pub fn check_creator(&self, bucket: &Bucket, session: &Session) -> Result<()> {
        self.rule(bucket)?.map_or(Ok(()), |rule| admit(&rule.create, session, "create"))
    }

    /// Checks the settings that a request gives. A script checks [`Self::max_seats`] against those that it leaves out.
    pub fn check_room(
        &self,
        bucket: &Bucket,
        capacity: Option<u64>,
        spectators: Option<u64>,
        late_join: Option<bool>,
    ) -> Result<()> {
        let (capacity, spectators, late_join) =
            (capacity.unwrap_or(0), spectators.unwrap_or(0), late_join == Some(true));
        // A game server can renew its room even in a bucket that the rules no longer name.
        if capacity + spectators == 0 && !late_join {
            return Ok(());
        }
        let Some(rule) = self.rule(bucket)? else { return Ok(()) };
        let limits = [
            ("capacity: at most", capacity, rule.max_capacity),
            ("spectators: at most", spectators, rule.max_spectators),
            ("spectators: with the capacity, at most", capacity + spectators, self.max_seats(bucket)),
        ];
        for (what, asked, most) in limits {
            if let Some(most) = most.filter(|&most| asked > most) {
                let refusal = Code::Forbidden.because(format!("{what} {most} in this bucket"));
                return Err(refusal.reason(ErrorReason::CapacityTooLarge));
            }
        }
        if late_join && rule.late_join == Some(false) {
            return Err(Code::Forbidden
                .because("late_join: not allowed in this bucket")
                .reason(ErrorReason::FeatureOff));
        }
        Ok(())
    }

    /// The limit on players and spectators together, if the bucket's rule gives spectators none of their own.
    pub fn max_seats(&self, bucket: &Bucket) -> Option<u64> {
        self.rule(bucket).ok().flatten().filter(|rule| rule.max_spectators.is_none())?.max_capacity
    }

    /// A guest has no account and no rating, so this much is known without the guest's connection.
    pub fn bars_guests(&self, bucket: &Bucket) -> bool {
        let bars = |enter: &Audience| enter.guests == Some(false) || enter.min_rating.or(enter.max_rating).is_some();
        self.rule(bucket).ok().flatten().is_some_and(|rule| bars(&rule.enter))
    }

    /// The names of the rules that keep this connection's user out.
    pub fn barring(&self, session: &Session) -> Vec<String> {
        let rules = self.rules.iter().map(|(_, rule)| rule);
        rules.filter(|rule| admit(&rule.enter, session, "enter").is_err()).map(|rule| rule.name.clone()).collect()
    }
}

fn admit(audience: &Audience, session: &Session, verb: &str) -> Result<()> {
    let rating = session.rating();
    let (needed, reason) = if audience.players == Some(false) {
        ("the game's backend", ErrorReason::BackendOnly)
    } else if audience.guests == Some(false) && session.user.id.is_guest() {
        ("players with an account", ErrorReason::AccountsOnly)
    } else if !audience.groups.is_empty() && !audience.groups.iter().any(|group| session.is_in_group(group)) {
        ("members of certain groups", ErrorReason::GroupsOnly)
    } else if audience.min_rating.is_some_and(|least| rating.is_none_or(|rating| rating < least))
        || audience.max_rating.is_some_and(|most| rating.is_none_or(|rating| rating > most))
    {
        ("players within its rating range", ErrorReason::RatingOutOfRange)
    } else {
        return Ok(());
    };
    Err(Code::Forbidden.because(format!("only {needed} may {verb} rooms in this bucket")).reason(reason))
}
