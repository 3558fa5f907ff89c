//! What a bot sends. It is read before its games are known.

use arbiter_risk::risk::Order;

use super::{Kind, Reply};
use crate::wire::pb::play_request;
use crate::wire::{pb, read_request, read_usual_replies};

/// A `PlayRequest`.
#[derive(Debug)]
pub(crate) enum Request {
    Replies(Vec<SentReply>),
    Other(Option<play_request::Kind>),
}

/// A reply on its way to its game. It is copied often, so the usual one is kept small.
#[derive(Debug)]
pub(crate) struct SentReply {
    pub game_id: u32,
    pub decision_id: u32,
    contents: Contents,
}

#[derive(Debug)]
enum Contents {
    Order(Order),
    Any(Box<Reply>),
}

impl Request {
    /// The error says what the bot did wrong.
    pub(crate) fn read(bytes: &[u8]) -> Result<Self, String> {
        let usual = read_usual_replies(bytes, |game_id, decision_id, order| SentReply {
            game_id,
            decision_id,
            contents: Contents::Order(order),
        });
        match usual {
            Some(replies) => Ok(Self::Replies(replies)),
            None => read_request(bytes).map(Self::from),
        }
    }
}

impl From<pb::PlayRequest> for Request {
    fn from(request: pb::PlayRequest) -> Self {
        match request.kind {
            Some(play_request::Kind::Replies(list)) => {
                Self::Replies(list.replies.into_iter().map(SentReply::from).collect())
            }
            other => Self::Other(other),
        }
    }
}

impl From<pb::Reply> for SentReply {
    fn from(reply: pb::Reply) -> Self {
        let pb::Reply { game_id, decision_id, .. } = reply;
        Self { game_id, decision_id, contents: Contents::Any(Box::new(Reply::read(reply))) }
    }
}

impl From<SentReply> for Reply {
    fn from(sent: SentReply) -> Self {
        match sent.contents {
            Contents::Order(order) => Self(Kind::Risk(order.into())),
            Contents::Any(reply) => *reply,
        }
    }
}
