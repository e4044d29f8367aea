//! Help, completions, devices, the demo and the self-test.

use crate::support::{Folder, assert_failure, succeed};

const JOBS: [&str; 7] = [
    "demo", "pyramid", "blocks", "track", "corners", "analyze", "selftest",
];

#[test]
fn help_has_examples_and_completions_know_every_job() {
    let folder = Folder::new();
    let script = folder.run("completions bash");
    assert!(script.contains("reflect101 reflect replicate wrap"));
    for job in JOBS {
        assert!(script.contains(job));
        let help = folder.run(&format!("{job} --help"));
        assert!(
            help.contains(&format!("Examples:\n  mvflow {job}")),
            "{help}"
        );
    }
}

#[test]
fn without_an_adapter_auto_takes_the_cpu_and_wgpu_fails() {
    let folder = Folder::new();
    assert!(folder.run("devices").contains("--backend auto takes CPU"));
    folder.refuses(
        "corners a.png --backend wgpu",
        "the wgpu back end is not available",
    );
    let output = folder
        .command("track a.png b.png --backend vme")
        .output()
        .unwrap();
    assert_failure(&output, "the vme back end");
}

#[test]
fn wgpu_writes_the_same_rows_as_the_cpu() {
    let folder = Folder::new();
    for job in ["blocks clip.y4m", "track clip.y4m --max 20"] {
        let mut on_wgpu = folder.command(&format!("{job} --backend wgpu"));
        let on_cpu = folder.run(&format!("{job} --backend cpu"));
        assert_eq!(succeed(on_wgpu.env_remove("WGPU_BACKEND")), on_cpu);
    }
}

#[test]
fn the_self_test_never_compares_the_cpu_with_itself() {
    let folder = Folder::new();
    folder.refuses("selftest --backend cpu", "the CPU with itself");
    folder.refuses("selftest --backend auto", "wgpu back end is not available");
}

