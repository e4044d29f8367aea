//! Checking a device against the CPU twins.

use std::fmt::{self, Debug};

use crate::*;

/// Odd, and large enough for several workgroups and pyramid levels.
const SIZE: Size = Size::new(211, 139);

/// What [`self_test`] found. Its `Display` is fit for a bug report.
#[derive(Clone, Debug)]
pub struct SelfTest {
    device: DeviceInfo,
    /// Each check's name, and what went wrong if anything did.
    checks: Vec<(&'static str, Option<String>)>,
}

impl SelfTest {
    /// Whether every check passed.
    pub fn passed(&self) -> bool {
        self.checks.iter().all(|(_, fault)| fault.is_none())
    }
}

impl fmt::Display for SelfTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use std::env::consts::{ARCH, OS};

        writeln!(f, "mvflow {} on {OS} {ARCH}", env!("CARGO_PKG_VERSION"))?;
        writeln!(f, "device: {}", self.device)?;
        for (name, fault) in &self.checks {
            match fault {
                None => writeln!(f, "ok      {name}")?,
                Some(fault) => writeln!(f, "FAILED  {name}: {fault}")?,
            }
        }
        let failed = self
            .checks
            .iter()
            .filter(|(_, fault)| fault.is_some())
            .count();
        write!(f, "{} passed, {failed} failed", self.checks.len() - failed)
    }
}

/// Runs every kernel on small frames, and compares each result with its CPU twin's, bit for bit.
///
/// This takes seconds, nearly all of them in the driver's shader compiler. Every back end must also
/// find a known motion, and that is all that is asked of VME, whose bits are its own.
///
/// ```
/// let context = mvflow::Context::new(mvflow::Backend::Auto)?;
/// let report = mvflow::self_test(&context);
/// assert!(report.passed(), "{report}");
/// # Ok::<(), mvflow::Error>(())
/// ```
pub fn self_test(context: &Context) -> SelfTest {
    let mut checks = Vec::new();
    if let Err(error) = run_checks(context, &mut checks) {
        checks.push(("set-up", Some(error.to_string())));
    }
    SelfTest {
        device: context.device().clone(),
        checks,
    }
}

fn run_checks(context: &Context, checks: &mut Vec<(&'static str, Option<String>)>) -> Result<()> {
    let (a, b) = (texture(0, 0)?, texture(3, -2)?);
    checks.push(("known motion", known_motion_fault(context, &a, &b)));
    if context.device().backend == Backend::Vme {
        return Ok(());
    }
    let mut twins = Twins {
        context,
        twin: Context::new(Backend::Cpu)?,
        checks,
    };

    twins.compare("pyramid", |on| Ok(pixels(on.reduce_frame(&a, 6)?)));
    let deep: Vec<u16> = (a.pixels().iter())
        .flat_map(|&grey| [u16::from(grey) * 257; 3])
        .collect();
    twins.compare("16-bit colour pyramid", |on| {
        on.reduce(Image::new(&deep, SIZE, 3)?, &PyramidSettings::default())
    });

    let mut lookahead = SearchSettings::prediction();
    (lookahead.block, lookahead.half_size, lookahead.metric) = (BlockSize::B16, true, Metric::Haar);
    let mut partitions = SearchSettings::portable();
    partitions.partitions = Some(Partitions::default());
    for (name, settings) in [
        ("diamond search", SearchSettings::prediction()),
        ("half-size Haar search", lookahead),
        ("exhaustive search", SearchSettings::portable()),
        ("partitions", partitions),
        ("true motion", SearchSettings::motion()),
    ] {
        twins.compare(name, |on| on.search_blocks(&a, &b, &settings));
    }
    let field = twins
        .twin
        .search_blocks(&b, &a, &SearchSettings::prediction())?;
    twins.compare("compensation", |on| {
        Ok(on.compensate(&a, &field)?.into_pixels())
    });

    let points: Vec<_> = (0..100)
        .map(|n| Point::new(n as f32 * 2.13, (n * 37 % 139) as f32))
        .collect();
    twins.compare("classic tracking", |on| {
        on.track_points(&a, &b, &points, &TrackSettings::classic())
    });
    twins.compare("robust tracking", |on| {
        on.track_points(&a, &b, &points, &TrackSettings::robust())
    });
    twins.compare("corners", |on| {
        on.detect_corners(&a, &CornerSettings::default())
    });
    twins.compare("video tracking", |on| {
        let mut stream = on.track_stream(SIZE, &TrackStreamSettings::default())?;
        Ok([
            stream.push(&a)?,
            stream.push(&b)?,
            stream.push(&a)?,
            stream.receive()?,
            stream.receive()?,
        ])
    });
    Ok(())
}

struct Twins<'a> {
    context: &'a Context,
    twin: Context,
    checks: &'a mut Vec<(&'static str, Option<String>)>,
}

impl Twins<'_> {
    fn compare<T: Debug + PartialEq>(
        &mut self,
        name: &'static str,
        job: impl Fn(&Context) -> Result<T>,
    ) {
        let fault = match (job(self.context), job(&self.twin)) {
            (Ok(found), Ok(expected)) => {
                (found != expected).then(|| first_difference(&found, &expected))
            }
            (Err(error), _) | (_, Err(error)) => Some(error.to_string()),
        };
        self.checks.push((name, fault));
    }
}

fn first_difference(found: &impl Debug, expected: &impl Debug) -> String {
    let (found, expected) = (format!("{found:#?}"), format!("{expected:#?}"));
    let mut lines = found
        .lines()
        .map(str::trim)
        .zip(expected.lines().map(str::trim))
        .enumerate();
    match lines.find(|(_, (found, expected))| found != expected) {
        Some((line, (found, expected))) => {
            format!("line {line} of the result is `{found}`, not `{expected}`")
        }
        None => "the result differs from the twin's".to_owned(),
    }
}

/// A plane's `Debug` hides its pixels, and with them the difference.
fn pixels(planes: Vec<PlaneBuf>) -> Vec<Vec<u8>> {
    planes.into_iter().map(PlaneBuf::into_pixels).collect()
}

fn known_motion_fault(context: &Context, a: &PlaneBuf, b: &PlaneBuf) -> Option<String> {
    let expected = MotionVector::new(12, -8);
    let field = match context.search_blocks(a, b, &SearchSettings::portable()) {
        Ok(field) => field,
        Err(error) => return Some(error.to_string()),
    };
    let inner = |block: &Block| {
        (16..SIZE.width - 32).contains(&block.x) && (16..SIZE.height - 32).contains(&block.y)
    };
    let wrong = field
        .blocks()
        .filter(inner)
        .find(|block| block.vector != expected)?;
    Some(format!("{wrong:?} should have {expected:?}"))
}

/// Random tiles of three sizes, moved by `dx`, `dy`. All integers, so the same on every host.
fn texture(dx: i32, dy: i32) -> Result<PlaneBuf> {
    PlaneBuf::from_fn(SIZE, |x, y| {
        let (x, y) = ((x as i32 + 64 - dx) as u32, (y as i32 + 64 - dy) as u32);
        let tile = |side: u32| {
            let mixed = (x / side).wrapping_mul(0x9e37_79b1) ^ (y / side).wrapping_mul(0x85eb_ca6b);
            (mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d) >> 24
        };
        ((tile(2) + tile(7) + tile(19)) / 3) as u8
    })
}
