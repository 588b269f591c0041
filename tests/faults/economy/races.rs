//! The races. In each, several devices ask at once for what not all of them can have.

use futures::future::join_all;
use rand::prelude::*;
use serde_json::{Value, json};
use strum::VariantArray;

use super::settings::{BADGES, CHECKIN_GOLD, CLAIMS, OFFERS, PRICE, QUEST_GOLD, STOCK};
use crate::caller::{Call, Caller, Outcome};
use crate::device::Device;
use crate::record::{Intent, Seen, text};

const FIRST_GOLD: i64 = 10_000;
const SHARED_CODE_USES: usize = 2;

#[derive(Clone, Copy, VariantArray)]
enum Race {
    Grants,
    SingleUseCode,
    Trade,
    Stock,
    Checkin,
    SharedCode,
    Quest,
    Draw,
    Mail,
}

pub struct Racers {
    pub backend: Caller,
    /// Two devices of each user.
    pub users: Vec<[Device; 2]>,
}

impl Racers {
    /// Each user gets enough gold for the whole run, and one relic.
    pub async fn fund(&self, rng: &mut StdRng) {
        for [device, _] in &self.users {
            self.grant(rng.random(), &device.user, json!({"gold": FIRST_GOLD, "relic": 1})).await;
        }
    }

    /// The kinds of race take turns, and so do the users within each kind.
    pub async fn race(&self, number: usize, mut rng: StdRng) {
        let (kind, lap) = (Race::VARIANTS[number % Race::VARIANTS.len()], number / Race::VARIANTS.len());
        let (own, claim) = (&self.users[lap % self.users.len()], lap / self.users.len() % CLAIMS);
        let (user, rng) = (&own[0].user, &mut rng);
        let reward = json!({"gold": 3, format!("badge{}", number % BADGES): 1});
        // One device of each user, and both of one.
        let crowd = || self.users.iter().map(|[first, _]| first).chain([&own[1]]).collect::<Vec<_>>();
        match kind {
            Race::Grants => {
                // They may share a transaction, in which the overdraft must not affect the others.
                let adds = [reward, json!({"gold": -5}), json!({"gem": 1, "gold": -100 * FIRST_GOLD})];
                join_all(adds.map(|add| self.grant(rng.random(), user, add))).await;
            }
            Race::SingleUseCode | Race::SharedCode => {
                let (codes, uses) = match kind {
                    Race::SingleUseCode => (json!({"reward": reward, "count": 3}), 1),
                    _ => {
                        let code = format!("PARTY{number}");
                        (json!({"reward": reward, "code": code, "max_uses": SHARED_CODE_USES}), SHARED_CODE_USES)
                    }
                };
                let Some(made) = self.prepare(rng, "POST /codes", codes).await else { return };
                let intent = Intent::claim(format!("code:{}", text(&made["batch"])), Some(uses));
                self.contend(&crowd(), "code.redeem", json!({"code": made["codes"][0]}), intent, reward).await;
            }
            Race::Stock => {
                let offer = format!("offer{}", lap % OFFERS);
                let intent = Intent::claim(format!("shop:{offer}"), Some(STOCK));
                let add = json!({"gold": -PRICE, "gem": 1});
                self.contend(&crowd(), "shop.buy", json!({"offer": offer}), intent, add).await;
            }
            Race::Checkin => {
                let checkin = format!("daily{claim}");
                let (intent, add) = (Intent::claim(format!("checkin:{checkin}"), None), json!({"gold": CHECKIN_GOLD}));
                self.contend(&own.each_ref(), "checkin.claim", json!({"checkin": checkin}), intent, add).await;
            }
            Race::Quest => {
                let (quest, route) = (format!("quest{claim}"), format!("POST /users/{user}/progress"));
                let Some(_) = self.prepare(rng, &route, json!({"event": quest})).await else { return };
                let (intent, add) = (Intent::claim(format!("quest:{quest}"), None), json!({"gold": QUEST_GOLD}));
                self.contend(&own.each_ref(), "quest.claim", json!({"quest": quest}), intent, add).await;
            }
            Race::Mail => {
                let (mut mail, is_for_all) = (json!({"text": "A gift", "reward": reward}), rng.random_ratio(1, 3));
                let (field, value, devices) = if is_for_all {
                    ("everyone", json!(true), crowd())
                } else {
                    ("user", json!(user), own.iter().collect())
                };
                mail[field] = value;
                let Some(sent) = self.prepare(rng, "POST /mail", mail).await else { return };
                let intent = Intent::claim(format!("mail:{}", text(&sent["mail"])), None);
                self.contend(&devices, "mail.claim", json!({"mail": sent["mail"]}), intent, reward).await;
            }
            Race::Draw => drop(tokio::join!(self.pull(&own[0]), self.pull(&own[1]))),
            Race::Trade => {
                // The sender may have only one relic for the two offers, and a recipient may have no room for it.
                let others = self.users.iter().filter(|[other, _]| other.user != *user).sample(rng, 2);
                tokio::join!(self.trade(&own[0], others[0], false), self.trade(&own[1], others[1], rng.random()));
            }
        }
    }

