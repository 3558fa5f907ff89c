//! Small positions written as text, with dice that the test chooses.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::risk::state::Stage;
use crate::risk::*;

pub(super) const INFANTRY: [u32; 3] = [12, 15, 18];
pub(super) const CAVALRY: [u32; 3] = [13, 16, 19];
pub(super) const ARTILLERY: [u32; 3] = [14, 17, 20];
pub(super) const ONE_OF_EACH: [u32; 3] = [21, 22, 23];
pub(super) const WILDS: [u32; 2] = [30, 31];

/// Rolls the dice that it was given, and shuffles nothing.
#[derive(Default)]
pub(super) struct ScriptedDice {
    pub dice: VecDeque<u32>,
    pub deck_swaps: u32,
}

impl Chance for ScriptedDice {
    fn below(&mut self, stream: Stream, bound: u32) -> u32 {
        self.deck_swaps += u32::from(stream == Stream::Deck);
        match stream {
            Stream::Dice => self.dice.pop_front().expect("more dice rolled than scripted") - 1,
            _ => bound - 1,
        }
    }
}

/// A mode and options, as in `mission fog=true`.
pub(crate) fn rules(text: &str) -> Rules {
    let mut rules = Rules::default();
    for word in text.split_whitespace() {
        match word.split_once('=') {
            Some((key, value)) => rules.set(key, value).unwrap(),
            None => rules = Rules::new(word.parse().unwrap()),
        }
    }
    rules
}

pub(crate) fn classic(options: &str, seats: usize) -> Arc<Game> {
    Arc::new(Game::new(Map::classic(), rules(options), seats).unwrap())
}

pub(crate) fn key(seed: u64) -> [u8; 32] {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    key
}

/// A map with these one-way borders and no bonuses. `continents` is by territory.
pub(crate) fn draft(continents: &[u32], borders: &[(u32, u32)]) -> MapDraft {
    let territory = |(id, &continent): (u32, &u32)| Territory {
        name: format!("T{id}"),
        continent: ContinentId(continent),
        neighbours: borders.iter().filter(|b| b.0 == id).map(|b| TerritoryId(b.1)).collect(),
        position: None,
    };
    let last = *continents.iter().max().unwrap();
    MapDraft {
        name: "Test".into(),
        continents: (0..=last).map(|id| (format!("C{id}"), 0)).collect(),
        territories: (0..).zip(continents).map(territory).collect(),
        cards: None,
    }
}

/// Territories in a row, on one continent.
pub(crate) fn row(count: u32) -> Arc<Map> {
    let borders: Vec<_> = (1..count).flat_map(|id| [(id - 1, id), (id, id - 1)]).collect();
    Arc::new(Map::new(draft(&vec![0; count as usize], &borders)).unwrap())
}

/// A game in which every card of the nth pile has the nth goal.
pub(crate) fn game_with(map: Arc<Map>, rules: Rules, seats: usize, goals: &[Goal]) -> Arc<Game> {
    let piles: &[Pile] = if rules.mode == Mode::Mission { &Pile::RANKS } else { &[Pile::Secret] };
    let cards = piles.iter().zip(goals).flat_map(|(&pile, goal)| {
        vec![Mission { pile, text: goal.sentence(&map), goal: goal.clone() }; seats]
    });
    let missions = cards.collect();
    Arc::new(Game::with_missions(map, rules, seats, missions).unwrap())
}

pub(crate) fn hold(count: u32, armies: u32) -> Goal {
    Goal::HoldTerritories { count, armies }
}

pub(crate) fn once(source: u32, target: u32) -> Attack {
    Attack::once(TerritoryId(source), TerritoryId(target))
}

pub(crate) fn deploy(placements: &[(u32, u32)]) -> Order {
    let placement = |&(id, armies)| Placement { territory: TerritoryId(id), armies };
    Order::Deploy(placements.iter().map(placement).collect())
}

pub(super) fn fortify(source: u32, target: u32, armies: u32) -> Order {
    Order::Fortify { source: TerritoryId(source), target: TerritoryId(target), armies }
}

