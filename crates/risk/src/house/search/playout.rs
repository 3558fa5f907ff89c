//! Chooses among plans by playing them out in sampled positions, against strategists, until our
//! next turn.

use std::ops::Range;

use super::claims;
use super::planner::{Planner, TurnPlan};
use crate::house::strategist::Strategist;
use crate::risk::{Chance, Legal, Order, Phase, Seat, State, Status, Stream, View};

/// A plan's own value counts as much as this many playouts.
const PLAN_VALUE_WEIGHT: f32 = 5.0;
/// Plans that are further than this behind the best, in chance to win, are not played out.
const MAX_VALUE_GAP: f32 = 0.1;
/// Outside these chances to win, no plan can gain enough to be worth playing out.
const UNDECIDED: Range<f32> = 0.03..0.97;
/// A playout is rated where it stands after this many orders, which bounds it on a large map.
const MAX_ORDERS: u32 = 300;

/// SplitMix64. It is cheap to restart, so that a battle can get the same dice after every plan
/// (common random numbers).
struct SplitMix(u64);

impl Chance for SplitMix {
    fn below(&mut self, _: Stream, bound: u32) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (((mixed >> 32) * u64::from(bound)) >> 32) as u32
    }
}

/// A plan, and the sum of its playouts' values.
struct Trial {
    plan: TurnPlan,
    sum: f32,
}

impl Planner {
    /// The best of `plans`, which come best first. Those that are close are played out in
    /// positions drawn from `view`, by sequential halving: each stage has about `playouts`
    /// playouts, and drops the worse half.
    pub(super) fn choose(
        &mut self,
        view: &View,
        plans: Vec<TurnPlan>,
        playouts: u32,
        chance: &mut impl Chance,
    ) -> Option<TurnPlan> {
        let best = plans.first()?.value;
        let close = plans.into_iter().filter(|plan| plan.value >= best - MAX_VALUE_GAP);
        let mut trials: Vec<Trial> = close.map(|plan| Trial { plan, sum: 0.0 }).collect();
        if playouts == 0 || trials.len() == 1 || !UNDECIDED.contains(&best) {
            return trials.into_iter().next().map(|trial| trial.plan);
        }
        let mut strategist = Strategist::new(view.map());
        while trials.len() > 1 {
            for _ in 0..playouts / trials.len() as u32 {
                let sample = State::sample_forgetting_trades(view, chance)?;
                let dice = chance.below(Stream::Dice, u32::MAX);
                for Trial { plan, sum } in &mut trials {
                    let end = play_round(sample.clone(), plan, &mut strategist, dice);
                    *sum += self.value_of(&end, view.seat);
                }
            }
            let score = |trial: &Trial| PLAN_VALUE_WEIGHT * trial.plan.value + trial.sum;
            trials.sort_by(|a, b| score(b).total_cmp(&score(a)));
            trials.truncate(trials.len().div_ceil(2));
        }
        trials.into_iter().next().map(|trial| trial.plan)
    }

    fn value_of(&self, state: &State, me: Seat) -> f32 {
        match state.outcome() {
            Some(outcome) => f32::from(outcome.places[me.index()] == 1),
            None => {
                let mut view = state.view(me);
                view.board.clone_from(state.board());
                self.network().chance(&view, state.turn())
            }
        }
    }
}

fn play_round(mut state: State, plan: &TurnPlan, strategist: &mut Strategist, dice: u32) -> State {
    let me = state.turn();
    let round = state.round();
    let mut follower = PlanFollower { plan: plan.clone(), is_off_plan: false, has_attacked: false };
    let mut log = Vec::new();
    let mut battles = vec![0u8; state.game().map().territories().len()];
    for _ in 0..MAX_ORDERS {
        let Some(seat) = state.deciding() else { break };
        if (seat == me && state.round() > round) || state.status(me) != Status::Playing {
            break;
        }
        let view = state.view(seat);
        let legal = Legal::of(&view);
        let planned = (seat == me).then(|| follower.order(&view, &legal)).flatten();
        let order = planned.unwrap_or_else(|| strategist.order(&view, &legal));
        let battle_id = match order {
            Order::Attack(attack) => {
                let count = &mut battles[attack.target.index()];
                *count = count.wrapping_add(1);
                attack.target.0 << 8 | u32::from(*count)
            }
            _ => 0,
        };
        log.clear();
        let mut chance = SplitMix(u64::from(dice) << 32 | u64::from(battle_id));
        if state.apply(&order, &mut chance, &mut log).is_err() {
            // The sample's cards or fog can differ from what the plan supposed.
            follower.is_off_plan = true;
        }
    }
    state
}

/// Follows a plan for as long as the dice allow.
struct PlanFollower {
    plan: TurnPlan,
    is_off_plan: bool,
    has_attacked: bool,
}

impl PlanFollower {
    fn order(&mut self, view: &View, legal: &Legal) -> Option<Order> {
        if let Some(claim) = claims::order(view, legal) {
            return Some(claim);
        }
        if self.is_off_plan {
            return None;
        }
        let TurnPlan { first_orders, sequences, .. } = &mut self.plan;
        match view.phase? {
            Phase::Deploy | Phase::Fortify if !first_orders.is_empty() => {
                Some(first_orders.remove(0))
            }
            Phase::MoveIn => Some(sequences.first()?.move_in(legal.move_in?)),
            Phase::Attack => {
                while let Some(sequence) = sequences.first_mut() {
                    // A sequence is begun even if the odds are long, as the plan knew they were.
                    if sequence.is_on_course(view) || !(self.has_attacked || sequence.is_empty()) {
                        self.has_attacked = true;
                        return sequence.attack(view);
                    }
                    if !sequence.is_empty() {
                        self.is_off_plan = true;
                        return None;
                    }
                    sequences.remove(0);
                    self.has_attacked = false;
                }
                Some(Order::Done)
            }
            Phase::Fortify => None,
            _ => {
                self.is_off_plan = true;
                None
            }
        }
    }
}

#[test]
fn of_two_plans_that_look_alike_playouts_choose_the_one_that_wins() {
    use crate::risk::{Game, KeyedChance, Map, Mode, Owner, Rules, Setup, TerritoryId};

    let rules = Rules { setup: Setup::Auto, neutral: false, ..Rules::default() };
    let game = Game::new(Map::classic(), rules, 2).unwrap().into();
    let mut chance = KeyedChance::new([1; 32]);
    let state = State::new(game, &mut chance, &mut Vec::new());
    let mut view = state.view(state.turn());
    let rival = Seat(1 - state.turn().0);
    // The rival's last territory can be taken now.
    let last = TerritoryId(0);
    let next_to_it = view.map().approaches(last)[0];
    view.suppose(state.game().map().territory_ids().map(|id| match id {
        id if id == last => (id, Owner::Seat(rival), 100),
        id => (id, Owner::Seat(state.turn()), if id == next_to_it { 200 } else { 1 }),
    }));

    let mut planner = Planner::new(view.map(), super::weights::Weights::of(Mode::Domination));
    let bold = TurnPlan { value: 0.5, ..planner.plan(&view, &Legal::of(&view), 3, 1).remove(0) };
    let idle = TurnPlan { sequences: Vec::new(), ..bold.clone() };
    for (playouts, attacks) in [(0, false), (10, true)] {
        let chosen = planner.choose(&view, vec![idle.clone(), bold.clone()], playouts, &mut chance);
        assert_eq!(!chosen.unwrap().sequences.is_empty(), attacks);
    }
}
