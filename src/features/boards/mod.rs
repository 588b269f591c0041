//! Leaderboards. The backend posts scores, as do players where a board allows it. Players read and watch the rankings.

mod bans;
mod board;
mod board_set;
mod feed;
mod followed;
mod guild_ranking;
mod match_scores;
mod pattern;
mod payout;
mod read;
mod register;
mod score;
mod scripts;
mod shared_reads;
mod submit;
mod tables;
mod transfer;
mod types;
mod worker;

use std::{sync::Arc, time::Duration};

pub use feed::Watches;
pub use followed::RatingScore;
use futures::future::try_join_all;
pub use guild_ranking::{AroundGuild, GuildStandings};
pub use match_scores::UnknownBoard;
pub use pattern::PatternBoards;
pub use score::Score;
pub use tables::{has_scores, tables};
pub use transfer::HeldScore;
pub use types::{
    Around, BoardList, BoardNeighbours, BoardPage, Event, ExportedScore, FinalStandings, InGuild, InPeriod, MatchScore,
    MatchScores, OwnScore, Range, ScoreCount, SharedPage, Submission, Submitted, UnwatchRequest, WatchRequest,
};

use self::{
    board::{Board, Services},
    board_set::{LiveBoards, unknown},
    feed::TopFeed,
    followed::following,
    read::{DEFAULT_LIMIT, MAX_LIMIT, Slice},
    scripts::{ERASE, OF_USER, OfUser, REMOVE, RENAME, Remove, Rename, Row, SelectedPeriod},
    shared_reads::SharedReads,
    types::BoardSummary,
    worker::RollOver,
};
use crate::{
    config,
    context::Context,
    delivery::Hub,
    features::{
        accounts::Links,
        guilds::{Guilds, Memberships, StampedGuild},
        presence::Presence,
        rewards::Rewards,
        sanctions::{BanChanged, Sanctions},
        social::Friendships,
    },
    jobs::{JobHandlers, Outcome, ScheduledJobs},
    personal_data::{Erase, Export, Link, Progress, Transfer},
    protocol::{
        BoardName, Empty, Encoded, ErrorReason, GuildLabel, Paging, PatternName, Result, UserId, input::page_size,
    },
    redis::{IdempotencyKey, Quota, Quotas, ScriptRunner},
    runtime::Importance,
    session::{Reply, Session},
    webhooks::{EventTypes, Webhooks},
};

pub struct Boards {
    live: Arc<LiveBoards>,
    services: Arc<Services>,
    feeds: Hub<BoardName, TopFeed>,
    pages: SharedReads<(BoardName, SelectedPeriod, Option<GuildLabel>, Slice), Result<SharedPage>>,
    tick: Duration,
    quotas: Quotas,
    own_scores: Quota,
    webhooks: Arc<Webhooks>,
}

impl Boards {
    pub fn start(
        context: &Context,
        presence: &Arc<Presence>,
        sanctions: &Arc<Sanctions>,
        jobs: &Arc<ScheduledJobs>,
        webhooks: &Arc<Webhooks>,
    ) -> Arc<Self> {
        let services = Arc::new(Services {
            redis: context.redis.clone(),
            runner: ScriptRunner::new(&context.redis),
            poller: context.poller.clone(),
            presence: presence.clone(),
            sanctions: sanctions.clone(),
            links: Links::new(context),
            memberships: context.has_guilds().then(|| Memberships::new(context)),
        });
        let this = Arc::new(Self {
            live: LiveBoards::new(context, services.clone()),
            services,
            feeds: Hub::new(&context.redis),
            pages: SharedReads::default(),
            tick: Duration::from_millis(context.config.lobby.tick_ms),
            quotas: context.quotas.clone(),
            own_scores: Quota {
                name: "scores",
                limit: context.config.limits.scores_per_minute,
                window_ms: 60_000,
                reason: ErrorReason::TooManyScores,
                exceeded: "you have submitted too many scores in the last minute",
            },
            webhooks: webhooks.clone(),
        });
        let (supervisor, state) = (&context.supervisor, (context.clone(), this.live.clone(), jobs.clone()));
        supervisor.spawn_worker("board_periods", Importance::Ordinary, state, |(context, live, jobs)| async move {
            worker::keep_scheduled(&context, &live, &jobs).await;
        });
        supervisor.spawn_worker("board_bans", Importance::Ordinary, this.clone(), |this| async move {
            worker::apply_earlier_bans(&this.live, &this.services).await;
        });
        this
    }

    pub fn register_events(types: &mut EventTypes) {
        types.register::<FinalStandings>(worker::BOARD_ENDED);
    }

