//! Tests of reading and writing files.

mod read;
mod write;
