//! Sends the same bytes to many sockets without copying them for each.
//!
//! An ordinary write makes the kernel allocate pages and copy into them, which is most of what a very busy channel
//! costs. So shared chunks are copied once, into a file in memory, and `sendfile` lends its pages to each socket.

use std::{
    fs::File,
    io::{self, ErrorKind},
    ops::Range,
    os::unix::fs::FileExt,
};

use tokio::{io::Interest, net::TcpStream};

use super::frame::Frame;

/// For less than this, a copy is as cheap.
pub const MIN_BYTES: usize = 8 * 1024;
const MAX_BYTES: u64 = 4 << 20;
const MAX_CHUNKS: usize = 512;

/// Closed at first.
#[derive(Default)]
pub struct Spool {
    /// Only ever appended to, because sockets hold its pages until their readers have acknowledged them.
    file: Option<File>,
    /// Each chunk in the file, and where it ends. A chunk is known by its address, which stays its own while it is held.
    chunks: Vec<(Frame, u64)>,
    /// 0 while it is closed.
    capacity: u64,
}

impl Spool {
    /// Opens it, or starts again with a new file if it is half full.
    pub fn make_room(&mut self) {
        if self.bytes() >= self.capacity / 2 || self.chunks.len() >= MAX_CHUNKS / 2 {
            // Writing past the limit on a file's size would end the process.
            let size_limit = rlimit::Resource::FSIZE.get_soft().unwrap_or(0);
            *self = Self { capacity: MAX_BYTES.min(size_limit), ..Self::default() };
        }
    }

    pub fn close(&mut self) {
        *self = Self::default();
    }

    pub fn is_open(&self) -> bool {
        self.capacity > 0
    }

    /// Sends some of the first `chunks`, and says how many bytes. None if the caller should write them itself.
    pub fn try_send<'a>(
        &mut self,
        socket: &TcpStream,
        chunks: impl Iterator<Item = &'a Frame>,
    ) -> Option<io::Result<usize>> {
        let range = self.place(chunks).filter(|range| range.end - range.start >= MIN_BYTES as u64)?;
        let file = self.file.as_ref()?;
        match socket.try_io(Interest::WRITABLE, || send_file(socket, file, range)) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => Some(Err(error)),
            // If the fault is the socket's, an ordinary write meets it too.
            sent => sent.ok().filter(|&bytes| bytes > 0).map(Ok),
        }
    }

    /// Where the first of `chunks` is in the file, with as many of the others as follow it there.
    fn place<'a>(&mut self, mut chunks: impl Iterator<Item = &'a Frame>) -> Option<Range<u64>> {
        let is_same = |one: &[u8], other: &[u8]| std::ptr::eq(one, other);
        // The front may be half written, and is then the end of a chunk.
        let front = chunks.next()?;
        let ends_with_front = |kept: &[u8]| is_same(&kept[kept.len().saturating_sub(front.len())..], front);
        let found = self.chunks.iter().rposition(|(kept, _)| ends_with_front(kept));
        let first = found.or_else(|| self.append(front).then(|| self.chunks.len() - 1))?;
        let is_placed = |(chunk, index): &(&Frame, usize)| match self.chunks.get(*index) {
            Some((kept, _)) => is_same(kept, chunk),
            None => self.append(chunk),
        };
        let last = first + chunks.zip(first + 1..).take_while(is_placed).count();
        Some(self.chunks[first].1 - front.len() as u64..self.chunks[last].1)
    }

    fn bytes(&self) -> u64 {
        self.chunks.last().map_or(0, |&(_, end)| end)
    }

    fn append(&mut self, chunk: &Frame) -> bool {
        let start = self.bytes();
        let end = start + chunk.len() as u64;
        if chunk.is_unique() || end > self.capacity || self.chunks.len() == MAX_CHUNKS {
            return false;
        }
        self.file = self.file.take().or_else(|| memory_file().ok());
        if self.file.as_ref().is_none_or(|file| file.write_all_at(chunk, start).is_err()) {
            self.capacity = 0;
            return false;
        }
        self.chunks.push((chunk.clone(), end));
        true
    }
}

#[cfg(target_os = "linux")]
fn memory_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("lobbyd-spool", rustix::fs::MemfdFlags::CLOEXEC)?.into())
}

