//! The backend's result of a match, with the places that move its players' ratings.
//!
//! Ratings are in other slots than the room. So a node works out the changes first, and the script that takes the result
//! queues them with it. Only one result is ever taken, and any node can apply what is queued.

use super::{
    matches::{Outcome, Ranks, RosterEntry},
    scripts::{OfMatch, POST_RESULT, PostResult, READ_ROSTER, Ranking, Roster},
    service::{RoomUnlessEnded, Rooms},
};
use crate::{
    features::ratings::Participant,
    protocol::{Error, ErrorReason, Result, RoomId},
    redis::{IdempotencyKey, decode},
};

/// How often a result is tried while players keep leaving or joining its match.
const ATTEMPTS: usize = 10;

impl Rooms {
    /// The backend ends a match, even one that has outlived its room.
    pub async fn finish(
        &self,
        room: &RoomId,
        outcome: Outcome,
        nonce: Option<IdempotencyKey>,
    ) -> Result<RoomUnlessEnded> {
        let (bucket, of_match) = (&room.bucket(), &OfMatch { group: room, match_id: &outcome.match_id });
        // A bucket whose rooms have ended is not swept, and only a sweep finds the result if this node crashes.
        self.seats.buckets().touch(bucket).await?;
        for _ in 0..ATTEMPTS {
            let ranking = match outcome.ranks() {
                Some(ranks) => self.rank(self.seats.ask(&READ_ROSTER, bucket, of_match).await?, ranks).await?,
                None => Ranking::default(),
            };
            let (match_id, result) = (&outcome.match_id, outcome.result_text());
            let request = PostResult { group: room, match_id, result, ranking, nonce: &nonce };
            let after = match self.seats.run(&POST_RESULT, bucket, &request).await {
                Err(refusal) if refusal.reason == Some(ErrorReason::RoomChanged) => continue,
                after => after?,
            };
            if outcome.ranks().is_some()
                && let Roster { rated: Some(rated), started, .. } =
                    self.seats.ask(&READ_ROSTER, bucket, of_match).await?
            {
                self.ratings.apply(match_id, started, &decode(rated.as_bytes())?).await?;
            }
            return Ok(RoomUnlessEnded::of(after));
        }
        Err(Error::unavailable())
    }

    /// Whether [`Self::finish`] has succeeded with this nonce.
    pub async fn was_finished(&self, room: &RoomId, nonce: &Option<IdempotencyKey>) -> Result<bool> {
        IdempotencyKey::was_used(nonce, &self.context.redis, &self.seats.buckets().prefix(&room.bucket())).await
    }

    async fn rank(&self, roster: Roster, ranks: &Ranks) -> Result<Ranking> {
        if roster.stamp.is_none() {
            return Ok(Ranking::default());
        }
        let participants = participants(&roster, ranks)?;
        let rated = match &roster.rating {
            Some(rating) => self.ratings.rate(rating, &participants).await?,
            None => None,
        };
        Ok(Ranking {
            ranks: Some(to_json(ranks)?),
            stamp: roster.stamp,
            rated: rated.as_ref().map(to_json).transpose()?,
            ratings: rated.map(|rated| to_json(&rated.shown())).transpose()?,
        })
    }
}

/// Refuses ranks that name anybody else, or that leave out a team or a player who was there throughout.
fn participants(Roster { roster, teams, .. }: &Roster, ranks: &Ranks) -> Result<Vec<Participant>> {
    let refuse = |fault: String| Error::invalid_field("ranks", format!("ranks: {fault}"));
    let has_rivals = roster.iter().any(|player| player.team != roster[0].team);
    let names_a_team = teams.len() > 1 && teams.iter().any(|team| ranks.contains_key(&*team.name));
    let is_by_team = has_rivals || names_a_team;
    let (noun, sides): (_, Vec<&str>) = if is_by_team {
        ("team", teams.iter().map(|team| &*team.name).collect())
    } else {
        ("player", roster.iter().map(|player| &*player.id).collect())
    };
    if let Some(stranger) = ranks.keys().find(|key| !sides.contains(&key.as_str())) {
        return Err(refuse(format!("the match has no {noun} {stranger:.64}")));
    }
    let last_place = ranks.values().map(|place| place.0).max().unwrap_or(0) + 1;
    let participant = |player: &RosterEntry| {
        let side = if is_by_team { player.team.as_deref().unwrap_or_default() } else { &player.id };
        let (is_deserter, is_substitute) = (player.deserted == Some(true), player.substitute == Some(true));
        // A substitute may have come after the game server made its list.
        let may_be_left_out = !is_by_team && (player.left || is_substitute);
        let place = ranks.get(side).map(|place| place.0).or(may_be_left_out.then_some(last_place));
        Ok(Participant {
            user: player.id.parse().map_err(Error::internal)?,
            side: sides.iter().position(|known| *known == side).unwrap_or_default(),
            place: place.ok_or_else(|| refuse(format!("the {noun} {side} has no place")))?,
            is_deserter,
            is_substitute,
        })
    };
    roster.iter().map(participant).collect()
}

fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}
