//! Quests: events move their counters, and the player claims the reward.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    counters::{CounterKind, Counters},
    service::{Rewarded, Rewards, already_claimed, named, page_of, period_at},
};
use crate::{
    config::{Amounts, Quest},
    features::{
        accounts::Links,
        items::{Grant, ItemTransaction, Source},
    },
    protocol::{
        Code, Empty, ErrorReason, Paging, ProgressEvent, Result, RewardName, UserId,
        input::{Int, MAX_SAFE_INTEGER},
    },
    redis::IdempotencyKey,
    session::Topic,
    write_through::unless_repeat,
};

#[derive(Deserialize, JsonSchema)]
pub struct OfQuest {
    /// The quest's name in the settings.
    quest: RewardName,
}

/// Something that a player has done.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "QuestProgress")]
pub struct Progress {
    /// It counts for every quest with this `event`. If there is none, nothing happens.
    event: ProgressEvent,
    /// How many times: 1 by default.
    count: Option<Int<0, MAX_SAFE_INTEGER>>,
}

/// Where a player stands in a quest, in its current period.
#[derive(Serialize, JsonSchema)]
pub struct QuestStatus {
    quest: String,
    event: String,
    /// How many events the quest asks for.
    count: u64,
    /// How many the player has, up to `count`.
    progress: u64,
    claimed: bool,
    reward: Amounts,
    /// When the quest starts again, in Unix milliseconds. Null if it never does.
    ends: Option<u64>,
}

/// A page of the game's quests.
#[derive(Serialize, JsonSchema)]
pub struct QuestPage {
    /// In order of name.
    quests: Vec<QuestStatus>,
    /// Null at the end.
    next: Option<String>,
}

/// Part of the stored format, in the job that counts lobbyd's own events.
#[derive(Serialize, Deserialize)]
pub(super) struct Event {
    pub user: UserId,
    pub name: String,
    pub count: u64,
    pub at_ms: u64,
}

impl Rewards {
    pub async fn quests(&self, user: &UserId, paging: Paging) -> Result<QuestPage> {
        let (mut connection, now_ms) = (self.items.database()?.connect().await?, self.now_ms());
        let counters = Counters::read(&mut connection, CounterKind::Quest, &[user], now_ms).await?;
        let status = |(name, quest): (&RewardName, &Quest)| {
            let counter = counters.current(user, name, &period_at(quest.calendar(), now_ms)?);
            Ok(QuestStatus {
                quest: name.to_string(),
                event: quest.event.to_string(),
                count: quest.count,
                progress: counter.count.min(quest.count),
                claimed: counter.is_claimed,
                reward: quest.reward.clone(),
                ends: counter.ends,
            })
        };
        let game = self.context.game.get();
        let quests = page_of(&game.quests, &paging).into_iter().map(status).collect::<Result<_>>()?;
        let (quests, next) = paging.cut(quests, |status: &QuestStatus| status.quest.clone());
        Ok(QuestPage { quests, next })
    }

    pub async fn claim_quest(&self, player: &UserId, of: OfQuest, nonce: Option<IdempotencyKey>) -> Result<Rewarded> {
        let mut transaction = unless_repeat!(self.begin(player, nonce).await?);
        let (game, name, now_ms) = (self.context.game.get(), &of.quest, transaction.now_ms);
        let quest = named(&game.quests, "quest", name, ErrorReason::NoSuchQuest)?;
        let mut counters = Counters::read(&mut transaction, CounterKind::Quest, &[player], now_ms).await?;
        let mut counter = counters.current(player, name, &period_at(quest.calendar(), now_ms)?);
        if counter.is_claimed {
            return Err(already_claimed("you have claimed this quest"));
        } else if counter.count < quest.count {
            let cause = format!("the quest is at {} of {}", counter.count, quest.count);
            return Err(Code::NotReady.because(cause).reason(ErrorReason::QuestIncomplete));
        }
        transaction.grant(Grant::new(player, Source::Quest, name).gain(&quest.reward)).await?;
        counter.is_claimed = true;
        counters.set(player, name, counter);
        counters.write(&mut transaction).await?;
        transaction.announce(Some(player), Topic::Quests);
        transaction.commit(Rewarded { reward: quest.reward.clone() }).await
    }

    /// The backend's progress.
    pub async fn add_progress(&self, user: &UserId, progress: Progress, key: Option<IdempotencyKey>) -> Result<Empty> {
        self.items.check_on()?;
        let user = Links::new(&self.context).current_id(user).await?;
        let mut transaction = unless_repeat!(self.items.begin(&user, &[], key).await?);
        let (name, count) = (progress.event.to_string(), progress.count.map_or(1, |Int(count)| count));
        let event = Event { user, name, count, at_ms: transaction.now_ms };
        self.count(&mut transaction, &[event]).await?;
        transaction.commit(Empty {}).await
    }

    /// An event from before a quest's current period does not count for that quest.
    pub(super) async fn count(&self, transaction: &mut ItemTransaction<'_>, events: &[Event]) -> Result<()> {
        let (users, now_ms) = (Vec::from_iter(events.iter().map(|event| &event.user)), transaction.now_ms);
        let mut counters = Counters::read(transaction, CounterKind::Quest, &users, now_ms).await?;
        for (name, quest) in &self.context.game.get().quests {
            let matching = Vec::from_iter(events.iter().filter(|event| event.name == *quest.event && event.count > 0));
            if matching.is_empty() {
                continue;
            }
            let period = period_at(quest.calendar(), now_ms)?;
            for Event { user, count, .. } in matching.into_iter().filter(|event| event.at_ms >= period.starts) {
                let mut counter = counters.current(user, name, &period);
                if counter.count < quest.count {
                    counter.count = quest.count.min(counter.count + count);
                    counters.set(user, name, counter);
                    transaction.announce(Some(user), Topic::Quests);
                }
            }
        }
        counters.write(transaction).await
    }
}
