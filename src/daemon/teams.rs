//! Registering teams under names in any script, and changing what the organiser has said of them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::Context;
use tonic::Status;

use super::accounts::{Account, Accounts};
use super::{check_label, invalid};
use crate::spec::class_list::{folded, plain_heading};
use crate::spec::{RunOptions, check_name};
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

fn check_names(listed: &pb::ListedTeam) -> anyhow::Result<()> {
    if listed.private_heading.is_empty() {
        check_name("team's name", &listed.name).with_context(|| format!("{:?}", listed.name))?;
    }
    for text in [&listed.display_name, &listed.owner].into_iter().filter(|text| !text.is_empty()) {
        check_name("display name or owner", text).with_context(|| listed.name.clone())?;
    }
    Ok(())
}

fn same_entrant(one: &str, other: &str, name: &str) -> Status {
    let cause = format!("{one:?} and {other:?} would both be the entrant {name}; change one");
    Status::invalid_argument(cause)
}

/// What the list lacks stays as it is. Returns what it has replaced, in words.
fn update_from_list(team: &mut Team, listed: &pb::ListedTeam) -> Vec<String> {
    let mut changes = Vec::new();
    if !listed.display_name.is_empty() {
        changes.extend(replace("display name", &mut team.display_name, &listed.display_name));
    }
    for pb::ExtraColumn { heading, value } in &listed.extra_columns {
        let mut columns = team.extra_columns.iter_mut();
        match columns.find(|(other, _)| plain_heading(other) == plain_heading(heading)) {
            Some((_, stored)) => changes.extend(replace(heading, stored, value)),
            None => team.extra_columns.push((heading.clone(), value.clone())),
        }
    }
    changes
}

fn replace(heading: &str, stored: &mut String, value: &str) -> Option<String> {
    let earlier = std::mem::replace(stored, value.into());
    let is_change = !earlier.is_empty() && earlier != value;
    is_change.then(|| format!("{heading} was {earlier:?}, and is now {value:?}"))
}

/// A list of some teams may be one of latecomers, and must not take others out of the grades.
fn check_keeps_members(team: &Team, listed: &pb::ListedTeam) -> Result<(), Status> {
    for pb::ExtraColumn { heading, value } in &listed.extra_columns {
        for (other, stored) in &team.extra_columns {
            let has_fewer = value.split("; ").count() < stored.split("; ").count();
            if has_fewer && plain_heading(other) == plain_heading(heading) {
                return Err(Status::invalid_argument(format!(
                    "{} has {stored:?} under {heading:?}, and this list only {value:?}. List all its \
                     members; to remove one, import the whole class",
                    listed.name
                )));
            }
        }
    }
    Ok(())
}

/// The name that its entrant's name was made from, if it still goes by that.
fn first_given_name(account: &Account) -> Option<String> {
    let display_name = account.entrant.team.lock().display_name.clone();
    let is_first = !display_name.is_empty() && entrant_name(&display_name) == account.entrant.name;
    is_first.then_some(display_name)
}

/// The accounts by what a class list may call them: a private column's heading and its value, or no
/// heading and the name that a team was first given.
struct Registered(HashMap<(String, String), Vec<Arc<Account>>>);

impl Registered {
    fn among(accounts: Vec<Arc<Account>>, list: &[pb::ListedTeam]) -> Self {
        let mut headings = HashSet::new();
        for team in list {
            headings.insert(plain_heading(&team.private_heading));
            headings.extend(team.identifiers.iter().map(|cell| plain_heading(&cell.heading)));
        }
        let mut found: HashMap<_, Vec<_>> = HashMap::new();
        for account in accounts {
            let mut names = account.entrant.team.lock().extra_columns.clone();
            names.extend(first_given_name(&account).map(|name| (String::new(), name)));
            for (heading, name) in names {
                let heading = plain_heading(&heading);
                if headings.contains(&heading) {
                    found.entry((heading, folded(&name))).or_default().push(account.clone());
                }
            }
        }
        Self(found)
    }

