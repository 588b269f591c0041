//! Proof that a client has read what it was sent. A client answers a ping only after reading the frames before it.

use bytes::Bytes;
use dashmap::DashMap;
use tokio::sync::oneshot;

/// The pings on this node that wait for their pong, by payload. One table, so that an idle socket holds nothing.
#[derive(Default)]
pub(super) struct Receipts(DashMap<[u8; 16], oneshot::Sender<()>>);

/// Takes its ping out of the table when dropped.
pub(super) struct Receipt<'a> {
    receipts: &'a Receipts,
    /// Random, so that no client can answer for another.
    payload: [u8; 16],
    pub answered: oneshot::Receiver<()>,
}

impl Receipts {
    pub fn expect(&self) -> Receipt<'_> {
        let (payload, (answer, answered)) = (rand::random(), oneshot::channel());
        self.0.insert(payload, answer);
        Receipt { receipts: self, payload, answered }
    }

    pub fn receive(&self, pong: &[u8]) {
        if let Some((_, answer)) = <[u8; 16]>::try_from(pong).ok().and_then(|payload| self.0.remove(&payload)) {
            answer.send(()).ok();
        }
    }
}

impl Receipt<'_> {
    pub fn payload(&self) -> Bytes {
        Bytes::copy_from_slice(&self.payload)
    }
}

impl Drop for Receipt<'_> {
    fn drop(&mut self) {
        self.receipts.0.remove(&self.payload);
    }
}
