//! Video in and out through ffmpeg.

use image::imageops::crop_imm;
use image::{Rgb, RgbImage};

use crate::support::{
    CLIP_FRAMES, Folder, HEIGHT, WIDTH, assert_failure, deep_colour_frame, frame, mono_y4m,
    succeed, texture,
};

#[test]
fn lossless_video_gives_the_result_of_its_stored_luma() {
    let folder = Folder::new();
    for format in ["yuv420p", "yuv422p10le", "yuv444p16le", "gray"] {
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
fn packed_video_gives_the_result_of_its_luma() {
    let folder = Folder::new();
    folder.ffmpeg("-i clip.y4m -pix_fmt yuv422p stored.y4m");
    folder.ffmpeg("-i stored.y4m -c:v rawvideo -pix_fmt yuyv422 yuyv.avi -c:v rawvideo -pix_fmt nv12 nv12.nut");
    let expected = folder.run("blocks stored.y4m");
    for name in ["yuyv.avi", "nv12.nut"] {
        assert_eq!(folder.run(&format!("blocks {name}")), expected, "{name}");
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
    folder.ffmpeg("-i rgb%d.png -c:v ffv1 rgb.mkv");
    folder.ffmpeg("-i rgb%d.png -f apng -plays 0 animated.png");
    for video in ["rgb%d.png", "rgb.mkv", "animated.png"] {
        let line = format!("blocks {video} --direction forward --half-size");
        assert_eq!(folder.run(&line), expected, "{video}");
    }
}

#[test]
fn deep_rgb_is_shifted_alike_in_images_and_in_video() {
    let folder = Folder::new();
    for number in 0..2 {
        folder.save(&format!("{number}.png"), deep_colour_frame(number));
    }
    let expected = folder.run("blocks 0.png 1.png");
    folder.ffmpeg("-i %d.png -c:v copy packed.mov");
    folder.ffmpeg("-i %d.png -c:v ffv1 -pix_fmt gbrp16le planar.mkv");
    folder.ffmpeg("-i %d.png animated.apng");
    for video in ["%d.png", "packed.mov", "planar.mkv", "animated.apng"] {
        let line = format!("blocks {video} --direction forward");
        assert_eq!(folder.run(&line), expected, "{video}");
    }
}

#[test]
fn a_change_of_size_is_named() {
    let folder = Folder::new();
    // The last change keeps the number of pixels.
    for (extension, size) in [("h264", "80x60"), ("hevc", "320x240"), ("mjpeg", "120x160")] {
        folder.ffmpeg(&format!("-i clip.y4m -pix_fmt yuvj420p 1.{extension}"));
        folder.ffmpeg(&format!(
            "-i clip.y4m -pix_fmt yuvj420p -s {size} 2.{extension}"
        ));
        let parts = [1, 2].map(|part| folder.read(&format!("{part}.{extension}")));
        let name = format!("both.{extension}");
        folder.write(&name, parts.concat());
        let message =
            format!("frame 6 of the video {name}: the size changes from 160x120 to {size}");
        folder.fails(&format!("blocks {name}"), &message);
        let kept = folder.run(&format!("blocks {name} --accept-damage"));
        assert_eq!(kept, folder.run(&format!("blocks 1.{extension}")));
    }
}

/// A clip of 48 frames.
const LONG_CLIP: &str = "-stream_loop 7 -i clip.y4m -pix_fmt yuv420p";

#[test]
fn a_stream_that_starts_between_key_frames_is_read_from_the_next_one() {
    const PACKET: usize = 188;
    let folder = Folder::new();
    for codec in [
        "libx264 -sc_threshold 0",
        "mpeg2video -bf 2 -sc_threshold 1000000000",
        "libx265 -x265-params scenecut=0:open-gop=0",
    ] {
        folder.ffmpeg(&format!("{LONG_CLIP} -g 12 -c:v {codec} whole.ts"));
        let packets = folder.probe("whole.ts", "v", "packet=pos");
        let start: usize = packets[4].parse().unwrap();
        folder.write(
            "late.ts",
            &folder.read("whole.ts")[start / PACKET * PACKET..],
        );
        let [whole, late] = ["whole.ts", "late.ts"].map(|name| {
            let rows = folder.rows(&format!("blocks {name} --block 16"));
            rows.values(["dx", "dy", "distortion"])
        });
        assert_eq!(late.len(), 35 * 80, "{codec}");
        assert!(whole.ends_with(&late), "{codec}");
    }
}

#[test]
fn a_clip_trimmed_without_encoding_is_whole() {
    let folder = Folder::new();
    folder.ffmpeg(&format!(
        "{LONG_CLIP} -x264-params open-gop=1:keyint=12:scenecut=0:b-adapt=0 whole.mp4"
    ));
    let vectors = |name: &str| {
        let rows = folder.rows(&format!("blocks {name} --block 16"));
        rows.values(["dx", "dy", "distortion"])
    };
    let whole = vectors("whole.mp4");
    for name in ["trimmed.mp4", "trimmed.mkv"] {
        folder.ffmpeg(&format!("-ss 1.1 -i whole.mp4 -c copy {name}"));
        let trimmed = vectors(name);
        assert!(
            trimmed.len() >= 19 * 80 && whole.ends_with(&trimmed),
            "{name}"
        );
    }
}

#[test]
fn a_hole_in_a_stream_is_damage_even_near_its_start() {
    let folder = Folder::new();
    folder.ffmpeg(&format!("{LONG_CLIP} -g 12 whole.h264"));
    let whole = folder.read("whole.h264");
    for start in [1500, whole.len() / 2] {
        folder.write(
            "holed.h264",
            [&whole[..start], &whole[start + 300..]].concat(),
        );
        folder.fails("blocks holed.h264 --block 16", "truncated or damaged");
    }
}

#[test]
fn the_environment_and_titles_do_not_confuse_the_log() {
    let folder = Folder::new();
    folder.ffmpeg("-i clip.y4m -c:v ffv1 -metadata title=[error] clip.mkv");
    folder.write("[error] 1.mkv", folder.read("clip.mkv"));
    let before = folder.names();
    let mut command = folder.command("blocks");
    command
        .arg("[error] 1.mkv")
        .env("AV_LOG_FORCE_COLOR", "1")
        .env("FFREPORT", "level=32")
        .env("TMPDIR", folder.path("missing"));
    assert_eq!(succeed(&mut command), folder.run("blocks clip.y4m"));
    assert_eq!(folder.names(), before);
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