    pub fn register_jobs(self: &Arc<Self>, handlers: &mut JobHandlers, rewards: &Arc<Rewards>) {
        handlers.scheduled_job((self.clone(), rewards.clone()), |(this, rewards), RollOver(name), _| async move {
            let boards = this.live.get().await;
            // Any node that has the board schedules the job again.
            let Some(board) = boards.table(&name) else { return Ok(Outcome::FINISHED) };
            worker::roll_over(board, &this.webhooks, &rewards).await
        });
        handlers.user_job(self.clone(), |this, BanChanged(user), _| async move { this.follow_ban(&user).await });
    }

    pub async fn list(&self) -> Result<BoardList> {
        let (mut boards, mut patterns) = (Vec::new(), Vec::new());
        for board in self.live.get().await.tables() {
            let config::Board { order, ties, submit, .. } = *board.settings;
            let (keep, rating) = (board.settings.keep(), board.settings.rating.as_deref().map(String::from));
            let (list, period) =
                (if board.is_pattern() { &mut patterns } else { &mut boards }, board.current_period()?);
            list.push(BoardSummary { board: board.name.clone(), keep, order, ties, submit, rating, period });
        }
        Ok(BoardList { boards, patterns })
    }

    pub async fn of_pattern(&self, name: &PatternName, period: Option<&str>, paging: Paging) -> Result<PatternBoards> {
        let (boards, table) = (self.live.get().await, format!("{name}@*"));
        let pattern = boards.table(&table).ok_or_else(|| unknown(&table))?;
        pattern.list_boards(pattern.select(period)?, paging.within(DEFAULT_LIMIT, MAX_LIMIT)).await
    }

    pub async fn top(&self, of: InPeriod, InGuild { guild }: InGuild, paging: Paging) -> Result<SharedPage> {
        let ((board, within), slice) = (self.select(&of).await?, slice(paging)?);
        let question = (of.board, within.clone(), guild.clone(), slice);
        let read = async { Ok(Arc::new(Encoded::new(board.page(within, guild.as_ref(), slice).await?))) };
        self.pages.get(question, read).await
    }

    pub async fn around(
        &self,
        caller: &UserId,
        of: InPeriod,
        InGuild { guild }: InGuild,
        Around { user, limit }: Around,
    ) -> Result<BoardNeighbours> {
        let ((board, within), count) = (self.select(&of).await?, page_size(limit, DEFAULT_LIMIT, MAX_LIMIT));
        board.around(within, guild.as_ref(), user.as_ref().unwrap_or(caller), count).await
    }

    /// The user and their friends, ranked among themselves.
    pub async fn among_friends(
        &self,
        friendships: &Friendships,
        user: &UserId,
        of: InPeriod,
        paging: Paging,
    ) -> Result<BoardPage> {
        let ((board, within), slice) = (self.select(&of).await?, slice(paging)?);
        let mut users = friendships.friend_ids(user).await?;
        users.push(user.clone());
        board.page_among(within, &users, slice).await
    }

    pub async fn among_guilds(
        &self,
        guilds: &Guilds,
        of: InPeriod,
        around: AroundGuild,
        paging: Paging,
    ) -> Result<GuildStandings> {
        let (board, within) = self.select(&of).await?;
        board.guild_standings(guilds, within, around, paging.within(DEFAULT_LIMIT, MAX_LIMIT)).await
    }

    /// Moves the users' entries to their guilds. It is safe to repeat, and in any order.
    pub async fn set_guilds(&self, members: &[StampedGuild]) -> Result<()> {
        let boards = self.live.get().await;
        try_join_all(Vec::from_iter(boards.tables().map(|board| board.set_guilds(members)))).await.map(drop)
    }

    /// Hides the user's entries if they are banned, and shows them otherwise. It is safe to repeat, and in any order.
    pub async fn follow_ban(&self, user: &UserId) -> Result<()> {
        bans::follow(&self.services, &self.live.get().await.register, user).await
    }

    pub async fn count(&self, of: InPeriod, InGuild { guild }: InGuild, range: Range) -> Result<ScoreCount> {
        let (board, within) = self.select(&of).await?;
        board.count(within, guild, range).await
    }

    pub async fn watch(
        &self,
        session: &Session,
        watches: &mut Watches,
        request: WatchRequest,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        let board = self.board(&request.board).await?;
        watches.check_room_for(&request.board)?;
        // An `ok` promises a snapshot, so Redis must be there.
        board.first_rows(&board.current_period()?, 0).await?;
        let feed =
            self.feeds.open(&request.board, &board.channel(), || (self.live.clone(), request.board.clone(), self.tick));
        watches.begin(session, request, feed, reply)
    }

    pub async fn submit(&self, board: &str, submission: Submission, key: Option<IdempotencyKey>) -> Result<Submitted> {
        self.board(board).await?.submit(submission, key).await
    }

