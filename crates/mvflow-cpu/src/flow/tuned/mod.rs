//! Dense flow's steps with AVX2 or NEON. Each equals the plain twin of its name, which says what is
//! computed and why. Unless a file says otherwise, the lanes are the eight pixels of a cell's row.
//!
//! With AVX2 at 1080p, these steps are three times as fast as the plain twins compiled for AVX2.

mod candidates;
mod cell;
mod choose;
mod confirm;
mod median;
mod render;

pub(super) use self::choose::cells;
pub(super) use self::confirm::confirm_cell;
pub(super) use self::render::render_rows;

const _: () = assert!(super::cell::SIDE == crate::simd::LANES);

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use mvflow_core::flow::FlowSettings;
    use mvflow_core::search::Direction;

    use crate::flow::estimate_with;
    use crate::motion::tuned::pictures::pairs;
    use crate::pyramid::Pyramid;
    use crate::simd::Simd;

    #[test]
    fn the_tuned_flow_equals_the_plain() {
        let simd = Simd::detect().expect("this test needs AVX2 or NEON");
        for (name, frames) in pairs() {
            let [a, b] = frames.map(Pyramid::owning);
            let [tuned, plain] = [Some(simd), None].map(|simd| {
                estimate_with(simd, [&a, &b], &FlowSettings::fast(), Direction::Both).unwrap()
            });
            assert!(tuned == plain, "{name}");
        }
    }
}
