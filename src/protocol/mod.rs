//! What the socket protocol and the API share: the envelope, ids, limits, and error and close codes.
//! Nothing here does I/O.

mod channel;
mod close;
mod cursor;
mod encoded;
mod envelope;
mod error;
mod filter;
mod guild;
mod ids;
pub mod input;
#[cfg(test)]
mod invariants;
mod limits;
mod location;
mod lookup;
pub mod notices;
mod paging;
mod preferences;
mod reason;
pub mod schemas;
pub mod text;

pub use channel::Channel;
pub use close::Close;
pub use cursor::{Cursor, PageCursor};
pub use encoded::Encoded;
pub use envelope::{Empty, Request, RequestId, parse_body};
pub use error::{Code, Error, OwnSanction, Result};
pub use filter::{Filter, Filterable, ListedState, Term};
pub use guild::{GuildId, GuildRole};
pub use ids::{
    ActivityName, AttributeName, BoardName, Bucket, GroupName, GuildLabel, ItemName, JoinCode, MapName, PatternName,
    PlaceId, PoolName, ProgressEvent, QueueName, RatingName, RecordId, RegionName, ReportId, RewardName, RoleName,
    RoomId, SaveKey, SearchText, ServerId, SettingName, SharedKey, SignalType, TeamName, User, UserId,
};
pub use limits::{MAX_MESSAGE_BYTES, MAX_REQUEST_BYTES, REQUEST_DEADLINE};
pub use location::{Area, Cell, Location, LocationChange, LocationFields, Rectangle};
pub use lookup::Lookup;
pub use paging::{Paging, fitting};
pub use preferences::{MAX_LATENCY_MS, MAX_REGIONS, MAX_ROLES, Preferences};
pub use reason::ErrorReason;
