//! Reading a prompt into the previous prompt's buffers.

use std::sync::Arc;

use prost::Message;
use smallvec::SmallVec;

use super::scanner::Scanner;
use crate::referee::Prompt;
use crate::risk::{
    AttackOption, Battle, CardId, ContinentId, Event, Feats, FortifyRange, Front, Game, Legal,
    MissionId, Move, MoveInRange, Owner, Phase, Progress, Roll, Seat, Status, TerritoryId,
    TradeOption, TurnSoFar, View,
};
use crate::wire::message::from_millis;
use crate::wire::{Coded, Decoded, WireError, pb};

const NO_BOUND: usize = usize::MAX;

fn decode_with_prost(bytes: &[u8]) -> Decoded<pb::Prompt> {
    pb::Prompt::decode(bytes).map_err(|error| WireError(error.to_string()))
}

/// The `game_id` of an encoded `Prompt`.
pub fn game_id_of(bytes: &[u8]) -> Decoded<u32> {
    match Scanner(bytes).optional(1) {
        Some(Some(game_id)) => Ok(game_id),
        // It is 0, which is left out, or else the fields are in another order.
        _ => decode_with_prost(bytes).map(|prompt| prompt.game_id),
    }
}

/// Makes `prompt` what an encoded `Prompt` of `game` says. Anything unusual is left to the
/// generated code: a rejection, talk, a rare event, a later version's field, or damage.
pub fn read_prompt(bytes: &[u8], game: &Arc<Game>, prompt: &mut Prompt) -> Decoded<()> {
    if read_usual_prompt(bytes, game, prompt).is_none() {
        *prompt = decode_with_prost(bytes)?.read(game)?;
    }
    Ok(())
}

pub fn read_usual_prompt(bytes: &[u8], game: &Arc<Game>, prompt: &mut Prompt) -> Option<()> {
    let Prompt {
        decision_id,
        time_left,
        view,
        legal,
        events,
        events_skipped,
        rejection,
        diplomacy,
        encoded_events,
    } = prompt;
    let fields = &mut Scanner(bytes);
    let bounds = Bounds::of(game);
    if !Arc::ptr_eq(&view.game, game) {
        view.game = game.clone();
    }
    fields.number(1)?;
    *decision_id = fields.number(2)?;
    *time_left = fields.optional(3)?.map(from_millis);
    fields.nested(4, |fields| bounds.view(fields, view))??;
    fields.nested(5, |fields| bounds.legal(fields, legal))??;
    events.clear();
    while fields.nested(6, |fields| bounds.event(fields, events))?.is_some() {}
    encoded_events.clear();
    *rejection = None;
    *diplomacy = None;
    *events_skipped = fields.number(8)?;
    fields.0.is_empty().then_some(())
}

/// How many of each thing a game has.
struct Bounds {
    seats: usize,
    territories: usize,
    continents: usize,
    cards: usize,
    missions: usize,
}

#[inline(always)]
fn below(id: u32, count: usize) -> Option<u32> {
    ((id as usize) < count).then_some(id)
}

/// `Some(None)` if the id is absent, and `None` if it is invalid.
#[inline(always)]
fn read_optional<T>(id: Option<u32>, read: impl Fn(u32) -> Option<T>) -> Option<Option<T>> {
    id.map_or(Some(None), |id| read(id).map(Some))
}

#[inline(always)]
fn cleared<T>(list: &mut Vec<T>) -> &mut Vec<T> {
    list.clear();
    list
}

/// Makes the event once there is room for it.
#[inline(always)]
fn add(events: &mut Vec<Event>, event: impl FnOnce() -> Event) {
    events.extend(std::iter::once_with(event));
}

/// By the zigzag code of an owner.
const OWNERS: [Owner; 16] = {
    let mut owners = [Owner::Nobody; 16];
    let mut seat = 0;
    while seat < 8 {
        owners[2 * seat] = Owner::Seat(Seat(seat as u8));
        seat += 1;
    }
    owners[3] = Owner::Neutral;
    owners[5] = Owner::Unknown;
    owners
};

impl Bounds {
    fn of(game: &Game) -> Self {
        Self {
            seats: game.seats().len(),
            territories: game.map().territories().len(),
            continents: game.map().continents().len(),
            cards: game.map().cards().len(),
            missions: game.missions().len(),
        }
    }

    #[inline(always)]
    fn seat(&self, id: u32) -> Option<Seat> {
        below(id, self.seats).map(|id| Seat(id as u8))
    }

    #[inline(always)]
    fn territory(&self, id: u32) -> Option<TerritoryId> {
        below(id, self.territories).map(TerritoryId)
    }

    fn card(&self, id: u32) -> Option<CardId> {
        below(id, self.cards).map(CardId)
    }

