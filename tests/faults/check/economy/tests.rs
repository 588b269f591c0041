//! A made-up round that breaks no promise, and the same round with one thing wrong.

use serde_json::{Value, json};

use super::{Economy, ledger::sum};
use crate::check::{Report, Violation, Violation::*};
use crate::economy::{BOOKKEEPER, DEVICES};
use crate::record::{Entry, Intent, Record, Seen, Weather};

/// The last device is bob's, and the others are ann's.
#[derive(Default)]
struct Story {
    operations: Vec<(Intent, Value, bool)>,
    ledger: Vec<Entry>,
    /// What bob's device is told after its list.
    updates: Vec<Value>,
    /// What a node says that ann has, if that is not what her ledger adds up to.
    served: Option<Value>,
}

fn ok() -> Value {
    json!({"ok": {}})
}

fn refused(reason: &str) -> Value {
    json!({"error": {"reason": reason}})
}

fn code(user: &str) -> Intent {
    Intent::claim("code:one".into(), Some(1)).adding(user, json!({"gold": 3}))
}

fn grant(add: Value) -> Intent {
    Intent::new("backend:extra".into()).adding("ann", add)
}

impl Story {
    /// Ann gets a relic, beats bob to a code, and gives him the relic.
    fn new() -> Self {
        let trade = Intent::new("trade:one".into()).adding("ann", json!({"relic": -1}));
        let mut story = Self::default();
        story.made(Intent::new("backend:first".into()).adding("ann", json!({"relic": 1})), ok());
        story.made(code("ann"), ok());
        story.asked(code("bob"), refused("code_used"));
        story.made(trade.adding("bob", json!({"relic": 1})), ok());
        story
    }

    fn asked(&mut self, intent: Intent, reply: Value) {
        self.operations.push((intent, reply, false));
    }

    fn made(&mut self, intent: Intent, reply: Value) {
        self.write(&intent);
        self.asked(intent, reply);
    }

    /// As [`Self::made`], with the reply going to a repeat.
    fn made_and_repeated(&mut self, intent: Intent, reply: Value) {
        self.write(&intent);
        self.operations.push((intent, reply, true));
    }

    fn write(&mut self, intent: &Intent) {
        for (user, add) in &intent.effects {
            let (number, id) = (self.entries_of(user).count() as u64 + 1, self.ledger.len().to_string());
            let add = serde_json::from_value(add.clone()).unwrap();
            self.ledger.push(Entry { user: user.clone(), number, id, reason: intent.reason.clone(), ts: 0, add });
        }
    }

    fn entries_of(&self, user: &str) -> impl Iterator<Item = &Entry> {
        self.ledger.iter().filter(move |entry| entry.user == user)
    }

    fn inventory(&self, user: &str) -> Value {
        let summed = || json!({"items": sum(self.entries_of(user)), "version": self.entries_of(user).count()});
        self.served.clone().filter(|_| user == "ann").unwrap_or_else(summed)
    }

    /// Bob's device lists at the start if it gets updates. Otherwise it lists at the end, as the others do.
    fn records(&self) -> Vec<Record> {
        let answered = |op, ok| Seen::Answered { request: json!({"op": op}), reply: json!({"ok": ok}) };
        let mut seen = Vec::new();
        for client in DEVICES {
            let user = if client == DEVICES.end - 1 { "bob" } else { "ann" };
            let updates = if user == "bob" { &self.updates[..] } else { &[] };
            let list = if updates.is_empty() { self.inventory(user) } else { json!({"items": {}, "version": 0}) };
            seen.push((client, answered("hello", json!({"user": {"id": user}}))));
            seen.push((client, answered("item.list", list)));
            seen.extend(updates.iter().map(|update| (client, Seen::Told(update.clone()))));
        }
        for (intent, reply, is_repeated) in self.operations.iter().cloned() {
            seen.push((BOOKKEEPER, Seen::Settled { intent, reply, is_repeated }));
        }
        let inventories = ["ann", "bob"].map(|user| (user.into(), self.inventory(user))).into();
        seen.push((BOOKKEEPER, Seen::Counted { inventories, ledger: self.ledger.clone() }));
        seen.into_iter().map(|(client, seen)| Record { at: 1, client, seen }).collect()
    }

    fn judged_by(&self, checker: &mut Economy) -> Vec<Violation> {
        let mut report = Report::default();
        checker.judge(&self.records(), &Weather::default(), &mut report);
        report.violations.into_keys().collect()
    }
}

fn found_after(change: impl FnOnce(&mut Story)) -> Vec<Violation> {
    let mut story = Story::new();
    change(&mut story);
    story.judged_by(&mut Economy::default())
}

#[test]
fn a_grant_that_is_missing_doubled_altered_or_unasked_is_caught() {
    let gift = || grant(json!({"gold": 5}));

    assert_eq!(found_after(|story| story.made(gift(), ok())), []);
    assert_eq!(found_after(|story| story.asked(gift(), ok())), [GrantLost]);
    assert_eq!(found_after(|story| story.write(&gift())), [GrantUnasked]);
    assert_eq!(found_after(|story| story.made(gift(), refused("inventory_full"))), [GrantUnasked]);
    let twice = |story: &mut Story| {
        story.made(gift(), ok());
        story.write(&gift());
    };
    assert_eq!(found_after(twice), [GrantDoubled]);
    let altered = |story: &mut Story| {
        story.asked(gift(), ok());
        story.write(&grant(json!({"gold": 6})));
    };
    assert_eq!(found_after(altered), [GrantLost, GrantUnasked]);
}

