//! A static site: the page, and each answer that the public site would give it, as a file.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::http::Request;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use tonic::codegen::Service;

use super::games::game_json;
use super::viewer::{self, PageMode};
use super::{Audience, Hosts, Shared, Site, routes};
use crate::files;
use crate::store::{ReplayState, Store, TournamentId};
use crate::usage::usage;

const DEFLATE_LEVEL: u8 = 7;

struct Publisher<'a> {
    store: &'a Store,
    routes: Router,
    to: &'a Path,
}

/// Publishes these tournaments, each with its `last` games. Returns how many replays it wrote.
pub(crate) async fn publish(
    store: &Store,
    folder: &Path,
    ids: &[TournamentId],
    last: usize,
    shows_messages: bool,
    to: &Path,
) -> Result<usize> {
    let index = viewer::index(PageMode::Published);
    clear(to)?;
    let site = Site {
        store: store.clone(),
        folder: folder.into(),
        live: None,
        audience: Audience::Public,
        shows_messages,
        hosts: Hosts::Any,
    };
    let publisher = Publisher { store, routes: routes(site), to };
    publisher.write("index.html", index.as_bytes())?;
    for file in viewer::files().into_iter().filter(|file| !file.path().ends_with("index.html")) {
        publisher.write(Path::new("page").join(file.path()), file.contents())?;
    }

    let mut list: Value = serde_json::from_slice(&publisher.get("api/v1/tournaments").await?)?;
    let tournaments = list["tournaments"].as_array_mut().context("there is no list")?;
    let id_of = |listed: &Value| listed["id"].as_i64().map(TournamentId);
    tournaments.retain(|listed| id_of(listed).is_some_and(|id| ids.contains(&id)));
    let mut replays = 0;
    for id in tournaments.iter().filter_map(id_of) {
        replays += publisher.tournament(id, last).await?;
    }
    publisher.write_answer("api/v1/tournaments", list.to_string().as_bytes())?;
    Ok(replays)
}

/// Removes an earlier site, which may have what is no longer public. Other files stay.
fn clear(folder: &Path) -> Result<()> {
    let index = fs::read_to_string(folder.join("index.html"));
    let is_site = index.is_ok_and(|text| text.contains("data-mode=\"published\""));
    if !is_site
        && let Some(name) =
            ["index.html", "api", "page"].into_iter().find(|name| folder.join(name).exists())
    {
        return Err(usage(format!(
            "{} has a {name} that `arbiter publish` did not write; name another folder",
            folder.display()
        )));
    }
    ["api", "page"].into_iter().try_for_each(|name| files::remove_folder(&folder.join(name)))
}

impl Publisher<'_> {
    async fn tournament(&self, id: TournamentId, last: usize) -> Result<usize> {
        let api = format!("api/v1/tournaments/{id}");
        for part in ["standings", "history"] {
            let url = format!("{api}/{part}");
            self.write_answer(&url, &self.get(&url).await?)?;
        }
        let mut games = std::collections::VecDeque::new();
        let keep_latest = |game| {
            games.push_front(game);
            games.truncate(last);
            Ok(())
        };
        self.store.for_each_game(id, keep_latest).await?;

        let kept = games.iter().filter(|game| game.replay == ReplayState::Kept);
        let urls: Vec<String> = kept.map(|game| format!("{api}/games/{}", game.number)).collect();
        let replays = urls.len();
        let fetches = stream::iter(urls).map(|url| {
            let routes = self.routes.clone();
            tokio::spawn(async move { anyhow::Ok((deflate(&get(routes, &url).await?), url)) })
        });
        let written = fetches.buffer_unordered(Shared::MAX_CONCURRENT_TIMELINES).map(|fetched| {
            let (packed, url) = fetched??;
            self.write(file_name(&url), &packed)
        });
        written.try_collect::<()>().await?;

        let (entries, teams) = (self.store.entries(id).await?, self.store.teams(Some(id)).await?);
        let rows: Vec<Value> =
            games.into_iter().map(|game| game_json(game, &entries, &teams, false)).collect();
        self.write_answer(
            &format!("{api}/games"),
            json!({ "games": rows }).to_string().as_bytes(),
        )?;
        Ok(replays)
    }

    async fn get(&self, url: &str) -> Result<Bytes> {
        get(self.routes.clone(), url).await
    }

    fn write_answer(&self, url: &str, json: &[u8]) -> Result<()> {
        self.write(file_name(url), &deflate(json))
    }

    /// A site is made again if this is cut off, so no file is flushed.
    fn write(&self, path: impl AsRef<Path>, contents: &[u8]) -> Result<()> {
        let path = self.to.join(path);
        let written = path
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&path, contents));
        written.with_context(|| format!("cannot write {}", path.display()))
    }
}

async fn get(mut routes: Router, url: &str) -> Result<Bytes> {
    let response = routes.call(Request::get(format!("/{url}")).body(Body::empty())?).await?;
    let is_ok = response.status().is_success();
    let body = to_bytes(response.into_body(), usize::MAX).await?;
    ensure!(is_ok, "cannot publish {url}: {}", String::from_utf8_lossy(&body));
    Ok(body)
}

/// No host takes this ending for an encoding, and so unpacks the file by itself.
fn file_name(url: &str) -> String {
    format!("{url}.bin")
}

fn deflate(json: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(json, DEFLATE_LEVEL)
}
