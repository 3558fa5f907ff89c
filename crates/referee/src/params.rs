//! A bot's parameters.

use std::collections::BTreeMap;
use std::ops::Index;

use serde::{Deserialize, Serialize};

/// The values, for one game, of the parameters that a bot's `bot.toml` declares.
///
/// ```
/// use arbiter_referee::Params;
///
/// let params = Params::from_iter([("caution", 0.6)]);
/// assert_eq!(params["caution"], 0.6);
/// assert_eq!(params.get("depth"), None);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Params(BTreeMap<String, f64>);

/// No value is NaN.
impl Eq for Params {}

impl Params {
    /// `None` if there is no such parameter, as when the arbiter did not launch the bot.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.get(name).copied()
    }

    /// Every name and value, in the order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().map(|(name, &value)| (name.as_str(), value))
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Values that are not finite are left out.
impl<Name: Into<String>> FromIterator<(Name, f64)> for Params {
    fn from_iter<I: IntoIterator<Item = (Name, f64)>>(params: I) -> Self {
        let finite = params.into_iter().filter(|(_, value)| value.is_finite());
        Self(finite.map(|(name, value)| (name.into(), value)).collect())
    }
}

/// Panics if there is no such parameter.
impl Index<&str> for Params {
    type Output = f64;

    fn index(&self, name: &str) -> &f64 {
        self.0.get(name).unwrap_or_else(|| panic!("bot.toml declares no parameter {name:?}"))
    }
}

impl From<&Params> for BTreeMap<String, f64> {
    fn from(params: &Params) -> Self {
        params.0.clone()
    }
}
