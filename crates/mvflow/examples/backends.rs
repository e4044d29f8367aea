//! The same block search on any back end: change the one line that names it.
//!
//! ```sh
//! cargo run --release --example backends -- a.png b.png
//! ```

use anyhow::{Result, bail};
use mvflow::{Backend, BlockSearch, Context, PlaneBuf, SearchRequest, SearchSettings};

/// `Wgpu`, `Cpu`, `Auto`, or with the feature `opencl`, `Vme`.
const BACKEND: Backend = Backend::Auto;

fn main() -> Result<()> {
    let [_, a, b] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        bail!("usage: backends A B");
    };
    let load = |path| anyhow::Ok(PlaneBuf::from_image(&image::open(path)?)?);
    let (a, b) = (load(a)?, load(b)?);

    let backend: Box<dyn BlockSearch> = Box::new(Context::new(BACKEND)?);
    let settings = SearchSettings::portable();
    let field = backend.search(&SearchRequest::new(a.as_plane(), b.as_plane(), &settings)?)?;

    let total: u64 = field.distortions().iter().copied().map(u64::from).sum();
    println!(
        "{}: {} blocks, total distortion {total}",
        backend.device(),
        field.grid()
    );
    Ok(())
}
