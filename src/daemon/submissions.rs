//! Taking uploads. One is on disk and in the store before its sender is told that it is accepted.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::body::Body;
use futures_util::TryStreamExt;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use rustix::io::Errno;
use tempfile::NamedTempFile;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::{Notify, Semaphore};
use tokio_util::io::StreamReader;
use tonic::Status;

use super::entrants::Entrant;
use super::{Daemon, internal};
use crate::files::{self, Readers};
use crate::link::LinkRegistry;
use crate::seat::HostedBots;
use crate::spec::{Code, Settings};
use crate::store::{SubmissionState, TeamStatus};

pub(super) const DAY: SignedDuration = SignedDuration::from_hours(24);
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(600);
/// For one entrant.
const MAX_QUEUED: usize = 3;
/// Within the daemon's folder.
const UPLOADS: &str = "submissions/uploads";

#[derive(Clone)]
pub(crate) struct SubmissionConfig {
    /// The sandbox, and the clock under which a submission is checked.
    pub settings: Settings,
    pub per_day: u32,
    /// The most games at once that have submissions in them.
    pub max_games: usize,
}

pub(super) struct Submissions {
    pub config: SubmissionConfig,
    pub hosted: Arc<HostedBots>,
    /// Wakes the builder.
    pub changed: Notify,
    /// By version: why code that had passed could not be built again.
    pub unbuildable: Mutex<HashMap<String, String>>,
    /// The daemon's.
    folder: PathBuf,
    uploading: Mutex<HashSet<String>>,
    /// An archive is unpacked in memory, so one is at a time.
    unpacking: Semaphore,
}

impl Submissions {
    /// `folder` is the daemon's.
    pub(super) fn open(
        mut config: SubmissionConfig,
        folder: &std::path::Path,
        registry: &Arc<LinkRegistry>,
    ) -> Result<Self> {
        let folder = folder.canonicalize()?;
        if let Some(policy) = &mut config.settings.launching.sandbox {
            policy.hidden.push(folder.clone());
            policy.build_public_only = true;
        }
        let hosted =
            HostedBots::open(&config.settings.launching, registry, &folder, config.max_games)?;
        files::remove_folder(&folder.join(UPLOADS))?;
        std::fs::create_dir_all(folder.join(UPLOADS))?;
        Ok(Self {
            config,
            hosted,
            changed: Notify::new(),
            unbuildable: Mutex::default(),
            folder,
            uploading: Mutex::default(),
            unpacking: Semaphore::new(1),
        })
    }

    pub(super) fn archive(&self, version: &str) -> PathBuf {
        self.folder.join(archive_path(version))
    }

    async fn receive(&self, body: Body) -> Result<NamedTempFile, Status> {
        let upload = NamedTempFile::new_in(self.folder.join(UPLOADS)).map_err(internal)?;
        let mut file = tokio::fs::File::from_std(upload.reopen().map_err(internal)?);
        let pieces = body.into_data_stream().map_err(std::io::Error::other);
        let mut reader = StreamReader::new(pieces).take(Code::MAX_ARCHIVE_BYTES + 1);
        let copied =
            tokio::time::timeout(UPLOAD_TIMEOUT, tokio::io::copy(&mut reader, &mut file)).await;
        let bytes = copied
            .map_err(|_| Status::invalid_argument("the upload took over ten minutes"))?
            .map_err(|error| Status::unavailable(format!("the upload failed: {error}")))?;
        check_size(bytes)?;
        file.flush().await.map_err(internal)?;
        Ok(upload)
    }
}

/// Within the daemon's folder.
pub(super) fn archive_path(version: &str) -> String {
    format!("submissions/{version}.zip")
}

/// Whether the system failed to read a file, whatever is in it.
fn is_system_failure(error: &anyhow::Error) -> bool {
    let causes = error.chain().filter_map(|cause| cause.downcast_ref::<std::io::Error>());
    let mut numbers = causes.filter_map(Errno::from_io_error);
    numbers.any(|number| [Errno::MFILE, Errno::NFILE, Errno::NOMEM, Errno::IO].contains(&number))
}

