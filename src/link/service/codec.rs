//! The `Play` stream's codec. Responses come encoded already.

use prost::bytes::{Buf, BufMut};
use tonic::Status;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};

use crate::game::Request;

/// A request with its size in bytes, or why it is none.
pub(super) type Inbound = Result<(Request, usize), String>;

pub(super) fn decode(bytes: &[u8]) -> Inbound {
    Request::read(bytes).map(|request| (request, bytes.len()))
}

#[derive(Clone, Copy)]
pub(super) struct PlayCodec;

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
        let bytes = buffer.copy_to_bytes(buffer.remaining());
        Ok(Some(decode(&bytes)))
    }
}
