//! Tests of the kernels through their public interface.

mod least_squares;
mod rolling_pitfalls;
mod rolling_plain;
