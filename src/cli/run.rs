//! What `play`, `tournament` and `compare` have in common: a folder, bots, an arena, a director.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::output::quoted;
use super::results::{Folder, Results};
use super::sharing::Shared;
use super::{progress, signals, worker};
use crate::bots::Roster;
use crate::bots::sandbox::Sandbox;
use crate::config::{BotSettings, Format, RunOptions, Settings};
use crate::run::BotHost;
use crate::run::arena::{Arena, WhenMissing};
use crate::run::director::{Conclusion, Director, Progress};
use crate::stats::standings::entries_named;
use crate::store::{NewTournament, Replays, RunState, Store, Tournament};
use crate::token;
use crate::usage::{OrUsage, usage};

/// Enough queued games to keep the quickest bots busy between two looks by the director.
const WINDOW: u32 = 8192;
/// How long a run that is stopping waits for a database that does not answer.
const PARTING: Duration = Duration::from_secs(5);

pub(super) struct Run {
    pub options: RunOptions,
    pub settings: Settings,
    /// The games to play unless the options says, or the folder has a number already.
    pub default_games: u32,
    pub withdraw: Vec<String>,
}

/// A tournament that is resumed, and by entry why each withdrawn bot is.
struct Earlier {
    store: Store,
    tournament: Tournament,
    withdrawn: Vec<Option<String>>,
}

impl Run {
    pub(super) async fn play(mut self) -> Result<(Results, Conclusion)> {
        let shared = Shared::open(&mut self.options).await?;
        self.replays_place("").or_usage()?;
        if self.options.sharing.no_play {
            self.settings.bots.iter().try_for_each(worker::check_portable).or_usage()?;
        }
        let mut folder = self
            .options
            .out
            .as_deref()
            .filter(|out| out.exists())
            .map(|out| Folder::take(Some(out)))
            .transpose()?;
        let earlier = match Self::find(shared.as_ref(), folder.as_ref()).await? {
            Some((store, tournament)) => Some(self.resume(store, tournament).await?),
            None => None,
        };
        if earlier.is_none() && !self.withdraw.is_empty() {
            return Err(usage(
                "--withdraw is for a tournament that has begun; give its folder with --out",
            ));
        }
        let withdrawn =
            |entry: usize| earlier.as_ref().and_then(|earlier| earlier.withdrawn[entry].clone());
        let sandbox = Sandbox::for_bots(&self.settings, None)?;
        let mut staying = self
            .settings
            .bots
            .iter_mut()
            .enumerate()
            .filter(|(entry, _)| withdrawn(*entry).is_none());
        staying.try_for_each(|(_, bot)| bot.prepare(sandbox.as_ref())).or_usage()?;
        drop(sandbox);
        let folder = folder.take().map_or_else(|| Folder::take(self.options.out.as_deref()), Ok)?;

        let interrupted = signals::interruption()?;
        let echo = self.settings.format == Format::Single;
        let host = BotHost::open(
            &self.settings,
            self.options.listen.as_deref(),
            folder.path.join("logs"),
            echo,
        )
        .await?;
        let played = async {
            let roster = if self.options.sharing.no_play {
                None
            } else {
                let gathering = host.gather(&self.settings, withdrawn);
                let gathered = interrupted.run_until_cancelled(gathering).await;
                Some(gathered.context("interrupted before the first game")??)
            };
            let results = match &earlier {
                Some(Earlier { store, tournament, .. }) => {
                    shared.as_ref().map(|shared| shared.point_from(&folder)).transpose()?;
                    let (store, tournament) = (store.clone(), tournament.clone());
                    Results { store, tournament, folder: folder.path.clone() }
                }
                None => self.begin(&folder, shared.as_ref()).await?,
            };
            let conducting = async {
                if let Some(earlier) = &earlier {
                    self.reopen(earlier).await?;
                }
                if shared.is_some() {
                    let name = quoted(&results.tournament.name);
                    tracing::info!("others can help with `arbiter worker --tournament {name}`");
                }
                self.conduct(&results, &host, roster, &interrupted).await
            };
            let conclusion =
                results.store.leading(&results.tournament, &interrupted, conducting).await?;
            let latest = results.store.tournament(results.tournament.id);
            let Some(conclusion) = conclusion else {
                let played = match timeout(PARTING, latest).await {
                    Ok(Ok(latest)) => format!(" with {} games recorded", latest.played),
                    _ => String::new(),
                };
                results.store.close().await;
                let out = quoted(folder.path.display());
                return Err(anyhow!(
                    "interrupted{played}; the same command with --out {out} goes on"
                ));
            };
            let tournament = latest.await?;
            Ok((Results { tournament, ..results }, conclusion))
        };
        let played = played.await;
        host.close().await;
        played.map_err(|error| {
            if !error.chain().any(|cause| cause.is::<sqlx::Error>() || cause.is::<io::Error>()) {
                return error;
            }
            let out = folder.path.display();
            error.context(format!("the run stops, and {out} keeps the games that were recorded"))
        })
    }

