//! The game's items and rewards.

use std::fmt::Write;

/// How many check-ins there are, which is the most that lobbyd allows, and how many quests.
pub const CLAIMS: usize = 20;
/// Enough to last for seven minutes of play. After that, all are sold out.
pub const OFFERS: usize = 80;
/// Each is granted so seldom that no later `item.update` makes up for a lost one.
pub const BADGES: usize = 50;

pub const STOCK: usize = 3;
pub const MOST_RELICS: i64 = 2;
pub const CHECKIN_GOLD: i64 = 10;
pub const QUEST_GOLD: i64 = 20;
/// Of a gem in the shop, and of a pull.
pub const PRICE: i64 = 7;

/// Environment variables cannot give lists of tables, so these settings are a file.
pub fn as_toml() -> String {
    let mut toml = format!(
        "rewards.max_open_trades = 1000
        items.gold.tradable = true
        items.gem.tradable = false
        items.relic = {{ tradable = true, max = {MOST_RELICS} }}
        draws.chest.cost.gold = {PRICE}
        draws.chest.prizes = [{{ weight = 2, reward.gem = 1 }}, {{ weight = 1, reward.gem = 5, rare = true }}]
        draws.chest.pity = 3\n"
    );
    for n in 0..BADGES {
        writeln!(toml, "items.badge{n}.tradable = false").unwrap();
    }
    for n in 0..CLAIMS {
        writeln!(toml, "checkins.daily{n}.rewards = [{{ gold = {CHECKIN_GOLD} }}]").unwrap();
        writeln!(toml, "quests.quest{n} = {{ event = 'quest{n}', reward.gold = {QUEST_GOLD} }}").unwrap();
    }
    for n in 0..OFFERS {
        writeln!(toml, "shop.offer{n} = {{ cost.gold = {PRICE}, reward.gem = 1, limit = 1, stock = {STOCK} }}")
            .unwrap();
    }
    toml
}
