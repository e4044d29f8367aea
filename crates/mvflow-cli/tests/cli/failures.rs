//! Files and processes when the disk, a child or a signal ends a job.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use crate::support::{Folder, assert_failure, frame, mono_y4m, succeed};

/// Starts a job that reads standard input, and returns once it is at work.
fn start_feeding(mut command: Command) -> Child {
    let mut child = (command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn()).unwrap();
    // More than the pipe and the reader hold.
    let clip = mono_y4m(vec![frame(0); 20]);
    child.stdin.as_mut().unwrap().write_all(&clip).unwrap();
    child
}

fn signal(name: &str, process: &str) -> bool {
    let script = format!("kill -{name} {process} 2>/dev/null");
    let status = Command::new("sh").args(["-c", &script]).status();
    status.unwrap().success()
}

/// Puts an `ffmpeg` in the folder `bin` that runs `script`, in which `$real` is the real one, and
/// gives the PATH that finds it.
fn wrap_ffmpeg(folder: &Folder, script: &str) -> String {
    let real = succeed(&mut folder.shell("command -v ffmpeg"));
    fs::create_dir_all(folder.path("bin")).unwrap();
    // A shell writes it: a child of another test's thread could inherit our handle, and make the
    // script a busy file.
    let mut write = folder.shell("printf %s \"$1\" > bin/ffmpeg");
    succeed(write.arg(format!("#!/bin/sh\nreal={real}{script}\n")));
    fs::set_permissions(folder.path("bin/ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = std::env::var("PATH").unwrap();
    format!("{}:{path}", folder.path("bin").display())
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_fails_the_job_and_spares_its_other_files() {
    let folder = Folder::new();
    for name in ["full.mp4", "full.mkv", "full.mov", "full.y4m", "full.npy"] {
        symlink("/dev/full", folder.path(name)).unwrap();
        folder.write("old.csv", "precious");
        let job = format!("blocks clip.y4m --out old.csv --out {name}");
        folder.refuses(&job, "No space left on device");
        assert_eq!(folder.read("old.csv"), b"precious");
    }
}

#[test]
fn a_limit_on_file_size_leaves_the_folder_as_it_was() {
    let folder = Folder::new();
    for name in ["old.csv", "old.npy", "old.y4m", "old.mp4"] {
        folder.write(name, "precious");
        let before = folder.names();
        let script = format!("ulimit -c 0; ulimit -f 2; exec $0 blocks clip.y4m --out {name}");
        let output = folder.shell(&script).output().unwrap();
        assert_failure(&output, &format!("cannot write {name}"));
        assert_eq!(folder.read(name), b"precious");
        assert_eq!(folder.names(), before);
    }
}

#[test]
fn an_input_is_never_written_over_however_it_is_spelled() {
    let folder = Folder::new();
    let clip = folder.read("clip.y4m");
    fs::hard_link(folder.path("clip.y4m"), folder.path("hard.y4m")).unwrap();
    folder.save("0.png", frame(0));
    symlink("0.png", folder.path("link.csv")).unwrap();
    for script in [
        "$0 track - --out clip.y4m < clip.y4m",
        "$0 track /dev/stdin --out clip.y4m < clip.y4m",
        "$0 track clip.y4m --out hard.y4m",
        "$0 blocks clip.y4m >> clip.y4m",
        "$0 analyze %d.png --out link.csv",
    ] {
        assert_failure(&folder.shell(script).output().unwrap(), "is an input");
    }
    assert_eq!(folder.read("clip.y4m"), clip);
}

#[test]
fn a_decoder_that_is_stopped_is_not_taken_for_damage() {
    let folder = Folder::new();
    folder.ffmpeg("-i clip.y4m -c:v ffv1 clip.mkv");
    folder.write("old.csv", "precious");
    // Killed, ended as by a signal that it caught, and failed, each after whole or half frames.
    for (end, bytes) in [
        ("kill -KILL $$", 50_000),
        ("exit 255", 200_000),
        ("exit 1", 50_000),
    ] {
        let script = format!(
            "case \"$*\" in *yuv4mpegpipe*) $real \"$@\" > bin/all; head -c {bytes} bin/all; {end};; \
             *) exec $real \"$@\";; esac"
        );
        let mut job = folder.command("blocks clip.mkv --accept-damage --out old.csv");
        let output = job.env("PATH", wrap_ffmpeg(&folder, &script)).output();
        assert_failure(&output.unwrap(), "of the video clip.mkv: ffmpeg");
        assert_eq!(folder.read("old.csv"), b"precious");
    }
}

#[test]
fn several_outputs_take_their_places_together_or_not_at_all() {
    let folder = Folder::new();
    folder.write("old.csv", "precious");
    let too_long = "x".repeat(300);
    let job = format!("blocks clip.y4m --out old.csv --out {too_long}.npy");
    folder.refuses(&job, "cannot write xxx");
    symlink("old.csv", folder.path("same.npy")).unwrap();
    let job = "blocks clip.y4m --out old.csv --out same.npy";
    folder.refuses(job, "are the same file");

    // The last one's place is taken while the job runs.
    let child =
        start_feeding(folder.command("blocks - --out old.csv --out new.npy --out late.y4m"));
    fs::create_dir(folder.path("late.y4m")).unwrap();
    assert_failure(&child.wait_with_output().unwrap(), "cannot write late.y4m");
    assert_eq!(folder.read("old.csv"), b"precious");
    let rest = ["clip.y4m", "late.y4m", "old.csv", "same.npy"];
    assert_eq!(folder.names()[3..], rest);

    folder.run("blocks clip.y4m --out old.csv --out new.npy");
    assert!(folder.read("old.csv").starts_with(b"frame,"));
    assert_eq!(folder.names().len(), 8);
}

#[test]
fn a_dangling_link_stays_and_its_target_is_written() {
    let folder = Folder::new();
    fs::create_dir(folder.path("sub")).unwrap();
    for (link, target) in [
        ("first.csv", "sub/second.csv"),
        ("sub/second.csv", "target.csv"),
        ("astray.csv", "nowhere/target.csv"),
        ("loop.csv", "loop.csv"),
    ] {
        symlink(target, folder.path(link)).unwrap();
    }
    folder.run("corners a.png --out first.csv");
    assert!(folder.read("sub/target.csv").starts_with(b"x,y,score"));
    folder.refuses("corners a.png --out astray.csv", "there is no folder");
    folder.refuses("corners a.png --out loop.csv", "cannot write loop.csv");
    let links = ["first.csv", "sub/second.csv", "astray.csv", "loop.csv"];
    assert!(links.iter().all(|link| folder.path(link).is_symlink()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_leaves_no_file_and_no_process() {
    let folder = Folder::new();
    let path = wrap_ffmpeg(&folder, "echo $$ > bin/pid; exec $real \"$@\"");
    folder.write("old.mp4", "precious");
    let before = folder.names();
    for name in ["HUP", "INT", "QUIT", "TERM", "USR1", "XCPU"] {
        // Whoever started the tests may have had some of these ignored.
        let mut job = folder
            .shell("ulimit -c 0; exec env --default-signal $0 blocks - --out v.csv --out old.mp4");
        job.env("PATH", &path);
        let mut child = start_feeding(job);
        let _input = child.stdin.take();
        assert_ne!(folder.names(), before);
        assert!(signal(name, &child.id().to_string()));
        assert!(child.wait().unwrap().signal().is_some(), "{name}");
        assert_eq!(folder.names(), before, "{name}");
        assert_eq!(folder.read("old.mp4"), b"precious");
        let encoder = String::from_utf8(folder.read("bin/pid")).unwrap();
        assert!(!signal("0", encoder.trim()), "{name}");
    }
}

#[test]
fn a_signal_that_the_caller_ignores_does_not_end_the_job() {
    let folder = Folder::new();
    for name in ["INT", "HUP"] {
        let job = format!("trap '' {name}; exec $0 blocks - --block 16 --out v.csv");
        let mut child = start_feeding(folder.shell(&job));
        assert!(signal(name, &child.id().to_string()));
        assert!(child.wait().unwrap().success(), "{name}");
        let rows = std::io::read_to_string(File::open(folder.path("v.csv")).unwrap());
        assert_eq!(rows.unwrap().lines().count(), 1 + 19 * 80);
    }
}
