//! Builds every feature, each from those that it uses.

use std::sync::Arc;

use super::{match_result::MatchResults, tables};
use crate::{
    config::Config,
    context::Context,
    features::{
        accounts::Accounts,
        activity::Activity,
        audit::Audit,
        boards::{self, Boards},
        cards::Cards,
        chat::Chat,
        filter::WordFilter,
        guilds::{GuildChange, Guilds},
        items::{Items, LedgerEntry},
        lobby::Lobby,
        matchmaking::{self, Matchmaking},
        moderation::Moderation,
        nearby::Nearby,
        nodes::Nodes,
        offline::Offline,
        parties::Parties,
        player_results::PlayerResults,
        presence::Presence,
        profiles::Profiles,
        ratings::Ratings,
        relay::Relay,
        rewards::Rewards,
        rooms::{self, RoomKind, Rooms},
        sanctions::Sanctions,
        saves::Saves,
        schedule::Schedule,
        seats::{Buckets, Seating},
        servers::Servers,
        settings::Settings,
        shared_state::SharedState,
        social::Social,
    },
    jobs::ScheduledJobs,
    recorder::Recorder,
    session::{SeatCategory, Sessions},
    webhooks::{EventTypes, Webhooks},
    write_through::WriteThrough,
};

pub struct Features {
    pub accounts: Accounts,
    pub sessions: Arc<Sessions>,
    pub presence: Arc<Presence>,
    pub lobby: Arc<Lobby>,
    pub seating: Seating,
    pub rooms: Arc<Rooms>,
    pub relay: Arc<Relay>,
    pub shared_state: SharedState,
    pub parties: Parties,
    pub matchmaking: Arc<Matchmaking>,
    pub ratings: Arc<Ratings>,
    pub servers: Arc<Servers>,
    pub chat: Arc<Chat>,
    pub social: Arc<Social>,
    pub sanctions: Arc<Sanctions>,
    pub moderation: Arc<Moderation>,
    pub webhooks: Arc<Webhooks>,
    pub nodes: Nodes,
    pub nearby: Nearby,
    pub offline: Arc<Offline>,
    pub jobs: Arc<ScheduledJobs>,
    pub boards: Arc<Boards>,
    pub schedule: Arc<Schedule>,
    pub match_results: MatchResults,
    pub player_results: PlayerResults,
    pub cards: Cards,
    pub profiles: Profiles,
    pub saves: Saves,
    pub items: Arc<Items>,
    pub rewards: Arc<Rewards>,
    pub guilds: Arc<Guilds>,
    pub activity: Activity,
    pub settings: Arc<Settings>,
    pub audit: Arc<Audit>,
    pub write_through: Arc<WriteThrough>,
    pub recorder: Recorder,
}

impl Features {
    /// Starts the features' background tasks too.
    pub fn start(context: &Context) -> anyhow::Result<Arc<Self>> {
        let Context { config, redis, .. } = context;
        let sanctions = Arc::new(Sanctions::new(context));
        let filter = WordFilter::start(context)?;
        let sessions = Sessions::new(context);
        let recorded = tables::recorded(config, &context.game);
        let recorder = Recorder::start(context, &sessions.node_id, recorded, &tables::TABLE_SCRIPTS);
        let presence = Presence::start(context, &sessions);
        let activity = Activity::start(context, &sessions, &presence, &filter);
        let buckets = Buckets::new(context, &sessions.node_id, SeatCategory::Room, config.rooms.grace_ms);
        let lobby = Arc::new(Lobby::new(context, &buckets));
        let room_kind = RoomKind::new(context, &buckets);
        let seating = super::seating::start(context, &sessions, &presence, &activity.trending, &buckets, &room_kind);
        let jobs = ScheduledJobs::new(context);
        let webhooks = Webhooks::start(context, event_types(config), room_kind.clone(), &jobs)?;
        let boards = Boards::start(context, &presence, &sanctions, &jobs, &webhooks);
        let ratings = Ratings::start(context, &boards)?;
        let rooms = Rooms::new(context, seating.rooms(), &room_kind, &lobby, &filter, &activity.trending, &ratings);
        let servers = Servers::start(context, seating.rooms(), &room_kind);
        let matchmaking = Matchmaking::start(context, seating.rooms(), &room_kind, &ratings, &servers);
        let player_results = PlayerResults::start(context, &sessions, &buckets, &room_kind, &ratings);
        let chat = Chat::start(context, &sessions, &presence, &seating, &filter, &activity.trending)?;
        let social = Social::new(context, &sessions, &presence, &sanctions, &filter);
        let write_through = WriteThrough::start(context);
        let items = Items::start(context, &sessions, &write_through);
        let rewards = Rewards::start(context, &items, &presence, &sanctions, &social);
        let guilds = Guilds::new(context, &write_through, &presence, &sanctions, &filter);
        guilds.start_worker();
        let features = Arc::new(Self {
            accounts: Accounts::start(context, &sanctions, &filter)?,
            moderation: Moderation::new(context, &presence, &sanctions, &seating, &chat, &guilds, &boards),
            nodes: Nodes::start(context, &sessions.node_id, &presence),
            offline: Offline::new(context, &presence, &sanctions, &webhooks),
            schedule: Schedule::new(context, &jobs, &webhooks, &chat, &social),
            match_results: MatchResults {
                redis: redis.clone(),
                jobs: jobs.clone(),
                rooms: rooms.clone(),
                boards: boards.clone(),
                rewards: rewards.clone(),
            },
            relay: Relay::start(context, seating.rooms()),
            shared_state: SharedState::start(context, seating.rooms()),
            parties: Parties::new(context, &seating, &matchmaking, &rooms, &social, &presence),
            matchmaking,
            ratings,
            servers,
            player_results,
            jobs,
            webhooks,
            boards,
            social,
            nearby: Nearby::start(context, &lobby),
            settings: Settings::start(context, &write_through, boards::has_scores),
            audit: Audit::start(context),
            cards: Cards::new(context),
            profiles: Profiles::new(context)?,
            saves: Saves::new(context, &write_through, &sanctions),
            items,
            rewards,
            guilds,
            activity,
            sessions,
            presence,
            lobby,
            seating,
            rooms,
            chat,
            sanctions,
            write_through,
            recorder,
        });
        let Self { sessions, social, rooms, seating, chat, guilds, .. } = &*features;
        super::user_updates::start(context, sessions, social, rooms, seating, chat, guilds);
        super::setting_changes::start(context, sessions);
        Ok(features)
    }
}

fn event_types(config: &Config) -> EventTypes {
    let mut types = EventTypes::default();
    rooms::register_events(config, &mut types);
    matchmaking::register_events(&mut types);
    Boards::register_events(&mut types);
    Schedule::register_events(&mut types);
    super::link_event::register(&mut types);
    Offline::register_events(&mut types);
    LedgerEntry::register(&mut types);
    GuildChange::register(&mut types);
    types
}
