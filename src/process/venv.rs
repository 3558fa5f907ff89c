//! The environment of its own that a `{python}` bot gets, if it needs one.

use anyhow::{Result, ensure};

use super::build::{MissingTool, Stage};
use crate::spec::python::{self, Python, REQUIREMENTS, VENV, VENV_LIBRARY, VENV_PYTHON};
use crate::spec::{Hashes, Program};

/// What the library needs, as its pyproject.toml has it.
const MIN_VERSION: (u32, u32) = (3, 10);
const DEPENDENCIES: [&str; 2] = ["grpcio>=1.59", "protobuf>=4.24"];
const HOW_TO_GET_PYTHON: &str =
    "install Python 3.10 or later, with its venv module (Debian: apt install python3-venv)";

pub(super) fn is_needed(program: &Program) -> bool {
    program.words.iter().any(|word| word == python::WORD) && python::needs_venv(&program.folder)
}

/// The stages of making the environment, or none.
pub(super) fn stages(program: &Program, files: &Hashes) -> Result<Vec<Stage>> {
    let home = &program.folder;
    if !is_needed(program) {
        return Ok(Vec::new());
    }
    let python = Python::find()
        .ok_or_else(|| MissingTool { tool: "python3".into(), advice: HOW_TO_GET_PYTHON.into() })?;
    let Python { program: base, version: (major, minor), library_folders, .. } = python;
    ensure!(python.version >= MIN_VERSION, "{base} is Python {major}.{minor}: {HOW_TO_GET_PYTHON}");

    let arbiter = super::arbiter_program()?.to_string_lossy();
    let mut add_library = vec![&*arbiter, "add-python-library"];
    add_library.extend(library_folders.iter().map(String::as_str));
    let mut commands = vec![vec![base, "-m", "venv", "--clear", VENV], add_library];
    if !python.has_library() {
        // A sandbox is read-only, so every start would compile it again.
        commands.push(vec![VENV_PYTHON, "-m", "compileall", "-q", VENV_LIBRARY]);
    }
    let create = Stage {
        commands: commands.into_iter().map(shell_words::join).collect(),
        // An environment does not move with its folder, nor outlive its Python.
        inputs: format!(
            "{home:?} {base:?} {major}.{minor} {library_folders:?} {} {}",
            env!("CARGO_PKG_VERSION"),
            home.join(VENV_PYTHON).exists(),
        ),
    };

    let mut install = vec![VENV_PYTHON, "-m", "pip", "install", "--quiet"];
    if python::has_requirements(home) {
        install.extend(["-r", REQUIREMENTS]);
    }
    if !python.has_library() {
        install.extend(DEPENDENCIES);
    }
    let install = Stage {
        commands: vec![shell_words::join(install)],
        inputs: format!("{:?}", files.get(REQUIREMENTS)),
    };
    Ok(vec![create, install])
}
