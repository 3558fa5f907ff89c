//! The rule sets and their options.

use std::ops::RangeInclusive;
use std::str::FromStr;

macro_rules! choice {
    ($(#[$doc:meta])* $name:ident = $key:literal { $($(#[$variant_doc:meta])* $variant:ident,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
        #[strum(serialize_all = "kebab-case")]
        #[non_exhaustive]
        pub enum $name { $($(#[$variant_doc])* $variant,)+ }

        impl FromStr for $name {
            type Err = RuleError;

            fn from_str(text: &str) -> Result<Self, RuleError> {
                let all = [$(Self::$variant,)+];
                all.into_iter().find(|choice| choice.to_string().eq_ignore_ascii_case(text)).ok_or_else(|| {
                    let names = all.map(|choice| choice.to_string()).join(", ");
                    RuleError(format!("{} is one of {names}, not {text:?}", $key))
                })
            }
        }
    };
}

choice! {
    /// How a game is won. In every mode the last seat still playing wins too.
    Mode = "rules" {
        /// Global Domination: no missions.
        Domination,
        /// Mission Risk: be the first to claim four missions.
        Mission,
        /// One hidden mission, which wins when it holds on the seat's own turn.
        SecretMission,
    }
}

choice! {
    /// How the board is filled.
    Setup = "setup" {
        /// Seats take turns to pick territories, then to place one army at a time.
        Claim,
        /// Territories are dealt, then each seat places its other armies in one order.
        Deal,
        /// Territories are dealt and armies are spread at random.
        Auto,
    }
}

choice! {
    /// How far a fortifying move may go.
    Reach = "fortify" {
        /// Along any chain of the seat's own territories.
        Chain,
        /// Over one border.
        Adjacent,
    }
}

choice! {
    /// What traded sets are worth.
    SetValues = "sets" {
        /// 4, 6, 8, 10, 15, then five more each.
        Rising,
        /// Three infantry 4, three cavalry 6, three artillery 8, one of each 10.
        Fixed,
        /// 4, 6, 8, 10, 12, 15, then five more each.
        Classic,
    }
}

choice! {
    /// What a third illegal order at one decision costs.
    OnFault = "on_fault" {
        /// The game.
        Forfeit,
        /// That decision, which the arbiter makes plainly.
        Fallback,
    }
}

/// A rule set with all its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    /// How the game is won.
    pub mode: Mode,
    /// How the board is filled.
    pub setup: Setup,
    /// With two seats, a third of the territories goes to a neutral.
    pub neutral: bool,
    /// A seat with six or more cards after an elimination trades at once.
    pub mid_turn_trade: bool,
    /// How far a fortifying move may go.
    pub fortify: Reach,
    /// A traded card that shows one of the seat's territories puts 2 armies there.
    pub territory_bonus: bool,
    /// What sets are worth.
    pub sets: SetValues,
    /// The game is adjudicated after this many rounds.
    pub round_limit: u32,
    /// The game is adjudicated after this many orders.
    pub decision_limit: u32,
    /// After the set-up, a seat sees only its territories and those next to them.
    pub fog: bool,
    /// Seats are told which bot sits where.
    pub reveal_names: bool,
    /// What a third illegal order at one decision costs.
    pub on_fault: OnFault,
    /// Seats may send messages and make truces.
    pub talk: bool,
}

/// An option that does not exist, or a value that it does not take.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RuleError(String);

impl Rules {
    // Within these limits no count of armies can overflow.
    pub(crate) const ROUND_LIMITS: RangeInclusive<u32> = 1..=10_000;
    pub(crate) const DECISION_LIMITS: RangeInclusive<u32> = 1..=1_000_000;

    /// The usual options for `mode`.
    pub fn new(mode: Mode) -> Self {
        Self {
            mode,
            setup: Setup::Claim,
            neutral: true,
            mid_turn_trade: true,
            fortify: Reach::Chain,
            territory_bonus: true,
            sets: if mode == Mode::Mission { SetValues::Fixed } else { SetValues::Rising },
            round_limit: 200,
            decision_limit: 20_000,
            fog: false,
            reveal_names: false,
            on_fault: OnFault::Forfeit,
            talk: false,
        }
    }

    /// Sets one option from text, as `--rule KEY=VALUE` does.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), RuleError> {
        match key.replace('-', "_").to_ascii_lowercase().as_str() {
            "setup" => self.setup = value.parse()?,
            "neutral" => self.neutral = switch(key, value)?,
            "mid_turn_trade" => self.mid_turn_trade = switch(key, value)?,
            "fortify" => self.fortify = value.parse()?,
            "territory_bonus" => self.territory_bonus = switch(key, value)?,
            "sets" => self.sets = value.parse()?,
            "round_limit" => self.round_limit = within(key, value, Self::ROUND_LIMITS)?,
            "decision_limit" => self.decision_limit = within(key, value, Self::DECISION_LIMITS)?,
            "fog" => self.fog = switch(key, value)?,
            "reveal_names" => self.reveal_names = switch(key, value)?,
            "on_fault" => self.on_fault = value.parse()?,
            "talk" => self.talk = switch(key, value)?,
            _ => {
                let known = self.options().map(|(name, _)| name);
                return Err(RuleError(format!(
                    "there is no rule option {key:?}; the nearest is `{}` (all: {})",
                    nearest(key, known).unwrap_or_default(),
                    known.join(", ")
                )));
            }
        }
        Ok(())
    }

    /// Every option with its value, as [`Rules::set`] takes them.
    #[doc(hidden)]
    pub fn options(&self) -> [(&'static str, String); 12] {
        [
            ("setup", self.setup.to_string()),
            ("neutral", self.neutral.to_string()),
            ("mid_turn_trade", self.mid_turn_trade.to_string()),
            ("fortify", self.fortify.to_string()),
            ("territory_bonus", self.territory_bonus.to_string()),
            ("sets", self.sets.to_string()),
            ("round_limit", self.round_limit.to_string()),
            ("decision_limit", self.decision_limit.to_string()),
            ("fog", self.fog.to_string()),
            ("reveal_names", self.reveal_names.to_string()),
            ("on_fault", self.on_fault.to_string()),
            ("talk", self.talk.to_string()),
        ]
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::new(Mode::Domination)
    }
}

/// The known word that is most like a misspelt one.
#[doc(hidden)]
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.chars().take(100).collect();
    let likeness = |candidate: &&str| strsim::jaro_winkler(&word, candidate);
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

fn switch(key: &str, value: &str) -> Result<bool, RuleError> {
    value
        .to_ascii_lowercase()
        .parse()
        .map_err(|_| RuleError(format!("{key} is true or false, not {value:?}")))
}

fn within(key: &str, value: &str, range: RangeInclusive<u32>) -> Result<u32, RuleError> {
    value.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        let (least, most) = range.into_inner();
        RuleError(format!("{key} is a whole number from {least} to {most}, not {value:?}"))
    })
}
