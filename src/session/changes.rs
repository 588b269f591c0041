//! How the node's workers hear that something about a connected user has changed.

use crate::{
    protocol::{Channel, UserId},
    runtime::DirtySet,
};

/// Each set has one worker that empties it.
#[derive(Default)]
pub struct SessionChanges {
    /// Users who may have joined or left a channel.
    pub channel_members: DirtySet<(Channel, UserId)>,
    /// Users whose seat may have changed on another node.
    pub seats: DirtySet<UserId>,
    /// Users whose friends, conversations or joinable room may have changed.
    pub updates: DirtySet<UserId>,
    /// Users for whom matches' results wait.
    pub results: DirtySet<UserId>,
}
