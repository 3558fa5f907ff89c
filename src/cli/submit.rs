//! `arbiter submit`: uploading a bot, and waiting for its verdict.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use reqwest::Method;

use super::entrant_api::{EntrantApi, POLL_INTERVAL, Unreachable};
use super::output::{eprint, first_few, print, print_json};
use crate::api::bodies::{Overview, SubmissionReport};
use crate::competition::{BaselineResult, BaselineState};
use crate::report::figures::{percent, time_span};
use crate::spec::{Code, Upload};
use crate::store::SubmissionState;
use crate::usage::{OrUsage, usage};

/// Long enough for the daemon to be restarted.
const OUTAGE_LIMIT: Duration = Duration::from_secs(60);

/// How many paths are named on one line.
const MAX_PATHS_SHOWN: usize = 100;

const EXAMPLES: &str = "\
It dials $ARBITER_ADDRESS with $ARBITER_TOKEN, and exits with 0 only if this code is now the one
that plays. After a failure, the last submission that passed plays on. It then waits for the
results against the baselines, if there are any, which do not change the exit status.

Examples:
  arbiter submit mybot
  arbiter submit mybot --try
  arbiter submit mybot.zip --to project-2";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A folder with a bot.toml, or a zip or tar file of one
    path: PathBuf,
    /// The assignment [default: the first]
    #[arg(long, alias = "assignment", value_name = "NAME")]
    to: Option<String>,
    /// Build it, check it and play it against the baselines, but leave the code that plays as it is
    #[arg(long = "try", alias = "dry-run")]
    is_trial: bool,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
}

/// As the daemon takes it.
pub(super) fn pack(path: &Path) -> Result<Vec<u8>> {
    let upload = Upload::read(path)
        .with_context(|| format!("cannot submit {}", path.display()))
        .or_usage()?;
    name_left_out(&upload);
    let archive = upload.code.to_zip("")?;
    if archive.len() as u64 > Code::MAX_ARCHIVE_BYTES {
        let limit = Code::MAX_ARCHIVE_BYTES >> 20;
        return Err(usage(format!(
            "{} packs to {} MiB, and an upload is at most {limit}; list what the bot does not need \
             in .arbiterignore",
            path.display(),
            archive.len() >> 20
        )));
    }
    Ok(archive)
}

pub(super) fn name_left_out(upload: &Upload) {
    name_paths(
        "Sent although .gitignore lists it, since the bot seems to need it",
        &upload.rescued,
    );
    name_paths("Left out", &upload.left_out);
}

pub(super) async fn run(Args { path, to, is_trial, json }: Args) -> Result<()> {
    let api = EntrantApi::from_env()?.of_assignment(to.clone().unwrap_or_default());
    let archive = pack(&path)?;
    api.send::<()>(api.request(Method::POST, "/intent")).await?;
    let overview: Overview = api.get("").await?;
    let upload = api.request(Method::POST, &format!("/submissions?trial={is_trial}"));
    let accepted: SubmissionReport = api.send(upload.body(archive)).await?;
    eprint(acceptance(&accepted, &overview));

    let mut report =
        wait_for(&api, accepted, |it| it.submission.state != SubmissionState::Queued).await?;
    let id = report.submission.id;
    let is_playing = report.playing == Some(id);
    if !json {
        show_verdict(&report)?;
    }
    if report.baselines.iter().any(BaselineResult::is_pending) {
        eprint(
            "It now plays the baselines, whether or not you wait. Your team's page has the results too.",
        );
        report = wait_for(&api, report, |it| !it.baselines.iter().any(BaselineResult::is_pending))
            .await?;
    }
    if json {
        print_json(&report)?;
    } else {
        report.baselines.iter().try_for_each(|result| print(describe_baseline(result)))?;
    }
    let mut other = report.playing.map_or("This team has no submission that plays.".into(), |id| {
        format!("Submission {id} plays on.")
    });
    if let (None, [first, .., last]) = (to, &overview.assignments[..]) {
        other += &format!(
            " It went to {}; for another assignment, give --to {}.",
            first.name, last.name
        );
    }
    ensure!(
        report.submission.state == SubmissionState::Passed,
        "submission {id} failed: {}\n{other}",
        if json { &report.submission.reason } else { report.reason_after_log() }
    );
    ensure!(
        is_playing || is_trial,
        "submission {id} passed, but a later one or the freeze has overtaken it. {other}"
    );
    Ok(())
}

