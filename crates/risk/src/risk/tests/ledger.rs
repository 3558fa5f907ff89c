//! A second account of a game, kept from its events alone and checked against the rules.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::risk::*;

pub(super) struct Ledger {
    game: Arc<Game>,
    pub board: Board,
    hands: Vec<BTreeSet<CardId>>,
    reserves: Vec<u32>,
    deck: BTreeSet<CardId>,
    discards: BTreeSet<CardId>,
    missions: Vec<Vec<MissionId>>,
    statuses: Vec<Status>,
    sets: u32,
    turn: Turn,
    /// The dice that the attacker rolled last.
    dice: u32,
    /// The territories on the set that was just traded, if it earns a bonus on one.
    bonus_due: Vec<TerritoryId>,
}

#[derive(Default)]
struct Turn {
    round: u32,
    seat: Seat,
    conquered: bool,
    drew: bool,
    claimed: bool,
    fortified: bool,
    fought: bool,
    had_bonus: bool,
}

impl Ledger {
    pub fn new(game: Arc<Game>) -> Self {
        let seats = game.seats().len();
        Self {
            board: Board::empty(game.map().territories().len()),
            hands: vec![BTreeSet::new(); seats],
            reserves: vec![game.starting_armies(); seats],
            deck: CardId::first(game.map().cards().len()).collect(),
            discards: BTreeSet::new(),
            missions: vec![Vec::new(); seats],
            statuses: vec![Status::Playing; seats],
            sets: 0,
            turn: Turn::default(),
            dice: 0,
            bonus_due: Vec::new(),
            game,
        }
    }

    pub fn enter(&mut self, event: &Event) {
        assert!(self.bonus_due.is_empty() || matches!(event, Event::Placed { .. }), "no bonus");
        match *event {
            Event::TurnStarted { seat, round, income } => self.start_turn(seat, round, income),
            Event::Placed { owner, territory, armies } => self.place(owner, territory, armies),
            Event::Traded { seat, cards, armies } => self.trade(seat, cards, armies),
            Event::Battle(ref battle) => self.fight(battle),
            Event::Conquered { seat, territory, defender } => {
                assert_eq!((seat, self.board.armies(territory)), (self.turn.seat, 0));
                assert_eq!(self.board.owner(territory), defender);
                self.board.owners[territory.index()] = Owner::Seat(seat);
                self.turn.conquered = true;
            }
            Event::MovedIn(moved) => {
                assert!(moved.armies >= self.dice && self.board.armies(moved.target.unwrap()) == 0);
                self.shift(moved);
            }
            Event::Fortified(moved) => {
                assert!(!std::mem::replace(&mut self.turn.fortified, true));
                assert!(self.reach(moved.source.unwrap()).contains(&moved.target.unwrap()));
                self.shift(moved);
            }
            Event::Eliminated { seat, by, card_count, ref cards } => {
                assert_eq!((by, self.board.held_by(seat).count()), (self.turn.seat, 0));
                let hand = std::mem::take(&mut self.hands[seat.index()]);
                assert!(hand.iter().eq(cards) && hand.len() == card_count as usize);
                self.hands[by.index()].extend(hand);
                self.missions[seat.index()].clear();
                self.statuses[seat.index()] = Status::Eliminated;
            }
            Event::CardDrawn { seat, card } => {
                assert!(seat == self.turn.seat && self.turn.conquered);
                assert!(!std::mem::replace(&mut self.turn.drew, true));
                if self.deck.is_empty() {
                    self.deck.append(&mut self.discards);
                }
                self.hands[seat.index()].insert(self.deck.take(&card.unwrap()).unwrap());
            }
            Event::MissionDrawn { seat, mission } => {
                assert!(!self.missions.concat().contains(&mission.unwrap()));
                self.missions[seat.index()].extend(mission);
            }
            Event::MissionClaimed { seat, mission } => {
                assert!(seat == self.turn.seat && !std::mem::replace(&mut self.turn.claimed, true));
                let held = &mut self.missions[seat.index()];
                held.remove(held.iter().position(|&id| id == mission).unwrap());
            }
            Event::Forfeited(seat) => {
                assert_eq!(self.statuses[seat.index()], Status::Playing);
                self.statuses[seat.index()] = Status::Forfeited;
            }
            _ => panic!("the state knows nothing of talk: {event:?}"),
        }
    }

