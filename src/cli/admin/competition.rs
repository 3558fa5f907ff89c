//! The admin commands that run a competition.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};
use serde_json::json;

use super::{Admin, response, to_error};
use crate::cli::mine::show_submissions;
use crate::cli::output::{eprint, print, print_json};
use crate::daemon::check_label;
use crate::spec::Code;
use crate::store::TeamStatus;
use crate::usage::usage;
use crate::wire::pb;

/// The most that a bot's files can come to, packed.
const MAX_EXPORT_BYTES: usize = 300 << 20;
const QUALIFIER_POLL_INTERVAL: Duration = Duration::from_secs(1);

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Let in the teams of a class list, and print a token and a link for each, as CSV. It can be repeated
    Import(super::import::Args),
    /// Print a new link with which teams sign up by themselves. The last one stops working
    Invite {
        /// End signing up instead
        #[arg(long)]
        close: bool,
        #[command(flatten)]
        site: SiteUrl,
    },
    /// Set the site's title or announcement, and print them
    Site {
        /// The title
        #[arg(long, value_name = "TEXT")]
        title: Option<String>,
        /// The announcement, or '' for none
        #[arg(long, value_name = "TEXT")]
        announcement: Option<String>,
    },
    /// Change what pages and tables call a team. Its token and its rating stay
    Rename {
        /// The team's name as an entrant
        name: String,
        /// Its new name, in any script
        display_name: String,
    },
    /// Take a team off the ladder and the public pages. Its games still count for the others
    Hide(Team),
    /// Take a team out of the competition, and of any tournament under way. Its games count for nobody
    Disqualify(Team),
    /// Undo `hide` or `disqualify`
    Restore(Team),
    /// List the latest submissions; for one team, with the log of its newest
    Submissions {
        /// The team
        name: Option<String>,
    },
    /// Build and check a submission that failed once more, as after mending the server
    Rebuild {
        /// The submission's number
        id: i64,
    },
    /// Refuse submissions from now on, or from a set time. The ladder plays on
    Freeze {
        /// As in '2027-03-01 23:59', in this machine's time zone, or with an offset
        #[arg(long, value_name = "TIME", value_parser = time)]
        at: Option<Timestamp>,
        /// Take submissions again
        #[arg(long, conflicts_with = "at")]
        lift: bool,
    },
    /// Write the code that plays for each team, a folder each, as `tournament --bots` takes it
    Export {
        /// A folder that is empty, or does not exist yet
        #[arg(long, value_name = "DIR")]
        to: PathBuf,
    },
    /// Start a final among the frozen submissions, with the ladder's rules and seeded from it
    Final {
        /// Only the best N teams. Those that the ladder leaves in doubt play a qualifier first
        #[arg(long, value_name = "N")]
        top: Option<u32>,
        /// Who plays whom
        #[arg(long, default_value = "knockout", value_parser = ["knockout", "round-robin"])]
        format: String,
        /// How many games; in a knockout, at each table [default: as for `arbiter tournament`]
        #[arg(long, value_name = "N")]
        games: Option<u32>,
        /// The tournament's name
        #[arg(long, default_value = "final")]
        name: String,
    },
}

#[derive(clap::Args)]
pub(super) struct Team {
    /// The team's name as an entrant
    name: String,
}

#[derive(clap::Args)]
pub(super) struct SiteUrl {
    /// Where teams reach the daemon, for the links [default: its address]
    #[arg(long, value_name = "URL")]
    site: Option<String>,
}

fn time(text: &str) -> Result<Timestamp, String> {
    // A date alone could mean that day's start or its end.
    let local = || {
        let time: civil::DateTime =
            text.parse().ok().filter(|_| text.contains(':') && !text.contains('['))?;
        TimeZone::system().to_timestamp(time).ok()
    };
    let refusal = "give a date and a time, as in '2027-03-01 23:59' or 2027-03-01T23:59+01:00";
    text.parse().ok().or_else(local).ok_or_else(|| refusal.into())
}

