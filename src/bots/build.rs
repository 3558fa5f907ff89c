//! Making a bot ready to run: building its folder if that has changed, and checking its command.

use std::fs;
use std::io::Read;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail};

use super::sandbox::Sandbox;
use crate::config::{
    BotKind, BotSettings, Command, Manifest, Program, check_untrusted_folder, code_version,
};

/// Holds the version of the code that was last built.
const STAMP: &str = ".arbiter-built";
/// Where builds put their output. Deleting one of these brings on another build.
const BUILT: [&str; 5] = ["target", "build", "dist", "node_modules", ".venv"];
const FAILURE_LINES: usize = 25;

impl BotSettings {
    /// Builds the bot if it needs that, checks that it can be run, and takes its fingerprint.
    pub(crate) fn prepare(&mut self, sandbox: Option<&Sandbox>) -> Result<()> {
        let BotKind::Program(program) = &self.kind else { return Ok(()) };
        let prepared = || {
            if program.has_manifest {
                self.build(program, sandbox)?;
            }
            self.in_folder(program, program.words.clone()).program().map_err(anyhow::Error::msg)?;
            program.fingerprint()
        };
        self.files = prepared().with_context(|| format!("bot {}", self.name))?;
        Ok(())
    }

    fn in_folder(&self, program: &Program, words: Vec<String>) -> Command {
        let (folder, owns_folder) = (program.folder.clone(), program.owns_folder);
        Command { words, folder, owns_folder, env: self.env.clone(), stdio: false }
    }

    fn build(&self, program: &Program, sandbox: Option<&Sandbox>) -> Result<()> {
        let vetted = || sandbox.map_or(Ok(()), |_| check_untrusted_folder(&program.folder));
        vetted()?;
        let manifest = Manifest::read(&program.folder)?;
        let stamp = program.folder.join(STAMP);
        // The folder is in the stamp because builds, such as Python's environments, do not move.
        let state = || {
            anyhow::Ok(format!(
                "{} {} {:?}\n",
                code_version(&program.fingerprint()?),
                program.folder.display(),
                BUILT.map(|output| program.folder.join(output).exists())
            ))
        };
        let is_runnable = self.in_folder(program, program.words.clone()).program().is_ok();
        if is_runnable
            && !manifest.build().is_empty()
            && fs::read_to_string(&stamp).ok() == Some(state()?)
        {
            return Ok(());
        }
        for (tool, advice) in &manifest.needs {
            if self.in_folder(program, vec![tool.clone()]).program().is_err() {
                bail!("it needs `{tool}`, which is not on the PATH: {advice}");
            }
        }
        let (begun, manifest_path) = (Instant::now(), program.folder.join(Manifest::FILE));
        for line in manifest.build() {
            tracing::info!("building {}: {}", self.name, line.replace(char::is_control, " "));
            let words = Command::split(line).map_err(anyhow::Error::msg)?;
            let step = self.in_folder(program, words);
            let ran = match sandbox {
                Some(sandbox) => sandbox.build(step.job(), &manifest_path, begun),
                None => run(&step),
            };
            ran.with_context(|| format!("its build failed at `{line}`"))?;
        }
        if !manifest.build().is_empty() {
            vetted()?;
            // Without a stamp, as in a folder that cannot be written, it is only built again.
            let _ = fs::remove_file(&stamp);
            let _ = fs::File::create_new(&stamp).map(|mut file| {
                std::io::Write::write_all(&mut file, state().unwrap_or_default().as_bytes())
            });
        }
        Ok(())
    }
}

fn run(command: &Command) -> Result<()> {
    let (mut reader, writer) = std::io::pipe()?;
    let mut process = std::process::Command::new(command.program().map_err(anyhow::Error::msg)?);
    Command::hide_credentials(&mut process);
    process.args(&command.words[1..]).current_dir(&command.folder);
    // The output is quoted in an error, where colour codes would be noise.
    process.env("NO_COLOR", "1").env_remove("FORCE_COLOR").envs(&command.env);
    let mut child =
        process.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    drop(process);
    let mut output = Vec::new();
    reader.read_to_end(&mut output)?;
    let status = child.wait()?;
    if status.success() {
        return Ok(());
    }
    let output = String::from_utf8_lossy(&output);
    let lines: Vec<&str> = output.trim().lines().collect();
    Err(anyhow!(
        "{status}. The end of its output:\n{}",
        lines[lines.len().saturating_sub(FAILURE_LINES)..].join("\n")
    ))
}
