//! A summary of the board: who is strong, and who has how much of each continent.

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
pub struct SeatSummary {
    pub territories: u32,
    pub armies: f32,
    pub income: f32,
    /// How much we gain when this rival loses an army. The rivals' shares add up to 1.
    pub rivalry: f32,
}

impl SeatSummary {
    /// The price of all its territories.
    pub(crate) fn price(&self) -> f32 {
        0.86 * self.armies + 0.7 * self.territories as f32
    }
}

#[derive(Clone, Copy, Default)]
pub struct ContinentSummary {
    /// Its territories that can be attacked from outside.
    pub entrances: u32,
    pub my_territories: u32,
    pub my_armies: f32,
    /// The price of the territories that we do not hold.
    pub price: f32,
    /// The seat that holds all that can be seen of it.
    pub holder: Option<Seat>,
}

/// Sums over one view, by seat and by continent.
#[derive(Clone)]
pub struct BoardSummary {
    seats: [SeatSummary; 6],
    continents: Vec<ContinentSummary>,
    /// How many other seats still play.
    pub(crate) rivals: u32,
    /// What one more card is worth, in armies.
    pub(crate) card: f32,
}

impl BoardSummary {
    /// Of no view yet.
    pub fn new(map: &Map) -> Self {
        let mut continents = vec![ContinentSummary::default(); map.continents().len()];
        for id in map.territory_ids() {
            let continent = map[id].continent;
            let is_entrance = map.approaches(id).iter().any(|&n| map[n].continent != continent);
            continents[continent.index()].entrances += u32::from(is_entrance);
        }
        Self { seats: Default::default(), continents, rivals: 0, card: 0.0 }
    }

    pub(crate) fn seat(&self, seat: Seat) -> &SeatSummary {
        &self.seats[seat.index()]
    }

    pub(crate) fn continent(&self, continent: ContinentId) -> &ContinentSummary {
        &self.continents[continent.index()]
    }

    /// The continents that have territories.
    pub fn continents<'a>(&self, map: &'a Map) -> impl Iterator<Item = ContinentId> + use<'a> {
        ContinentId::first(self.continents.len()).filter(|&id| !map[id].territories.is_empty())
    }

    pub(crate) fn update(&mut self, view: &View) {
        self.seats = Default::default();
        let mut unseen = 0;
        for (continent, totals) in view.map().continents().iter().zip(&mut self.continents) {
            *totals =
                ContinentSummary { entrances: totals.entrances, ..ContinentSummary::default() };
            let mut first_owner = None;
            let mut shared = false;
            for &id in &continent.territories {
                let owner = view.board.owner(id);
                let armies = defenders(view, id);
                if let Owner::Seat(seat) = owner {
                    self.seats[seat.index()].territories += 1;
                    self.seats[seat.index()].armies += armies as f32;
                }
                if owner == Owner::Seat(view.seat) {
                    totals.my_territories += 1;
                    totals.my_armies += armies as f32;
                } else {
                    totals.price += price(armies);
                }
                match owner {
                    Owner::Unknown => unseen += 1,
                    _ => shared |= *first_owner.get_or_insert(owner) != owner,
                }
            }
            let unfinished = first_owner == Some(Owner::Seat(view.seat)) && totals.price > 0.0;
            totals.holder = first_owner.and_then(Owner::seat).filter(|_| !shared && !unfinished);
            if let Some(holder) = totals.holder {
                self.seats[holder.index()].income += continent.bonus as f32;
            }
        }
        self.card = next_set_worth(view) / 3.0;
        self.weigh_rivals(view, unseen);
    }

    fn weigh_rivals(&mut self, view: &View, unseen: u32) {
        let is_rival = |seat: Seat| seat != view.seat && plays(view, seat);
        self.rivals = view.game.seats().filter(|&seat| is_rival(seat)).count() as u32;
        let mut total = 0.0;
        for (seat, totals) in view.game.seats().zip(&mut self.seats) {
            let hidden = if is_rival(seat) { unseen / self.rivals } else { 0 };
            totals.income += ((totals.territories + hidden) / 3).max(3) as f32;
            if is_rival(seat) {
                let cards = view.hand_sizes[seat.index()] as f32 * self.card;
                let strength =
                    totals.armies + (hidden * UNSEEN_ARMIES) as f32 + 3.0 * totals.income + cards;
                totals.rivalry = strength * strength;
                total += totals.rivalry;
            }
        }
        self.seats.iter_mut().for_each(|totals| totals.rivalry /= f32::max(total, 1.0));
    }

    /// What we gain by the loss of a territory and its armies to their owner.
    pub fn harm(&self, view: &View, territory: TerritoryId) -> f32 {
        let rivalry = match view.board.owner(territory) {
            Owner::Seat(seat) => self.seat(seat).rivalry,
            Owner::Unknown => 1.0 / self.rivals.max(1) as f32,
            Owner::Nobody | Owner::Neutral => 0.0,
        };
        rivalry * (defenders(view, territory) as f32 + 0.5)
    }

    /// The armies that the strongest neighbour could bring against a territory.
    pub(crate) fn threat(&self, view: &View, territory: TerritoryId) -> f32 {
        let force = |&id: &TerritoryId| {
            let seat = view.board.owner(id).seat()?;
            let is_rival = seat != view.seat && plays(view, seat);
            is_rival.then(|| view.board.armies(id) as f32 + 0.7 * self.seat(seat).income)
        };
        view.map().approaches(territory).iter().filter_map(force).fold(0.0, f32::max)
    }

    /// The bonus that is at risk on one of our territories: its continent's, or less for an
    /// outpost in front of one.
    pub(crate) fn bonus_behind(&self, view: &View, territory: TerritoryId) -> f32 {
        let map = view.map();
        let bonus = |id: TerritoryId| {
            let continent = map[id].continent;
            let held = self.continent(continent).holder == Some(view.seat);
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
pub fn next_set_worth(view: &View) -> f32 {
    use crate::risk::Picture::Artillery;
    let sets: SetValues = view.game.rules().sets;
    // Another seat usually trades first, so this is the value after the next.
    sets.worth([Artillery; 3], view.sets_traded + 1).unwrap_or_default() as f32
}
