//! `mvflow analyze`.

use crate::support::{Folder, STEP, assert_near, frame, mono_y4m, texture};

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
    assert_eq!(rows.header, "frame,cut,dx,dy,angle,scale,inliers");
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