    /// A later export of a class may have another first choice of column, such as a new `Username`.
    fn check_is_new(&self, listed: &pb::ListedTeam) -> Result<(), Status> {
        for pb::ExtraColumn { heading, value } in &listed.identifiers {
            let accounts = self.0.get(&(plain_heading(heading), folded(value)));
            if let Some([account]) = accounts.map(Vec::as_slice) {
                return Err(Status::invalid_argument(format!(
                    "{:?} would be a new team, but {} has {value:?} under {heading:?} too. If they \
                     are one, give --team-column {heading:?}; if not, give it the teams' heading",
                    listed.name, account.entrant.name
                )));
            }
        }
        Ok(())
    }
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
        let (mut rows, mut teams, mut imported) = (Vec::new(), Teams::default(), Vec::new());
        let mut given_names = HashMap::new();
        let registered = Registered::among(self.all(), &list);
        let with_members = self.all().into_iter();
        let with_members =
            with_members.filter(|it| !it.entrant.team.lock().extra_columns.is_empty());
        let is_partial = list.len() < with_members.count();
        for listed in list {
            check_names(&listed).map_err(invalid)?;
            let known = self.known_as(&listed, &registered)?;
            if known.is_none() {
                registered.check_is_new(&listed)?;
            }
            let (mut row, mut team) = match &known {
                Some(account) => (account.row(), account.entrant.team.lock().clone()),
                None => self.new_entrant(&listed),
            };
            if let Some(other) = given_names.insert(row.name.to_lowercase(), listed.name.clone()) {
                return Err(same_entrant(&other, &listed.name, &row.name));
            }
            if is_partial {
                check_keeps_members(&team, &listed)?;
            }
            let changes = update_from_list(&mut team, &listed);
            imported.push(pb::ImportedEntrant {
                name: row.name.clone(),
                display_name: team.display_name.clone(),
                token: row.token_hash.map(|it| self.link_token(&row.name, it)).unwrap_or_default(),
                is_new: known.is_none(),
                changes,
            });
            teams.0.insert(row.name.clone(), team);
            if !listed.owner.is_empty() {
                row.owner = listed.owner;
            }
            if known.is_none_or(|account| account.row() != row) {
                rows.push(row);
            }
        }
        let added = imported.iter().filter(|entrant| entrant.is_new).count();
        if self.all().len() + added > RunOptions::MAX_BOTS {
            return Err(Status::failed_precondition(format!(
                "a competition has at most {} teams",
                RunOptions::MAX_BOTS
            )));
        }
        self.put(rows, teams).await?;
        Ok(imported)
    }

    /// The account of a listed team that is registered already.
    fn known_as(
        &self,
        listed: &pb::ListedTeam,
        registered: &Registered,
    ) -> Result<Option<Arc<Account>>, Status> {
        let key = (plain_heading(&listed.private_heading), folded(&listed.name));
        match registered.0.get(&key).map(Vec::as_slice) {
            Some([account]) => return Ok(Some(account.clone())),
            Some([one, other, ..]) => {
                return Err(Status::invalid_argument(format!(
                    "{:?} could be the entrant {} or {}; give --team-column another heading",
                    listed.name, one.entrant.name, other.entrant.name
                )));
            }
            _ => {}
        }
        let named = self.named(&entrant_name(&listed.name));
        let Ok(account) = named.or_else(|_| self.named(&key.1)) else { return Ok(None) };
        let name = &account.entrant.name;
        let is_other = |first: &String| folded(first) != key.1 && folded(name) != key.1;
        // Such as C++ and C#. The list would get the link of a team that is not on it.
        match first_given_name(&account).filter(is_other) {
            Some(first) => Err(same_entrant(&first, &listed.name, name)),
            None => Ok(Some(account)),
        }
    }

    fn new_entrant(&self, listed: &pb::ListedTeam) -> (EntrantRow, Team) {
        let mut name = entrant_name(&listed.name);
        let mut team = Team::default();
        if !listed.private_heading.is_empty() {
            // A hash would give a student number away to whoever tried them all.
            name = format!("team-{}", &token::generate()[..8]);
        } else if name != listed.name {
            team.display_name.clone_from(&listed.name);
        }
        let token_hash = Some(token::hash(&self.first_token(&name)));
        (EntrantRow { owner: name.clone(), name, token_hash }, team)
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
