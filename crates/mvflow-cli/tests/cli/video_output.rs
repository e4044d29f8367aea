//! What the video that we write keeps of its source.

use crate::support::{Folder, HEIGHT, WIDTH};

const TAGS: &str = "stream=pix_fmt,sample_aspect_ratio,color_range,color_space,color_transfer,\
    color_primaries,chroma_location,r_frame_rate:frame=interlaced_frame,top_field_first";

#[test]
fn an_encoded_overlay_keeps_its_sources_tags() {
    let folder = Folder::new();
    for (tags, name) in [
        (
            "range=pc:colorspace=bt709:color_primaries=bt709:color_trc=bt709,setsar=4/3 \
             -chroma_sample_location center -pix_fmt yuvj420p",
            "out.mp4",
        ),
        (
            "range=tv:colorspace=bt470bg:color_primaries=bt470bg:color_trc=bt470bg:field_mode=bff,\
             setsar=118/81:max=1000 -flags +ildct -pix_fmt yuv420p",
            "out.mov",
        ),
        (
            "range=tv:colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084,setsar=1 \
             -chroma_sample_location topleft -pix_fmt yuv420p10le",
            "out.mkv",
        ),
    ] {
        folder.ffmpeg(&format!(
            "-r 30000/1001 -i clip.y4m -vf setparams={tags} in.mp4"
        ));
        folder.run(&format!("blocks in.mp4 --out {name}"));
        assert_eq!(
            folder.probe(name, "v", TAGS),
            folder.probe("in.mp4", "v", TAGS)
        );
    }
}

#[test]
fn colours_come_out_alike_in_every_range_and_matrix() {
    let folder = Folder::new();
    for (range, matrix) in [("tv", "smpte170m"), ("pc", "bt709"), ("tv", "bt2020nc")] {
        folder.ffmpeg(&format!(
            "-i clip.y4m -vf format=yuv420p,setparams=range={range}:colorspace={matrix} -c:v ffv1 in.mkv"
        ));
        folder.run("blocks in.mkv --wheel --full-scale 1 --out out.mp4");
        folder.ffmpeg("-i out.mp4 -update 1 -pix_fmt rgb24 last.png");
        let shown = folder.image("last.png").to_rgb8()[(WIDTH / 2, HEIGHT / 2)].0;
        // The pure hue of a motion of (3, -2).
        let is_near = (shown.iter().zip([255, 0, 143])).all(|(&a, b)| a.abs_diff(b) <= 6);
        assert!(is_near, "{shown:?} in {range} {matrix}");
    }
}

#[test]
fn a_y4m_overlay_keeps_its_sources_header() {
    let folder = Folder::new();
    for (tags, frame_bytes) in [
        ("F25:1 C420jpeg", 96),
        ("F30000:1001 It A10:11 C420mpeg2 XCOLORRANGE=FULL", 96),
        ("F50:1 Ib C420p10 XCOLORRANGE=LIMITED", 192),
    ] {
        let header = format!("YUV4MPEG2 W8 H8 {tags}\nFRAME\n").into_bytes();
        folder.write("in.y4m", [header.clone(), vec![0; frame_bytes]].concat());
        folder.run("blocks in.y4m --out out.y4m");
        let overlay = folder.read("out.y4m");
        let black = match tags {
            _ if tags.contains("FULL") => [0, 0],
            _ if tags.contains("p10") => [64, 0],
            _ => [16, 16],
        };
        assert_eq!(overlay[..header.len() + 2], [&header[..], &black].concat());
        assert_eq!(overlay.len(), header.len() + frame_bytes);
    }
}

#[test]
fn an_encoded_overlay_keeps_every_frames_time_and_the_sound() {
    let folder = Folder::new();
    let times = |name: &str, streams: &str| -> Vec<f64> {
        let times = folder.probe(name, streams, "frame=pts_time");
        let numbers = times.iter().map(|line| line.split(',').next().unwrap());
        numbers.map(|time| time.parse().unwrap()).collect()
    };
    for (source, codec, overlay, codec_out) in [
        ("in.mp4", "aac", "out.mp4", "aac"),
        ("in.mkv", "pcm_s16le", "out.mkv", "pcm_s16le"),
        ("in.mov", "pcm_mulaw", "out.mp4", "aac"),
        ("in.ts", "ac3", "out.mkv", "ac3"),
    ] {
        // The picture starts after the sound, and slows down.
        folder.ffmpeg(&format!(
            "-i clip.y4m -f lavfi -i sine=d=2:r=48000 -vf settb=1/1000,setpts=200+30*N*N+10*N \
             -fps_mode passthrough -enc_time_base:v 1:1000 -pix_fmt yuv420p -c:v libx264 -bf 0 \
             -c:a {codec} {source}"
        ));
        folder.run(&format!("track {source} --out {overlay}"));
        assert_eq!(folder.probe(overlay, "a", "stream=codec_name"), [codec_out]);
        let [before, after] = [source, overlay].map(|name| {
            let sound = times(name, "a")[0];
            Vec::from_iter(times(name, "v").iter().map(|time| time - sound))
        });
        assert_eq!((before.len(), after.len()), (6, 6), "{source}");
        let is_alike = before
            .iter()
            .zip(&after)
            .all(|(a, b)| (a - b).abs() < 0.002);
        assert!(is_alike, "{source}: {before:?} became {after:?}");
    }
}
