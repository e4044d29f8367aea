//! Motion estimation on any GPU, with the same bits everywhere.
