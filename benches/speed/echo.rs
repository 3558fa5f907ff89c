//! The baseline: two processes that pass messages over one tonic stream and do nothing else.

use std::future::{Ready, ready};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use axum::response::IntoResponse;
use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use prost::bytes::{Buf, BufMut, Bytes};
use prost::encoding::{DecodeContext, WireType};
use prost::{DecodeError, Message};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::server::StreamingService;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Endpoint, Server};
use tonic::{Request, Response, Status, Streaming};
use tonic_prost::ProstCodec;

use crate::protocol::pb;

/// The first argument with which this benchmark runs as the echo's other end.
pub const CLIENT: &str = "echo-client";
/// In place of a size: answer real prompts with real replies.
const TYPED: &str = "typed";
const PATH: &str = "/arbiter.v1.PlayService/Play";

const WARM_UP: Duration = Duration::from_millis(500);
const MEASURED: Duration = Duration::from_secs(3);

/// One of a list of messages, which is sent without being copied.
struct Nth<M>(Arc<Vec<M>>, usize);

impl<M: Message> Message for Nth<M> {
    fn encode_raw(&self, buffer: &mut impl BufMut) {
        self.0[self.1].encode_raw(buffer);
    }

    fn encoded_len(&self) -> usize {
        self.0[self.1].encoded_len()
    }

    fn merge_field(
        &mut self,
        _: u32,
        _: WireType,
        _: &mut impl Buf,
        _: DecodeContext,
    ) -> Result<(), DecodeError> {
        unreachable!("it is only sent")
    }

    fn clear(&mut self) {
        unreachable!("it is only sent")
    }
}

/// Sends `in_flight` messages, and then one for each that comes.
#[derive(Clone)]
struct Echo<M> {
    messages: Arc<Vec<M>>,
    in_flight: usize,
    answers: Arc<AtomicU64>,
}

impl<M: Clone + Send + Sync + 'static, A: 'static> StreamingService<A> for Echo<M> {
    type Response = Nth<M>;
    type ResponseStream = BoxStream<'static, Result<Nth<M>, Status>>;
    type Future = Ready<Result<Response<Self::ResponseStream>, Status>>;

    fn call(&mut self, request: Request<Streaming<A>>) -> Self::Future {
        let Self { messages, in_flight, answers } = self.clone();
        let answered = request
            .into_inner()
            .map(move |answer| answer.map(|_| answers.fetch_add(1, Ordering::Relaxed)));
        let indices = stream::iter(0..in_flight as u64).map(Ok).chain(answered);
        let sent = indices.map(move |index| {
            index.map(|nth| Nth(messages.clone(), nth as usize % messages.len()))
        });
        ready(Ok(Response::new(sent.boxed())))
    }
}

/// Sends `messages` to a client process, and returns its answers per second. `answer` tells the
/// client what to answer, and each answer is decoded as an `A`.
fn measure<M, A>(messages: Vec<M>, in_flight: usize, answer: &str) -> Result<f64>
where
    M: Message + Clone + 'static,
    A: Message + Default + 'static,
{
    tokio::runtime::Runtime::new()?.block_on(async {
        let answers = Arc::new(AtomicU64::new(0));
        let echo = Echo { messages: Arc::new(messages), in_flight, answers: answers.clone() };
        let call = move |request: axum::extract::Request| async move {
            tonic::server::Grpc::new(ProstCodec::<Nth<M>, A>::default())
                .streaming(echo, request)
                .await
                .into_response()
        };
        let routes = tonic::service::Routes::from(
            axum::Router::new().route(PATH, axum::routing::post(call)),
        );
        let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into())?.with_nodelay(Some(true));
        let address = incoming.local_addr()?.to_string();
        let mut client = tokio::process::Command::new(std::env::current_exe()?);
        client.args([CLIENT, &address, answer]);
        tokio::spawn(Server::builder().serve_with_incoming(routes, incoming));
        let mut child = client.kill_on_drop(true).spawn()?;

        while answers.load(Ordering::Relaxed) == 0 {
            anyhow::ensure!(child.try_wait()?.is_none(), "the echo's client ended");
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        tokio::time::sleep(WARM_UP).await;
        let before = answers.load(Ordering::Relaxed);
        let start = Instant::now();
        tokio::time::sleep(MEASURED).await;
        let rate =
            (answers.load(Ordering::Relaxed) - before) as f64 / start.elapsed().as_secs_f64();
        child.kill().await?;
        Ok(rate)
    })
}

/// Round trips a second, with `sent` bytes one way and `answered` the other, which nobody reads.
pub fn of_bytes(sent: usize, answered: usize, in_flight: usize) -> Result<f64> {
    measure::<_, ()>(vec![Bytes::from(vec![1; sent])], in_flight, &answered.to_string())
}

/// Round trips a second, with prompts one way and a reply the other, all through prost.
pub fn of_messages(prompts: Vec<pb::Prompt>, in_flight: usize) -> Result<f64> {
    measure::<_, pb::Reply>(prompts, in_flight, TYPED)
}

pub fn client(address: &str, answer: &str) -> Result<()> {
    if answer == TYPED {
        answer_all::<pb::Prompt, _>(address, crate::protocol::usual_reply())
    } else {
        answer_all::<Bytes, _>(address, Bytes::from(vec![1; answer.parse()?]))
    }
}

/// On one thread, as the Rust bot library is.
fn answer_all<M, A>(address: &str, answer: A) -> Result<()>
where
    M: Message + Default + 'static,
    A: Message + Clone + 'static,
{
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let channel = Endpoint::from_shared(format!("http://{address}"))?.connect().await?;
        let mut grpc = tonic::client::Grpc::new(channel);
        grpc.ready().await?;
        let (answers, outgoing) = mpsc::channel(1024);
        let request = Request::new(ReceiverStream::new(outgoing));
        let codec = ProstCodec::<A, M>::default();
        let mut incoming = grpc.streaming(request, PATH.parse()?, codec).await?.into_inner();
        while incoming.message().await?.is_some() {
            answers.send(answer.clone()).await.ok().context("the stream ended")?;
        }
        Ok(())
    })
}
