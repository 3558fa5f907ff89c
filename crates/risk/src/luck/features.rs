//! Any moment of a game, as numbers for each seat. They are the search bot's features with every
//! secret known, and more for what can still happen in this turn.

use smallvec::SmallVec;

use crate::house::search::features::{self, bounded_ratio, cover_chance, describe_knowing};
use crate::house::search::missions::Secrets;
use crate::house::strategist::aim::{Aim, mission_aim};
use crate::house::strategist::campaign::CampaignPlanner;
use crate::house::strategist::summary::{BoardSummary, next_set_worth, plays, price};
use crate::risk::{CardId, Phase, Picture, Seat, State, TurnSoFar, View};

const TURN_FEATURES: usize = 34;
/// How many numbers describe one seat to the estimator.
pub const FEATURES: usize = features::FEATURES + TURN_FEATURES;

/// A hand of this many cards, after an elimination, is traded at once.
const OVERFULL_HAND: usize = 6;

/// What the seat that attacks next can hope for in that turn.
#[derive(Default)]
struct Prospects {
    /// By seat: the chance of eliminating it.
    eliminations: [f32; 6],
    /// Over all eliminations: the best chance, and the best product of the chance and the cards
    /// won, the armies that they bring at once, the armies left, and the chance of taking the rest.
    elimination: f32,
    cards: f32,
    traded: f32,
    left: f32,
    sweep: f32,
    /// The chances of completing its missions: the best, and their sum.
    mission: f32,
    missions: f32,
}

