//! Either end of a Unix socket on which each frame follows its length.
//!
//! Tokio's own socket would wake a thread whenever the other end had read something. As two pipes,
//! it is watched for room only while it has none.

use std::io::{self, ErrorKind, IoSlice, Write};
use std::os::unix::net::UnixStream;

use tokio::net::unix::pipe;
use tokio_util::codec::{FramedRead, LengthDelimitedCodec};

use arbiter_risk::wire::MAX_MESSAGE_BYTES;

const READ_BYTES: usize = 64 << 10;

pub(crate) type FrameReader = FramedRead<pipe::Receiver, LengthDelimitedCodec>;

pub(crate) struct FrameWriter(UnixStream);

/// The socket must not block.
pub(crate) fn split(socket: UnixStream) -> io::Result<(FrameReader, FrameWriter)> {
    let reader = pipe::Receiver::from_owned_fd_unchecked(socket.try_clone()?.into())?;
    let codec = LengthDelimitedCodec::builder().max_frame_length(MAX_MESSAGE_BYTES).new_codec();
    Ok((FramedRead::with_capacity(reader, codec, READ_BYTES), FrameWriter(socket)))
}

impl FrameWriter {
    pub(crate) async fn write(&mut self, frame: &[u8]) -> io::Result<()> {
        let length = (frame.len() as u32).to_be_bytes();
        let mut unwritten = &mut [IoSlice::new(&length), IoSlice::new(frame)][..];
        while !unwritten.is_empty() {
            match self.0.write_vectored(unwritten) {
                Ok(written) => IoSlice::advance_slices(&mut unwritten, written),
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.wait_for_room().await?,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    async fn wait_for_room(&self) -> io::Result<()> {
        pipe::Sender::from_owned_fd_unchecked(self.0.try_clone()?.into())?.writable().await
    }
}

#[tokio::test]
async fn a_frame_that_overfills_the_socket_arrives_whole() {
    use tokio_stream::StreamExt;

    let (near, far) = tokio::net::UnixStream::pair().unwrap();
    let (_, mut writer) = split(near.into_std().unwrap()).unwrap();
    let (reader, _) = split(far.into_std().unwrap()).unwrap();
    let largest = Vec::from_iter((0..MAX_MESSAGE_BYTES).map(|at| (at % 251) as u8));
    let frames = [&largest[..], b"", b"last"];
    let writing = async move {
        for frame in frames {
            writer.write(frame).await.unwrap();
        }
    };
    let ((), read) = tokio::join!(writing, reader.map(Result::unwrap).collect::<Vec<_>>());
    assert!(read == frames);
}
