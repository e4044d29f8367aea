//! Steadies a handheld video.
//!
//! ```sh
//! ffmpeg -i shaky.mp4 -pix_fmt yuv420p shaky.y4m
//! cargo run --release --example stabilise -- shaky.y4m steady.y4m
//! ```

use std::fs::File;
use std::io::{BufReader, BufWriter, Write};

use anyhow::{Result, bail, ensure};
use mvflow::{Backend, Context, Frame, FrameFormat, Size, StabiliseSettings, StabilisedFrame};

fn main() -> Result<()> {
    let [_, input, output] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        bail!("usage: stabilise INPUT.y4m OUTPUT.y4m");
    };
    let mut video = y4m::decode(BufReader::new(File::open(input)?))?;
    let (width, height, colours) = (
        video.get_width(),
        video.get_height(),
        video.get_colorspace(),
    );
    let is_420 = format!("{colours:?}").starts_with("C420") && video.get_bit_depth() == 8;
    ensure!(is_420, "the video is {colours:?}, but must be 8-bit 4:2:0");
    let size = Size::new(width.try_into()?, height.try_into()?);
    let mut settings = StabiliseSettings::default();
    // Y4M writes an unknown pixel aspect as 0:0.
    if let y4m::Ratio {
        num: num @ 1..,
        den: den @ 1..,
    } = video.get_pixel_aspect()
    {
        settings.pixel_aspect = num as f32 / den as f32;
    }
    let context = Context::new(Backend::Auto)?;
    let mut stream = context.stabilise_stream(size, FrameFormat::I420, &settings)?;

    let mut file = BufWriter::new(File::create_new(output)?);
    let header = y4m::encode(width, height, video.get_framerate()).with_colorspace(colours);
    let mut steady =
        (header.with_pixel_aspect(video.get_pixel_aspect())).write_header(&mut file)?;
    let mut write = |result: StabilisedFrame| {
        let planes = result.picture.planes();
        steady.write_frame(&y4m::Frame::new([planes[0], planes[1], planes[2]], None))
    };
    loop {
        let frame = match video.read_frame() {
            Err(y4m::Error::EOF) => break,
            frame => frame?,
        };
        let chroma = width.div_ceil(2);
        let planes = [
            (frame.get_y_plane(), width),
            (frame.get_u_plane(), chroma),
            (frame.get_v_plane(), chroma),
        ];
        let result = stream.push(Frame::with_strides(&planes, size, FrameFormat::I420)?)?;
        result.into_iter().try_for_each(&mut write)?;
    }
    stream.finish()?.into_iter().try_for_each(write)?;
    Ok(file.flush()?)
}
