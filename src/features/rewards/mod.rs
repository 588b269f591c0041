//! The ways in which players get items. Each op is one transaction of `items`, which holds the claim with its grant.
//! Each has a file of its own, with its requests and replies.

mod checkins;
mod claims;
mod codes;
mod counters;
mod draws;
mod mail;
mod own_events;
mod payouts;
mod personal_data;
mod pruning;
mod quests;
mod service;
mod shop;
mod tables;
mod trades;

pub use checkins::{CheckinCalendar, CheckinClaimed, CheckinList, InMonth, OfCheckin};
pub use codes::{BatchPage, CodeBatch, CodeClaimPage, CodePage, NewCodes, Redemption};
pub use draws::{DrawList, DrawOdds, OfDraw, PullPage, Pulled};
pub use mail::{MailPage, MailSent, NewMail, OfMail};
pub use own_events::{CountEvents, MatchPlayer, count_matches, on_friendships};
pub use payouts::{MatchGrant, MatchGrants};
pub use personal_data::{
    EraseInSteps, ExportedRewards, drop_progress, erase_rewards_until, join_shared_codes, move_rewards, owns_progress,
};
pub use quests::{OfQuest, Progress, QuestPage};
pub use service::{Rewarded, Rewards};
pub use shop::{Purchase, ShopPage};
pub use tables::{CHECKINS, CLAIMS, CODE_BATCHES, CODE_CLAIMS, COUNTERS, DRAW_PULLS, MAIL, SHOP_STOCK, TRADES};
pub use trades::{OfTrade, TradeFilter, TradeId, TradeOffer, TradePage};
