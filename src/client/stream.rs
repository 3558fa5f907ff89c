//! The `Play` stream, with its prompts and replies left as bytes for `wire` to take directly.

use prost::Message;
use prost::bytes::{BufMut, Bytes};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::codec::{Codec, EncodeBuf, Encoder};
use tonic::codegen::http::uri::PathAndQuery;
use tonic::transport::Channel;
use tonic::{Request, Status, Streaming};
use tonic_prost::ProstDecoder;

use super::Dialler;
use arbiter_risk::wire::pb;

/// A `PlayResponse` whose prompts are still encoded.
#[derive(Message)]
pub(super) struct RawResponse {
    #[prost(message, optional, tag = "1")]
    pub welcome: Option<pb::Welcome>,
    #[prost(message, optional, tag = "2")]
    pub updates: Option<RawUpdates>,
    #[prost(message, optional, tag = "3")]
    pub ping: Option<pb::Ping>,
}

#[derive(Message)]
pub(super) struct RawUpdates {
    #[prost(message, repeated, tag = "1")]
    pub starts: Vec<pb::GameStart>,
    #[prost(bytes = "bytes", repeated, tag = "2")]
    pub prompts: Vec<Bytes>,
    #[prost(message, repeated, tag = "3")]
    pub ends: Vec<pb::GameEnd>,
}

/// Makes the call, which sends the encoded `PlayRequest`s that come from `requests`.
pub(super) async fn open(
    dialler: &Dialler,
    channel: Channel,
    requests: mpsc::Receiver<Vec<u8>>,
) -> Result<Streaming<RawResponse>, Status> {
    let mut grpc = tonic::client::Grpc::new(channel);
    grpc.ready().await.map_err(|error| Status::unavailable(error.to_string()))?;
    let request: Request<_> = dialler.request(ReceiverStream::new(requests));
    let path = PathAndQuery::from_static("/arbiter.v1.PlayService/Play");
    Ok(grpc.streaming(request, path, PlayCodec).await?.into_inner())
}

struct PlayCodec;

impl Codec for PlayCodec {
    type Encode = Vec<u8>;
    type Decode = RawResponse;
    type Encoder = Self;
    type Decoder = ProstDecoder<RawResponse>;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self::Decoder {
        ProstDecoder::default()
    }
}

impl Encoder for PlayCodec {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, request: Vec<u8>, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put_slice(&request);
        Ok(())
    }
}
