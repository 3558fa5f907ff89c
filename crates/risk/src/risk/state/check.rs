//! Whether an order is legal. A rejection says only what the seat can see in its view.

use super::{Stage, State};
use crate::risk::RejectionCode as Code;
use crate::risk::legal::FULL_HAND;
use crate::risk::{
    Attack, CardId, MissionId, Mode, Order, Owner, Phase, Placement, Reach, Rejection, Setup,
    TerritoryId,
};

type Checked = Result<(), Rejection>;

#[inline]
fn require(holds: bool, code: Code, message: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(reject(code, message)) }
}

/// Out of line, so that a check that passes is only its test.
#[cold]
#[inline(never)]
fn reject(code: Code, message: impl FnOnce() -> String) -> Rejection {
    code.because(message())
}

#[inline]
fn require_within(value: u32, least: u32, most: u32, code: Code, what: &str) -> Checked {
    require((least..=most).contains(&value), code, || {
        if least == most {
            format!("{what} must be {least}, not {value}")
        } else {
            format!("{what} must be from {least} to {most}, not {value}")
        }
    })
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { "none".into() } else { items.join(", ") }
}

impl State {
    pub(crate) fn check(&self, order: &Order) -> Checked {
        let Some(phase) = self.phase() else {
            return Err(Code::WrongPhase.because("the game is over"));
        };
        match (order, &self.stage) {
            (&Order::Pick(territory), Stage::Pick) => self.check_pick(territory),
            (&Order::Trade { cards, bonus_territory }, Stage::Deploy) => {
                self.check_trade(cards, bonus_territory)
            }
            (Order::Deploy(placements), Stage::Place | Stage::Deploy) => {
                self.check_deploy(placements)
            }
            (&Order::Attack(attack), Stage::Attack) => self.check_attack(attack),
            (&Order::Defend(dice), Stage::Defend(_)) => {
                require_within(dice, 1, 2, Code::BadDice, "dice")
            }
            (&Order::MoveIn(armies), Stage::MoveIn(front)) => {
                let most = self.board.armies(front.source) - 1;
                require_within(armies, front.dice, most, Code::BadArmies, "the armies that move in")
            }
            (&Order::Fortify { source, target, armies }, Stage::Fortify) => {
                self.check_fortify(source, target, armies)
            }
            (&Order::Claim(mission), _) if phase.takes_claims() => self.check_claim(mission),
            (Order::Done, Stage::Attack | Stage::Fortify | Stage::Claim) => Ok(()),
            _ => {
                let answers = match phase {
                    Phase::Pick => "`pick`",
                    Phase::Place => "`deploy`",
                    Phase::Deploy => "`deploy` or `trade`",
                    Phase::Attack => "`attack`, or `done` to go on to fortifying",
                    Phase::Defend => "`defend`",
                    Phase::MoveIn => "`move_in`",
                    Phase::Fortify => "`fortify`, or `done` to end the turn",
                    Phase::Claim => "`claim`, or `done` to end the turn",
                };
                let sent = order.name();
                Err(Code::WrongPhase
                    .because(format!("`{sent}` does not answer the {phase} phase; send {answers}")))
            }
        }
    }

    fn label(&self, territory: TerritoryId) -> String {
        format!("{} ({territory})", self.game.map()[territory].name)
    }

    #[inline]
    fn check_exists(&self, territory: TerritoryId) -> Checked {
        let count = self.board.owners.len();
        require(territory.index() < count, Code::UnknownTerritory, || {
            format!("there is no territory {territory}; ids go from 0 to {}", count - 1)
        })
    }

    #[inline]
    fn check_own(&self, territory: TerritoryId) -> Checked {
        self.check_exists(territory)?;
        require(self.board.holds(self.turn, territory), Code::WrongOwner, || {
            format!("you do not hold {}; name one of your own territories", self.label(territory))
        })
    }

    /// The armies that `source` can send, if it is the seat's own and has any to spare.
    #[inline]
    fn spare(&self, source: TerritoryId) -> Result<u32, Rejection> {
        self.check_own(source)?;
        let spare = self.board.armies(source) - 1;
        require(spare > 0, Code::BadArmies, || {
            format!(
                "{} has only the one army that must stay; a source needs two",
                self.label(source)
            )
        })?;
        Ok(spare)
    }

    #[inline]
    fn check_border(&self, source: TerritoryId, target: TerritoryId) -> Checked {
        let neighbours = self.game.map().neighbours(source);
        require(neighbours.contains(&target), Code::NotConnected, || {
            let source = self.label(source);
            let target = self.label(target);
            format!(
                "no border leads from {source} to {target}; its neighbours are {}",
                list(neighbours)
            )
        })
    }