    async fn grant(&self, seed: u64, user: &str, add: Value) {
        let reason = format!("backend:{seed:x}");
        let call = Call::Api(format!("POST /users/{user}/items"), json!({"add": add, "reason": reason}));
        let outcome = self.backend.insist(&mut StdRng::seed_from_u64(seed), &call, true).await;
        self.settle(Intent::new(reason).adding(user, add), outcome);
    }

    /// A call of the backend that grants nothing by itself.
    async fn prepare(&self, rng: &mut StdRng, route: &str, body: Value) -> Option<Value> {
        let outcome = self.backend.insist(rng, &Call::Api(route.into(), body), true).await;
        self.settle(Intent::new(route.into()), outcome)
    }

    async fn contend(&self, devices: &[&Device], op: &'static str, fields: Value, intent: Intent, add: Value) {
        let asks = Vec::from_iter(devices.iter().map(|device| device.ask(op, fields.clone())));
        for (device, outcome) in devices.iter().zip(join_all(asks).await) {
            self.settle(intent.clone().adding(&device.user, add.clone()), outcome);
        }
    }

    async fn pull(&self, device: &Device) {
        let outcome = device.ask("draw.pull", json!({"draw": "chest"})).await;
        let prize = outcome.reply.get("ok").map(|pulled| json!({"gold": -PRICE, "gem": pulled["reward"]["gem"]}));
        self.settle(Intent::new("draw:chest".into()).adding(&device.user, prize.unwrap_or_default()), outcome);
    }

    /// Both devices of the recipient accept, perhaps while the sender cancels.
    async fn trade(&self, sender: &Device, recipient: &[Device; 2], cancels: bool) {
        let offer = json!({"user": recipient[0].user, "give": {"relic": 1}, "take": {"gold": PRICE}});
        let outcome = sender.ask("trade.offer", offer).await;
        let Some(trade) = self.settle(Intent::new("trade.offer".into()), outcome) else { return };
        let intent = Intent::new(format!("trade:{}", text(&trade["trade"])));
        let cancel = async {
            if cancels {
                let outcome = sender.ask("trade.cancel", trade.clone()).await;
                let most_entries = outcome.reply.get("ok").map(|_| 0);
                self.settle(Intent { most_entries, ..intent.clone() }, outcome);
            }
        };
        let accepted = Intent { is_once_per_user: true, ..intent.clone() };
        let accepted = accepted.adding(&sender.user, json!({"relic": -1, "gold": PRICE}));
        let (devices, add) = (recipient.each_ref(), json!({"relic": 1, "gold": -PRICE}));
        tokio::join!(cancel, self.contend(&devices, "trade.accept", trade.clone(), accepted, add));
    }

    /// Records the outcome, and gives its `ok`.
    fn settle(&self, intent: Intent, Outcome { reply, is_repeated, .. }: Outcome) -> Option<Value> {
        let ok = reply.get("ok").cloned();
        self.backend.journal.note(Seen::Settled { intent, reply, is_repeated });
        ok
    }
}
