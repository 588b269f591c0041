//! The cards in `unnamed_cards`, which are stored under a digest of their user's id. A restore must know whose they are
//! to rename or erase them, so it compares the digests with those of all ids that either side has.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use sqlx::AssertSqlSafe;

use super::store::Store;
use crate::{
    database::{Connection, Row, Table, text, values},
    features::cards::{UNNAMED_CARDS, unnamed_key},
};

/// The digests that either side has, with their users where those are known.
const CREATE: &str = "CREATE TEMPORARY TABLE card_digests (digest TEXT PRIMARY KEY, user_id TEXT, is_in_backup BIGINT); \
                      CREATE TEMPORARY TABLE known_ids (user_id TEXT PRIMARY KEY)";

static DIGESTS: Table = Table { name: "card_digests", columns: &[text("digest"), text("user_id")], primary_key: 1 };

pub async fn prepare(transaction: &mut Connection) -> Result<()> {
    Ok(transaction.run_script(CREATE).await?)
}

/// Notes some of the backup's rows.
pub async fn gather(transaction: &mut Connection, rows: &[Row]) -> Result<()> {
    Ok(transaction.insert_new(&DIGESTS, &rows.iter().map(|row| [&row[1]]).collect::<Vec<_>>()).await.map(drop)?)
}

/// Call it when `backup_users` has all other users. It adds those whose cards the backup has.
pub async fn find_owners(transaction: &mut Connection, store: &Store) -> Result<()> {
    const BOTH_SIDES: &str = "UPDATE card_digests SET is_in_backup = 1; \
        INSERT INTO card_digests (digest) SELECT DISTINCT digest FROM unnamed_cards WHERE true ON CONFLICT DO NOTHING";
    const PAGE: &str = "SELECT user_id FROM known_ids WHERE user_id > $1 ORDER BY user_id LIMIT 2000";
    const OWNERS: &str = "INSERT INTO backup_users (user_id) SELECT user_id FROM card_digests \
                          WHERE is_in_backup = 1 AND user_id IS NOT NULL ON CONFLICT DO NOTHING";
    transaction.run_script(BOTH_SIDES).await?;
    if transaction.fetch::<(String,)>("SELECT digest FROM card_digests LIMIT 1", values![]).await?.is_empty() {
        return Ok(());
    }
    for ids in store.queries_for_ids().chain(["SELECT user_id AS id FROM backup_users".into()]) {
        let add = format!(
            "INSERT INTO known_ids SELECT DISTINCT id FROM ({ids}) AS ids WHERE id IS NOT NULL ON CONFLICT DO NOTHING"
        );
        transaction.execute(AssertSqlSafe(add), values![]).await?;
    }
    transaction.run_script("ANALYZE known_ids; ANALYZE card_digests").await?;
    let mut after = String::new();
    loop {
        let page = transaction.fetch::<(String,)>(PAGE, values![after]).await?;
        let users: HashMap<_, _> = page.iter().map(|(user,)| (unnamed_key(user).1, user)).collect();
        let found = transaction.select(&DIGESTS, 1, &users.keys().map(|digest| [digest]).collect::<Vec<_>>()).await?;
        let owned: Vec<_> = found.iter().filter_map(|row| users.get_key_value(row[0].as_str()?)).collect();
        transaction.upsert(&DIGESTS, &owned).await?;
        let Some((last,)) = page.last() else { return Ok(transaction.run_script(OWNERS).await?) };
        after = last.clone();
    }
}

/// A query for the known users who have such a card in the database.
pub const STORED_OWNERS: &str =
    "SELECT user_id AS id FROM card_digests WHERE user_id IS NOT NULL AND digest IN (SELECT digest FROM unnamed_cards)";

/// Fails if both sides have a card for an id that neither knows, since that id cannot be given a prefix.
pub async fn check_no_unknown_clash(transaction: &mut Connection) -> Result<()> {
    const COUNT: &str = "SELECT COUNT(*) FROM card_digests \
                         WHERE is_in_backup = 1 AND user_id IS NULL AND digest IN (SELECT digest FROM unnamed_cards)";
    let count = transaction.fetch::<(i64,)>(COUNT, values![]).await?.pop().map_or(0, |(count,)| count);
    ensure!(
        count == 0,
        "for {count} ids, both have a card in {} and nothing that tells the id: \
         have either game's backend write each player's card once, and try again",
        UNNAMED_CARDS.name
    );
    Ok(())
}

/// The users of these rows' digests, where they are known.
pub async fn owners(transaction: &mut Connection, rows: &[Row]) -> Result<HashMap<String, String>> {
    let found = transaction.select(&DIGESTS, 1, &rows.iter().map(|row| [&row[1]]).collect::<Vec<_>>()).await?;
    Ok(found.iter().filter_map(|row| Some((row[0].as_str()?.into(), row[1].as_str()?.into()))).collect())
}
