//! A grown tree.

#[derive(Clone, Copy)]
pub(super) enum Node {
    Leaf(f64),
    /// The right child follows the left.
    Fork {
        feature: u32,
        threshold: f64,
        left: usize,
    },
}

impl Node {
    /// A branch that no row asked about takes.
    pub(super) const UNGROWN: Node = Node::Leaf(f64::NAN);
}

/// The root comes first.
pub(super) struct Tree(pub(super) Vec<Node>);

impl Tree {
    pub(super) fn forecast(&self, features: &[Vec<f32>]) -> Vec<f64> {
        let descend = |row: usize| {
            let mut node = 0;
            loop {
                match self.0[node] {
                    Node::Leaf(value) => return value,
                    Node::Fork { feature, threshold, left } => {
                        let value = features[feature as usize][row];
                        node = left + usize::from(goes_right(value, threshold));
                    }
                }
            }
        };
        (0..features[0].len()).map(descend).collect()
    }
}

pub(super) fn goes_right(value: f32, threshold: f64) -> bool {
    f64::from(value) > threshold
}