    fn mission(&self, id: u32) -> Option<MissionId> {
        below(id, self.missions).map(MissionId)
    }

    #[inline(always)]
    fn is_owner(&self, code: u32) -> bool {
        code < if code.is_multiple_of(2) { 2 * self.seats as u32 } else { 6 }
    }

    #[inline(always)]
    fn owner(&self, code: u32) -> Option<Owner> {
        self.is_owner(code).then(|| OWNERS[code as usize % OWNERS.len()])
    }

    fn territories(&self, fields: &mut Scanner, field: u32) -> Option<Vec<TerritoryId>> {
        let mut ids = Vec::new();
        fields.list(field, self.territories, &mut ids, TerritoryId).map(|()| ids)
    }

    fn set(&self, fields: &mut Scanner, field: u32) -> Option<[CardId; 3]> {
        let mut cards = SmallVec::<[CardId; 3]>::new();
        fields.list(field, self.cards, &mut cards, CardId)?;
        cards[..].try_into().ok()
    }

    fn view(&self, fields: &mut Scanner, view: &mut View) -> Option<()> {
        // Named one by one, so that a new field cannot keep an old value.
        let View {
            game: _,
            seat,
            round,
            turn,
            phase,
            board,
            hand,
            hand_sizes,
            statuses,
            missions,
            claimed,
            sets_traded,
            deck_size,
            discards,
            reserve,
            so_far,
            feats,
            front,
        } = view;
        *seat = self.seat(fields.number(1)?)?;
        *round = fields.number(2)?;
        *turn = self.seat(fields.number(3)?)?;
        *phase = read_optional(fields.optional(4)?, |code| Phase::from_code(code as i32).ok())?;
        fields.nested(5, |codes| {
            let codes = std::mem::take(&mut codes.0).iter().map(|&code| u32::from(code));
            let owners = codes.clone().map(|code| OWNERS[code as usize % OWNERS.len()]);
            cleared(&mut board.owners).extend(owners);
            codes.fold(true, |are_all, code| are_all & self.is_owner(code)).then_some(())
        })??;
        fields.list(6, NO_BOUND, cleared(&mut board.armies), |armies| armies)?;
        fields.list(7, self.cards, cleared(hand), CardId)?;
        fields.list(8, NO_BOUND, cleared(hand_sizes), |size| size)?;
        let status = |code| Status::from_code(code as i32).ok();
        fields.nested(9, |codes| codes.numbers(cleared(statuses), status))??;
        fields.repeated(10, missions, |fields| {
            let mission = self.mission(fields.number(1)?)?;
            Some(Progress { mission, have: fields.number(2)?, need: fields.number(3)? })
        })?;
        fields.repeated(11, claimed, |fields| {
            Some((self.seat(fields.number(1)?)?, self.mission(fields.number(2)?)?))
        })?;
        *sets_traded = fields.number(12)?;
        *deck_size = fields.number(13)?;
        *reserve = fields.number(14)?;
        *so_far = TurnSoFar::default();
        *feats = Feats::default();
        fields.nested(15, |fields| {
            so_far.conquests = fields.number(1)?;
            fields.list(2, self.continents, &mut so_far.continents, ContinentId)?;
            so_far.claimed = fields.flag(3)?;
            so_far.territory_bonus_taken = fields.flag(4)?;
            so_far.deployed = fields.flag(5)?;
            Some(())
        })?;
        fields.nested(16, |fields| {
            feats.starting_territories = fields.number(1)?;
            feats.most_conquests = fields.number(2)?;
            feats.most_continents = fields.number(3)?;
            fields.list(4, self.seats, &mut feats.eliminated, |id| Seat(id as u8))
        })?;
        *front = fields.nested(17, |fields| {
            let (source, target) = self.ends(fields)?;
            Some(Front { source, target, dice: fields.number(3)? })
        })?;
        fields.list(18, self.cards, cleared(discards), CardId)?;
        let lengths = [board.owners.len(), board.armies.len(), hand_sizes.len(), statuses.len()];
        (lengths == [self.territories, self.territories, self.seats, self.seats]).then_some(())
    }

    #[inline(always)]
    fn ends(&self, fields: &mut Scanner) -> Option<(TerritoryId, TerritoryId)> {
        Some((self.territory(fields.number(1)?)?, self.territory(fields.number(2)?)?))
    }

