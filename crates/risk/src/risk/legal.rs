//! The legal moves, worked out from a view alone so that they can reveal nothing.

use std::cmp::Reverse;

use super::holdings::Holdings;
use super::territory_set::{Run, TerritorySet};
use super::{CardId, Front, MissionId, Mode, Order, Owner, Phase, Reach, Setup, TerritoryId, View};

/// A hand of this many cards must be traded down.
pub(super) const FULL_HAND: usize = 5;

/// Every order that would be accepted now.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Legal {
    /// The territories that can be picked.
    pub picks: Vec<TerritoryId>,
    /// The sets that can be traded, most valuable first.
    pub trades: Vec<TradeOption>,
    /// The armies that a deploy order must place, or 0 if there can be none.
    pub deploy_armies: u32,
    /// Where they may go.
    pub deploy_territories: Vec<TerritoryId>,
    /// The borders that can be attacked over.
    pub attacks: Vec<AttackOption>,
    /// The most dice that the defence may roll, or 0.
    pub defend_dice: u32,
    /// How many armies may move into the conquered territory.
    pub move_in: Option<MoveInRange>,
    /// The fortifying moves.
    pub fortifies: Vec<FortifyRange>,
    /// The missions that can be claimed.
    pub claims: Vec<MissionId>,
    /// Whether [`Order::Done`] is accepted.
    pub done: bool,
}

/// A set in the hand.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TradeOption {
    /// The set.
    pub cards: [CardId; 3],
    /// What it would bring.
    pub armies: u32,
    /// The territories of which one would get 2 more armies.
    pub bonus_territories: Vec<TerritoryId>,
}

impl TradeOption {
    /// The order that trades this set.
    pub fn order(&self) -> Order {
        Order::Trade { cards: self.cards, bonus_territory: None }
    }
}

/// A border that can be attacked over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AttackOption {
    /// One of the seat's territories, with two or more armies.
    pub source: TerritoryId,
    /// A neighbour that the seat does not hold.
    pub target: TerritoryId,
    /// The most dice.
    pub dice: u32,
}

/// How many armies may move into a conquered territory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MoveInRange {
    /// Where they come from.
    pub source: TerritoryId,
    /// The territory conquered.
    pub target: TerritoryId,
    /// The dice last rolled.
    pub least: u32,
    /// All but one.
    pub most: u32,
}

/// Any of `sources` may send from 1 to all but one of its armies to any other of `targets`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FortifyRange {
    /// Territories with two or more armies.
    pub sources: Vec<TerritoryId>,
    /// The territories that they reach. A source may be among them.
    pub targets: Vec<TerritoryId>,
}

impl Legal {
    /// The moves of the seat whose view this is.
    pub fn of(view: &View) -> Self {
        let mut legal = Self::default();
        legal.refill(view, &Holdings::of(&view.board, view.seat));
        legal
    }

    /// As [`Legal::of`], reusing the lists' memory. `mine` is what the view shows as its seat's.
    pub(crate) fn refill(&mut self, view: &View, mine: &Holdings) {
        debug_assert_eq!(*mine, Holdings::of(&view.board, view.seat));
        self.picks.clear();
        self.trades.clear();
        self.deploy_territories.clear();
        self.attacks.clear();
        self.fortifies.clear();
        self.claims.clear();
        self.deploy_armies = 0;
        self.defend_dice = 0;
        self.move_in = None;
        self.done = matches!(view.phase, Some(Phase::Attack | Phase::Fortify | Phase::Claim));

        let Some(phase) = view.phase else { return };
        let rules = view.game.rules();
        match (phase, view.front) {
            (Phase::Pick, _) => self.picks.extend(view.board.owned_by(Owner::Nobody)),
            (Phase::Place, _) => {
                self.offer_deploy(mine, if rules.setup == Setup::Claim { 1 } else { view.reserve });
            }
            (Phase::Deploy, _) => {
                let must_trade = view.hand.len() >= FULL_HAND;
                if must_trade || !view.so_far.deployed {
                    self.offer_trades(view);
                }
                if !must_trade {
                    self.offer_deploy(mine, view.reserve);
                }
            }
            (Phase::Attack, _) => self.offer_attacks(view, mine),
            (Phase::Defend, Some(front)) => {
                self.defend_dice = view.board.armies(front.target).min(2)
            }
            (Phase::MoveIn, Some(Front { source, target, dice })) => {
                let most = view.board.armies(source).saturating_sub(1);
                self.move_in = Some(MoveInRange { source, target, least: dice, most });
            }
            (Phase::Fortify, _) if rules.fortify == Reach::Adjacent => self.offer_steps(view, mine),
            (Phase::Fortify, _) => self.offer_chains(view, mine),
            (Phase::Claim | Phase::Defend | Phase::MoveIn, _) => {}
        }
        if rules.mode == Mode::Mission && phase.takes_claims() && !view.so_far.claimed {
            self.claims.extend(view.missions.iter().filter(|m| m.is_complete()).map(|m| m.mission));
        }
    }

