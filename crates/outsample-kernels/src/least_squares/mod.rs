//! Least squares over sliding windows.
