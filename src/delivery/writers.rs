//! The workers that write outboxes to their sockets.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use tokio::{
    sync::{Mutex, mpsc},
    task::yield_now,
    time::{Instant, sleep},
};

use super::{
    lane::{CrowdPace, Lane, pause_after},
    outbox::{Outbox, WriterQueues},
    transport::WriteHalf,
};
use crate::runtime::{Importance, Supervisor};

/// How long a writer holds its thread. A request and its events may wait this long at each of their steps.
const TIME_SLICE: Duration = Duration::from_micros(250);
/// A pass over fewer sockets than this would not win back what a spool costs.
const SPOOL_SOCKETS: usize = 16;

/// One writer for each lane and each of the runtime's threads. New sockets are spread over the threads' writers.
pub struct Writers {
    queues: Vec<Arc<WriterQueues>>,
    outboxes_made: AtomicUsize,
}

impl Writers {
    pub fn start(supervisor: &Supervisor, outbox_bytes: usize) -> Self {
        let start_lanes = |_| {
            let channels = Lane::ALL.map(|_| mpsc::unbounded_channel());
            let by_lane = channels.each_ref().map(|(sender, _)| sender.clone());
            let (spool, receipts, nanos_writing) = Default::default();
            let queues = Arc::new(WriterQueues { by_lane, outbox_bytes, spool, receipts, nanos_writing });
            for (lane, (_, waiting)) in Lane::ALL.into_iter().zip(channels) {
                let writer =
                    Writer { lane, waiting, pass: VecDeque::new(), time_slice: TIME_SLICE, queues: queues.clone() };
                let writer = Arc::new(Mutex::new(writer));
                supervisor.spawn_worker("socket_writer", Importance::Essential, writer, |writer| async move {
                    writer.lock().await.run().await;
                });
            }
            queues
        };
        let threads = tokio::runtime::Handle::current().metrics().num_workers();
        Self { queues: (0..threads).map(start_lanes).collect(), outboxes_made: AtomicUsize::new(0) }
    }

    pub fn outbox(&self, socket: impl Into<WriteHalf>) -> Arc<Outbox> {
        let index = self.outboxes_made.fetch_add(1, Ordering::Relaxed) % self.queues.len();
        Outbox::new(socket.into(), self.queues[index].clone())
    }
}

/// It outlives a panic, because an outbox that is waiting here does not queue itself again.
struct Writer {
    lane: Lane,
    waiting: mpsc::UnboundedReceiver<Arc<Outbox>>,
    /// The outboxes that the current pass has yet to write.
    pass: VecDeque<Arc<Outbox>>,
    time_slice: Duration,
    queues: Arc<WriterQueues>,
}

impl Writer {
    async fn run(&mut self) {
        let mut pace = CrowdPace::default();
        loop {
            match self.lane {
                Lane::Direct => self.direct_pass().await,
                Lane::Crowd => self.crowd_pass(&mut pace).await,
                Lane::Relay => self.write_pass().await,
            }
            let Some(first) = self.waiting.recv().await else { return };
            // Lets the tasks that are ready queue their frames, so that a reply and its event share a write.
            self.let_others_run().await;
            self.pass.push_back(first);
            self.pass.extend(std::iter::from_fn(|| self.waiting.try_recv().ok()));
        }
    }

    async fn direct_pass(&mut self) {
        let sockets = self.pass.len();
        self.write_pass().await;
        pause_after(sockets).await;
    }

    async fn crowd_pass(&mut self, pace: &mut CrowdPace) {
        let (sockets, began) = (self.pass.len(), Instant::now());
        if sockets >= SPOOL_SOCKETS {
            self.queues.spool.lock().make_room();
        }
        self.write_pass().await;
        if let Some(pause) = pace.pause_after(sockets, began.elapsed()) {
            sleep(pause).await;
        }
        if self.waiting.is_empty() {
            self.queues.spool.lock().close();
        }
    }

    async fn write_pass(&mut self) {
        while !self.pass.is_empty() {
            let began = Instant::now();
            while began.elapsed() < self.time_slice
                && let Some(outbox) = self.pass.pop_front()
            {
                outbox.flush(self.lane);
            }
            self.queues.nanos_writing.fetch_add(began.elapsed().as_nanos() as u64, Ordering::Relaxed);
            if !self.pass.is_empty() {
                self.let_others_run().await;
            }
        }
    }

    /// Reading moves can fill a core by itself. So their writer then runs for as long as all but writers have run.
    async fn let_others_run(&mut self) {
        if !matches!(self.lane, Lane::Relay) {
            return yield_now().await;
        }
        let writing = || Duration::from_nanos(self.queues.nanos_writing.load(Ordering::Relaxed));
        let (began, writing_before) = (Instant::now(), writing());
        yield_now().await;
        self.time_slice = began.elapsed().saturating_sub(writing().saturating_sub(writing_before)).max(TIME_SLICE);
    }
}

#[cfg(test)]
mod tests {
    use std::future::poll_fn;

    use futures::future::{join, join_all};
    use tokio::{
        io::AsyncReadExt,
        net::{TcpSocket, TcpStream},
    };

    use super::*;
    use crate::{delivery::frame::Frame, telemetry::Metrics};

    #[tokio::test]
    async fn sockets_that_fill_up_get_shared_chunks_and_their_own_replies_whole_and_in_order() {
        let writers = Writers::start(&Supervisor::new(&Arc::new(Metrics::new())), 1 << 30);
        let listener = TcpSocket::new_v4().unwrap();
        listener.set_send_buffer_size(50_000).unwrap();
        listener.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let (listener, mut readers) = (listener.listen(1).unwrap(), Vec::new());
        for _ in 0..SPOOL_SOCKETS {
            let client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
            let (_, socket) = listener.accept().await.unwrap().0.into_split();
            socket.writable().await.unwrap();
            readers.push((client, writers.outbox(socket), Vec::new()));
        }

        for round in 0..40 {
            let chunk = Frame::from((0..20_000).map(|n| ((n + round) % 251) as u8).collect::<Vec<_>>());
            for (index, (_, outbox, expected)) in readers.iter_mut().enumerate() {
                let reply = if (index + round) % 7 == 0 { format!("reply {index} {round}") } else { String::new() };
                expected.extend([&chunk[..], reply.as_bytes()].concat());
                outbox.push_if(|_| Some(chunk.clone()), Lane::Crowd);
                outbox.push_if(|_| Some(reply.into_bytes().into()), Lane::Crowd);
            }
        }
        while !readers.iter().all(|(_, outbox, _)| outbox.is_socket_full()) {
            yield_now().await;
        }

        join_all(readers.into_iter().map(async |(mut client, outbox, expected)| {
            let mut received = Vec::new();
            outbox.echo_close(None);
            join(poll_fn(|context| outbox.poll_closed(context)), client.read_to_end(&mut received)).await.1.unwrap();
            assert!(received == [&expected[..], &[0x88, 0]].concat());
        }))
        .await;
    }
}
