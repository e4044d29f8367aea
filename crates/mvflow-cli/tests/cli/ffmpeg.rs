//! Video in and out through ffmpeg.

use image::imageops::crop_imm;
use image::{Rgb, RgbImage};

use crate::support::{
    CLIP_FRAMES, Folder, HEIGHT, WIDTH, assert_failure, frame, mono_y4m, succeed, texture,
};

#[test]
fn lossless_video_gives_the_result_of_its_stored_luma() {
    let folder = Folder::new();
    for format in ["yuv420p", "yuv422p10le", "gray"] {
        folder.ffmpeg(&format!(
            "-i clip.y4m -pix_fmt {format} -strict -1 stored.y4m"
        ));
        // With a gap in the timestamps, which must not be filled with repeated frames.
        folder.ffmpeg("-i stored.y4m -vf setpts=PTS+gt(N\\,2)/TB -c:v ffv1 clip.mkv");
        assert_eq!(
            folder.run("blocks clip.mkv"),
            folder.run("blocks stored.y4m"),
            "{format}"
        );
    }
}

#[test]
fn rgb_video_gets_the_same_grey_as_rgb_images() {
    let folder = Folder::new();
    for number in 0..2 {
        let planes = [1, 2, 3].map(|seed| texture(seed, [f64::from(number), 0.5]));
        let pixel = |x, y| Rgb(planes.each_ref().map(|plane| plane.get_pixel(x, y)[0]));
        folder.save(
            &format!("rgb{number}.png"),
            RgbImage::from_fn(WIDTH, HEIGHT, pixel),
        );
    }
    let expected = folder.run("blocks rgb0.png rgb1.png --half-size");
    assert_eq!(
        folder.run("blocks rgb%d.png --direction forward --half-size"),
        expected
    );
}

#[test]
fn odd_names_reach_ffmpeg_as_file_names() {
    let folder = Folder::new();
    folder.ffmpeg("-i clip.y4m -c:v ffv1 clip.mkv");
    let expected = folder.run("blocks clip.y4m");
    let colons: &[&str] = if cfg!(unix) {
        &["take:1.mkv", "concat:x.mkv"]
    } else {
        &[]
    };
    for &name in ["two words.mkv", "-i.mkv", "100%d é.mkv"]
        .iter()
        .chain(colons)
    {
        folder.write(name, folder.read("clip.mkv"));
        let overlay = name.replace("mkv", "mp4");
        let mut command = folder.command("blocks --out v.csv");
        succeed(command.args([&format!("--out={overlay}"), "--", name]));
        assert_eq!(folder.read("v.csv"), expected.as_bytes(), "{name}");
        assert_eq!(&folder.read(&overlay)[4..8], b"ftyp");
    }
}

#[test]
fn an_mp4_overlay_has_every_frame_even_at_an_odd_size() {
    let folder = Folder::new();
    let frames = (0..CLIP_FRAMES).map(|number| crop_imm(&frame(number), 0, 0, 75, 51).to_image());
    folder.write("odd.y4m", mono_y4m(frames));
    folder.run("blocks odd.y4m --out overlay.mp4");
    folder.ffmpeg("-i overlay.mp4 -f rawvideo -pix_fmt gray frames.raw");
    assert_eq!(folder.read("frames.raw").len(), CLIP_FRAMES * 76 * 52);
}

#[test]
fn a_truncated_container_fails_though_ffmpeg_does_not() {
    let folder = Folder::new();
    folder.ffmpeg("-i clip.y4m -c:v ffv1 clip.mkv");
    let whole = folder.read("clip.mkv");
    folder.write("cut.mkv", &whole[..whole.len() * 3 / 5]);
    let output = folder.command("blocks cut.mkv").output().unwrap();
    assert_failure(
        &output,
        "frame 3 of the video cut.mkv: the video is truncated",
    );
    assert_eq!(folder.rows("blocks cut.mkv --accept-damage").len(), 2 * 300);
}

#[test]
fn the_cause_is_named_when_ffmpeg_fails_or_is_missing() {
    let folder = Folder::new();
    folder.write("text.mp4", "not a video");
    folder.refuses(
        "blocks text.mp4",
        "cannot read the video text.mp4: ffmpeg failed",
    );
    for line in ["blocks text.mp4", "blocks clip.y4m --out overlay.mp4"] {
        let output = folder.command(line).env("PATH", "").output().unwrap();
        assert_failure(&output, "needs ffmpeg on PATH");
    }
}
