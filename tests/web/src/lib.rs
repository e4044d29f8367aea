//! Runs every kind of stream on a browser's WebGPU and on the CPU twins, and compares them.
//! `scripts/check-platforms.sh browser` builds and runs it.
#![cfg(target_family = "wasm")]

use mvflow::gpu::Recorder;
use mvflow::*;
use wasm_bindgen::prelude::{JsError, wasm_bindgen};

const SIZE: Size = Size::new(211, 139);

/// More than a stream keeps in flight, so that its buffers are used again.
const FRAMES: u32 = 5;

/// Names the device, or throws at the first difference.
#[wasm_bindgen]
pub async fn check() -> Result<String, JsError> {
    let context = Recorder::open(&Default::default()).await?.context();
    check_streams(&context).await?;
    match context.detect_corners(&frame(0)?, &Default::default()) {
        Err(Error::Unsupported { .. }) => Ok(format!(
            "{}: every stream equals its twin",
            context.device()
        )),
        other => Err(JsError::new(&format!("a blocking call gave {other:?}"))),
    }
}

async fn check_streams(gpu: &Context) -> Result<(), JsError> {
    let mut partitions = SearchSettings::portable();
    (partitions.partitions, partitions.metric) = (Some(Partitions::default()), Metric::Haar);
    for search in [
        SearchSettings::prediction(),
        SearchSettings::portable(),
        SearchSettings::motion(),
        partitions,
    ] {
        let settings = BlockStreamSettings::new(search);
        compare(&format!("{settings:?}"), gpu, |on| {
            on.block_stream(SIZE, &settings)
        })
        .await?;
    }
    for settings in [
        TrackStreamSettings::classic(),
        TrackStreamSettings::robust(),
    ] {
        compare(&format!("{settings:?}"), gpu, |on| {
            on.track_stream(SIZE, &settings)
        })
        .await?;
    }
    compare("analysis", gpu, |on| {
        on.analysis_stream(SIZE, &Default::default())
    })
    .await
}

async fn compare<T: PartialEq>(
    name: &str,
    gpu: &Context,
    open: impl Fn(&Context) -> Result<Stream<T>>,
) -> Result<(), JsError> {
    let expected = results(open(&Context::new(Backend::Cpu)?)?).await?;
    if expected.len() != FRAMES as usize || results(open(gpu)?).await? != expected {
        return Err(JsError::new(&format!("{name} differs from its twin")));
    }
    Ok(())
}

async fn results<T>(mut stream: Stream<T>) -> Result<Vec<T>> {
    let mut results = Vec::new();
    for number in 0..FRAMES {
        if stream.is_full() {
            results.extend(stream.receive_async().await?);
        }
        stream.push(&frame(number)?)?;
    }
    while let Some(result) = stream.receive_async().await? {
        results.push(result);
    }
    Ok(results)
}

/// Tiles that move three pixels left and two up with each frame.
fn frame(number: u32) -> Result<PlaneBuf> {
    PlaneBuf::from_fn(SIZE, |x, y| {
        let [column, row] = [x + 3 * number, y + 2 * number].map(|at| at / 7);
        ((column + 3).pow(2) * (row + 5) % 251) as u8
    })
}
