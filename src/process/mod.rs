//! Other people's programs: building them, confining them, ending them, and keeping their output.

mod build;
mod game;
mod game_process;
mod installation;
pub(crate) mod log;
pub(crate) mod running;
mod runtime_dir;
pub(crate) mod sandbox;
pub(crate) mod shim;
pub(crate) mod socket;
mod toolbox;
mod venv;

pub(crate) use build::{Build, MissingTool, build_bots, has_build};
pub(crate) use game::{GameOutput, check_game_code};
pub(crate) use installation::{Installation, arbiter_program};
pub(crate) use runtime_dir::RuntimeDir;
pub(crate) use toolbox::{Packages, Toolbox};
