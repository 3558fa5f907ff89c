//! The protocol as JSON, one message a line, on a bot's standard input and output.

use std::sync::Arc;

use futures_util::StreamExt;
use prost::Message;
use tokio::io::AsyncWriteExt;
use tokio::process::{ChildStdin, ChildStdout};
use tokio_util::codec::{FramedRead, LinesCodec, LinesCodecError};

use super::{Link, Outbound};
use crate::wire::{MAX_MESSAGE_BYTES, pb};

const EXCERPT_CHARS: usize = 80;

/// Carries messages both ways. It then hands `stdin` back, because closing that would kill the
/// bot before it could exit by itself.
pub(crate) async fn relay(
    link: Arc<Link>,
    mut stdin: ChildStdin,
    stdout: ChildStdout,
) -> ChildStdin {
    let mut lines = FramedRead::new(stdout, LinesCodec::new_with_max_length(MAX_MESSAGE_BYTES));
    if let Err(cause) = exchange_messages(&link, &mut stdin, &mut lines).await {
        link.protocol_error(&cause);
    }
    stdin
}

type Lines = FramedRead<ChildStdout, LinesCodec>;

async fn exchange_messages(
    link: &Arc<Link>,
    stdin: &mut ChildStdin,
    lines: &mut Lines,
) -> Result<(), String> {
    let Some((first, _)) = next_request(lines).await? else { return Ok(()) };
    let Ok((mut connection, outbound)) = link.connect(first.into()) else { return Ok(()) };
    let reading = async {
        loop {
            match next_request(lines).await {
                Ok(Some((request, bytes))) => {
                    if !connection.receive(request.into(), bytes).await {
                        return;
                    }
                }
                Ok(None) => return,
                Err(cause) => return connection.protocol_error(&cause),
            }
        }
    };
    tokio::select! {
        () = reading => {}
        () = write(outbound, stdin) => {}
    }
    Ok(())
}

async fn write(mut outbound: Outbound, stdin: &mut ChildStdin) {
    while let Some(Ok(encoded)) = outbound.next().await {
        let response =
            pb::PlayResponse::decode(&encoded[..]).expect("the outbox encodes responses");
        let mut line = serde_json::to_vec(&response).expect("a response is plain data");
        line.push(b'\n');
        if stdin.write_all(&line).await.is_err() {
            return;
        }
    }
}

/// The next message and its size, or `None` at the end. A blank line is an empty message.
async fn next_request(lines: &mut Lines) -> Result<Option<(pb::PlayRequest, usize)>, String> {
    let line = match lines.next().await {
        None => return Ok(None),
        Some(Ok(line)) => line,
        Some(Err(LinesCodecError::MaxLineLengthExceeded)) => {
            return Err("it sent a line of more than 4 MiB".into());
        }
        Some(Err(LinesCodecError::Io(_))) => {
            return Err("its standard output is not UTF-8 text".into());
        }
    };
    let text = line.trim_start_matches('\u{feff}').trim();
    if text.is_empty() {
        return Ok(Some((pb::PlayRequest::default(), line.len())));
    }
    serde_json::from_str(text).map(|request| Some((request, line.len()))).map_err(|error| {
        let excerpt: String = text.chars().take(EXCERPT_CHARS).collect();
        if error.is_data() && text.starts_with('{') {
            format!(
                "it sent JSON that is no PlayRequest: {}, in {excerpt:?}",
                wrong_field(text, &error)
            )
        } else {
            format!(
                "it printed {excerpt:?} on its standard output, which is for the protocol's JSON \
                 alone; send a stray print to standard error instead"
            )
        }
    })
}

/// Reads the line again, this time keeping track of the path.
fn wrong_field(text: &str, error: &serde_json::Error) -> String {
    let mut reader = serde_json::Deserializer::from_str(text);
    let read = serde_path_to_error::deserialize::<_, pb::PlayRequest>(&mut reader);
    let path = read.err().map(|error| error.path().to_string()).unwrap_or_default();
    // That is all that the generated code says of a number.
    if error.to_string().contains("untagged enum") {
        return format!("`{path}` must be a number in its range, such as a whole one from 0");
    }
    format!("at `{path}`, {error}")
}
