//! From a publish in Redis to bytes on sockets.
//!
//! - A [`Feed`] follows one subject, such as a channel or a room, for everybody on this node. A [`Hub`] runs the feeds.
//! - The feed makes each event into a WebSocket [`Frame`] once, and gives that frame to every [`Subscriber`].
//! - A subscriber queues the frame in its socket's [`Outbox`], which [`Writers`] write out in batches.

mod backlog;
mod blocked_authors;
mod feed;
mod frame;
mod hub;
mod lane;
pub mod log;
mod mailbox;
mod outbox;
mod progress;
mod receipts;
mod spool;
mod subscriber;
mod transport;
mod version_chain;
mod window;
mod writers;

pub use feed::Feed;
pub use frame::{Frame, append_text_frame, binary_frame, text_frame};
pub use hub::Hub;
pub use lane::Lane;
pub use mailbox::{Handle, Mail, Mailbox};
pub use outbox::{CloseState, Outbox};
pub use progress::{Progress, Unhandled};
pub use subscriber::{Subscriber, SubscriberGuard};
pub use transport::{ReadHalf, split};
pub use version_chain::{IN_FLIGHT, VersionChain};
pub use window::{Delta, Row, Watchers, Window};
pub use writers::Writers;
