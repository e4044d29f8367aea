//! `--stretch`, and the warning that asks for it.

use crate::support::{CLIP_FRAMES, Folder, HEIGHT, STEP, WIDTH, deep_frame};

/// Saves the clip as `0.png` onwards and as `deep.y4m`, with `widen` of a frame's number and a grey.
fn save_deep(folder: &Folder, bits: u32, widen: impl Fn(usize, u16) -> u16) {
    let mut video = format!("YUV4MPEG2 W{WIDTH} H{HEIGHT} Cmono{bits}\n").into_bytes();
    for number in 0..CLIP_FRAMES {
        let frame = deep_frame(number, |grey| widen(number, grey));
        video.extend(b"FRAME\n");
        video.extend(frame.iter().flat_map(|sample| sample.to_le_bytes()));
        folder.save(&format!("{number}.png"), frame);
    }
    folder.write("deep.y4m", video);
}

#[test]
fn stated_levels_give_the_result_of_the_plain_grey_in_every_job() {
    let folder = Folder::new();
    save_deep(&folder, 16, |_, grey| 2 * grey + 100);
    for (deep, plain) in [
        ("corners 0.png", "corners a.png"),
        ("blocks 0.png 1.png", "blocks a.png b.png"),
        ("track 0.png 1.png", "track a.png b.png"),
        ("blocks deep.y4m", "blocks clip.y4m"),
        ("analyze %d.png", "analyze clip.y4m"),
    ] {
        let stretched = folder.run(&format!("{deep} --stretch 100:610"));
        assert_eq!(stretched, folder.run(plain), "{deep}");
    }
    folder.run("pyramid 0.png --grey --stretch 100:610 --levels 1 --out deep");
    folder.run("pyramid a.png --levels 1 --out plain");
    assert_eq!(
        folder.read("deep/level1.png"),
        folder.read("plain/level1.png")
    );
}

#[test]
fn narrow_samples_are_warned_of_and_auto_recovers_their_motion() {
    let folder = Folder::new();
    // A 12-bit camera, a thermal one, and a dim 12-bit video.
    for (bits, gain, black) in [(16, 16, 0), (16, 1, 30_000), (12, 1, 256)] {
        save_deep(&folder, bits, |_, grey| gain * grey + black);
        for job in ["blocks 0.png 1.png", "blocks deep.y4m --direction forward"] {
            assert!(folder.notes(job).contains("add --stretch auto"), "{job}");
            let rows = folder.rows(&format!("{job} --stretch auto"));
            assert!(rows.share_moving(STEP) > 0.75, "{job}");
        }
    }
}

#[test]
fn a_video_that_fades_in_is_not_warned_of_and_auto_follows_it() {
    let folder = Folder::new();
    save_deep(
        &folder,
        12,
        |number, grey| if number < 2 { grey } else { 16 * grey },
    );
    assert!(!folder.notes("blocks deep.y4m").contains("--stretch"));
    let job = "blocks deep.y4m --direction forward --stretch auto";
    assert!(folder.notes(job).contains("had to widen"));
    let vectors = folder.rows(job).values(["dx", "dy"]);
    assert!(vectors[600..].iter().filter(|&&v| v == STEP).count() > 700);
}

#[test]
fn levels_that_cannot_apply_are_refused() {
    let folder = Folder::new();
    for (line, message) in [
        ("corners a.png --stretch 100", "such as 100:4095"),
        ("corners a.png --stretch 9:9", "above the black level"),
        ("corners a.png --stretch 0:4095", "at most 255 for 8 bits"),
        ("blocks clip.y4m --stretch 0:4095", "at most 255 for 8 bits"),
        (
            "pyramid a.png --levels 1 --out . --stretch auto",
            "needs --grey",
        ),
    ] {
        folder.fails(line, message);
    }
}
