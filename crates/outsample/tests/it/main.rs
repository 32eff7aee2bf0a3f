//! The engine, tested through its public interface against plain slow computations.

mod audits;
mod backtests;
mod calendar;
mod calibration;
mod combinations;
mod errors;
mod formulas;
mod joins;
mod learners;
mod mutations;
mod no_look_ahead;
mod panels;
mod random_studies;
mod shrinkage;
mod slow;
mod statsmodels;
mod steps;
mod strategies;
mod support;
mod sweeps;
mod verdicts;
