//! Reading a `PlayRequest`. Its replies are counted before it is decoded, because two bytes on the
//! wire can be a hundred in memory.

use prost::Message;

use super::pb;

/// Four times the most games that a bot may have at once.
pub(super) const MAX_REPLIES: usize = 16_384;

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

/// The error says what the bot did wrong.
pub fn read_request(bytes: &[u8]) -> Result<pb::PlayRequest, String> {
    let unreadable = |error| format!("it sent a message that is no PlayRequest: {error}");
    if bytes.len() > 2 * MAX_REPLIES {
        let outline = Outline::decode(bytes).map_err(unreadable)?;
        if outline.replies.is_some_and(|list| list.replies.len() > MAX_REPLIES) {
            return Err(format!("it sent more than {MAX_REPLIES} replies in one message"));
        }
    }
    pb::PlayRequest::decode(bytes).map_err(unreadable)
}