    fn legal(&self, fields: &mut Scanner, legal: &mut Legal) -> Option<()> {
        let Legal {
            picks,
            trades,
            deploy_armies,
            deploy_territories,
            attacks,
            defend_dice,
            move_in,
            fortifies,
            claims,
            done,
        } = legal;
        fields.list(1, self.territories, cleared(picks), TerritoryId)?;
        fields.repeated(2, trades, |fields| {
            let cards = self.set(fields, 1)?;
            let armies = fields.number(2)?;
            Some(TradeOption { cards, armies, bonus_territories: self.territories(fields, 3)? })
        })?;
        *deploy_armies = 0;
        deploy_territories.clear();
        fields.nested(3, |fields| {
            *deploy_armies = fields.number(1)?;
            fields.list(2, self.territories, deploy_territories, TerritoryId)
        })?;
        fields.repeated(4, attacks, |fields| {
            let (source, target) = self.ends(fields)?;
            Some(AttackOption { source, target, dice: fields.number(3)? })
        })?;
        *defend_dice = fields.number(5)?;
        *move_in = fields.nested(6, |fields| {
            let (source, target) = self.ends(fields)?;
            Some(MoveInRange { source, target, least: fields.number(3)?, most: fields.number(4)? })
        })?;
        fields.repeated(7, fortifies, |fields| {
            let sources = self.territories(fields, 1)?;
            Some(FortifyRange { sources, targets: self.territories(fields, 2)? })
        })?;
        fields.list(8, self.missions, cleared(claims), MissionId)?;
        *done = fields.flag(9)?;
        Some(())
    }

    /// Adds one of the kinds that come in most turns. The others are too rare to matter.
    #[inline(always)]
    fn event(&self, event: &mut Scanner, events: &mut Vec<Event>) -> Option<()> {
        let (kind, mut fields) = event.one_of()?;
        let fields = &mut fields;
        // Each is written straight into the list. Copying what was just written stalls a processor.
        match kind {
            1 => {
                let seat = self.seat(fields.number(1)?)?;
                let round = fields.number(2)?;
                let income = fields.optional(3)?;
                add(events, || Event::TurnStarted { seat, round, income });
            }
            2 => {
                let owner = self.owner(fields.number(1)?)?;
                let territory = self.territory(fields.number(2)?)?;
                let armies = fields.number(3)?;
                add(events, || Event::Placed { owner, territory, armies });
            }
            3 => {
                let seat = self.seat(fields.number(1)?)?;
                let cards = self.set(fields, 2)?;
                let armies = fields.number(3)?;
                add(events, || Event::Traded { seat, cards, armies });
            }
            4 => self.battle(fields, events)?,
            5 => {
                let seat = self.seat(fields.number(1)?)?;
                let territory = self.territory(fields.number(2)?)?;
                let defender = self.owner(fields.number(3)?)?;
                add(events, || Event::Conquered { seat, territory, defender });
            }
            6 => {
                let moved = self.moved(fields)?;
                add(events, || Event::MovedIn(moved));
            }
            7 => {
                let moved = self.moved(fields)?;
                add(events, || Event::Fortified(moved));
            }
            9 => {
                let seat = self.seat(fields.number(1)?)?;
                let card = read_optional(fields.optional(2)?, |id| self.card(id))?;
                add(events, || Event::CardDrawn { seat, card });
            }
            _ => return None,
        }
        fields.0.is_empty().then_some(())
    }

    #[inline(always)]
    fn end(&self, fields: &mut Scanner, field: u32) -> Option<Option<TerritoryId>> {
        read_optional(fields.optional(field)?, |id| self.territory(id))
    }

    #[inline(always)]
    fn battle(&self, fields: &mut Scanner, events: &mut Vec<Event>) -> Option<()> {
        let attacker = self.owner(fields.number(1)?)?;
        let defender = self.owner(fields.number(2)?)?;
        let source = self.end(fields, 3)?;
        let target = self.end(fields, 4)?;
        let digits = fields.nested(5, |digits| Some(std::mem::take(&mut digits.0)))?;
        let digits = digits.unwrap_or_default();
        let attacker_lost = fields.number(6)?;
        let defender_lost = fields.number(7)?;
        add(events, || {
            let rolls = SmallVec::new();
            let battle =
                Battle { attacker, defender, source, target, attacker_lost, defender_lost, rolls };
            Event::Battle(battle)
        });
        let Some(Event::Battle(Battle { rolls, .. })) = events.last_mut() else { return None };
        // Most take three bytes.
        rolls.reserve(digits.len() / 3);
        let mut digits = Scanner(digits);
        while !digits.0.is_empty() {
            rolls.push(Roll::from_digits(digits.varint()?)?);
        }
        Some(())
    }

    #[inline(always)]
    fn moved(&self, fields: &mut Scanner) -> Option<Move> {
        Some(Move {
            seat: self.seat(fields.number(1)?)?,
            source: self.end(fields, 2)?,
            target: self.end(fields, 3)?,
            armies: fields.number(4)?,
        })
    }
}
