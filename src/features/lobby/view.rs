//! The watchers on this node who asked for the same window, and so share each frame.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::mirror::{Delta, Window, diff};
use crate::{
    delivery::{Lane, Tap, text_frame},
    protocol::{Bucket, Filter},
};

#[derive(Serialize, JsonSchema)]
#[serde(tag = "ev")]
pub enum Event<'a> {
    #[serde(rename = "lobby.snapshot")]
    Snapshot { bucket: &'a Bucket, rooms: &'a Window },
    #[serde(rename = "lobby.delta")]
    Delta {
        bucket: &'a Bucket,
        #[serde(flatten)]
        delta: Delta<'a>,
    },
}

pub struct View {
    pub filter: Filter,
    pub limit: usize,
    pub newcomers: Vec<Arc<Tap>>,
    /// Those who came between ticks may have been shown a newer window than the rest. The next tick unites them.
    audiences: Vec<(Window, Vec<Arc<Tap>>)>,
}

impl View {
    pub fn new(filter: Filter, limit: usize) -> Self {
        Self { filter, limit, newcomers: Vec::new(), audiences: Vec::new() }
    }

    /// Forgets the watches that have ended, and says whether any remain.
    pub fn prune(&mut self) -> bool {
        self.newcomers.retain(|tap| tap.is_open());
        self.audiences.retain_mut(|(_, taps)| {
            taps.retain(|tap| tap.is_open());
            !taps.is_empty()
        });
        !self.newcomers.is_empty() || !self.audiences.is_empty()
    }

    pub fn welcome(&mut self, bucket: &Bucket, window: &Window) {
        if self.newcomers.is_empty() {
            return;
        }
        let mut taps = std::mem::take(&mut self.newcomers);
        send(&mut taps, &Event::Snapshot { bucket, rooms: window });
        match self.audiences.last_mut() {
            Some((shown, others)) if diff(shown, window).is_none() => others.append(&mut taps),
            _ => self.audiences.push((window.clone(), taps)),
        }
    }

    pub fn update(&mut self, bucket: &Bucket, window: &Window) {
        let mut everybody = Vec::new();
        for (shown, mut taps) in self.audiences.drain(..) {
            if let Some(delta) = diff(&shown, window) {
                send(&mut taps, &Event::Delta { bucket, delta });
            }
            everybody.append(&mut taps);
        }
        self.audiences.push((window.clone(), everybody));
    }
}

fn send(taps: &mut Vec<Arc<Tap>>, event: &Event) {
    let (frame, lane) = (text_frame(event), Lane::for_audience(taps.len()));
    taps.retain(|tap| tap.push(frame.clone(), lane));
}
