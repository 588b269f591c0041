//! The chat workloads, on a socket layer that is bare enough to keep up with millions of messages a second.

mod crowd;
mod dialect;

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use self::{crowd::Crowd, dialect::Dialect};
use crate::orders;

#[derive(clap::Args)]
pub struct Settings {
    dialect: Dialect,
    port: u16,
    clients: usize,
    channels: usize,
    /// The number of the first channel, to keep two crowds apart
    #[arg(default_value_t = 0)]
    first_channel: usize,
    /// Sleeps until a send is due, and so sends up to 1 ms late, to leave the core to another generator
    #[arg(long)]
    shares_core: bool,
}

pub fn run(Settings { dialect, port, clients, channels, first_channel, shares_core }: Settings) -> Result<()> {
    ensure!(channels > 0 && clients % channels == 0, "clients must divide evenly into channels");
    let mut crowd = Crowd::gather(dialect, port, clients, first_channel..first_channel + channels)?;
    crowd.shares_core = shares_core;
    crowd.settle(Duration::from_millis(500))?;
    println!("{}", json!({"connected": clients}));

    let mut orders = orders::read_in_background();
    while !(orders.is_closed() && orders.is_empty()) {
        let Ok(order) = orders.try_recv() else {
            // Answers pings while another server has its turn.
            crowd.settle(Duration::from_millis(20))?;
            continue;
        };
        let order = order?;
        let trial = match &*order.verb {
            "trial" => crowd.trial(order.number(0)?, order.number(1)?)?,
            "replay" => crowd.replay(order.number(0)? as u64)?,
            "block" => crowd.block(order.number(0)? as usize)?,
            other => bail!("there is no order {other}"),
        };
        crowd.settle(Duration::from_millis(200))?;
        println!("{}", json!({"complete": trial.is_complete(), "p99_ms": trial.delays.percentile_ms(0.99)}));
    }
    Ok(())
}
