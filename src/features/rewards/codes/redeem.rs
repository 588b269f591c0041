//! A player redeems a code.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    batch::{CodeBatch, expired, lookup_of_tag},
    format::{normalize, split},
};
use crate::{
    database::values,
    features::{
        items::{Grant, Source},
        rewards::{
            claims::{ClaimKind, claim},
            service::{Rewarded, Rewards, already_claimed},
            tables::CODE_CLAIMS,
        },
    },
    protocol::{Code, ErrorReason, Result, SearchText},
    redis::{IdempotencyKey, Quota},
    session::Session,
    write_through::unless_repeat,
};

const HOUR_MS: u64 = 3_600_000;

// It takes the row's lock, so what it returns stays true until the commit.
const USE: &str = "UPDATE code_batches SET uses = uses + 1 WHERE batch_id = $1 AND withdrawn_at IS NULL RETURNING uses";

#[derive(Deserialize, JsonSchema)]
pub struct Redemption {
    /// As the player typed it. Letter case, spaces and hyphens do not count.
    code: SearchText,
}

/// A batch, with the number of the code unless that is a shared one.
type Found = (CodeBatch, Option<u64>);

impl Rewards {
    pub async fn redeem(
        &self,
        session: &Session,
        request: Redemption,
        nonce: Option<IdempotencyKey>,
    ) -> Result<Rewarded> {
        let player = &session.user.id;
        let (batch, number) = match self.check_code(session, &request.code).await {
            Ok(found) => found,
            Err(refusal) => return self.items.unless_repeated(refusal, &nonce).await,
        };
        let _turn = self.wait_for_row(&batch.id).await?;
        let mut transaction = unless_repeat!(self.items.begin(player, &[], nonce).await?);
        let now_ms = transaction.now_ms;
        if !batch.is_in_force(now_ms) {
            return Err(expired());
        } else if number.is_none() && !claim(&mut transaction, player, ClaimKind::Code, &batch.id).await? {
            return Err(already_claimed("you have used this code"));
        }
        let uses = transaction.fetch::<(i64,)>(USE, values![&batch.id]).await?.pop().ok_or_else(expired)?.0 as u64;
        if number.is_none() && batch.max_uses.is_some_and(|most| uses > most) {
            return Err(Code::Conflict.because("this code has been used up").reason(ErrorReason::CodeUsedUp));
        }
        let row = values![&batch.id, number.unwrap_or(uses), player, now_ms];
        if transaction.insert_new(&CODE_CLAIMS, &[row]).await? == 0 {
            return Err(Code::Conflict.because("this code has been used").reason(ErrorReason::CodeUsed));
        }
        transaction.grant(Grant::new(player, Source::Code, &batch.id).gain(&batch.reward)).await?;
        transaction.commit(Rewarded { reward: batch.reward }).await
    }

    /// Past a limit on wrong codes, a right one is refused too. Otherwise the limit would hide nothing.
    async fn check_code(&self, session: &Session, typed: &str) -> Result<Found> {
        let (quotas, settings) = (&self.context.quotas, &self.context.config.rewards);
        let quota = |name, limit| Quota {
            name,
            limit,
            window_ms: HOUR_MS,
            reason: ErrorReason::TooManyGuesses,
            exceeded: "too many wrong codes",
        };
        let (user, own) = (&session.user.id, quota("codes", settings.failed_codes_per_hour));
        let (address, shared) = (&session.address, quota("ip-codes", settings.failed_codes_per_ip_per_hour));
        self.items.admit(user).await?;
        let found = self.look_up(typed).await?;
        // After the lookup, so that the wrong guesses which ran beside this one count too.
        let (by_user, by_address) = tokio::join!(quotas.check(&own, user), quotas.check(&shared, address));
        by_user?;
        // Strangers may have used up the address's limit, so a user who has had no wrong code gets a try.
        if let Err(crowded) = by_address {
            quotas.check(&quota("codes", 1), user).await.map_err(|_| crowded)?;
        }
        if let Some(found) = found {
            return Ok(found);
        }
        self.context.metrics.wrong_codes.inc();
        tokio::join!(quotas.take(&own, user), quotas.take(&shared, address)).0?;
        Err(Code::NotFound.because("code: there is no such code").reason(ErrorReason::NoSuchCode))
    }

    /// A shared code may have been made again, and then the one that is in force counts.
    async fn look_up(&self, typed: &str) -> Result<Option<Found>> {
        let code = normalize(typed);
        let (tag, body) = split(&code).unzip();
        let mut connection = self.items.database()?.connect().await?;
        let lookups = values![code, tag.as_deref().map(lookup_of_tag)];
        let batches = CodeBatch::select(&mut connection, "lookup IN ($1, $2)", lookups).await?;
        let matching = batches.into_iter().filter_map(|batch| match &batch.generator {
            Some(generator) => {
                let number = generator.number(body?).filter(|number| (1..=batch.size()).contains(number))?;
                Some((batch, Some(number)))
            }
            None => Some((batch, None)),
        });
        Ok(matching.max_by_key(|(batch, _)| (batch.is_in_force(self.now_ms()), batch.id.clone())))
    }
}
