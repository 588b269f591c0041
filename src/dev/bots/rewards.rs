//! How a bot collects its rewards, spends them, and answers a trade.

use anyhow::Result;
use rand::random_bool;
use serde_json::{Value, json};

use super::{identity::items, player::Player, words::any};

/// The backend makes it, and `web-demo/public/views/redeem.js` hints at it.
pub const WELCOME_CODE: &str = "WELCOME";
/// How many bots see to their rewards in each round of moves, however many there are.
const SHOPPERS: f64 = 0.75;
/// A bot spends only the gold above this, and keeps the rest for trades.
const SAVINGS: u64 = 150;
/// What a bot thinks each item is worth, in gold.
const PRICES: [(&str, u64); 3] = [("gold", 1), ("gems", 25), ("potion", 30)];

impl Player {
    pub(super) async fn see_to_rewards(&mut self) -> Result<()> {
        if !random_bool(SHOPPERS / f64::from(self.crowd)) {
            return Ok(());
        }
        self.collect_rewards().await?;
        if self.connection.ask("item.list", json!({})).await?["items"]["gold"].as_u64() <= Some(SAVINGS) {
            return Ok(());
        }
        let (op, fields) = if random_bool(0.6) {
            ("draw.pull", json!({"draw": "chest"}))
        } else {
            ("shop.buy", json!({"offer": any(&["potion", "potion", "pouch_of_gold"])}))
        };
        self.connection.ask(op, fields).await.map(drop)
    }

    /// Accepts each offer that is fair and that it can pay, and declines the others.
    pub(super) async fn answer_trades(&mut self) -> Result<()> {
        let list = self.connection.ask("trade.list", json!({})).await?;
        for trade in items(&list["trades"]) {
            self.collect_rewards().await?;
            let (fields, is_fair) = (json!({"trade": trade["id"]}), worth(&trade["give"]) >= worth(&trade["take"]));
            if !is_fair || self.connection.ask("trade.accept", fields.clone()).await?.is_null() {
                self.connection.ask("trade.cancel", fields).await?;
            }
        }
        Ok(())
    }

    async fn collect_rewards(&mut self) -> Result<()> {
        let list = self.connection.ask("checkin.list", json!({})).await?;
        for checkin in items(&list["checkins"]) {
            if checkin["claimed"] == false {
                self.connection.ask("checkin.claim", json!({"checkin": checkin["checkin"]})).await?;
            }
        }
        let list = self.connection.ask("quest.list", json!({})).await?;
        for quest in items(&list["quests"]) {
            if quest["claimed"] == false && quest["progress"] == quest["count"] {
                self.connection.ask("quest.claim", json!({"quest": quest["quest"]})).await?;
            }
        }
        let list = self.connection.ask("mail.list", json!({})).await?;
        for mail in items(&list["mail"]) {
            if mail["claimed"] == false {
                self.connection.ask("mail.claim", json!({"mail": mail["id"]})).await?;
                // Only with new mail, so that a bot does not try the code again and again.
                self.connection.ask("code.redeem", json!({"code": WELCOME_CODE})).await?;
            }
        }
        Ok(())
    }
}

fn worth(amounts: &Value) -> u64 {
    PRICES.iter().map(|&(item, price)| price * amounts[item].as_u64().unwrap_or(0)).sum()
}
