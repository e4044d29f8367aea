//! `mvflow lookahead`.

use crate::support::{Folder, frame, mono_y4m, texture};

/// Four frames of the moving clip, then three of another, still scene.
fn two_shots() -> Folder {
    let folder = Folder::new();
    let frames = (0..4).map(frame).chain(vec![texture(2, [0.0; 2]); 3]);
    folder.write("ab&c.y4m", mono_y4m(frames));
    folder
}

#[test]
fn only_the_first_frame_of_a_shot_gains_little_from_the_one_before() {
    let rows = two_shots().rows("lookahead ab&c.y4m");
    assert_eq!(rows.header, "frame,intra,inter,best,intra_share,bi_share");
    assert_eq!(rows.text("frame").concat(), "0123456");
    assert_eq!(rows.text("inter")[0], rows.text("intra")[0]);
    assert_eq!(rows.text("inter"), rows.text("best"));
    for [frame, intra, inter] in rows.values(["frame", "intra", "inter"]) {
        assert_eq!(
            inter > 0.6 * intra,
            frame % 4.0 == 0.0,
            "frame {frame}: {inter} of {intra}"
        );
    }
}

#[test]
fn more_references_add_columns_and_leave_inter_as_it_is() {
    let folder = two_shots();
    let one = folder.rows("lookahead ab&c.y4m");
    let three = folder.rows("lookahead ab&c.y4m --references 3");
    assert_eq!(three.header, one.header.clone() + ",before_2,before_3");
    assert_eq!(three.text("inter"), one.text("inter"));
    assert_eq!(three.text("before_3")[..3], one.text("intra")[..3]);

    let both = folder.rows("lookahead ab&c.y4m --distances -1,1");
    assert_eq!((both.len(), both.text("inter")), (7, one.text("inter")));
    let [intra, best, after] = both.values(["intra", "best", "after_1"])[4];
    assert!(
        best <= after && after < 0.1 * intra,
        "{best}, {after}, {intra}"
    );
}

#[test]
fn the_plot_has_a_line_for_each_cost_that_differs() {
    let folder = two_shots();
    for (flags, expected) in [("", 2), ("--distances=-1,1", 3)] {
        folder.run(&format!("lookahead ab&c.y4m --out plot.svg {flags}"));
        let svg = String::from_utf8(folder.read("plot.svg")).unwrap();
        assert!(svg.contains("ab&amp;c.y4m") && svg.trim_end().ends_with("</svg>"));
        let is_series =
            |line: &&str| line.starts_with("<polyline") && line.matches(',').count() == 7;
        assert_eq!(svg.lines().filter(is_series).count(), expected);
    }
}

#[test]
fn impossible_references_are_refused() {
    let folder = two_shots();
    folder.refuses("lookahead ab&c.y4m --references 5", "1..=4");
    folder.fails("lookahead ab&c.y4m --distances 1,2", "must include -1");
    folder.fails("lookahead ab&c.y4m --distances=-1,-17", "distance is -17");
}
