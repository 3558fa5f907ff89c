//! `arbiter serve`: a ladder and tournaments for bots on other people's machines.
//!
//! Everything that must outlive the process is in the store before it is answered for, so the
//! daemon starts the same way after a crash as after a clean stop.

mod accounts;
mod admin;
mod auth;
mod backup;
mod builder;
mod competition;
mod creation;
pub(crate) mod credentials;
mod cut;
mod disk;
mod entrant_api;
mod entrants;
mod finals;
mod hosting;
mod ladder;
mod matching;
mod metrics;
mod network;
mod own_games;
mod periodic;
mod pruning;
mod rate_limit;
mod startup;
mod submissions;
mod teams;
mod withdrawals;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use tokio::net::TcpListener;
use tokio::sync::RwLock;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::server::NamedService;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use accounts::Accounts;
use builder::Builder;
pub(crate) use creation::check_label;
pub(crate) use entrant_api::own_game_json;
use hosting::Hosting;
pub(crate) use matching::LadderConfig;
use network::{Connections, Tls};
use periodic::repeat;
pub(crate) use startup::{Endpoints, serve};
pub(crate) use submissions::SubmissionConfig;
use submissions::Submissions;

use crate::game::Messages;
use crate::link::service::PlayService;
use crate::link::{CloseReason, LinkRegistry};
use crate::store::Store;
use crate::token::TokenHash;
use crate::web::{self, Audience, Hosts, LiveGames, Shown, Site};
use crate::wire::pb::admin_service_server::AdminServiceServer;
use crate::wire::pb::entrant_service_server::EntrantServiceServer;

const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
const SERVICES: [&str; 3] =
    ["arbiter.v1.PlayService", "arbiter.v1.AdminService", "arbiter.v1.EntrantService"];
/// The most that a request may be, but for `Play` and the admin service.
const SMALL_MESSAGE_BYTES: usize = 4096;
/// A tournament comes with its maps.
const ADMIN_MESSAGE_BYTES: usize = 64 << 20;
/// How long finished games get to be recorded when the daemon stops.
const STOP_TIMEOUT: Duration = Duration::from_secs(7);

pub(crate) struct Config {
    pub folder: PathBuf,
    /// Under which each tournament's replays get a folder, as the store reads it. Empty for none.
    pub replays: String,
    pub replay_limit: u64,
    pub ladder: Option<LadderConfig>,
    /// The most games that one entrant plays at once.
    pub parallel: u32,
    /// The most that an entrant is refunded for a round trip.
    pub lag: Duration,
    /// How long a tournament waits for an entrant that is not there.
    pub grace: Duration,
    pub hello_limit: Duration,
    pub max_versions: usize,
    pub max_connections: usize,
    pub allows_commands: bool,
    pub journal: bool,
    /// Those that spectators and rivals get of a finished game.
    pub messages: Messages,
    /// `None` if it takes none.
    pub submissions: Option<SubmissionConfig>,
}

struct Daemon {
    config: Config,
    admin_token_hash: TokenHash,
    store: Store,
    registry: Arc<LinkRegistry>,
    accounts: Accounts,
    hosting: Hosting,
    submissions: Option<Submissions>,
    live: LiveGames,
    connections: Arc<Connections>,
    replay_bytes: AtomicU64,
    /// A backup reads this, and no replay is pruned meanwhile.
    replays_in_use: RwLock<()>,
    stop: CancellationToken,
}

/// A failure of the daemon's own. Its cause may name paths, so it goes to the log alone.
fn internal(error: impl Into<anyhow::Error>) -> Status {
    tracing::error!(error = format!("{:#}", error.into()), "a request failed");
    Status::internal("the arbiter failed; its log says why")
}

/// A mistake of the caller's.
fn invalid(error: impl Into<anyhow::Error>) -> Status {
    Status::invalid_argument(format!("{:#}", error.into()))
}

fn route<S: NamedService>(_service: &S) -> String {
    format!("/{}/{{method}}", S::NAME)
}

impl Daemon {
    /// Takes up whatever `store` has running. It all ends at `stop`.
    async fn start(
        config: Config,
        admin_token_hash: TokenHash,
        store: Store,
        stop: CancellationToken,
    ) -> Result<Arc<Self>> {
        let registry = LinkRegistry::new();
        let open = |submissions| Submissions::open(submissions, &config.folder, &registry);
        let submissions = config.submissions.clone().map(open).transpose()?;
        let hosted_bots = submissions.as_ref().map(|submissions| submissions.hosted.clone());
        let daemon = Arc::new(Self {
            accounts: Accounts::load(&store, &registry, &config, hosted_bots).await?,
            submissions,
            hosting: Hosting::default(),
            live: LiveGames::default(),
            connections: Connections::new(config.max_connections)?,
            replay_bytes: AtomicU64::new(0),
            replays_in_use: RwLock::default(),
            config,
            admin_token_hash,
            store,
            registry,
            stop,
        });
        backup::remove_unfinished(&daemon.config.folder)?;
        if let Some(submissions) = &daemon.submissions {
            Builder::new(&daemon, submissions).put_into_play().await?;
        }
        daemon.open_ladder().await?;
        daemon.resume_tournaments().await?;
        Ok(daemon)
    }

