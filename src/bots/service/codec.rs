//! The `Play` stream's codec. Responses come encoded already, and a request is sized up before
//! it is decoded, because two bytes on the wire can be a hundred in memory.

use prost::Message;
use prost::bytes::{Buf, BufMut};
use tonic::Status;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};

use crate::wire::pb;

/// Four times the most games that a bot may have at once.
const MAX_REPLIES: usize = 16_384;

/// A request with its size in bytes, or why it is none.
pub(super) type Inbound = Result<(pb::PlayRequest, usize), String>;

#[derive(Clone, Copy)]
pub(super) struct PlayCodec;

/// A `PlayRequest` in which each reply takes no memory.
#[derive(Message)]
struct Outline {
    #[prost(message, optional, tag = "2")]
    replies: Option<RepliesOutline>,
}

#[derive(Message)]
struct RepliesOutline {
    #[prost(message, repeated, tag = "1")]
    replies: Vec<()>,
}

pub(super) fn decode(bytes: &[u8]) -> Inbound {
    let unreadable = |error| format!("it sent a message that is no PlayRequest: {error}");
    if bytes.len() > 2 * MAX_REPLIES {
        let outline = Outline::decode(bytes).map_err(unreadable)?;
        if outline.replies.is_some_and(|list| list.replies.len() > MAX_REPLIES) {
            return Err(format!("it sent more than {MAX_REPLIES} replies in one message"));
        }
    }
    Ok((pb::PlayRequest::decode(bytes).map_err(unreadable)?, bytes.len()))
}

impl Codec for PlayCodec {
    type Encode = Vec<u8>;
    type Decode = Inbound;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        *self
    }

    fn decoder(&mut self) -> Self {
        *self
    }
}

impl Encoder for PlayCodec {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, response: Vec<u8>, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put_slice(&response);
        Ok(())
    }
}

impl Decoder for PlayCodec {
    type Item = Inbound;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Inbound>, Status> {
        Ok(Some(decode(&buffer.copy_to_bytes(buffer.remaining()))))
    }
}
