//! Tells rooms and queues whom a party's leader brings along.

use std::sync::Arc;

use futures::future::BoxFuture;

use super::scripts::{FOLLOWERS, Follower, OfLeader};
use crate::{
    features::seats::{Buckets, PartyLookup, PartyMember, Seats, Snapshot},
    protocol::{Bucket, Code, ErrorReason, Result, RoomId, UserId},
};

pub struct PartyReader {
    parties: Arc<Seats>,
    room_buckets: Arc<Buckets>,
}

impl PartyReader {
    pub fn new(parties: &Arc<Seats>, room_buckets: &Arc<Buckets>) -> Arc<Self> {
        Arc::new(Self { parties: parties.clone(), room_buckets: room_buckets.clone() })
    }
}

impl PartyLookup for PartyReader {
    fn followers<'a>(
        &'a self,
        leader: &'a UserId,
        party: &'a RoomId,
        bucket: &'a Bucket,
    ) -> BoxFuture<'a, Result<Vec<PartyMember>>> {
        Box::pin(async move {
            let request = OfLeader { user: leader, cached_group: party };
            let followers = self.parties.ask(&FOLLOWERS, &party.bucket(), &request).await?;
            let rules = self.room_buckets.rules();
            let rule = rules.rule(bucket)?;
            let admit = |Follower { id, name, traits }| {
                let member = PartyMember { id, name, rating: traits.rating };
                if rule.is_some_and(|rule| traits.barred.contains(&rule.name)) {
                    let fault = "may not enter rooms in this bucket";
                    return Err(member.refusal(Code::Forbidden, ErrorReason::UserBarred, fault));
                }
                Ok(member)
            };
            followers.members.into_iter().map(admit).collect()
        })
    }

    fn party_of<'a>(&'a self, user: &'a UserId) -> BoxFuture<'a, Result<Option<Box<dyn Snapshot>>>> {
        Box::pin(self.parties.seat_of(user))
    }
}
