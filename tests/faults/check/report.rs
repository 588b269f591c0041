//! What the checker found, and how much it looked at.

use std::collections::BTreeMap;
use std::fmt;

use crate::record::{Record, Time};

/// A broken promise breaks again for every client, so only the first few of a kind are printed.
const EXAMPLES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Violation {
    /// A message skipped, repeated or out of place, with no gap before it.
    BrokenOrder,
    NeverDelivered,
    StoredTwice,
    AcknowledgedButLost,
    NeedlessGap,
    WrongUnread,
    OneSidedTie,
    OverCapacity,
    InTwoRooms,
    /// A seat whose user does not have it.
    GhostSeat,
    StaleRoom,
    /// A match for a user who had been matched already, or had left the queue.
    MatchedUnasked,
    StaleEntry,
    Unmatched,
    StaleList,
    WrongPresence,
    BystanderEvicted,
    /// A node that no fault kept from its clients closed a socket, or left a request unanswered.
    Abandoned,
    Unaudited,
    SlowRecovery,
    InternalError,
    /// An acknowledged write through the API that the audit trail lacks.
    AuditEntryLost,
    JobNeverRan,
    JobRanEarly,
    CancelledJobRan,
    /// Refused, or taken and never sent to the webhook.
    ResultLost,
    /// A move that a listener was owed, with no gap in its place.
    MoveLost,
    /// A move that came twice or after a later one, with no gap before it.
    MoveOutOfOrder,
    /// A move that was not for this listener, or that nobody sent.
    MoveMisdelivered,
    /// An update whose version does not rise, or a first one that is not whole.
    SharedOutOfOrder,
    SharedDiffers,
    IncrementLost,
    /// A user's count is above the number of their increments that were not refused.
    IncrementDoubled,
    HostNotReplaced,
    ResultNotDelivered,
    ServerHasTwoMatches,
    MatchHasTwoServers,
    WrongRegion,
    /// A match has waited for a server through all the stillness before an audit.
    NoServer,
    /// A server died, and its match did not end with `server_lost`.
    LostServerUnnoticed,
    HealthyServerLost,
    RatedTwice,
    /// A finished match that a player's `matches` does not count.
    RatingLost,
    /// A rating has not moved by what the results of its matches said.
    WrongRating,
    WronglyPenalized,
    /// Zero or nothing, where lasting data was owed or else `unavailable`.
    EmptyRead,
    /// Lasting data that is older than a loss can explain, or that nobody wrote.
    WrongValue,
    BannedUserLetIn,
    SaveLost,
    SaveDoubled,
    ErasureUndone,
    /// The account lacks something that the guest had, or the guest still has it.
    LinkLost,
    SqlDiffers,
    /// While only the database was away, a request was refused or kept waiting.
    PlayStopped,
    /// The same, of `/readyz`.
    NotReady,
    /// The ledger lacks an acknowledged grant, or an entry that it had at the last audit.
    GrantLost,
    GrantDoubled,
    /// An entry that nobody asked for, or whose request was refused.
    GrantUnasked,
    /// More entries than a stock, a code's cap, a user's one claim or a cancelled trade allows.
    CapExceeded,
    /// A refusal for which the ledger shows no cause.
    WronglyRefused,
    /// A trade that has one side, or whose sides do not cancel out.
    TradeUnbalanced,
    CountOutOfRange,
    /// A ledger that does not add up to its inventory, or that has an id twice.
    LedgerUnbalanced,
    /// A count in `item.list` or `item.update` that the user did not have at that version.
    WrongItemsShown,
    StaleItems,
    NotOneLeader,
    GuildOverCap,
    GuildNameShared,
    /// An entry that the roster did not allow at the time, or a log that does not lead to the roster.
    WrongGuildLog,
    GuildChangeLost,
    /// A change that is logged more often than its requests can explain.
    GuildChangeUnasked,
    /// In `hello` or the last `guild.update`.
    StaleMembership,
    StaleRoster,
    /// A member who cannot read the guild's chat, or an outsider who can.
    WrongGuildAccess,
    WrongGuildLabel,
    NotFoundNearby,
    /// A player who is found twice, in the wrong place, offline or with no location.
    WronglyFound,
    SettingChangeLost,
    /// A change that is in the history twice, or that nobody asked for.
    SettingChangeDoubled,
    SettingVersionSkipped,
    /// A node lacks a live change that it has had time to get.
    StaleSettings,
}

#[derive(Default)]
pub struct Report {
    pub violations: BTreeMap<Violation, usize>,
    pub counts: BTreeMap<&'static str, usize>,
    /// Milliseconds from the end of a round's faults to the last sign of trouble, by the fault that ended last.
    recoveries: BTreeMap<String, Vec<Time>>,
    faults: BTreeMap<String, usize>,
}

impl Report {
    pub fn violation(&mut self, kind: Violation, record: &Record, detail: String) {
        let count = self.violations.entry(kind).or_default();
        *count += 1;
        if *count <= EXAMPLES {
            println!("  {kind:?} at {}, client {}: {detail:.700}", record.at, record.client);
        }
    }

    pub fn count(&mut self, figure: &'static str) {
        *self.counts.entry(figure).or_default() += 1;
    }

    pub fn recovery(&mut self, from: &str, took: Time) {
        println!("  recovered from {from} in {took} ms");
        self.recoveries.entry(from.into()).or_default().push(took);
    }

    pub fn fault(&mut self, kind: String) {
        *self.faults.entry(kind).or_default() += 1;
        self.count("faults");
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{:?}", self.faults)?;
        for (figure, count) in &self.counts {
            writeln!(out, "{count:>9} {figure}")?;
        }
        for (fault, times) in &self.recoveries {
            writeln!(out, "ms to recover from {fault}: {times:?}")?;
        }
        write!(out, "violations: {:?}", self.violations)
    }
}
