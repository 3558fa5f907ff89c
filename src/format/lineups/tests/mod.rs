mod formats;
mod knockout;
mod ladder;

use std::collections::HashSet;

/// The owners of bots that belong to nobody.
fn unowned(bots: usize) -> Vec<usize> {
    (0..bots).collect()
}

fn distinct(values: impl IntoIterator<Item = usize>) -> usize {
    values.into_iter().collect::<HashSet<_>>().len()
}

/// The highest count less the lowest.
fn spread(counts: impl IntoIterator<Item = usize>) -> usize {
    let (low, high) = counts.into_iter().fold((usize::MAX, 0), |(l, h), n| (l.min(n), h.max(n)));
    high - low
}

/// How often each bot had each seat.
fn seat_counts(games: &[Vec<usize>], bots: usize) -> Vec<Vec<usize>> {
    let mut counts = vec![vec![0; games[0].len()]; bots];
    for game in games {
        game.iter().enumerate().for_each(|(seat, &bot)| counts[bot][seat] += 1);
    }
    counts
}