/// The features of each seat that plays, in a game that is not over.
pub fn describe(state: &State) -> SmallVec<[(Seat, [f32; FEATURES]); 6]> {
    let phase = state.phase();
    // Whether a bot is asked how many to move in says what kind of bot it is, not how it stands.
    let moved_in = state.after_moving_all_in();
    let state = moved_in.as_ref().unwrap_or(state);
    let mover = state.turn();
    let is_turn_over = matches!(phase, Some(Phase::Fortify | Phase::Claim));
    let is_attacking = matches!(state.phase(), Some(Phase::Attack | Phase::Defend));

    let mut view = state.view(mover);
    view.board.clone_from(state.board());
    let earns_card = view.so_far.conquests > 0;
    let has_claimed = view.so_far.claimed;
    if is_turn_over || !plays(&view, mover) {
        hand_to_next_seat(state, &mut view);
    }
    let next = view.seat;

    let secrets_of = |seat| Secrets {
        missions: state.missions(seat).collect(),
        starting_territories: state.feats(seat).starting_territories,
    };
    let secrets: SmallVec<[Secrets; 6]> = view.game.seats().map(secrets_of).collect();
    let mut pool = 0.0;
    let mut strengths = [0.0; 6];
    let mut sets = [(0.0, 0.0); 6];
    let card = next_set_worth(&view) / 3.0;
    let described = describe_knowing(&view, next, Some(&secrets), |seat, totals| {
        let hand = pictures(&view, state.hand(seat));
        let (now, with_next_card) = set_outlook(&view, &hand);
        sets[seat.index()] = (now, with_next_card);
        let set = if seat == mover && is_turn_over && earns_card { with_next_card } else { now };
        let reserve = state.reserve(seat) as f32;
        totals.set_chance = (set / (3.0 * card)).min(1.25);
        totals.armies += reserve;
        totals.reinforcements = match seat == mover && !is_turn_over && view.round > 0 {
            true if is_attacking => 0.0,
            true => reserve + traded_at_once(&view, hand.len()).max(set),
            false => reserve + totals.income + set,
        };
        strengths[seat.index()] = totals.armies + 2.0 * totals.income + card * totals.cards;
        if seat == next {
            pool = totals.reinforcements;
        }
    });

    let prospects = if view.round > 0 { prospects(&view, pool) } else { Prospects::default() };
    let scale = described.iter().map(|(seat, _)| strengths[seat.index()]).sum::<f32>()
        / described.len() as f32;
    let describe_seat = |&(seat, ref known): &(Seat, features::Features)| {
        let of_mover = |is_so: bool| f32::from(seat == mover && is_so);
        let of_next = |figure: f32| if seat == next { figure } else { 0.0 };
        let rivals = described.iter().filter(|(other, _)| *other != seat);
        let strongest = rivals.map(|(other, _)| strengths[other.index()]).fold(0.0, f32::max);
        let (set, set_with_next_card) = sets[seat.index()];
        let cards = view.hand_sizes[seat.index()];
        let danger = prospects.eliminations[seat.index()];
        let missions = &secrets[seat.index()].missions;
        let can_claim = !(seat == mover && has_claimed);
        let is_done = missions.iter().any(|progress| progress.is_complete());
        let last_mission = f32::from(missions.len() == 1 && can_claim);
        let of_turn: [f32; TURN_FEATURES] = [
            f32::from(phase == Some(Phase::Pick)),
            f32::from(view.round == 0) * state.reserve(seat) as f32 / scale,
            f32::from(is_attacking),
            of_mover(is_attacking),
            of_mover(phase == Some(Phase::Place)),
            of_mover(phase == Some(Phase::Fortify)),
            of_mover(is_turn_over),
            of_mover(earns_card && !is_turn_over),
            of_mover(earns_card && !is_turn_over) * bounded_ratio(5.0 * card, scale),
            of_mover(has_claimed),
            of_mover(is_done && can_claim),
            of_mover(is_done) * last_mission,
            2.0 * (bounded_ratio(strengths[seat.index()], strongest) - 1.0),
            bounded_ratio(3.0 * set, scale),
            bounded_ratio(3.0 * (set_with_next_card - set), scale),
            f32::from(cards == 2),
            f32::from(cards == 3),
            f32::from(cards == 4),
            f32::from(cards >= 5),
            danger,
            danger * danger,
            danger * cards as f32 / 3.0,
            of_next(prospects.elimination),
            of_next(prospects.elimination * prospects.elimination),
            of_next(prospects.cards / 3.0),
            of_next(bounded_ratio(prospects.traded, scale)),
            of_next(bounded_ratio(prospects.left, scale)),
            of_next(prospects.sweep),
            of_next(prospects.sweep * prospects.sweep),
            of_next(prospects.mission),
            of_next(prospects.missions / 2.0),
            of_next(prospects.mission) * last_mission,
            of_next(prospects.mission * prospects.mission) * last_mission,
            of_next(prospects.mission) * f32::from(missions.len() == 2),
        ];
        let mut all = [0.0; FEATURES];
        all[..features::FEATURES].copy_from_slice(known);
        all[features::FEATURES..].copy_from_slice(&of_turn);
        all[features::IS_SEARCHER] = 0.0;
        // While territories are being picked, some shares are of nothing.
        (seat, all.map(|feature| if feature.is_finite() { feature } else { 0.0 }))
    };
    described.iter().map(describe_seat).collect()
}

/// Makes the view that of the seat which plays after its own, once this turn's card is drawn.
fn hand_to_next_seat(state: &State, view: &mut View) {
    view.hand_sizes[view.seat.index()] += u32::from(view.so_far.conquests > 0);
    let mut following = view.game.seats().cycle().skip(view.seat.index() + 1).take(6);
    let next = following.find(|&seat| plays(view, seat)).unwrap_or(view.seat);
    view.seat = next;
    view.missions = state.missions(next).collect();
    view.feats = state.feats(next).clone();
    view.so_far = TurnSoFar::default();
}

/// Five cards always hold a set, so a larger hand needs no closer look.
fn pictures(view: &View, hand: &[CardId]) -> SmallVec<[Picture; 12]> {
    hand.iter().take(12).map(|&card| view.map()[card].picture).collect()
}

