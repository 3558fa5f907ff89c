//! The kinds of bot, as tournaments keep them. Each has its file in `seat/`.

use serde::{Deserialize, Serialize};

use super::{ModelSettings, Program};
use crate::game::HouseBot;
use anyhow::Result;
use std::path::Path;

/// For the help.
pub(crate) const BOT_KINDS: &str = "\
A BOT is [NAME=]KIND, where KIND is one of:
  house:random, house:turtle, house:raider, house:strategist, house:search
  house:diplomat    a strategist that makes truces, with --rule talk=true
  house:level:N     a graded opponent, from 0 (random) through 10 (strategist) to 12 (search)
  FOLDER [ARG]...   a folder with a bot.toml
  COMMAND           a program that dials $ARBITER_ADDRESS over gRPC with $ARBITER_TOKEN
  stdio:COMMAND     a program that speaks JSON lines on its standard input and output
  llm:MODEL [KEY=VALUE]...
                    a language model, as in 'llm:gpt-5-mini reasoning=low'
  human             you, in a browser, with no clock
  remote            a bot that you start yourself, with the address and token that are printed";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum BotKind {
    /// A house bot inside the arbiter.
    House(HouseBot),
    /// A house bot as `arbiter bot KIND`.
    HouseProcess(HouseBot),
    Remote,
    /// A person at a browser.
    Human,
    Program(Program),
    Model(Box<ModelSettings>),
    /// A submission that the daemon runs, by the hash of its files.
    Hosted {
        version: String,
    },
    /// The caller of `arbiter mcp`, which has no clock.
    Agent {},
}

impl BotKind {
    /// The kind that `text` names, with a name for such a bot. `None` if it is a folder or a command.
    pub(super) fn read(text: &str, base: &Path) -> Result<Option<(String, Self)>> {
        Ok(Some(match text.split_once(':') {
            Some(("house", kind)) => {
                let kind: HouseBot = kind.parse()?;
                (kind.to_string().replace(':', "-"), Self::House(kind))
            }
            Some(("llm", model)) => {
                let model = ModelSettings::read(model, base)?;
                (model.model.clone(), Self::Model(Box::new(model)))
            }
            _ if text == "human" => (text.into(), Self::Human),
            _ if text == "remote" => (text.into(), Self::Remote),
            _ => return Ok(None),
        }))
    }

    /// Whether the arbiter starts processes for it, which last from game to game.
    pub(crate) fn is_launched(&self) -> bool {
        matches!(self, Self::HouseProcess(_) | Self::Program(_))
    }

    /// Whether any machine can run it unattended, and for nothing.
    pub(crate) fn is_portable(&self) -> bool {
        self.is_launched() || matches!(self, Self::House(_))
    }

    /// Whether its games cost too much to play again.
    pub(crate) fn is_costly(&self) -> bool {
        matches!(self, Self::Model(_) | Self::Agent {} | Self::Human)
    }

    /// Whether somebody is given an address and a token for its seat.
    pub(crate) fn is_invited(&self) -> bool {
        matches!(self, Self::Remote | Self::Human)
    }

    /// In a daemon's tournament: whether it plays for an entrant.
    pub(crate) fn is_entrant(&self) -> bool {
        matches!(self, Self::Remote | Self::Hosted { .. })
    }

    /// Whether it runs on the arbiter's own threads.
    pub(crate) fn is_built_in(&self) -> bool {
        matches!(self, Self::House(_))
    }

    pub(crate) fn house_bot(&self) -> Option<HouseBot> {
        match self {
            Self::House(kind) | Self::HouseProcess(kind) => Some(*kind),
            _ => None,
        }
    }

    pub(crate) fn program(&self) -> Option<&Program> {
        match self {
            Self::Program(program) => Some(program),
            _ => None,
        }
    }

    /// The version of the submission that it is, if it is one.
    pub(crate) fn submission(&self) -> Option<&str> {
        match self {
            Self::Hosted { version } => Some(version),
            _ => None,
        }
    }
}
