//! `mvflow track`.

use crate::support::{
    CLIP_FRAMES, Folder, HEIGHT, Rows, STEP, WIDTH, assert_near, coloured_pixels, texture,
};

fn moved([x, y]: [f64; 2], steps: f64) -> [f64; 2] {
    [x + steps * STEP[0], y + steps * STEP[1]]
}

#[test]
fn points_come_back_in_order_each_with_a_status() {
    let folder = Folder::new();
    folder.write("p.csv", "x,y\n40,40\n-40,60\nNaN,1\n80.5,60.25\n");
    for preset in ["classic", "robust"] {
        let rows = folder.rows(&format!(
            "track a.png b.png --points p.csv --preset {preset}"
        ));
        assert_eq!(rows.header, "frame,id,x,y,status,error");
        assert_eq!(rows.column("frame"), [1.0; 4]);
        assert_eq!(rows.column("id"), [0.0, 1.0, 2.0, 3.0]);
        assert_eq!(
            rows.text("status"),
            ["tracked", "out-of-frame", "out-of-frame", "tracked"]
        );
        assert_near(rows.values(["x", "y"])[3], moved([80.5, 60.25], 1.0), 0.05);
    }
}

#[test]
fn tracker_flags_reach_the_tracker() {
    let folder = Folder::new();
    folder.save("far.png", texture(1, [40.0, 0.0]));
    folder.write("p.csv", "60,60");
    folder.write("guess.csv", "99,61");
    let track = |flags: &str| folder.rows(&format!("track a.png {flags} --points p.csv"));
    let end = |flags| track(flags).values(["x", "y"])[0];
    assert_near(end("b.png --window 15x8"), moved([60.0, 60.0], 1.0), 0.05);
    assert_near(end("b.png --iterations 0"), [60.0, 60.0], 0.0);
    assert_near(
        end("far.png --max-level 0 --guesses guess.csv"),
        [100.0, 60.0],
        0.05,
    );
    assert_ne!(
        end("b.png --max-level 0 --epsilon 10"),
        end("b.png --max-level 0")
    );
    assert_eq!(
        track("b.png --min-eigenvalue 16").text("status"),
        ["textureless"]
    );
    let astray = "far.png --max-level 0 --iterations 1";
    assert_eq!(track(astray).text("status"), ["tracked"]);
    assert_eq!(
        track(&format!("{astray} --max-round-trip 0")).text("status"),
        ["inconsistent"]
    );
}

#[test]
fn without_points_the_corners_of_a_are_tracked() {
    let folder = Folder::new();
    folder.run("corners a.png --max 30 --out corners.csv");
    let detected = folder.run("track a.png b.png --max 30");
    assert_eq!(detected.lines().count(), 31);
    assert_eq!(
        detected,
        folder.run("track a.png b.png --points corners.csv")
    );
}

#[test]
fn chained_output_keeps_ids_and_lost_points_stay_lost() {
    let folder = Folder::new();
    let rows = "1,7,43,38,tracked,0.5\n1,9,80,60,inconsistent,0\n1,4,90,70,tracked,0\n";
    folder.write("in-b.csv", format!("frame,id,x,y,status,error\n{rows}"));
    let rows = folder.rows("track b.png c.png --points in-b.csv");
    assert_eq!(rows.column("id"), [7.0, 9.0, 4.0]);
    assert_eq!(rows.text("status"), ["tracked", "inconsistent", "tracked"]);
    assert_near(rows.values(["x", "y"])[0], moved([43.0, 38.0], 1.0), 0.05);
    assert_eq!(rows.values(["x", "y"])[1], [80.0, 60.0]);

    let rows = folder.rows("track clip.y4m --points in-b.csv --top-up --max 4");
    assert_eq!(rows.column("id")[..4], [7.0, 9.0, 4.0, 10.0]);
    assert_eq!(rows.text("status")[1], "inconsistent");
    assert_eq!(rows.column("id").iter().filter(|&&id| id == 9.0).count(), 1);
}

#[test]
fn given_points_are_followed_through_a_video() {
    let folder = Folder::new();
    folder.write("p.csv", "x,y\n40,60\n");
    folder.run("track clip.y4m --points p.csv --out all.csv");
    let rows = Rows::parse(&String::from_utf8(folder.read("all.csv")).unwrap());
    assert_eq!(rows.len(), CLIP_FRAMES);
    for [frame, x, y] in rows.values(["frame", "x", "y"]) {
        assert_near([x, y], moved([40.0, 60.0], frame), 0.1);
    }
    for (flags, frame) in [("", 5.0), ("--points-frame 2", 2.0)] {
        let rows = folder.rows(&format!("track a.png a.png --points all.csv {flags}"));
        assert_eq!(rows.len(), 1);
        assert_near(rows.values(["x", "y"])[0], moved([40.0, 60.0], frame), 0.1);
    }
    folder.refuses(
        "track a.png b.png --points all.csv --points-frame 9",
        "--points-frame is 9",
    );
}