    /// Serves until the daemon is stopped, and for a bounded time after.
    async fn serve(self: Arc<Self>, listener: TcpListener, tls: Option<Tls>) -> Result<()> {
        let (routes, health) = self.routes().await?;
        let ladders = self.ladders().await?;
        let closing = CancellationToken::new();
        let network =
            network::serve(listener, tls, routes, self.connections.clone(), closing.clone());
        let network = tokio::spawn(network);
        let pruning = self.keep_pruning(&ladders);
        let checking_links = repeat("finding dead connections", Duration::from_secs(1), || async {
            for entrant in self.accounts.entrants.all() {
                entrant.link.check_alive();
            }
            Ok(())
        });
        let daemon = self.clone();
        // On a task of its own, as it blocks on files.
        let building = tokio::spawn(async move {
            let submissions = daemon.submissions.as_ref()?;
            daemon.stop.run_until_cancelled(Builder::new(&daemon, submissions).run()).await
        });
        self.stop.run_until_cancelled(async { tokio::join!(pruning, checking_links) }).await;
        building.await?;

        tracing::info!("stopping");
        for service in SERVICES.into_iter().chain([""]) {
            health.set_service_status(service, ServingStatus::NotServing).await;
        }
        // The games end before the connections, so that no bot loses for being cut off.
        if tokio::time::timeout(STOP_TIMEOUT, self.hosting.wait_until_all_stopped()).await.is_err()
        {
            tracing::warn!("some finished games could not be recorded in time");
        }
        for entrant in self.accounts.entrants.all() {
            entrant.link.disconnect(CloseReason::Restarting, None);
        }
        if let Some(submissions) = &self.submissions {
            submissions.hosted.shut_down().await;
        }
        closing.cancel();
        network.await?;
        let _ = tokio::time::timeout(Duration::from_secs(1), self.store.close()).await;
        Ok(())
    }

    async fn routes(self: &Arc<Self>) -> Result<(Router, HealthReporter)> {
        let admin = AdminServiceServer::new(admin::Admin(self.clone()))
            .max_decoding_message_size(ADMIN_MESSAGE_BYTES);
        let for_organiser = Router::new()
            .route_service(&route(&admin), admin)
            .route_layer(from_fn_with_state(self.clone(), auth::require_organiser));

        let own_games = Arc::new(own_games::OwnGames::new(self.clone()));
        let entrants_pages = entrant_api::own_routes(own_games.clone())
            .route_layer(from_fn_with_state(self.clone(), auth::require_entrant));
        let own_games = EntrantServiceServer::from_arc(own_games)
            .max_decoding_message_size(SMALL_MESSAGE_BYTES);
        let registry = self.registry.clone();
        let hello_limit = self.config.hello_limit;
        let for_entrants = PlayService { registry, hello_limit }
            .routes()
            .route_service(&route(&own_games), own_games)
            .route_layer(from_fn_with_state(self.clone(), auth::require_entrant));

        let (reporter, health) = tonic_health::server::health_reporter();
        for service in SERVICES {
            reporter.set_service_status(service, ServingStatus::Serving).await;
        }
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        };
        let health = health.max_decoding_message_size(SMALL_MESSAGE_BYTES);
        let current = reflection().build_v1()?.max_decoding_message_size(SMALL_MESSAGE_BYTES);
        let older = reflection().build_v1alpha()?.max_decoding_message_size(SMALL_MESSAGE_BYTES);
        let site = Site {
            store: self.store.clone(),
            folder: self.config.folder.clone(),
            live: Some(self.live.clone()),
            audience: Audience::Spectators { shown: Shown::Hosted, messages: self.config.messages },
            // It is reached by names that it cannot know, such as a proxy's, and shows no secret.
            hosts: Hosts::Any,
        };
        let for_anyone = web::routes(site)
            .route_layer(from_fn_with_state(self.clone(), auth::name_visitor))
            .merge(entrant_api::for_browsers(entrant_api::open_routes(self.clone())))
            .route("/metrics", get(metrics::page).with_state(self.clone()))
            .route_service(&route(&health), health)
            .route_service(&route(&current), current)
            .route_service(&route(&older), older)
            .layer(axum::middleware::from_fn(auth::limit_anonymous));
        let for_entrants = for_entrants.merge(entrant_api::for_browsers(entrants_pages));
        Ok((for_organiser.merge(for_entrants).merge(for_anyone), reporter))
    }
}
