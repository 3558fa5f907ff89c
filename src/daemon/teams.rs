//! Registering teams under names in any script, and changing what the organiser has said of them.

use std::collections::HashMap;

use anyhow::Context;
use tonic::Status;

use super::accounts::Accounts;
use super::{check_label, invalid};
use crate::config::{RunOptions, check_name};
use crate::store::{EntrantRow, Team, Teams};
use crate::token;
use crate::wire::pb;

/// The entrant's name for a team. It is the same each time that a list is imported.
fn entrant_name(given: &str) -> String {
    if check_label("", given).is_ok() {
        return given.into();
    }
    let words = given.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("-");
    if given.is_ascii() && check_label("", &joined).is_ok() {
        return joined;
    }
    format!("team-{}", &blake3::hash(given.to_lowercase().as_bytes()).to_hex()[..6])
}

impl Accounts {
    pub(super) async fn import(
        &self,
        list: Vec<pb::ListedTeam>,
    ) -> Result<Vec<pb::ImportedEntrant>, Status> {
        let _changing = self.changing.lock().await;
        self.register(list).await
    }

    /// For a team that has the invitation code.
    pub(super) async fn sign_up(&self, name: &str) -> Result<pb::ImportedEntrant, Status> {
        let _changing = self.changing.lock().await;
        self.check_is_free(name, None)?;
        self.check_is_free(&entrant_name(name), None)?;
        let team = pb::ListedTeam { name: name.into(), ..pb::ListedTeam::default() };
        Ok(self.register(vec![team]).await?.remove(0))
    }

    async fn register(
        &self,
        list: Vec<pb::ListedTeam>,
    ) -> Result<Vec<pb::ImportedEntrant>, Status> {
        let (mut new, mut teams, mut imported) = (Vec::new(), Teams::default(), Vec::new());
        let mut given_names = HashMap::new();
        for pb::ListedTeam { name: given, display_name, owner, extra_columns, .. } in list {
            check_name("team's name", &given).map_err(invalid)?;
            for text in [&display_name, &owner].into_iter().filter(|text| !text.is_empty()) {
                check_name("display name or owner", text)
                    .with_context(|| given.clone())
                    .map_err(invalid)?;
            }
            let known =
                self.named(&entrant_name(&given)).ok().map(|account| account.entrant.clone());
            let name =
                known.as_ref().map_or_else(|| entrant_name(&given), |known| known.name.clone());
            if let Some(other) = given_names.insert(name.to_lowercase(), given.clone()) {
                let cause =
                    format!("{other:?} and {given:?} would both be the entrant {name}; change one");
                return Err(Status::invalid_argument(cause));
            }
            let mut team =
                known.as_ref().map(|known| known.team.lock().clone()).unwrap_or_default();
            team.extra_columns =
                extra_columns.into_iter().map(|cell| (cell.heading, cell.value)).collect();
            if !display_name.is_empty() {
                team.display_name = display_name;
            } else if known.is_none() && name != given {
                team.display_name = given;
            }
            let mut token = String::new();
            if known.is_none() {
                token = token::generate();
                let owner = if owner.is_empty() { name.clone() } else { owner };
                new.push(EntrantRow {
                    name: name.clone(),
                    owner,
                    token_hash: Some(token::hash(&token)),
                });
            }
            imported.push(pb::ImportedEntrant {
                name: name.clone(),
                display_name: team.display_name.clone(),
                token,
                is_new: known.is_none(),
            });
            teams.0.insert(name, team);
        }
        if self.all().len() + new.len() > RunOptions::MAX_BOTS {
            return Err(Status::failed_precondition(format!(
                "a competition has at most {} teams",
                RunOptions::MAX_BOTS
            )));
        }
        self.put(new, teams).await?;
        Ok(imported)
    }

    pub(super) async fn update_team(&self, change: pb::UpdateEntrantRequest) -> Result<(), Status> {
        let _changing = self.changing.lock().await;
        let entrant = self.named(&change.name)?.entrant.clone();
        let mut team: Team = entrant.team.lock().clone();
        if let Some(display_name) = change.display_name {
            if !display_name.is_empty() {
                check_name("display name", &display_name).map_err(invalid)?;
                self.check_is_free(&display_name, Some(&entrant.name))?;
            }
            team.display_name = display_name;
        }
        if let Some(status) = change.status {
            let refusal =
                |_| Status::invalid_argument("the status is active, hidden or disqualified");
            team.status = status.parse().map_err(refusal)?;
        }
        tracing::info!(bot = entrant.name, team.display_name, %team.status, "team changed");
        self.put(Vec::new(), Teams([(entrant.name.clone(), team)].into())).await
    }

    /// No team may pass for another, or for a house bot.
    fn check_is_free(&self, wanted: &str, except: Option<&str>) -> Result<(), Status> {
        let lowered = wanted.to_lowercase();
        let mut others =
            self.entrants.all().into_iter().filter(|other| Some(&*other.name) != except);
        let is_taken = others.any(|other| {
            [&other.name, &other.team.lock().display_name]
                .iter()
                .any(|name| name.to_lowercase() == lowered)
        });
        if !wanted.is_empty() && (is_taken || lowered.starts_with("house:")) {
            return Err(Status::already_exists(format!("the name {wanted:?} is taken")));
        }
        Ok(())
    }
}

#[test]
fn any_name_gives_an_entrants_name_that_stays_the_same() {
    assert_eq!(["red_1", " The A-Team! "].map(entrant_name), ["red_1", "The-A-Team"]);
    assert_eq!(entrant_name("Équipe"), entrant_name("éQUIPE"));
    assert_ne!(entrant_name("青"), entrant_name("赤"));
    assert!(
        ["青", "../..", "=1+1"].iter().all(|name| check_label("", &entrant_name(name)).is_ok())
    );
}
