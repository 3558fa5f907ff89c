//! Plays any legal order.

use crate::bot::{Bot, GameStart, Prompt, Reply};
use crate::risk::{Attack, Chance, KeyedChance, Legal, Order, Placement, Stream, View};

pub(super) struct Random(KeyedChance);

impl Random {
    pub(super) fn new(start: &GameStart) -> Self {
        Self(seeded_chance(start))
    }
}

/// A bot's own randomness, which repeats with its seed.
pub fn seeded_chance(start: &GameStart) -> KeyedChance {
    let mut key = [0; 32];
    key[..4].copy_from_slice(&start.seed.to_le_bytes());
    KeyedChance::new(key)
}

impl Bot for Random {
    fn decide(&mut self, prompt: &Prompt) -> Reply {
        random_order(&prompt.view, &prompt.legal, &mut self.0).into()
    }
}

struct Rng<'a, C>(&'a mut C);

impl<C: Chance> Rng<'_, C> {
    fn between(&mut self, least: u32, most: u32) -> u32 {
        least + self.0.below(Stream::Dice, most - least + 1)
    }

    fn one_in(&mut self, chances: u32) -> bool {
        self.between(1, chances) == 1
    }

    fn maybe_up_to(&mut self, most: u32) -> Option<u32> {
        self.one_in(2).then(|| self.between(1, most))
    }

    fn among<'t, T>(&mut self, items: &'t [T]) -> Option<&'t T> {
        let last = items.len().checked_sub(1)?;
        items.get(self.between(0, last as u32) as usize)
    }
}

/// An order from anywhere within the legal ranges.
pub fn random_order(view: &View, legal: &Legal, chance: &mut impl Chance) -> Order {
    choose(view, legal, &mut Rng(chance)).unwrap_or(Order::Done)
}

fn choose(view: &View, legal: &Legal, rng: &mut Rng<impl Chance>) -> Option<Order> {
    if let Some(&mission) = rng.among(&legal.claims).filter(|_| rng.one_in(2)) {
        return Some(Order::Claim(mission));
    }
    if let Some(set) =
        rng.among(&legal.trades).filter(|_| legal.deploy_armies == 0 || rng.one_in(2))
    {
        let bonus_territory = rng.among(&set.bonus_territories).copied().filter(|_| rng.one_in(2));
        return Some(Order::Trade { cards: set.cards, bonus_territory });
    }
    if let Some(&territory) = rng.among(&legal.picks) {
        return Some(Order::Pick(territory));
    }
    if legal.deploy_armies > 0 {
        let mut left = legal.deploy_armies;
        let mut placements = Vec::new();
        while left > 0 {
            let armies = rng.between(1, left);
            placements
                .push(Placement { territory: *rng.among(&legal.deploy_territories)?, armies });
            left -= armies;
        }
        return Some(Order::Deploy(placements));
    }
    if legal.defend_dice > 0 {
        return Some(Order::Defend(rng.between(1, legal.defend_dice)));
    }
    if let Some(range) = legal.move_in {
        return Some(Order::MoveIn(rng.between(range.least, range.most)));
    }
    if rng.one_in(6) {
        return None;
    }
    if let Some(option) = rng.among(&legal.attacks) {
        let spare = view.board.armies(option.source) - 1;
        let mut attack = Attack::once(option.source, option.target);
        attack.dice = rng.maybe_up_to(option.dice);
        attack.floor = rng.maybe_up_to(spare);
        attack.move_in = rng.maybe_up_to(spare);
        return Some(attack.into());
    }
    let range = rng.among(&legal.fortifies)?;
    let source = *rng.among(&range.sources)?;
    let target = *rng.among(&range.targets)?;
    let armies = rng.between(1, view.board.armies(source) - 1);
    (source != target).then_some(Order::Fortify { source, target, armies })
}