    pub async fn submit_own(&self, user: &UserId, own: OwnScore, nonce: Option<IdempotencyKey>) -> Result<Submitted> {
        let board = self.board(&own.board).await?;
        board.check_open_to_players()?;
        if let Err(refusal) = self.quotas.take(&self.own_scores, user).await {
            // If the first request succeeded, its repeat must not read as refused.
            let stored = nonce.as_ref().map(|nonce| board.own_nonce(nonce));
            if stored.is_none() || !IdempotencyKey::was_used(&stored, &self.services.redis, &board.partition).await? {
                return Err(refusal);
            }
        }
        board.submit_own(user, own.score, nonce).await
    }

    /// Refuses a match's scores if any could not be posted. It stores none.
    pub async fn check_match_scores(&self, scores: &[MatchScore], nonce: &IdempotencyKey) -> Result<()> {
        match_scores::check(&*self.live.get().await, scores, nonce).await
    }

    /// Each board takes the scores once for each nonce, so it is safe to repeat.
    pub async fn post_match_scores(
        &self,
        scores: &[MatchScore],
        nonce: &IdempotencyKey,
        unknown: UnknownBoard,
    ) -> Result<()> {
        match_scores::post(&*self.live.get().await, scores, nonce, unknown).await
    }

    pub async fn any_follows(&self, rating: &str) -> bool {
        !following(&*self.live.get().await, rating).is_empty()
    }

    /// Posts to the boards that follow the rating. It is safe to repeat, and in any order.
    pub async fn post_ratings(&self, rating: &str, scores: &[RatingScore<'_>]) -> Result<()> {
        let boards = self.live.get().await;
        for board in following(&boards, rating) {
            board.post_ratings(scores).await?;
        }
        Ok(())
    }

    /// For a user who no longer has the rating.
    pub async fn remove_rating(&self, rating: &str, user: &UserId) -> Result<()> {
        let boards = self.live.get().await;
        for board in following(&boards, rating) {
            board.remove_rating(user).await?;
        }
        Ok(())
    }

    pub async fn remove(
        &self,
        board: &str,
        user: &UserId,
        period: Option<&str>,
        nonce: Option<IdempotencyKey>,
    ) -> Result<Empty> {
        let board = self.board(board).await?;
        let (user, nonce) = (&self.services.links.current_id(user).await?, nonce.map(|nonce| board.own_nonce(&nonce)));
        board.run(&REMOVE, Remove { user, within: &board.select(period)?, nonce: nonce.as_ref() }).await
    }

    /// Puts the user's present name on their entries, except where the backend gave an entry another name.
    pub async fn rename(&self, user: &UserId, former: &str) -> Result<()> {
        let name = &self.services.presence.user(user).await?.name;
        self.live.get().await.register.visit_entries(&RENAME, Rename { user, name, former }).await.map(drop)
    }

    async fn board(&self, name: &str) -> Result<Arc<Board>> {
        self.live.get().await.get(name)
    }

    async fn select(&self, InPeriod { board, period }: &InPeriod) -> Result<(Arc<Board>, SelectedPeriod)> {
        let board = self.board(board).await?;
        let within = board.select(period.as_deref())?;
        Ok((board, within))
    }
}

fn slice(paging: Paging) -> Result<Slice> {
    let paging = paging.within(DEFAULT_LIMIT, MAX_LIMIT);
    Ok(Slice { after: paging.parsed()?, count: paging.size() })
}

/// Export and erasure also reach the boards that have left the settings.
impl Export for Boards {
    type Data = Vec<ExportedScore>;

    async fn export(&self, user: &UserId) -> Result<Self::Data> {
        let own_name = self.services.presence.user(user).await?.name;
        let exported = |Row { board, period, user, name, score, rank, guild, .. }| {
            let name = if name.is_empty() { own_name.to_string() } else { name };
            ExportedScore { board, period, user, name, score, rank: (rank > 0).then_some(rank), guild }
        };
        let rows = self.live.get().await.register.visit_entries(&OF_USER, OfUser { user }).await?;
        Ok(rows.into_iter().map(exported).collect())
    }
}

impl Erase for Boards {
    async fn erase(&self, user: &UserId) -> Result<()> {
        self.live.get().await.register.visit_entries(&ERASE, OfUser { user }).await.map(drop)
    }
}

impl Transfer for Boards {
    async fn transfer(&self, link: &Link) -> Result<()> {
        let boards = self.live.get().await;
        transfer::move_scores(&boards, link, self.services.sanctions.read_ban(&link.account.id).await?).await
    }
}

impl Progress for Boards {
    type Item = HeldScore;

    async fn progress(&self, user: &UserId, _: &Link) -> Result<Vec<HeldScore>> {
        transfer::held_scores(&self.live.get().await.register, user).await
    }

    async fn drop_progress(&self, user: &UserId, scores: &[HeldScore], link: &Link) -> Result<()> {
        transfer::drop_scores(&self.live.get().await.register, user, scores, link).await
    }
}
