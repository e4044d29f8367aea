//! Numbered images as a video.

use std::fs;

use image::{DynamicImage, GrayImage};

use crate::support::{CLIP_FRAMES, Folder, deep_frame, frame, mono_y4m, succeed};

#[test]
fn any_first_number_and_any_name_give_the_result_of_the_clip() {
    let folder = Folder::new();
    let expected = folder.run("blocks clip.y4m");
    type Namer = fn(usize) -> String;
    let names: [(&str, Namer); 6] = [
        ("f%d.png", |n| format!("f{}.png", n + 997)),
        ("g%03d.bmp", |n| format!("g{:03}.bmp", n + 8)),
        ("50% x/%02d.png", |n| format!("50% x/{n:02}.png")),
        ("50%% x/%02d.png", |n| format!("50% x/{n:02}.png")),
        ("100%done/5% %d.pgm", |n| format!("100%done/5% {n}.pgm")),
        ("shot%d/left.png", |n| format!("shot{}/left.png", n + 1)),
    ];
    for (pattern, name) in names {
        for number in 0..CLIP_FRAMES {
            fs::create_dir_all(folder.path(&name(number)).parent().unwrap()).unwrap();
            folder.save(&name(number), frame(number));
        }
        let rows = succeed(folder.command("blocks").arg(pattern));
        assert_eq!(rows, expected, "{pattern}");
    }
    folder.refuses("blocks none%d.png", "no file matches");
    folder.refuses("blocks shot1", "it is a folder");
}

#[test]
fn a_format_that_only_ffmpeg_reads_may_start_anywhere_too() {
    let folder = Folder::new();
    folder.ffmpeg("-i clip.y4m -start_number 500 5%%-%d.sgi");
    assert_eq!(
        folder.run("blocks 5%-%d.sgi"),
        folder.run("blocks clip.y4m")
    );
    fs::remove_file(folder.path("5%-502.sgi")).unwrap();
    folder.refuses("blocks 5%-%d.sgi", "5%-502.sgi is missing");
}

#[test]
fn each_file_is_read_as_it_would_be_alone() {
    let folder = Folder::new();
    folder.save("0.png", frame(0));
    folder.save("1.png", DynamicImage::from(frame(1)).to_rgb8());
    folder.save("2.png", deep_frame(2, |grey| grey << 8 | 255));
    folder.save("3.png", DynamicImage::from(frame(3)).to_rgba8());
    folder.write("four.y4m", mono_y4m((0..4).map(frame)));
    assert_eq!(folder.run("blocks %d.png"), folder.run("blocks four.y4m"));

    for number in 0..2 {
        let colour = crate::support::deep_colour_frame(number).to_rgb8();
        folder.save(&format!("{number}.jpg"), colour);
    }
    assert_eq!(
        folder.run("blocks %d.jpg --direction forward"),
        folder.run("blocks 0.jpg 1.jpg")
    );
}

#[test]
fn a_gap_is_named_and_can_be_passed() {
    let folder = Folder::new();
    let expected = folder.run("blocks clip.y4m");
    for (prefix, numbers, message) in [
        ("f", [0, 1, 2, 3, 5, 6], "f004.png is missing"),
        (
            "g",
            [1, 30, 31, 32, 33, 34],
            "g002.png and 27 more are missing",
        ),
        (
            "h",
            [10, 20, 30, 40, 50, 60],
            "h011.png and 44 more are missing",
        ),
    ] {
        for (index, number) in numbers.into_iter().enumerate() {
            folder.save(&format!("{prefix}{number:03}.png"), frame(index));
        }
        let job = format!("blocks {prefix}%03d.png");
        folder.refuses(&job, message);
        let job = format!("{job} --accept-damage");
        assert!(folder.notes(&job).contains(message));
        assert_eq!(folder.run(&job), expected);
    }
}

#[test]
fn a_file_of_another_size_or_a_broken_one_is_named() {
    let folder = Folder::new();
    (0..4).for_each(|number| folder.save(&format!("{number}.png"), frame(number)));
    folder.save("2.png", GrayImage::new(80, 60));
    folder.fails(
        "blocks %d.png",
        "2.png: the size changes from 160x120 to 80x60",
    );
    folder.write("2.png", &folder.read("1.png")[..500]);
    folder.fails("blocks %d.png", "cannot read the image 2.png");
    assert_eq!(folder.rows("blocks %d.png --accept-damage").len(), 300);
}
