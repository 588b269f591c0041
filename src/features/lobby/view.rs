//! The watchers on this node who asked for the same limit and filter.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Listing, mirror::Window};
use crate::{
    delivery::text_frame,
    features::window::{Delta, Watchers},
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
        delta: Delta<'a, Listing>,
    },
}

pub struct View {
    pub filter: Filter,
    pub limit: usize,
    pub watchers: Watchers<Listing>,
}

impl View {
    pub fn new(filter: Filter, limit: usize) -> Self {
        Self { filter, limit, watchers: Watchers::default() }
    }

    pub fn welcome(&mut self, bucket: &Bucket, window: &Window) {
        self.watchers.welcome(window, || text_frame(&Event::Snapshot { bucket, rooms: window }));
    }

    pub fn update(&mut self, bucket: &Bucket, window: &Window) {
        self.watchers.update(window, |delta| text_frame(&Event::Delta { bucket, delta }));
    }
}
