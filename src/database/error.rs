//! Tells a database that is away, which a retry may mend, from a statement that it refuses.

use crate::protocol::{Code, Error};

pub fn unavailable() -> Error {
    Code::Unavailable.because("the database did not answer, so the outcome is unknown; retry with the same nonce")
}

pub(super) fn is_outage(error: &sqlx::Error) -> bool {
    match error {
        sqlx::Error::Database(refusal) => refusal.code().is_some_and(|code| is_outage_code(&code)),
        sqlx::Error::Io(_)
        | sqlx::Error::Tls(_)
        | sqlx::Error::Protocol(_)
        | sqlx::Error::PoolTimedOut
        | sqlx::Error::PoolClosed
        | sqlx::Error::WorkerCrashed => true,
        _ => false,
    }
}

/// PostgreSQL's codes have five characters, and SQLite's fewer.
fn is_outage_code(code: &str) -> bool {
    // A lost connection, a replica or an idle transaction, a login, no such database, a deadlock, a full disk,
    // a lock's timeout, a shutdown, an I/O error.
    const POSTGRES: [&str; 10] = ["08", "25006", "25P03", "28", "3D", "40", "53", "55P03", "57", "58"];
    // Busy, locked, read-only, an I/O error, full, cannot open.
    const SQLITE: [u32; 6] = [5, 6, 8, 10, 13, 14];
    if code.len() == 5 {
        POSTGRES.iter().any(|class| code.starts_with(class))
    } else {
        code.parse::<u32>().is_ok_and(|extended| SQLITE.contains(&(extended & 0xff)))
    }
}