impl Admin {
    pub(super) async fn execute_for_competition(&mut self, command: Command) -> Result<()> {
        let unchanged = pb::UpdateCompetitionRequest::default();
        match command {
            Command::Import(args) => self.import(args).await,
            Command::Invite { close, site } => {
                let code = self
                    .update(pb::UpdateCompetitionRequest { invite: Some(!close), ..unchanged })
                    .await?
                    .invitation;
                if close {
                    return self.report(
                        "Teams can no longer sign up.",
                        json!({ "code": null, "link": null }),
                    );
                }
                let link = format!("{}/#/join/{code}", self.site_url(site));
                self.report(&link, json!({ "code": code, "link": link }))
            }
            Command::Site { title, announcement } => {
                let site = self
                    .update(pb::UpdateCompetitionRequest { title, announcement, ..unchanged })
                    .await?;
                let text = format!("Title: {}\nAnnouncement: {}", site.title, site.announcement);
                self.report(
                    &text,
                    json!({ "title": site.title, "announcement": site.announcement }),
                )
            }
            Command::Rename { name, display_name } => {
                let change = pb::UpdateEntrantRequest {
                    name: name.clone(),
                    display_name: Some(display_name.clone()),
                    status: None,
                };
                response(self.service.update_entrant(self.dialler.request(change)).await)?;
                self.report(
                    &format!("{name} is now shown as {display_name:?}."),
                    json!({ "name": name, "display_name": display_name }),
                )
            }
            Command::Hide(team) => self.set_status(team, TeamStatus::Hidden).await,
            Command::Disqualify(team) => self.set_status(team, TeamStatus::Disqualified).await,
            Command::Restore(team) => self.set_status(team, TeamStatus::Active).await,
            Command::Submissions { name } => {
                let request = self
                    .dialler
                    .request(pb::ListSubmissionsRequest { name: name.unwrap_or_default() });
                let listed = response(self.service.list_submissions(request).await)?;
                show_submissions(listed.submissions, None, self.json)?;
                if self.json || listed.log.is_empty() {
                    Ok(())
                } else {
                    print(format!("\n{}", listed.log))
                }
            }
            Command::Rebuild { id } => {
                let request = self.dialler.request(pb::RebuildSubmissionRequest { id });
                let queued = response(self.service.rebuild_submission(request).await)?;
                show_submissions(queued.submission, None, self.json)
            }
            Command::Freeze { at, lift } => self.freeze(at, lift).await,
            Command::Export { to } => self.export(&to).await,
            Command::Final { top, format, games, name } => {
                let format = if format == "knockout" {
                    pb::TournamentFormat::Knockout
                } else {
                    pb::TournamentFormat::RoundRobin
                };
                let format = format.into();
                self.start_final(pb::StartFinalRequest { name, format, games, top }).await
            }
        }
    }

    fn report(&self, text: &str, json: serde_json::Value) -> Result<()> {
        if self.json { print_json(&json) } else { print(text) }
    }

    pub(super) fn site_url(&self, SiteUrl { site }: SiteUrl) -> String {
        let url = site.unwrap_or_else(|| self.address.clone());
        let url = url.trim().trim_end_matches('/');
        if url.contains("://") { url.into() } else { format!("http://{url}") }
    }

    async fn update(
        &mut self,
        change: pb::UpdateCompetitionRequest,
    ) -> Result<pb::UpdateCompetitionResponse> {
        response(self.service.update_competition(self.dialler.request(change)).await)
    }

    async fn set_status(&mut self, Team { name }: Team, status: TeamStatus) -> Result<()> {
        let change = pb::UpdateEntrantRequest {
            name: name.clone(),
            display_name: None,
            status: Some(status.to_string()),
        };
        response(self.service.update_entrant(self.dialler.request(change)).await)?;
        self.report(&format!("{name} is {status}."), json!({ "name": name, "status": status }))
    }

    async fn freeze(&mut self, at: Option<Timestamp>, lift: bool) -> Result<()> {
        let time =
            if lift { String::new() } else { at.map_or("now".into(), |time| time.to_string()) };
        let change = pb::UpdateCompetitionRequest { freeze_at: Some(time), ..Default::default() };
        let time = self.update(change).await?.freeze_at;
        if at.is_some_and(|at| at < Timestamp::now()) {
            tracing::warn!("that time is past, so what was submitted since then no longer plays");
        }
        let text = if lift {
            "Submissions are open.".into()
        } else {
            format!("Submissions are refused from {time} on.")
        };
        self.report(&text, json!({ "freeze_at": (!lift).then_some(time) }))
    }

    /// Waits for the qualifier first, if the cut needs one.
    async fn start_final(&mut self, request: pb::StartFinalRequest) -> Result<()> {
        let mut has_explained = false;
        loop {
            let call = self.dialler.request(request.clone());
            let started = response(self.service.start_final(call).await)?;
            if !started.is_qualifying {
                eprint(format!("From the first seed down: {}", started.seeding.join(", ")));
                return self.show_tournaments(started.tournament);
            }
            if !std::mem::replace(&mut has_explained, true) {
                let pb::TournamentStatus { name, games, .. } =
                    started.tournament.unwrap_or_default();
                eprint(format!(
                    "The ladder has too few games for this cut, so the teams in doubt first play \
                     {games} in {name}. If you stop waiting, the same command goes on."
                ));
            }
            tokio::time::sleep(QUALIFIER_POLL_INTERVAL).await;
        }
    }

    async fn export(&mut self, folder: &Path) -> Result<()> {
        if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(usage(format!("{} is not empty", folder.display())));
        }
        let mut service = self.service.clone().max_decoding_message_size(MAX_EXPORT_BYTES);
        let mut teams =
            response(service.export_code(self.dialler.request(pb::ExportCodeRequest {})).await)?;
        let mut exported = Vec::new();
        while let Some(team) = teams.message().await.map_err(to_error)? {
            let submission = team.submission.context("the daemon sent code that is nobody's")?;
            check_label("a bot's", &submission.entrant)?;
            let mut archive = tempfile::NamedTempFile::new()?;
            archive.write_all(&team.archive)?;
            Code::read(archive.path())?.write_to(&folder.join(&submission.entrant))?;
            exported.push(submission);
        }
        show_submissions(exported, None, self.json)
    }
}
