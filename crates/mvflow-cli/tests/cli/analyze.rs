//! `mvflow analyze`.

use image::GrayImage;

use crate::support::{Folder, HEIGHT, STEP, WIDTH, assert_near, frame, mono_y4m, texture};

/// Eight frames of the moving clip, then four of another, still scene.
fn two_shots() -> Folder {
    let folder = Folder::new();
    let frames = (0..8).map(frame).chain(vec![texture(2, [0.0; 2]); 4]);
    folder.write("ab&c.y4m", mono_y4m(frames));
    folder
}

#[test]
fn the_cut_and_the_camera_are_found() {
    let rows = two_shots().rows("analyze ab&c.y4m");
    assert_eq!(
        rows.header,
        "frame,cut,dx,dy,angle,scale,inliers,support,dissolve,time,cut_score"
    );
    assert_eq!(rows.text("cut").concat(), "000000001000");
    for [frame, dx, dy, angle, scale] in rows.values(["frame", "dx", "dy", "angle", "scale"]) {
        let expected = if (1.0..8.0).contains(&frame) {
            STEP
        } else {
            [0.0; 2]
        };
        assert_near([dx, dy], expected, 0.1);
        assert_near([angle, 100.0 * scale], [0.0, 100.0], 0.2);
    }
}

#[test]
fn each_row_has_its_time_score_and_support() {
    let rows = two_shots().rows("analyze ab&c.y4m");
    for [frame, time, score, support] in rows.values(["frame", "time", "cut_score", "support"]) {
        assert_eq!(time, frame / 25.0);
        assert_eq!(score > 0.5, frame == 8.0);
        assert_eq!(support == 0.0, frame == 0.0 || frame == 8.0);
    }
}

#[test]
fn a_flash_is_no_cut_unless_the_answer_cannot_wait() {
    let folder = Folder::new();
    let mut frames: Vec<_> = (0..6).map(frame).collect();
    frames[3].fill(255);
    folder.write("flash.y4m", mono_y4m(frames));
    let cuts = |line| folder.rows(line).text("cut").concat();
    assert_eq!(cuts("analyze flash.y4m"), "000000");
    assert_eq!(cuts("analyze flash.y4m --live"), "000110");
}

#[test]
fn a_dissolve_has_a_column_and_a_band_in_the_plot() {
    let folder = Folder::new();
    let (first, second) = (frame(0), texture(2, [0.0; 2]));
    let frames = [0, 0, 1, 2, 3, 4, 4].map(|quarters| {
        GrayImage::from_fn(WIDTH, HEIGHT, |x, y| {
            let [first, second] = [&first, &second].map(|shot| u32::from(shot.get_pixel(x, y)[0]));
            [((first * (4 - quarters) + second * quarters) / 4) as u8].into()
        })
    });
    folder.write("mix.y4m", mono_y4m(frames));
    let rows = folder.rows("analyze mix.y4m");
    assert_eq!(rows.text("cut").concat(), "0000000");
    assert_eq!(rows.text("dissolve").concat(), "0011100");

    folder.run("analyze mix.y4m --out plot.svg");
    let svg = String::from_utf8(folder.read("plot.svg")).unwrap();
    let bands = svg
        .lines()
        .filter(|line| line.starts_with("<rect") && line.contains("#D6C8EC"));
    assert_eq!(bands.count(), 4);
}

#[test]
fn the_files_pixel_aspect_is_used() {
    // Pixels twice as wide as high, and a roll of one degree.
    let (sin, cos) = 1_f64.to_radians().sin_cos();
    let grey = |x: f64, y: f64| {
        128.0 + 50.0 * ((0.2 * x).sin() * (0.3 * y).sin() + (0.07 * x + 0.11 * y).sin())
    };
    let frames = [(0.0, 1.0), (sin, cos)].map(|(sin, cos)| {
        GrayImage::from_fn(WIDTH, HEIGHT, |x, y| {
            let (x, y) = (2.0 * (f64::from(x) - 79.5), f64::from(y) - 59.5);
            [grey(x * cos + y * sin, y * cos - x * sin) as u8].into()
        })
    });
    let mut clip = format!("YUV4MPEG2 W{WIDTH} H{HEIGHT} F25:1 A2:1 Cmono\n").into_bytes();
    clip.extend(
        frames
            .iter()
            .flat_map(|frame| [&b"FRAME\n"[..], frame].concat()),
    );
    let folder = Folder::new();
    folder.write("wide.y4m", clip);
    let angle = folder.rows("analyze wide.y4m").column("angle")[1];
    assert!((angle - 1.0).abs() < 0.03, "{angle}");
}

#[test]
fn the_plot_has_a_line_for_each_shot_and_a_mark_for_the_cut() {
    let folder = two_shots();
    folder.run("analyze ab&c.y4m --out plot.svg");
    let svg = String::from_utf8(folder.read("plot.svg")).unwrap();
    assert!(svg.contains("ab&amp;c.y4m") && svg.trim_end().ends_with("</svg>"));
    let lengths = |colour: &str| -> Vec<usize> {
        let lines = svg
            .lines()
            .filter(|line| line.starts_with("<polyline") && line.contains(colour));
        lines.map(|line| line.matches(',').count()).collect()
    };
    // Each colour's key; then the dy line of either shot, and the cut in four panels.
    assert_eq!(lengths("#F08C14"), [2, 7, 3]);
    assert_eq!(lengths("#D62728"), [2; 5]);
}