fn acceptance(
    SubmissionReport { submission, ahead, .. }: &SubmissionReport,
    overview: &Overview,
) -> String {
    let mut text = format!("Submission {} of {} is accepted", submission.id, overview.name);
    if overview.assignments.len() > 1 {
        let own = overview.assignments.iter().find(|it| it.key == overview.assignment);
        text.extend(own.map(|it| format!(" for {}", it.name)));
    }
    if *ahead > 0 {
        text += &format!(", behind {ahead} in the queue");
    }
    text += ". It is built and checked whether or not you wait.";
    if submission.minutes_late > 0 && !submission.is_trial {
        let late = time_span(60.0 * f64::from(submission.minutes_late));
        text += &format!(" It is {late} late, and the grades will say so if it passes.");
    }
    text
}

fn show_verdict(report: &SubmissionReport) -> Result<()> {
    let version = &report.submission.version;
    let is_playing = report.playing == Some(report.submission.id);
    if report.submission.is_trial && report.submission.state == SubmissionState::Passed {
        print(format!(
            "It passed as version {version}. It was only tried, so submit it to make it play."
        ))
    } else if is_playing && let Some(reason) = &report.benched {
        print(format!("It passed as version {version}, but gets no ladder games now: {reason}."))
    } else if is_playing {
        print(format!("It passed, and now plays as version {version}."))
    } else if report.log.is_empty() {
        Ok(())
    } else {
        print(&report.log)
    }
}

pub(super) fn describe_baseline(result: &BaselineResult) -> String {
    let BaselineResult { name, against, played, games, wins, faults, low, high, .. } = result;
    let needed = percent(result.pass_rate, 1.0);
    if !result.has_mark() && result.state != BaselineState::Playing {
        return format!(
            "{name}: {}. It must win {needed} of {games} games against {against}.",
            result.state
        );
    }
    let mut text = format!(
        "{name}: {}. It won {} of {played} games against {against} (95% interval {} to {}), and needs {needed}.",
        result.state,
        percent(*wins, f64::from(*played)),
        percent(*low, 1.0),
        percent(*high, 1.0),
    );
    if *faults > 0 {
        let tournament = result.tournament.as_deref().unwrap_or_default();
        text += &format!(
            " It forfeited {faults}: see `arbiter mine games --faults --tournament {tournament}`."
        );
    }
    if !result.is_graded && (*low..*high).contains(&result.pass_rate) {
        text += " The grade is from fresh games, so it could go either way.";
    }
    text
}

fn name_paths(heading: &str, paths: &[String]) {
    if paths.is_empty() {
        return;
    }
    eprint(format!("{heading}: {}", first_few(paths, MAX_PATHS_SHOWN)));
}

async fn wait_for(
    api: &EntrantApi,
    mut report: SubmissionReport,
    is_done: impl Fn(&SubmissionReport) -> bool,
) -> Result<SubmissionReport> {
    let path = format!("/submissions/{}", report.submission.id);
    let mut answered_at = Instant::now();
    while !is_done(&report) {
        tokio::time::sleep(POLL_INTERVAL).await;
        match api.get(&path).await {
            Ok(latest) => {
                report = latest;
                answered_at = Instant::now();
            }
            Err(error) if error.is::<Unreachable>() && answered_at.elapsed() < OUTAGE_LIMIT => {}
            Err(error) => {
                return Err(error.context(
                    "it stays in the queue, and `arbiter mine submissions` will have its verdict",
                ));
            }
        }
    }
    Ok(report)
}