#[test]
fn a_video_gets_new_corners_unless_told_not_to() {
    let folder = Folder::new();
    let has_late_starters = |flags: &str| {
        let rows = folder.rows(&format!("track clip.y4m {flags}"));
        let first_frame = rows
            .column("frame")
            .iter()
            .filter(|&&frame| frame == 0.0)
            .count();
        rows.column("id").iter().any(|&id| id >= first_frame as f64)
    };
    assert!(has_late_starters(""));
    assert!(!has_late_starters("--no-top-up"));
}

#[test]
fn the_picture_marks_each_move_and_nothing_else() {
    let folder = Folder::new();
    folder.write("p.csv", "x,y\n40,60\n1e30,5\ninf,NaN\n");
    folder.run("track a.png b.png --points p.csv --out moves.png");
    let marks = coloured_pixels(&folder.image("moves.png"));
    assert!(marks.iter().any(|&(x, y, _)| (x, y) == (43, 58)));
    assert!(
        marks
            .iter()
            .all(|&(x, y, _)| x.abs_diff(42) <= 3 && y.abs_diff(59) <= 3)
    );
}

#[test]
fn a_videos_points_are_lost_in_a_mask_of_any_depth_a_margin_or_a_crowd() {
    let folder = Folder::new();
    let faint = image::ImageBuffer::from_fn(WIDTH, HEIGHT, |x, _| image::Luma([u16::from(x < 70)]));
    folder.save("faint.png", faint);
    folder.write("p.csv", "x,y\n65,60\n40,13\n40,60\n42,60\n");
    let rows =
        folder.rows("track clip.y4m --points p.csv --mask faint.png --margin 10 --crowding 3");
    assert_eq!(rows.header, "frame,id,x,y,status,error,age");
    assert_eq!(rows.column("age"), rows.column("frame"));
    let outcomes = rows
        .values(["frame", "id"])
        .into_iter()
        .zip(rows.text("status"));
    let lost: Vec<_> = outcomes
        .filter(|(_, status)| *status != "tracked")
        .map(|(at, status)| format!("{at:?} {status}"))
        .collect();
    assert_eq!(
        lost,
        [
            "[0.0, 3.0] crowded",
            "[2.0, 0.0] masked",
            "[2.0, 1.0] masked"
        ]
    );

    let rows = folder.rows("track clip.y4m --mask faint.png --subpixel --max 20");
    let places = rows.column("x").into_iter().zip(rows.text("status"));
    assert!(
        places
            .filter(|(_, status)| *status == "tracked")
            .all(|(x, _)| x < 69.5)
    );
    assert!(rows.column("x")[..20].iter().any(|x| x.fract() != 0.0));
    folder.save("small.png", image::GrayImage::new(9, 9));
    folder.refuses("track clip.y4m --mask small.png", "the mask");
}

#[test]
fn anchors_add_columns_and_the_output_can_be_chained() {
    let folder = Folder::new();
    folder.write("p.csv", "x,y\n40,60\n-5,3\n");
    for (input, steps) in [("clip.y4m", 5.0), ("a.png b.png --preset robust", 1.0)] {
        folder.run(&format!(
            "track {input} --points p.csv --anchor --out all.csv"
        ));
        let text = String::from_utf8(folder.read("all.csv")).unwrap();
        assert!(text.starts_with(
            "frame,id,x,y,status,error,age,anchor_age,matched,correlation,warp_xx,warp_xy,warp_yx,warp_yy\n"
        ));
        assert!(text.contains(",out-of-frame,0.0,0,,,,,,,\n"), "{text}");
        let last = text.lines().rfind(|line| line.contains("tracked")).unwrap();
        let values: Vec<f64> = last
            .split(',')
            .skip(6)
            .map(|value| value.parse().unwrap())
            .collect();
        assert_eq!(values[..3], [steps, steps, 1.0]);
        assert!(
            (values[3..].iter().zip([1.0, 1.0, 0.0, 0.0, 1.0])).all(|(a, b)| (a - b).abs() < 0.02)
        );
        let rows = folder.rows("track a.png a.png --points all.csv");
        assert_near(rows.values(["x", "y"])[0], moved([40.0, 60.0], steps), 0.05);
    }
}