    fn start_turn(&mut self, seat: Seat, round: u32, income: Option<u32>) {
        let cards_left = !self.deck.is_empty() || !self.discards.is_empty();
        assert!(self.turn.drew || !self.turn.conquered || !cards_left, "a card was owed");
        assert!(self.reserves.iter().all(|&left| left == 0), "armies were never placed");

        let playing = self.game.seats().filter(|s| self.statuses[s.index()] == Status::Playing);
        let later = playing.clone().find(|&next| self.turn.round > 0 && next > self.turn.seat);
        let expected = match later {
            Some(next) => (next, self.turn.round),
            None => (playing.min().unwrap(), self.turn.round + 1),
        };
        assert!((seat, round) == expected && round <= self.game.rules().round_limit);

        let held: BTreeSet<_> = self.board.held_by(seat).collect();
        let whole = |c: &&Continent| c.territories.iter().all(|id| held.contains(id));
        let continents = self.game.map().continents().iter().filter(|c| !c.territories.is_empty());
        let bonuses: u32 = continents.filter(whole).map(|continent| continent.bonus).sum();
        self.reserves[seat.index()] = (held.len() as u32 / 3).max(3) + bonuses;
        assert_eq!(income, Some(self.reserves[seat.index()]));
        self.turn = Turn { round, seat, ..Turn::default() };
    }

    fn place(&mut self, owner: Owner, territory: TerritoryId, armies: u32) {
        assert!(armies > 0 && [Owner::Nobody, owner].contains(&self.board.owner(territory)));
        if !self.bonus_due.is_empty() {
            assert!(armies == 2 && std::mem::take(&mut self.bonus_due).contains(&territory));
        } else if let Owner::Seat(seat) = owner {
            assert!(self.hands[seat.index()].len() < 5, "it deployed with a full hand");
            self.reserves[seat.index()] = self.reserves[seat.index()].checked_sub(armies).unwrap();
        } else {
            assert_eq!((owner, self.turn.round), (Owner::Neutral, 0));
        }
        self.board.owners[territory.index()] = owner;
        self.board.armies[territory.index()] += armies;
    }

    fn trade(&mut self, seat: Seat, cards: [CardId; 3], armies: u32) {
        let map = self.game.map();
        let rules = self.game.rules();
        let hand = &mut self.hands[seat.index()];
        assert!(!self.turn.fought || (rules.mid_turn_trade && hand.len() > 4));
        self.discards.extend(cards.map(|card| hand.take(&card).unwrap()));

        let shown = cards.map(|card| map[card].picture);
        let fixed = fixed_value(shown).expect("it is no set");
        let series: &[u32] = match rules.sets {
            SetValues::Rising => &[4, 6, 8, 10],
            _ => &[4, 6, 8, 10, 12],
        };
        let counted = series.iter().copied().chain((15..).step_by(5)).nth(self.sets as usize);
        assert_eq!(armies, if rules.sets == SetValues::Fixed { fixed } else { counted.unwrap() });
        self.sets += 1;
        self.reserves[seat.index()] += armies;

        if rules.territory_bonus && !self.turn.had_bonus {
            let territories = cards.iter().filter_map(|&card| map[card].territory);
            self.bonus_due = territories.filter(|&id| self.board.holds(seat, id)).collect();
            self.turn.had_bonus = !self.bonus_due.is_empty();
        }
    }

