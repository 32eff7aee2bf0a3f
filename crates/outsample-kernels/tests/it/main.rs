//! Tests of the kernels through their public interface.

mod rolling_pitfalls;
mod rolling_plain;
