//! Runs scripts in buckets, and has each bucket's kind read their replies.

use std::sync::Arc;

use serde::{Serialize, de::DeserializeOwned};

use super::{
    buckets::Buckets,
    kind::Kind,
    scripts::{BlockQuestion, BucketScript},
    snapshot::{Snapshot, SnapshotText},
};
use crate::protocol::{Bucket, Result};

/// The kinds of one category.
pub struct Kinds {
    usual: Arc<dyn Kind>,
    special: Vec<SpecialKind>,
}

struct SpecialKind {
    serves: fn(&Bucket) -> bool,
    kind: Arc<dyn Kind>,
}

impl Kinds {
    pub fn new(usual: Arc<dyn Kind>) -> Self {
        Self { usual, special: Vec::new() }
    }

    /// Gives the buckets that `serves` picks to another kind.
    pub fn except(mut self, serves: fn(&Bucket) -> bool, kind: Arc<dyn Kind>) -> Self {
        self.special.push(SpecialKind { serves, kind });
        self
    }
}

pub struct Store {
    pub buckets: Arc<Buckets>,
    pub kinds: Kinds,
}

/// A script's `Answer`, decoded.
pub struct Decoded {
    pub snapshot: Option<Box<dyn Snapshot>>,
    /// Redis's time.
    pub now: u64,
    pub question: Option<BlockQuestion>,
}

impl Store {
    pub fn kind(&self, bucket: &Bucket) -> &Arc<dyn Kind> {
        let Kinds { usual, special } = &self.kinds;
        special.iter().find(|special| (special.serves)(bucket)).map_or(usual, |special| &special.kind)
    }

    pub async fn ask<Request: Serialize, Reply: DeserializeOwned>(
        &self,
        script: &BucketScript<'_, Request, Reply>,
        bucket: &Bucket,
        request: &Request,
    ) -> Result<Reply> {
        self.buckets.run(script, bucket, self.kind(bucket).rules(), request).await
    }

    pub async fn run<Request: Serialize>(
        &self,
        script: &BucketScript<'_, Request>,
        bucket: &Bucket,
        request: &Request,
    ) -> Result<Decoded> {
        let kind = self.kind(bucket);
        let (answer, snapshot) = self.buckets.run_with_attachment(script, bucket, kind.rules(), request).await?;
        if let Some(effects) = &answer.effects {
            kind.apply_effects(bucket, effects).await?;
        }
        let snapshot = snapshot.map(|text| kind.decode(SnapshotText::split(&text)?)).transpose()?;
        Ok(Decoded { snapshot, now: answer.now, question: answer.question })
    }
}
