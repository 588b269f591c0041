//! Wires the features together, and has the workflows that span several of them.

mod blocks;
mod erasure;
mod export;
mod features;
mod guild_changes;
mod invitations;
mod jobs;
mod link_event;
mod linking;
mod login;
mod match_result;
mod node;
mod player;
mod seating;
mod setting_changes;
pub mod tables;
mod user_updates;

pub use blocks::block;
pub use erasure::erase_user;
pub use export::{Export, export_user};
pub use features::Features;
pub use invitations::{invite_to_guild, invite_to_party, invite_to_room};
pub use link_event::UserLinked;
pub use linking::{LinkRequest, Linked, link_account};
pub use login::{Welcome, hello, refresh_token};
pub use match_result::MatchResult;
pub use node::Node;
pub use player::Player;