fn check_size(bytes: u64) -> Result<(), Status> {
    if bytes > Code::MAX_ARCHIVE_BYTES {
        return Err(Status::out_of_range(format!(
            "an upload is at most {} MiB",
            Code::MAX_ARCHIVE_BYTES >> 20
        )));
    }
    Ok(())
}

/// Marks an entrant as uploading, until it is dropped.
struct Uploading<'a>(&'a Submissions, &'a str);

impl Drop for Uploading<'_> {
    fn drop(&mut self) {
        self.0.uploading.lock().remove(self.1);
    }
}

impl Daemon {
    pub(super) fn submissions(&self) -> Result<&Submissions, Status> {
        let refusal = "this arbiter takes no submissions, as it was started without --sandbox; \
            `arbiter connect` plays from your own machine";
        self.submissions.as_ref().ok_or_else(|| Status::failed_precondition(refusal))
    }

    /// Fails with the reason why the entrant cannot submit now.
    pub(super) async fn check_may_submit(&self, entrant: &Entrant) -> Result<(), Status> {
        let per_day = self.submissions()?.config.per_day;
        let competition = self.accounts.entrants.competition.lock().clone();
        if let Some(time) = competition.freeze_at.filter(|_| competition.is_frozen()) {
            return Err(Status::failed_precondition(format!(
                "submissions were frozen at {time:.0}"
            )));
        }
        if entrant.team.lock().status == TeamStatus::Disqualified {
            return Err(Status::permission_denied("this team is disqualified"));
        }
        let latest = self.store.submissions(&entrant.name, per_day).await.map_err(internal)?;
        let free_at = latest.get(per_day as usize - 1).map(|oldest| oldest.submitted_at + DAY);
        if let Some(time) = free_at.filter(|&time| time > Timestamp::now()) {
            let cause =
                format!("a team may submit {per_day} times a day; the next can be at {time:.0}");
            return Err(Status::resource_exhausted(cause));
        }
        if latest.iter().filter(|it| it.state == SubmissionState::Queued).count() >= MAX_QUEUED {
            let cause = format!(
                "{MAX_QUEUED} of this team's submissions are waiting to be built; wait for one"
            );
            return Err(Status::resource_exhausted(cause));
        }
        Ok(())
    }

    /// Returns the submission's id. One that cannot be unpacked is recorded as failed.
    pub(super) async fn submit(&self, entrant: &Entrant, body: Body) -> Result<i64, Status> {
        let submissions = self.submissions()?;
        check_size(axum::body::HttpBody::size_hint(&body).lower())?;
        if !submissions.uploading.lock().insert(entrant.name.clone()) {
            return Err(Status::resource_exhausted("another upload of this team's is under way"));
        }
        let _uploading = Uploading(submissions, &entrant.name);
        self.check_may_submit(entrant).await?;
        let upload = submissions.receive(body).await?;
        // The deadline is for the last byte.
        let submitted_at = Timestamp::now();
        self.check_may_submit(entrant).await?;

        let _unpacking = submissions.unpacking.acquire().await;
        let stored = tokio::task::block_in_place(|| match Code::read(upload.path()) {
            Ok(code) => {
                let version = code.version();
                files::write(&submissions.archive(&version), Readers::Owner, code.to_zip("")?)?;
                anyhow::Ok((version, None))
            }
            Err(error) if is_system_failure(&error) => Err(error),
            Err(error) => Ok((String::new(), Some(format!("{error:#}")))),
        });
        let (version, failure) = stored.map_err(internal)?;
        let added =
            self.store.add_submission(&entrant.name, &version, submitted_at, failure.as_deref());
        let id = added.await.map_err(internal)?;
        tracing::info!(bot = entrant.name, id, version, failure, "submission received");
        submissions.changed.notify_one();
        Ok(id)
    }
}