/// What a hand's best set brings now, and on average with one more card.
fn set_outlook(view: &View, hand: &[Picture]) -> (f32, f32) {
    let worth = |set| view.game.rules().sets.worth(set, view.sets_traded).unwrap_or(0);
    let mut now = 0;
    let mut with_next = [0; 3];
    for (index, &first) in hand.iter().enumerate() {
        for (index, &second) in hand.iter().enumerate().skip(index + 1) {
            now = hand[index + 1..]
                .iter()
                .map(|&third| worth([first, second, third]))
                .fold(now, u32::max);
            let drawn = [Picture::Infantry, Picture::Cavalry, Picture::Artillery];
            for (best, third) in with_next.iter_mut().zip(drawn) {
                *best = worth([first, second, third]).max(*best);
            }
        }
    }
    let sum: u32 = with_next.iter().map(|&best| best.max(now)).sum();
    (now as f32, sum as f32 / 3.0)
}

/// About what a hand of this size brings in the middle of a turn.
fn traded_at_once(view: &View, cards: usize) -> f32 {
    let rules = view.game.rules();
    if cards < OVERFULL_HAND || !rules.mid_turn_trade {
        return 0.0;
    }
    let worth = |later| rules.sets.worth([Picture::Artillery; 3], view.sets_traded + later);
    (0..(cards as u32 - 2) / 3).filter_map(worth).map(|armies| armies as f32).sum()
}

/// What the view's seat could do as the strategist would go about it, with `pool` armies to deploy.
fn prospects(view: &View, pool: f32) -> Prospects {
    let mut summary = BoardSummary::new(view.map());
    summary.update(view);
    let own = summary.seat(view.seat);
    let force = own.armies - own.territories as f32 + pool;
    let mut planner = CampaignPlanner::default();
    // Planning takes most of the time, so what is far out of reach gets a rough figure.
    let mut chance_and_price = |aim: &Aim, least_price: f32| {
        if least_price > force + 1.5 * force.sqrt() {
            return (0.0, least_price);
        }
        let Some(campaign) = planner.plan(view, &summary, aim, 0.0) else {
            return (0.0, least_price);
        };
        let lacks = |price: f32, spare: f32| (price + price.sqrt() - spare).max(0.1);
        let all_lack: f32 = campaign.stacks.iter().map(|it| lacks(it.price, it.spare)).sum();
        let chances = campaign.stacks.iter().map(|stack| {
            let deployed = pool * lacks(stack.price, stack.spare) / all_lack;
            let lead = (stack.spare + deployed - stack.price) / (0.5 + stack.price.sqrt());
            1.0 / (1.0 + libm::expf(-0.3 - 1.6 * lead))
        });
        (chances.product::<f32>(), campaign.stacks.iter().map(|stack| stack.price).sum())
    };
    let least_price = |seat: Seat| {
        let victim = summary.seat(seat);
        (price(1) - price(0)) * victim.armies + price(0) * victim.territories as f32
    };
    let rivals = || view.game.seats().filter(|&seat| seat != view.seat && plays(view, seat));
    let price_of_all: f32 = rivals().map(least_price).sum();

    let mut prospects = Prospects::default();
    for victim in rivals() {
        let (chance, price) = chance_and_price(&Aim::Eliminate(victim), least_price(victim));
        let cards = view.hand_sizes[victim.index()];
        let traded = traded_at_once(view, (cards + view.hand_sizes[view.seat.index()]) as usize);
        let left = (force - price).max(0.0) + traded;
        let rest = price_of_all - least_price(victim);
        let takes_rest = if summary.rivals == 1 { 1.0 } else { cover_chance(left, rest.max(0.0)) };
        prospects.eliminations[victim.index()] = chance;
        prospects.elimination = prospects.elimination.max(chance);
        prospects.cards = prospects.cards.max(chance * cards as f32);
        prospects.traded = prospects.traded.max(chance * traded);
        prospects.left = prospects.left.max(chance * left);
        prospects.sweep = prospects.sweep.max(chance * takes_rest);
    }
    for progress in &view.missions {
        let chance = match mission_aim(view, &summary, progress) {
            _ if progress.is_complete() => 1.0,
            Some(Aim::Eliminate(victim)) => prospects.eliminations[victim.index()],
            Some(aim) => chance_and_price(&aim, aim.least_price(view, &summary)).0,
            None => 0.0,
        };
        prospects.mission = prospects.mission.max(chance);
        prospects.missions += chance;
    }
    prospects
}
