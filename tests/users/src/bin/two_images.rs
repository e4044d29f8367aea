//! Two images to vectors.

use mvflow::{Backend, Context, SearchSettings};
use mvflow_users::{Outcome, wall};

fn main() -> Outcome {
    for (name, left) in [("a.png", 7), ("b.png", 0)] {
        image::save_buffer(name, &wall(left, 0, 160, 96), 160, 96, image::ColorType::L8)?;
    }
    let (a, b) = (image::open("a.png")?, image::open("b.png")?);
    let context = Context::new(Backend::Auto)?;
    let field = context.search_blocks(&a, &b, &SearchSettings::motion())?;
    let sure = field.blocks().filter(|block| block.confidence > Some(0.9));
    let vectors: Vec<_> = sure.map(|block| block.vector.to_pixels()).collect();
    let right = vectors
        .iter()
        .filter(|&&vector| vector == [7.0, 0.0])
        .count();
    println!("{}: {right} of {} blocks", context.device(), vectors.len());
    assert!(right > 200);
    Ok(())
}
