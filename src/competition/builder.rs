//! Building and checking submissions, one at a time, and putting those that pass into play.
//!
//! A verdict is given only when the server was in working order, and is never taken back.

use std::collections::{BTreeSet, HashMap};
use std::convert::Infallible;
use std::io::ErrorKind;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tokio::task::block_in_place;

use super::Competition;
use super::disk::LeastRoom;
use super::periodic::report_failure;
use super::submissions::Submissions;
use crate::files::{self, Readers};
use crate::process::sandbox::Sandbox;
use crate::run::{Trial, examine};
use crate::spec::{BotSettings, Code, Manifest, Settings};
use crate::store::{Submission, SubmissionState, TeamStatus};

/// The least wait after a failure of the machine's, such as a full disk.
const RETRY_DELAY: Duration = Duration::from_secs(10);
/// An entrant keeps this many of its latest builds, which games under way may be using.
const BUILDS_KEPT: usize = 3;

/// One version of one entrant's code.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Build {
    entrant: String,
    version: String,
}

impl From<&Submission> for Build {
    fn from(submission: &Submission) -> Self {
        Self { entrant: submission.entrant.clone(), version: submission.version.clone() }
    }
}

struct Verdict {
    /// `None` if it passed.
    failure: Option<String>,
    log: String,
}