    fn check_pick(&self, territory: TerritoryId) -> Checked {
        self.check_exists(territory)?;
        require(self.board.owner(territory) == Owner::Nobody, Code::WrongOwner, || {
            format!("{} is taken; pick an empty territory", self.label(territory))
        })
    }

    fn check_trade(&self, cards: [CardId; 3], bonus: Option<TerritoryId>) -> Checked {
        let hand = &self.mover().hand;
        require(!self.so_far.deployed || hand.len() >= FULL_HAND, Code::WrongPhase, || {
            "in mid-turn, trading stops at four cards or fewer; send `deploy`".into()
        })?;
        for card in cards {
            require(hand.contains(&card), Code::CardNotHeld, || {
                format!("card {card} is not in your hand, which has: {}", list(hand))
            })?;
        }
        let [a, b, c] = cards;
        require(a != b && b != c && a != c, Code::BadSet, || {
            "a set is three different cards".into()
        })?;
        require(self.worth(cards).is_some(), Code::BadSet, || {
            let pictures = list(cards.map(|card| self.game.map()[card].picture));
            format!("{pictures} is no set; a set is three of one picture, or one of each")
        })?;
        let Some(bonus) = bonus else { return Ok(()) };
        require(self.bonus_territories(cards).any(|id| id == bonus), Code::BadSet, || {
            let allowed = list(self.bonus_territories(cards));
            format!("this set gives no bonus on territory {bonus}; it can on: {allowed}")
        })
    }

    fn check_deploy(&self, placements: &[Placement]) -> Checked {
        let mover = self.mover();
        require(mover.hand.len() < FULL_HAND, Code::MustTrade, || {
            format!("with {} cards you must `trade` before you deploy", mover.hand.len())
        })?;
        let one_at_a_time = self.stage == Stage::Place && self.game.rules().setup == Setup::Claim;
        let due = if one_at_a_time { 1 } else { mover.reserve };
        let mut total = 0u64;
        for &Placement { territory, armies } in placements {
            self.check_own(territory)?;
            require_within(armies, 1, due, Code::BadArmies, "the armies of a placement")?;
            total += u64::from(armies);
        }
        require(total == u64::from(due), Code::BadArmies, || {
            format!("the placements add up to {total} armies; they must add up to {due}")
        })
    }

    fn check_attack(&self, attack: Attack) -> Checked {
        let spare = self.spare(attack.source)?;
        self.check_exists(attack.target)?;
        self.check_border(attack.source, attack.target)?;
        require(!self.board.holds(self.turn, attack.target), Code::WrongOwner, || {
            format!("{} is your own; attack another's territory", self.label(attack.target))
        })?;
        let numbers = [
            (attack.dice, spare.min(3), Code::BadDice, "dice"),
            (attack.floor, spare, Code::BadArmies, "floor"),
            (attack.move_in, spare, Code::BadArmies, "move_in"),
        ];
        numbers.into_iter().try_for_each(|(number, most, code, what)| {
            number.map_or(Ok(()), |number| require_within(number, 1, most, code, what))
        })
    }

    fn check_fortify(&self, source: TerritoryId, target: TerritoryId, armies: u32) -> Checked {
        let spare = self.spare(source)?;
        self.check_own(target)?;
        require(source != target, Code::NotConnected, || "source and target must differ".into())?;
        let map = self.game.map();
        if self.game.rules().fortify == Reach::Adjacent {
            self.check_border(source, target)?;
        } else if !map.neighbours(source).contains(&target) {
            let chain =
                self.mover().holdings.all.clone().take_chain(source, |id| map.neighbour_runs(id));
            require(chain.contains(&target), Code::NotConnected, || {
                let source = self.label(source);
                let target = self.label(target);
                format!("no chain of your territories leads from {source} to {target}")
            })?;
        }
        require_within(
            armies,
            1,
            spare,
            Code::BadArmies,
            "with one left behind, the armies that move",
        )
    }

    fn check_claim(&self, mission: MissionId) -> Checked {
        let held = &self.mover().missions;
        require(self.game.rules().mode == Mode::Mission, Code::BadClaim, || {
            "missions are claimed only in Mission Risk".into()
        })?;
        require(held.contains(&mission), Code::BadClaim, || {
            format!("mission {mission} is not one of your unclaimed ones: {}", list(held))
        })?;
        require(!self.so_far.claimed, Code::BadClaim, || {
            "you have claimed a mission this turn; the next must wait for your next turn".into()
        })?;
        let progress = self.progress(self.turn, mission);
        require(progress.is_complete(), Code::BadClaim, || {
            format!(
                "mission {mission} is not complete: you have {} of {}",
                progress.have, progress.need
            )
        })
    }
}
