//! Writes every table as it was at one moment.

use std::{
    fs::{self, File, OpenOptions},
    io::Write,
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    pin::pin,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use futures::{FutureExt, TryStreamExt};
use tokio::time::sleep;

use super::{
    file::{Header, Writer, is_backup},
    store::{STATEMENT_DEADLINE, Store},
};
use crate::{
    clock,
    database::SCHEMA_VERSION,
    recorder::{Identity, PARTITIONS},
};

/// By then the nodes have written every change that was made before the backup began.
const WRITE_BEHIND: Duration = Duration::from_secs(2);
const UNUSED: &str = "no node has used this database, so it has nothing to back up: is database.url right?";

/// Gives the number of rows.
pub async fn back_up(store: &Store, out: impl Write) -> Result<u64> {
    // It does not migrate, because older nodes may be running.
    let schema = store.database.inspect().await?.schema;
    ensure!(schema > 0, UNUSED);
    ensure!(
        schema == SCHEMA_VERSION,
        "the database has schema version {schema}, and this lobbyd has {SCHEMA_VERSION}: \
         use the version of lobbyd that the nodes run"
    );
    Identity::read(&mut store.database.connect().await?).await?.context(UNUSED)?;
    tokio::try_join!(store.wait_until_copied(), sleep(WRITE_BEHIND).map(Ok))?;

    let taken_at = clock::unix_ms();
    let mut snapshot = store.database.begin_snapshot().await?.with_deadline(STATEMENT_DEADLINE);
    let Identity { id, generation } = Identity::read(&mut snapshot).await?.context(UNUSED)?;
    let mut writer = Writer::begin(out, &Header::new(id, generation, taken_at))?;
    for table in [&PARTITIONS].into_iter().chain(store.tables()) {
        writer.begin_table(table)?;
        let mut rows = pin!(snapshot.select_all(table)?);
        while let Some(row) = rows.try_next().await? {
            writer.row(&row)?;
        }
    }
    writer.finish()
}

/// The file gets its name only once it is whole and on disk, so a failure leaves an earlier backup as it was.
pub async fn back_up_to_file(store: &Store, path: &Path) -> Result<u64> {
    if let Ok(found) = path.metadata() {
        let may_go = found.is_file() && (found.len() == 0 || is_backup(path)?);
        ensure!(may_go, "{} exists and is not a backup, so it will not be replaced", path.display());
    }
    // Renaming onto a link would replace the link.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let partial = Partial(path.with_added_extension(format!("{:08x}.partial", rand::random::<u32>())));
    let file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(&partial.0);
    let file = file.with_context(|| format!("cannot write {}", path.display()))?;
    let rows = back_up(store, &file).await?;
    file.sync_all()?;
    fs::rename(&partial.0, &path)?;
    // Some file systems cannot sync a folder.
    path.parent().and_then(|folder| File::open(folder).ok()).map(|folder| folder.sync_all());
    Ok(rows)
}

/// Removes a file that was not finished.
struct Partial(PathBuf);

impl Drop for Partial {
    fn drop(&mut self) {
        fs::remove_file(&self.0).ok();
    }
}
