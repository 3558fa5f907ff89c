//! How time, memory and disk grow with games, bots and maps.

use anyhow::Result;

use crate::runs::{Bench, copies, median, report};

pub fn run() -> Result<()> {
    let bench = Bench::new()?;
    let raiders = copies("house:raider", 4);
    let strategists = copies("house:strategist", 4);

    let few = bench.tournament(&strategists, "--games 2000")?;
    let many = bench.tournament(&strategists, "--games 20000")?;
    let ratio = many.timed.seconds / few.timed.seconds;
    let figure =
        format!("{:.1} s, then {:.1} s: {ratio:.1} ×", few.timed.seconds, many.timed.seconds);
    report("2,000 games, then 20,000: time", &figure, "11 ×", ratio <= 11.0);
    if let (Some(few), Some(many)) = (few.timed.megabytes, many.timed.megabytes) {
        report(
            "  and peak memory",
            &format!("{few:.0} MB, then {many:.0} MB"),
            "within 10%",
            many <= 1.1 * few,
        );
    }

    // Games of one round are enough: a game's length does not change what the standings read.
    let short = "--games 1000000 --replays none --rule setup=auto --rule round_limit=1";
    let million = bench.tournament(&copies("house:raider", 200), short)?;
    let seconds = bench.time(&["standings", "--json", &million.folder.to_string_lossy()])?.seconds;
    report(
        "standings, a million games and 200 bots",
        &format!("{seconds:.1} s"),
        "5 s",
        seconds < 5.0,
    );

    for (name, bots) in [("raider", &raiders), ("strategist", &strategists)] {
        let micros = |territories: u32, games: u32| {
            let flags =
                format!("--map random:{territories} --games {games} --rule decision_limit=100000");
            anyhow::Ok(1e6 / bench.tournament(bots, &flags)?.decisions_per_second())
        };
        let small = micros(40, 400)?;
        let large = micros(400, 20)?;
        let huge = micros(4000, 4)?;
        report(
            &format!("{name}, 40, 400 and 4,000 territories"),
            &format!("{small:.1}, {large:.1} and {huge:.1} µs"),
            "10 × a step",
            large <= 10.0 * small && huge <= 10.0 * large,
        );
    }

    for (bot, rules) in
        [("raider", "domination"), ("strategist", "domination"), ("strategist", "mission")]
    {
        let process = format!("'{}' bot {bot}", crate::runs::ARBITER);
        let replays = bench
            .tournament(&copies(&process, 4), &format!("--games 100 --rules {rules}"))?
            .replays()?;
        let sizes = replays.iter().map(|file| Ok(file.metadata()?.len() as f64 / 1000.0));
        let size = median(sizes.collect::<Result<_>>()?);
        report(
            &format!("median replay, {bot}s, {rules}"),
            &format!("{size:.1} KB"),
            "12 KB",
            size < 12.0,
        );
    }

    let play = ["play", "house:random", "house:turtle", "house:raider", "house:strategist"];
    let seconds = median((0..21).map(|_| Ok(bench.time(&play)?.seconds)).collect::<Result<_>>()?);
    report(
        "`play` among house bots, start to exit",
        &format!("{:.0} ms", seconds * 1000.0),
        "200 ms",
        seconds < 0.2,
    );
    Ok(())
}
