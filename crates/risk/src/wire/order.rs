//! Orders and rejections.

use super::pb::risk as pb;
use super::pb::risk::order::Kind;
use super::{Coded, Decoded, coded};
use crate::risk::{
    Attack, CardId, MissionId, Order, Placement, Rejection, RejectionCode, TerritoryId,
};

coded!(RejectionCode = pb::RejectionCode: Malformed, WrongPhase, UnknownTerritory, WrongOwner,
    NotConnected, BadArmies, BadDice, CardNotHeld, BadSet, MustTrade, BadClaim);

/// Two for each territory of the largest map: more can only be an attempt to swell the replay.
pub(super) const MAX_PLACEMENTS: usize = 8192;

fn given(field: Option<u32>, name: &str) -> Result<u32, Rejection> {
    field.ok_or_else(|| RejectionCode::Malformed.because(format!("the order must set `{name}`")))
}

fn territory(field: Option<u32>, name: &str) -> Result<TerritoryId, Rejection> {
    given(field, name).map(TerritoryId)
}

impl pb::Order {
    /// Checks the order's shape. Whether its numbers are legal is for the rules to say.
    pub fn read(self) -> Result<Order, Rejection> {
        let malformed = |message: String| Err(RejectionCode::Malformed.because(message));
        Ok(match self.kind {
            None => return malformed("the reply has no order; set one kind of `order`".into()),
            Some(Kind::Pick(pick)) => Order::Pick(territory(pick.territory, "pick.territory")?),
            Some(Kind::Trade(trade)) => match trade.cards[..] {
                [a, b, c] => Order::Trade {
                    cards: [a, b, c].map(CardId),
                    bonus_territory: trade.bonus_territory.map(TerritoryId),
                },
                _ => return malformed(format!("a trade names 3 cards, not {}", trade.cards.len())),
            },
            Some(Kind::Deploy(deploy)) if deploy.placements.len() > MAX_PLACEMENTS => {
                return malformed(format!(
                    "a deploy order has at most {MAX_PLACEMENTS} placements"
                ));
            }
            Some(Kind::Deploy(deploy)) => {
                let placement = |put: pb::Placement| {
                    Ok(Placement {
                        territory: territory(put.territory, "placement.territory")?,
                        armies: put.armies,
                    })
                };
                Order::Deploy(
                    deploy.placements.into_iter().map(placement).collect::<Result<_, _>>()?,
                )
            }
            Some(Kind::Attack(pb::Attack { source, target, dice, floor, move_in })) => {
                let source = territory(source, "attack.source")?;
                let target = territory(target, "attack.target")?;
                Order::Attack(Attack { source, target, dice, floor, move_in })
            }
            Some(Kind::Defend(defend)) => Order::Defend(defend.dice),
            Some(Kind::MoveIn(move_in)) => Order::MoveIn(move_in.armies),
            Some(Kind::Fortify(fortify)) => Order::Fortify {
                source: territory(fortify.source, "fortify.source")?,
                target: territory(fortify.target, "fortify.target")?,
                armies: fortify.armies,
            },
            Some(Kind::Claim(claim)) => {
                Order::Claim(MissionId(given(claim.mission, "claim.mission")?))
            }
            Some(Kind::Done(_)) => Order::Done,
        })
    }
}

impl From<&Rejection> for pb::Rejection {
    fn from(rejection: &Rejection) -> Self {
        Self { code: rejection.code.code(), message: rejection.message.clone() }
    }
}

impl pb::Rejection {
    pub(crate) fn read(self) -> Decoded<Rejection> {
        Ok(RejectionCode::from_code(self.code)?.because(self.message))
    }
}
