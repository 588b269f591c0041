//! Sends a player's waiting results to their connections on this node. A result stays until a pong shows that it was
//! read, since a socket can take writes long after its client has gone.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use futures::FutureExt;
use parking_lot::Mutex;
use tokio::{sync::Notify, time::sleep};

use super::{scripts::Unread, store::Store, types::ResultEvent};
use crate::{
    context::Context,
    redis::AsJson,
    runtime::{Backoff, Importance, Supervisor},
    session::{Session, Sessions},
};

/// How long a result that was read stays for the user's other connections. A node finds a lost publish within 3 s.
const OTHER_CONNECTIONS_WAIT: Duration = Duration::from_secs(5);

struct Sender {
    supervisor: Supervisor,
    sessions: Arc<Sessions>,
    store: Arc<Store>,
    /// By session, what wakes its task. A connection has one only while results wait for it.
    tasks: Mutex<HashMap<u64, Arc<Notify>>>,
}

pub fn start(Context { supervisor, .. }: &Context, sessions: &Arc<Sessions>, store: &Arc<Store>) {
    let sender = Sender {
        supervisor: supervisor.clone(),
        sessions: sessions.clone(),
        store: store.clone(),
        tasks: Mutex::default(),
    };
    supervisor.spawn_worker("result_sender", Importance::Ordinary, Arc::new(sender), Sender::run);
}

impl Sender {
    async fn run(self: Arc<Self>) {
        loop {
            for user in self.sessions.changes.results.take().await {
                let welcomed = self.sessions.of(&user).into_iter().filter(|session| session.is_welcomed());
                welcomed.for_each(|session| self.wake(session));
            }
        }
    }

    fn wake(self: &Arc<Self>, session: Arc<Session>) {
        let mut tasks = self.tasks.lock();
        if let Some(changed) = tasks.get(&session.id()) {
            return changed.notify_one();
        }
        let (this, changed) = (self.clone(), tasks.entry(session.id()).or_default().clone());
        self.supervisor.spawn_task("result_send", async move {
            loop {
                this.send_all(&session, &changed).await;
                // Under the lock, so that no wake-up falls between this check and the removal.
                let mut tasks = this.tasks.lock();
                if changed.notified().now_or_never().is_none() {
                    tasks.remove(&session.id());
                    return;
                }
            }
        });
    }

    /// Returns once no result waits, or the connection has ended.
    async fn send_all(&self, session: &Session, changed: &Notify) {
        let (user, mut backoff) = (&session.user.id, Backoff::default());
        let (mut sent, mut confirmed) = (HashSet::new(), String::new());
        loop {
            let Unread { is_elsewhere, results } = match self.store.read(user, &confirmed).await {
                _ if session.has_ended() => return,
                Ok(unread) if unread.results.is_empty() => return,
                Ok(unread) => unread,
                Err(_) => {
                    backoff.wait().await;
                    continue;
                }
            };
            let receipts = results.iter().map(|AsJson(result)| result.receipt()).collect();
            for AsJson(result) in results {
                if sent.insert(result.receipt()) {
                    session.outbox.send(&ResultEvent::Result { result: result.into_waiting() });
                }
            }
            let mut is_read = false;
            let confirm = async {
                is_read = session.outbox.confirm_read().await;
                if is_read && (is_elsewhere || self.sessions.of(user).iter().any(|other| other.id() != session.id())) {
                    sleep(OTHER_CONNECTIONS_WAIT).await;
                }
            };
            tokio::select! {
                biased;
                () = confirm => {}
                () = changed.notified() => continue,
            }
            if !is_read {
                return;
            }
            confirmed = receipts;
        }
    }
}
