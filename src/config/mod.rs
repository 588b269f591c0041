//! Settings: their names, defaults and bounds. docs/reference/configuration.md describes each.

mod access;
mod api;
mod auth;
mod boards;
mod buckets;
mod calendar;
mod cards;
mod game;
mod live;
mod load;
mod nearby;
mod providers;
mod queue_formulas;
mod queues;
mod ratings;
mod rewards;
mod settings;
mod shared;
mod validate;
mod values;
mod words;

pub use api::{Operators, Scope};
pub use boards::{Board, Keep, Order, Submitters};
pub use buckets::{Audience, BucketRule};
pub use calendar::{Calendar, Period};
pub use cards::CardField;
pub use game::{Game, Table};
pub use live::{Derived, LiveGame};
pub use load::read_text;
pub use providers::Provider;
pub use queues::{Matcher, Queue};
pub use ratings::Rating;
pub use rewards::{Checkin, Draw, Item, Items, Offer, Prize, Quest};
pub use settings::*;
pub use values::{Amounts, Secret};
pub use words::WordList;
