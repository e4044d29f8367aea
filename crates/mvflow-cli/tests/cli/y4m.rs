//! Reading and writing Y4M.

use std::fs::File;

use image::imageops::crop_imm;

use crate::support::{
    CLIP_FRAMES, Folder, HEIGHT, Rows, WIDTH, assert_failure, frame, mono_y4m, succeed,
};

#[test]
fn every_colour_space_gives_the_result_of_its_luma() {
    let folder = Folder::new();
    let frames = [0, 1].map(|number| crop_imm(&frame(number), 0, 0, 45, 31).to_image());
    folder.write("mono.y4m", mono_y4m(frames.clone()));
    let expected = folder.run("blocks mono.y4m");
    let layouts = [("420", 23 * 16), ("422", 23 * 31), ("444", 45 * 31)];
    let spaces = (layouts.into_iter())
        .flat_map(|(name, chroma)| {
            [
                ("", 8),
                ("p9", 9),
                ("p10", 10),
                ("p12", 12),
                ("p14", 14),
                ("p16", 16),
            ]
            .map(|(depth, bits)| (format!("{name}{depth}"), chroma, bits))
        })
        .chain([
            ("mono9".to_owned(), 0, 9),
            ("mono10".to_owned(), 0, 10),
            ("mono12".to_owned(), 0, 12),
            ("mono16".to_owned(), 0, 16),
            ("411".to_owned(), 12 * 31, 8),
            ("420paldv".to_owned(), 23 * 16, 8),
            ("420mpeg2".to_owned(), 23 * 16, 8),
        ]);
    for (space, chroma, bits) in spaces {
        let mut file =
            format!("YUV4MPEG2 W45 H31 F30000:1001 C{space} XCOLORRANGE=LIMITED\n").into_bytes();
        for frame in &frames {
            file.extend(b"FRAME\n");
            for &sample in frame.iter().chain(&vec![99; 2 * chroma]) {
                // All ones in the low bits, which rounding would carry into the high ones.
                let deep = ((u32::from(sample) + 1) << (bits - 8)) - 1;
                file.extend(&deep.to_le_bytes()[..if bits == 8 { 1 } else { 2 }]);
            }
        }
        folder.write("unnamed", file);
        assert_eq!(folder.run("blocks unnamed"), expected, "{space}");
    }
}

#[test]
fn layouts_as_ffmpeg_writes_them_give_the_result_of_their_luma() {
    let folder = Folder::new();
    for layout in ["yuva444p", "yuv411p", "yuv420p16le"] {
        folder.ffmpeg(&format!(
            "-i clip.y4m -vf scale=in_range=full:out_range=full -pix_fmt {layout} -strict -1 made.y4m"
        ));
        let file = File::open(folder.path("made.y4m")).unwrap();
        let piped = succeed(folder.command("blocks -").stdin(file));
        assert!(Rows::parse(&piped).share_moving([-3.0, 2.0]) > 0.75);
        assert_eq!(folder.run("blocks made.y4m"), piped, "{layout}");
    }
}

#[test]
fn frames_read_by_position_equal_those_from_a_pipe() {
    let folder = Folder::new();
    let mut file = b"YUV4MPEG2 W1001 H700 C420\n".to_vec();
    let mut rng = fastrand::Rng::with_seed(1);
    for header in ["FRAME\n", "FRAME Ip XNOTE=long\n", "FRAME\n"] {
        file.extend(header.bytes());
        file.extend((0..1001 * 700 + 2 * 501 * 350).map(|_| rng.u8(..)));
    }
    folder.write("large.y4m", file);
    let flags = "--block 16 --search exhaustive --range 0,0 --subpel integer";
    let file = File::open(folder.path("large.y4m")).unwrap();
    let piped = succeed(folder.command(&format!("blocks - {flags}")).stdin(file));
    assert_eq!(piped.lines().count(), 1 + 2 * 63 * 44);
    assert_eq!(folder.run(&format!("blocks large.y4m {flags}")), piped);
}

