//! Output files and pipes, when things go wrong.

use std::io::Read;
use std::process::Stdio;

use crate::support::{Folder, assert_failure, frame, mono_y4m};

#[test]
fn a_failed_job_leaves_the_folder_as_it_was() {
    let folder = Folder::new();
    let clip = folder.read("clip.y4m");
    folder.write("cut.y4m", &clip[..clip.len() - 1]);
    for (job, name) in [
        ("blocks cut.y4m", "old.csv"),
        ("blocks cut.y4m", "old.npy"),
        ("blocks cut.y4m", "old.mp4"),
        ("track cut.y4m", "old.y4m"),
        ("analyze cut.y4m", "old.svg"),
        ("blocks a.png missing.png", "old.flo"),
        ("corners a.png --mask missing.png", "old.png"),
    ] {
        folder.write(name, "precious");
        let before = folder.names();
        folder.refuses(&format!("{job} --out {name}"), "cannot read");
        assert_eq!(folder.read(name), b"precious");
        assert_eq!(folder.names(), before);
    }
}

#[test]
fn a_pyramid_that_cannot_be_written_whole_replaces_no_level() {
    let folder = Folder::new();
    folder.write("level1.png", "precious");
    std::fs::create_dir(folder.path("level2.png")).unwrap();
    folder.refuses("pyramid a.png --levels 2 --out .", "level2.png");
    assert_eq!(folder.read("level1.png"), b"precious");
}

#[test]
fn bad_destinations_are_refused() {
    let folder = Folder::new();
    folder.refuses("corners a.png --out nowhere/c.csv", "there is no folder");
    folder.refuses("blocks a.png b.png --out ./b.png", "b.png is an input");
    folder.refuses("track clip.y4m --out clip.y4m", "clip.y4m is an input");
}

#[test]
fn a_closed_pipe_ends_the_job_quietly() {
    let folder = Folder::new();
    // More rows than a pipe holds, so that the program is still writing when it closes.
    folder.write("long.y4m", mono_y4m(vec![frame(0); 60]));
    let mut command = folder.command("blocks long.y4m --block 4");
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdout
        .take()
        .unwrap()
        .read_exact(&mut [0; 100])
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_a_failure() {
    let full = std::fs::File::options()
        .write(true)
        .open("/dev/full")
        .unwrap();
    let output = Folder::new()
        .command("corners a.png")
        .stdout(full)
        .output()
        .unwrap();
    assert_failure(&output, "cannot write to standard output");
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions_and_its_link() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    let mode = |name| {
        fs::metadata(folder.path(name))
            .unwrap()
            .permissions()
            .mode()
            & 0o777
    };
    folder.run("corners a.png --out target.csv");
    assert_eq!(mode("target.csv"), mode("a.png"));
    fs::set_permissions(folder.path("target.csv"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("target.csv", folder.path("link.csv")).unwrap();
    folder.run("track a.png b.png --out link.csv");
    assert!(folder.read("target.csv").starts_with(b"frame,id"));
    assert!(folder.path("link.csv").is_symlink());
    assert_eq!(mode("target.csv"), 0o640);
}

#[test]
fn a_folder_made_for_a_job_that_fails_is_removed() {
    let folder = Folder::new();
    let before = folder.names();
    let too_long = "x".repeat(300);
    folder.refuses(
        &format!("pyramid a.png --levels 1 --out new/{too_long}"),
        "cannot create",
    );
    assert_eq!(folder.names(), before);
}