pub(super) fn trade(cards: [u32; 3]) -> Order {
    Order::Trade { cards: cards.map(CardId), bonus_territory: None }
}

/// As [`Scene::new`] reads it, with `?` for what fog hides.
pub(super) fn written(board: &Board) -> String {
    let territory = |(owner, armies): (&Owner, &u32)| match owner {
        Owner::Seat(seat) => format!("{seat}:{armies}"),
        Owner::Neutral => format!("n:{armies}"),
        Owner::Nobody => format!("-:{armies}"),
        Owner::Unknown => format!("?:{armies}"),
    };
    board.owners.iter().zip(&board.armies).map(territory).collect::<Vec<_>>().join(" ")
}

pub(super) struct Scene {
    pub state: State,
    pub chance: ScriptedDice,
    /// What the last order brought about.
    pub log: Vec<Record>,
}

impl Scene {
    /// Seat 0's first turn on territories in a row, each written `OWNER:ARMIES`. A `|` between
    /// two starts a new continent, and a `>` makes their border one-way.
    ///
    /// Cards 0 to 29 show infantry, cavalry and artillery in turn, and the territory of their
    /// id if there is one.
    pub fn new(options: &str, board: &str) -> Self {
        Self::with_goals(options, board, &[])
    }

    pub fn with_goals(options: &str, board: &str, goals: &[Goal]) -> Self {
        let mut continents = vec![];
        let mut borders = vec![];
        let mut continent = 0;
        let mut one_way = false;
        for word in board.split_whitespace() {
            let id = continents.len() as u32;
            match word {
                "|" => continent += 1,
                ">" => one_way = true,
                _ => {
                    continents.push(continent);
                    if id > 0 {
                        borders.push((id - 1, id));
                        borders.extend((!std::mem::take(&mut one_way)).then_some((id, id - 1)));
                    }
                }
            }
        }
        let mut cards = Card::usual_deck(30);
        cards[continents.len()..].iter_mut().for_each(|card| card.territory = None);
        let map = Map::new(MapDraft { cards: Some(cards), ..draft(&continents, &borders) });
        let last_seat = Self::board_of(board).owners.into_iter().filter_map(Owner::seat).max();
        let seats = last_seat.unwrap().index() + 1;
        Self::on(game_with(Arc::new(map.unwrap()), rules(options), seats, goals), board)
    }

    pub fn on(game: Arc<Game>, board: &str) -> Self {
        let mut scene = Self::before_setup(game);
        let state = &mut scene.state;
        state.set_board(Self::board_of(board));
        for (seat, own) in state.game.seats().zip(&mut state.seats) {
            own.reserve = 0;
            own.feats.starting_territories = state.board.held_by(seat).count() as u32;
        }
        state.turn = state.game.seats().next_back().unwrap();
        state.stage = Stage::Fortify;
        scene.order(Order::Done);
        scene
    }

    pub fn before_setup(game: Arc<Game>) -> Self {
        let mut chance = ScriptedDice::default();
        let mut log = Vec::new();
        Self { state: State::new(game, &mut chance, &mut log), chance, log }
    }

    fn board_of(text: &str) -> Board {
        let territories = text.split_whitespace().filter_map(|word| word.split_once(':'));
        let (owners, armies) = territories
            .map(|(owner, armies)| {
                let owner = owner.parse().map_or(Owner::Neutral, |seat| Owner::Seat(Seat(seat)));
                (owner, armies.parse::<u32>().unwrap())
            })
            .unzip();
        Board { owners, armies }
    }

    /// Moves cards from the deck or the discards to a hand.
    pub fn give(&mut self, seat: u8, cards: &[u32]) -> &mut Self {
        self.state.deck.retain(|card| !cards.contains(&card.0));
        self.state.discards.retain(|card| !cards.contains(&card.0));
        let hand = &mut self.state.seats[usize::from(seat)].hand;
        hand.extend(cards.iter().copied().map(CardId));
        hand.sort_unstable();
        self
    }

