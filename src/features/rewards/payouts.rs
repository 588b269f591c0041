//! Rewards that nobody claims: a match's, and those of a board's ranks. One that does not fit goes by mail.

use std::collections::HashSet;

use futures::future::try_join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    claims::{ClaimKind, claim},
    mail,
    service::Rewards,
};
use crate::{
    config::Amounts,
    features::{
        items::{GivenAmounts, Grant, ItemTransaction, Source},
        offline::{MissedKind, note_in_transaction},
    },
    protocol::{Error, Result, User, UserId, input::optional_list},
};

/// A room's largest capacity.
const MAX_MATCH_GRANTS: usize = 100;

// A job stores it, so its JSON is part of the stored format.
/// What one player gets for a match.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct MatchGrant {
    user: UserId,
    /// Amounts by item. None may be negative.
    add: GivenAmounts,
}

/// The grants in a match's result.
#[derive(Deserialize, JsonSchema)]
pub struct MatchGrants {
    /// Paid if the match finishes, and once only. At most 100, and one for each user. One that does not fit in its
    /// player's inventory goes to them by mail.
    #[serde(default, deserialize_with = "optional_list")]
    pub grants: Option<Vec<MatchGrant>>,
}

impl Rewards {
    /// Refuses grants that could never be paid.
    pub fn check_match_grants(&self, grants: &[MatchGrant]) -> Result<()> {
        if grants.len() > MAX_MATCH_GRANTS {
            return Err(Error::invalid_field("grants", format!("grants: at most {MAX_MATCH_GRANTS}")));
        } else if grants.iter().map(|grant| &grant.user).collect::<HashSet<_>>().len() < grants.len() {
            return Err(Error::invalid_field("grants", "grants: a user comes twice"));
        }
        grants.iter().try_for_each(|grant| self.items.check_amounts("grants", &grant.add.0))
    }

    /// Pays once for each match. `posted_ms` is when its result came.
    pub async fn pay_match(&self, match_id: &str, grants: &[MatchGrant], posted_ms: u64) -> Result<()> {
        if grants.is_empty() {
            return Ok(());
        }
        let users = Vec::from_iter(grants.iter().map(|grant| &grant.user));
        let (mut transaction, owners) = self.items.begin_for_all(&users, posted_ms).await?;
        if !claim(&mut transaction, &User::server().id, ClaimKind::Match, match_id).await? {
            return Ok(());
        }
        let paid = grants.iter().filter_map(|grant| Some((owners.get(&grant.user)?, &grant.add.0))).collect();
        self.pay(transaction, Source::Match, match_id, paid).await
    }

    /// Pays each user once for each period of a board. A user who is banned gets nothing.
    pub async fn pay_ranks(
        &self,
        board: &str,
        period: &str,
        ended_ms: u64,
        ranks: &[(&UserId, &Amounts)],
    ) -> Result<()> {
        let sanctions =
            try_join_all(Vec::from_iter(ranks.iter().map(|(user, _)| self.sanctions.of_user(user)))).await?;
        let users = Vec::from_iter(ranks.iter().map(|(user, _)| *user));
        let (mut transaction, owners) = self.items.begin_for_all(&users, ended_ms).await?;
        let (subject, mut paid) = (format!("{board}:{period}"), Vec::new());
        for ((user, reward), sanctions) in ranks.iter().zip(sanctions) {
            if let Some(owner) = owners.get(*user).filter(|_| sanctions.ban.is_none())
                && claim(&mut transaction, owner, ClaimKind::Season, &subject).await?
            {
                paid.push((owner, *reward));
            }
        }
        self.pay(transaction, Source::Season, &subject, paid).await
    }

    async fn pay(
        &self,
        mut transaction: ItemTransaction<'_>,
        source: Source,
        subject: &str,
        rewards: Vec<(&UserId, &Amounts)>,
    ) -> Result<()> {
        transaction.load(&Vec::from_iter(rewards.iter().map(|(user, _)| *user))).await?;
        let mut mailed = 0;
        for (user, reward) in rewards {
            let grant = Grant::new(user, source, subject).gain(reward);
            let text = grant.reason.clone().unwrap_or_default();
            match transaction.grant(grant).await {
                Err(refusal) if !refusal.is_uncertain() => {
                    let mail = mail::post(&mut transaction, user, source, &text, reward, None).await?;
                    note_in_transaction(&self.context, &mut transaction, user, MissedKind::Mail, None, &mail).await?;
                    mailed += 1;
                }
                outcome => outcome?,
            }
        }
        transaction.commit(()).await?;
        self.context.metrics.rewards_mailed.inc_by(mailed);
        Ok(())
    }
}
