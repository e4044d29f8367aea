//! Tests that need a particular OpenCL installation, which `scripts/check-vme.sh` gives each.

mod capture;
mod hardware;
mod refusals;
mod unavailable;

use mvflow_core::search::{
    BlockField, BlockSearch, BlockSize, Metric, MotionVector, SearchRequest, SearchSettings,
    SearchWindow, Subpel,
};
use mvflow_core::{PlaneBuf, Size};

use crate::Vme;
use crate::discovery::{self, Interface, VmeDevice};

const BLOCKS: [BlockSize; 3] = [BlockSize::B16, BlockSize::B8, BlockSize::B4];
const SUBPELS: [Subpel; 3] = [Subpel::Integer, Subpel::Half, Subpel::Quarter];
const METRICS: [Metric; 2] = [Metric::Sad, Metric::Haar];
const INTEL_WINDOWS: [SearchWindow; 4] = [
    SearchWindow::INTEL_2,
    SearchWindow::INTEL_4,
    SearchWindow::INTEL_6,
    SearchWindow::INTEL_16X12,
];

/// The first device, opened once through each interface that it offers.
fn each_interface() -> Vec<Vme> {
    let first = discovery::find().unwrap().swap_remove(0);
    let offered = [Interface::DeviceSide, Interface::BuiltIn]
        .into_iter()
        .filter(|interface| interface.is_offered_by(first.device));
    let open = |interface| {
        let device = first.clone();
        Vme::on(VmeDevice {
            interface,
            ..device
        })
        .unwrap()
    };
    offered.map(open).collect()
}

fn settings(window: SearchWindow, block: BlockSize, subpel: Subpel) -> SearchSettings {
    let mut settings = SearchSettings::exhaustive(window);
    settings.block = block;
    settings.subpel = subpel;
    settings
}

/// Noise, in which a block matches in one place only.
fn noise(size: Size, seed: u64) -> PlaneBuf {
    let mut random = fastrand::Rng::with_seed(seed);
    PlaneBuf::from_fn(size, |_, _| random.u8(..)).unwrap()
}

fn search(
    vme: &Vme,
    [source, reference]: [&PlaneBuf; 2],
    settings: &SearchSettings,
    predictors: Option<&[MotionVector]>,
) -> BlockField {
    let request = SearchRequest::new(source.as_plane(), reference.as_plane(), settings).unwrap();
    let request = predictors.map_or(request, |all| request.with_predictors(all).unwrap());
    let result = vme.search(&request);
    result.unwrap_or_else(|error| panic!("{:?}, {settings:?}: {error}", vme.interface))
}
