//! Judges the clients' records. It shares no code with lobbyd, never looks into Redis, and treats cursors as opaque.

mod bystanders;
mod chat;
mod database_outage;
mod friends;
mod inboxes;
mod jobs;
mod lasting;
mod lists;
mod presence;
mod queues;
mod report;
mod results;
mod rooms;
mod service;
mod whispers;

pub use report::{Report, Violation};

use crate::record::{Record, Time, Weather};

/// What the protocol promises, under the runner's settings.
pub const RECOVERY_MS: Time = 5000;
pub const PRESENCE_MS: Time = 3000 + 2 * 1000;
const LIST_MS: Time = 1000;
const HISTORY_LEN: u64 = 30;

/// When Redis was last free to lose writes.
#[derive(Default)]
struct Losses(Time);

impl Losses {
    fn since(&self, time: Time) -> bool {
        time <= self.0
    }
}

#[derive(Default)]
pub struct Checker {
    pub has_database: bool,
    pub report: Report,
    pub jobs: jobs::Jobs,
    pub results: results::Results,
    chat: chat::Chat,
    losses: Losses,
    whispers: whispers::Whispers,
    inboxes: inboxes::Inboxes,
    friends: friends::Friends,
    lasting: lasting::Lasting,
    rooms: rooms::Rooms,
    queues: queues::Queues,
    lists: lists::Lists,
    presence: presence::Presence,
    bystanders: bystanders::Bystanders,
    service: service::Service,
}

impl Checker {
    /// One round's records in order of time, ending with the audit and the survey.
    pub fn judge(&mut self, records: &[Record], weather: &Weather) {
        self.chat.judge(records, weather, &mut self.report);
        self.losses.0 = weather.losses.iter().map(|loss| *loss.end()).fold(self.losses.0, Time::max);
        self.whispers.judge(records, &self.losses, &mut self.report);
        self.inboxes.judge(records, &self.losses, &mut self.report);
        // With a database, a friendship that a loss has cut in half must be mended.
        let no_losses = Losses::default();
        self.friends.judge(records, if self.has_database { &no_losses } else { &self.losses }, &mut self.report);
        self.rooms.judge(records, &mut self.report);
        self.queues.judge(records, weather, &self.losses, &mut self.report);
        self.lists.judge(records, &mut self.report);
        self.presence.judge(records, &mut self.report);
        self.bystanders.judge(records, weather, &mut self.report);
        self.service.judge(records, weather, &mut self.report);
        database_outage::judge(records, weather, &mut self.report);
    }

    /// One round's records of lasting data.
    pub fn judge_lasting(&mut self, records: &[Record], weather: &Weather) {
        self.lasting.judge(records, weather, &mut self.report);
        database_outage::judge(records, weather, &mut self.report);
    }
}
