//! Leaderboards. The backend posts scores, as do players where a board allows it. Players read and watch the rankings.

mod board;
mod feed;
mod followed;
mod guild_ranking;
mod match_scores;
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
pub use score::Score;
pub use tables::tables;
pub use transfer::HeldScore;
pub use types::{
    Around, BoardList, BoardNeighbours, BoardPage, Event, ExportedScore, FinalStandings, InGuild, InPeriod, MatchScore,
    MatchScores, OwnScore, Range, ScoreCount, SharedPage, Submission, Submitted, UnwatchRequest, WatchRequest,
};

use self::{
    board::{Board, BoardSet},
    feed::TopFeed,
    followed::following,
    read::{DEFAULT_LIMIT, MAX_LIMIT, Slice},
    register::Register,
    scripts::{OF_USER, OfUser, REMOVE, RENAME, Remove, Rename, Row, Rows, SelectedPeriod},
    shared_reads::SharedReads,
    types::{BoardSummary, Entry},
    worker::RollOver,
};
use crate::{
    config,
    context::Context,
    delivery::Hub,
    features::{
        guilds::{Guilds, StampedGuild},
        presence::Presence,
        rewards::Rewards,
        social::Friendships,
    },
    jobs::{JobHandlers, Outcome, ScheduledJobs},
    personal_data::{Erase, Export, Link, Progress, Transfer},
    protocol::{BoardName, Empty, Encoded, ErrorReason, GuildLabel, Paging, Result, UserId, input::page_size},
    redis::{IdempotencyKey, Quota, Quotas},
    runtime::Importance,
    session::{Reply, Session},
    webhooks::{EventTypes, Webhooks},
};

pub struct Boards {
    boards: BoardSet,
    register: Arc<Register>,
    feeds: Hub<BoardName, TopFeed>,
    pages: SharedReads<(BoardName, SelectedPeriod, Option<GuildLabel>, Slice), Result<SharedPage>>,
    tick: Duration,
    quotas: Quotas,
    own_scores: Quota,
    presence: Arc<Presence>,
    webhooks: Arc<Webhooks>,
}

impl Boards {
    pub fn start(
        context: &Context,
        presence: &Arc<Presence>,
        jobs: &Arc<ScheduledJobs>,
        webhooks: &Arc<Webhooks>,
    ) -> anyhow::Result<Arc<Self>> {
        let register = Arc::new(Register::new(context));
        let this = Arc::new(Self {
            boards: BoardSet::new(context, presence, &register)?,
            register,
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
            presence: presence.clone(),
            webhooks: webhooks.clone(),
        });
        let state = (this.clone(), jobs.clone());
        context.supervisor.spawn_worker("board_periods", Importance::Ordinary, state, |(this, jobs)| async move {
            worker::keep_scheduled(&this.boards, &jobs).await;
        });
        Ok(this)
    }

    pub fn register_events(types: &mut EventTypes) {
        types.register::<FinalStandings>(worker::BOARD_ENDED);
    }

    pub fn register_jobs(self: &Arc<Self>, handlers: &mut JobHandlers, rewards: &Arc<Rewards>) {
        handlers.scheduled_job((self.clone(), rewards.clone()), |(this, rewards), RollOver(name), _| async move {
            // Any node that has the board schedules the job again.
            let Ok(board) = this.boards.get(&name) else { return Ok(Outcome::FINISHED) };
            worker::roll_over(board, &this.webhooks, &rewards).await
        });
    }

    pub fn list(&self) -> Result<BoardList> {
        let summary = |board: &Arc<Board>| {
            let config::Board { order, submit, .. } = board.settings;
            let (keep, rating) = (board.settings.keep(), board.settings.rating.as_deref().map(String::from));
            Ok(BoardSummary { board: board.name.clone(), keep, order, submit, rating, period: board.current_period()? })
        };
        Ok(BoardList { boards: self.boards.iter().map(summary).collect::<Result<_>>()? })
    }

    pub async fn top(&self, of: InPeriod, InGuild { guild }: InGuild, paging: Paging) -> Result<SharedPage> {
        let ((board, within), slice) = (self.select(&of)?, slice(paging)?);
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
        let ((board, within), count) = (self.select(&of)?, page_size(limit, DEFAULT_LIMIT, MAX_LIMIT));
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
        let ((board, within), slice) = (self.select(&of)?, slice(paging)?);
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
        let (board, within) = self.select(&of)?;
        board.guild_standings(guilds, within, around, paging.within(DEFAULT_LIMIT, MAX_LIMIT)).await
    }

    /// Moves the users' entries to their guilds. It is safe to repeat, and in any order.
    pub async fn set_guilds(&self, members: &[StampedGuild]) -> Result<()> {
        try_join_all(Vec::from_iter(self.boards.iter().map(|board| board.set_guilds(members)))).await.map(drop)
    }