    /// The tournament that this run stands for, if it has begun.
    async fn find(
        shared: Option<&Shared>,
        folder: Option<&Folder>,
    ) -> Result<Option<(Store, Tournament)>> {
        Ok(match (shared, folder) {
            (Some(Shared { store, name: Some(name), .. }), _) => {
                let found = store.tournament_named(name).await?;
                found.map(|found| (store.clone(), found))
            }
            (None, Some(Folder { path, .. })) if path.join(Store::FILE).exists() => {
                let store = Store::open_in(path).await?;
                let found = store.tournaments().await?.pop();
                found.map(|found| (store, found))
            }
            _ => None,
        })
    }

    /// Checks that this run may go on with the tournament.
    async fn resume(&self, store: Store, tournament: Tournament) -> Result<Earlier> {
        let entries = store.entries(tournament.id).await?;
        let mut withdrawn: Vec<_> = entries.iter().map(|entry| entry.withdrawn.clone()).collect();
        for name in &self.withdraw {
            for entry in entries_named(&entries, name).or_usage()? {
                withdrawn[entry].get_or_insert("by the organiser".into());
            }
        }
        let refusal = || match &self.options.out {
            Some(out) if !store.is_shared() => format!(
                "the tournament in {} cannot go on like this (use another --out)",
                out.display()
            ),
            _ => format!(
                "{} in the database cannot go on like this (use another --name)",
                tournament.name
            ),
        };
        let now = self.settings.for_storage(store.is_shared());
        let resumes =
            now.check_resumes(&Settings::of(&tournament)?, |entry| withdrawn[entry].is_some());
        resumes.and_then(|()| self.check_extends(&tournament)).with_context(refusal).or_usage()?;
        let left = withdrawn.iter().filter(|reason| reason.is_none()).count();
        let loses_host = matches!(self.settings.format, Format::Gauntlet) && withdrawn[0].is_some();
        if !self.withdraw.is_empty() && (left < 2 || loses_host) {
            return Err(usage(
                "that would leave fewer than two bots, or a gauntlet without its first",
            ));
        }
        if store.is_shared() {
            store.replays(&tournament)?.check_writable().await.with_context(refusal)?;
        }
        Ok(Earlier { store, tournament, withdrawn })
    }

    fn check_extends(&self, tournament: &Tournament) -> Result<()> {
        let (replays, target) = (&tournament.replays, tournament.target);
        let wanted = self.replays_place("")?;
        let is_same_place =
            Path::new(replays).starts_with(&wanted) && replays.is_empty() == wanted.is_empty();
        // With a shared database, the folder that they were first put in may not be this run's.
        let is_unsaid = self.options.sharing.database.is_some() && self.options.replays.is_none();
        anyhow::ensure!(
            is_same_place || is_unsaid,
            "it has --replays {}",
            if replays.is_empty() { "none" } else { replays }
        );
        let is_knockout = matches!(self.settings.format, Format::Knockout { .. });
        let is_enough =
            is_knockout || self.options.games.is_none_or(|games| games >= tournament.scheduled);
        anyhow::ensure!(
            is_enough,
            "it has {target} games, and --games can add more but not take any away"
        );
        Ok(())
    }

    /// Outside the results folder, replays get a folder of their own, so that two tournaments
    /// can share the place.
    fn replays_place(&self, own_folder: &str) -> Result<String> {
        Ok(match self.options.replays.as_deref() {
            None => "replays".into(),
            Some("none") => String::new(),
            Some(place) => Replays::place_within(place, own_folder)?,
        })
    }