#[test]
fn a_grant_in_doubt_may_be_there_once_and_no_more() {
    let gift = || grant(json!({"gold": 5}));

    assert_eq!(found_after(|story| story.asked(gift(), Value::Null)), []);
    assert_eq!(found_after(|story| story.made(gift(), Value::Null)), []);
    assert_eq!(found_after(|story| story.made_and_repeated(gift(), refused("inventory_full"))), []);
    let twice = |story: &mut Story| {
        story.made(gift(), Value::Null);
        story.write(&gift());
    };
    assert_eq!(found_after(twice), [GrantDoubled]);
    // A repeat must get the first answer, and not lose a race against its own first attempt.
    let mail = Intent::claim("mail:one".into(), None).adding("ann", json!({"gold": 1}));
    assert_eq!(found_after(|story| story.made_and_repeated(mail, refused("already_claimed"))), [GrantUnasked]);
}

#[test]
fn an_entry_that_goes_after_its_audit_is_caught() {
    let (mut story, mut checker) = (Story::new(), Economy::default());
    story.made(grant(json!({"gold": 5})), ok());
    assert_eq!(story.judged_by(&mut checker), []);

    story.operations.clear();
    assert_eq!(story.judged_by(&mut checker), []);
    story.ledger.pop();
    assert_eq!(story.judged_by(&mut checker), [GrantLost]);
}

#[test]
fn a_cap_that_is_exceeded_and_a_refusal_without_cause_are_caught() {
    let checkin = || Intent::claim("checkin:daily".into(), None).adding("ann", json!({"gold": 1}));
    let claim_twice = |story: &mut Story| (0..2).for_each(|_| story.made(checkin(), ok()));
    let offer = Intent::claim("shop:gem".into(), Some(1)).adding("bob", json!({"gem": 1}));
    let cancel = Intent { most_entries: Some(0), ..Intent::new("trade:one".into()) };
    let accept = Intent::new("trade:two".into()).adding("bob", json!({"relic": 1}));

    assert_eq!(found_after(|story| story.made(code("bob"), ok())), [CapExceeded]);
    assert_eq!(found_after(|story| story.asked(cancel, ok())), [CapExceeded]);
    assert_eq!(found_after(claim_twice), [CapExceeded]);
    let across_midnight = |story: &mut Story| {
        claim_twice(story);
        story.ledger.last_mut().unwrap().ts = 86_400_000;
    };
    assert_eq!(found_after(across_midnight), []);
    assert_eq!(found_after(|story| story.asked(offer, refused("sold_out"))), [WronglyRefused]);
    assert_eq!(found_after(|story| story.asked(checkin(), refused("already_claimed"))), [WronglyRefused]);
    assert_eq!(found_after(|story| story.asked(accept, refused("trade_closed"))), [WronglyRefused]);
    assert_eq!(found_after(|story| story.asked(code("bob"), refused("no_such_code"))), [WronglyRefused]);
}

#[test]
fn half_a_trade_a_count_out_of_range_and_a_ledger_that_does_not_add_up_are_caught() {
    let half = Intent::new("trade:two".into()).adding("ann", json!({"gold": 1}));
    let uneven = half.clone().adding("bob", json!({"relic": -1}));

    assert_eq!(found_after(|story| story.made(half, Value::Null)), [TradeUnbalanced]);
    assert_eq!(found_after(|story| story.made(uneven, Value::Null)), [TradeUnbalanced]);
    assert_eq!(found_after(|story| story.made(grant(json!({"gold": -4})), ok())), [CountOutOfRange]);
    assert_eq!(found_after(|story| story.made(grant(json!({"relic": 3})), ok())), [CountOutOfRange]);
    assert_eq!(found_after(|story| story.served = Some(json!({"items": {}, "version": 3}))), [LedgerUnbalanced]);
    assert_eq!(found_after(|story| story.ledger[0].id = "1".into()), [LedgerUnbalanced]);
}

#[test]
fn an_update_that_is_lost_or_wrong_is_caught_and_one_that_is_late_is_not() {
    let update = |version: u64, items: Value| json!({"ev": "item.update", "version": version, "items": items});
    let found_with = |updates: Vec<Value>| {
        found_after(|story| {
            story.made(Intent::new("backend:swap".into()).adding("bob", json!({"relic": -1, "gem": 2})), ok());
            story.updates = updates;
        })
    };
    let (first, second) = (update(1, json!({"relic": 1})), update(2, json!({"relic": 0, "gem": 2})));

    assert_eq!(found_with(vec![first.clone(), second.clone()]), []);
    assert_eq!(found_with(vec![second.clone(), first.clone()]), []);
    assert_eq!(found_with(vec![first]), [StaleItems]);
    assert_eq!(found_with(vec![update(1, json!({"relic": 2})), second]), [WrongItemsShown]);
}
