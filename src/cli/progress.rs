//! The progress bar, and log lines that do not tear it.

use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressState, ProgressStyle};
use tokio::sync::watch;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

use super::output::eprint;
use crate::format::{self, Conclusion, Length, Progress};
use crate::run::TournamentRun;
use crate::spec::{RunOptions, Settings};
use crate::store::StoredTournament;
use crate::terminal::one_line;

/// Without a terminal, progress is a line this often.
const LINE_INTERVAL: Duration = Duration::from_secs(10);

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// What is logged: `ARBITER_LOG`, in the syntax of `RUST_LOG`, or the arbiter's own messages.
pub(super) fn log_filter() -> EnvFilter {
    EnvFilter::try_from_env("ARBITER_LOG").unwrap_or_else(|_| EnvFilter::new("arbiter=info"))
}

pub(super) fn log_to_terminal() {
    tracing_subscriber::fmt()
        .with_env_filter(log_filter())
        .with_ansi(false)
        .event_format(MessageOnly)
        .with_writer(|| AboveBar)
        .init();
}

/// Each event is one line, so that nothing that it quotes can pass for another.
struct AboveBar;

impl Write for AboveBar {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        above_bar(|| eprint(one_line(String::from_utf8_lossy(line).trim_end())));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Just the message, marked if it is an error or a warning.
struct MessageOnly;

impl<S: Subscriber + for<'a> LookupSpan<'a>, N: for<'a> FormatFields<'a> + 'static>
    FormatEvent<S, N> for MessageOnly
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> std::fmt::Result {
        match *event.metadata().level() {
            Level::ERROR => writer.write_str("error: ")?,
            Level::WARN => writer.write_str("warning: ")?,
            _ => {}
        }
        context.format_fields(writer, event)
    }
}

/// How progress is shown.
#[derive(Clone, Copy)]
pub(super) enum Display {
    Bar,
    Count,
    Note,
    Nothing,
}

/// Plays a run while showing its progress.
pub(super) async fn play_with_progress(
    options: RunOptions,
    settings: Settings,
    withdraw: Vec<String>,
) -> Result<(StoredTournament, Conclusion)> {
    let display = match format::of(&settings).policy().length {
        Length::Capped => Display::Count,
        Length::OneGame if settings.has_models() => Display::Note,
        Length::OneGame => Display::Nothing,
        Length::Fixed | Length::Staged | Length::Endless => Display::Bar,
    };
    let mut run = TournamentRun::new(options, settings);
    run.withdraw = withdraw;
    let updates = run.progress.subscribe();
    let (played, ()) = tokio::join!(run.play(), show(updates, display));
    played
}

/// Does work that may block its thread, while showing its progress.
pub(super) async fn with_progress<T>(
    display: Display,
    work: impl AsyncFnOnce(&watch::Sender<Progress>) -> T,
) -> T {
    let (progress, updates) = watch::channel(Progress::default());
    let showing = tokio::spawn(show(updates, display));
    let done = work(&progress).await;
    drop(progress);
    let _ = showing.await;
    done
}

/// Prints without tearing the bar.
pub(super) fn above_bar<T>(print: impl FnOnce() -> T) -> T {
    BARS.suspend(print)
}

/// Shows progress from its first update until its sender is dropped.
async fn show(mut updates: watch::Receiver<Progress>, display: Display) {
    if updates.changed().await.is_err() {
        return;
    }
    let template = match display {
        Display::Bar => "{bar:32} {human_pos}/{human_len} games  {time_left}{msg}",
        Display::Count => "{spinner} {human_pos} games  {wide_msg}",
        Display::Note => "{spinner} {elapsed}  {msg}",
        Display::Nothing => return,
    };
    let style = ProgressStyle::with_template(template)
        .expect("the template is sound")
        .with_key("time_left", write_time_left)
        .progress_chars("█▌░");
    let bar = BARS.add(ProgressBar::no_length().with_style(style));
    draw(&bar, &updates.borrow_and_update());
    // Games from before a resume say nothing of the pace.
    bar.reset_eta();

    let mut last_line = Instant::now();
    while updates.changed().await.is_ok() {
        let progress = updates.borrow_and_update().clone();
        draw(&bar, &progress);
        if !io::stderr().is_terminal() && last_line.elapsed() >= LINE_INTERVAL {
            let Progress { played, target, note } = progress;
            let line = match display {
                Display::Bar => format!("{played}/{target} games  {note}"),
                Display::Count => format!("{played} games  {note}"),
                Display::Note | Display::Nothing => note,
            };
            eprint(line.trim_end());
            last_line = Instant::now();
        }
    }
    bar.finish_and_clear();
}

/// Nothing is known of it until a game has ended.
fn write_time_left(state: &ProgressState, line: &mut dyn std::fmt::Write) {
    if !state.eta().is_zero() {
        let _ = write!(line, "{:#} left  ", HumanDuration(state.eta()));
    }
}

fn draw(bar: &ProgressBar, progress: &Progress) {
    bar.set_length(progress.target.into());
    bar.set_position(progress.played.into());
    bar.set_message(one_line(&progress.note));
}