    fn fight(&mut self, battle: &Battle) {
        let source = battle.source.unwrap();
        let target = battle.target.unwrap();
        assert!(!self.turn.fortified && self.reserves[self.turn.seat.index()] == 0);
        assert!(self.game.map().neighbours(source).contains(&target));
        assert_eq!(battle.attacker, Owner::Seat(self.turn.seat));
        assert_eq!(
            [battle.attacker, battle.defender],
            [source, target].map(|t| self.board.owner(t))
        );
        assert_ne!(battle.attacker, battle.defender);
        let before = [source, target].map(|id| self.board.armies(id));
        for roll in battle.rolls() {
            self.dice = roll.attacker().len() as u32;
            assert!(self.dice < self.board.armies(source));
            assert!(roll.defender().len() as u32 <= self.board.armies(target));
            assert!([roll.attacker(), roll.defender()].iter().all(|d| d.iter().rev().is_sorted()));
            for (attack, defence) in roll.attacker().iter().zip(roll.defender()) {
                self.board.armies[if attack > defence { target } else { source }.index()] -= 1;
            }
        }
        let lost = (before[0] - self.board.armies(source), before[1] - self.board.armies(target));
        assert!(lost == (battle.attacker_lost, battle.defender_lost) && lost != (0, 0));
        self.turn.fought = true;
    }

    fn shift(&mut self, Move { seat, source, target, armies }: Move) {
        let source = source.unwrap();
        let target = target.unwrap();
        assert!(
            seat == self.turn.seat && [source, target].iter().all(|&t| self.board.holds(seat, t))
        );
        assert!(source != target && (1..self.board.armies(source)).contains(&armies));
        self.board.armies[source.index()] -= armies;
        self.board.armies[target.index()] += armies;
    }

    /// Where a fortifying move from `source` may end, and `source` itself.
    pub fn reach(&self, source: TerritoryId) -> BTreeSet<TerritoryId> {
        let mut reached = BTreeSet::from([source]);
        loop {
            let next = reached.iter().flat_map(|&id| self.game.map().neighbours(id));
            let own = next.copied().filter(|&id| self.board.owner(id) == self.board.owner(source));
            let wider: BTreeSet<_> = own.chain(reached.iter().copied()).collect();
            if wider == reached || self.game.rules().fortify == Reach::Adjacent {
                return wider;
            }
            reached = wider;
        }
    }

    pub fn assert_agrees_with(&self, state: &State) {
        assert_eq!(self.board, state.board);
        assert_eq!((self.sets, self.turn.round), (state.sets_traded, state.round));
        for (pile, cards) in [(&self.deck, &state.deck), (&self.discards, &state.discards)] {
            assert!(pile.len() == cards.len() && cards.iter().all(|card| pile.contains(card)));
        }
        for (seat, own) in state.game.seats().zip(&state.seats) {
            let index = seat.index();
            assert!(self.hands[index].iter().eq(&own.hand));
            assert_eq!(self.missions[index], own.missions[..]);
            assert_eq!(
                (self.reserves[index], self.statuses[index]),
                (own.reserve, state.status(seat))
            );
            if state.round > 0 {
                let is_gone = !state.board.owners.contains(&Owner::Seat(seat));
                assert_eq!(is_gone, state.status(seat) == Status::Eliminated);
            }
        }
        let empty = state.board.armies.iter().filter(|&&armies| armies == 0).count();
        assert!(state.round == 0 || empty == usize::from(state.phase() == Some(Phase::MoveIn)));
    }
}

/// The most that the cards are worth in Mission Risk, trying each picture for each wild.
pub(super) fn fixed_value(cards: [Picture; 3]) -> Option<u32> {
    use Picture::{Artillery, Cavalry, Infantry, Wild};
    if let Some(wild) = cards.iter().position(|&picture| picture == Wild) {
        let standing_for = |picture| {
            let mut cards = cards;
            cards[wild] = picture;
            fixed_value(cards)
        };
        return [Infantry, Cavalry, Artillery].into_iter().filter_map(standing_for).max();
    }
    match cards {
        [Infantry, Infantry, Infantry] => Some(4),
        [Cavalry, Cavalry, Cavalry] => Some(6),
        [Artillery, Artillery, Artillery] => Some(8),
        [a, b, c] => (a != b && b != c && a != c).then_some(10),
    }
}