    /// Scripts dice, as in `653:42`.
    pub fn dice(&mut self, dice: &str) -> &mut Self {
        self.chance.dice.extend(dice.chars().filter_map(|die| die.to_digit(10)));
        self
    }

    #[track_caller]
    pub fn order(&mut self, order: impl Into<Order>) -> &mut Self {
        self.log.clear();
        self.state.apply(&order.into(), &mut self.chance, &mut self.log).unwrap();
        self
    }

    #[track_caller]
    pub fn refuse(&mut self, order: impl Into<Order>, code: RejectionCode) -> String {
        let order = order.into();
        let before = self.state.clone();
        let mut log = Vec::new();
        let rejection = self.state.apply(&order, &mut self.chance, &mut log).unwrap_err();
        assert_eq!(rejection.code, code, "{order:?}: {rejection}");
        assert!(self.state == before && log.is_empty(), "{order:?} changed the game");
        rejection.message
    }

    /// Goes on to the attacks with the board as it was written.
    pub fn skip_deploying(&mut self) -> &mut Self {
        self.state.seats[self.state.turn.index()].reserve = 0;
        self.state.so_far.deployed = true;
        self.state.stage = Stage::Attack;
        self
    }

    /// Takes a territory of one army with one die, and moves in all that can go.
    #[track_caller]
    pub fn take(&mut self, source: u32, target: u32) -> &mut Self {
        let all = self.state.board.armies(TerritoryId(source)) - 1;
        self.dice("6:1").order(Attack { dice: Some(1), ..once(source, target).moving_in(all) })
    }

    /// Gives the plainest orders until another turn begins or the game is over.
    pub fn finish_turn(&mut self) -> &mut Self {
        let now = (self.state.round, self.state.turn);
        while self.state.outcome().is_none() && (self.state.round, self.state.turn) == now {
            self.order(self.legal().plainest());
        }
        self
    }

    pub fn forfeit(&mut self, seats: &[u8]) -> &mut Self {
        self.log.clear();
        self.state.forfeit(&seats.iter().copied().map(Seat).collect::<Vec<_>>(), &mut self.log);
        self
    }

    pub fn view(&self) -> View {
        self.state.view(self.state.deciding().unwrap())
    }

    pub fn legal(&self) -> Legal {
        Legal::of(&self.view())
    }

    /// Who is asked, and what.
    pub fn asked(&self) -> (u8, Phase) {
        (self.state.deciding().unwrap().0, self.state.phase().unwrap())
    }

    pub fn board(&self) -> String {
        written(&self.state.board)
    }

    pub fn hand(&self, seat: u8) -> Vec<u32> {
        self.state.hand(Seat(seat)).iter().map(|card| card.0).collect()
    }

    /// The order that claims the nth of the unclaimed missions of the seat whose turn it is.
    pub fn claim(&self, nth: usize) -> Order {
        Order::Claim(self.state.missions(self.state.turn).nth(nth).unwrap().mission)
    }

    /// What a set brings, when the seat whose turn it is gets it and trades it.
    pub fn trade_value(&mut self, cards: [u32; 3]) -> u32 {
        let before = self.view().reserve;
        self.give(self.state.turn.0, &cards).order(trade(cards)).view().reserve - before
    }

    pub fn seen_by(&self, seat: u8) -> Vec<Event> {
        self.log.iter().filter_map(|record| record.seen_by(Seat(seat))).collect()
    }

    pub fn result(&self) -> Option<(Ending, Vec<u32>)> {
        self.state.outcome().map(|outcome| (outcome.ending, outcome.places.clone()))
    }
}

/// Sets the armies that the seat whose turn it is has to place.
pub(crate) fn set_reserve(state: &mut State, armies: u32) {
    state.seats[state.turn.index()].reserve = armies;
}

/// Gives the last territory to seat 1 and all others to seat 0, with `armies` on each.
pub(crate) fn occupy(state: &mut State, armies: u32) {
    let mut board = state.board.clone();
    board.armies.fill(armies);
    board.owners.fill(Owner::Seat(Seat(0)));
    *board.owners.last_mut().unwrap() = Owner::Seat(Seat(1));
    state.set_board(board);
}