pub(super) struct Builder<'a> {
    competition: &'a Competition,
    submissions: &'a Submissions,
    /// By entrant: its builds since the queue was last empty, so that teams take turns.
    turns: HashMap<String, u32>,
    /// When each build that came to nothing is tried again. The others go ahead meanwhile.
    put_off: HashMap<Build, Instant>,
    /// Submissions that have failed once since the freeze.
    failed_once: BTreeSet<i64>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(competition: &'a Competition, submissions: &'a Submissions) -> Self {
        Self {
            competition,
            submissions,
            turns: HashMap::new(),
            put_off: HashMap::new(),
            failed_once: BTreeSet::new(),
        }
    }

    pub(super) async fn run(mut self) -> Infallible {
        loop {
            if let Err(error) = self.step().await {
                report_failure("building submissions", &error);
                tokio::time::sleep(RETRY_DELAY).await;
            }
        }
    }

    async fn step(&mut self) -> Result<()> {
        self.competition.put_into_play().await?;
        self.put_off.retain(|_, until| *until > Instant::now());
        let mut missing = self.builds_in_use().await?;
        missing.retain(|build| !self.is_built(build) && !self.put_off.contains_key(build));
        let mut queued = self.competition.store.queued_submissions().await?;
        queued.retain(|it| !self.put_off.contains_key(&Build::from(it)));
        let next = queued.iter().min_by_key(|it| (self.turns.get(&it.entrant).copied(), it.id));

        let started = Instant::now();
        let (build, done) = if let Some(build) = missing.first() {
            (build.clone(), self.rebuild(build).await)
        } else if let Some(next) = next {
            *self.turns.entry(next.entrant.clone()).or_default() += 1;
            (Build::from(next), self.judge(next).await)
        } else {
            self.turns.clear();
            self.wait_for_work().await;
            return Ok(());
        };
        if let Err(error) = done {
            let what = format!("a build of {}'s, which will be tried again,", build.entrant);
            report_failure(&what, &error);
            self.put_off(build, started);
        }
        Ok(())
    }

    /// A slow build waits longer, so that it does not take the builder from the others.
    fn put_off(&mut self, build: Build, started: Instant) {
        self.put_off.insert(build, Instant::now() + RETRY_DELAY.max(started.elapsed()));
    }

    async fn wait_for_work(&self) {
        let changed = self.submissions.changed.notified();
        match self.put_off.values().min() {
            Some(&until) => tokio::time::timeout_at(until.into(), changed).await.unwrap_or(()),
            None => changed.await,
        }
    }

    /// Those that play on the ladder, or in a tournament that is not over.
    async fn builds_in_use(&self) -> Result<BTreeSet<Build>> {
        let playing = self.competition.playing_submissions().await?;
        let mut builds: BTreeSet<Build> = playing.values().map(Build::from).collect();
        let tournaments = self.competition.tournaments().await?;
        for tournament in tournaments.iter().filter(|it| !it.state.is_over()) {
            for bot in Settings::of(tournament)?.bots {
                if let Some(version) = bot.kind.submission() {
                    builds.insert(Build { entrant: bot.name.clone(), version: version.into() });
                }
            }
        }
        let teams = self.competition.store.teams(None).await?;
        builds.retain(|build| teams.status(&build.entrant) != TeamStatus::Disqualified);
        Ok(builds)
    }

    /// It opens no file, so that a lack of descriptors cannot get a build that is in use removed.
    fn is_built(&self, Build { entrant, version }: &Build) -> bool {
        let hosted = &self.submissions.hosted;
        let manifest = hosted.builds_of(entrant).join(version).join(Manifest::FILE);
        hosted.ready_mark(entrant, version).exists() && manifest.exists()
    }

    /// For code that has passed, and whose build is gone, as after a restore from a backup.
    async fn rebuild(&self, build: &Build) -> Result<()> {
        let failure = self.build(build, Trial::Build).await?.failure;
        let mut unbuildable = self.submissions.unbuildable.lock();
        let Some(failure) = failure else {
            unbuildable.remove(&build.version);
            return Ok(());
        };
        unbuildable.insert(build.version.clone(), failure.clone());
        bail!("its code was accepted, and now {failure}")
    }

    async fn judge(&mut self, submission: &Submission) -> Result<()> {
        let Submission { id, entrant, .. } = submission;
        let build = Build::from(submission);
        let started = Instant::now();
        let Verdict { failure, log } = if self.is_built(&build) {
            let log = "The same code has been built and checked before.\n".into();
            Verdict { failure: None, log }
        } else {
            self.build(&build, Trial::Check).await?
        };
        // The team can no longer try again by itself, and the cause may be a registry's bad moment.
        if failure.is_some() && self.competition.is_frozen() && self.failed_once.insert(*id) {
            self.put_off(build, started);
            return Ok(());
        }
        self.competition.store.judge_submission(*id, failure.as_deref(), &log).await?;
        self.competition.put_into_play().await?;
        tracing::info!(bot = entrant, id, failure, "submission judged");
        self.remove_old_builds(entrant).await
    }

    /// An error is the server's, and says nothing of the code.
    async fn build(&self, Build { entrant, version }: &Build, trial: Trial) -> Result<Verdict> {
        let hosted = &self.submissions.hosted;
        let folder = hosted.builds_of(entrant).join(version);
        let archive = self.submissions.archive(version);
        let unpacked = block_in_place(|| {
            // A mark may have outlasted its folder, and no game must start from half a build.
            let _ = std::fs::remove_file(hosted.ready_mark(entrant, version));
            files::remove_folder(&folder)?;
            let code = Code::read(&archive).with_context(|| archive.display().to_string())?;
            code.write_to(&folder)
        });
        let verdict = match unpacked {
            Ok(()) => self.examine(entrant, &folder, trial).await,
            Err(error) if is_name_too_long(&error) => {
                let failure = Some("the name of one of its files is too long".into());
                Ok(Verdict { failure, log: String::new() })
            }
            Err(error) => Err(error),
        };
        block_in_place(|| match &verdict {
            Ok(Verdict { failure: None, .. }) => {
                // The mark must not outlast a power cut that the build does not.
                rustix::fs::sync();
                files::write(&hosted.ready_mark(entrant, version), Readers::Owner, "")
            }
            _ => files::remove_folder(&folder),
        })?;
        verdict
    }

    async fn examine(&self, entrant: &str, folder: &Path, trial: Trial) -> Result<Verdict> {
        let settings = &self.submissions.config.settings;
        let mut failure = None;
        let mut log = String::new();
        if let Ok(bot) = BotSettings::untrusted(entrant, folder) {
            let (verdict, room) = LeastRoom::during(folder, examine(settings, bot, trial)).await?;
            failure = verdict.failure;
            log = verdict.log;
            let policy = settings.launching.sandbox.as_ref();
            let allowance_mib = policy.and_then(|policy| policy.build_disk).unwrap_or_default();
            room.check(failure.as_deref(), &log, allowance_mib << 20)?;
        }
        // Read after the build too, which may have changed bot.toml.
        if failure.is_none()
            && let Err(error) = BotSettings::untrusted(entrant, folder)
        {
            failure = Some(format!("{error:#}"));
        }
        if failure.is_some() {
            // If the arbiter's own program fails in a sandbox too, the failure is not the team's.
            block_in_place(|| Sandbox::for_bots(settings, None))?;
        }
        let prefix = format!("{}/", folder.display());
        let failure = failure.map(|text| text.replace(&prefix, ""));
        Ok(Verdict { failure, log: log.replace(&prefix, "") })
    }

    async fn remove_old_builds(&self, entrant: &str) -> Result<()> {
        let mut passed = self.competition.store.submissions(entrant, u32::MAX).await?;
        passed.retain(|it| it.state == SubmissionState::Passed);
        let mut kept = self.builds_in_use().await?;
        kept.extend(passed.iter().take(BUILDS_KEPT).map(Build::from));
        let hosted = &self.submissions.hosted;
        for old in passed.iter().filter(|&it| !kept.contains(&Build::from(it))) {
            if std::fs::remove_file(hosted.ready_mark(entrant, &old.version)).is_ok() {
                let folder = hosted.builds_of(entrant).join(&old.version);
                block_in_place(|| files::remove_folder(&folder))?;
            }
        }
        Ok(())
    }
}

fn is_name_too_long(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|it| it.kind() == ErrorKind::InvalidFilename)
}
