//! The graph of a study's formulas. A node's inputs always come before it.

use std::collections::HashMap;

use outsample_kernels::Span;

use super::functions::{Call, Compute, Function, Memory, function};
use crate::random::{mix, mix_name};

/// A node of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct NodeId(pub(super) usize);

impl NodeId {
    pub(crate) fn index(self) -> usize {
        self.0
    }
}

/// The window `all`, as a constant.
pub(super) const ALL: f64 = f64::INFINITY;

pub(super) fn span(rows: f64) -> Span {
    if rows == ALL { Span::Expanding } else { Span::Rolling(rows as usize) }
}

#[derive(Clone)]
pub(super) enum Operation {
    Constant(f64),
    Column(usize),
    Call { function: &'static Function, inputs: Vec<NodeId>, constants: Vec<f64> },
}

#[derive(Clone)]
pub(super) struct Node {
    pub(super) operation: Operation,
    /// Over how many rows the value accumulates news: 1 for a column or a one-row return, 5 for a
    /// five-row return. Read `h` rows later, a value wider than `h` was partly known already.
    width: usize,
    /// Whether the value holds nothing from its own row.
    lagged: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Identity {
    Constant(u64),
    Column(usize),
    Call(&'static str, Vec<NodeId>, Vec<u64>),
}

#[derive(Clone, Default)]
pub(crate) struct Graph {
    pub(super) nodes: Vec<Node>,
    known: HashMap<Identity, NodeId>,
}

impl Graph {
    fn intern(&mut self, identity: Identity, node: Node) -> NodeId {
        *self.known.entry(identity).or_insert_with(|| {
            self.nodes.push(node);
            NodeId(self.nodes.len() - 1)
        })
    }

    pub(super) fn constant(&mut self, value: f64) -> NodeId {
        let value = if value.is_finite() { value } else { f64::NAN };
        let node = Node { operation: Operation::Constant(value), width: 0, lagged: true };
        self.intern(Identity::Constant(value.to_bits()), node)
    }

    pub(crate) fn column(&mut self, column: usize) -> NodeId {
        let node = Node { operation: Operation::Column(column), width: 1, lagged: false };
        self.intern(Identity::Column(column), node)
    }

    /// Calls a function that is known to exist, with arguments that are known to suit it.
    pub(crate) fn apply(&mut self, name: &str, inputs: &[NodeId], constants: &[f64]) -> NodeId {
        self.call(function(name).expect("a built-in function"), inputs, constants)
    }

    pub(super) fn call(
        &mut self,
        function: &'static Function,
        inputs: &[NodeId],
        constants: &[f64],
    ) -> NodeId {
        if let Compute::Formula(build) = function.compute {
            return build(self, inputs, constants);
        }
        if let Some(value) = self.fold(function, inputs, constants) {
            return self.constant(value);
        }
        let (width, lagged) = self.extent(function, inputs, constants);
        let bits = constants.iter().map(|constant| constant.to_bits()).collect();
        let (inputs, constants) = (inputs.to_vec(), constants.to_vec());
        let identity = Identity::Call(function.name, inputs.clone(), bits);
        let operation = Operation::Call { function, inputs, constants };
        self.intern(identity, Node { operation, width, lagged })
    }

    /// Arithmetic on constants is done at once, so that `2 * back` can be a window.
    fn fold(&self, function: &Function, inputs: &[NodeId], constants: &[f64]) -> Option<f64> {
        let (Memory::None, Compute::Rows(compute)) = (function.memory, function.compute) else {
            return None;
        };
        let values: Vec<f64> =
            inputs.iter().map(|&id| self.as_constant(id)).collect::<Option<_>>()?;
        let series: Vec<&[f64]> = values.chunks(1).collect();
        Some(compute(&Call { series: &series, constants, rows: 0..1, stream: 0 })[0])
    }

    fn extent(&self, function: &Function, inputs: &[NodeId], constants: &[f64]) -> (usize, bool) {
        let nodes = || inputs.iter().map(|id| &self.nodes[id.0]);
        let mut widest = nodes().map(|node| node.width).max().unwrap_or(0);
        if let ("-" | "/", [left, right]) = (function.name, inputs) {
            // In `p / lag(p, 1)` the older value is only the base of a change.
            let (left, right) = (&self.nodes[left.0], &self.nodes[right.0]);
            if right.lagged && !left.lagged {
                widest = left.width.max(right.width.saturating_sub(1));
            }
        }
        let lagged = nodes().all(|node| node.lagged);
        let rows = constants.first().map_or(0, |&rows| rows as usize);
        match function.memory {
            Memory::None | Memory::Start | Memory::Position | Memory::Draw => (widest, lagged),
            Memory::Lag => (widest.saturating_add(rows), lagged || rows > 0),
            Memory::Change | Memory::Window => (widest.saturating_add(rows - 1), lagged),
            Memory::Fading => (usize::MAX, lagged),
        }
    }

    pub(crate) fn width(&self, node: NodeId) -> usize {
        self.nodes[node.0].width
    }

    /// Gives a column the width of the formula that it was computed by, and passes that on.
    pub(crate) fn widen(&mut self, column: NodeId, width: usize) {
        self.nodes[column.0].width = width;
        for at in column.0..self.nodes.len() {
            if let Operation::Call { function, inputs, constants } = &self.nodes[at].operation {
                self.nodes[at].width = self.extent(function, inputs, constants).0;
            }
        }
    }

    pub(super) fn as_constant(&self, id: NodeId) -> Option<f64> {
        match self.nodes[id.0].operation {
            Operation::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn as_column(&self, id: NodeId) -> Option<usize> {
        match self.nodes[id.0].operation {
            Operation::Column(column) => Some(column),
            _ => None,
        }
    }

    /// The call at a node: the function's name, its inputs and its constants.
    pub(crate) fn as_call(&self, id: NodeId) -> Option<(&'static str, &[NodeId], &[f64])> {
        match &self.nodes[id.0].operation {
            Operation::Call { function, inputs, constants } => {
                Some((function.name, inputs, constants))
            }
            _ => None,
        }
    }

    /// How many rows of `subject`, before the current one, decide the value of `root`. None if
    /// `root` is more than a formula of `subject` and the row's number.
    pub(crate) fn reach(&self, root: NodeId, subject: NodeId) -> Option<usize> {
        let needed = self.needed(&[root], &[subject]);
        let mut reaches = vec![0_usize; root.0 + 1];
        for at in (0..=root.0).filter(|&at| needed[at] && at != subject.0) {
            let (function, inputs, constants) = match &self.nodes[at].operation {
                Operation::Constant(_) => continue,
                Operation::Column(_) => return None,
                Operation::Call { function, inputs, constants } => (function, inputs, constants),
            };
            let own = match function.memory {
                Memory::None | Memory::Position => 0,
                Memory::Lag | Memory::Change => constants[0] as usize,
                Memory::Window => constants[0] as usize - 1,
                // Older rows weigh less than e⁻⁴⁰, which rounding hides.
                Memory::Fading => (20.0 * (constants[0] + 1.0)) as usize,
                Memory::Start => usize::MAX,
                Memory::Draw => return None,
            };
            let inherited = inputs.iter().map(|input| reaches[input.0]).max().unwrap_or(0);
            reaches[at] = inherited.saturating_add(own);
        }
        Some(reaches[root.0])
    }

    /// Whether `root` takes a lag or a change of something that is computed from `column`.
    pub(crate) fn reads_earlier(&self, root: NodeId, column: NodeId) -> bool {
        let needed = self.needed(&[root], &[]);
        let looks_back = |&at: &usize| {
            let memory = |it: &Function| matches!(it.memory, Memory::Lag | Memory::Change);
            needed[at]
                && matches!(self.nodes[at].operation, Operation::Call { function, .. } if memory(function))
        };
        let changes: Vec<NodeId> = (0..needed.len()).filter(looks_back).map(NodeId).collect();
        self.needed(&changes, &[])[column.0]
    }

    /// A hash of each node's formula, which unlike its id is the same in any graph. Those of the
    /// `given` nodes are known, and `seed` is that of the random columns.
    pub(crate) fn fingerprints(&self, given: &[(NodeId, u64)], seed: u64) -> Vec<u64> {
        let mut prints: Vec<Option<u64>> = vec![None; self.nodes.len()];
        given.iter().for_each(|&(node, print)| prints[node.0] = Some(print));
        let mut all: Vec<u64> = Vec::with_capacity(self.nodes.len());
        for (node, known) in self.nodes.iter().zip(prints) {
            all.push(known.unwrap_or_else(|| match &node.operation {
                Operation::Constant(value) => mix(1, value.to_bits()),
                Operation::Column(column) => mix(2, *column as u64),
                Operation::Call { function, inputs, constants } => {
                    let seed = if matches!(function.memory, Memory::Draw) { seed } else { 0 };
                    let inputs = inputs.iter().map(|input| all[input.0]);
                    let parts = inputs.chain(constants.iter().map(|it| it.to_bits()));
                    parts.fold(mix_name(seed, function.name), mix)
                }
            }));
        }
        all
    }

    /// Which nodes `roots` are computed from, themselves included, going no deeper than `given`.
    pub(super) fn needed(&self, roots: &[NodeId], given: &[NodeId]) -> Vec<bool> {
        let mut opens = vec![true; self.nodes.len()];
        given.iter().for_each(|node| opens[node.0] = false);
        let mut needed = vec![false; self.nodes.len()];
        roots.iter().for_each(|root| needed[root.0] = true);
        for (at, node) in self.nodes.iter().enumerate().rev() {
            if let (true, Operation::Call { inputs, .. }) =
                (needed[at] && opens[at], &node.operation)
            {
                inputs.iter().for_each(|input| needed[input.0] = true);
            }
        }
        needed
    }

    /// The columns that `roots` read, and their nodes.
    pub(crate) fn columns(&self, roots: &[NodeId]) -> (Vec<usize>, Vec<NodeId>) {
        let needed = self.needed(roots, &[]);
        let nodes = (0..needed.len()).filter(|&at| needed[at]).map(NodeId);
        nodes.filter_map(|node| Some((self.as_column(node)?, node))).unzip()
    }
}
