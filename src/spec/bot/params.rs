//! The parameters that a `bot.toml` declares, and other values for them.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use arbiter_referee::{Params, nearest};
use serde::{Deserialize, Serialize};
use toml::Value;

use super::BotSettings;

const MAX_PARAMS: usize = 256;
const MAX_NAME_BYTES: usize = 64;
/// Every whole number up to this is exact in a `double`.
const MAX_MAGNITUDE: f64 = 1e15;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Param {
    pub value: f64,
    pub min: f64,
    pub max: f64,
    /// Whether it takes only whole numbers.
    pub is_whole: bool,
}

/// The table `[params]`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "BTreeMap<Name, Declared>")]
pub(crate) struct DeclaredParams(pub BTreeMap<String, Param>);

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct Name(String);

#[derive(Deserialize)]
#[serde(try_from = "Declaration")]
struct Declared(Param);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table, as in { value = 0.6, min = 0.3, max = 0.95 }")]
struct Declaration {
    value: Value,
    min: Value,
    max: Value,
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let is_plain =
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        if is_plain && (1..=MAX_NAME_BYTES).contains(&name.len()) {
            return Ok(Self(name));
        }
        Err(format!("a parameter's name has 1 to {MAX_NAME_BYTES} of a-z, A-Z, 0-9, _ and -"))
    }
}

impl TryFrom<Declaration> for Declared {
    type Error = anyhow::Error;

    fn try_from(Declaration { value, min, max }: Declaration) -> Result<Self> {
        let number = |key: &str, given: &Value| match *given {
            Value::Integer(whole) if (whole as f64).abs() <= MAX_MAGNITUDE => Ok(whole as f64),
            Value::Float(number) if number.abs() <= MAX_MAGNITUDE => Ok(number),
            _ => bail!(
                "`{key}` must be a number from -{MAX_MAGNITUDE:e} to {MAX_MAGNITUDE:e}, not {given}"
            ),
        };
        let param = Param {
            is_whole: [&value, &min, &max].iter().all(|given| given.is_integer()),
            value: number("value", &value)?,
            min: number("min", &min)?,
            max: number("max", &max)?,
        };
        ensure!(param.min <= param.max, "`min` is {min}, which is above `max`, {max}");
        ensure!(param.allows(param.value), "`value` is {value}, which is not from {min} to {max}");
        Ok(Self(param))
    }
}

impl TryFrom<BTreeMap<Name, Declared>> for DeclaredParams {
    type Error = anyhow::Error;

    fn try_from(params: BTreeMap<Name, Declared>) -> Result<Self> {
        ensure!(params.len() <= MAX_PARAMS, "a bot has at most {MAX_PARAMS} parameters");
        Ok(Self(params.into_iter().map(|(Name(name), Declared(param))| (name, param)).collect()))
    }
}

impl Param {
    /// One that has no other value.
    pub(crate) fn fixed(value: f64) -> Self {
        Self { value, min: value, max: value, is_whole: false }
    }

    fn allows(&self, value: f64) -> bool {
        (self.min..=self.max).contains(&value) && (!self.is_whole || value.fract() == 0.0)
    }

    /// A number as `bot.toml` must have it, for the parameter to stay of its kind.
    pub(crate) fn write(&self, number: f64) -> String {
        if self.is_whole { format!("{number}") } else { format!("{number:?}") }
    }
}

impl BotSettings {
    pub(crate) fn param_values(&self) -> Params {
        self.params.iter().map(|(name, param)| (name, param.value)).collect()
    }

    pub(crate) fn param(&self, name: &str) -> Result<Param> {
        let names = || self.params.keys().map(String::as_str);
        match (self.params.get(name), nearest(name, names())) {
            (Some(param), _) => Ok(*param),
            (None, Some(nearest)) => bail!(
                "{} has no parameter {name:?}; the nearest is `{nearest}` (all: {})",
                self.name,
                names().collect::<Vec<_>>().join(", ")
            ),
            (None, None) => bail!(
                "{} has no parameter {name:?}; a bot's folder declares them under [params] in its bot.toml",
                self.name
            ),
        }
    }

    pub(crate) fn set_param(&mut self, name: &str, text: &str) -> Result<()> {
        let param @ Param { min, max, .. } = self.param(name)?;
        let Some(value) = text.trim().parse().ok().filter(|&value| param.allows(value)) else {
            let kind = if param.is_whole { "whole number" } else { "number" };
            bail!("{}'s parameter {name} is a {kind} from {min} to {max}, not {text:?}", self.name);
        };
        self.params.insert(name.into(), Param { value, ..param });
        Ok(())
    }
}
