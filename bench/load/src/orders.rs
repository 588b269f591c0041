//! The lines on standard input by which the harness steers a run. Each is answered with a line of JSON.

use std::str::FromStr;

use anyhow::{Context, Result};
use tokio::sync::mpsc;

pub struct Order {
    pub verb: String,
    words: Vec<String>,
}

impl Order {
    pub fn word(&self, index: usize) -> Result<&str> {
        self.words.get(index).map(String::as_str).with_context(|| format!("{} needs more words", self.verb))
    }

    pub fn number(&self, index: usize) -> Result<f64> {
        Ok(self.word(index)?.parse()?)
    }
}

impl FromStr for Order {
    type Err = anyhow::Error;

    fn from_str(line: &str) -> Result<Self> {
        let mut words = line.split_whitespace();
        let verb = words.next().context("an empty order")?.into();
        Ok(Self { verb, words: words.map(String::from).collect() })
    }
}

fn read() -> impl Iterator<Item = Result<Order>> {
    std::io::stdin().lines().map(|line| line?.parse())
}

/// Lets clients answer pings while no order comes.
pub fn read_in_background() -> mpsc::UnboundedReceiver<Result<Order>> {
    let (sender, orders) = mpsc::unbounded_channel();
    std::thread::spawn(move || read().all(|order| sender.send(order).is_ok()));
    orders
}
