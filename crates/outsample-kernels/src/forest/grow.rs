//! Grows one tree, keeping every node's rows sorted by every feature.

use std::ops::Range;

use rand::{Rng, RngExt, SeedableRng};

use super::split::{Mass, Search, Split};
use super::tree::{Node, Tree, goes_right};
use super::{Random, Training};

/// A node that is yet to be grown.
struct Bud {
    node: usize,
    depth: usize,
    seed: u64,
    /// Where its rows lie in the lists.
    rows: Range<usize>,
    /// A list that holds its rows even if it cannot split, and the others were left unsorted.
    list: usize,
    /// Where the rows asked about that reach it lie in `arrivals`.
    arrivals: Range<usize>,
}

/// Scratch space that serves one tree after another.
pub(super) struct Grower<'a> {
    training: &'a Training,
    /// The features of the rows asked about. Without them, trees grow whole.
    asked: Option<&'a [Vec<f32>]>,
    arrivals: Vec<usize>,
    /// For each feature, the rows of the tree's sample: by node, and then by that feature.
    lists: Vec<Vec<u32>>,
    spare: Vec<u32>,
    /// By row of the window.
    masses: Vec<Mass>,
    /// By row of the window: the rows that the next pass over the lists picks out.
    marked: Vec<bool>,
    features: Vec<usize>,
}

impl<'a> Grower<'a> {
    pub(super) fn new(training: &'a Training, asked: Option<&'a [Vec<f32>]>) -> Self {
        let rows = training.target.len();
        Grower {
            training,
            asked,
            arrivals: (0..asked.map_or(0, |asked| asked[0].len())).collect(),
            lists: vec![vec![0; rows]; training.columns.len()],
            spare: vec![0; rows],
            masses: vec![Mass::default(); rows],
            marked: vec![false; rows],
            features: Vec::new(),
        }
    }

    pub(super) fn grow(&mut self, seed: u64) -> Tree {
        let mut random = Random::seed_from_u64(seed);
        let (rows, arrivals) = (0..self.sample(&mut random), 0..self.arrivals.len());
        let mut nodes = vec![Node::UNGROWN];
        let root = Bud { node: 0, depth: 0, seed: random.next_u64(), rows, list: 0, arrivals };
        let mut buds = vec![root];
        while let Some(bud) = buds.pop() {
            let mut random = Random::seed_from_u64(bud.seed);
            let (mean, weight, varies) = self.summarise(&bud);
            let splits = varies && self.may_split(&bud);
            let Some(split) =
                splits.then(|| self.search(&bud, mean, weight, &mut random)).flatten()
            else {
                nodes[bud.node] = Node::Leaf(mean);
                continue;
            };
            let (feature, middle) = (split.feature, bud.rows.start + split.left_rows);
            let list = &self.lists[feature];
            let threshold = self.training.columns[feature].midpoint(list[middle - 1], list[middle]);
            let parting = self.route(bud.arrivals.clone(), feature, threshold);
            let left = nodes.len();
            nodes[bud.node] = Node::Fork { feature: feature as u32, threshold, left };
            nodes.extend([Node::UNGROWN; 2]);

            let children = [
                (left, bud.rows.start..middle, bud.arrivals.start..parting),
                (left + 1, middle..bud.rows.end, parting..bud.arrivals.end),
            ];
            let children = children.map(|(node, rows, arrivals)| {
                let (depth, seed) = (bud.depth + 1, random.next_u64());
                let wanted = self.asked.is_none() || !arrivals.is_empty();
                wanted.then_some(Bud { node, depth, seed, rows, list: feature, arrivals })
            });
            let sides =
                children.each_ref().map(|it| it.as_ref().is_some_and(|it| self.may_split(it)));
            self.partition(bud.rows, split, sides);
            buds.extend(children.into_iter().flatten());
        }
        Tree(nodes)
    }

    /// Draws the tree's sample into the lists, and returns how many distinct rows it has.
    fn sample(&mut self, random: &mut Random) -> usize {
        let (rows, bootstrap) = (self.masses.len() as u32, self.training.settings.bootstrap);
        let counts = &mut self.spare;
        counts.fill(u32::from(!bootstrap));
        if bootstrap {
            (0..rows).for_each(|_| counts[random.random_range(0..rows) as usize] += 1);
        }
        for ((mass, marked), &count) in self.masses.iter_mut().zip(&mut self.marked).zip(&*counts) {
            (mass.weight, *marked) = (count.into(), count > 0);
        }
        let mut distinct = 0;
        for (list, column) in self.lists.iter_mut().zip(&self.training.columns) {
            distinct = pick(&column.order, &self.marked, list);
        }
        distinct
    }

