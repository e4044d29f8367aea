//! Denoised frames against the clean ones.

use mvflow::{DenoiseSettings, DenoisedFrame, Frame, FrameFormat, PixelLayout, PlaneBuf};
use mvflow_tests::{cpu, play};

use super::{GREY, SIZE, distance, view};

fn pan(shot: u32, frames: u32) -> Vec<PlaneBuf> {
    (0..frames)
        .map(|time| view(shot, 1.7 * f64::from(time), -0.6 * f64::from(time)))
        .collect()
}

fn noisy(frames: &[PlaneBuf], sigma: f64) -> Vec<PlaneBuf> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut add = |&grey: &u8| {
        let normal = (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
        (f64::from(grey) + sigma * normal).round() as u8
    };
    let each = |frame: &PlaneBuf| {
        PlaneBuf::new(frame.pixels().iter().map(&mut add).collect(), SIZE).unwrap()
    };
    frames.iter().map(each).collect()
}

fn denoised(frames: &[PlaneBuf], sigma: Option<f32>) -> Vec<DenoisedFrame> {
    let mut settings = DenoiseSettings::default();
    settings.sigma = sigma;
    play(cpu().denoise_stream(SIZE, GREY, &settings).unwrap(), frames)
}

#[test]
fn noise_is_estimated_and_most_of_it_is_removed() {
    let clean = pan(0, 7);
    for sigma in [6.0, 16.0] {
        for (result, clean) in denoised(&noisy(&clean, sigma), None).iter().zip(&clean) {
            let (found, left) = (
                f64::from(result.sigmas[0]),
                distance(result.picture.bytes(), clean, 0),
            );
            assert!(
                (found / sigma - 1.0).abs() < 0.12 && left < 0.42 * sigma,
                "{sigma}: {found}, {left}"
            );
        }
    }
}

#[test]
fn clean_footage_is_nearly_untouched_and_a_sigma_of_zero_changes_nothing() {
    let clean = pan(0, 4);
    for (sigma, most) in [(None, 0.6), (Some(0.0), 0.0)] {
        for (result, clean) in denoised(&clean, sigma).iter().zip(&clean) {
            assert!(
                distance(result.picture.bytes(), clean, 0) <= most,
                "{:?}",
                result.sigmas
            );
        }
    }
}

#[test]
fn each_shot_is_denoised_as_it_would_be_alone() {
    let shots = [
        noisy(&pan(0, 3), 4.0),
        noisy(&pan(1, 1), 6.0),
        noisy(&pan(2, 3), 8.0),
    ];
    let pictures = |frames: &[PlaneBuf]| {
        denoised(frames, None)
            .into_iter()
            .map(|result| result.picture)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        pictures(&shots.concat()),
        shots.each_ref().map(|shot| pictures(shot)).concat()
    );
}

#[test]
fn deep_samples_take_the_same_sigma_and_keep_their_precision() {
    let clean = pan(0, 3);
    let frames = noisy(&clean, 8.0);
    let deep: Vec<Vec<u16>> = (frames.iter())
        .map(|frame| {
            frame
                .pixels()
                .iter()
                .map(|&grey| u16::from(grey) << 8)
                .collect()
        })
        .collect();
    let format = FrameFormat::new(PixelLayout::Grey, 16).unwrap();
    let stream = cpu()
        .denoise_stream(SIZE, format, &Default::default())
        .unwrap();
    let result = &play(
        stream,
        deep.iter()
            .map(|samples| Frame::new(samples, SIZE, format).unwrap()),
    )[1];
    let samples: &[u16] = bytemuck::cast_slice(result.picture.bytes());
    assert!(samples.iter().any(|sample| sample % 256 != 0));
    let rounded = samples
        .iter()
        .map(|sample| (sample.saturating_add(128) >> 8) as u8)
        .collect();
    let shallow = &denoised(&frames, None)[1];
    assert!(
        distance(
            shallow.picture.bytes(),
            &PlaneBuf::new(rounded, SIZE).unwrap(),
            0
        ) < 0.6
    );
}
