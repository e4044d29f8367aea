//! Prints how long each preset's first call takes on the adapter under test. On frames this small,
//! that is the time to compile its shaders.

use std::time::Instant;

use mvflow::*;

fn main() -> Result<()> {
    println!("{}", mvflow_tests::gpu().device());
    let frame = &PlaneBuf::from_fn(Size::new(600, 32), |x, y| (x * y) as u8)?;
    let mut macroblocks = SearchSettings::prediction();
    macroblocks.block = BlockSize::B16;
    let mut partitions = SearchSettings::prediction();
    partitions.partitions = Some(Partitions::default());

    time("pyramid", |on| on.reduce_frame(frame, 3))?;
    for (name, settings) in [
        ("prediction", SearchSettings::prediction()),
        ("prediction, 16x16", macroblocks),
        ("partitions", partitions),
        ("exhaustive", SearchSettings::portable()),
        ("motion", SearchSettings::motion()),
    ] {
        time(name, |on| on.search_blocks(frame, frame, &settings))?;
    }
    for (name, settings) in [
        ("classic", TrackSettings::classic()),
        ("robust", TrackSettings::robust()),
    ] {
        time(name, |on| {
            on.track_points(frame, frame, &[Point::new(9.0, 9.0)], &settings)
        })?;
    }
    time("corners", |on| {
        on.detect_corners(frame, &CornerSettings::default())
    })
}

fn time<T>(name: &str, call: impl FnOnce(&Context) -> Result<T>) -> Result<()> {
    let shared = mvflow_tests::recorder();
    let context = gpu::Recorder::new(shared.device(), shared.queue())?.context();
    let start = Instant::now();
    call(&context)?;
    println!("{:8.2} s  {name}", start.elapsed().as_secs_f64());
    Ok(())
}
