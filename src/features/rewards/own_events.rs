//! The events that lobbyd counts for quests by itself. The transaction that records a match or a friendship in the
//! database also adds a job, which counts its events once.

use std::collections::HashSet;

use futures::{FutureExt, future::BoxFuture};
use serde::{Deserialize, Serialize};

use super::{
    claims::{ClaimKind, claim},
    quests::Event,
    service::Rewards,
    tables::CLAIMS,
};
use crate::{
    config::{Game, LiveGame},
    database::{Connection, sortable_id, values},
    features::social::{Friendship, OnFriendships},
    protocol::{Result, User, UserId},
    redis::digest,
    write_through::{OutboxJob, enqueue_shared},
};

const MATCH: &str = "match";
const WIN: &str = "win";
const FRIEND: &str = "friend";
/// Each takes the lock of its user.
const FRIENDS_PER_JOB: usize = 100;

/// Lists of events, each under an id by which a repeat is known.
#[derive(Serialize, Deserialize)]
pub struct CountEvents(Vec<(String, Vec<Event>)>);

impl OutboxJob for CountEvents {
    const KIND: &'static str = "quest_events";
}

/// A player of a match whose result the backend has posted.
pub struct MatchPlayer {
    /// None if they have been erased.
    pub user: Option<UserId>,
    /// Lower is better.
    pub place: Option<i64>,
    pub is_deserter: bool,
}

fn is_counted(game: &Game, event: &str) -> bool {
    !game.items.is_empty() && game.quests.values().any(|quest| *quest.event == *event)
}

pub fn on_friendships(game: &LiveGame) -> OnFriendships {
    let game = game.clone();
    Box::new(move |transaction, friendships| {
        let game = game.clone();
        async move {
            game.loaded().await;
            if is_counted(&game.get(), FRIEND) { count_friends(transaction, friendships).await } else { Ok(()) }
        }
        .boxed()
    })
}

/// Each match comes with its id, and the time of its result.
pub async fn count_matches(
    transaction: &mut Connection,
    game: &Game,
    matches: Vec<(String, u64, Vec<MatchPlayer>)>,
) -> Result<()> {
    let mut lists = Vec::new();
    for (id, at_ms, players) in matches {
        let places = || players.iter().filter_map(|player| player.place);
        // Where all share one place, nobody has won.
        let winning_place = places().min().filter(|best| places().any(|place| place > *best));
        let mut events = Vec::new();
        for MatchPlayer { user, place, .. } in players.iter().filter(|player| !player.is_deserter) {
            let Some(user) = user else { continue };
            let names = [Some(MATCH), (place.is_some() && *place == winning_place).then_some(WIN)];
            let counted = names.into_iter().flatten().filter(|name| is_counted(game, name));
            events.extend(counted.map(|name| Event { user: user.clone(), name: name.into(), count: 1, at_ms }));
        }
        lists.extend((!events.is_empty()).then_some((id, events)));
    }
    if lists.is_empty() { Ok(()) } else { enqueue_shared(transaction, &CountEvents(lists)).await }
}

/// Gets all friendships of some users. Each friend counts once for a user, however often the two part and make up.
fn count_friends(transaction: &mut Connection, friendships: Vec<Friendship>) -> BoxFuture<'_, Result<()>> {
    async move {
        let kind = <&str>::from(ClaimKind::Friend);
        let users: HashSet<_> = friendships.iter().map(|friendship| [&*friendship.user, kind]).collect();
        let counted = transaction.select(&CLAIMS, 2, &Vec::from_iter(users)).await?;
        let counted: HashSet<_> = counted.iter().map(|row| (row[0].as_str(), row[2].as_str())).collect();
        let (mut claims, mut events) = (Vec::new(), Vec::new());
        for Friendship { user, friend, since_ms } in friendships {
            let subject = friend_digest(&friend);
            if !counted.contains(&(Some(&*user), Some(&*subject))) {
                claims.push(values![&user, kind, subject, since_ms]);
                events.push(Event { user, name: FRIEND.into(), count: 1, at_ms: since_ms });
            }
        }
        transaction.insert_new(&CLAIMS, &claims).await?;
        while let Some(at_ms) = events.last().map(|event| event.at_ms) {
            let some = events.split_off(events.len().saturating_sub(FRIENDS_PER_JOB));
            enqueue_shared(transaction, &CountEvents(vec![(sortable_id(at_ms), some)])).await?;
        }
        Ok(())
    }
    .boxed()
}

/// Stands for the friend in `claims`, where a row that races the friend's erasure must not keep their id.
pub(super) fn friend_digest(friend: &UserId) -> String {
    digest(&[FRIEND, friend])
}

impl Rewards {
    pub async fn count_events(&self, CountEvents(lists): CountEvents) -> Result<()> {
        for (id, events) in lists {
            let users = Vec::from_iter(events.iter().map(|event| &event.user));
            let since_ms = events.iter().map(|event| event.at_ms).max().unwrap_or(0);
            let (mut transaction, owners) = self.items.begin_for_all(&users, since_ms).await?;
            if claim(&mut transaction, &User::server().id, ClaimKind::Progress, &id).await? {
                let for_owner = |event: Event| Some(Event { user: owners.get(&event.user)?.clone(), ..event });
                self.count(&mut transaction, &Vec::from_iter(events.into_iter().filter_map(for_owner))).await?;
                transaction.commit(()).await?;
            }
        }
        Ok(())
    }
}
