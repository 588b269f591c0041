//! The players of many matches, who send on a fixed schedule and time every delivery.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use mio::{Events, Interest, Poll, Token};

use super::{
    SEATS,
    dialect::Dialect,
    trial::{MOVE_BYTES, Trial},
};
use crate::{
    delays::now_us,
    socket::{BINARY, Socket},
};

const GIVE_UP_AFTER: Duration = Duration::from_secs(1);
const QUIET: Duration = Duration::from_millis(300);
/// A prime, so that consecutive moves come from scattered players and every player has a turn.
const STRIDE: u64 = 7919;

pub struct Matches {
    /// Sleeps until a move is due, and so sends up to 1 ms late, to leave the core to another generator.
    pub shares_core: bool,
    dialect: Dialect,
    /// Room by room.
    sockets: Vec<Socket>,
    ids: Vec<String>,
    poll: Poll,
    events: Events,
    scratch: Vec<u8>,
}

impl Matches {
    pub async fn start(dialect: Dialect, rooms: usize, ports: &[u16]) -> Result<Self> {
        let (poll, events, scratch) = (Poll::new()?, Events::with_capacity(rooms * SEATS), vec![0; 256 << 10]);
        let mut matches =
            Self { shares_core: false, dialect, sockets: Vec::new(), ids: Vec::new(), poll, events, scratch };
        for room in 0..rooms {
            for (opening, id) in dialect.start_match(room, ports).await.with_context(|| format!("room {room}"))? {
                let (mut socket, token) = (opening.finish()?, Token(matches.sockets.len()));
                matches.poll.registry().register(&mut socket.stream, token, Interest::READABLE | Interest::WRITABLE)?;
                matches.sockets.push(socket);
                matches.ids.push(id);
            }
            matches.pump(Duration::ZERO, None)?;
        }
        matches.recover()?;
        Ok(matches)
    }

    /// A delay counts from when its move was due, so a server that stalls the sender gains nothing.
    ///
    /// Each pass writes all that has fallen due, with one call for each socket. The cost of a move therefore falls as
    /// the rate rises, as it does in the servers.
    pub fn trial(&mut self, rate: f64, seconds: f64, rooms: usize) -> Result<Trial> {
        let (mut trial, players) = (Trial::new(self.sockets.len()), (rooms * SEATS) as u64);
        let (began_us, total, header) = (trial.began_us, (rate * seconds).ceil() as u64, self.dialect.header());
        let due_us = |nth: u64| began_us + (nth as f64 * 1e6 / rate) as u64;
        let mut frame = [header, &[b'.'; MOVE_BYTES]].concat();
        let mut sent = 0;
        while sent < total {
            let due = (((now_us() - began_us) as f64 * rate / 1e6) as u64 + 1).clamp(sent, total);
            for first in sent..due.min(sent + players) {
                let (sender, now_us) = ((first * STRIDE % players) as usize, now_us());
                for due_us in (first..due).step_by(players as usize).map(due_us) {
                    trial.write_move(sender, due_us, &mut frame[header.len()..]);
                    trial.lateness.record(due_us, now_us);
                    self.sockets[sender].queue(BINARY, &frame);
                }
                self.sockets[sender].flush()?;
            }
            sent = due;
            // The kernel waits only for whole milliseconds, and a server pays for waking the reader.
            let left_us = due_us(sent).saturating_sub(now_us());
            let wait_ms = if self.shares_core { left_us.div_ceil(1000) } else { left_us / 1000 };
            self.pump(Duration::from_millis(wait_ms), Some(&mut trial))?;
        }
        let deadline = Instant::now() + GIVE_UP_AFTER;
        while trial.missing() > 0 && Instant::now() < deadline {
            self.pump(Duration::from_millis(10), Some(&mut trial))?;
        }
        Ok(trial)
    }

    /// Lets the server work off its backlog. A notice of lost moves may wait for the next move, so all send one.
    pub fn recover(&mut self) -> Result<()> {
        self.settle(QUIET)?;
        self.trial(self.sockets.len() as f64 * 4.0, 0.25, self.sockets.len() / SEATS)?;
        self.settle(QUIET)
    }

    /// Reads until nothing but pings has arrived for `quiet`.
    pub fn settle(&mut self, quiet: Duration) -> Result<()> {
        let (deadline, mut quiet_since) = (Instant::now() + Duration::from_secs(20), Instant::now());
        while quiet_since.elapsed() < quiet && Instant::now() < deadline {
            if self.pump(quiet, None)? {
                quiet_since = Instant::now();
            }
        }
        Ok(())
    }

    /// Says whether a message arrived.
    fn pump(&mut self, wait: Duration, mut trial: Option<&mut Trial>) -> Result<bool> {
        self.poll.poll(&mut self.events, Some(wait))?;
        let (mut has_read, mark) = (false, self.dialect.mark());
        for event in &self.events {
            let (mut read_us, reader) = (None, event.token().0);
            self.sockets[reader].receive(&mut self.scratch, |frame| {
                has_read = true;
                let Some(trial) = &mut trial else { return };
                if frame.first() == Some(&mark) {
                    trial.read_move(reader, frame, &self.ids, *read_us.get_or_insert_with(now_us));
                } else if frame.starts_with(br#"{"ev":"relay."#) {
                    // It is `relay.gap` or `relay.refused`.
                    trial.faults += 1;
                }
            })?;
        }
        Ok(has_read)
    }
}
