//! Plays the `exchange` blocks of a page against a node.

use std::collections::HashMap;

use crate::support::*;

const ANYTHING: &str = "…";
const OTHER_ITEMS: &str = "...";

/// What each `<name>` has turned out to be.
#[derive(Clone, Default)]
pub struct Placeholders(HashMap<String, String>);

impl Placeholders {
    pub fn set(&mut self, name: &str, value: &str) {
        self.0.insert(name.to_owned(), value.to_owned());
    }

    fn fill(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (name, value)| text.replace(name, value))
    }

    /// Learns new placeholders on the way. An object may have other fields only if it is written with `…`, and a list
    /// that ends with `…` other items, as a delta has when changes come close together.
    fn fit(&mut self, written: &Value, actual: &Value) -> bool {
        match (written, actual) {
            (Value::String(text), _) if text == ANYTHING => true,
            (Value::String(text), Value::String(actual)) => {
                if text.starts_with('<') && !self.0.contains_key(text) {
                    self.set(text, actual);
                }
                self.fill(text) == *actual
            }
            (Value::Array(written), Value::Array(actual)) if written.last().is_some_and(|last| last == OTHER_ITEMS) => {
                written[..written.len() - 1].iter().all(|one| actual.iter().any(|other| self.fit(one, other)))
            }
            (Value::Array(written), Value::Array(actual)) => {
                written.len() == actual.len() && written.iter().zip(actual).all(|(one, other)| self.fit(one, other))
            }
            (Value::Object(written), Value::Object(actual)) => {
                let mut fields = written.iter().filter(|(name, _)| *name != ANYTHING);
                (written.contains_key(ANYTHING) || written.len() == actual.len())
                    && fields.all(|(name, value)| actual.get(name).is_some_and(|actual| self.fit(value, actual)))
            }
            _ => written == actual,
        }
    }
}

/// Each step is `<player> → <request>` or `<player> ← <frame>`, and goes on over indented lines.
pub async fn play(node: &Node, exchanges: &str, mut known: Placeholders) {
    let mut players = HashMap::new();
    let steps = exchanges.replace("\n ", "");
    assert!(!steps.is_empty(), "the page has no exchanges");
    for step in steps.lines() {
        if let Some((player, request)) = step.split_once('→') {
            if request.contains(r#""op":"hello""#) {
                players.insert(player.trim(), node.connect().await);
            }
            players.get_mut(player.trim()).expect(step).write(known.fill(request)).await;
        } else {
            let (player, frame) = step.split_once('←').expect(step);
            let frame = frame.replace(",…]", &format!(r#","{OTHER_ITEMS}"]"#));
            let written = serde_json::from_str(&frame.replace(":…", r#":"…""#).replace(",…", r#","…":0"#)).expect(step);
            let client = players.get_mut(player.trim()).expect(step);
            let actual = client.expect(step, |frame| known.clone().fit(&written, frame)).await;
            known.fit(&written, &actual);
        }
    }
    // A request whose reply the page leaves out must have worked.
    for (player, client) in &mut players {
        if steps.lines().any(|step| step.starts_with(&format!("{player} →")) && step.contains("account.link")) {
            assert!(client.expect_close(4003).await.iter().all(|frame| frame.get("error").is_none()));
            continue;
        }
        // With the id 1, an unread reply to `hello` would pass for this one's.
        client.write(json!({"id": 1000, "op": "ping"}).to_string()).await;
        assert!(client.reply(1000).await.get("ok").is_some());
        assert_eq!(client.take_unread(|frame| frame.get("error").is_some()), [Value::Null; 0]);
    }
}
