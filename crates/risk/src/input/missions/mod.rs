//! A user's own mission piles.

mod card;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::card::{ListedMission, MissionTable};
use arbiter_referee::input::{LineError, TomlFile, read_text};
use serde::Deserialize;
use toml::Spanned;

use super::InputError;
use super::names::NameIndex;
use crate::risk::{Game, Goal, Map, Mission, Mode, Pile, Rules};

const MAX_BYTES: u64 = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    captain: Vec<Spanned<MissionTable>>,
    major: Vec<Spanned<MissionTable>>,
    colonel: Vec<Spanned<MissionTable>>,
    general: Vec<Spanned<MissionTable>>,
    secret: Vec<Spanned<MissionTable>>,
}

/// Mission cards from a file. They become missions for a given map, rules and number of seats.
#[derive(Clone, Debug)]
pub struct MissionFile {
    path: PathBuf,
    cards: Vec<ListedMission>,
}

impl MissionFile {
    /// Reads a TOML file of mission cards.
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let text = read_text(path, MAX_BYTES)?;
        let source = TomlFile::new(path, &text);
        let File { captain, major, colonel, general, secret } = source.parse()?;
        let piles = Pile::RANKS.into_iter().zip([captain, major, colonel, general]);

        let mut cards = Vec::new();
        for (pile, tables) in piles.chain([(Pile::Secret, secret)]) {
            for table in tables {
                cards.push(
                    ListedMission::new(pile, table, &source).map_err(|error| error.within(path))?,
                );
            }
        }
        if let Some(card) = cards.get(Game::MAX_MISSIONS) {
            let cause = format!("too many cards: the limit is {}", Game::MAX_MISSIONS);
            return Err(InputError::new(path, Some(card.line), cause));
        }
        Ok(Self { path: path.into(), cards })
    }

    /// The cards of the piles that `rules` draw from, for [`Game::with_missions`].
    pub fn missions(
        &self,
        map: &Map,
        rules: &Rules,
        seats: usize,
    ) -> Result<Vec<Mission>, InputError> {
        let error_for = |line, cause: String| InputError::new(&self.path, line, cause);
        let piles: &[Pile] = match rules.mode {
            Mode::Mission => &Pile::RANKS,
            Mode::SecretMission => &[Pile::Secret],
            Mode::Domination => {
                let cause =
                    "domination has no missions: the rules must be mission or secret-mission";
                return Err(error_for(None, cause.into()));
            }
        };
        // The same game without missions, to ask how it is set up.
        let without_missions = Rules { mode: Mode::Domination, ..*rules };
        let game = Game::new(Arc::new(map.clone()), without_missions, seats)
            .map_err(|error| error_for(None, error.to_string()))?;
        let continents = NameIndex::new(map.continents().iter().map(|c| c.name.as_str()));

        let mut missions = Vec::new();
        for &pile in piles {
            let in_play = |card: &&ListedMission| card.pile == pile && card.is_used_by(seats);
            let cards: Vec<&ListedMission> = self.cards.iter().filter(in_play).collect();
            for card in &cards {
                missions.push(mission(card, &game, &continents).map_err(|f| f.within(&self.path))?);
            }
            if cards.len() < seats {
                let name = pile.to_string().to_lowercase();
                let count = cards.len();
                let cause = format!(
                    "too few cards: {seats} seats need {seats} in [[{name}]], and it has {count}"
                );
                return Err(error_for(cards.last().map(|card| card.line), cause));
            }
        }
        Ok(missions)
    }
}

fn mission(
    card: &ListedMission,
    game: &Game,
    continents: &NameIndex,
) -> Result<Mission, LineError> {
    let map = game.map();
    let seats = game.seats().len();
    let goal = card.goal(continents, seats)?;
    if let Some(flaw) = goal.flaw(map, seats).or_else(|| flaw_from_setup(&goal, game)) {
        let cause =
            format!("the card cannot be played by {seats} seats on {:?}: {flaw}", map.name());
        return Err(LineError::new(card.line, cause));
    }
    let text = card.text.clone().unwrap_or_else(|| goal.sentence(map));
    if text.len() > Game::MAX_MISSION_BYTES {
        let cause = format!("the text is too long: the limit is {} bytes", Game::MAX_MISSION_BYTES);
        return Err(LineError::new(card.line, cause));
    }
    Ok(Mission { pile: card.pile, text, goal })
}

/// Why the set-up could complete the goal, or leave too little to gain, if so.
fn flaw_from_setup(goal: &Goal, game: &Game) -> Option<String> {
    let territories = game.map().territories().len();
    let (count, armies) = match *goal {
        Goal::HoldTerritories { count, armies } => (count, armies),
        Goal::EliminateSeat { otherwise, .. } => (otherwise, 1),
        Goal::GainTerritories(count) => {
            let most = territories - game.largest_share();
            return (count as usize > most).then(|| format!("a seat may have only {most} to gain"));
        }
        _ => return None,
    };
    let smallest_share = (territories - game.neutral_territories()) / game.seats().len();
    let could_hold = |&count: &u64| {
        let armies_elsewhere = (smallest_share as u64).saturating_sub(count);
        count * u64::from(armies) + armies_elsewhere <= game.starting_armies().into()
    };
    let most = (1..=game.largest_share() as u64).rev().find(could_hold)?;
    (u64::from(count) <= most).then(|| {
        format!("it could hold straight after the set-up; ask for {} territories or more", most + 1)
    })
}
