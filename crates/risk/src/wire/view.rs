//! Views and legal moves.

use std::sync::Arc;

use super::pb::risk as pb;
use super::{Coded, Decoded, Ids, WireError, coded, each};
use crate::risk::{
    AttackOption, Board, Feats, FortifyRange, Front, Game, Legal, MoveInRange, Phase, Progress,
    Status, TradeOption, TurnSoFar, View,
};

coded!(Phase = pb::Phase: Pick, Place, Deploy, Attack, Defend, MoveIn, Fortify, Claim);
coded!(Status = pb::Status: Playing, Eliminated, Forfeited);

impl pb::View {
    /// Checks the view against its game.
    pub fn read(self, game: &Arc<Game>) -> Decoded<View> {
        let ids = Ids(game);
        let territories = game.map().territories().len();
        let seats = game.seats().len();
        let lengths =
            [self.owners.len(), self.armies.len(), self.hand_sizes.len(), self.statuses.len()];
        if lengths != [territories, territories, seats, seats] {
            return Err(WireError("a view does not fit its game".into()));
        }
        let so_far = self.so_far.unwrap_or_default();
        let feats = self.feats.unwrap_or_default();
        let front = |pb::Front { source, target, dice }| {
            Ok(Front { source: ids.territory(source)?, target: ids.territory(target)?, dice })
        };
        let mut owners = Vec::with_capacity(territories);
        for code in self.owners {
            owners.push(ids.owner(code)?);
        }
        Ok(View {
            game: game.clone(),
            seat: ids.seat(self.seat)?,
            round: self.round,
            turn: ids.seat(self.turn)?,
            phase: (self.phase != 0).then(|| Phase::from_code(self.phase)).transpose()?,
            board: Board { owners, armies: self.armies },
            hand: each(self.hand, |id| ids.card(id))?,
            hand_sizes: self.hand_sizes,
            statuses: each(self.statuses, Status::from_code)?,
            missions: each(self.missions, |pb::MissionProgress { mission, have, need }| {
                Ok(Progress { mission: ids.mission(mission)?, have, need })
            })?,
            claimed: each(self.claimed, |claim| {
                Ok((ids.seat(claim.seat)?, ids.mission(claim.mission)?))
            })?,
            sets_traded: self.sets_traded,
            deck_size: self.deck_size,
            discards: each(self.discards, |id| ids.card(id))?,
            reserve: self.reserve,
            so_far: TurnSoFar {
                conquests: so_far.conquests,
                claimed: so_far.claimed,
                territory_bonus_taken: so_far.territory_bonus_taken,
                deployed: so_far.deployed,
                continents: each(so_far.continents, |id| ids.continent(id))?.into(),
            },
            feats: Feats {
                starting_territories: feats.starting_territories,
                most_conquests: feats.most_conquests,
                most_continents: feats.most_continents,
                eliminated: each(feats.eliminated, |id| ids.seat(id))?.into(),
            },
            front: self.front.map(front).transpose()?,
        })
    }
}

impl Ids<'_> {
    pub(super) fn legal(self, legal: pb::Legal) -> Decoded<Legal> {
        let deploy = legal.deploy.unwrap_or_default();
        let move_in = |pb::MoveInRange { source, target, least, most }| {
            Ok(MoveInRange {
                source: self.territory(source)?,
                target: self.territory(target)?,
                least,
                most,
            })
        };
        Ok(Legal {
            picks: self.territories(legal.picks)?,
            trades: each(legal.trades, |set| {
                let bonus_territories = self.territories(set.bonus_territories)?;
                Ok(TradeOption {
                    cards: self.set(&set.cards)?,
                    armies: set.armies,
                    bonus_territories,
                })
            })?,
            deploy_armies: deploy.armies,
            deploy_territories: self.territories(deploy.territories)?,
            attacks: each(legal.attacks, |pb::AttackOption { source, target, dice }| {
                Ok(AttackOption {
                    source: self.territory(source)?,
                    target: self.territory(target)?,
                    dice,
                })
            })?,
            defend_dice: legal.defend_dice,
            move_in: legal.move_in.map(move_in).transpose()?,
            fortifies: each(legal.fortifies, |range| {
                Ok(FortifyRange {
                    sources: self.territories(range.sources)?,
                    targets: self.territories(range.targets)?,
                })
            })?,
            claims: each(legal.claims, |id| self.mission(id))?,
            done: legal.done,
        })
    }
}
