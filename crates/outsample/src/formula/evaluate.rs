//! Evaluates the part of a graph that is needed, on one entity's rows.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::{Index, Range};

use outsample_kernels::Span;
use outsample_kernels::rolling::{self, Moment};

use super::functions::{Call, Compute};
use super::graph::{Graph, NodeId, Operation, span};
use crate::random;

#[derive(Clone)]
enum Work {
    Constant(f64),
    Given(usize),
    Rows(fn(&Call<'_>) -> Vec<f64>, Vec<f64>),
    Moments(Span, Vec<Moment>),
    Quantiles(Span, Vec<f64>),
}

#[derive(Clone)]
struct Instruction {
    work: Work,
    inputs: Vec<NodeId>,
    outputs: Vec<NodeId>,
    /// Values that nothing reads afterwards.
    spent: Vec<NodeId>,
}

/// The order of work for some roots of a graph: planned once, run for every entity.
#[derive(Clone)]
pub(crate) struct Program {
    instructions: Vec<Instruction>,
    nodes: usize,
}

/// What formulas are evaluated on.
pub(crate) struct Inputs<'a, 'b> {
    /// The values of the program's given nodes.
    pub(crate) given: &'a [Cow<'b, [f64]>],
    /// Which of the clock's rows these are.
    pub(crate) rows: Range<usize>,
    /// The seed of this entity's random columns.
    pub(crate) stream: u64,
}

/// The values of a program's roots, and the seed that it ran with.
pub(crate) struct Values<'a>(Vec<Cow<'a, [f64]>>, u64);

impl Index<NodeId> for Values<'_> {
    type Output = [f64];

    fn index(&self, node: NodeId) -> &[f64] {
        &self.0[node.0]
    }
}

impl Program {
    /// Computes `roots` from the `given` nodes, which must cut them off from every other column.
    pub(crate) fn new(graph: &Graph, roots: &[NodeId], given: &[NodeId]) -> Self {
        let needed = graph.needed(roots, given);
        let places: HashMap<NodeId, usize> = given.iter().copied().zip(0..).collect();
        let mut instructions: Vec<Instruction> = Vec::new();
        let mut shared = HashMap::new();
        for (at, node) in graph.nodes.iter().enumerate().filter(|(at, _)| needed[*at]) {
            let (work, inputs) = match places.get(&NodeId(at)) {
                Some(&place) => (Work::Given(place), Vec::new()),
                None => work_of(&node.operation),
            };
            let pass = match work {
                Work::Moments(span, _) => Some((inputs[0], span, true)),
                Work::Quantiles(span, _) => Some((inputs[0], span, false)),
                _ => None,
            };
            let next = instructions.len();
            let slot = pass.map_or(next, |pass| *shared.entry(pass).or_insert(next));
            match (instructions.get_mut(slot).map(|earlier| &mut earlier.work), work) {
                (Some(Work::Moments(_, wanted)), Work::Moments(_, more)) => wanted.extend(more),
                (Some(Work::Quantiles(_, levels)), Work::Quantiles(_, more)) => levels.extend(more),
                (_, work) => {
                    instructions.push(Instruction { work, inputs, outputs: vec![], spent: vec![] })
                }
            }
            instructions[slot].outputs.push(NodeId(at));
        }
        let mut read_later = vec![false; needed.len()];
        roots.iter().for_each(|root| read_later[root.0] = true);
        for instruction in instructions.iter_mut().rev() {
            let last_read = |input: &NodeId| !std::mem::replace(&mut read_later[input.0], true);
            instruction.spent = instruction.inputs.iter().copied().filter(last_read).collect();
        }
        Program { instructions, nodes: needed.len() }
    }

    pub(crate) fn run<'a>(&self, from: &Inputs<'a, '_>) -> Values<'a> {
        self.run_with(from.stream, |instruction, values| instruction.run(from, values))
    }

