//! Uses all of `arbiter::risk`. Written by tools/rust-api/freeze.py.

use arbiter::client::Reply;
use arbiter::risk::{Attack, AttackOption, Battle, BattleOdds, Board, Card, CardId, Chance,
    Continent, ContinentId, Ending, Event, Feats, FortifyRange, Front, Game, GameError, Goal,
    KeyedChance, Legal, Map, Mission, MissionId, Mode, Move, MoveInRange, OnFault, Order, Outcome,
    Owner, Phase, Picture, Pile, Placement, Progress, Reach, Record, Rejection, RejectionCode, Roll,
    RuleError, Rules, Seat, SetValues, Setup, State, Status, Stream, Territory, TerritoryId,
    TradeOption, TurnSoFar, View, conquest_chance};
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::Index;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::str::FromStr;
use std::sync::Arc;

use super::any;

fn check_attack() {
    let _: TerritoryId = any::<Attack>().source;
    let _: TerritoryId = any::<Attack>().target;
    let _: Option<u32> = any::<Attack>().dice;
    let _: Option<u32> = any::<Attack>().floor;
    let _: Option<u32> = any::<Attack>().move_in;
    let _: fn(TerritoryId, TerritoryId) -> Attack = Attack::once;
    let _: fn(TerritoryId, TerritoryId, u32) -> Attack = Attack::down_to;
    let _: fn(Attack, u32) -> Attack = Attack::moving_in;
    let _ = any::<Attack>().moving_in(any());
    implements!(Attack: Clone + Copy + Debug + PartialEq + Eq);
    implements!(Attack: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
    implements!(Order: From<Attack>);
    implements!(Reply: From<Attack>);
}

fn check_attack_option() {
    let _: TerritoryId = any::<AttackOption>().source;
    let _: TerritoryId = any::<AttackOption>().target;
    let _: u32 = any::<AttackOption>().dice;
    implements!(AttackOption: Clone + Copy + Debug + PartialEq + Eq);
    implements!(AttackOption: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_battle() {
    let _: Owner = any::<Battle>().attacker;
    let _: Owner = any::<Battle>().defender;
    let _: Option<TerritoryId> = any::<Battle>().source;
    let _: Option<TerritoryId> = any::<Battle>().target;
    let _: u32 = any::<Battle>().attacker_lost;
    let _: u32 = any::<Battle>().defender_lost;
    let _: fn(&Battle) -> &[Roll] = Battle::rolls;
    let _ = any::<Battle>().rolls();
    implements!(Battle: Clone + Debug + PartialEq + Eq);
    implements!(Battle: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_battle_odds() {
    let _: f32 = any::<BattleOdds>().conquest;
    let _: f32 = any::<BattleOdds>().attackers_left;
    let _: f32 = any::<BattleOdds>().defenders_left;
    let _: fn(u32, u32) -> BattleOdds = BattleOdds::of;
    implements!(BattleOdds: Clone + Copy + Debug + PartialEq);
    implements!(BattleOdds: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_board() {
    let _: fn(&Board, TerritoryId) -> Owner = Board::owner;
    let _ = any::<Board>().owner(any());
    let _: fn(&Board, TerritoryId) -> u32 = Board::armies;
    let _ = any::<Board>().armies(any());
    let _: fn(&Board, Seat, TerritoryId) -> bool = Board::holds;
    let _ = any::<Board>().holds(any(), any());
    fn held_by(this: &Board, seat: Seat) -> impl Send + Sync + Iterator<Item = TerritoryId> + Clone
        { this.held_by(seat) }
    let _: fn(&Board, Seat) -> u64 = Board::armies_of;
    let _ = any::<Board>().armies_of(any());
    let _: fn(&Board, &Map, Seat, ContinentId) -> bool = Board::holds_continent;
    let _ = any::<Board>().holds_continent(any(), any(), any());
    let _: fn(&Board, &Map, Seat) -> u32 = Board::income;
    let _ = any::<Board>().income(any(), any());
    let _: fn(&Board, &Map, TerritoryId) -> Vec<TerritoryId> = Board::chain_from;
    let _ = any::<Board>().chain_from(any(), any());
    implements!(Board: Clone + Debug + Default + PartialEq + Eq);
    implements!(Board: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_card() {
    let _: Picture = any::<Card>().picture;
    let _: Option<TerritoryId> = any::<Card>().territory;
    implements!(Card: Clone + Copy + Debug + PartialEq + Eq);
    implements!(Card: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_card_id() {
    let _ = CardId(any::<u32>());
    let _: fn(CardId) -> usize = CardId::index;
    const fn index(this: CardId) -> usize { this.index() }
    fn first(count: usize) -> impl Send + Sync + DoubleEndedIterator<Item = CardId> +
        ExactSizeIterator + Clone { CardId::first(count) }
    implements!(CardId: Clone + Copy + Debug + Default + PartialEq + Eq + PartialOrd + Ord + Hash +
        Display);
    implements!(CardId: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
    implements!(Map: Index<CardId, Output = Card>);
}

fn check_chance() {
    struct RequiredMethods<'a>(&'a *const ());
    impl Chance for RequiredMethods<'_> {
        fn below(self: &mut Self, stream: Stream, bound: u32) -> u32 { any() }
    }
    let _: &dyn Chance;
    implements!(KeyedChance: Chance);
}

fn check_continent() {
    let _: String = any::<Continent>().name;
    let _: u32 = any::<Continent>().bonus;
    let _: Vec<TerritoryId> = any::<Continent>().territories;
    implements!(Continent: Clone + Debug + Default + PartialEq + Eq);
    implements!(Continent: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_continent_id() {
    let _ = ContinentId(any::<u32>());
    let _: fn(ContinentId) -> usize = ContinentId::index;
    const fn index(this: ContinentId) -> usize { this.index() }
    fn first(count: usize) -> impl Send + Sync + DoubleEndedIterator<Item = ContinentId> +
        ExactSizeIterator + Clone { ContinentId::first(count) }
    implements!(ContinentId: Clone + Copy + Debug + Default + PartialEq + Eq + PartialOrd + Ord +
        Hash + Display);
    implements!(ContinentId: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
    implements!(Map: Index<ContinentId, Output = Continent>);
}

fn check_ending() {
    const _: () = assert!(Ending::Conquest as isize == 0);
    const _: () = assert!(Ending::Missions as isize == 1);
    const _: () = assert!(Ending::Forfeit as isize == 2);
    const _: () = assert!(Ending::Adjudicated as isize == 3);
    implements!(&'static str: From<Ending> + for<'a> From<&'a Ending>);
    implements!(Ending: Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash + Display);
    implements!(Ending: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_event() {
    if let Event::TurnStarted { seat, round, income, .. } = any() {
        let _: (Seat, u32, Option<u32>) = (seat, round, income);
    }
    if let Event::Placed { owner, territory, armies, .. } = any() {
        let _: (Owner, TerritoryId, u32) = (owner, territory, armies);
    }
    if let Event::Traded { seat, cards, armies, .. } = any() {
        let _: (Seat, [CardId; 3], u32) = (seat, cards, armies);
    }
    let _ = Event::Battle(any::<Battle>());
    if let Event::Conquered { seat, territory, defender, .. } = any() {
        let _: (Seat, TerritoryId, Owner) = (seat, territory, defender);
    }
    let _ = Event::MovedIn(any::<Move>());
    let _ = Event::Fortified(any::<Move>());
    if let Event::Eliminated { seat, by, card_count, cards, .. } = any() {
        let _: (Seat, Seat, u32, Vec<CardId>) = (seat, by, card_count, cards);
    }
    if let Event::CardDrawn { seat, card, .. } = any() {
        let _: (Seat, Option<CardId>) = (seat, card);
    }
    if let Event::MissionDrawn { seat, mission, .. } = any() {
        let _: (Seat, Option<MissionId>) = (seat, mission);
    }
    if let Event::MissionClaimed { seat, mission, .. } = any() {
        let _: (Seat, MissionId) = (seat, mission);
    }
    let _ = Event::Forfeited(any::<Seat>());
    implements!(Event: Clone + Debug + PartialEq + Eq);
    implements!(Event: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_feats() {
    let _: u32 = any::<Feats>().starting_territories;
    let _: u32 = any::<Feats>().most_conquests;
    let _: u32 = any::<Feats>().most_continents;
    let _: fn(&Feats) -> &[Seat] = Feats::eliminated;
    let _ = any::<Feats>().eliminated();
    implements!(Feats: Clone + Debug + Default + PartialEq + Eq);
    implements!(Feats: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_fortify_range() {
    let _: Vec<TerritoryId> = any::<FortifyRange>().sources;
    let _: Vec<TerritoryId> = any::<FortifyRange>().targets;
    implements!(FortifyRange: Clone + Debug + PartialEq + Eq);
    implements!(FortifyRange: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_front() {
    let _: TerritoryId = any::<Front>().source;
    let _: TerritoryId = any::<Front>().target;
    let _: u32 = any::<Front>().dice;
    implements!(Front: Clone + Copy + Debug + PartialEq + Eq);
    implements!(Front: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_game() {
    let _: fn(Arc<Map>, Rules, usize) -> Result<Game, GameError> = Game::new;
    let _: fn(&Game) -> &Map = Game::map;
    let _ = any::<Game>().map();
    let _: fn(&Game) -> &Rules = Game::rules;
    let _ = any::<Game>().rules();
    fn seats(this: &Game) -> impl Send + Sync + DoubleEndedIterator<Item = Seat> + ExactSizeIterator
        + Clone + use<> { this.seats() }
    let _: fn(&Game) -> &[Mission] = Game::missions;
    let _ = any::<Game>().missions();
    let _: fn(&Game, MissionId) -> &Mission = Game::mission;
    let _ = any::<Game>().mission(any());
    let _: fn(&Game) -> u32 = Game::starting_armies;
    let _ = any::<Game>().starting_armies();
    implements!(Game: Clone + Debug + PartialEq + Eq);
    implements!(Game: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_game_error() {
    implements!(GameError: Clone + Debug + PartialEq + Eq + std::error::Error + Display);
    implements!(GameError: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_goal() {
    if let Goal::HoldContinents { named, others, .. } = any() {
        let _: (Vec<ContinentId>, u32) = (named, others);
    }
    if let Goal::HoldTerritories { count, armies, .. } = any() {
        let _: (u32, u32) = (count, armies);
    }
    let _ = Goal::GainTerritories(any::<u32>());
    let _ = Goal::ConquerTerritories(any::<u32>());
    let _ = Goal::ConquerOnContinents(any::<u32>());
    let _ = Goal::EliminateAny(any::<u32>());
    if let Goal::EliminateSeat { seat, otherwise, .. } = any() {
        let _: (Seat, u32) = (seat, otherwise);
    }
    implements!(Goal: Clone + Debug + PartialEq + Eq);
    implements!(Goal: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_keyed_chance() {
    let _: fn([u8; 32]) -> KeyedChance = KeyedChance::new;
    implements!(KeyedChance: Debug + Chance);
    implements!(KeyedChance: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_legal() {
    let _: Vec<TerritoryId> = any::<Legal>().picks;
    let _: Vec<TradeOption> = any::<Legal>().trades;
    let _: u32 = any::<Legal>().deploy_armies;
    let _: Vec<TerritoryId> = any::<Legal>().deploy_territories;
    let _: Vec<AttackOption> = any::<Legal>().attacks;
    let _: u32 = any::<Legal>().defend_dice;
    let _: Option<MoveInRange> = any::<Legal>().move_in;
    let _: Vec<FortifyRange> = any::<Legal>().fortifies;
    let _: Vec<MissionId> = any::<Legal>().claims;
    let _: bool = any::<Legal>().done;
    let _: fn(&View) -> Legal = Legal::of;
    let _: fn(&Legal) -> Order = Legal::plainest;
    let _ = any::<Legal>().plainest();
    implements!(Legal: Clone + Debug + Default + PartialEq + Eq);
    implements!(Legal: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_map() {
    let _: fn() -> Arc<Map> = Map::classic;
    let _: fn(&Map) -> &str = Map::name;
    let _ = any::<Map>().name();
    let _: fn(&Map) -> &[Territory] = Map::territories;
    let _ = any::<Map>().territories();
    fn territory_ids(this: &Map) -> impl Send + Sync + ExactSizeIterator<Item = TerritoryId> + Clone
        + use<> { this.territory_ids() }
    let _: fn(&Map) -> &[Continent] = Map::continents;
    let _ = any::<Map>().continents();
    let _: fn(&Map) -> &[Card] = Map::cards;
    let _ = any::<Map>().cards();
    let _: fn(&Map, &str) -> Option<TerritoryId> = Map::territory_named;
    let _ = any::<Map>().territory_named(any());
    let _: fn(&Map, TerritoryId) -> &[TerritoryId] = Map::neighbours;
    let _ = any::<Map>().neighbours(any());
    let _: fn(&Map, TerritoryId) -> &[TerritoryId] = Map::approaches;
    let _ = any::<Map>().approaches(any());
    let _: fn(&Map) -> bool = Map::is_two_way;
    let _ = any::<Map>().is_two_way();
    implements!(Map: Clone + Debug + PartialEq + Eq + Index<TerritoryId, Output = Territory> +
        Index<ContinentId, Output = Continent> + Index<CardId, Output = Card>);
    implements!(Map: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_mission() {
    let _: Pile = any::<Mission>().pile;
    let _: String = any::<Mission>().text;
    let _: Goal = any::<Mission>().goal;
    implements!(Mission: Clone + Debug + PartialEq + Eq);
    implements!(Mission: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_mission_id() {
    let _ = MissionId(any::<u32>());
    let _: fn(MissionId) -> usize = MissionId::index;
    const fn index(this: MissionId) -> usize { this.index() }
    fn first(count: usize) -> impl Send + Sync + DoubleEndedIterator<Item = MissionId> +
        ExactSizeIterator + Clone { MissionId::first(count) }
    implements!(MissionId: Clone + Copy + Debug + Default + PartialEq + Eq + PartialOrd + Ord + Hash
        + Display);
    implements!(MissionId: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_mode() {
    const _: () = assert!(Mode::Domination as isize == 0);
    const _: () = assert!(Mode::Mission as isize == 1);
    const _: () = assert!(Mode::SecretMission as isize == 2);
    implements!(Mode: Clone + Copy + Debug + PartialEq + Eq + Hash + Display + FromStr<Err =
        RuleError>);
    implements!(Mode: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_move() {
    let _: Seat = any::<Move>().seat;
    let _: Option<TerritoryId> = any::<Move>().source;
    let _: Option<TerritoryId> = any::<Move>().target;
    let _: u32 = any::<Move>().armies;
    implements!(Move: Clone + Copy + Debug + PartialEq + Eq);
    implements!(Move: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_move_in_range() {
    let _: TerritoryId = any::<MoveInRange>().source;
    let _: TerritoryId = any::<MoveInRange>().target;
    let _: u32 = any::<MoveInRange>().least;
    let _: u32 = any::<MoveInRange>().most;
    implements!(MoveInRange: Clone + Copy + Debug + PartialEq + Eq);
    implements!(MoveInRange: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_on_fault() {
    const _: () = assert!(OnFault::Forfeit as isize == 0);
    const _: () = assert!(OnFault::Fallback as isize == 1);
    implements!(OnFault: Clone + Copy + Debug + PartialEq + Eq + Hash + Display + FromStr<Err =
        RuleError>);
    implements!(OnFault: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_order() {
    let _ = Order::Pick(any::<TerritoryId>());
    let _ = Order::Trade { cards: any::<[CardId; 3]>(), bonus_territory:
        any::<Option<TerritoryId>>() };
    let _ = Order::Deploy(any::<Vec<Placement>>());
    let _ = Order::Attack(any::<Attack>());
    let _ = Order::Defend(any::<u32>());
    let _ = Order::MoveIn(any::<u32>());
    let _ = Order::Fortify { source: any::<TerritoryId>(), target: any::<TerritoryId>(), armies:
        any::<u32>() };
    let _ = Order::Claim(any::<MissionId>());
    let _: Order = Order::Done;
    let _: fn(TerritoryId, u32) -> Order = Order::deploy_all;
    implements!(Order: Clone + Debug + PartialEq + Eq + From<Attack>);
    implements!(Order: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
    implements!(Reply: From<Order>);
}

fn check_outcome() {
    let _: Ending = any::<Outcome>().ending;
    let _: Vec<u32> = any::<Outcome>().places;
    implements!(Outcome: Clone + Debug + PartialEq + Eq);
    implements!(Outcome: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_owner() {
    let _ = Owner::Seat(any::<Seat>());
    let _: Owner = Owner::Nobody;
    let _: Owner = Owner::Neutral;
    let _: Owner = Owner::Unknown;
    match any() { Owner::Seat { .. } | Owner::Nobody { .. } | Owner::Neutral { .. } | Owner::Unknown
        { .. } => {} }
    let _: fn(Owner) -> Option<Seat> = Owner::seat;
    let _ = any::<Owner>().seat();
    implements!(Owner: Clone + Copy + Debug + PartialEq + Eq + Hash);
    implements!(Owner: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_phase() {
    const _: () = assert!(Phase::Pick as isize == 0);
    const _: () = assert!(Phase::Place as isize == 1);
    const _: () = assert!(Phase::Deploy as isize == 2);
    const _: () = assert!(Phase::Attack as isize == 3);
    const _: () = assert!(Phase::Defend as isize == 4);
    const _: () = assert!(Phase::MoveIn as isize == 5);
    const _: () = assert!(Phase::Fortify as isize == 6);
    const _: () = assert!(Phase::Claim as isize == 7);
    implements!(Phase: Clone + Copy + Debug + PartialEq + Eq + Hash + Display);
    implements!(Phase: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_picture() {
    const _: () = assert!(Picture::Infantry as isize == 0);
    const _: () = assert!(Picture::Cavalry as isize == 1);
    const _: () = assert!(Picture::Artillery as isize == 2);
    const _: () = assert!(Picture::Wild as isize == 3);
    match any() { Picture::Infantry { .. } | Picture::Cavalry { .. } | Picture::Artillery { .. } |
        Picture::Wild { .. } => {} }
    implements!(Picture: Clone + Copy + Debug + PartialEq + Eq + Hash + Display);
    implements!(Picture: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_pile() {
    const _: () = assert!(Pile::Captain as isize == 0);
    const _: () = assert!(Pile::Major as isize == 1);
    const _: () = assert!(Pile::Colonel as isize == 2);
    const _: () = assert!(Pile::General as isize == 3);
    const _: () = assert!(Pile::Secret as isize == 4);
    implements!(Pile: Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash + Display);
    implements!(Pile: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_placement() {
    let _ = Placement { territory: any::<TerritoryId>(), armies: any::<u32>() };
    implements!(Placement: Clone + Copy + Debug + PartialEq + Eq);
    implements!(Placement: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_progress() {
    let _: MissionId = any::<Progress>().mission;
    let _: u32 = any::<Progress>().have;
    let _: u32 = any::<Progress>().need;
    let _: fn(Progress) -> bool = Progress::is_complete;
    let _ = any::<Progress>().is_complete();
    implements!(Progress: Clone + Copy + Debug + PartialEq + Eq);
    implements!(Progress: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_reach() {
    const _: () = assert!(Reach::Chain as isize == 0);
    const _: () = assert!(Reach::Adjacent as isize == 1);
    implements!(Reach: Clone + Copy + Debug + PartialEq + Eq + Hash + Display + FromStr<Err =
        RuleError>);
    implements!(Reach: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_record() {
    let _: fn(&Record) -> &Event = Record::event;
    let _ = any::<Record>().event();
    let _: fn(&Record, Seat) -> Option<Event> = Record::seen_by;
    let _ = any::<Record>().seen_by(any());
    let _: fn(&Record) -> Option<Event> = Record::seen_by_spectator;
    let _ = any::<Record>().seen_by_spectator();
    implements!(Record: Clone + Debug + PartialEq + Eq);
    implements!(Record: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_rejection() {
    let _: RejectionCode = any::<Rejection>().code;
    let _: String = any::<Rejection>().message;
    implements!(Rejection: Clone + Debug + PartialEq + Eq + std::error::Error + Display);
    implements!(Rejection: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_rejection_code() {
    const _: () = assert!(RejectionCode::Malformed as isize == 0);
    const _: () = assert!(RejectionCode::WrongPhase as isize == 1);
    const _: () = assert!(RejectionCode::UnknownTerritory as isize == 2);
    const _: () = assert!(RejectionCode::WrongOwner as isize == 3);
    const _: () = assert!(RejectionCode::NotConnected as isize == 4);
    const _: () = assert!(RejectionCode::BadArmies as isize == 5);
    const _: () = assert!(RejectionCode::BadDice as isize == 6);
    const _: () = assert!(RejectionCode::CardNotHeld as isize == 7);
    const _: () = assert!(RejectionCode::BadSet as isize == 8);
    const _: () = assert!(RejectionCode::MustTrade as isize == 9);
    const _: () = assert!(RejectionCode::BadClaim as isize == 10);
    implements!(RejectionCode: Clone + Copy + Debug + PartialEq + Eq + Hash);
    implements!(RejectionCode: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_roll() {
    let _: fn(&Roll) -> &[u8] = Roll::attacker;
    let _ = any::<Roll>().attacker();
    let _: fn(&Roll) -> &[u8] = Roll::defender;
    let _ = any::<Roll>().defender();
    let _: fn(Roll) -> (u32, u32) = Roll::losses;
    let _ = any::<Roll>().losses();
    implements!(Roll: Clone + Copy + Debug + PartialEq + Eq + Display);
    implements!(Roll: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_rule_error() {
    implements!(RuleError: Clone + Debug + PartialEq + Eq + std::error::Error + Display);
    implements!(RuleError: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_rules() {
    let _: Mode = any::<Rules>().mode;
    let _: Setup = any::<Rules>().setup;
    let _: bool = any::<Rules>().neutral;
    let _: bool = any::<Rules>().mid_turn_trade;
    let _: Reach = any::<Rules>().fortify;
    let _: bool = any::<Rules>().territory_bonus;
    let _: SetValues = any::<Rules>().sets;
    let _: u32 = any::<Rules>().round_limit;
    let _: u32 = any::<Rules>().decision_limit;
    let _: bool = any::<Rules>().fog;
    let _: bool = any::<Rules>().reveal_names;
    let _: OnFault = any::<Rules>().on_fault;
    let _: fn(Mode) -> Rules = Rules::new;
    let _: fn(&mut Rules, &str, &str) -> Result<(), RuleError> = Rules::set;
    let _ = any::<Rules>().set(any(), any());
    implements!(Rules: Clone + Copy + Debug + PartialEq + Eq + Default);
    implements!(Rules: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_seat() {
    let _ = Seat(any::<u8>());
    let _: fn(Seat) -> usize = Seat::index;
    const fn index(this: Seat) -> usize { this.index() }
    fn first(count: usize) -> impl Send + Sync + DoubleEndedIterator<Item = Seat> +
        ExactSizeIterator + Clone { Seat::first(count) }
    implements!(Seat: Clone + Copy + Debug + Default + PartialEq + Eq + PartialOrd + Ord + Hash +
        Display);
    implements!(Seat: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_set_values() {
    const _: () = assert!(SetValues::Rising as isize == 0);
    const _: () = assert!(SetValues::Fixed as isize == 1);
    const _: () = assert!(SetValues::Classic as isize == 2);
    let _: fn(SetValues, [Picture; 3], u32) -> Option<u32> = SetValues::worth;
    let _ = any::<SetValues>().worth(any(), any());
    implements!(SetValues: Clone + Copy + Debug + PartialEq + Eq + Hash + Display + FromStr<Err =
        RuleError>);
    implements!(SetValues: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_setup() {
    const _: () = assert!(Setup::Claim as isize == 0);
    const _: () = assert!(Setup::Deal as isize == 1);
    const _: () = assert!(Setup::Auto as isize == 2);
    implements!(Setup: Clone + Copy + Debug + PartialEq + Eq + Hash + Display + FromStr<Err =
        RuleError>);
    implements!(Setup: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_state() {
    let _: fn(&mut State, &[Seat], &mut Vec<Record>) = State::forfeit;
    let _ = any::<State>().forfeit(any(), any());
    let _: fn(&State, Seat) -> View = State::view;
    let _ = any::<State>().view(any());
    fn missions(this: &State, seat: Seat) -> impl Send + Sync + Iterator<Item = Progress> {
        this.missions(seat) }
    let _: fn(&State) -> &[(Seat, MissionId)] = State::claimed;
    let _ = any::<State>().claimed();
    fn sample(view: &View, chance: &mut impl Chance) -> Option<State> { State::sample(view, chance)
        }
    fn new(game: Arc<Game>, chance: &mut impl Chance, log: &mut Vec<Record>) -> State {
        State::new(game, chance, log) }
    fn apply(this: &mut State, order: &Order, chance: &mut impl Chance, log: &mut Vec<Record>) ->
        Result<(), Rejection> { this.apply(order, chance, log) }
    let _: fn(&State) -> Option<Seat> = State::deciding;
    let _ = any::<State>().deciding();
    let _: fn(&State) -> Option<Phase> = State::phase;
    let _ = any::<State>().phase();
    let _: fn(&State) -> Option<&Outcome> = State::outcome;
    let _ = any::<State>().outcome();
    let _: fn(&State) -> &Arc<Game> = State::game;
    let _ = any::<State>().game();
    let _: fn(&State) -> &Board = State::board;
    let _ = any::<State>().board();
    let _: fn(&State) -> u32 = State::round;
    let _ = any::<State>().round();
    let _: fn(&State) -> Seat = State::turn;
    let _ = any::<State>().turn();
    let _: fn(&State) -> u32 = State::decisions;
    let _ = any::<State>().decisions();
    let _: fn(&State, Seat) -> Status = State::status;
    let _ = any::<State>().status(any());
    let _: fn(&State, Seat) -> &[CardId] = State::hand;
    let _ = any::<State>().hand(any());
    let _: fn(&mut State, Seat) = State::ask_for_defence;
    let _ = any::<State>().ask_for_defence(any());
    implements!(State: Clone + Debug + PartialEq + Eq);
    implements!(State: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_status() {
    const _: () = assert!(Status::Playing as isize == 0);
    const _: () = assert!(Status::Eliminated as isize == 1);
    const _: () = assert!(Status::Forfeited as isize == 2);
    implements!(Status: Clone + Copy + Debug + PartialEq + Eq + Hash + Display);
    implements!(Status: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_stream() {
    const _: () = assert!(Stream::Dice as isize == 0);
    const _: () = assert!(Stream::Deck as isize == 1);
    const _: () = assert!(Stream::Missions as isize == 2);
    const _: () = assert!(Stream::Setup as isize == 3);
    implements!(Stream: Clone + Copy + Debug + PartialEq + Eq);
    implements!(Stream: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_territory() {
    let _: String = any::<Territory>().name;
    let _: ContinentId = any::<Territory>().continent;
    let _: Vec<TerritoryId> = any::<Territory>().neighbours;
    let _: Option<(i32, i32)> = any::<Territory>().position;
    implements!(Territory: Clone + Debug + Default + PartialEq + Eq);
    implements!(Territory: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_territory_id() {
    let _ = TerritoryId(any::<u32>());
    let _: fn(TerritoryId) -> usize = TerritoryId::index;
    const fn index(this: TerritoryId) -> usize { this.index() }
    fn first(count: usize) -> impl Send + Sync + DoubleEndedIterator<Item = TerritoryId> +
        ExactSizeIterator + Clone { TerritoryId::first(count) }
    implements!(Map: Index<TerritoryId, Output = Territory>);
    implements!(TerritoryId: Clone + Copy + Debug + Default + PartialEq + Eq + PartialOrd + Ord +
        Hash + Display);
    implements!(TerritoryId: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_trade_option() {
    let _: [CardId; 3] = any::<TradeOption>().cards;
    let _: u32 = any::<TradeOption>().armies;
    let _: Vec<TerritoryId> = any::<TradeOption>().bonus_territories;
    let _: fn(&TradeOption) -> Order = TradeOption::order;
    let _ = any::<TradeOption>().order();
    implements!(TradeOption: Clone + Debug + PartialEq + Eq);
    implements!(TradeOption: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_turn_so_far() {
    let _: u32 = any::<TurnSoFar>().conquests;
    let _: bool = any::<TurnSoFar>().claimed;
    let _: bool = any::<TurnSoFar>().territory_bonus_taken;
    let _: bool = any::<TurnSoFar>().deployed;
    let _: fn(&TurnSoFar) -> &[ContinentId] = TurnSoFar::continents;
    let _ = any::<TurnSoFar>().continents();
    implements!(TurnSoFar: Clone + Debug + Default + PartialEq + Eq);
    implements!(TurnSoFar: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_view() {
    let _: Arc<Game> = any::<View>().game;
    let _: Seat = any::<View>().seat;
    let _: u32 = any::<View>().round;
    let _: Seat = any::<View>().turn;
    let _: Option<Phase> = any::<View>().phase;
    let _: Board = any::<View>().board;
    let _: Vec<CardId> = any::<View>().hand;
    let _: Vec<u32> = any::<View>().hand_sizes;
    let _: Vec<Status> = any::<View>().statuses;
    let _: Vec<Progress> = any::<View>().missions;
    let _: Vec<(Seat, MissionId)> = any::<View>().claimed;
    let _: u32 = any::<View>().sets_traded;
    let _: u32 = any::<View>().deck_size;
    let _: u32 = any::<View>().reserve;
    let _: TurnSoFar = any::<View>().so_far;
    let _: Feats = any::<View>().feats;
    let _: Option<Front> = any::<View>().front;
    fn suppose(this: &mut View, changes: impl IntoIterator<Item = (TerritoryId, Owner, u32)>) {
        this.suppose(changes) }
    let _: fn(&View) -> &Map = View::map;
    let _ = any::<View>().map();
    let _: fn(&View, TerritoryId) -> bool = View::is_mine;
    let _ = any::<View>().is_mine(any());
    fn mine(this: &View) -> impl Send + Sync + Iterator<Item = TerritoryId> + Clone { this.mine() }
    fn targets_from(this: &View, territory: TerritoryId) -> impl Send + Sync + Iterator<Item =
        TerritoryId> + Clone { this.targets_from(territory) }
    implements!(View: Clone + Debug + PartialEq + Eq);
    implements!(View: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe);
}

fn check_conquest_chance() {
    let _: fn(u32, u32) -> f64 = conquest_chance;
}
