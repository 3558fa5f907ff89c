//! Building and checking submissions, one at a time, and putting those that pass into play.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::time::Duration;

use anyhow::Result;
use tokio::task::block_in_place;

use super::Daemon;
use super::submissions::Submissions;
use crate::config::{BotSettings, Code};
use crate::files::{self, Readers};
use crate::run::{Trial, examine};
use crate::store::{Submission, SubmissionState};

/// After a failure of the machine's, such as a full disk.
const RETRY_DELAY: Duration = Duration::from_secs(10);
/// An entrant keeps this many of its latest builds, which games under way may be using.
const BUILDS_KEPT: usize = 3;

pub(super) struct Builder<'a> {
    daemon: &'a Daemon,
    submissions: &'a Submissions,
    /// By entrant: its builds since the queue was last empty, so that teams take turns.
    turns: HashMap<String, u32>,
    /// Submissions that passed, whose build is gone and could not be made again.
    lost: HashSet<i64>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(daemon: &'a Daemon, submissions: &'a Submissions) -> Self {
        Self { daemon, submissions, turns: HashMap::new(), lost: HashSet::new() }
    }

    pub(super) async fn run(mut self) -> Infallible {
        loop {
            if let Err(error) = self.step().await {
                tracing::error!(
                    error = format!("{error:#}"),
                    "a build failed through no fault of its own, and will be tried again"
                );
                tokio::time::sleep(RETRY_DELAY).await;
            }
        }
    }

    async fn step(&mut self) -> Result<()> {
        for missing in self.put_into_play().await? {
            if let (Some(failure), _) = self.build(&missing).await? {
                tracing::error!(
                    bot = missing.entrant,
                    failure,
                    "a submission that had passed cannot be built again"
                );
                self.lost.insert(missing.id);
            }
            self.submissions.changed.notify_one();
        }
        let store = &self.daemon.store;
        let queued = store.queued_submissions().await?.into_iter();
        let Some(next) = queued.min_by_key(|it| (self.turns.get(&it.entrant).copied(), it.id))
        else {
            self.turns.clear();
            self.submissions.changed.notified().await;
            return Ok(());
        };
        *self.turns.entry(next.entrant.clone()).or_default() += 1;
        let (failure, log) = self.build(&next).await?;
        store.judge_submission(next.id, failure.as_deref(), &log).await?;
        self.put_into_play().await?;
        tracing::info!(bot = next.entrant, id = next.id, failure, "submission judged");
        self.remove_old_builds(&next.entrant).await
    }

    /// Gives each entrant the submission that should play. Returns those that have no build, as
    /// after a restore from a backup.
    pub(super) async fn put_into_play(&self) -> Result<Vec<Submission>> {
        let mut playing = self.daemon.playing_submissions().await?;
        let hosted = &self.submissions.hosted;
        let mut missing = Vec::new();
        for entrant in self.daemon.accounts.entrants.all() {
            let mut current = entrant.hosted.lock();
            let Some(submission) = playing.remove(&entrant.name) else {
                *current = None;
                continue;
            };
            if current.as_ref().is_none_or(|bot| bot.version != submission.version) {
                *current = hosted.bot(&entrant.name, &submission.version).ok();
            }
            if current.is_none() && !self.lost.contains(&submission.id) {
                missing.push(submission);
            }
        }
        Ok(missing)
    }

    /// Returns why it failed, if it did, and its log.
    async fn build(
        &self,
        Submission { entrant, version, .. }: &Submission,
    ) -> Result<(Option<String>, String)> {
        let hosted = &self.submissions.hosted;
        if hosted.bot(entrant, version).is_ok() {
            return Ok((None, "The same code has been built and checked before.\n".into()));
        }
        let archive = self.submissions.archive(version);
        if !archive.exists() {
            return Ok((
                Some("the arbiter no longer has its files; submit it again".into()),
                String::new(),
            ));
        }
        let folder = hosted.builds_of(entrant).join(version);
        block_in_place(|| {
            files::remove_folder(&folder)?;
            Code::read(&archive)?.write_to(&folder)
        })?;
        let (failure, log) = match BotSettings::untrusted(entrant, &folder) {
            Ok(bot) => {
                let verdict = examine(&self.submissions.config.settings, bot, Trial::Check).await?;
                (verdict.failure, verdict.log)
            }
            Err(error) => (Some(format!("{error:#}")), String::new()),
        };
        // The build may have changed bot.toml.
        let failure = failure.or_else(|| {
            BotSettings::untrusted(entrant, &folder).err().map(|error| format!("{error:#}"))
        });
        block_in_place(|| match failure {
            Some(_) => files::remove_folder(&folder),
            None => {
                // The mark must not outlast a power cut that the build does not.
                rustix::fs::sync();
                files::write(&hosted.ready_mark(entrant, version), Readers::Owner, "")
            }
        })?;
        let without_folder = |text: String| text.replace(&format!("{}/", folder.display()), "");
        Ok((failure.map(without_folder), without_folder(log)))
    }

    async fn remove_old_builds(&self, entrant: &str) -> Result<()> {
        let store = &self.daemon.store;
        let latest = store.submissions(entrant, u32::MAX).await?.into_iter();
        let mut passed: Vec<String> =
            latest.filter(|it| it.state == SubmissionState::Passed).map(|it| it.version).collect();
        let old = passed.split_off(BUILDS_KEPT.min(passed.len()));
        let mut kept: HashSet<String> = passed.into_iter().collect();
        kept.extend(self.daemon.playing_submissions().await?.remove(entrant).map(|it| it.version));
        for hosted in store.hosted().await? {
            let tournament = hosted.tournament;
            if !tournament.state.is_over() && Some(&*tournament.name) != self.daemon.ladder_name() {
                kept.extend(
                    store.entries(tournament.id).await?.into_iter().map(|entry| entry.bot.version),
                );
            }
        }
        for version in old.iter().filter(|&version| !kept.contains(version)) {
            let hosted = &self.submissions.hosted;
            if std::fs::remove_file(hosted.ready_mark(entrant, version)).is_ok() {
                block_in_place(|| files::remove_folder(&hosted.builds_of(entrant).join(version)))?;
            }
        }
        Ok(())
    }
}