#[test]
fn an_adapter_is_chosen_by_its_name() {
    let folder = Folder::new();
    let with_adapters = |line: &str| {
        let mut command = folder.command(line);
        command.env_remove("WGPU_BACKEND");
        command
    };
    let devices = succeed(&mut with_adapters("devices"));
    let listed = devices
        .lines()
        .find(|line| line.starts_with("wgpu"))
        .unwrap();
    let name = listed.split_whitespace().nth(2).unwrap();
    let output = with_adapters(&format!("corners a.png --adapter {name}")).output();
    assert!(String::from_utf8_lossy(&output.unwrap().stderr).contains(&format!("s on {name}")));
    for job in ["corners a.png", "selftest"] {
        let output = with_adapters(&format!("{job} --adapter absent")).output();
        assert_failure(&output.unwrap(), "absent");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_bare_or_cramped_environment_is_no_trouble() {
    let folder = Folder::new();
    let expected = folder.run("blocks clip.y4m");
    let mut cramped = folder.shell("ulimit -v 2000000; exec $0 blocks clip.y4m --backend cpu");
    assert_eq!(succeed(cramped.env("RAYON_NUM_THREADS", "4096")), expected);

    let mut bare = folder.command("devices");
    let output = bare
        .env_remove("WGPU_BACKEND")
        .env_remove("XDG_RUNTIME_DIR")
        .output()
        .unwrap();
    assert!(output.status.success());
    assert!(!String::from_utf8_lossy(&output.stderr).contains("XDG_RUNTIME_DIR"));
}

#[test]
#[ignore = "needs Mesa's RADV driver, which then offers a GPU that cannot be opened"]
fn a_gpu_that_does_not_open_is_named_and_passed_over() {
    let folder = Folder::new();
    // A pipe's length is unknown, so the job does not count as small.
    let mut job = folder.shell("cat clip.y4m | $0 blocks -");
    job.env("WGPU_BACKEND", "vulkan")
        .env("RADV_FORCE_FAMILY", "navi21")
        .env_remove("WGPU_ADAPTER_NAME")
        .env_remove("VK_DRIVER_FILES")
        .env_remove("VK_ICD_FILENAMES");
    let output = job.output().unwrap();
    let notes = String::from_utf8_lossy(&output.stderr);
    assert!(
        notes.contains("was passed over: it did not open"),
        "{notes}"
    );
    assert!(output.status.success());
    assert_eq!(output.stdout, folder.run("blocks clip.y4m").as_bytes());

    // A small job does not try the GPU at all.
    let mut small = folder.command("blocks clip.y4m");
    small
        .env("WGPU_BACKEND", "vulkan")
        .env("RADV_FORCE_FAMILY", "navi21");
    let notes = small.output().unwrap().stderr;
    assert!(!String::from_utf8_lossy(&notes).contains("passed over"));
}

#[test]
fn the_demo_recovers_its_motion_and_draws_it() {
    let folder = Folder::new();
    let report = folder.run("demo --out pictures");
    for job in [
        "blocks, prediction",
        "blocks, motion",
        "track, classic",
        "track, robust",
    ] {
        let line = report
            .lines()
            .find_map(|line| line.strip_prefix(job))
            .unwrap();
        let words = line.split([' ', '%']);
        let figures: Vec<f64> = words.filter_map(|word| word.parse().ok()).collect();
        assert!(figures[1] < 0.3 && figures[2] > 80.0, "{report}");
    }
    let frame = folder.image("pictures/a.png");
    for name in ["b", "blocks", "wheel", "tracks"] {
        let picture = folder.image(&format!("pictures/{name}.png"));
        assert_eq!(picture.width(), frame.width());
        assert_ne!(picture, frame);
    }
}

#[test]
fn flags_that_cannot_apply_are_refused() {
    let folder = Folder::new();
    folder.write("p.csv", "x,y\n1,2\n");
    for (line, message) in [
        (
            "blocks a.png b.png --range 4,4",
            "--range needs --search exhaustive",
        ),
        (
            "blocks a.png b.png --preset motion --search diamond",
            "--search does not apply",
        ),
        (
            "blocks a.png b.png --preset motion --lambda 0",
            "--lambda does not apply",
        ),
        (
            "blocks a.png b.png --partitions --block 8",
            "--block must be 16",
        ),
        ("blocks a.png b.png --shapes 8x8", "--partitions"),
        (
            "blocks a.png b.png --partitions --shapes 8x8 --penalties 4x4=1",
            "leaves out",
        ),
        ("blocks a.png b.png --cost-centre 1,1", "--cost-table"),
        (
            "blocks a.png b.png --lambda 1 --cost-centre 1,1",
            "cannot be used with",
        ),
        (
            "blocks a.png b.png --direction both",
            "--direction is for a video",
        ),
        ("blocks a.png b.png --temporal", "--temporal is for a video"),
        (
            "blocks a.png b.png --accept-damage",
            "--accept-damage is for a video",
        ),
        ("blocks a.png b.png --wheel", "--wheel needs a picture"),
        (
            "blocks a.png b.png --out x.mp4",
            "must end in .csv, .flo, .npy, .png",
        ),
        (
            "blocks a.png b.png --out x.csv --out y.csv",
            "one file of each kind",
        ),
        (
            "blocks clip.y4m --out x.flo",
            "must end in .csv, .npy, .y4m",
        ),
        (
            "blocks clip.y4m --direction both --out x.npy",
            "does not fit",
        ),
        ("blocks a.png", "a single image"),
        (
            "track a.png b.png --points p.csv --max 5",
            "--max is for detecting corners",
        ),
        ("track a.png b.png --guesses p.csv", "--points"),
        (
            "track a.png b.png --no-top-up",
            "--no-top-up is for a video",
        ),
        (
            "track clip.y4m --points p.csv --guesses p.csv",
            "--guesses is for two images",
        ),
        (
            "track a.png b.png --crowding 5",
            "--crowding is for a video",
        ),
    ] {
        folder.refuses(line, message);
    }
}

#[test]
fn impossible_values_are_refused_with_what_is_accepted() {
    let folder = Folder::new();
    for (line, message) in [
        ("blocks a.png b.png --block 5", "4, 8, 16"),
        (
            "blocks a.png b.png --search exhaustive --range 16",
            "such as 16,12",
        ),
        (
            "blocks a.png b.png --search exhaustive --range=-4,4",
            "such as 16,12",
        ),
        (
            "blocks a.png b.png --search exhaustive --range 4:2,1",
            "is 2, but must be 4 to",
        ),
        (
            "blocks a.png b.png --search exhaustive --range 999,1",
            "is -999",
        ),
        ("blocks a.png b.png --lambda 99999", "lambda is 99999"),
        (
            "blocks a.png b.png --cost-table 1,2,3",
            "eight whole numbers",
        ),
        (
            "blocks a.png b.png --full-scale nan --out x.png",
            "--full-scale is NaN",
        ),
        ("track a.png b.png --window 2", "is 2, but must be 3 to 63"),
        ("track a.png b.png --window 9x", "such as 15x9"),
        ("corners a.png --quality -1", "quality is -1"),
        ("pyramid a.png --levels 0 --out levels", "1..=14"),
    ] {
        folder.refuses(line, message);
    }
}
