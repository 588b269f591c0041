//! A connection that has said hello: who it is, what it may read, and the channels that it has joined.
//!
//! Whatever else a feature keeps for a connection is the feature's own: a field of `app::Player`, or a [`SessionMap`].

mod access;
mod changes;
mod connection;
mod events;
mod map;
mod profile;
mod registry;
mod reply;
mod restrictions;
mod user;

pub use access::{Grant, SeatAccess, SeatCategory, is_in_group};
pub use changes::Topic;
pub use connection::Session;
pub use events::{ChatLeft, UserEvent};
pub use map::SessionMap;
pub use profile::{OwnStatus, Profile, Who};
pub use registry::{SessionShard, Sessions};
pub use reply::Reply;
pub use restrictions::{GuildMembership, Restrictions};
