//! From flags and files to the settings of a run. Nothing here builds or starts a bot.

mod bot;
mod budget;
pub(crate) mod class_list;
mod command;
mod file;
mod games;
mod options;
mod origin;
pub(crate) mod python;
mod sandbox;
mod settings;
pub(crate) mod starters;
mod unstored;

#[cfg(test)]
pub(crate) use bot::PROMPT_VERSION;
pub(crate) use bot::{
    Agent, BotKind, BotSettings, BotSpec, Code, FolderEntry, Hashes, Invitation, Manifest,
    ModelSettings, Param, Program, Provider, Scope, Snapshot, Trust, Upload, Writer, bots_in,
    check_name, check_untrusted_folder, code_version, log_file_name, name_all,
};
pub(crate) use budget::{Budget, DollarLimit, Payer};
pub(crate) use command::Command;
pub(crate) use games::{GameFactory, MapSource};
pub(crate) use options::{FormatName, RunOptions, Sharing};
pub(crate) use origin::Origin;
pub(crate) use sandbox::{DEFAULT_BUILD_DISK_MIB, Limits, Policy, SandboxOptions};
pub(crate) use settings::{
    Format, Launching, MapSettings, Settings, SkippedEntry, SprtSettings, TuneSettings,
};
pub(crate) use unstored::Unstored;
