//! Where the territories lie.

use std::ops::Sub;

use smallvec::SmallVec;

use super::Rng;

/// The frame has a square of this side for each territory.
const SPACING: usize = 100;
/// The room that the first points keep around them.
const FIRST_GAP: usize = 120;
const MARGIN: usize = SPACING / 2;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Point {
    pub x: i64,
    pub y: i64,
}

impl Point {
    pub(super) fn dot(self, other: Self) -> i64 {
        self.x * other.x + self.y * other.y
    }

    pub(super) fn squared_distance(self, other: Self) -> i64 {
        (self - other).dot(self - other)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

/// Draws points in a frame of 8 by 5, and keeps those that are clear of the others. The gap that
/// they need shrinks slowly, so the largest holes fill first. They are returned from left to right.
pub(super) fn scatter(count: usize, rng: &mut Rng) -> Vec<Point> {
    let width = (count * SPACING * SPACING * 8 / 5).isqrt() - MARGIN;
    let height = width * 5 / 8;
    // An empty cell on every side spares the look-up its special cases.
    let columns = width / FIRST_GAP + 3;
    let mut cells = vec![SmallVec::<[Point; 4]>::new(); columns * (height / FIRST_GAP + 3)];

    let mut points = Vec::with_capacity(count);
    let mut tries = 0;
    while points.len() < count {
        let gap = FIRST_GAP.saturating_sub(tries / count).max(1) as i64;
        tries += 1;
        let x = rng.below(width);
        let y = rng.below(height);
        let point = Point { x: (x + MARGIN) as i64, y: (y + MARGIN) as i64 };
        let cell = (y / FIRST_GAP + 1) * columns + x / FIRST_GAP + 1;
        let is_clear = |middle: usize| {
            let mut near = cells[middle - 1..=middle + 1].iter().flatten();
            near.all(|&other| point.squared_distance(other) >= gap * gap)
        };
        if [cell, cell - columns, cell + columns].into_iter().all(is_clear) {
            cells[cell].push(point);
            points.push(point);
        }
    }
    points.sort_unstable_by_key(|point| (point.x, point.y));
    points
}
