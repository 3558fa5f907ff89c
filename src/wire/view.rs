//! Views and legal moves.

use std::sync::Arc;

use super::pb::risk as pb;
use super::{Coded, Decoded, Ids, WireError, coded, each, numbers, owner_code};
use crate::risk::{
    AttackOption, Board, Feats, FortifyRange, Front, Game, Legal, MoveInRange, Phase, Progress,
    Status, TradeOption, TurnSoFar, View,
};

coded!(Phase = pb::Phase: Pick, Place, Deploy, Attack, Defend, MoveIn, Fortify, Claim);
coded!(Status = pb::Status: Playing, Eliminated, Forfeited);

impl From<&View> for pb::View {
    fn from(view: &View) -> Self {
        let so_far = || pb::TurnSoFar {
            conquests: view.so_far.conquests,
            continents: view.so_far.continents().iter().map(|id| id.0).collect(),
            claimed: view.so_far.claimed,
            territory_bonus_taken: view.so_far.territory_bonus_taken,
            deployed: view.so_far.deployed,
        };
        let feats = || pb::Feats {
            starting_territories: view.feats.starting_territories,
            most_conquests: view.feats.most_conquests,
            most_continents: view.feats.most_continents,
            eliminated: view.feats.eliminated().iter().map(|seat| seat.0.into()).collect(),
        };
        let missions = view.missions.iter();
        let claimed = view.claimed.iter();
        Self {
            seat: view.seat.0.into(),
            round: view.round,
            turn: view.turn.0.into(),
            phase: view.phase.map_or(0, Coded::code),
            owners: view.board.owners.iter().map(|&owner| owner_code(owner)).collect(),
            armies: view.board.armies.clone(),
            hand: view.hand.iter().map(|card| card.0).collect(),
            hand_sizes: view.hand_sizes.clone(),
            statuses: view.statuses.iter().map(|status| status.code()).collect(),
            missions: missions
                .map(|&Progress { mission, have, need }| pb::MissionProgress {
                    mission: mission.0,
                    have,
                    need,
                })
                .collect(),
            claimed: claimed
                .map(|(seat, mission)| pb::ClaimedMission {
                    seat: seat.0.into(),
                    mission: mission.0,
                })
                .collect(),
            sets_traded: view.sets_traded,
            deck_size: view.deck_size,
            reserve: view.reserve,
            so_far: (view.turn == view.seat).then(so_far),
            feats: (!view.game.missions().is_empty()).then(feats),
            front: view.front.map(|Front { source, target, dice }| pb::Front {
                source: source.0,
                target: target.0,
                dice,
            }),
        }
    }
}

impl pb::View {
    pub(crate) fn read(self, game: &Arc<Game>) -> Decoded<View> {
        let ids = Ids(game);
        let (territories, seats) = (game.map().territories().len(), game.seats().len());
        let lengths =
            [self.owners.len(), self.armies.len(), self.hand_sizes.len(), self.statuses.len()];
        if lengths != [territories, territories, seats, seats] {
            return Err(WireError("a view does not fit its game".into()));
        }
        let (so_far, feats) = (self.so_far.unwrap_or_default(), self.feats.unwrap_or_default());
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

impl From<&Legal> for pb::Legal {
    fn from(legal: &Legal) -> Self {
        let trades = legal.trades.iter().map(|set| pb::TradeOption {
            cards: set.cards.map(|card| card.0).into(),
            armies: set.armies,
            bonus_territories: numbers(&set.bonus_territories),
        });
        let attacks = legal.attacks.iter().map(|&AttackOption { source, target, dice }| {
            pb::AttackOption { source: source.0, target: target.0, dice }
        });
        let fortifies = legal.fortifies.iter().map(|range| pb::FortifyRange {
            sources: numbers(&range.sources),
            targets: numbers(&range.targets),
        });
        Self {
            picks: numbers(&legal.picks),
            trades: trades.collect(),
            deploy: (legal.deploy_armies > 0).then(|| pb::DeployRange {
                armies: legal.deploy_armies,
                territories: numbers(&legal.deploy_territories),
            }),
            attacks: attacks.collect(),
            defend_dice: legal.defend_dice,
            move_in: legal.move_in.map(|MoveInRange { source, target, least, most }| {
                pb::MoveInRange { source: source.0, target: target.0, least, most }
            }),
            fortifies: fortifies.collect(),
            claims: legal.claims.iter().map(|mission| mission.0).collect(),
            done: legal.done,
        }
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
