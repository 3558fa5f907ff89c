//! The admin commands for deadlines.

use anyhow::Result;
use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};

use super::printed::Frozen;
use super::{Admin, Service};
use crate::wire::pb;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Refuse submissions from now on, or set a deadline. The ladder plays on
    Freeze {
        #[command(flatten)]
        times: DeadlineFlags,
        /// Take submissions again
        #[arg(long, conflicts_with_all = ["at", "late_until"])]
        lift: bool,
    },
    /// Give one team a later deadline
    Extend {
        /// The team
        team: String,
        /// As for `freeze --at`; or `now`, to end an extension
        #[arg(long, value_name = "TIME", value_parser = time)]
        until: Timestamp,
    },
}

#[derive(clap::Args)]
pub(super) struct DeadlineFlags {
    /// The deadline, as in '2027-03-01 23:59', in this machine's time zone, or with an offset
    #[arg(long, aliases = ["deadline", "freeze-at"], value_name = "TIME", value_parser = time)]
    pub at: Option<Timestamp>,
    /// Take work until this time too, and mark it as late
    #[arg(long, value_name = "TIME", value_parser = time)]
    pub late_until: Option<Timestamp>,
}

pub(super) fn time(text: &str) -> Result<Timestamp, String> {
    if text == "now" {
        return Ok(Timestamp::now());
    }
    let refusal = "give a date and a time, as in '2027-03-01 23:59' or 2027-03-01T23:59+01:00";
    text.parse().ok().or_else(|| local_time(text)).ok_or_else(|| refusal.into())
}

fn local_time(text: &str) -> Option<Timestamp> {
    // A date alone could mean that day's start or its end.
    let time: civil::DateTime =
        text.parse().ok().filter(|_| text.contains(':') && !text.contains('['))?;
    TimeZone::system().to_timestamp(time).ok()
}

/// A time from the daemon, in this machine's zone. An empty one stays so.
pub(super) fn shown(time: &str) -> String {
    let Ok(time) = time.parse::<Timestamp>() else { return time.into() };
    time.to_zoned_datetime(TimeZone::system()).strftime("%F %T %Z").to_string()
}

impl Admin {
    pub(super) async fn execute_for_deadlines(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Freeze { times, lift } => self.freeze(times, lift).await,
            Command::Extend { team, until } => self.extend(team, until).await,
        }
    }

    async fn freeze(
        &mut self,
        DeadlineFlags { at, late_until }: DeadlineFlags,
        lift: bool,
    ) -> Result<()> {
        let freeze_at = match (at, late_until) {
            _ if lift => Some(String::new()),
            (Some(time), _) => Some(time.to_string()),
            (None, Some(_)) => None,
            (None, None) => Some("now".into()),
        };
        let change = pb::UpdateCompetitionRequest {
            freeze_at,
            late_until: late_until.map(|time| time.to_string()),
            assignment: self.assignment.clone(),
            ..Default::default()
        };
        let now = self.call(Service::update_competition, change).await?;
        let closes_at = now.late_until.parse().ok().or(at);
        if late_until.or(at).is_some() && closes_at.is_some_and(|time| time < Timestamp::now()) {
            tracing::warn!("that time is past, so what was submitted since then no longer plays");
        }
        let subject = match now.assignment.as_str() {
            "" => "Submissions".into(),
            name => format!("Submissions to {name}"),
        };
        let [freeze_at, late_until] =
            [now.freeze_at, now.late_until].map(|time| Some(time).filter(|it| !it.is_empty()));
        let text = match (freeze_at.as_deref().map(shown), late_until.as_deref().map(shown)) {
            (None, _) => format!("{subject} are open."),
            (Some(time), None) => format!("{subject} are refused from {time} on."),
            (Some(time), Some(end)) => {
                format!("{subject} are late from {time} on, and refused from {end} on.")
            }
        };
        self.report(text, Frozen { freeze_at, late_until })
    }

    async fn extend(&mut self, name: String, until: Timestamp) -> Result<()> {
        let assignment = self.assignment.clone();
        let request = pb::ExtendDeadlineRequest { assignment, name, until: until.to_string() };
        let extended = self.call(Service::extend_deadline, request).await?;
        let name = &extended.name;
        let text = match extended.due_at.as_str() {
            "" => format!("{name} has an extension, which counts once there is a deadline."),
            time => format!("The deadline of {name} is {}.", shown(time)),
        };
        self.report(text, &extended)
    }
}