    async fn begin(&self, folder: &Folder, shared: Option<&Shared>) -> Result<Results> {
        let (store, name) = match shared {
            Some(shared) => (shared.store.clone(), shared.point_from(folder)?),
            None => (Store::create_in(&folder.path).await?, folder.name()),
        };
        let own = format!("{name}-{}", &token::generate()[..6]);
        let replays = match (shared, &self.options.replays) {
            (Some(_), None) => folder.path.join("replays").join(own).to_string_lossy().into(),
            _ => self.replays_place(&own)?,
        };
        let bots = Vec::from_iter(self.settings.bots.iter().map(BotSettings::id));
        let new = NewTournament {
            name: &name,
            settings: &self.settings.for_storage(store.is_shared()).to_json()?,
            replays: &replays,
            target: self.options.games.unwrap_or(self.default_games),
            bots: &bots,
        };
        Ok(Results {
            tournament: store.create_tournament(new).await?,
            store,
            folder: folder.path.clone(),
        })
    }

    async fn reopen(&self, Earlier { store, tournament, withdrawn }: &Earlier) -> Result<()> {
        let id = tournament.id;
        for (entry, reason) in withdrawn.iter().enumerate() {
            if let Some(reason) = reason {
                store.withdraw(id, entry, reason).await?;
            }
        }
        let target = match self.settings.format {
            Format::Single => tournament.played + 1,
            Format::Knockout { .. } => tournament.target,
            _ => self.options.games.unwrap_or(tournament.target),
        };
        if tournament.played < target && self.settings.format != Format::Single {
            tracing::info!("resuming with {} games recorded", tournament.played);
        }
        if store.is_shared() {
            let launching = self.settings.launching.clone();
            let settings = Settings { launching, ..Settings::of(tournament)? };
            store.set_settings(id, &settings.to_json()?).await?;
        }
        store.set_target(id, target).await?;
        store.set_state(id, RunState::Running).await?;
        store.sweep(id, &store.replays(tournament)?, true).await?;
        store.release_all(id).await
    }

    /// Plays until the director concludes, or gives `None` if that is interrupted.
    async fn conduct(
        &self,
        results: &Results,
        host: &BotHost,
        roster: Option<Roster>,
        interrupted: &CancellationToken,
    ) -> Result<Option<Conclusion>> {
        let Results { store, tournament, .. } = results;
        let (format, replays) = (&self.settings.format, store.replays(tournament)?);
        let concurrency =
            self.options.concurrency.unwrap_or_else(|| BotHost::usual_concurrency(&self.settings));
        let plays_here = roster.is_some();
        let arena = Arena {
            store: store.clone(),
            tournament: tournament.id,
            replays: replays.clone(),
            conditions: Arc::new(self.settings.game_factory()?),
            roster: roster.unwrap_or_default(),
            registry: host.registry().clone(),
            concurrency,
            when_missing: match format {
                Format::RoundRobin | Format::Gauntlet => WhenMissing::Withdraw,
                Format::Knockout { .. } | Format::Ladder => WhenMissing::Forfeit,
                Format::Single | Format::Compare(_) => WhenMissing::Fail,
            },
            logs: host.logs().to_owned(),
            signals: Arc::default(),
            live: host.feed.games.clone(),
        };
        let _notice = host.feed.write_contact_file(&results.folder)?;
        let (progress, shown) = watch::channel(Progress::default());
        let director = Director {
            store: store.clone(),
            tournament: tournament.id,
            settings: Arc::new(self.settings.clone()),
            window: WINDOW.max(2 * concurrency as u32),
            signals: arena.signals.clone(),
            progress,
        };
        let bar = (*format != Format::Single)
            .then(|| tokio::spawn(progress::show(shown, matches!(format, Format::Compare(_)))));

        let stop = interrupted.child_token();
        let playing = async {
            if !plays_here {
                return Ok(());
            }
            let _stops_director = stop.clone().drop_guard();
            tokio::spawn(arena.run(stop.clone())).await?
        };
        let directing = async {
            let _stops_arena = stop.clone().drop_guard();
            stop.run_until_cancelled(director.run()).await.transpose()
        };
        let (played, conclusion) = tokio::join!(playing, directing);
        if let Some(bar) = bar {
            bar.await?;
        }
        // The next run sweeps too, so an outage need not be waited for.
        let swept = timeout(3 * PARTING, store.sweep(tournament.id, &replays, true)).await;
        played.and(swept.unwrap_or(Ok(()))).and(conclusion)
    }
}
