//! Leaves no file or process behind, however the program ends.
//!
//! A signal runs no destructors, and neither does a thread that is still at work when `main`
//! returns. So whatever must not outlive the program is also listed here.

use std::fs;
use std::path::PathBuf;
use std::process::Child;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

static LEFTOVERS: Mutex<Leftovers> = Mutex::new(Leftovers {
    children: Vec::new(),
    files: Vec::new(),
    folders: Vec::new(),
});

/// Set by the signal handler itself, which is sooner than the thread that cleans up can wake.
static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// What is removed when the program ends.
pub struct Leftovers {
    pub children: Vec<Arc<Mutex<Child>>>,
    /// Temporary files.
    pub files: Vec<PathBuf>,
    /// Folders made for output, outermost first. Only empty ones are removed.
    pub folders: Vec<PathBuf>,
}

/// Locks the list. A signal waits for the lock, so hold it from making a thing to listing it, and
/// across steps that must not be parted.
pub fn leftovers() -> MutexGuard<'static, Leftovers> {
    lock(&LEFTOVERS)
}

/// Locks a mutex whose contents stay valid through a panic.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether a signal is about to end the program.
pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}

impl Leftovers {
    /// Failures are ignored: most of what is listed has ended or been moved by now.
    pub fn remove(&mut self) {
        // Children go first, or an encoder that is just starting would create its file again.
        for child in self.children.drain(..) {
            stop(&child);
        }
        for file in self.files.drain(..) {
            fs::remove_file(file).ok();
        }
        for folder in self.folders.drain(..).rev() {
            fs::remove_dir(folder).ok();
        }
    }
}

/// Ends a child process, unless it has ended.
pub fn stop(child: &Mutex<Child>) {
    let mut child = lock(child);
    child.kill().ok();
    child.wait().ok();
}

/// Makes every signal that asks the program to end clean up first.
#[cfg(unix)]
pub fn watch_signals() -> anyhow::Result<()> {
    use signal_hook::consts::{
        SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGVTALRM, SIGXCPU, SIGXFSZ,
    };

    // Once this is caught, a write past `ulimit -f` fails as one to a full disk does.
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    let mut ending = vec![
        SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGVTALRM, SIGXCPU,
    ];
    ending.retain(|&signal| !is_ignored(signal));
    let mut signals = signal_hook::iterator::Signals::new(&ending)?;
    for &signal in &ending {
        signal_hook::flag::register(signal, Arc::clone(&INTERRUPTED))?;
    }
    crate::startup::spawn("signals", move || {
        for signal in signals.forever() {
            let mut leftovers = leftovers();
            leftovers.remove();
            signal_hook::low_level::emulate_default_handler(signal).ok();
        }
    })?;
    Ok(())
}

/// Whether the parent had the signal ignored, as `nohup` and a script's `&` do.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
