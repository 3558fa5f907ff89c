use arbiter::client::{Bot, GameStart, Prompt, Reply};
use arbiter::risk::{Attack, BattleOdds, Legal, Order, Seat, TerritoryId, View};

/// Piles its armies up in one place, and attacks while the odds are good. One plays each game.
pub struct Strategy {
    /// The least odds at which it attacks.
    caution: f32,
}

impl Strategy {
    /// Parameters come from bot.toml, and `arbiter tune .` finds their best values.
    pub fn new(start: &GameStart) -> Self {
        Self { caution: start.params.get("caution").unwrap_or(0.6) as f32 }
    }
}

impl Bot for Strategy {
    /// A panic here resigns this game and no other.
    fn decide(&mut self, Prompt { view, legal, diplomacy, .. }: &Prompt) -> Reply {
        // With `--rule talk=true` it accepts every truce that it is offered, and keeps it.
        let offers = diplomacy.iter().flat_map(|diplomacy| &diplomacy.offers);
        let offers = offers.filter(|offer| offer.to == view.seat && view.turn == view.seat);
        let accepted: Vec<Seat> = offers.map(|offer| offer.seat).collect();
        let truces = diplomacy.iter().flat_map(|diplomacy| &diplomacy.truces);
        let partners: Vec<Seat> = truces.map(|truce| truce.seat).chain(accepted.clone()).collect();

        let claim = legal.claims.first().copied().map(Order::Claim);
        let order = claim
            .or_else(|| Some(legal.trades.first()?.order()))
            .or_else(|| pick(view, legal))
            .or_else(|| deploy(view, legal))
            .or_else(|| attack(view, legal, self.caution, &partners))
            .or_else(|| fortify(view, legal))
            .unwrap_or_else(|| legal.plainest());
        let accept = |reply: Reply, seat| reply.accept_truce(seat).say_to(seat, "Agreed.");
        accepted.into_iter().fold(order.into(), accept)
    }
}

fn pick(view: &View, legal: &Legal) -> Option<Order> {
    let friends = |id| view.map().neighbours(id).len() - view.targets_from(id).count();
    legal.picks.iter().copied().max_by_key(|&id| friends(id)).map(Order::Pick)
}

fn deploy(view: &View, legal: &Legal) -> Option<Order> {
    Some(Order::deploy_all(spearhead(view, &legal.deploy_territories)?, legal.deploy_armies))
}

fn attack(view: &View, legal: &Legal, caution: f32, partners: &[Seat]) -> Option<Order> {
    let spare = |id| view.board.armies(id) - 1;
    let is_partners = |id| partners.iter().any(|&seat| view.board.holds(seat, id));
    let with_odds =
        legal.attacks.iter().filter(|option| !is_partners(option.target)).map(|option| {
            (
                BattleOdds::of(spare(option.source), view.board.armies(option.target)).conquest,
                option,
            )
        });
    let (odds, best) = with_odds.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let attack = Attack::down_to(best.source, best.target, 1).moving_in(spare(best.source));
    (odds >= caution).then_some(attack.into())
}

/// Brings an idle army to the front.
fn fortify(view: &View, legal: &Legal) -> Option<Order> {
    legal.fortifies.iter().find_map(|range| {
        let source = *range.sources.iter().find(|&&id| !is_front(view, id))?;
        let target = spearhead(view, &range.targets).filter(|&id| id != source)?;
        Some(Order::Fortify { source, target, armies: view.board.armies(source) - 1 })
    })
}

/// The strongest of `territories` that has something to attack.
fn spearhead(view: &View, territories: &[TerritoryId]) -> Option<TerritoryId> {
    territories.iter().copied().max_by_key(|&id| (is_front(view, id), view.board.armies(id)))
}

fn is_front(view: &View, territory: TerritoryId) -> bool {
    view.targets_from(territory).next().is_some()
}

#[cfg(test)]
mod tests {
    use arbiter::risk::{Game, Map, Rules, Seat};
    use arbiter::sim::{HouseBot, Simulation};

    use super::Strategy;

    #[test]
    fn beats_random_bots() {
        let game = Game::new(Map::classic(), Rules::default(), 3).unwrap();
        let mut wins = 0;
        for seed in 0..20 {
            let result = Simulation::new(game.clone(), seed).play(|start| match start.seat {
                Seat(0) => Box::new(Strategy::new(start)),
                _ => HouseBot::Random.new_bot(start),
            });
            assert_eq!(result.seats[0].fault, None, "seed {seed}");
            wins += u32::from(result.seats[0].place == 1);
        }
        assert!(wins >= 15, "it won {wins} of 20");
    }
}
