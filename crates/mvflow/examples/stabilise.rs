//! Steadies a handheld video: measure the camera's path, smooth it, and move each frame onto it.
//!
//! ```sh
//! ffmpeg -i shaky.mp4 -pix_fmt yuv420p shaky.y4m
//! cargo run --release --example stabilise -- shaky.y4m steady.y4m
//! ```

use std::fs::File;
use std::io::{BufReader, BufWriter, Write};

use anyhow::{Result, bail, ensure};
use mvflow::{AnalysisSettings, Backend, Context, FrameAnalysis, Plane, PlaneBuf, Size};
use num_complex::Complex32 as Complex;

/// The smoothing's standard deviation in frames. More is steadier, and strays further from the shot.
const SIGMA: f32 = 12.0;
/// Magnification that keeps the frame's edges out of sight.
const ZOOM: f32 = 1.12;

/// Takes a point p of a shot's first frame to `turn * p + shift`. Points are x + iy from the centre,
/// as the picture is shown: x is multiplied by the pixel aspect.
#[derive(Clone, Copy)]
struct Pose {
    turn: Complex,
    shift: Complex,
}

fn main() -> Result<()> {
    let [_, input, output] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        bail!("usage: stabilise INPUT.y4m OUTPUT.y4m");
    };
    let open = || anyhow::Ok(y4m::decode(BufReader::new(File::open(input)?))?);

    let mut video = open()?;
    let (width, height, colours) = (
        video.get_width(),
        video.get_height(),
        video.get_colorspace(),
    );
    let is_420 = format!("{colours:?}").starts_with("C420") && video.get_bit_depth() == 8;
    ensure!(is_420, "the video is {colours:?}, but must be 8-bit 4:2:0");
    let size = Size::new(width.try_into()?, height.try_into()?);
    let mut settings = AnalysisSettings::default();
    // Y4M writes an unknown pixel aspect as 0:0.
    let y4m::Ratio { num, den } = video.get_pixel_aspect();
    if num != 0 && den != 0 {
        settings.pixel_aspect = num as f32 / den as f32;
    }
    let aspect = settings.pixel_aspect;
    let mut stream = Context::new(Backend::Auto)?.shot_stream(size, &settings)?;
    let mut steps = Vec::new();
    loop {
        match video.read_frame() {
            Ok(frame) => steps.extend(stream.push(Plane::new(frame.get_y_plane(), size)?)?),
            Err(y4m::Error::EOF) => break,
            Err(error) => return Err(error.into()),
        }
    }
    steps.extend(stream.finish()?);

    let mut video = open()?;
    let mut file = BufWriter::new(File::create_new(output)?);
    let header = y4m::encode(width, height, video.get_framerate()).with_colorspace(colours);
    let mut steady = header
        .with_pixel_aspect(video.get_pixel_aspect())
        .write_header(&mut file)?;
    for shot in steps.chunk_by(|_, next| !next.cut) {
        let path = camera_path(shot);
        for (number, real) in path.iter().enumerate() {
            // From the steady frame back to the shot's first, and on to the real one.
            let smooth = smoothed(&path, number);
            let turn = real.turn / smooth.turn;
            let shift = real.shift - turn * smooth.shift;
            let frame = video.read_frame()?;
            let luma = warp(
                Plane::new(frame.get_y_plane(), size)?,
                aspect,
                turn / ZOOM,
                shift,
            )?;
            let chroma = |pixels| {
                warp(
                    Plane::new(pixels, size.at_level(1))?,
                    aspect,
                    turn / ZOOM,
                    shift / 2.0,
                )
            };
            let (blue, red) = (chroma(frame.get_u_plane())?, chroma(frame.get_v_plane())?);
            steady.write_frame(&y4m::Frame::new(
                [luma.pixels(), blue.pixels(), red.pixels()],
                None,
            ))?;
        }
    }
    Ok(file.flush()?)
}

fn camera_path(shot: &[FrameAnalysis]) -> Vec<Pose> {
    let mut pose = Pose {
        turn: Complex::ONE,
        shift: Complex::ZERO,
    };
    let step = |FrameAnalysis { camera, .. }: &FrameAnalysis| {
        let turn = Complex::from_polar(camera.scale, camera.angle.to_radians());
        pose = Pose {
            turn: turn * pose.turn,
            shift: turn * pose.shift + Complex::new(camera.dx * camera.pixel_aspect, camera.dy),
        };
        pose
    };
    shot.iter().map(step).collect()
}

/// The Gaussian mean of the poses around frame `number`.
fn smoothed(path: &[Pose], number: usize) -> Pose {
    let reach = 3 * SIGMA as usize;
    let (mut turn, mut shift, mut total) = (Complex::ZERO, Complex::ZERO, 0.0);
    for (other, pose) in path
        .iter()
        .enumerate()
        .take(number + reach + 1)
        .skip(number.saturating_sub(reach))
    {
        let weight = (-0.5 * (other.abs_diff(number) as f32 / SIGMA).powi(2)).exp();
        (turn, shift, total) = (
            turn + pose.turn * weight,
            shift + pose.shift * weight,
            total + weight,
        );
    }
    Pose {
        turn: turn / total,
        shift: shift / total,
    }
}

/// Gives each pixel p the bilinear sample of `plane` at `turn * p + shift`.
fn warp(plane: Plane<'_>, aspect: f32, turn: Complex, shift: Complex) -> mvflow::Result<PlaneBuf> {
    let Size { width, height } = plane.size();
    let centre = Complex::new((width - 1) as f32, (height - 1) as f32) / 2.0;
    let pixel = |x: u32, y: u32| f32::from(plane.row(y.min(height - 1))[x.min(width - 1) as usize]);
    PlaneBuf::from_fn(plane.size(), |x, y| {
        let shown = Complex::new((x as f32 - centre.re) * aspect, y as f32 - centre.im);
        let from = turn * shown + shift;
        let from = Complex::new(from.re / aspect, from.im) + centre;
        let (x, y) = (
            from.re.clamp(0.0, width as f32),
            from.im.clamp(0.0, height as f32),
        );
        let across =
            |row| pixel(x as u32, row) * (1.0 - x.fract()) + pixel(x as u32 + 1, row) * x.fract();
        (across(y as u32) * (1.0 - y.fract()) + across(y as u32 + 1) * y.fract() + 0.5) as u8
    })
}
