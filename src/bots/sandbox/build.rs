//! Running a command in a sandbox to its end, as a build does.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::layout::{Layout, Mount};
use super::{Job, Sandbox, system};
use crate::bots::log::end_of_build_output;
use crate::config::Limits;

impl Sandbox {
    /// Runs one step of a build that began at `started`. All its folder is writable but `manifest`.
    pub(crate) fn build(&self, job: Job, manifest: &Path, started: Instant) -> Result<()> {
        let limits = self.policy.limits.for_building();
        let has_network = !self.policy.build_offline;
        let mut layout = Layout { is_writable: true, has_network, ..self.layout(job, limits) };
        layout.own.push(Mount::at(manifest, manifest));
        if has_network {
            layout.shared.extend(system::network_mounts());
        }
        let deadline = started + Duration::from_secs(self.policy.build_seconds);
        self.run(job, &layout, limits, deadline)
    }

    pub(super) fn run(
        &self,
        job: Job,
        layout: &Layout,
        limits: Limits,
        deadline: Instant,
    ) -> Result<()> {
        let (reader, writer) = io::pipe()?;
        let mut shim = Command::new(&self.arbiter);
        let group = self.wrap(shim.arg("shim"), job, layout, limits, None)?;
        shim.process_group(0).stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer);
        let mut child = shim.spawn()?;
        drop(shim);

        // The shim keeps the output open until it exits, and kills the rest if its input closes.
        let stdin = child.stdin.take();
        let (report, output) = mpsc::channel();
        std::thread::Builder::new().spawn(move || report.send(end_of_build_output(reader)))?;
        let in_time = output.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        if in_time.is_err() {
            drop(stdin);
        }
        let status = child.wait()?;
        let (cause, output) = match in_time {
            Ok(_) if status.success() => return Ok(()),
            Ok(output) => (group.memory_kill().unwrap_or(status.to_string()), output),
            Err(_) => (
                format!("it ran past the limit of {} s (--build-time)", self.policy.build_seconds),
                output.recv().unwrap_or_default(),
            ),
        };
        if output.is_empty() {
            bail!("{cause}");
        }
        bail!("{cause}. The end of its output:\n{output}")
    }
}
