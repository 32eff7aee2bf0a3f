//! Tests of the kernels through their public interface.

mod elementwise;
mod forest;
mod learners;
mod least_squares;
mod network;
mod rolling_pitfalls;
mod rolling_plain;
