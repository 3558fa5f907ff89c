//! Reading the replies that have an order and nothing else.

use smallvec::SmallVec;

use super::scanner::Scanner;
use crate::risk::{Attack, CardId, MissionId, Order, Placement, TerritoryId};
use crate::wire::order::MAX_PLACEMENTS;
use crate::wire::request::MAX_REPLIES;

/// The fewest bytes that a reply takes once its game is under way.
const USUAL_REPLY_BYTES: usize = 10;

/// What `make` makes of each game id, decision id and order in an encoded `PlayRequest`. `None`
/// leaves the request to the generated code: it is another kind, or has more in it, or is damaged.
pub fn read_usual_replies<T>(bytes: &[u8], make: impl Fn(u32, u32, Order) -> T) -> Option<Vec<T>> {
    let mut request = Scanner(bytes);
    let mut replies = Vec::with_capacity((bytes.len() / USUAL_REPLY_BYTES).min(MAX_REPLIES));
    let read_reply = |fields: &mut Scanner| {
        let game_id = fields.number(1)?;
        let decision_id = fields.number(2)?;
        Some(make(game_id, decision_id, fields.nested(3, order)??))
    };
    request.nested(2, |list| {
        while let Some(reply) = list.nested(1, read_reply)? {
            if replies.len() == MAX_REPLIES {
                return None;
            }
            replies.push(reply);
        }
        Some(())
    })??;
    request.0.is_empty().then_some(replies)
}

#[inline(always)]
fn territory(fields: &mut Scanner, field: u32) -> Option<TerritoryId> {
    fields.optional(field)?.map(TerritoryId)
}

#[inline]
fn order(message: &mut Scanner) -> Option<Order> {
    let (kind, mut fields) = message.one_of()?;
    let fields = &mut fields;
    let order = match kind {
        1 => Order::Pick(territory(fields, 1)?),
        2 => {
            let mut cards = SmallVec::<[CardId; 3]>::new();
            fields.list(1, usize::MAX, &mut cards, CardId)?;
            let bonus_territory = fields.optional(2)?.map(TerritoryId);
            Order::Trade { cards: cards[..].try_into().ok()?, bonus_territory }
        }
        3 => {
            let mut placements = Vec::new();
            fields.repeated(1, &mut placements, |fields| {
                Some(Placement { territory: territory(fields, 1)?, armies: fields.number(2)? })
            })?;
            (placements.len() <= MAX_PLACEMENTS).then_some(Order::Deploy(placements))?
        }
        4 => Order::Attack(Attack {
            source: territory(fields, 1)?,
            target: territory(fields, 2)?,
            dice: fields.optional(3)?,
            floor: fields.optional(4)?,
            move_in: fields.optional(5)?,
        }),
        5 => Order::Defend(fields.number(1)?),
        6 => Order::MoveIn(fields.number(1)?),
        7 => Order::Fortify {
            source: territory(fields, 1)?,
            target: territory(fields, 2)?,
            armies: fields.number(3)?,
        },
        8 => Order::Claim(MissionId(fields.optional(1)??)),
        9 => Order::Done,
        _ => return None,
    };
    fields.0.is_empty().then_some(order)
}
