//! Lets callers who ask the same question at once share one read of Redis.
//!
//! A caller must see every change that was made before they asked. So they take no answer from a read that was
//! already under way: they wait for it to end, and share the next.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use parking_lot::Mutex;

/// It holds a question only while somebody waits for its answer.
pub struct SharedReads<Question, Answer>(Mutex<HashMap<Question, Asked<Answer>>>);

/// How many callers a question has, and its reads.
type Asked<Answer> = (usize, Arc<Reads<Answer>>);

/// The reads of one question.
struct Reads<Answer> {
    begun: AtomicU64,
    /// The latest answer, with the number of its read. Whoever reads holds the lock meanwhile.
    latest: tokio::sync::Mutex<Option<(u64, Answer)>>,
}

/// Counts as one of a question's callers until it is dropped.
struct Caller<'a, Question: Eq + Hash, Answer> {
    shared: &'a SharedReads<Question, Answer>,
    question: Question,
    reads: Arc<Reads<Answer>>,
}

impl<Question, Answer> Default for SharedReads<Question, Answer> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Question: Clone + Eq + Hash, Answer: Clone> SharedReads<Question, Answer> {
    /// Awaits `read` only if no other caller's read has begun since this call.
    pub async fn get(&self, question: Question, read: impl Future<Output = Answer>) -> Answer {
        let caller = self.enter(question);
        let Reads { begun, latest } = &*caller.reads;
        let too_early = begun.load(Ordering::SeqCst);
        let mut latest = latest.lock().await;
        if let Some((_, answer)) = latest.as_ref().filter(|(number, _)| *number > too_early) {
            return answer.clone();
        }
        // Lets the other tasks that are ready ask too.
        tokio::task::yield_now().await;
        let number = begun.fetch_add(1, Ordering::SeqCst) + 1;
        let answer = read.await;
        *latest = Some((number, answer.clone()));
        answer
    }

    fn enter(&self, question: Question) -> Caller<'_, Question, Answer> {
        let mut questions = self.0.lock();
        let first = || (0, Arc::new(Reads { begun: AtomicU64::new(0), latest: tokio::sync::Mutex::new(None) }));
        let (callers, reads) = questions.entry(question.clone()).or_insert_with(first);
        *callers += 1;
        Caller { shared: self, question, reads: reads.clone() }
    }
}

impl<Question: Eq + Hash, Answer> Drop for Caller<'_, Question, Answer> {
    fn drop(&mut self) {
        let mut questions = self.shared.0.lock();
        match questions.get_mut(&self.question) {
            Some((callers @ 2.., _)) => *callers -= 1,
            _ => drop(questions.remove(&self.question)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};

    use futures::{FutureExt, poll};
    use tokio::sync::oneshot;

    use super::*;

    #[tokio::test]
    async fn those_who_ask_during_a_read_share_the_next_one() {
        let (shared, (finish, finished)) = (SharedReads::default(), oneshot::channel());
        let mut early = shared.get("top", finished.map(Result::unwrap)).boxed();
        assert!(poll!(&mut early).is_pending() && poll!(&mut early).is_pending());
        let (mut late, mut later) = (shared.get("top", ready(2)).boxed(), shared.get("top", ready(3)).boxed());
        assert!(poll!(&mut late).is_pending() && poll!(&mut later).is_pending());

        assert_eq!(shared.get("other", ready(9)).await, 9);
        finish.send(1).unwrap();

        assert_eq!(tokio::join!(early, late, later), (1, 2, 2));
        assert!(shared.0.lock().is_empty());
    }

    #[tokio::test]
    async fn the_next_caller_reads_in_place_of_one_who_gives_up() {
        let shared = SharedReads::default();
        let (mut leaving, mut staying) = (shared.get("top", pending()).boxed(), shared.get("top", ready(2)).boxed());
        assert!(poll!(&mut leaving).is_pending() && poll!(&mut staying).is_pending());
        assert!(poll!(&mut leaving).is_pending());

        drop(leaving);

        assert_eq!(staying.await, 2);
        assert!(shared.0.lock().is_empty());
    }
}
