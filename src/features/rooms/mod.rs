//! Rooms, in which players gather and start matches. A room is a kind of group in `seats`.

mod backend;
mod codes;
mod fields;
mod finish;
mod guild_only;
mod history;
mod host_watch;
mod join;
mod kind;
mod match_ops;
mod matches;
mod members;
mod personal_data;
mod results;
mod room;
mod scripts;
mod search;
mod service;
mod snapshot;
mod stored_fields;
mod tickets;
mod types;
mod webhook;

pub use fields::{Changes, Meta, NewRoom};
pub use history::*;
pub use kind::RoomKind;
pub use matches::{Assignment, Backfill, Finish, Match, MatchId, Offence, Outcome, RosterEntry, Stage, Start};
pub use personal_data::AuthorSearch;
pub use results::{MATCH_PLAYERS, MATCHES, PlayedMatch, erase_from_matches, move_matches};
pub use room::Room;
pub use scripts::{AuthorScript, Effects};
pub use service::{RoomUnlessEnded, Rooms};
pub use snapshot::RoomSnapshot;
pub use stored_fields::RoomFields;
pub use tickets::Ticket;
pub use types::{
    AuthoredRoom, Event, InRoom, JoinRequest, MemberChanges, Place, QuickJoinRequest, RoomAnswer, RoomPage,
    ServerChanges, ServerRoom, Target, UserRoom, no_such_room,
};
pub use webhook::{RoomChange, register_events};
