//! The `Play` stream with no HTTP around it: each message follows its length.

use std::io;
use std::sync::{Arc, Once};

use futures_util::{FutureExt, StreamExt};
use prost::bytes::BytesMut;
use tokio::sync::oneshot;
use tokio_util::codec::LengthDelimitedCodecError;
use tonic::Code;

use super::codec::{Inbound, decode};
use super::{Greeting, PlayService, TOO_LARGE, read, status};
use crate::client::socket::{FrameWriter, split};
use crate::link::CloseReason;
use crate::process::socket::BotConnection;

pub(super) async fn serve(service: PlayService, connection: BotConnection) {
    let BotConnection { stream, permit: _permit } = connection;
    let Ok((mut frames, writer)) = stream.into_std().and_then(split) else { return };
    let first = tokio::select! {
        first = frames.next() => first,
        () = service.registry.clock().sleep(service.hello_limit) => None,
    };
    let Some(first) = first else { return };
    let link = first.ok().and_then(|token| service.registry.find(str::from_utf8(&token).ok()?));
    let Some(link) = link else {
        // Only once, so that no bot can fill the log.
        static WARNED: Once = Once::new();
        return WARNED.call_once(|| {
            tracing::warn!("a first frame on ARBITER_SOCKET was not a bot's ARBITER_TOKEN alone");
        });
    };

    let connector = Arc::new(move |first| link.connect(first));
    let (accepted, greeting) = oneshot::channel();
    let requests = frames.map(request_in);
    // A write fails only when the bot is gone, which reading shows too.
    let writing = write(greeting, writer).map(drop);
    tokio::join!(biased; read(service, connector, requests, accepted), writing);
}

fn request_in(frame: io::Result<BytesMut>) -> Option<Inbound> {
    match frame {
        Ok(bytes) => Some(decode(&bytes)),
        Err(error) => {
            let is_too_large = error.get_ref()?.is::<LengthDelimitedCodecError>();
            is_too_large.then(|| Err(TOO_LARGE.into()))
        }
    }
}

async fn write(greeting: oneshot::Receiver<Greeting>, mut writer: FrameWriter) -> io::Result<()> {
    let reason = match greeting.await {
        Ok(Ok(mut outbound)) => loop {
            match outbound.next().await {
                Some(Ok(response)) => writer.write(&response).await?,
                Some(Err(reason)) => break reason,
                None => break CloseReason::Done,
            }
        },
        Ok(Err(reason)) => reason,
        Err(_) => return Ok(()),
    };
    let status = status(reason);
    // A bot that should dial again sees only a lost connection.
    if status.code() != Code::Unavailable {
        writer.write(b"").await?;
        writer.write(status.message().as_bytes()).await?;
    }
    Ok(())
}