    fn offer_deploy(&mut self, mine: &Holdings, armies: u32) {
        self.deploy_armies = armies;
        mine.all.iter().for_each(|id| self.deploy_territories.push(id));
    }

    fn offer_trades(&mut self, view: &View) {
        let map = view.map();
        let rules = view.game.rules();
        let hand = &view.hand;
        let bonus_due = rules.territory_bonus && !view.so_far.territory_bonus_taken;
        for (i, &first) in hand.iter().enumerate() {
            for (j, &second) in hand.iter().enumerate().skip(i + 1) {
                for &third in &hand[j + 1..] {
                    let cards = [first, second, third];
                    let pictures = cards.map(|card| map[card].picture);
                    let Some(armies) = rules.sets.worth(pictures, view.sets_traded) else {
                        continue;
                    };
                    let shown = cards.iter().filter_map(|&card| map[card].territory);
                    let bonus_territories =
                        shown.filter(|&id| bonus_due && view.is_mine(id)).collect();
                    self.trades.push(TradeOption { cards, armies, bonus_territories });
                }
            }
        }
        self.trades.sort_by_key(|set| Reverse((set.armies, !set.bonus_territories.is_empty())));
    }

    fn offer_attacks(&mut self, view: &View, mine: &Holdings) {
        for source in mine.movers.iter() {
            let dice = (view.board.armies(source) - 1).min(3);
            for run in view.map().neighbour_runs(source) {
                for target in mine.all.outside(run).ids() {
                    self.attacks.push(AttackOption { source, target, dice });
                }
            }
        }
    }

    fn offer_steps(&mut self, view: &View, mine: &Holdings) {
        for source in mine.movers.iter() {
            let neighbours = view.map().neighbours(source).iter().copied();
            let targets: Vec<_> = neighbours.filter(|&id| view.is_mine(id)).collect();
            if !targets.is_empty() {
                self.fortifies.push(FortifyRange { sources: vec![source], targets });
            }
        }
    }

    /// One range for each group of territories that all reach one another, which keeps the
    /// list as short as the map unless borders are one-way.
    fn offer_chains(&mut self, view: &View, mine: &Holdings) {
        let map = view.map();
        let mut ungrouped = mine.all.clone();
        for start in mine.movers.iter() {
            if !ungrouped.contains(start)
                || map.neighbour_runs(start).all(|run| mine.all.inside(run).is_empty())
            {
                continue;
            }
            self.fortifies.push(if map.is_two_way() {
                let targets = ungrouped.take_chain(start, |id| map.neighbour_runs(id));
                FortifyRange { sources: with_spare_armies(view, &targets), targets }
            } else {
                let targets = mine.all.clone().take_chain(start, |id| map.neighbour_runs(id));
                let mut in_reach = TerritorySet::empty(map.territories().len());
                targets.iter().for_each(|&id| in_reach.set(id, true));
                let group = in_reach
                    .take_chain(start, |id| map.approaches(id).iter().copied().map(Run::of));
                group.iter().for_each(|&id| ungrouped.set(id, false));
                FortifyRange { sources: with_spare_armies(view, &group), targets }
            });
        }
    }

    /// The plainest legal order: it trades only when it must, moves the fewest armies, rolls the
    /// most dice in defence, and neither attacks, fortifies nor claims.
    pub fn plainest(&self) -> Order {
        if let Some(&territory) = self.picks.first() {
            Order::Pick(territory)
        } else if let Some(&territory) = self.deploy_territories.first() {
            Order::deploy_all(territory, self.deploy_armies)
        } else if let Some(set) = self.trades.first() {
            set.order()
        } else if let Some(range) = self.move_in {
            Order::MoveIn(range.least)
        } else if self.defend_dice > 0 {
            Order::Defend(self.defend_dice)
        } else {
            Order::Done
        }
    }
}

fn with_spare_armies(view: &View, territories: &[TerritoryId]) -> Vec<TerritoryId> {
    let mut kept = territories.to_vec();
    let mut count = 0;
    // Quicker than `retain`, whose branch would be mispredicted half the time.
    for &id in territories {
        kept[count] = id;
        count += usize::from(view.board.armies(id) > 1);
    }
    kept.truncate(count);
    kept
}
