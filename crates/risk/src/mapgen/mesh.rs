//! A triangulation from which edges can be removed, as long as that leaves no cut vertex.
//!
//! A plane graph has no cut vertex as long as every face is bounded by a simple ring. Removing an
//! edge merges its two faces, and their ring is simple if they met only at that edge's ends.

use smallvec::SmallVec;

use super::points::Point;

/// Two points, the lower first.
pub(super) type Edge = (usize, usize);

/// An edge as one of its ends sees it.
#[derive(Clone, Copy)]
struct Link {
    to: usize,
    /// The faces on its two sides.
    faces: [usize; 2],
}

pub(super) struct Mesh {
    points: Vec<Point>,
    links: Vec<SmallVec<[Link; 8]>>,
    /// The points on each face. The last is the outside; one that was merged into another is empty.
    rings: Vec<SmallVec<[usize; 4]>>,
}

impl Mesh {
    /// The Delaunay triangulation.
    pub(super) fn new(points: Vec<Point>) -> Self {
        let as_floats = |point: &Point| delaunator::Point { x: point.x as f64, y: point.y as f64 };
        let delaunator::Triangulation { triangles, halfedges, hull, .. } =
            delaunator::triangulate(&points.iter().map(as_floats).collect::<Vec<_>>());
        let outside = triangles.len() / 3;

        let mut links = vec![SmallVec::<[Link; 8]>::new(); points.len()];
        for (half, &twin) in halfedges.iter().enumerate().filter(|&(half, &twin)| half < twin) {
            let faces = [half / 3, if twin == delaunator::EMPTY { outside } else { twin / 3 }];
            let a = triangles[half];
            let b = triangles[delaunator::next_halfedge(half)];
            links[a].push(Link { to: b, faces });
            links[b].push(Link { to: a, faces });
        }
        // So that nothing depends on the order in which the library lists triangles.
        links.iter_mut().for_each(|links| links.sort_unstable_by_key(|link| link.to));
        let rings = triangles.chunks(3).chain([&hull[..]]).map(SmallVec::from_slice).collect();
        Self { points, links, rings }
    }

    pub(super) fn points(&self) -> &[Point] {
        &self.points
    }

    pub(super) fn neighbours(&self, point: usize) -> impl ExactSizeIterator<Item = usize> {
        self.links[point].iter().map(|link| link.to)
    }

    pub(super) fn edges(&self) -> impl Iterator<Item = Edge> {
        let from = move |a| self.neighbours(a).filter(move |&b| a < b).map(move |b| (a, b));
        (0..self.points.len()).flat_map(from)
    }

    pub(super) fn squared_length(&self, (a, b): Edge) -> i64 {
        self.points[a].squared_distance(self.points[b])
    }

    /// The points that are neighbours of both ends.
    pub(super) fn apexes(&self, (a, b): Edge) -> impl Iterator<Item = usize> {
        self.neighbours(a).filter(move |&apex| self.neighbours(b).any(|other| other == apex))
    }

    /// Removes the edge, unless that would leave a cut vertex. Says whether it did.
    pub(super) fn remove(&mut self, (a, b): Edge) -> bool {
        let Some(link) = self.links[a].iter().find(|link| link.to == b) else { return false };
        let [mut small, mut large] = link.faces;
        if self.rings[small].len() > self.rings[large].len() {
            std::mem::swap(&mut small, &mut large);
        }
        let is_on_large = |point: usize| self.links[point].iter().any(|l| l.faces.contains(&large));
        if self.rings[small].iter().any(|&point| point != a && point != b && is_on_large(point)) {
            return false;
        }
        self.links[a].retain(|link| link.to != b);
        self.links[b].retain(|link| link.to != a);
        for point in std::mem::take(&mut self.rings[small]) {
            let faces = self.links[point].iter_mut().flat_map(|link| &mut link.faces);
            faces.filter(|face| **face == small).for_each(|face| *face = large);
            if point != a && point != b {
                self.rings[large].push(point);
            }
        }
        true
    }
}
