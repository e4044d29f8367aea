//! What the process sets up before any job.

use std::{env, thread};

use anyhow::{Context, Result};

/// Must be called before any thread is started.
pub fn prepare_process() -> Result<()> {
    #[cfg(target_os = "linux")]
    rule_out_wayland();
    #[cfg(unix)]
    crate::cleanup::watch_signals().context("cannot watch for signals")?;
    start_thread_pool()
}

/// Graphics drivers look for a Wayland display, and print an error if the variable that names its
/// folder is missing, as it is in a container. A folder that cannot hold a display keeps them quiet.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn rule_out_wayland() {
    const FOLDER: &str = "XDG_RUNTIME_DIR";
    if !env::var_os(FOLDER).is_some_and(|path| std::path::Path::new(&path).is_absolute()) {
        // SAFETY: the process has one thread, so nothing reads the environment meanwhile.
        unsafe { env::set_var(FOLDER, "/dev/null") };
    }
}

/// Left to itself, rayon starts as many threads as it is told to, and panics if one fails.
fn start_thread_pool() -> Result<()> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let limit = (env::var("RAYON_NUM_THREADS").ok())
        .and_then(|limit| limit.parse().ok())
        .filter(|&limit| limit > 0);
    let threads = cores.min(limit.unwrap_or(cores));
    (rayon::ThreadPoolBuilder::new().num_threads(threads))
        .build_global()
        .with_context(|| format!("cannot start {threads} threads; RAYON_NUM_THREADS sets fewer"))
}

/// Starts a thread. Unlike `thread::spawn`, it gives an error when the system has none to spare.
pub fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<thread::JoinHandle<T>> {
    (thread::Builder::new().name(name.to_owned()).spawn(work)).context("cannot start a thread")
}

/// Waits for a thread, and passes its panic on.
pub fn join<T>(thread: thread::JoinHandle<T>) -> T {
    (thread.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