    /// Takes from `shelf` what other programs have computed on the same rows, and adds to it.
    /// `prints` are the graph's fingerprints.
    pub(crate) fn run_sharing<'a>(
        &self,
        from: &Inputs<'a, '_>,
        prints: &[u64],
        shelf: &mut Shelf,
    ) -> Values<'a> {
        self.run_with(from.stream, |instruction, values| {
            if matches!(instruction.work, Work::Given(_) | Work::Constant(_)) {
                return instruction.run(from, values);
            }
            let outputs = &instruction.outputs;
            let key = outputs.iter().map(|node| prints[node.0]).fold(0, random::mix);
            if let Some(results) = shelf.results.get(&key) {
                return values.store(outputs, results.clone());
            }
            instruction.run(from, values);
            shelf.put(key, outputs.iter().map(|&node| values[node].to_vec()).collect());
        })
    }

    fn run_with<'a>(
        &self,
        stream: u64,
        mut run: impl FnMut(&Instruction, &mut Values<'a>),
    ) -> Values<'a> {
        let mut values = Values(vec![Cow::Borrowed(&[][..]); self.nodes], stream);
        for instruction in &self.instructions {
            run(instruction, &mut values);
            instruction.spent.iter().for_each(|node| values.0[node.0] = Cow::Borrowed(&[]));
        }
        values
    }
}

impl Instruction {
    fn run<'a>(&self, from: &Inputs<'a, '_>, values: &mut Values<'a>) {
        let mut series = [&[][..]; 3];
        series.iter_mut().zip(&self.inputs).for_each(|(slot, &input)| *slot = &values[input]);
        let first = self.outputs[0].0;
        match &self.work {
            Work::Given(place) => values.0[first] = Cow::Borrowed(&from.given[*place]),
            Work::Constant(value) => values.0[first] = vec![*value; from.rows.len()].into(),
            Work::Rows(compute, constants) => {
                let (rows, stream) = (from.rows.clone(), from.stream);
                values.0[first] =
                    compute(&Call { series: &series, constants, rows, stream }).into();
            }
            Work::Moments(span, wanted) => {
                let results = rolling::moments(series[0], *span, wanted);
                values.store(&self.outputs, results);
            }
            Work::Quantiles(span, levels) => {
                let results = rolling::quantiles(series[0], *span, levels);
                values.store(&self.outputs, results);
            }
        }
    }
}

/// Results that several programs have in common, on one set of rows.
#[derive(Default)]
pub(crate) struct Shelf {
    results: HashMap<u64, Vec<Vec<f64>>>,
    columns: usize,
}

impl Shelf {
    /// A full shelf is emptied: what is still wanted soon comes back.
    fn put(&mut self, key: u64, results: Vec<Vec<f64>>) {
        const NUMBERS: usize = 2 << 20;
        const LEAST_COLUMNS: usize = 16;
        if self.columns >= LEAST_COLUMNS && self.columns * results[0].len() >= NUMBERS {
            *self = Shelf::default();
        }
        self.columns += results.len();
        self.results.insert(key, results);
    }
}

impl Values<'_> {
    pub(crate) fn stream(&self) -> u64 {
        self.1
    }

    pub(crate) fn take(&mut self, node: NodeId) -> Vec<f64> {
        std::mem::take(&mut self.0[node.0]).into_owned()
    }

    fn store(&mut self, nodes: &[NodeId], results: Vec<Vec<f64>>) {
        nodes.iter().zip(results).for_each(|(node, result)| self.0[node.0] = result.into());
    }
}

fn work_of(operation: &Operation) -> (Work, Vec<NodeId>) {
    match operation {
        Operation::Constant(value) => (Work::Constant(*value), Vec::new()),
        Operation::Column(_) => unreachable!("every column is given"),
        Operation::Call { function, inputs, constants } => {
            let work = match function.compute {
                Compute::Rows(compute) => Work::Rows(compute, constants.clone()),
                Compute::Moment(moment) => Work::Moments(span(constants[0]), vec![moment]),
                Compute::Quantile => Work::Quantiles(span(constants[0]), vec![constants[1]]),
                Compute::Formula(_) | Compute::Group(_) | Compute::Fresh => {
                    unreachable!("`{}` is expanded while it is compiled", function.name)
                }
            };
            (work, inputs.clone())
        }
    }
}
