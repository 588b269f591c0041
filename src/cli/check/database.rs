//! What `lobbyd check` says of the database.

use std::{os::unix::fs::MetadataExt, path::Path, time::Duration};

use super::finding::{Finding, finding};
use crate::{
    backup::Store,
    config::Config,
    database::{Database, Engine, SCHEMA_VERSION, ServerFacts},
    features::{
        items::unbalanced_counts,
        settings::{Overlay, read_state},
    },
    recorder::Identity,
};

type Findings = Vec<(&'static str, Finding)>;

/// Also gives the database's identity, if it can be read and a node has given it one.
pub async fn examine(config: &Config) -> (Findings, Option<Identity>) {
    if config.database.url.is_none() {
        let none =
            finding!(Warn, "none, so friends, bans and scores are only in Redis, and saves fail; set database.url");
        return (vec![("database", none)], None);
    }
    let store = match Store::new(config) {
        Ok(store) => store,
        Err(error) => return (vec![("database", finding!(Fail, "{error:#}"))], None),
    };
    let (database, mut findings) = (&store.database, Vec::new());
    if let Engine::Sqlite(path) = database.engine() {
        findings.extend([("file", file(path)), ("disk", disk(path))]);
        if !path.exists() {
            return (findings, None);
        }
    }
    let facts = match database.inspect().await {
        Ok(facts) => facts,
        Err(error) => return (findings.into_iter().chain([("database", finding!(Fail, "{error:#}"))]).collect(), None),
    };
    let unfitness = facts.server.as_ref().and_then(|server| server.unfitness.as_ref());
    findings.push(("database", unfitness.map_or(finding!(Ok, "{}", facts.version), |why| finding!(Fail, "{why}"))));
    if let Some(server) = &facts.server {
        let pool = connections(server, config.database.connections);
        findings.extend([
            ("rights", rights(server, &store)),
            ("durability", durability(server)),
            ("connections", pool),
        ]);
    }
    findings.push(("schema", schema(facts.schema)));
    if facts.schema == SCHEMA_VERSION {
        findings.extend(contents(config, database).await);
    }
    let identity = match facts.schema {
        0 => None,
        _ => async { Identity::read(&mut database.connect().await?).await }.await.ok().flatten(),
    };
    database.close().await;
    (findings, identity)
}

async fn contents(config: &Config, database: &Database) -> Findings {
    let Overlay { game, refused, .. } = match async { read_state(&mut database.connect().await?).await }.await {
        Ok(state) => Overlay::new(config, state),
        Err(error) => return vec![("live", finding!(Unknown, "{error}"))],
    };
    let misfit = |(id, cause)| ("live", finding!(Fail, "the live change to {id} does not fit this file: {cause}"));
    let mut findings = Vec::from_iter(refused.into_iter().map(misfit));
    if !game.items.is_empty() {
        findings.push(("ledger", ledger(database).await));
    }
    findings
}

/// Whether nodes with this database, or with none, may use a Redis that names `named`.
pub fn pairing(config: &Config, own: Option<&Identity>, named: Option<&Identity>) -> Finding {
    let detach = "or run `lobbyd detach` if it is gone for good";
    match (own, named) {
        (_, None) if config.database.url.is_none() => finding!(Ok, "Redis names no database"),
        (None, None) => finding!(Ok, "the first node will copy what Redis has to the database"),
        (Some(_), None) => finding!(Ok, "Redis names no database, so the first node will load it from this one"),
        (Some(own), Some(named)) if own.may_use(named) => finding!(Ok, "Redis names this database"),
        (Some(own), Some(named)) if own.id == named.id => {
            finding!(Fail, "a restored copy has taken over from this database; name the copy in database.url")
        }
        (None, Some(_)) if config.database.url.is_some() => {
            finding!(
                Fail,
                "Redis belongs to another database; name that one, restore its backup into this one, {detach}"
            )
        }
        _ => finding!(Fail, "Redis belongs to another database; name that one in database.url, {detach}"),
    }
}

fn schema(version: usize) -> Finding {
    match version {
        0 => finding!(Ok, "none yet; the first node will make the tables"),
        SCHEMA_VERSION => finding!(Ok, "version {version}"),
        _ if version < SCHEMA_VERSION => {
            finding!(Ok, "version {version}; the first node will raise it to {SCHEMA_VERSION}")
        }
        _ => finding!(Fail, "version {version} is newer than this lobbyd's {SCHEMA_VERSION}; upgrade lobbyd"),
    }
}

async fn ledger(database: &Database) -> Finding {
    const DEADLINE: Duration = Duration::from_secs(600);
    const SHOWN: u64 = 5;
    let read = async { unbalanced_counts(&mut database.connect().await?.with_deadline(DEADLINE), SHOWN).await };
    match read.await {
        Ok(none) if none.is_empty() => finding!(Ok, "every player's entries add up to their items"),
        Ok(counts) => {
            let counts: Vec<_> = counts.iter().map(|(user, item)| format!("{item} of {user:?}")).collect();
            let counts = counts.join(", ");
            finding!(Fail, "it does not add up to {counts}; something other than lobbyd has changed items or ledger")
        }
        Err(error) => finding!(Unknown, "{error}"),
    }
}

fn rights(server: &ServerFacts, store: &Store) -> Finding {
    let foreign = store.tables().find(|table| server.foreign_tables.iter().any(|name| name == table.name));
    if server.is_read_only {
        finding!(Fail, "it is a replica, or read-only; name the primary in database.url")
    } else if !server.may_create_tables {
        finding!(Fail, "this user may not create tables; make it the owner of the database and of its schema")
    } else if let Some(table) = foreign {
        finding!(Fail, "another user owns the table {}; make this one the owner of lobbyd's tables", table.name)
    } else {
        finding!(Ok, "may create and change its tables")
    }
}

fn durability(server: &ServerFacts) -> Finding {
    match server.unsafe_settings.join(" and ") {
        none if none.is_empty() => finding!(Ok, "a commit survives a power cut"),
        names => finding!(Warn, "a power cut can lose saves that were acknowledged; turn {names} on"),
    }
}

fn connections(server: &ServerFacts, each: u32) -> Finding {
    let most = server.max_connections;
    match most / i64::from(each) {
        0 | 1 => {
            finding!(Warn, "max_connections, {most}, is too low for two nodes; raise it, or lower database.connections")
        }
        nodes => finding!(Ok, "max_connections, {most}, is enough for at most {nodes} nodes"),
    }
}

fn file(path: &Path) -> Finding {
    let (shown, folder) = (path.display(), path.parent().unwrap_or(path));
    if !folder.is_dir() {
        return finding!(Fail, "there is no folder {}; make it", folder.display());
    }
    // SQLite keeps its log beside the file.
    if let Some(closed) = [folder, path].into_iter().find(|path| path.exists() && !is_writable(path)) {
        return finding!(Fail, "this user cannot write to {}", closed.display());
    }
    match path.metadata() {
        Err(_) => finding!(Ok, "the first node will make {shown}"),
        Ok(found) if found.mode() & 0o004 != 0 => finding!(Warn, "every user can read {shown}; run chmod 600 on it"),
        Ok(_) => finding!(Ok, "{shown}"),
    }
}

#[cfg(target_os = "linux")]
fn is_writable(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn is_writable(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.permissions().readonly())
}

fn disk(path: &Path) -> Finding {
    #[cfg(target_os = "linux")]
    let kind = rustix::fs::statfs(path.parent().unwrap_or(path)).ok().map(|found| found.f_type as u32);
    #[cfg(not(target_os = "linux"))]
    let kind = path.parent().and(None);
    file_system(kind)
}

/// `kind` is the number by which Linux knows the file system.
fn file_system(kind: Option<u32>) -> Finding {
    // NFS, SMB in its three versions, and Ceph.
    const NETWORK: [u32; 5] = [0x6969, 0x517b, 0xff53_4d42, 0xfe53_4d42, 0x00c3_6400];
    const TMPFS: u32 = 0x0102_1994;
    const OVERLAY: u32 = 0x794c_7630;
    let others = "nodes on other machines need PostgreSQL";
    match kind {
        Some(kind) if NETWORK.contains(&kind) => {
            finding!(Fail, "SQLite can be corrupted on a network file system; use a local disk, and {others}")
        }
        Some(TMPFS) => finding!(Warn, "the file is in memory, so a reboot loses it; put it on a disk; {others}"),
        Some(OVERLAY) => finding!(Warn, "the file goes when its container does; put it on a volume; {others}"),
        Some(_) => finding!(Ok, "local; {others}"),
        None => finding!(Unknown, "see for yourself that the file is on a local disk; {others}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sqlite_needs_a_local_disk_that_lasts() {
        let verdict = |kind| file_system(Some(kind)).0.to_string();
        let (ext4, nfs, tmpfs, overlay) = (0xef53, 0x6969, 0x0102_1994, 0x794c_7630);
        assert_eq!([ext4, nfs, tmpfs, overlay].map(verdict), ["ok", "FAIL", "warn", "warn"]);
    }
}
