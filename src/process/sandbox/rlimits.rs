//! The limits that a process can set for itself, which stand in where there are no cgroups.

use std::collections::BTreeMap;
use std::io;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde::{Deserialize, Serialize};

use super::cgroup::{self, Controller};
use crate::spec::Limits;

/// The threads of bubblewrap and of the relay.
const OWN_TASKS: u64 = 2;

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) struct Rlimits {
    /// For each process, and of what it has asked for, whether or not it uses that.
    memory_mib: Option<u64>,
    /// Linux counts them for each user namespace, and so for each sandbox.
    processes: Option<u64>,
}

impl Rlimits {
    /// Those of `limits` that no cgroup enforces on this machine.
    pub(super) fn standing_in_for(limits: Limits) -> Self {
        let unless_enforced = |controller, limit| (!cgroup::has(controller)).then_some(limit);
        Self {
            memory_mib: unless_enforced(Controller::Memory, limits.memory),
            processes: unless_enforced(Controller::Pids, limits.processes + OWN_TASKS),
        }
    }

    /// For the runtimes that would ask for memory by the size of the machine.
    pub(super) fn variables(self, limits: Limits) -> BTreeMap<String, String> {
        let Some(mib) = self.memory_mib else { return BTreeMap::new() };
        BTreeMap::from([
            ("JAVA_TOOL_OPTIONS".into(), format!("-XX:MaxRAM={mib}m")),
            ("OMP_NUM_THREADS".into(), limits.cpus.ceil().to_string()),
        ])
    }

    /// Limits this process and all that it starts, for good.
    pub(super) fn apply(self) -> io::Result<()> {
        if let Some(processes) = self.processes {
            lower(Resource::Nproc, processes)?;
        }
        if let Some(mib) = self.memory_mib {
            lower(Resource::Data, mib << 20)?;
        }
        Ok(())
    }
}

fn lower(resource: Resource, limit: u64) -> io::Result<()> {
    let limit = Some(limit.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
    Ok(setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}