#[cfg(target_os = "linux")]
fn send_file(socket: &TcpStream, file: &File, Range { mut start, end }: Range<u64>) -> io::Result<usize> {
    let bytes = (end - start) as usize;
    Ok(rustix::fs::sendfile(socket, file, Some(&mut start), bytes)?)
}

#[cfg(not(target_os = "linux"))]
fn memory_file() -> io::Result<File> {
    Err(ErrorKind::Unsupported.into())
}

#[cfg(not(target_os = "linux"))]
fn send_file(_: &TcpStream, _: &File, _: Range<u64>) -> io::Result<usize> {
    Err(ErrorKind::Unsupported.into())
}

#[cfg(target_os = "linux")]
#[cfg(test)]
mod tests {
    use tokio::{io::AsyncReadExt, net::TcpListener};

    use super::*;

    /// The client's end, and the node's.
    async fn connect() -> (TcpStream, TcpStream) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let (socket, _) = listener.accept().await.unwrap();
        socket.writable().await.unwrap();
        (client, socket)
    }

    fn open() -> Spool {
        let mut spool = Spool::default();
        spool.make_room();
        spool
    }

    /// Static bytes count as shared.
    fn shared(byte: u8, length: usize) -> Frame {
        Frame::from_static(vec![byte; length].leak())
    }

    #[tokio::test]
    async fn sockets_at_different_places_share_one_copy_which_outlives_the_spool() {
        let [a, b, c] = [b'a', b'b', b'c'].map(|byte| shared(byte, 5000));
        let reply = Frame::from(b"for one socket".to_vec());
        let (mut spool, mut readers) = (open(), Vec::new());

        for chunks in [vec![&a, &b], vec![&b, &c, &reply], vec![&a, &b, &a]] {
            let (client, socket) = connect().await;
            assert_eq!(spool.try_send(&socket, chunks.iter().copied()).unwrap().unwrap(), 10_000);
            readers.push((client, [&chunks[0][..], chunks[1]].concat()));
        }
        assert_eq!(spool.file.as_ref().unwrap().metadata().unwrap().len(), 15_000);
        drop(spool);

        for (mut client, expected) in readers {
            let mut received = Vec::new();
            client.read_to_end(&mut received).await.unwrap();
            assert!(received == expected);
        }
    }

    #[tokio::test]
    async fn a_half_written_chunk_goes_on_from_where_it_stopped() {
        let chunk = Frame::from((0..20_000).map(|n| (n % 251) as u8).collect::<Vec<_>>());
        let (rest, mut spool, (mut client, socket)) = (chunk.slice(7000..), open(), connect().await);

        for chunk in [&chunk, &rest] {
            spool.try_send(&socket, [chunk].into_iter()).unwrap().unwrap();
        }

        drop(socket);
        let mut received = Vec::new();
        client.read_to_end(&mut received).await.unwrap();
        assert!(received == [chunk, rest].concat());
        assert_eq!(spool.bytes(), 20_000);
    }

    #[tokio::test]
    async fn what_is_small_or_unshared_or_does_not_fit_is_left_to_the_caller() {
        let (_client, socket) = connect().await;

        for chunk in [shared(0, MIN_BYTES - 1), vec![0; MIN_BYTES].into(), shared(0, MAX_BYTES as usize + 1)] {
            assert!(open().try_send(&socket, [&chunk].into_iter()).is_none());
        }
        assert!(Spool::default().try_send(&socket, [&shared(0, MIN_BYTES)].into_iter()).is_none());
    }

    #[tokio::test]
    async fn a_file_that_takes_no_bytes_leaves_everything_to_the_caller() {
        let (_client, socket) = connect().await;
        let mut spool = Spool { file: Some(File::open("/dev/null").unwrap()), ..open() };

        assert!(spool.try_send(&socket, [&shared(0, MIN_BYTES)].into_iter()).is_none());
        assert_eq!((spool.capacity, spool.chunks.len()), (0, 0));
    }

    #[tokio::test]
    async fn a_full_socket_says_that_it_would_block() {
        let (_client, socket) = connect().await;
        let (mut spool, chunk) = (open(), shared(0, 1 << 20));

        let refusal = (0..1000).find_map(|_| spool.try_send(&socket, [&chunk].into_iter()).unwrap().err());

        assert_eq!(refusal.unwrap().kind(), ErrorKind::WouldBlock);
    }
}
