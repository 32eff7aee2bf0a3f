//! Statistics over sliding windows.
