//! Judges the clients' records. It shares no code with lobbyd, never looks into Redis, and treats cursors as opaque.

mod audit_trail;
mod bystanders;
mod chat;
mod database_outage;
mod economy;
mod friends;
mod guilds;
mod inboxes;
mod jobs;
mod lasting;
mod lists;
mod live_settings;
mod moves;
mod nearby;
mod penalties;
mod presence;
mod queues;
mod ratings;
mod relayed_matches;
mod report;
mod results;
mod rooms;
mod servers;
mod service;
mod shared_state;
mod story;
mod whispers;

pub use audit_trail::Trail;
pub use report::{Report, Violation};

use crate::economy::DEVICES;
use crate::gamer::GAMERS;
use crate::guilds::GUILD_DEVICES;
use crate::live_settings::SETTINGS_BACKEND;
use crate::ranked::RANKED;
use crate::record::{Record, Seen, Time, Weather};
use crate::walker::WALKERS;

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

/// Whether a client begins this round's audit, and is not late for the last one.
fn is_audit(record: &Record, weather: &Weather) -> bool {
    matches!(record.seen, Seen::Audit(())) && record.at >= weather.cleared + RECOVERY_MS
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
    economy: economy::Economy,
    guilds: guilds::Guilds,
    live_settings: live_settings::LiveSettings,
    nearby: nearby::Nearby,
    rooms: rooms::Rooms,
    queues: queues::Queues,
    lists: lists::Lists,
    presence: presence::Presence,
    bystanders: bystanders::Bystanders,
    service: service::Service,
    moves: moves::Moves,
    shared_state: shared_state::SharedState,
    relayed_matches: relayed_matches::RelayedMatches,
    servers: servers::Servers,
    ratings: ratings::Ratings,
}

impl Checker {
    /// One round's records in order of time, ending with the audit and the survey.
    pub fn judge(&mut self, records: Vec<Record>, weather: &Weather) {
        let (of_settings, records): (Vec<_>, Vec<_>) =
            records.into_iter().partition(|it| it.client == SETTINGS_BACKEND);
        service::check_recovery(&of_settings, weather, &mut self.report);
        self.live_settings.judge(&of_settings, weather, &mut self.report);
        self.presence.judge(&records, &mut self.report);
        self.losses.0 = weather.losses.iter().map(|loss| *loss.end()).fold(self.losses.0, Time::max);
        self.nearby.judge(&records, weather, &self.losses, &mut self.report);
        let (of_walkers, records): (Vec<_>, Vec<_>) = records.into_iter().partition(|it| it.client >= WALKERS.start);
        service::check_recovery(&of_walkers, weather, &mut self.report);
        let (of_guilds, records): (Vec<_>, Vec<_>) =
            records.into_iter().partition(|it| it.client >= GUILD_DEVICES.start);
        service::check_recovery(&of_guilds, weather, &mut self.report);
        self.guilds.judge(&of_guilds, &mut self.report);
        let (of_items, records): (Vec<_>, Vec<_>) = records.into_iter().partition(|it| it.client >= DEVICES.start);
        self.economy.judge(&of_items, weather, &mut self.report);
        let (of_ranked, records): (Vec<_>, Vec<_>) = records.into_iter().partition(|it| it.client >= RANKED.start);
        self.judge_ranked_play(&of_ranked, weather);
        let (of_gamers, of_players): (Vec<_>, Vec<_>) = records.into_iter().partition(|it| GAMERS.contains(&it.client));
        self.judge_players(&of_players, weather);
        self.moves.judge(&of_gamers, &mut self.report);
        self.shared_state.judge(&of_gamers, weather, &mut self.report);
        self.relayed_matches.judge(&of_gamers, weather, &self.losses, &mut self.report);
        of_gamers.iter().for_each(|record| service::check_reply(record, &mut self.report));
    }

    fn judge_players(&mut self, records: &[Record], weather: &Weather) {
        self.chat.judge(records, weather, &mut self.report);
        self.whispers.judge(records, &self.losses, &mut self.report);
        self.inboxes.judge(records, &self.losses, &mut self.report);
        // With a database, a friendship that a loss has cut in half must be mended.
        let no_losses = Losses::default();
        self.friends.judge(records, if self.has_database { &no_losses } else { &self.losses }, &mut self.report);
        self.rooms.judge(records, &mut self.report);
        self.queues.judge(records, weather, &self.losses, &mut self.report);
        self.lists.judge(records, &mut self.report);
        self.bystanders.judge(records, weather, &mut self.report);
        self.service.judge(records, weather, &mut self.report);
        database_outage::judge(records, weather, &mut self.report);
    }

    fn judge_ranked_play(&mut self, records: &[Record], weather: &Weather) {
        self.servers.judge(records, weather, &mut self.report);
        self.ratings.judge(records, weather, self.has_database, &mut self.report);
        penalties::judge(records, &mut self.report);
        records.iter().for_each(|record| service::check_reply(record, &mut self.report));
    }

    /// Any of one round's records, before the others judge them.
    pub fn judge_trail<'a>(&mut self, records: impl Iterator<Item = &'a Record>, trail: &Trail, weather: &Weather) {
        let losses = Losses(weather.losses.iter().map(|loss| *loss.end()).fold(self.losses.0, Time::max));
        audit_trail::judge(records, trail, &losses, &mut self.report);
    }

    /// One round's records of lasting data.
    pub fn judge_lasting(&mut self, records: &[Record], weather: &Weather) {
        self.lasting.judge(records, weather, &mut self.report);
        database_outage::judge(records, weather, &mut self.report);
    }
}