#[test]
fn a_dash_is_standard_input() {
    let folder = Folder::new();
    let clip = File::open(folder.path("clip.y4m")).unwrap();
    assert_eq!(
        succeed(folder.command("blocks -").stdin(clip)),
        folder.run("blocks clip.y4m")
    );
}

#[test]
fn bad_headers_are_refused_with_their_cause() {
    let folder = Folder::new();
    for (header, message) in [
        (
            "YUV4MPEG2 W8 H8 C410\n",
            "colour space \"410\" is not supported",
        ),
        (
            "YUV4MPEG2 W8 H8 Cmono32\n",
            "colour space \"mono32\" is not supported",
        ),
        (
            "YUV4MPEG2 W16000 H16000 C444p12\nFRAME\n",
            "16000x16000 is not accepted",
        ),
        (
            "YUV4MPEG2 W8 H8 W99999999999999999999\n",
            "W tag is \"99999999999999999999\"",
        ),
        ("YUV4MPEG2 W0 H8\n", "0x8 is not accepted"),
        ("YUV4MPEG2 W8\n", "no H tag"),
        ("YUV4MPEG2 W8 H8 Ffast\n", "header is malformed"),
        ("RIFF", "no Y4M header"),
        ("", "it is empty"),
    ] {
        folder.write("bad.y4m", header);
        folder.refuses("blocks bad.y4m", message);
    }
}

#[test]
fn a_truncated_video_keeps_its_rows_and_fails_with_the_frame() {
    let folder = Folder::new();
    let clip = folder.read("clip.y4m");
    let five_frames = mono_y4m((0..5).map(frame));
    folder.write("five.y4m", &five_frames);
    for job in ["blocks", "track", "analyze"] {
        let expected = folder.run(&format!("{job} five.y4m"));
        // Within the pixels, right after the frame's marker, and within the marker.
        for length in [clip.len() - 1, five_frames.len() + 6, five_frames.len() + 2] {
            folder.write("cut.y4m", &clip[..length]);
            let output = folder.command(&format!("{job} cut.y4m")).output().unwrap();
            assert_failure(
                &output,
                "frame 5 of the video cut.y4m: the video is truncated",
            );
            assert_eq!(output.stdout, expected.as_bytes());
        }
        assert_eq!(
            folder.run(&format!("{job} cut.y4m --accept-damage")),
            expected
        );
    }
}

#[test]
fn a_video_too_short_for_a_pair_gives_a_header_alone() {
    let folder = Folder::new();
    for clip in [b"YUV4MPEG2 W8 H8\n".to_vec(), mono_y4m([frame(0)])] {
        folder.write("short.y4m", clip);
        assert_eq!(Rows::parse(&folder.run("blocks short.y4m")).len(), 0);
    }
}

#[test]
fn an_overlay_draws_each_result_on_its_own_frame() {
    let folder = Folder::new();
    folder.write("p.csv", "40,60");
    folder.run("track clip.y4m --points p.csv --out overlay.y4m");
    let mut overlay = y4m::decode(File::open(folder.path("overlay.y4m")).unwrap()).unwrap();
    assert_eq!(
        (overlay.get_width(), overlay.get_height()),
        (WIDTH as usize, HEIGHT as usize)
    );
    for number in 0..CLIP_FRAMES {
        let drawn = overlay.read_frame().unwrap();
        let luma = drawn.get_y_plane();
        // The frame is dimmed, and put in the limited range.
        for (&shown, &grey) in luma.iter().zip(&frame(number).as_raw()[..WIDTH as usize]) {
            assert!((f64::from(shown) - 16.0 - 0.537 * f64::from(grey)).abs() < 1.5);
        }
        let (x, y) = (40 + 3 * number, 60 - 2 * number);
        let red_chroma = drawn.get_v_plane()[y / 2 * WIDTH as usize / 2 + x / 2];
        assert_eq!(red_chroma > 160, number > 0, "frame {number}");
    }
    assert!(overlay.read_frame().is_err());
}
