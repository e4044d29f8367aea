//! `mvflow interpolate`, `denoise` and `stabilise`.

use std::fs::File;

use crate::support::{CLIP_FRAMES, Folder, frame, succeed};

const JOBS: [&str; 3] = ["interpolate --factor 2", "denoise --radius 1", "stabilize"];

fn frames(bytes: &[u8]) -> Vec<Vec<u8>> {
    let mut video = y4m::decode(bytes).unwrap();
    std::iter::from_fn(|| Some(video.read_frame().ok()?.get_y_plane().to_vec())).collect()
}

fn times(folder: &Folder, name: &str) -> Vec<f64> {
    let times = folder.probe(name, "v", "frame=pts_time");
    times.iter().map(|time| time.parse().unwrap()).collect()
}

#[test]
fn a_factor_keeps_the_originals_and_a_rate_or_slow_motion_sets_the_header() {
    let folder = Folder::new();
    for (flags, rate, count) in [
        ("--factor 3", "F75:1", 16),
        ("--factor 3 --slow", "F25:1", 16),
        ("--fps 59.94", "F60000:1001", 13),
        ("--fps 10", "F10:1", 3),
    ] {
        folder.run(&format!("interpolate clip.y4m {flags} --out new.y4m"));
        let bytes = folder.read("new.y4m");
        assert!(
            String::from_utf8_lossy(&bytes[..80]).contains(rate),
            "{flags}"
        );
        let made = frames(&bytes);
        assert_eq!(made.len(), count, "{flags}");
        let originals = if count == 16 { CLIP_FRAMES } else { 1 };
        assert!(
            (0..originals).all(|number| made[3 * number] == *frame(number)),
            "{flags}"
        );
    }
}

#[test]
fn a_pipe_gives_what_files_do() {
    let folder = Folder::new();
    for job in JOBS {
        folder.run(&format!("{job} clip.y4m --out new.y4m"));
        let mut command = folder.command(&format!("{job} - --out -"));
        command.stdin(File::open(folder.path("clip.y4m")).unwrap());
        succeed(command.stdout(File::create(folder.path("piped.y4m")).unwrap()));
        assert_eq!(folder.read("piped.y4m"), folder.read("new.y4m"), "{job}");
    }
}

#[test]
fn deep_video_of_an_odd_size_keeps_its_samples_and_tags() {
    let folder = Folder::new();
    let entries = "stream=width,height,pix_fmt,sample_aspect_ratio,color_range,color_space,color_transfer,color_primaries,chroma_location";
    for (job, format) in JOBS
        .into_iter()
        .zip(["yuv420p10le", "yuv422p12le", "yuv444p16le"])
    {
        folder.ffmpeg(&format!(
            "-i clip.y4m -vf scale=75:51,setsar=4/3 -pix_fmt {format} -color_range tv -colorspace bt2020nc \
             -color_primaries bt2020 -color_trc smpte2084 -chroma_sample_location topleft -c:v ffv1 deep.mkv"
        ));
        folder.run(&format!("{job} deep.mkv --codec ffv1 --out new.mkv"));
        assert_eq!(
            folder.probe("new.mkv", "v", entries),
            folder.probe("deep.mkv", "v", entries),
            "{job}"
        );
    }
    folder.run("denoise deep.mkv --sigma 0 --codec ffv1 --out same.mkv");
    folder
        .ffmpeg("-i deep.mkv -i same.mkv -map 0 -f rawvideo deep.raw -map 1 -f rawvideo same.raw");
    assert!(folder.read("deep.raw") == folder.read("same.raw"));
}

#[test]
fn a_variable_frame_rate_and_the_sound_stay_in_step() {
    let folder = Folder::new();
    folder.ffmpeg("-i clip.y4m -f lavfi -i sine=d=0.7 -vf setpts=(N*N+N)/50/TB -vsync passthrough -pix_fmt yuv420p varied.mp4");
    let source = times(&folder, "varied.mp4");
    for (job, step) in JOBS.into_iter().zip([2, 1, 1]) {
        folder.run(&format!("{job} varied.mp4 --crf 30 --out new.mp4"));
        let made = times(&folder, "new.mp4");
        assert_eq!(made.len(), step * (source.len() - 1) + 1, "{job}");
        let is_in_step = made
            .iter()
            .step_by(step)
            .zip(&source)
            .all(|(made, source)| (made - source).abs() < 0.002);
        assert!(is_in_step, "{job}: {made:?}, not {source:?}");
        let sound = |name| folder.probe(name, "a", "packet=pts_time,size");
        assert_eq!(sound("new.mp4"), sound("varied.mp4"), "{job}");
    }
}

#[test]
fn what_cannot_work_is_refused_and_leaves_no_file() {
    let folder = Folder::new();
    folder.ffmpeg("-i clip.y4m -vf setfield=tff fields.y4m");
    let before = folder.names();
    for (line, cause) in [
        ("interpolate clip.y4m", "--factor"),
        ("interpolate clip.y4m --factor 0", "1 to 64"),
        ("interpolate clip.y4m --fps 9000", "64 times"),
        ("denoise clip.y4m --sigma -1", "sigma is -1"),
        ("denoise clip.y4m --radius 8", "1 to 7"),
        ("stabilise clip.y4m --max-zoom 0.9", "1 to 2"),
        ("stabilise clip.y4m --crf 20", "--crf"),
        ("denoise fields.y4m", "bwdif"),
    ] {
        folder.refuses(&format!("{line} --out new.y4m"), cause);
    }
    folder.refuses("denoise clip.y4m --out ./clip.y4m", "clip.y4m");
    assert_eq!(folder.names(), before);
}
