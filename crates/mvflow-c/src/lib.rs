//! mvflow's C library. `include/mvflow.h` is written from this crate, and opens with the rules.
//!
//! Pointers to single values are `Option`s of references or boxes, so a null one is an error and no
//! crash. Only arrays, strings and structs that may be shorter than ours need `unsafe`.

#![allow(unsafe_code, reason = "this crate is the foreign interface")]
#![allow(
    clippy::missing_safety_doc,
    reason = "the header states one contract for all: pointers are null or valid"
)]

mod calls;
mod context;
mod frame;
mod result;
mod settings;
mod sized;
mod status;
mod stream;
mod tracker;

pub use calls::*;
pub use context::*;
pub use frame::*;
pub use result::*;
pub use settings::*;
pub use status::*;
pub use stream::*;
pub use tracker::*;
