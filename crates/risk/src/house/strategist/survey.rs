//! What a good player takes in at a glance: who is strong, and who has how much of each continent.

use crate::risk::{ContinentId, Map, Owner, Seat, SetValues, Status, TerritoryId, View};

/// The armies to expect on a territory that fog hides.
const UNSEEN_ARMIES: u32 = 2;

/// The armies on a territory, or a guess at them.
#[inline]
pub fn defenders(view: &View, territory: TerritoryId) -> u32 {
    match view.board.owner(territory) {
        Owner::Unknown => UNSEEN_ARMIES,
        _ => view.board.armies(territory),
    }
}

/// What it takes on average to conquer a territory with three dice: the losses, and one to stay.
#[inline]
pub fn price(defenders: u32) -> f32 {
    0.86 * defenders as f32 + 0.7
}

#[derive(Clone, Copy, Default)]
pub struct Power {
    pub territories: u32,
    pub armies: f32,
    pub income: f32,
    /// The part of a loss to this rival that is our gain. The rivals' parts add up to 1.
    pub rivalry: f32,
}

#[derive(Clone, Copy, Default)]
pub struct Stake {
    /// Its territories that can be attacked from outside.
    pub entrances: u32,
    pub my_territories: u32,
    pub my_armies: f32,
    /// The price of all the rest.
    pub price: f32,
    /// The seat that holds all that can be seen of it.
    pub holder: Option<Seat>,
}

#[derive(Clone)]
pub struct Survey {
    powers: [Power; 6],
    stakes: Vec<Stake>,
    /// How many other seats still play.
    pub rivals: u32,
    /// What one more card is worth, in armies.
    pub card: f32,
}

impl Survey {
    pub fn new(map: &Map) -> Self {
        let mut stakes = vec![Stake::default(); map.continents().len()];
        for id in map.territory_ids() {
            let continent = map[id].continent;
            let is_entrance = map.approaches(id).iter().any(|&n| map[n].continent != continent);
            stakes[continent.index()].entrances += u32::from(is_entrance);
        }
        Self { powers: Default::default(), stakes, rivals: 0, card: 0.0 }
    }

    pub fn power(&self, seat: Seat) -> &Power {
        &self.powers[seat.index()]
    }

    pub fn stake(&self, continent: ContinentId) -> &Stake {
        &self.stakes[continent.index()]
    }

    /// The continents that have territories.
    pub fn continents<'a>(&self, map: &'a Map) -> impl Iterator<Item = ContinentId> + use<'a> {
        ContinentId::first(self.stakes.len()).filter(|&id| !map[id].territories.is_empty())
    }

    pub fn update(&mut self, view: &View) {
        self.powers = Default::default();
        let mut unseen = 0;
        for (continent, stake) in view.map().continents().iter().zip(&mut self.stakes) {
            *stake = Stake { entrances: stake.entrances, ..Stake::default() };
            let (mut first_owner, mut shared) = (None, false);
            for &id in &continent.territories {
                let (owner, armies) = (view.board.owner(id), defenders(view, id));
                if let Owner::Seat(seat) = owner {
                    self.powers[seat.index()].territories += 1;
                    self.powers[seat.index()].armies += armies as f32;
                }
                if owner == Owner::Seat(view.seat) {
                    stake.my_territories += 1;
                    stake.my_armies += armies as f32;
                } else {
                    stake.price += price(armies);
                }
                match owner {
                    Owner::Unknown => unseen += 1,
                    _ => shared |= *first_owner.get_or_insert(owner) != owner,
                }
            }
            let unfinished = first_owner == Some(Owner::Seat(view.seat)) && stake.price > 0.0;
            stake.holder = first_owner.and_then(Owner::seat).filter(|_| !shared && !unfinished);
            if let Some(holder) = stake.holder {
                self.powers[holder.index()].income += continent.bonus as f32;
            }
        }
        self.card = next_set(view) / 3.0;
        self.weigh_rivals(view, unseen);
    }

    fn weigh_rivals(&mut self, view: &View, unseen: u32) {
        let is_rival = |seat: Seat| seat != view.seat && plays(view, seat);
        self.rivals = view.game.seats().filter(|&seat| is_rival(seat)).count() as u32;
        let mut total = 0.0;
        for (seat, power) in view.game.seats().zip(&mut self.powers) {
            let hidden = if is_rival(seat) { unseen / self.rivals } else { 0 };
            power.income += ((power.territories + hidden) / 3).max(3) as f32;
            if is_rival(seat) {
                let cards = view.hand_sizes[seat.index()] as f32 * self.card;
                let might =
                    power.armies + (hidden * UNSEEN_ARMIES) as f32 + 3.0 * power.income + cards;
                power.rivalry = might * might;
                total += power.rivalry;
            }
        }
        self.powers.iter_mut().for_each(|power| power.rivalry /= f32::max(total, 1.0));
    }

    /// What we gain by the loss of a territory and its armies to their owner.
    pub fn harm(&self, view: &View, territory: TerritoryId) -> f32 {
        let rivalry = match view.board.owner(territory) {
            Owner::Seat(seat) => self.power(seat).rivalry,
            Owner::Unknown => 1.0 / self.rivals.max(1) as f32,
            Owner::Nobody | Owner::Neutral => 0.0,
        };
        rivalry * (defenders(view, territory) as f32 + 0.5)
    }

    /// The armies that the strongest neighbour could bring against a territory.
    pub fn threat(&self, view: &View, territory: TerritoryId) -> f32 {
        let force = |&id: &TerritoryId| {
            let seat = view.board.owner(id).seat()?;
            let is_rival = seat != view.seat && plays(view, seat);
            is_rival.then(|| view.board.armies(id) as f32 + 0.7 * self.power(seat).income)
        };
        view.map().approaches(territory).iter().filter_map(force).fold(0.0, f32::max)
    }

    /// The bonus that is at risk on one of our territories: its continent's, or less for an
    /// outpost in front of one.
    pub fn bonus_behind(&self, view: &View, territory: TerritoryId) -> f32 {
        let map = view.map();
        let bonus = |id: TerritoryId| {
            let continent = map[id].continent;
            let held = self.stake(continent).holder == Some(view.seat);
            if held { map[continent].bonus as f32 } else { 0.0 }
        };
        let shielded = map.neighbours(territory).iter().map(|&id| bonus(id)).fold(0.0, f32::max);
        bonus(territory).max(0.6 * shielded)
    }

    /// The armies, beyond the first, that one of our territories should keep.
    pub fn guard(&self, view: &View, territory: TerritoryId) -> f32 {
        match self.bonus_behind(view, territory) {
            0.0 => 0.0,
            bonus => (0.8 * self.threat(view, territory)).min(6.0 + 2.3 * bonus),
        }
    }
}

pub fn plays(view: &View, seat: Seat) -> bool {
    view.statuses[seat.index()] == Status::Playing
}

/// What the next set will bring, or what one brings on average.
pub fn next_set(view: &View) -> f32 {
    use crate::risk::Picture::Artillery;
    let sets: SetValues = view.game.rules().sets;
    // Sets are seldom traded at the very next value.
    sets.worth([Artillery; 3], view.sets_traded + 1).unwrap_or_default() as f32
}
