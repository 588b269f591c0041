//! Waiting for the database to have what Redis has, and the ways in which Redis loses data.

use super::stack::Stack;
use super::wait::eventually;

/// Each partition that is open and has no changes waiting, with the version that it says the database has.
const SETTLED: &str = "local settled = {} \
    for _, key in ipairs(redis.call('KEYS', '*}:sql')) do \
      local status, applied, writing = unpack(redis.call('HMGET', key, 'status', 'applied', 'writing')) \
      if status == 'ready' and not writing and redis.call('EXISTS', key .. ':changed') == 0 then \
        settled[#settled + 1] = string.match(key, '{(.*)}') .. ' ' .. applied \
      end \
    end \
    return settled";

/// What [`Stack::lose`] does to Redis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    /// Every key goes, and the connections stay.
    Everything,
    /// It restarts from its last snapshot, which the database's journal still reaches.
    Recent,
    /// It restarts from its last snapshot, which is older than the journal.
    Old,
}

impl Stack {
    /// Waits until Redis and the database have the same: nothing is left to write, copy, load or repair.
    pub async fn is_recorded(&self) {
        const STORED: &str = "SELECT tag || ' ' || version || \
                              CASE WHEN is_copied + is_repaired = 2 THEN '' ELSE ' busy' END FROM partitions";
        eventually("the database has what Redis has", async || {
            let mut in_redis = self.redis.query_each::<Vec<String>>(&["EVAL", SETTLED, "0"]).await.concat();
            let mut stored: Vec<String> = serde_json::from_value(self.database().column(STORED).await).unwrap();
            in_redis.sort();
            stored.sort();
            !stored.is_empty() && in_redis == stored && self.redis.keys("*{audit}:entries").await.is_empty()
        })
        .await;
    }

    /// Has Redis make the snapshot that a later loss takes it back to.
    pub async fn take_snapshot(&self) {
        self.is_recorded().await;
        self.redis.save().await;
    }

    /// Waits for the database to have everything, and then has Redis lose data. It does not wait for the load.
    pub async fn lose(&mut self, loss: Loss) {
        self.is_recorded().await;
        if loss == Loss::Everything {
            return self.redis.run(&["FLUSHALL"]).await;
        }
        self.redis.crash();
        if loss == Loss::Old {
            self.database().run("UPDATE partitions SET journal_from = version; DELETE FROM journal").await;
        }
        self.redis.start_again().await;
    }
}