    pub async fn count(&self, of: InPeriod, InGuild { guild }: InGuild, range: Range) -> Result<ScoreCount> {
        let (board, within) = self.select(&of)?;
        board.count(within, guild, range).await
    }

    pub async fn watch(
        &self,
        session: &Session,
        watches: &mut Watches,
        request: WatchRequest,
        reply: &mut Reply<'_>,
    ) -> Result<()> {
        let board = self.boards.get(&request.board)?;
        watches.check_room_for(&request.board)?;
        // An `ok` promises a snapshot, so Redis must be there.
        board.first_rows(&board.current_period()?, 0).await?;
        let feed = self.feeds.open(&request.board, &board.prefix, || (board.clone(), self.tick));
        watches.begin(session, request, feed, reply)
    }

    pub async fn submit(&self, board: &str, submission: Submission, key: Option<IdempotencyKey>) -> Result<Submitted> {
        self.boards.get(board)?.submit(submission, key).await
    }

    pub async fn submit_own(&self, user: &UserId, own: OwnScore, nonce: Option<IdempotencyKey>) -> Result<Submitted> {
        let board = self.boards.get(&own.board)?;
        board.check_open_to_players()?;
        if let Err(refusal) = self.quotas.take(&self.own_scores, user).await {
            // If the first request succeeded, its repeat must not read as refused.
            if nonce.is_none() || !IdempotencyKey::was_used(&nonce, &board.redis, &board.prefix).await? {
                return Err(refusal);
            }
        }
        board.submit_own(user, own.score, nonce).await
    }

    /// Refuses a match's scores if any could not be posted. It stores none.
    pub async fn check_match_scores(&self, scores: &[MatchScore], nonce: &IdempotencyKey) -> Result<()> {
        match_scores::check(&self.boards, scores, nonce).await
    }

    /// Each board takes the scores once for each nonce, so it is safe to repeat.
    pub async fn post_match_scores(
        &self,
        scores: &[MatchScore],
        nonce: &IdempotencyKey,
        unknown: UnknownBoard,
    ) -> Result<()> {
        match_scores::post(&self.boards, scores, nonce, unknown).await
    }

    pub fn any_follows(&self, rating: &str) -> bool {
        !following(&self.boards, rating).is_empty()
    }

    /// Posts to the boards that follow the rating. It is safe to repeat, and in any order.
    pub async fn post_ratings(&self, rating: &str, scores: &[RatingScore<'_>]) -> Result<()> {
        for board in following(&self.boards, rating) {
            board.post_ratings(scores).await?;
        }
        Ok(())
    }

    /// For a user who no longer has the rating.
    pub async fn remove_rating(&self, rating: &str, user: &UserId) -> Result<()> {
        for board in following(&self.boards, rating) {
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
        let board = self.boards.get(board)?;
        let user = &board.links.current_id(user).await?;
        board.run(&REMOVE, Remove { user, within: Some(&board.select(period)?), nonce: nonce.as_ref() }).await
    }

    /// Puts the user's present name on their entries, except where the backend gave an entry another name.
    pub async fn rename(&self, user: &UserId, former: &str) -> Result<()> {
        let name = &self.presence.user(user).await?.name;
        self.register.run_on_all(&RENAME, Rename { user, name, former }).await.map(drop)
    }

    fn select(&self, InPeriod { board, period }: &InPeriod) -> Result<(&Board, SelectedPeriod)> {
        let board = self.boards.get(board)?;
        Ok((board, board.select(period.as_deref())?))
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
        let (own_name, mut scores) = (self.presence.user(user).await?.name, Vec::new());
        for (board, Rows { rows }) in self.register.run_on_all(&OF_USER, OfUser { user }).await? {
            for Row { user, name, score, rank, guild, period, .. } in rows {
                let name = if name.is_empty() { own_name.to_string() } else { name };
                let entry = Entry { user, name, score, rank, guild };
                scores.push(ExportedScore { board: board.clone(), period, entry });
            }
        }
        Ok(scores)
    }
}

impl Erase for Boards {
    async fn erase(&self, user: &UserId) -> Result<()> {
        self.register.run_on_all(&REMOVE, Remove { user, within: None, nonce: None }).await.map(drop)
    }
}

impl Transfer for Boards {
    async fn transfer(&self, link: &Link) -> Result<()> {
        transfer::move_scores(&self.register, &self.boards, link).await
    }
}

impl Progress for Boards {
    type Item = HeldScore;

    async fn progress(&self, user: &UserId, _: &Link) -> Result<Vec<HeldScore>> {
        transfer::held_scores(&self.register, user).await
    }

    async fn drop_progress(&self, user: &UserId, scores: &[HeldScore], link: &Link) -> Result<()> {
        transfer::drop_scores(&self.register, user, scores, link).await
    }
}