    fn may_split(&self, bud: &Bud) -> bool {
        let settings = &self.training.settings;
        bud.depth < settings.max_depth && bud.rows.len() / 2 >= settings.min_leaf
    }

    /// A node's mean, its weight, and whether its targets differ.
    fn summarise(&self, bud: &Bud) -> (f64, f64, bool) {
        let (rows, target) = (&self.lists[bud.list][bud.rows.clone()], &self.training.target);
        let (mut sum, mut weight) = (0.0, 0.0);
        for &row in rows {
            let own = self.masses[row as usize].weight;
            sum += own * target[row as usize];
            weight += own;
        }
        let varies = rows.iter().any(|&row| target[row as usize] != target[rows[0] as usize]);
        (sum / weight, weight, varies)
    }

    /// Tries features in a random order, which also decides between equally good splits.
    fn search(&mut self, bud: &Bud, mean: f64, weight: f64, random: &mut Random) -> Option<Split> {
        let Training { columns, target, settings } = self.training;
        for &row in &self.lists[bud.list][bud.rows.clone()] {
            let mass = &mut self.masses[row as usize];
            mass.excess = mass.weight * (target[row as usize] - mean);
        }
        self.features.clear();
        self.features.extend(0..columns.len());
        let (mut search, mut searched) =
            (Search::new(&self.masses, weight, settings.min_leaf), false);
        for drawn in 0..columns.len() {
            if searched && drawn >= settings.max_features {
                break;
            }
            let left = self.features.len() as u32;
            let feature = self.features.swap_remove(random.random_range(0..left) as usize);
            let rows = &self.lists[feature][bud.rows.clone()];
            if columns[feature].separates(rows[0], rows[rows.len() - 1]) {
                search.scan(feature, &columns[feature], rows);
                searched = true;
            }
        }
        search.best
    }

    /// Puts the arrivals that go left before the others, and returns where those start.
    fn route(&mut self, arrivals: Range<usize>, feature: usize, threshold: f64) -> usize {
        let mut parting = arrivals.start;
        if let Some(asked) = self.asked {
            for at in arrivals {
                let right = goes_right(asked[feature][self.arrivals[at]], threshold);
                self.arrivals.swap(parting, at);
                parting += usize::from(!right);
            }
        }
        parting
    }

    /// Gives the chosen `sides` of a split, left and right, their rows in every list.
    fn partition(&mut self, rows: Range<usize>, split: Split, sides: [bool; 2]) {
        if sides == [false; 2] {
            return;
        }
        for (at, &row) in self.lists[split.feature][rows.clone()].iter().enumerate() {
            self.marked[row as usize] = (at < split.left_rows) == sides[0];
        }
        let (marked, spare) = (&self.marked[..], &mut self.spare[..rows.len()]);
        for (_, list) in self.lists.iter_mut().enumerate().filter(|it| it.0 != split.feature) {
            let list = &mut list[rows.clone()];
            if sides == [true; 2] {
                let (mut lefts, mut rights) = (0, 0);
                for at in 0..list.len() {
                    let row = list[at];
                    (list[lefts], spare[rights]) = (row, row);
                    lefts += usize::from(marked[row as usize]);
                    rights = at + 1 - lefts;
                }
                list[lefts..].copy_from_slice(&spare[..rights]);
            } else {
                let count = pick(list, marked, spare);
                let start = if sides[0] { 0 } else { split.left_rows };
                list[start..start + count].copy_from_slice(&spare[..count]);
            }
        }
    }
}

/// Copies the marked rows, in order, and counts them. A branch on the marks would
/// be mispredicted, so every row is written and the unwanted are overwritten.
fn pick(rows: &[u32], marked: &[bool], picked: &mut [u32]) -> usize {
    let mut count = 0;
    let (blocks, rest) = rows.as_chunks::<8>();
    for block in blocks {
        let (room, mut taken) = (&mut picked[count..count + 8], 0);
        for &row in block {
            room[taken] = row;
            taken += usize::from(marked[row as usize]);
        }
        count += taken;
    }
    for &row in rest {
        picked[count] = row;
        count += usize::from(marked[row as usize]);
    }
    count
}
