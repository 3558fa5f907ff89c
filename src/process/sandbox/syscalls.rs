//! The system calls that a sandbox allows. It leaves out the parts of the kernel that no bot or
//! compiler needs, where most ways out of a namespace have been found.

use std::collections::BTreeMap;

use anyhow::Result;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// Calls that a later kernel adds are refused, and so are x86-64's second set of numbers.
/// This is `fchmodat2`, of Linux 6.6, on every architecture.
const LAST_KNOWN: i64 = 452;

#[rustfmt::skip]
const REFUSED: &[i64] = {
    use libc::*;
    &[
        // Other processes.
        SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_process_madvise, SYS_kcmp,
        SYS_pidfd_getfd,
        // Mounts and namespaces.
        SYS_mount, SYS_umount2, SYS_pivot_root, SYS_chroot, SYS_unshare, SYS_setns, SYS_open_tree,
        SYS_move_mount, SYS_fsopen, SYS_fsconfig, SYS_fsmount, SYS_fspick, SYS_mount_setattr,
        SYS_open_by_handle_at, SYS_name_to_handle_at, SYS_quotactl, SYS_quotactl_fd,
        // Large or shared parts of the kernel.
        SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, SYS_io_uring_setup, SYS_io_uring_enter,
        SYS_io_uring_register, SYS_keyctl, SYS_add_key, SYS_request_key, SYS_fanotify_init,
        SYS_move_pages, SYS_migrate_pages, SYS_vmsplice,
        // Running the machine.
        SYS_init_module, SYS_finit_module, SYS_delete_module, SYS_kexec_load, SYS_reboot,
        SYS_swapon, SYS_swapoff, SYS_acct, SYS_syslog, SYS_settimeofday, SYS_clock_settime,
        #[cfg(target_arch = "x86_64")] SYS_modify_ldt,
        #[cfg(target_arch = "x86_64")] SYS_iopl,
        #[cfg(target_arch = "x86_64")] SYS_ioperm,
    ]
};

/// Others, such as a virtual machine's sockets to its host, are not confined by a namespace.
const SOCKET_FAMILIES: [i32; 4] = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];

/// Filters the calls of this thread, and of all that it starts. A refused call fails as if the
/// kernel lacked it, so that a runtime which can do without it goes on.
pub(super) fn restrict() -> Result<()> {
    let allowed = (0..=LAST_KNOWN).filter(|call| !REFUSED.contains(call));
    let mut rules: BTreeMap<i64, Vec<SeccompRule>> = allowed.map(|call| (call, vec![])).collect();
    for call in [libc::SYS_socket, libc::SYS_socketpair] {
        rules.insert(call, SOCKET_FAMILIES.into_iter().map(of_family).collect::<Result<_>>()?);
    }
    let refusal = SeccompAction::Errno(libc::ENOSYS as u32);
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(rules, refusal, SeccompAction::Allow, architecture)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

fn of_family(family: i32) -> Result<SeccompRule> {
    let is_family =
        SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, family as u64)?;
    Ok(SeccompRule::new(vec![is_family])?)
}
